// The types and descriptors that the compiled inputs and the tests share.
#pragma once

#include <cstdint>

struct __half;  // NOLINT(bugprone-reserved-identifier)

namespace shapes {
inline namespace v2 {
struct box {
  float low[3], high[3];
};
}  // namespace v2

struct sphere {
  float centre[3], radius, mass, charge;
};

enum class mode : std::uint8_t { fast, exact };

template <class T, int Count = 4>
struct bundle {
  T items[static_cast<unsigned>(Count)];
};

template <mode Mode, unsigned long Tile>
struct policy {
  int step;
};

struct double_traits {
  using value = double;
};
}  // namespace shapes

struct alignas(64) tensor_map {
  char bytes[128];
};

struct lookup_table {
  char bytes[20000];
};

/// The inputs are compiled with NEWER_RELEASE, and the tests are not.
struct options {
  int rows, columns;
#ifdef NEWER_RELEASE
  int batch;
#endif
};

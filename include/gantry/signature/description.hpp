// A signature as run-time data. Every check and message works from this, never from templates.
#pragma once

#include <cstdint>
#include <gantry/signature/type.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN

/// How much of a signature was compared with the code it launches, from least to most.
enum class GANTRY_DETAIL_VISIBLE evidence_level {
  none,   ///< nothing
  sizes,  ///< the count and each size: tells `int` from `int64_t`
  kinds,  ///< also integer from floating: tells `int` from `float`
  types,  ///< whole types: tells `half*` from `float*`
};

namespace detail {

/// `pointer != nullptr`, for constant expressions. With -fsanitize=null or
/// -fno-delete-null-pointer-checks, g++ can tell there that null is null, but not that the address
/// of an inline variable is not.
template <class T>
constexpr bool is_set(T* pointer) {
  if (std::is_constant_evaluated() && !__builtin_constant_p(pointer != nullptr)) return true;
  return pointer != nullptr;
}

/// An integer of either signedness, exactly.
__extension__ using wide_int = __int128;

inline constexpr int max_rank = 8;
inline constexpr int max_factors = 6;
inline constexpr int max_dimensions = 64;

/// A constant times some named dimensions, or "_".
struct extent {
  std::int64_t coefficient = 1;
  bool any = false;
  std::uint8_t factor_count = 0;
  std::uint8_t factors[max_factors] = {};  ///< indices into the signature's dimensions
};

/// A name used in extents.
struct dimension {
  std::string_view name = {};
  int parameter = -1;  ///< the index of the parameter that gives its value; -1 if views do
};

enum class role : std::uint8_t {
  in,
  out,
  inout,
  pointer,  ///< a buffer known from the prototype alone, so with no contract
  scalar,
  host,
};

constexpr bool is_buffer(role what) { return what <= role::pointer; }

enum class contract_kind {
  shape,
  strides,
  bytes,
  aligned,
  nullable,
  index32,
  multiple_of,
  in_range,
  passed_as,
  folded_integer,
  folded_null,
  unknown,
};

/// A kind's place in a set of them.
constexpr unsigned bit_of(contract_kind kind) { return 1U << static_cast<int>(kind); }

struct parameter_description {
  role what = role::scalar;
  bool nullable = false;
  bool index32 = false;
  bool has_range = false;
  bool may_be_folded = false;   ///< Triton may have compiled it in as `folded_bits`
  bool has_volume = false;      ///< the buffer is dense, and `volume` is the product of its shape
  unsigned contracts = 0;       ///< the `bit_of` each kind that was declared
  std::uint32_t alignment = 1;  ///< a power of two
  int rank = -1;                ///< of the shape and the strides; -1 if neither is declared
  extent volume = {};           ///< 0 where the shape does not say
  const extent* shape = nullptr;
  const extent* strides = nullptr;  ///< null means dense
  const extent* bytes = nullptr;
  const type_description* type = nullptr;       ///< as the caller passes it: `const float*`, `int`
  const type_description* passed_as = nullptr;  ///< as the callee's prototype has it
  std::uint64_t multiple_of = 1;
  std::uint64_t folded_bits = 0;
  wide_int lowest = 0;
  wide_int highest = 0;
  std::string_view name = {};  ///< empty in a prototype
};

/// The parameters are those that a caller passes, in order. A host function's stream is not one.
struct signature_description {
  const parameter_description* parameters = nullptr;
  const dimension* dimensions = nullptr;
  int parameter_count = 0;
  int dimension_count = 0;
  int first_value = 0;  ///< all parameters before this one are buffers
  bool has_free_dimensions = false;
  int stream_position = -1;  ///< where the callee takes its stream; -1 if it takes none
  const type_description* result = nullptr;
};

}  // namespace detail
GANTRY_DETAIL_END

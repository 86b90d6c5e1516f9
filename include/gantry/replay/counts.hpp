// What `replay::counts` gives.
#pragma once

#include <cstdint>
#include <gantry/core/platform.hpp>
#include <utility>

GANTRY_DETAIL_BEGIN

/// What a replay has done so far, and in its last step.
struct GANTRY_DETAIL_VISIBLE replay_counts {
  std::uint64_t replayed = 0;  ///< launches that ran in a graph; all others were plain
  std::uint64_t updated = 0;   ///< those of them whose node had to change first
  std::uint64_t built = 0;     ///< graphs
  std::uint64_t width = 0;     ///< the most chains in a graph of the last step; 0 if it ran none

  /// `auto [replayed, updated, built] = counts` unpacks only the three members of release 0.1.
  template <std::size_t Index>
  GANTRY_DETAIL_INLINE std::uint64_t& get() {
    return Index == 0 ? replayed : Index == 1 ? updated : built;
  }
  template <std::size_t Index>
  GANTRY_DETAIL_INLINE const std::uint64_t& get() const {
    return Index == 0 ? replayed : Index == 1 ? updated : built;
  }
};

GANTRY_DETAIL_END

template <>
struct std::tuple_size<gantry::replay_counts> : std::integral_constant<std::size_t, 3> {};
template <std::size_t Index>
struct std::tuple_element<Index, gantry::replay_counts> : std::type_identity<std::uint64_t> {};

// The grid, block, shared memory and attributes of a launch. Building one never fails: its numbers
// are kept whole, and checked at launch.
#pragma once

#include <driver_types.h>
#include <vector_types.h>

#include <cstddef>
#include <gantry/core/arithmetic.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct axes {
  std::int64_t x = 1, y = 1, z = 1;

  constexpr bool operator==(const axes&) const = default;
  constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr std::int64_t volume() const { return saturated_product(saturated_product(x, y), z); }
  constexpr dim3 to_dim3() const {
    return {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  }
};

template <class T>
constexpr std::int64_t to_count(T given) {
  constexpr bool is_count = count_like<T>;  // Asserting the concept would print its definition.
  static_assert(is_count,
                "gantry: a config is (grid, block, shared bytes) in integers or dim3; round a "
                "floating value yourself, or use gantry::cover(n, threads)");
  if constexpr (is_count) return count(given).value;
  return 0;
}

enum class GANTRY_DETAIL_VISIBLE counting { grid, block, cluster, items };

/// `What` keeps a grid from being given for a block.
template <counting What>
struct GANTRY_DETAIL_VISIBLE shape_of : axes {
  template <class X>
  GANTRY_DETAIL_INLINE constexpr shape_of(X given) {
    if constexpr (std::is_base_of_v<axes, X>) {
      static_assert(!std::is_base_of_v<axes, X>, "gantry: the grid comes first, then the block");
    } else if constexpr (!count_like<X> && std::is_class_v<X> && std::is_convertible_v<X, dim3>) {
      const dim3 all = given;
      x = all.x;
      y = all.y;
      z = all.z;
    } else {
      x = to_count(given);
    }
  }
  template <class X, class Y, class Z = int>
  GANTRY_DETAIL_INLINE constexpr shape_of(X width, Y height, Z depth = 1)
      : axes{to_count(width), to_count(height), to_count(depth)} {}
};

using grid_shape = shape_of<counting::grid>;
using block_shape = shape_of<counting::block>;
using cluster_shape = shape_of<counting::cluster>;
using item_shape = shape_of<counting::items>;

inline constexpr int max_attributes = 4;

struct config_data {
  axes grid, block, cluster;
  std::int64_t shared_bytes = 0;
  bool has_cluster = false;
  bool cooperative = false;
  bool dependent = false;
  /// Made by `cover`, so a launcher with a block of its own may take the grid.
  bool covers = false;
  /// Made from `as_declared`. An axis that the descriptor has yet to give is `INT64_MIN`.
  bool is_declared = false;
  /// Of the `config` that holds this. One more than `max_attributes` means too many.
  std::uint8_t attribute_count = 0;
};

class config_base {
 public:
  friend constexpr const config_data& data_of(const config_base& self) { return self.data_; }
  friend const cudaLaunchAttribute* attributes_of(const config_base& self) {
    return self.attributes_;
  }

 protected:
  constexpr explicit config_base(const config_data& data) : data_(data) {
    data_.attribute_count = 0;
  }

  void set(const cudaLaunchAttribute& given) {
    if (given.id == cudaLaunchAttributeClusterDimension) {
      data_.cluster = {given.val.clusterDim.x, given.val.clusterDim.y, given.val.clusterDim.z};
      data_.has_cluster = true;
    } else if (given.id == cudaLaunchAttributeCooperative) {
      data_.cooperative = given.val.cooperative != 0;
    } else if (given.id == cudaLaunchAttributeProgrammaticStreamSerialization) {
      data_.dependent = given.val.programmaticStreamSerializationAllowed != 0;
    } else if (given.id != cudaLaunchAttributeIgnore && data_.attribute_count <= max_attributes) {
      int place = 0;
      while (place < data_.attribute_count && attributes_[place].id != given.id) ++place;
      if (place < max_attributes) attributes_[place] = given;
      if (place == data_.attribute_count) ++data_.attribute_count;
    }
  }

  config_data data_;
  union {  // So that a config with no attributes does not pay to clear them.
    bool none_ = false;
    cudaLaunchAttribute attributes_[max_attributes];
  };
};

}  // namespace detail

/// A number of blocks: one to three integers, or a `dim3`.
template <class... Counts>
constexpr detail::grid_shape grid(Counts... blocks) {
  return detail::grid_shape(blocks...);
}

/// A number of threads: one to three integers, or a `dim3`.
template <class... Counts>
constexpr detail::block_shape block(Counts... threads) {
  return detail::block_shape(threads...);
}

/// What stands between `<<<` and `>>>`, but for the stream. Its modifiers return a changed copy.
class GANTRY_DETAIL_VISIBLE config : public detail::config_base {
 public:
  template <class Bytes = int>
  GANTRY_DETAIL_HIDDEN constexpr config(detail::grid_shape blocks, detail::block_shape threads,
                                        Bytes shared = 0)
      : config_base({blocks, threads, {}, detail::to_count(shared)}) {}
  /// Does not compile: it gives a sentence for all of `<<<>>>` pasted between the braces.
  template <class Bytes, class Stream>
  GANTRY_DETAIL_HIDDEN constexpr config(detail::grid_shape, detail::block_shape, Bytes, Stream)
      : config_base({}) {
    static_assert(sizeof(Stream) == 0,
                  "gantry: the stream is not part of the config; it is the call's first argument");
  }
  GANTRY_DETAIL_HIDDEN constexpr explicit config(const detail::config_data& data)
      : config_base(data) {}

  /// Dynamic shared memory. Above 48 KiB the launcher opts in for you.
  [[nodiscard]] GANTRY_DETAIL_HIDDEN constexpr config shared_bytes(detail::count size) const {
    config changed = *this;
    changed.data_.shared_bytes = size.value;
    return changed;
  }
  /// Blocks per cluster: one to three integers, or a `dim3`. The grid still counts blocks.
  template <class First, class... Rest>
  [[nodiscard]] GANTRY_DETAIL_HIDDEN constexpr config cluster(First first, Rest... rest) const {
    config changed = *this;
    changed.data_.cluster = detail::cluster_shape(first, rest...);
    changed.data_.has_cluster = true;
    return changed;
  }
  /// All blocks are resident at once, so the grid can synchronise.
  [[nodiscard]] GANTRY_DETAIL_HIDDEN constexpr config cooperative(bool enabled = true) const {
    config changed = *this;
    changed.data_.cooperative = enabled;
    return changed;
  }
  /// The kernel may start before the previous one in the stream ends, and must wait for it with
  /// `cudaGridDependencySynchronize`. Before sm_90 it simply starts afterwards.
  [[nodiscard]] GANTRY_DETAIL_HIDDEN constexpr config dependent(bool enabled = true) const {
    config changed = *this;
    changed.data_.dependent = enabled;
    return changed;
  }

  /// Any other launch attribute, of at most four kinds. It replaces an earlier one of its kind.
  [[nodiscard]] GANTRY_DETAIL_HIDDEN config attribute(const cudaLaunchAttribute& given) const {
    config changed = *this;
    changed.set(given);
    return changed;
  }

  GANTRY_DETAIL_HIDDEN constexpr dim3 grid() const { return data_.grid.to_dim3(); }
  GANTRY_DETAIL_HIDDEN constexpr dim3 block() const { return data_.block.to_dim3(); }
  GANTRY_DETAIL_HIDDEN constexpr dim3 cluster() const { return data_.cluster.to_dim3(); }
  GANTRY_DETAIL_HIDDEN constexpr std::size_t shared_bytes() const {
    return static_cast<std::size_t>(data_.shared_bytes);
  }
  GANTRY_DETAIL_HIDDEN constexpr bool is_cooperative() const { return data_.cooperative; }
  GANTRY_DETAIL_HIDDEN constexpr bool is_dependent() const { return data_.dependent; }
};

namespace detail {

/// Counts that cannot be divided pass through, so that the launch refuses them.
constexpr std::int64_t blocks_covering(std::int64_t items, std::int64_t threads) {
  if (items <= 0) return items;
  return threads <= 0 ? 1 : (items - 1) / threads + 1;
}

}  // namespace detail

/// Takes the grid, the block and the shared memory from the descriptor's `grid_is`, `block_is` and
/// `shared_at_least`.
inline constexpr config as_declared(detail::config_data{.grid = {INT64_MIN, INT64_MIN, INT64_MIN},
                                                        .block = {INT64_MIN, INT64_MIN, INT64_MIN},
                                                        .cluster = {},
                                                        .is_declared = true});

/// The fewest blocks of `threads` that give each item a thread: `cover(n, 256)`, or
/// `cover({width, height}, {16, 16})`.
constexpr config cover(detail::item_shape items, detail::block_shape threads) {
  const detail::axes blocks = {detail::blocks_covering(items.x, threads.x),
                               detail::blocks_covering(items.y, threads.y),
                               detail::blocks_covering(items.z, threads.z)};
  return config(
      detail::config_data{.grid = blocks, .block = threads, .cluster = {}, .covers = true});
}

GANTRY_DETAIL_END

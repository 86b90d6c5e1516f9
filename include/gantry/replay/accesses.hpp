// What the launches that are held back read and write, where their signatures say all of that.
#pragma once

#include <gantry/impl/check/fields.hpp>
#include <gantry/impl/dispatch/steps.hpp>
#include <gantry/replay/hidden_pointers.hpp>
#include <gantry/replay/launch_order.hpp>
#include <gantry/replay/region.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

struct memory_access {
  region bytes;
  std::uint32_t launch = 0;  ///< its place among those that are held back
  bool writes = false;

  bool operator==(const memory_access&) const = default;
};

/// A prototype's pointer to const is only read. A tensor map, and a generated header's named
/// pointer, are const only so that they take any buffer.
GANTRY_DETAIL_INLINE bool may_write(const parameter_description& buffer) {
  if (buffer.what != role::pointer) return buffer.what != role::in;
  return !buffer.type->pointee->is_const || !buffer.name.empty() || buffer.place.is_implied;
}

/// What the launches of one graph read and write. Clearing it keeps its memory.
struct access_list {
  bool operator==(const access_list&) const = default;

  /// Takes a launch that has passed its checks.
  void add(const kernel_call& made) {
    const config_data& config = made.config;
    if (config.cooperative || config.dependent || !add_buffers(made)) fixed[launch_count] = true;
    // A dependent launch may begin early, and rely on all but the launch before it having ended.
    if (config.dependent && launch_count != 0) fixed[launch_count - 1] = true;
    ++launch_count;
  }

  void clear() {
    launch_count = 0;
    fixed.reset();
    all.clear();
  }

  std::uint32_t launch_count = 0;
  launch_set fixed;  ///< the launches that keep their place in the order
  std::vector<memory_access> all;

 private:
  /// False if the launch may use more than its buffers.
  bool add_buffers(const kernel_call& made) {
    if (made.target.steps != nullptr && made.target.steps->may_hide_pointers()) return false;
    if (made.signature.field_count == 0) return add_flat_buffers(made);
    bool is_described = false;
    static_cast<void>(with_flat_fields(made, [&](const call& flat) {
      is_described = add_flat_buffers(flat);
      return status();
    }));
    return is_described;
  }

  GANTRY_DETAIL_HOT bool add_flat_buffers(const call& made) {
    const signature_description& signature = made.signature;
    const dimension_values values(made);
    for (int i = 0; i < signature.parameter_count; ++i) {
      const parameter_description& parameter = signature.parameters[i];
      if (!is_buffer(parameter.what)) {
        if (may_hold_pointer(*parameter.type) && hides_pointer(signature, i)) return false;
        continue;
      }
      const buffer_argument& buffer = made.buffer(i);
      if (buffer.address == 0) continue;
      if (buffer.memory.kind == memory_kind::unchecked) return false;
      const region bytes = region_of(made, i, values);
      if (bytes.is_empty()) continue;
      // Where the kernel's own type is not known, the buffer may be a table of pointers.
      if (buffer.memory.kind < memory_kind::known || parameter.passed_as->is_untyped ||
          may_hold_pointer(*parameter.type->pointee)) {
        return false;
      }
      if (!is_restated(signature, i)) all.push_back({bytes, launch_count, may_write(parameter)});
    }
    return true;
  }
};

}  // namespace detail
GANTRY_DETAIL_END

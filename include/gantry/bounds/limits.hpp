// The memory that each pointer of one launch may reach.
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/impl/driver/host_memory.hpp>
#include <gantry/impl/driver/memory.hpp>
#include <gantry/launcher/fields.hpp>
#include <gantry/launcher/kernel.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

struct root_limits {
  enum source : std::uint8_t {
    unknown,  ///< so every access passes
    null,
    host,
    extent,  ///< of a descriptor, a view or a variable
    allocation,
  };

  source from = unknown;
  bool is_buffer = false;  ///< by the signature
  bool is_read_only = false;
  std::uint64_t address = 0;
  std::int64_t low = 0, high = 0;  ///< in bytes from the address
  std::int64_t slack = 0;
  std::int64_t before = 0, after = 0;  ///< further bytes that pass, and that no report mentions
  std::int64_t element_size = 1;

  int argument = 0;  ///< as a status has it
  std::string parameter = {};
  std::string title = {};  ///< "argument 1 'p', field 'q'"

  /// An access is good if its distance from `start` is below its `limit`.
  std::uint64_t start() const {
    return from == unknown ? 0 : address + static_cast<std::uint64_t>(low - before);
  }
  std::uint64_t limit(std::uint32_t width, bool writes) const {
    if (from == unknown) return UINT64_MAX;
    if (writes && is_read_only) return 0;
    const std::int64_t size =
        saturated_sum(saturated_sum(high, before - low), writes ? after : larger(slack, after));
    return size >= width ? static_cast<std::uint64_t>(size) - width + 1 : 0;
  }

  /// Lets an aligned access of this width pass if any of its bytes is inside.
  void round_out(std::uint32_t width) {
    if (high <= low) return;
    before += static_cast<std::int64_t>(start() % width);
    const std::uint64_t end = address + static_cast<std::uint64_t>(high);
    after = larger(after, static_cast<std::int64_t>((0 - end) % width));
  }
};

/// Requires the launch's context to be current.
inline void take_allocation(root_limits& limits, const device_facts& device) {
  const driver_table& cuda = driver();
  const std::uintptr_t address = limits.address;
  allocation range;
  allocation before;
  static_cast<void>(find_allocation(cuda, address, range));
  // A pointer to the end of one allocation may be the start of another, or in none.
  if (range.kind == memory_kind::unknown || range.begin == address) {
    static_cast<void>(find_allocation(cuda, address - 1, before));
  }
  if (range.kind == memory_kind::unknown) range = before;
  if (range.kind == memory_kind::unknown) {
    if (device.reads_pageable == 0 && is_host_readable(address)) limits.from = root_limits::host;
    return;
  }
  join_neighbours(cuda, range.begin, 0, UINTPTR_MAX, range);
  if (before.kind != memory_kind::unknown && before.begin < range.begin) {
    limits.before = static_cast<std::int64_t>(range.begin - before.begin);
  }
  limits.from = root_limits::allocation;
  limits.low = -static_cast<std::int64_t>(address - range.begin);
  limits.high = static_cast<std::int64_t>(range.end - address);
}

/// What the descriptor says that the kernel uses, in bytes. `ahead` is `unstated` if it gives only
/// a least size, as a shape with "_" does.
inline footprint declared_bytes(const parameter_description& parameter, std::int64_t element_size,
                                const dimension_values& values) {
  footprint used = exact_footprint(parameter, values);
  if (used.ahead == unstated && parameter.rank >= 0) return {};
  if (used.ahead != unstated) {
    used = {saturated_product(used.ahead, element_size),
            saturated_product(used.behind, element_size)};
  }
  if (parameter.bytes == nullptr) return used;
  const std::int64_t bytes = values.size(*parameter.bytes);
  return bytes == unstated ? footprint{} : footprint{larger(used.ahead, bytes), used.behind};
}

/// Finds the limits of the words of a kernel's parameters.
class launch_limits {
 public:
  /// `flat` is `made` with each field as a parameter. The kernel takes `count` parameters.
  launch_limits(const kernel_call& made, const call& flat, int count, const device_facts& device)
      : made_(made), flat_(flat), values_(flat), device_(device) {
    for (int i = 0; i < flat.signature.parameter_count; ++i) {
      bool is_passed = false;
      for (int k = 0; k < count; ++k) is_passed = is_passed || holds(k, holder_of(i));
      is_passed_.push_back(is_passed);
    }
  }

  /// Of the eight bytes at `offset` in the kernel's parameter `index`.
  root_limits of_word(int index, int offset) const {
    root_limits limits;
    limits.address = pointer_in(made_.parameters[index], {.offset = offset});
    for (int i = 0; i < flat_.signature.parameter_count; ++i) {
      if (!is_buffer_at(i, index, offset, limits.address)) continue;
      root_limits another = of_buffer(i);
      if (limits.is_buffer) join(limits, another);
      if (!limits.is_buffer) limits = std::move(another);
    }
    if (limits.is_buffer) return limits;
    limits.title = text({"the pointer at byte ", offset, " of the kernel's parameter ", index + 1});
    for (int i = 0; i < made_.signature.parameter_count; ++i) {
      if (!holds(index, i)) continue;
      name(limits, i);
      limits.title = text({"the pointer at byte ", offset, " of ", limits.title});
    }
    if (limits.address == 0) limits.from = root_limits::null;
    if (limits.address >> 16 != 0) take_allocation(limits, device_);
    return limits;
  }

 private:
  /// A launcher such as CUTLASS's describes buffers that it packs into a struct. Those are found
  /// by their addresses alone, as is the pointer in a span.
  bool is_buffer_at(int i, int index, int offset, std::uint64_t address) const {
    const parameter_description& parameter = flat_.signature.parameters[i];
    if (!is_buffer(parameter.what) || flat_.buffer(i).address != address) return false;
    if (is_restated(flat_.signature, i)) return false;
    if (!is_passed_[static_cast<std::size_t>(i)]) return address != 0;
    const int field = parameter.place.offset;
    return holds(index, holder_of(i)) && (field < 0 || field == offset);
  }

  /// The argument that is `i`, or that has it as a field.
  int holder_of(int i) const {
    const int owner = flat_.signature.parameters[i].place.owner;
    return owner >= 0 ? owner : i;
  }

  /// Whether the kernel's parameter is that argument. One view may be several arguments.
  bool holds(int index, int argument) const {
    if (made_.parameters == made_.arguments) return index == argument;
    return made_.parameters[index] == made_.arguments[argument];
  }

  void name(root_limits& limits, int i) const {
    const parameter_description& parameter = flat_.signature.parameters[i];
    const int owner = holder_of(i);
    const std::string field = field_text(parameter);
    limits.argument = owner + 1;
    limits.parameter = flat_.signature.parameters[owner].name;
    limits.title = text({"argument ", owner + 1});
    if (!limits.parameter.empty()) append(limits.title, {" '", limits.parameter, "'"});
    if (!field.empty()) append(limits.title, {", ", field});
  }

  root_limits of_buffer(int i) const {
    const parameter_description& parameter = flat_.signature.parameters[i];
    const buffer_argument& buffer = flat_.buffer(i);
    root_limits limits = {.is_buffer = true,
                          .is_read_only = parameter.what == role::in,
                          .address = buffer.address,
                          .slack = parameter.slack,
                          .element_size = larger(buffer.element_size, 1)};
    name(limits, i);
    footprint bytes = declared_bytes(parameter, limits.element_size, values_);
    if (bytes.ahead == unstated && buffer.span.ahead != unstated) {
      bytes = {saturated_product(buffer.span.ahead, limits.element_size),
               saturated_product(buffer.span.behind, limits.element_size)};
    }
    if (buffer.address == 0) {
      limits.from = root_limits::null;
      limits.slack = 0;
    } else if (bytes.ahead != unstated) {
      limits.from = root_limits::extent;
      limits.low = -bytes.behind;
      limits.high = bytes.ahead;
    } else if (buffer.memory.kind != memory_kind::unchecked) {
      take_allocation(limits, device_);
    }
    return limits;
  }

  /// Two buffers at one address, such as a GEMM's C and D, cannot be told apart.
  static void join(root_limits& limits, root_limits& other) {
    if (limits.is_read_only && !other.is_read_only) std::swap(limits, other);
    if (other.from == root_limits::unknown) limits.from = root_limits::unknown;
    limits.low = -larger(-limits.low, -other.low);
    limits.high = larger(limits.high, other.high);
    limits.slack = larger(limits.slack, other.slack);
  }

  const kernel_call& made_;
  const call& flat_;
  dimension_values values_;
  const device_facts& device_;
  std::vector<bool> is_passed_;  ///< for each of `flat_`: one of the kernel's parameters holds it
};

}  // namespace detail
GANTRY_DETAIL_END

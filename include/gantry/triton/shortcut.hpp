// A shortcut for the usual launch: plain buffers, no attributes, and code that has run in this
// context before. It refuses nothing, and launches only what `run_triton` would, in the same way.
// Between two calls of the driver little stays in the CPU's caches, so each instruction counts.
#pragma once

#include <gantry/triton/set.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_INLINE bool is_plain_grid(const program_grid& programs) {
  return within(programs, 1, largest_grid()) && !programs.says_more;
}

/// Returns false if it did nothing. `device` comes from `plain_device`.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_INLINE bool launch_plainly(const triton_set& set, CUstream stream,
                                                             const program_grid& programs,
                                                             void* const* arguments, int device,
                                                             const triton_variant*& variant,
                                                             cuda_result& launched) {
  const driver_table& cuda = driver();
  stream_context context(cuda);
  if (context.enter(stream).failed()) [[unlikely]]
    return false;
  std::uint32_t capability = 0;
  if (set.has_several_targets) [[unlikely]] {
    const std::uint32_t* known = set.capabilities.find(context.id());
    if (known == nullptr) return false;
    capability = *known;
  }
  variant = first_satisfied(set, capability, arguments);
  if (variant == nullptr || !variant->is_plain) [[unlikely]]
    return false;
  const config_data& shape = variant->shape;
  const placement* placed = variant->placements.find(context.id());
  if (placed == nullptr || (placed->device.ordinal != device && device != any_device) ||
      shape.block.x > placed->max_threads || shape.shared_bytes > placed->granted_shared.load())
      [[unlikely]] {
    return false;
  }

  void* parameters[max_plain_parameters];
  variant->gather(arguments, parameters);
  const dim3 grid = programs.to_dim3();
  const auto threads = static_cast<unsigned>(shape.block.x);
  const auto shared = static_cast<unsigned>(shape.shared_bytes);
  const CUlaunchConfig config = {grid.x, grid.y, grid.z, threads, 1, 1, shared, stream, nullptr, 0};
  launched = cuda.launch(&config, placed->function, parameters, nullptr);
  return true;
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_HOT inline status run_usually(const triton_set& set, stream on,
                                                                const program_grid& programs,
                                                                void** arguments, int device,
                                                                std::source_location where) {
  const triton_variant* variant = nullptr;
  cuda_result launched;
  if (device != not_plain && set.has_plain && stream_access::any_sink(on) == nullptr &&
      !debugging() && is_plain_grid(programs) &&
      launch_plainly(set, stream_access::handle(on), programs, arguments, device, variant,
                     launched)) [[likely]] {
    return launched.failed() ? cuda_failure({variant->asked_name, where}, launched) : status();
  }
  return run_triton(set, on, programs, arguments, where);
}

}  // namespace detail
GANTRY_DETAIL_END

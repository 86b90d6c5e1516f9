// The steps that a kernel adds if it needs more than its arguments: tensor descriptors, or scratch.
#pragma once

#include <gantry/impl/dispatch/steps.hpp>
#include <gantry/triton/scratch.hpp>
#include <gantry/triton/tensors.hpp>
#include <gantry/triton/variant.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The values that the launcher makes, which live until the driver has copied them.
struct supplied_values {
  CUtensorMap maps[max_triton_tensors];
  CUdeviceptr scratch[hidden_pointers];
};

/// Requires a config that passed `check_config`.
inline status check_supplies(const kernel_call& made, const triton_variant& variant) {
  const triton::description& kernel = variant.described;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const triton::tensor_format& format = kernel.parameters[i].tensor;
    if (format.rank == 0) continue;
    status outcome = check_descriptor(made, variant.argument_of[i], format);
    if (!outcome.ok()) return outcome;
  }
  for (const triton::scratch& each : kernel.hidden) {
    const std::int64_t blocks = made.config.grid.volume();
    if (saturated_product(blocks, each.size) <= INT32_MAX) continue;
    return refuse(made, errc::invalid_grid,
                  {"the grid has ", size_text(blocks), " blocks with ", each.size,
                   " bytes of scratch each, but Triton's code can address only 2 GiB"});
  }
  return {};
}

inline cuda_result supply_tensors(const kernel_call& made, const triton_variant& variant,
                                  const driver_table& cuda, supplied_values& values) {
  CUtensorMap* map = values.maps;
  void** next = made.parameters;
  for (const triton_source& source : variant.abi.sources) {
    void*& parameter = *next++;
    if (source.from < triton_source::tensor_map) continue;
    auto& tensor =
        *static_cast<tensor_argument*>(made.arguments[variant.argument_of[source.index]]);
    // The driver reads the low half of an extent where the kernel takes 32 bits.
    if (source.from == triton_source::extent) parameter = &tensor.extents[source.axis];
    if (source.from == triton_source::stride) parameter = &tensor.strides[source.axis];
    if (source.from != triton_source::tensor_map) continue;
    const triton::tensor_format& format = variant.described.parameters[source.index].tensor;
    const cuda_result outcome = encode_tensor_map(cuda, tensor, map_format_of(format), *map);
    if (outcome.failed()) return outcome;
    parameter = map++;
  }
  return {};
}

/// One allocation serves all the hidden pointers, so that a failure enqueues nothing.
inline cuda_result supply_scratch(const kernel_call& made, const triton_variant& variant,
                                  const destination& at, stream_scratch& memory,
                                  supplied_values& values) {
  const std::vector<triton::scratch>& hidden = variant.described.hidden;
  const auto blocks = static_cast<std::size_t>(made.config.grid.volume());
  std::size_t total = 0;
  for (const triton::scratch& each : hidden) total += blocks * each.size + each.alignment;
  const cuda_result outcome = memory.allocate(at.context.id(), total);
  if (outcome.failed()) return outcome;

  void** parameters = made.parameters + (variant.passed.size() - hidden.size());
  CUdeviceptr next = memory.address();
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    if (hidden[i].size == 0) continue;
    values.scratch[i] = (next + hidden[i].alignment - 1) & ~CUdeviceptr{hidden[i].alignment - 1};
    parameters[i] = &values.scratch[i];
    next = values.scratch[i] + blocks * hidden[i].size;
  }
  // Instrumented code relies on finding zeros in its profile scratch, as Triton provides it.
  constexpr std::size_t profile = 1;
  if (hidden.size() <= profile || hidden[profile].size == 0) return {};
  return at.cuda.set_bytes(values.scratch[profile], 0, blocks * hidden[profile].size, at.stream);
}

class supply_steps final : public added_steps {
  static const kernel_call& launch_of(const call& made) {
    return static_cast<const kernel_call&>(made);
  }
  static const triton_variant& variant_of(const call& made) {
    return static_cast<const triton_variant&>(made.target);
  }

  status check_first(const call& made, destination&) const override {
    return check_supplies(launch_of(made), variant_of(made));
  }

  /// Scratch is taken and given back in the stream's order.
  bool enqueues_more(const call& made) const override { return variant_of(made).has_scratch; }

  status enqueue(const call& made, const destination& at,
                 const enqueue_step& launch) const override {
    const triton_variant& variant = variant_of(made);
    supplied_values values;
    stream_scratch memory(at.cuda, at.stream);
    cuda_result supplied = supply_tensors(launch_of(made), variant, at.cuda, values);
    if (!supplied.failed() && variant.has_scratch) {
      supplied = supply_scratch(launch_of(made), variant, at, memory, values);
    }
    return supplied.failed() ? cuda_failure(made, supplied) : launch();
  }
};

inline constexpr supply_steps supplying = {};

}  // namespace detail
GANTRY_DETAIL_END

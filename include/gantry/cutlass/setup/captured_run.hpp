// The launches that a capture of an operator's `run` showed, kept so that the dispatch can make
// them.
#pragma once

#include <gantry/cutlass/planning.hpp>
#include <gantry/cutlass/setup/capture.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Like every linked kernel's record, it lasts as long as the program. It points into itself.
struct captured_kernel : operator_kernel {
  const void* address = nullptr;
  std::vector<type_description> types = {};
  std::vector<parameter_description> parameters = {};
  signature_description prototype = {};
};

/// Finds the size of each parameter. The driver tells their number only by refusing the index past
/// the last, which compute-sanitizer reports. CUTLASS's own entries have one, so are not asked.
inline cuda_result query_types(const void* address, std::vector<type_description>& types) {
  CUkernel handle = nullptr;
  CUfunction function = nullptr;
  const char* symbol = "";
  cuda_result outcome = quietly(driver().find_kernel, &handle, address);
  if (!outcome.failed()) outcome = driver().kernel_function(&function, handle);
  if (!outcome.failed()) static_cast<void>(driver().kernel_name(&symbol, handle));
  bool takes_one = false;
  for (const char* entry : {"7cutlass6KernelI", "7cutlass7Kernel2I", "7cutlass13device_kernelI"}) {
    takes_one = takes_one || std::string_view(symbol).find(entry) != std::string_view::npos;
  }
  while (!outcome.failed() && (types.empty() || !takes_one)) {
    std::size_t offset = 0, size = 0;
    outcome = node_driver().parameter(function, types.size(), &offset, &size);
    if (outcome.code == cudaErrorInvalidValue) return {};
    types.emplace_back(type_of<untyped_bytes<1>>).size = static_cast<std::uint32_t>(size);
  }
  return outcome;
}

inline cuda_result find_captured(const operator_kernel& owner, const void* address,
                                 const operator_kernel*& found) {
  const auto key = reinterpret_cast<std::uintptr_t>(address);
  if (owner.captured.find(key) == nullptr) {
    std::vector<type_description> types;
    if (const cuda_result outcome = query_types(address, types); outcome.failed()) return outcome;
    const auto entry = [](const linked_kernel& self) {
      return static_cast<const captured_kernel&>(self).address;
    };
    auto* made = new captured_kernel{{{{static_cast<const callee&>(owner), find_operator}, entry},
                                      owner.architecture,
                                      owner.probe},
                                     address,
                                     std::move(types)};
    for (const type_description& type : made->types) {
      made->parameters.push_back({.type = &type, .passed_as = &type});
    }
    made->prototype.parameters = made->parameters.data();
    made->prototype.parameter_count = static_cast<int>(made->parameters.size());
    made->received = &made->prototype;
    owner.captured.add(key, made);
  }
  found = *owner.captured.find(key);
  return {};
}

struct captured_launch {
  const operator_kernel* code = nullptr;
  operator_config config = {};
  std::vector<std::string> values = {};             ///< the bytes of each parameter
  std::vector<CUDA_MEMSET_NODE_PARAMS> fills = {};  ///< that precede it
};

class captured_run final : public resource {
 public:
  status read(const operator_call& made, const std::vector<CUgraphNode>& nodes) {
    captured_launch next;
    for (CUgraphNode node : nodes) {
      CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
      cuda_result outcome = node_driver().type(node, &type);
      bool is_known = type == CU_GRAPH_NODE_TYPE_EMPTY;
      if (!outcome.failed() && type == CU_GRAPH_NODE_TYPE_MEMSET) {
        CUDA_MEMSET_NODE_PARAMS& fill = next.fills.emplace_back();
        outcome = node_driver().fill(node, &fill);
        is_known = fill.elementSize == 1 && fill.height == 1;
      } else if (!outcome.failed() && type == CU_GRAPH_NODE_TYPE_KERNEL) {
        outcome = read_kernel(*made.plan.code, node, next);
        add(std::exchange(next, {}));
        is_known = true;
      }
      if (outcome.failed()) return cuda_failure(made, outcome);
      if (!is_known) return refuse_other_work(made);
    }
    return next.fills.empty() ? status() : refuse_other_work(made);
  }

  void add(captured_launch launch) {
    launches.push_back(std::move(launch));
    // Adding one may move the others' bytes.
    parameters.clear();
    for (captured_launch& each : launches) {
      std::vector<void*>& pointers = parameters.emplace_back();
      for (std::string& value : each.values) pointers.push_back(value.data());
    }
  }

  /// Whether the whole run is one kernel, and its one parameter these bytes.
  bool is_only(const void* bytes, std::size_t size) const {
    return launches.size() == 1 && launches[0].fills.empty() && launches[0].values.size() == 1 &&
           launches[0].values[0] == std::string_view(static_cast<const char*>(bytes), size);
  }

  std::vector<captured_launch> launches;
  std::vector<std::vector<void*>> parameters;  ///< of each launch, as the driver takes them

 private:
  GANTRY_DETAIL_COLD static status refuse_other_work(const call& made) {
    return refuse(made, errc::unsupported,
                  {"its run() enqueues more than kernels and the memsets that precede them"});
  }

  static cuda_result read_kernel(const operator_kernel& owner, CUgraphNode node,
                                 captured_launch& launch) {
    cudaKernelNodeParams given = {};
    cuda_result outcome = quietly(node_driver().launch, node, &given);
    if (!outcome.failed()) outcome = find_captured(owner, given.func, launch.code);
    if (outcome.failed()) return outcome;
    const signature_description& prototype = *launch.code->received;
    for (int i = 0; i < prototype.parameter_count; ++i) {
      launch.values.emplace_back(static_cast<const char*>(given.kernelParams[i]),
                                 prototype.parameters[i].type->size);
    }
    launch.config = {{axes_of(given.gridDim), axes_of(given.blockDim), {}, given.sharedMemBytes}};
    return read_attributes(node, launch.config);
  }

  static cuda_result read_attributes(CUgraphNode node, operator_config& config) {
    CUlaunchAttributeValue value = {};
    cuda_result outcome = node_driver().attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
    config.cooperative = value.cooperative != 0;
    if (!outcome.failed()) {
      outcome = node_driver().attribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value);
    }
    if (outcome.failed() || value.clusterDim.x == 0) return outcome;
    config.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    config.has_cluster = true;
#if CUDART_VERSION >= 12080
    // A driver that does not know this attribute cannot have been given it.
    value = {};
    const bool is_known =
        !node_driver()
             .attribute(node, CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION, &value)
             .failed();
    const auto& [x, y, z] = value.preferredClusterDim;
    if (is_known && x != 0 && axes{x, y, z} != config.cluster) config.prefer_cluster({x, y, z});
#endif
    return {};
  }
};

}  // namespace detail
GANTRY_DETAIL_END

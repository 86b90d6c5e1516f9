// The driver's graph calls. They have a table of their own, so that only a replay compiles them.
#pragma once

#include <gantry/impl/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

#if CUDA_VERSION >= 12090
using log_level = CUlogLevel;
using log_listener = CUlogsCallbackHandle;
#else
using log_level = int;
using log_listener = void*;
#endif

struct graph_table {
  template <class... Args>
  using entry = driver_table::entry<Args...>;

  GANTRY_DETAIL_COLD explicit graph_table(void* driver_library) : library(driver_library) {}

  void* library;

  entry<CUstream, CUgraph, const CUgraphNode*, const CUgraphEdgeData*, std::size_t,
        CUstreamCaptureMode>
      capture_into{library, "cuStreamBeginCaptureToGraph"};
  entry<CUstream, CUgraphNode*, const CUgraphEdgeData*, std::size_t, unsigned> set_dependencies{
      library, "cuStreamUpdateCaptureDependencies_v2"};
  entry<CUstream> query_stream{library, "cuStreamQuery"};
  entry<CUstream, unsigned*> stream_flags{library, "cuStreamGetFlags"};
  entry<std::size_t*, CUlimit> context_limit{library, "cuCtxGetLimit"};

  entry<CUgraph*, unsigned> create_graph{library, "cuGraphCreate"};
  entry<CUgraphNode, CUgraphNodeType*> node_type{library, "cuGraphNodeGetType"};
  entry<CUgraphNode, CUDA_MEMCPY3D*> copy_of_node{library, "cuGraphMemcpyNodeGetParams"};
  entry<CUgraphNode, CUDA_MEM_ALLOC_NODE_PARAMS*> allocation_of_node{
      library, "cuGraphMemAllocNodeGetParams"};

  entry<CUgraphExec*, CUgraph, unsigned long long> instantiate{library,
                                                               "cuGraphInstantiateWithFlags"};
  entry<CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*> update_node{
      library, "cuGraphExecKernelNodeSetParams_v2"};
  entry<CUgraphExec, CUstream> launch{library, "cuGraphLaunch"};
  entry<CUgraphExec> destroy_executable{library, "cuGraphExecDestroy"};

  // Drivers before CUDA 12.9 lack these.
  entry<unsigned*, unsigned> log_position{library, "cuLogsCurrent"};
  entry<unsigned*, char*, std::size_t*, unsigned> read_log{library, "cuLogsDumpToMemory"};
  entry<void (*)(void*, log_level, char*, std::size_t), void*, log_listener*> listen{
      library, "cuLogsRegisterCallback"};
  entry<log_listener> stop_listening{library, "cuLogsUnregisterCallback"};
};

/// The table in use, once there is one. A test stores its stand-in here.
inline constinit atomic<const graph_table*> active_graphs;

GANTRY_DETAIL_COLD inline const graph_table& load_graph_driver() {
  static const graph_table installed(driver().library);
  active_graphs.replace(nullptr, &installed);
  return *active_graphs.load();
}

GANTRY_DETAIL_INLINE const graph_table& graph_driver() {
  const graph_table* table = active_graphs.load();
  return table != nullptr ? *table : load_graph_driver();
}

}  // namespace detail
GANTRY_DETAIL_END

// The driver's graph calls. They have a table of their own, so that only a replay compiles them.
#pragma once

#include <gantry/impl/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct graph_table {
  template <class... Args>
  using entry = driver_table::entry<Args...>;

  GANTRY_DETAIL_COLD explicit graph_table(void* driver_library) : library(driver_library) {}

  void* library;

  entry<CUstream, CUgraph, const CUgraphNode*, const CUgraphEdgeData*, std::size_t,
        CUstreamCaptureMode>
      capture_into{library, "cuStreamBeginCaptureToGraph"};
  entry<CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
        const CUgraphEdgeData**, std::size_t*>
      capture_info{library, "cuStreamGetCaptureInfo_v3"};

  entry<CUgraph*, unsigned> create_graph{library, "cuGraphCreate"};
  entry<CUgraphNode, CUgraphNodeType*> node_type{library, "cuGraphNodeGetType"};
  entry<CUgraphNode, CUDA_MEMCPY3D*> copy_of_node{library, "cuGraphMemcpyNodeGetParams"};
  entry<CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*> set_node{library,
                                                              "cuGraphKernelNodeSetParams_v2"};

  entry<CUgraphExec*, CUgraph, unsigned long long> instantiate{library,
                                                               "cuGraphInstantiateWithFlags"};
  entry<CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*> update_node{
      library, "cuGraphExecKernelNodeSetParams_v2"};
  entry<CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo*> update_all{library,
                                                                       "cuGraphExecUpdate_v2"};
  entry<CUgraphExec, CUstream> launch{library, "cuGraphLaunch"};
  entry<CUgraphExec> destroy_executable{library, "cuGraphExecDestroy"};

  // Drivers before CUDA 12.9 lack these.
  entry<unsigned*, unsigned> log_position{library, "cuLogsCurrent"};
  entry<unsigned*, char*, std::size_t*, unsigned> read_log{library, "cuLogsDumpToMemory"};
};

/// The table in use, once there is one. A test stores its stand-in here.
inline constinit atomic<const graph_table*> active_graphs;

inline const graph_table& graph_driver() {
  if (const graph_table* table = active_graphs.load()) return *table;
  static const graph_table installed(driver().library);
  active_graphs.replace(nullptr, &installed);
  return *active_graphs.load();
}

}  // namespace detail
GANTRY_DETAIL_END

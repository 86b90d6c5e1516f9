// Work that was put on a stream behind a replay's back, and that its hidden capture caught in a
// graph.
#pragma once

#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/impl/driver/memory.hpp>
#include <gantry/replay/graph.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_foreign(std::source_location where, std::string_view what) {
  return fail(errc::foreign_work, {"replay", where},
              {what,
               " while earlier launches were held back, so the step is incomplete; call native() "
               "on the body's stream first, on the body's thread"});
}

GANTRY_DETAIL_COLD inline status refuse_other_thread(std::source_location where,
                                                     std::string_view call) {
  const bool waits = call.starts_with("cuCtxSynchronize");
  return fail(errc::foreign_work, {"replay", where},
              {"another thread called ", call,
               waits ? " (as cudaDeviceSynchronize and cublasDestroy do)" : "",
               " while launches were held back, which CUDA refused, so the step is incomplete; "
               "make that call between steps"});
}

GANTRY_DETAIL_COLD inline status refuse_lost_event(std::source_location where) {
  return fail(errc::foreign_work, {"replay", where},
              {"CUDA found an event invalid, as it is if the body recorded it between launches "
               "that were held back; call native() on the body's stream first"});
}

GANTRY_DETAIL_COLD inline status refuse_outer_stream(const replay_turn& turn) {
  return fail(
      errc::foreign_work, {turn.target->name(*turn.target), *turn.where},
      {"was given the outer stream of a strict replay that holds launches back; give it the body's "
       "stream"});
}

GANTRY_DETAIL_COLD inline status refuse_legacy_stream(const replay_turn& turn) {
  return fail(
      errc::foreign_work, {turn.target->name(*turn.target), *turn.where},
      {"cannot use the legacy stream while another thread's replay holds launches back on its "
       "per-thread stream; give either one a stream made with cudaStreamNonBlocking"});
}

/// Whether a node of the graph allocates `address`. If the driver does not say, one may.
GANTRY_DETAIL_COLD inline bool may_allocate(CUgraph graph, std::uintptr_t address) {
  std::size_t count = 0;
  if (driver().graph_nodes(graph, nullptr, &count).failed()) return true;
  std::vector<CUgraphNode> nodes(count);
  if (count != 0 && driver().graph_nodes(graph, nodes.data(), &count).failed()) return true;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    if (graph_driver().node_type(node, &type).failed()) return true;
    if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    CUDA_MEM_ALLOC_NODE_PARAMS made = {};
    if (graph_driver().allocation_of_node(node, &made).failed()) return true;
    if (address - made.dptr <= made.bytesize) return true;
  }
  return false;
}

/// CUDA reads and writes pageable memory during the call, which a graph would do too late.
GANTRY_DETAIL_COLD inline bool copies_pageable(CUgraphNode node, const graph_target& at) {
  CUDA_MEMCPY3D copy;
  if (at.graphs.copy_of_node(node, &copy).failed()) return true;
  const auto is_pageable = [&](CUmemorytype type, const void* host, CUdeviceptr device) {
    if (type == CU_MEMORYTYPE_ARRAY) return false;
    allocation found;
    const auto address =
        type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uintptr_t>(host) : device;
    return find_range(at.cuda, address, found).failed() || found.kind == memory_kind::unknown;
  };
  return is_pageable(copy.srcMemoryType, copy.srcHost, copy.srcDevice) ||
         is_pageable(copy.dstMemoryType, copy.dstHost, copy.dstDevice);
}

/// Runs what was captured, if it means the same in a graph as on the stream.
GANTRY_DETAIL_COLD inline status run_foreign(CUgraph graph, std::size_t count,
                                             const graph_target& at, std::source_location where) {
  std::vector<CUgraphNode> nodes(count);
  cuda_result outcome = at.cuda.graph_nodes(graph, nodes.data(), &count);
  int unfreed = 0;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    if (!outcome.failed()) outcome = at.graphs.node_type(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY && copies_pageable(node, at)) {
      return refuse_foreign(where, "the body copied pageable memory on the stream");
    }
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) ++unfreed;
    if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) --unfreed;
  }
  if (unfreed != 0) return refuse_foreign(where, "the body allocated or freed on the stream");

  CUgraphExec executable = nullptr;
  if (!outcome.failed()) outcome = at.graphs.instantiate(&executable, graph, 0);
  if (!outcome.failed()) {
    outcome = at.graphs.launch(executable, at.stream);
    static_cast<void>(at.graphs.destroy_executable(executable));
  }
  return outcome.failed() ? cuda_failure({"replay", where}, outcome) : status();
}

}  // namespace detail
GANTRY_DETAIL_END

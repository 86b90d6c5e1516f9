// Learns what a piece of CUTLASS's code enqueues, by capturing it on a stream of gantry's own.
#pragma once

#include <gantry/impl/driver/context.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The calls that read a graph. They have a table of their own, so that only this header compiles
/// them.
struct node_table {
  template <class... Args>
  using entry = driver_table::entry<Args...>;

  GANTRY_DETAIL_COLD explicit node_table(void* driver_library) : library(driver_library) {}

  void* library;

  entry<CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, std::size_t*> edges{
      library, "cuGraphGetEdges_v2"};
  entry<CUgraphNode, CUgraphNodeType*> type{library, "cuGraphNodeGetType"};
  entry<CUgraphNode, CUDA_MEMSET_NODE_PARAMS*> fill{library, "cuGraphMemsetNodeGetParams"};
  entry<CUgraphNode, CUlaunchAttributeID, CUlaunchAttributeValue*> attribute{
      library, "cuGraphKernelNodeGetAttribute"};
  entry<CUfunction, std::size_t, std::size_t*, std::size_t*> parameter{library,
                                                                       "cuFuncGetParamInfo"};
  /// Unlike the driver, the runtime gives a kernel by its address in the program.
  driver_table::runtime_entry<cudaGraphNode_t, cudaKernelNodeParams*> launch{
      "cudaGraphKernelNodeGetParams", cudaGraphKernelNodeGetParams};
};

/// The table in use, once there is one. A test stores its stand-in here.
inline constinit atomic<const node_table*> active_nodes;

inline const node_table& node_driver() {
  if (active_nodes.load() == nullptr) {
    static const node_table installed(driver().library);
    active_nodes.replace(nullptr, &installed);
  }
  return *active_nodes.load();
}

/// Requires a current context. It disturbs no capture of the caller's.
class private_capture {
 public:
  private_capture() : cuda_(driver()), relaxed_(cuda_) {}
  private_capture(const private_capture&) = delete;
  private_capture& operator=(const private_capture&) = delete;
  ~private_capture() {
    if (is_active_) static_cast<void>(cuda_.end_capture(stream_, &graph_));
    drop_graph();
    if (stream_ != nullptr) static_cast<void>(cuda_.destroy_stream(stream_));
  }

  /// Calls `work(stream)`, and gives what it enqueued in an order that it may run in. The nodes
  /// last until the next call.
  template <class Work>
  cuda_result record(const Work& work, std::vector<CUgraphNode>& nodes) {
    drop_graph();
    cuda_result outcome;
    if (stream_ == nullptr) outcome = cuda_.create_stream(&stream_, CU_STREAM_NON_BLOCKING);
    if (!outcome.failed()) outcome = cuda_.begin_capture(stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    if (outcome.failed()) return outcome;
    is_active_ = true;
    work(stream_);
    is_active_ = false;
    outcome = cuda_.end_capture(stream_, &graph_);
    return outcome.failed() ? outcome : list_nodes(nodes);
  }

 private:
  void drop_graph() {
    if (graph_ != nullptr) static_cast<void>(cuda_.destroy_graph(std::exchange(graph_, nullptr)));
  }

  cuda_result list_nodes(std::vector<CUgraphNode>& nodes) const {
    std::size_t count = 0;
    cuda_result outcome = cuda_.graph_nodes(graph_, nullptr, &count);
    nodes.assign(count, nullptr);
    if (outcome.failed() || count == 0) return outcome;
    outcome = cuda_.graph_nodes(graph_, nodes.data(), &count);
    return outcome.failed() || count == 1 ? outcome : sort(nodes);
  }

  /// Moves each node behind those that it depends on.
  cuda_result sort(std::vector<CUgraphNode>& nodes) const {
    std::size_t count = 0;
    cuda_result outcome = node_driver().edges(graph_, nullptr, nullptr, nullptr, &count);
    if (outcome.failed() || count == 0) return outcome;
    std::vector<CUgraphNode> from(count), to(count);
    std::vector<CUgraphEdgeData> kinds(count);
    outcome = node_driver().edges(graph_, from.data(), to.data(), kinds.data(), &count);
    const auto waits = [&](CUgraphNode node) {
      for (std::size_t edge = 0; edge < count; ++edge) {
        if (to[edge] == node && from[edge] != nullptr) return true;
      }
      return false;
    };
    for (std::size_t placed = 0; placed < nodes.size() && !outcome.failed(); ++placed) {
      std::size_t ready = placed;
      while (ready + 1 < nodes.size() && waits(nodes[ready])) ++ready;
      std::swap(nodes[placed], nodes[ready]);
      for (CUgraphNode& source : from) source = source == nodes[placed] ? nullptr : source;
    }
    return outcome;
  }

  const driver_table& cuda_;
  relaxed_capture relaxed_;
  CUstream stream_ = nullptr;
  CUgraph graph_ = nullptr;
  bool is_active_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END

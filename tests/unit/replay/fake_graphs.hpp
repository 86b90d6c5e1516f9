// The stand-in driver, with captures and graphs. Its kernels take one int, and running one adds
// that to a log.
#pragma once

#include <gantry/replay.hpp>
#include <set>
#include <thread>

#include "support/fake_loader.hpp"

namespace gantry_test {

struct fake_node {
  int value = 0;
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL;
  const void* source = nullptr;     ///< of a copy, or what an allocation gives
  std::vector<int> waits_for = {};  ///< the nodes of its graph from which an edge leads to it
};

struct fake_graph {
  std::deque<fake_node> nodes;
  const fake_graph* original = nullptr;  ///< of an executable one
  CUgraphNode last = nullptr;
  std::vector<int> next_waits_for = {};
  bool is_invalid = false;
  std::thread::id owner = {};  ///< of a capture that is not relaxed
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"  // It holds a hidden type.
class fake_graphs : public fake_loader {
 public:
  gantry::detail::graph_table graph_table{nullptr};
  std::vector<int> ran;
  std::deque<fake_node> last_graph;  ///< the nodes of the one that was launched last
  std::list<fake_graph> graphs;      ///< executable ones too
  std::map<CUstream, fake_graph*> captures;
  int own_streams = 0;
  std::set<CUstream> blocking_streams = {cudaStreamPerThread};
  std::size_t stack_limit = 1024;
  std::string log;

  fake_graphs() {
    thread_mode() = CU_STREAM_CAPTURE_MODE_GLOBAL;
    connect<&fake_graphs::launch_kernel>(table.launch);
    connect<&fake_graphs::is_capturing>(table.stream_capture);
    connect<&fake_graphs::context_of>(table.stream_context);
    connect<&fake_graphs::query>(graph_table.query_stream);
    connect<&fake_graphs::flags_of>(graph_table.stream_flags);
    connect<&fake_graphs::limit>(graph_table.context_limit);
    connect<&fake_graphs::wait>(table.synchronize_stream);
    route<exchange_thread_mode>(table.exchange_capture_mode);
    route<allocation_of_node>(graph_table.allocation_of_node);
    connect<&fake_graphs::create_stream>(table.create_stream);
    connect<&fake_graphs::destroy_stream>(table.destroy_stream);
    connect<&fake_graphs::begin_capture>(table.begin_capture);
    connect<&fake_graphs::end_capture>(table.end_capture);
    connect<&fake_graphs::capture_info>(table.capture_info);
    connect<&fake_graphs::instantiate>(graph_table.instantiate);
    connect<&fake_graphs::launch_graph>(graph_table.launch);
    connect<&fake_graphs::destroy>(table.destroy_graph);
    connect<&fake_graphs::destroy>(graph_table.destroy_executable);
    connect<&fake_graphs::create_graph>(graph_table.create_graph);
    connect<&fake_graphs::capture_into>(graph_table.capture_into);
    connect<&fake_graphs::log_position>(graph_table.log_position);
    connect<&fake_graphs::read_log>(graph_table.read_log);
    connect<&fake_graphs::set_dependencies>(graph_table.set_dependencies);
    route<list_nodes>(table.graph_nodes);
    route<node_type>(graph_table.node_type);
    route<copy_of_node>(graph_table.copy_of_node);
    route<update_node>(graph_table.update_node);
    gantry::detail::active_graphs.store(&graph_table);
  }
  fake_graphs(const fake_graphs&) = delete;
  fake_graphs& operator=(const fake_graphs&) = delete;
  ~fake_graphs() { gantry::detail::active_graphs.store(nullptr); }

  /// Work of any kind, as CUDA's own calls put it on a stream.
  void enqueue(CUstream on, const fake_node& work) {
    const auto capture = captures.find(on);
    if (capture == captures.end()) return ran.push_back(work.value);
    fake_graph& graph = *capture->second;
    const auto place = static_cast<int>(graph.nodes.size());
    graph.last = reinterpret_cast<CUgraphNode>(&graph.nodes.emplace_back(work));
    graph.nodes.back().waits_for = std::exchange(graph.next_waits_for, {place});
  }

  static CUstreamCaptureMode& thread_mode() {
    static thread_local CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    return mode;
  }

  /// Logs a line as the calling thread's.
  void say(const std::string& words) {
    log += "[05:18:53.218][" + std::to_string(pthread_self()) + "][CUDA][E] " + words + "\n";
  }

  /// As CUDA refuses a use of a captured stream that cannot wait.
  int refuse_on(CUstream on, const std::string& name) {
    if (std::exchange(captures.at(on)->is_invalid, true)) {
      say("Returning 901 (CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) from " + name);
      return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    }
    say("Returning 900 (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) from " + name);
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  }

  /// Whether this thread may allocate and free. If not, the capture that forbids it is invalidated.
  bool allows(const std::string& name) {
    for (const auto& [on, graph] : captures) {
      if (graph->owner != std::this_thread::get_id()) continue;
      if (thread_mode() != CU_STREAM_CAPTURE_MODE_RELAXED) return refuse_on(on, name) == 0;
    }
    return true;
  }

 private:
  template <auto Member, class... Args>
  static int call(fake_driver& gpu, Args... args) {
    return (static_cast<fake_graphs&>(gpu).*Member)(args...);
  }
  template <auto Member, class... Args>
  static void connect(gantry::detail::cuda_entry<CUresult(Args...)>& entry) {
    route<call<Member, Args...>>(entry);
  }

  template <class Handle>
  static fake_graph& graph_of(Handle handle) {
    return *reinterpret_cast<fake_graph*>(handle);
  }

  int launch_kernel(const CUlaunchConfig* config, CUfunction function, void** parameters, void**) {
    if (is_invalid(config->hStream)) return refuse_on(config->hStream, "cuLaunchKernelEx");
    for (CUstream each : blocking_streams) {
      if (config->hStream != cudaStreamLegacy || !captures.contains(each)) continue;
      if (each == cudaStreamPerThread || is_current(each)) return refuse_on(each, "cuLaunchKernel");
    }
    const int code = launch(config, function, parameters, nullptr);
    if (code == 0) enqueue(config->hStream, {*static_cast<int*>(parameters[0])});
    return code;
  }
  bool is_invalid(CUstream on) const {
    return captures.contains(on) && captures.at(on)->is_invalid;
  }
  static bool is_current(CUstream on) {
    return reinterpret_cast<fake_stream*>(on)->device == current();
  }
  int context_of(CUstream on, CUcontext* out) {
    return is_invalid(on) ? refuse_on(on, "cuStreamGetCtx") : stream_context(on, out);
  }
  int query(CUstream on) { return captures.contains(on) ? refuse_on(on, "cuStreamQuery") : 0; }
  int wait(CUstream on) { return captures.contains(on) ? refuse_on(on, "cuStreamSynchronize") : 0; }
  int flags_of(CUstream on, unsigned* out) {
    *out = blocking_streams.contains(on) ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
    return captures.contains(on) ? refuse_on(on, "cuStreamGetFlags") : 0;
  }
  int limit(std::size_t* out, CUlimit) const { return *out = stack_limit, 0; }
  static int exchange_thread_mode(fake_driver&, CUstreamCaptureMode* mode) {
    return std::swap(*mode, thread_mode()), 0;
  }
  int is_capturing(CUstream on, CUstreamCaptureStatus* out) const {
    const auto found = captures.find(on);
    *out = found == captures.end()     ? CU_STREAM_CAPTURE_STATUS_NONE
           : found->second->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                       : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return 0;
  }
  int create_stream(CUstream* out, unsigned) {
    *out = stream(current()->ordinal);
    ++own_streams;
    return 0;
  }
  int destroy_stream(CUstream) { return --own_streams, 0; }
  int begin_capture(CUstream on, CUstreamCaptureMode) {
    if (captures.contains(on)) return CUDA_ERROR_ILLEGAL_STATE;
    captures[on] = &graphs.emplace_back();
    return 0;
  }
  int create_graph(CUgraph* out, unsigned) {
    *out = reinterpret_cast<CUgraph>(&graphs.emplace_back());
    return 0;
  }
  int capture_into(CUstream on, CUgraph graph, const CUgraphNode*, const CUgraphEdgeData*,
                   std::size_t, CUstreamCaptureMode mode) {
    if (mode != CU_STREAM_CAPTURE_MODE_RELAXED) graph_of(graph).owner = std::this_thread::get_id();
    return captures.emplace(on, &graph_of(graph)).second ? 0 : CUDA_ERROR_ILLEGAL_STATE;
  }
  int end_capture(CUstream on, CUgraph* out) {
    fake_graph* made = captures.extract(on).mapped();
    if (made->owner != std::thread::id() && made->owner != std::this_thread::get_id()) {
      return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    }
    *out = made->is_invalid ? nullptr : reinterpret_cast<CUgraph>(made);
    if (*out != nullptr) return 0;
    destroy(made);
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  }
  int capture_info(CUstream on, CUstreamCaptureStatus* state, cuuint64_t*, CUgraph* out,
                   const CUgraphNode** last, const CUgraphEdgeData**, std::size_t* number) {
    fake_graph& graph = *captures.at(on);
    if (out != nullptr) *out = reinterpret_cast<CUgraph>(&graph);
    if (last != nullptr) *last = &graph.last;
    if (number != nullptr) *number = graph.nodes.empty() ? 0 : 1;
    return is_capturing(on, state);
  }
  int set_dependencies(CUstream on, CUgraphNode* nodes, const CUgraphEdgeData*, std::size_t number,
                       unsigned flags) {
    fake_graph& graph = *captures.at(on);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) graph.next_waits_for.clear();
    for (std::size_t i = 0; i < number; ++i) {
      int place = 0;
      while (&graph.nodes.at(static_cast<std::size_t>(place)) !=
             reinterpret_cast<fake_node*>(nodes[i])) {
        ++place;
      }
      graph.next_waits_for.push_back(place);
    }
    return 0;
  }
  static int list_nodes(fake_driver&, CUgraph graph, CUgraphNode* out, std::size_t* number) {
    *number = graph_of(graph).nodes.size();
    for (std::size_t i = 0; out != nullptr && i < *number; ++i) {
      out[i] = reinterpret_cast<CUgraphNode>(&graph_of(graph).nodes[i]);
    }
    return 0;
  }
  static int node_type(fake_driver&, CUgraphNode node, CUgraphNodeType* out) {
    *out = reinterpret_cast<fake_node*>(node)->type;
    return 0;
  }
  static int copy_of_node(fake_driver&, CUgraphNode node, CUDA_MEMCPY3D* out) {
    out->srcMemoryType = CU_MEMORYTYPE_HOST;
    out->srcHost = reinterpret_cast<fake_node*>(node)->source;
    out->dstMemoryType = CU_MEMORYTYPE_ARRAY;
    return 0;
  }
  static int allocation_of_node(fake_driver&, CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* out) {
    out->dptr = reinterpret_cast<CUdeviceptr>(reinterpret_cast<fake_node*>(node)->source);
    out->bytesize = 4;
    return 0;
  }
  int instantiate(CUgraphExec* out, CUgraph graph, unsigned long long) {
    graphs.push_back({graph_of(graph).nodes, &graph_of(graph)});
    *out = reinterpret_cast<CUgraphExec>(&graphs.back());
    return 0;
  }
  static int update_node(fake_driver&, CUgraphExec handle, CUgraphNode node,
                         const CUDA_KERNEL_NODE_PARAMS* given) {
    fake_graph& graph = graph_of(handle);
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      if (&graph.original->nodes[i] != reinterpret_cast<fake_node*>(node)) continue;
      graph.nodes[i].value = *static_cast<int*>(given->kernelParams[0]);
      return 0;
    }
    return CUDA_ERROR_INVALID_VALUE;
  }
  int log_position(unsigned* out, unsigned) const {
    *out = static_cast<unsigned>(log.size());
    return 0;
  }
  int read_log(unsigned* from, char* out, std::size_t* size, unsigned) const {
    *size = log.copy(out, *size, *from);
    return log_position(from, 0);
  }
  int launch_graph(CUgraphExec graph, CUstream on) {
    if (captures.contains(on)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    last_graph = graph_of(graph).nodes;
    for (const fake_node& each : last_graph) ran.push_back(each.value);
    return 0;
  }
  int destroy(void* handle) {
    const auto is_it = [&](const fake_graph& each) { return &each == handle; };
    return graphs.remove_if(is_it) == 1 ? 0 : CUDA_ERROR_INVALID_VALUE;
  }
};
#pragma GCC diagnostic pop

}  // namespace gantry_test

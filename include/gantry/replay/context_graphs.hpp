// All that a replay keeps in the driver, for each context that it has run in.
#pragma once

#include <gantry/replay/graph_cache.hpp>
#include <gantry/replay/hidden_capture.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct context_graphs {
  context_graphs() = default;
  context_graphs(const context_graphs&) = delete;
  context_graphs& operator=(const context_graphs&) = delete;
  ~context_graphs() {
    if (spare == nullptr || !is_alive()) return;
    const relaxed_capture relaxed(driver());
    for (graph_cache& part : parts) part.destroy(graph_driver());
    capture.destroy();
    guard.destroy();
    static_cast<void>(driver().destroy_stream(spare));
    if (idle != nullptr) static_cast<void>(driver().destroy_stream(idle));
  }

  /// False after a reset and while the process exits, when the handles must not be touched.
  bool is_alive() const {
    unsigned long long now = 0;
    return !driver().context_id(context, &now).failed() && now == id;
  }

  graph_cache& part(std::size_t index) {
    if (index >= parts.size()) parts.resize(index + 1);
    return parts[index];
  }

  /// A graph keeps the stack size that it was built with, and a deeper kernel would then fault.
  /// The context is current.
  void follow_stack_limit() {
    std::size_t now = 0;
    if (graph_driver().context_limit(&now, CU_LIMIT_STACK_SIZE).failed()) return;
    if (std::exchange(stack_limit, now) == now) return;
    for (graph_cache& part : parts) part.destroy(graph_driver());
  }

  CUcontext context = nullptr;
  unsigned long long id = 0;
  std::size_t stack_limit = 0;
  CUstream spare = nullptr;
  CUstream idle = nullptr;  ///< the guard's
  hidden_capture capture, guard;
  std::vector<graph_cache> parts;  ///< in the order of the body
};

/// Those of the stream's context. Null after a failure, which a plain launch will report.
inline context_graphs* graphs_for(CUstream stream, std::list<context_graphs>& all) {
  stream_context entered(driver());
  if (entered.enter(stream).failed() || entered.identify().failed()) return nullptr;
  for (context_graphs& each : all) {
    if (each.id == entered.id()) return &each;
  }
  all.remove_if([](const context_graphs& each) { return !each.is_alive(); });

  context_graphs& made = all.emplace_back();
  made.context = entered.handle();
  made.id = entered.id();
  if (driver().create_stream(&made.spare, CU_STREAM_NON_BLOCKING).failed() ||
      driver().create_stream(&made.idle, CU_STREAM_NON_BLOCKING).failed()) {
    all.pop_back();
    return nullptr;
  }
  return &made;
}

}  // namespace detail
GANTRY_DETAIL_END

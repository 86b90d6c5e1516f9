// gantry::replay: a sequence of plain launches, at the cost of a CUDA graph.
#pragma once

// clang-format off
#include <launch.hpp>
#include <gantry/replay/step_scope.hpp>
// clang-format on

#include <exception>
#include <memory>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What the braces in `gantry::replay step({.overlap = true, .strict = true})` make.
struct replay_options {
  /// Launches whose signatures show no conflict may run at the same time.
  bool overlap = false;
  /// Any use of the outer stream while launches are held back fails at that call.
  bool strict = false;
};

}  // namespace detail

/// Runs a body of launches at every step, with all checks, and enqueues them as one graph, of which
/// it updates only what changed. It keeps the code of its graphs loaded, and owns no buffer.
class GANTRY_DETAIL_VISIBLE replay {
 public:
  GANTRY_DETAIL_HIDDEN replay() : replay(detail::replay_options{}) {}
  /// It is a template only so that `replay({})` is not ambiguous.
  template <class = void>
  GANTRY_DETAIL_HIDDEN explicit replay(const detail::replay_options& options)
      : sink_(std::make_unique<detail::replay_sink>(options.overlap, options.strict)) {}
  GANTRY_DETAIL_HIDDEN replay(replay&&) = default;
  GANTRY_DETAIL_HIDDEN replay& operator=(replay&&) = default;
  GANTRY_DETAIL_HIDDEN ~replay() = default;

  /// Calls `body(gantry::stream)`, which may return a `status`. When this returns or throws, every
  /// launch that succeeded is enqueued on `on`. Throws `gantry::error`.
  template <class Body>
  GANTRY_DETAIL_THROWS void operator()(
      stream on, Body&& body, std::source_location where = std::source_location::current()) {
    detail::step_scope step(sink_.get(), on, where);
    detail::require(finish(step, run_reporting(step, body)));
  }

  /// Also returns a `gantry::error` that the body throws. Other exceptions pass through.
  template <class Body>
  GANTRY_DETAIL_THROWS status
  try_call(stream on, Body&& body, std::source_location where = std::source_location::current()) {
    detail::step_scope step(sink_.get(), on, where);
#if defined(__cpp_exceptions)
    try {
      return finish(step, run(body, step.body_stream()));
    } catch (const error& thrown) {
      return finish(step, thrown);
    } catch (...) {
      rethrow_after(step);
    }
#else
    return finish(step, run(body, step.body_stream()));
#endif
  }

  /// Shows whether steps do run as graphs. Read it between steps.
  GANTRY_DETAIL_HIDDEN replay_counts counts() const {
    return sink_ != nullptr ? sink_->counts : replay_counts{};
  }

 private:
  template <class Body>
  GANTRY_DETAIL_THROWS static status run(Body& body, stream on) {
    static_cast<void>(&detail::watches_from_start<std::void_t<Body>>);
    constexpr bool is_body = std::is_invocable_v<Body&, stream&>;
    static_assert(is_body, "gantry: a replay's body takes one argument, a gantry::stream");
    if constexpr (is_body) {
      using returned = decltype(body(on));
      if constexpr (std::is_convertible_v<returned, status>) {
        return body(on);
      } else {
        static_assert(std::is_void_v<returned>,
                      "gantry: a replay's body returns nothing, or a gantry::status");
        body(on);
      }
    }
    return {};
  }

#if defined(__cpp_exceptions)
  /// If the step failed too, work is missing, which must not go unsaid. Its error then carries the
  /// body's exception as a nested one.
  [[noreturn]] GANTRY_DETAIL_THROWS static void rethrow_after(detail::step_scope& step) {
    const status ended = step.end();
    // The unwinding of a cancelled thread has no exception, and may not be replaced.
    if (!ended.ok() && std::current_exception()) std::throw_with_nested(error(ended));
    throw;
  }
#endif

  template <class Body>
  GANTRY_DETAIL_THROWS static status run_reporting(detail::step_scope& step, Body& body) {
#if defined(__cpp_exceptions)
    try {
      return run(body, step.body_stream());
    } catch (...) {
      rethrow_after(step);
    }
#else
    return run(body, step.body_stream());
#endif
  }

  /// The step's own failure comes first, since it may have caused the body's.
  GANTRY_DETAIL_HIDDEN static status finish(detail::step_scope& step, const status& of_body) {
    const status ended = step.end();
    return ended.ok() ? of_body : ended;
  }

  std::unique_ptr<detail::replay_sink> sink_;  ///< null once moved from; launches are then plain
};

GANTRY_DETAIL_END

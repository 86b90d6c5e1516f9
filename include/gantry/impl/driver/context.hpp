// Finds the context that a stream belongs to, and whether the stream is being captured.
#pragma once

#include <cstdint>
#include <gantry/impl/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Null, `cudaStreamLegacy` and `cudaStreamPerThread`: these follow the current device.
inline bool is_default_stream(CUstream stream) {
  return reinterpret_cast<std::uintptr_t>(stream) <= 2;
}

/// Makes a stream's context current until the end of the scope. It avoids `cudaStreamGetDevice`,
/// which would invalidate a capture.
class stream_context {
 public:
  explicit stream_context(const driver_table& table) : cuda_(table) {}
  stream_context(const stream_context&) = delete;
  stream_context& operator=(const stream_context&) = delete;
  GANTRY_DETAIL_INLINE ~stream_context() {
    CUcontext popped = nullptr;
    if (pushed_) static_cast<void>(cuda_.pop_context(&popped));
  }

  GANTRY_DETAIL_INLINE cuda_result enter(CUstream stream) {
    CUcontext current = nullptr;
    cuda_result outcome = cuda_.current_context(&current);
    if (is_default_stream(stream)) {
      handle_ = current;
      // Only asking for its id shows that a reset has destroyed the current context.
      if (current != nullptr) outcome = identify();
      return current == nullptr || outcome.failed() ? start_runtime(outcome) : outcome;
    }
    if (!outcome.failed()) outcome = cuda_.stream_context(stream, &handle_);
    if (outcome.failed() || current == handle_) return outcome;
    outcome = cuda_.push_context(handle_);
    pushed_ = !outcome.failed();
    return outcome;
  }

  /// In place of `enter`, for a caller that has just seen this context to be current.
  void assume(CUcontext current, unsigned long long its_id) {
    handle_ = current;
    id_ = its_id;
  }

  /// Makes `id()` valid. It is a call of its own because a host function does without.
  GANTRY_DETAIL_INLINE cuda_result identify() {
    return id_ != 0 ? cuda_result() : cuda_.context_id(handle_, &id_);
  }

  /// Unlike the context's handle, this changes when the device is reset.
  unsigned long long id() const { return id_; }
  /// Null until the context is entered.
  CUcontext handle() const { return handle_; }

 private:
  /// On a fresh thread or after a reset, starts the current device as `<<<>>>` would.
  GANTRY_DETAIL_COLD cuda_result start_runtime(cuda_result why) {
    const bool not_started = !why.failed() || why.code == cudaErrorInitializationError ||
                             why.code == cudaErrorContextIsDestroyed;
    if (!not_started) return why;
    id_ = 0;
    int device = 0;
    cuda_result outcome = quietly(cuda_.get_device, &device);
    if (!outcome.failed()) outcome = quietly(cuda_.set_device, device);
    return outcome.failed() ? outcome : cuda_.current_context(&handle_);
  }

  const driver_table& cuda_;
  unsigned long long id_ = 0;
  CUcontext handle_ = nullptr;
  bool pushed_ = false;
};

struct stream_state {
  bool is_captured;  ///< or it is the legacy stream, and one that it waits for is
  cuda_result health;
};

inline stream_state state_of(CUstream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const cuda_result asked = driver().stream_capture(stream, &capture);
  return {asked.code == cudaErrorStreamCaptureImplicit || capture != CU_STREAM_CAPTURE_STATUS_NONE,
          asked};
}

/// What the next captured work will follow. `node` is null unless that is one node.
struct capture_tail {
  cuuint64_t capture = 0;
  CUgraphNode node = nullptr;
  bool is_active = false;  ///< false for an invalidated capture, and for the legacy stream
};

GANTRY_DETAIL_COLD inline capture_tail tail_of(CUstream stream) {
  capture_tail tail;
  CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode* nodes = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  const cuda_result asked =
      driver().capture_info(stream, &state, &tail.capture, nullptr, &nodes, &edges, &count);
  tail.is_active = !asked.failed() && state == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (tail.is_active && count == 1) tail.node = nodes[0];
  return tail;
}

/// Until the end of the scope, lets this thread allocate, unload and wait while some other stream
/// is being captured. In any other mode, those would invalidate the capture.
class relaxed_capture {
 public:
  explicit relaxed_capture(const driver_table& cuda)
      : cuda_(cuda), exchanged_(!cuda.exchange_capture_mode(&mode_).failed()) {}
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() {
    if (exchanged_) static_cast<void>(cuda_.exchange_capture_mode(&mode_));
  }

 private:
  const driver_table& cuda_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_;
};

}  // namespace detail
GANTRY_DETAIL_END

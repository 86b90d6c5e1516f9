// Finds the context that a stream belongs to, and keeps facts about it without locks.
#pragma once

#include <cstdint>
#include <gantry/driver/table.hpp>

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
      if (current == nullptr) return start_runtime(outcome);
      handle_ = current;
      outcome = cuda_.context_id(current, &id_);
      return outcome.failed() ? start_runtime(outcome) : outcome;
    }
    CUcontext wanted = nullptr;
    if (!outcome.failed()) outcome = cuda_.stream_context(stream, &wanted);
    if (!outcome.failed()) outcome = cuda_.context_id(wanted, &id_);
    handle_ = wanted;
    if (outcome.failed() || current == wanted) return outcome;
    outcome = cuda_.push_context(wanted);
    pushed_ = !outcome.failed();
    return outcome;
  }

  /// Unlike the context's handle, this changes when the device is reset.
  unsigned long long id() const { return id_; }
  /// Null if entering had to start the device.
  CUcontext handle() const { return handle_; }

 private:
  /// On a fresh thread or after a reset, starts the current device as `<<<>>>` would.
  GANTRY_DETAIL_COLD cuda_result start_runtime(cuda_result why) {
    const bool not_started = !why.failed() || why.code == cudaErrorInitializationError ||
                             why.code == cudaErrorContextIsDestroyed;
    if (!not_started) return why;
    handle_ = nullptr;
    int device = 0;
    cuda_result outcome = quietly(cuda_.get_device, &device);
    if (!outcome.failed()) outcome = quietly(cuda_.set_device, device);
    return outcome.failed() ? outcome : cuda_.context_id(nullptr, &id_);
  }

  const driver_table& cuda_;
  unsigned long long id_ = 0;
  CUcontext handle_ = nullptr;
  bool pushed_ = false;
};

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

/// One immutable `T` for each context. The first needs no allocation. There is no destructor, so
/// a static one stays usable while the program exits; other owners call `clear`.
template <class T>
class per_context {
 public:
  const T* find(unsigned long long id) const {
    for (const node* at = newest_.load(); at != nullptr; at = at->older) {
      if (at->id == id) return &at->value;
    }
    return nullptr;
  }

  const T* newest() const {
    const node* at = newest_.load();
    return at != nullptr ? &at->value : nullptr;
  }

  /// Threads that race here each add an equal entry, which does no harm.
  const T* add(unsigned long long id, const T& value) {
    node* made = first_taken_.replace(false, true) ? &first_ : new node;
    made->id = id;
    made->value = value;
    do {
      made->older = newest_.load();
    } while (!newest_.replace(made->older, made));
    return &made->value;
  }

  /// Requires that no other thread uses this.
  void clear() {
    for (const node* at = newest_.load(); at != nullptr;) {
      const node* done = std::exchange(at, at->older);
      if (done != &first_) delete done;
    }
    newest_.store(nullptr);
    first_taken_.store(false);
  }

 private:
  struct node {
    unsigned long long id = 0;
    const node* older = nullptr;
    T value = {};
  };
  atomic<const node*> newest_;
  atomic<bool> first_taken_;
  node first_;
};

}  // namespace detail
GANTRY_DETAIL_END

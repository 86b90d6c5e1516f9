// The stream that every launch names, and that may lead to a recorder or a replay.
#pragma once

#include <driver_types.h>

#include <concepts>
#include <cstdint>
#include <gantry/core/status.hpp>

// A template argument, so that files compiled with and without `--default-stream per-thread` each
// keep their own meaning of a null stream when they are linked together.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define GANTRY_DETAIL_PER_THREAD true
#else
#define GANTRY_DETAIL_PER_THREAD false
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

struct kernel_call;
struct stream_access;

/// Takes the launches of a stream in place of the driver.
struct launch_sink {
  status (*accept)(launch_sink& self, const kernel_call& call, cudaStream_t handle);
  /// Enqueues the launches that a replay holds back, so that other work may follow them. If the
  /// handle `escapes`, such work may come at any later time. A recorder has none.
  void (*release)(launch_sink& self, bool escapes) = nullptr;
};

enum default_stream_handle : std::uintptr_t { legacy_handle = 1, per_thread_handle = 2 };

}  // namespace detail

/// Converts from `cudaStream_t` and from nothing else. It does not own the stream.
class stream {
 public:
  /// A null handle means what it means to `<<<>>>` in the calling file.
  template <std::same_as<cudaStream_t> Handle, bool PerThread = GANTRY_DETAIL_PER_THREAD>
  stream(Handle handle) : handle_(reinterpret_cast<std::uintptr_t>(handle)) {
    if (PerThread && handle_ == 0) handle_ = detail::per_thread_handle;
  }

  /// Takes a framework's handle. Null or 0 is the legacy stream, as frameworks mean it.
  template <class Handle, bool PerThread = GANTRY_DETAIL_PER_THREAD>
  static stream adopt(Handle handle) {
    static_assert(std::is_convertible_v<Handle, const void*> ||
                      (std::is_integral_v<Handle> && sizeof(Handle) == sizeof(void*)),
                  "gantry: a stream's handle is a pointer or a 64-bit integer; a narrower one "
                  "has lost its top bits");
    std::uintptr_t bits = 0;
    if constexpr (std::is_integral_v<Handle>) {
      bits = static_cast<std::uintptr_t>(handle);
    } else {
      const void* address = handle;
      bits = reinterpret_cast<std::uintptr_t>(address);
    }
    return {PerThread && bits == 0 ? detail::legacy_handle : bits, nullptr};
  }

  /// The handle, for CUDA's own calls. In a replay's body, launches are plain ones from here on.
  cudaStream_t native() const {
    if (is_replayed()) sink_->release(*sink_, true);
    return reinterpret_cast<cudaStream_t>(handle_);
  }

 private:
  friend struct detail::stream_access;
  constexpr stream(std::uintptr_t handle, detail::launch_sink* sink)
      : handle_(handle), sink_(sink) {}
  bool is_replayed() const { return sink_ != nullptr && sink_->release != nullptr; }

  std::uintptr_t handle_;
  detail::launch_sink* sink_ = nullptr;
};

namespace detail {

struct stream_access {
  static constexpr stream make(std::uintptr_t handle, launch_sink* sink) { return {handle, sink}; }
  /// The recorder, if the stream leads to one.
  static launch_sink* sink(stream of) { return of.is_replayed() ? nullptr : of.sink_; }
  /// The recorder or the replay.
  static launch_sink* any_sink(stream of) { return of.sink_; }
  /// For questions only. Whatever enqueues work on the stream takes `native()` or `direct`.
  static cudaStream_t handle(stream of) { return reinterpret_cast<cudaStream_t>(of.handle_); }
  /// The same stream without its replay, for work that is all enqueued before the next launch.
  static stream direct(stream of) {
    if (!of.is_replayed()) return of;
    of.sink_->release(*of.sink_, false);
    return {of.handle_, nullptr};
  }
};

}  // namespace detail

/// The default stream of the current device that synchronises with all its blocking streams.
GANTRY_DETAIL_LOCAL inline constexpr stream legacy_stream =
    detail::stream_access::make(detail::legacy_handle, nullptr);

/// The calling thread's own default stream on the current device.
GANTRY_DETAIL_LOCAL inline constexpr stream per_thread_stream =
    detail::stream_access::make(detail::per_thread_handle, nullptr);

GANTRY_DETAIL_END

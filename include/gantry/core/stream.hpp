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

struct stream_access;

/// The base of a recorder and of a replay, either of which may take a stream's launches.
struct launch_sink {
  /// Null for a recorder. A replay enqueues the launches that it holds back, and holds back no
  /// more, since other work may follow them at any time once the handle is known.
  void (*release)(launch_sink& self) = nullptr;

  bool is_recorder() const { return release == nullptr; }
};

enum default_stream_handle : std::uintptr_t { legacy_handle = 1, per_thread_handle = 2 };

/// An opt-in header specialises this for a library's stream type. `handle(const T&)` gives its
/// `cudaStream_t`, and `null_is_legacy` says that a null one ignores the calling file's default.
template <class T>
struct foreign_stream {};

}  // namespace detail

/// Converts from `cudaStream_t`, and from the stream types of opt-in headers. It owns no stream.
class GANTRY_DETAIL_VISIBLE stream {
 public:
  /// A null handle means what it means to `<<<>>>` in the calling file.
  template <std::same_as<cudaStream_t> Handle, bool PerThread = GANTRY_DETAIL_PER_THREAD>
  GANTRY_DETAIL_HIDDEN stream(Handle handle) : handle_(reinterpret_cast<std::uintptr_t>(handle)) {
    if (PerThread && handle_ == 0) handle_ = detail::per_thread_handle;
  }

  template <class Foreign, class Traits = detail::foreign_stream<Foreign>,
            bool NullIsLegacy = Traits::null_is_legacy, bool PerThread = GANTRY_DETAIL_PER_THREAD>
  GANTRY_DETAIL_HIDDEN stream(const Foreign& foreign)
      : handle_(reinterpret_cast<std::uintptr_t>(Traits::handle(foreign))) {
    if (PerThread && handle_ == 0) {
      handle_ = NullIsLegacy ? detail::legacy_handle : detail::per_thread_handle;
    }
  }

  /// Takes a framework's handle. Null or 0 is the legacy stream, as frameworks mean it.
  template <class Handle, bool PerThread = GANTRY_DETAIL_PER_THREAD>
  GANTRY_DETAIL_HIDDEN static stream adopt(Handle handle) {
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
  GANTRY_DETAIL_HIDDEN cudaStream_t native() const {
    if (sink_ != nullptr && !sink_->is_recorder()) sink_->release(*sink_);
    return reinterpret_cast<cudaStream_t>(handle_);
  }

 private:
  friend struct detail::stream_access;
  GANTRY_DETAIL_HIDDEN constexpr stream(std::uintptr_t handle, detail::launch_sink* sink)
      : handle_(handle), sink_(sink) {}

  std::uintptr_t handle_;
  detail::launch_sink* sink_ = nullptr;
};

namespace detail {

struct stream_access {
  static constexpr stream make(std::uintptr_t handle, launch_sink* sink) { return {handle, sink}; }
  static launch_sink* sink(stream of) { return of.sink_; }
  /// Unlike `native()`, this releases no launches that a replay holds back.
  static cudaStream_t handle(stream of) { return reinterpret_cast<cudaStream_t>(of.handle_); }
};

}  // namespace detail

/// The default stream of the current device that synchronises with all its blocking streams.
inline constexpr stream legacy_stream = detail::stream_access::make(detail::legacy_handle, nullptr);

/// The calling thread's own default stream on the current device.
inline constexpr stream per_thread_stream =
    detail::stream_access::make(detail::per_thread_handle, nullptr);

GANTRY_DETAIL_END

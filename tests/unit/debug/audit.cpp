// The `streams` mode, on a stand-in whose captures end as they do on a real driver.
#include "support.hpp"

namespace audit_tests {

using namespace gantry;
using namespace gantry_test;

enum class deed { nothing, per_thread_work, legacy_work, device_wait };

/// For each stream that is captured, what has happened since.
std::map<CUstream, deed> captures;

void act(float*, deed done, cudaStream_t) {
  for (auto& [handle, seen] : captures) {
    if (handle == cudaStreamPerThread || done == deed::device_wait) seen = done;
  }
  if (done >= deed::legacy_work) fake_gpu::thread().pending = cudaErrorStreamCaptureImplicit;
}

struct with_captures : with_queues {
  with_captures() {
    gpu.table.create_stream.function = [](CUstream* out, unsigned) {
      *out = fake_driver::instance()->stream();
      return CUDA_SUCCESS;
    };
    gpu.table.begin_capture.function = [](CUstream handle, CUstreamCaptureMode) {
      captures[handle] = deed::nothing;
      return CUDA_SUCCESS;
    };
    gpu.table.end_capture.function = [](CUstream handle, CUgraph* out) {
      const deed seen = captures.extract(handle).mapped();
      if (seen == deed::per_thread_work) *out = reinterpret_cast<CUgraph>(handle);
      return seen >= deed::legacy_work ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
    };
    gpu.table.graph_nodes.function = [](CUgraph, CUgraphNode*, std::size_t* count) {
      *count = 1;
      return CUDA_SUCCESS;
    };
    set_debug("streams");
  }

  status run(deed done) const { return host_function<act>.try_call(on, data, done); }
};

TEST_CASE_FIXTURE(with_captures, "work on a default stream is reported, and a wait is not blamed") {
  check_ok(run(deed::nothing));
  check_refused(run(deed::per_thread_work), errc::wrong_stream, "the per-thread default stream");
  check_refused(run(deed::legacy_work), errc::wrong_stream, "the legacy default stream");
  check_refused(run(deed::device_wait), errc::unsupported, "cannot be audited");
  CHECK(captures.empty());
  CHECK(fake_gpu::thread().pending == cudaSuccess);
  check_ok(host_function<act>.try_call(legacy_stream, data, deed::per_thread_work));
}

TEST_CASE_FIXTURE(with_captures, "an audit that cannot begin says so, and calls nothing") {
  gpu.table.begin_capture.function = [](auto...) { return CUDA_ERROR_OUT_OF_MEMORY; };
  check_refused(run(deed::legacy_work), errc::cuda_failure, "cuStreamBeginCapture");
  CHECK(fake_gpu::thread().pending == cudaSuccess);
}

}  // namespace audit_tests

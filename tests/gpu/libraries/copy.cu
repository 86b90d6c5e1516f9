// Built into several shared libraries, which differ only in COPY_ID.
#include <launch.hpp>

static __device__ int copy_id = COPY_ID;

template <class T>
__global__ void identify(T* out) {
  *out = copy_id;
}

/// Launches both ways, and returns the first failure.
extern "C" __attribute__((visibility("default"))) int run_copy(cudaStream_t stream, int* out) {
  const gantry::status linked = gantry::launch<identify<int>>.try_call(stream, {1, 1}, out);
  const gantry::status chosen =
      gantry::launcher_for(identify<int>).try_call(stream, {1, 1}, out + 1);
  return static_cast<int>(linked.ok() ? chosen.code() : linked.code());
}

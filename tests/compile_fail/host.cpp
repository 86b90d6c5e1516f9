// Wrong calls and descriptors of host functions.
#include <launch.hpp>

cudaError_t pool(void* y, long* height, cudaStream_t stream);

template <class... Result>
using pool_signature = gantry::signature<gantry::out<"y", float, gantry::passed_as<void*>>,
                                         gantry::host<"h", long>, gantry::stream_slot, Result...>;
using right = pool_signature<gantry::returns<cudaError_t>>;

void call(cudaStream_t stream, float* y, long height) {
#if defined(FAIL_value_for_host_pointer)  // expect: takes a pointer to host memory
  gantry::host_function<pool, right>(stream, y, height);
#elif defined(FAIL_dropped_result)  // expect: differ in their result
  gantry::host_function<pool, pool_signature<>>(stream, y, &height);
#else
  gantry::host_function<pool, right>(stream, y, &height);
#endif
}

#if defined(FAIL_export_of_another_type)  // expect: disagree on this parameter's type
GANTRY_EXPORT(pool_op, cudaError_t(void*, int*, cudaStream_t), pool);
#else
GANTRY_EXPORT(pool_op, right, pool);
#endif

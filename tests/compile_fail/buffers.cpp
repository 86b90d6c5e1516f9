// Wrong arguments for pointer parameters.
#include <cstdint>
#include <launch.hpp>
#include <vector>

void halves(__half* x);
void floats(int n, float* x);

using described =
    gantry::signature<gantry::scalar<"n", int>, gantry::out<"dst", float, gantry::shape<"n", 4>>>;

void integers(cudaStream_t stream, __half* pointer) {
  [[maybe_unused]] const auto address = reinterpret_cast<std::uint64_t>(pointer);
#if defined(FAIL_int_for_pointer)  // expect: an integer is no pointer
  // expect: (Argument ?= ?|refuse_call<)1
  gantry::launch<halves>(stream, {1, 32}, static_cast<int>(address));
#elif defined(FAIL_uint32_for_pointer)  // expect: an integer is no pointer
  gantry::launch<halves>(stream, {1, 32}, static_cast<std::uint32_t>(address));
#elif defined(FAIL_uint64_for_pointer)  // expect: an integer is no pointer
  gantry::launcher_for(halves)(stream, {1, 32}, address);
#elif defined(FAIL_long_for_pointer)    // expect: an integer is no pointer
  gantry::launch<halves>(stream, {1, 32}, static_cast<long>(address));  // It has the type of NULL.
#else
  gantry::launch<halves>(stream, {1, 32}, pointer);
  gantry::launch<halves>(stream, {1, 32}, NULL);  // NOLINT(modernize-use-nullptr)
#endif
}

void element_types(cudaStream_t stream, float* right, [[maybe_unused]] double* wide) {
  [[maybe_unused]] float array[4] = {};
  [[maybe_unused]] std::vector<float> vector(4);
#if defined(FAIL_other_element_type)  // expect: another element type
  // expect: (Argument ?= ?|refuse_call<)2
  gantry::launch<floats>(stream, {1, 32}, 4, wide);
#elif defined(FAIL_void_pointer)    // expect: void\* does not say what it points to
  gantry::launch<floats>(stream, {1, 32}, 4, static_cast<void*>(right));
#elif defined(FAIL_const_elements)  // expect: is const or volatile, but the parameter is not
  gantry::launch<floats>(stream, {1, 32}, 4, gantry::device_span<const float>(right, 4));
#elif defined(FAIL_host_array)      // expect: an array is host memory
  gantry::launch<floats>(stream, {1, 32}, 4, array);
#elif defined(FAIL_host_vector)     // expect: a host container is no device buffer
  gantry::launch<floats>(stream, {1, 32}, 4, vector);
#elif defined(FAIL_no_buffer)       // expect: takes a device pointer or a view
  gantry::launch<floats>(stream, {1, 32}, 4, 1.0f);
#else
  gantry::launch<floats>(stream, {1, 32}, 4, right);
#endif
}

gantry::status with_descriptor(cudaStream_t stream, float* right) {
  constexpr auto run = gantry::launch<floats, described>;
#if defined(FAIL_null)  // expect: may not be null
  // expect-gcc: Argument = 2.*"dst".*may not be null
  return run.try_call(stream, {1, 32}, 1, nullptr);
#elif defined(FAIL_rank)  // expect: another rank
  return run.try_call(stream, {1, 32}, 1, gantry::tensor_view<float, 1>(right, {4}));
#else
  return run.try_call(stream, {1, 32}, 1, gantry::tensor_view<float, 2>(right, {1, 4}));
#endif
}

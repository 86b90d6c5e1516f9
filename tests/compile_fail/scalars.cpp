// Wrong arguments for by-value parameters.
#include <cstdint>
#include <launch.hpp>
#include <string>

struct settings {
  int length;
};
struct owning {
  std::string name;
};

template <class... T>
void takes(T...);

using strided =
    gantry::signature<gantry::scalar<"row_stride", int>, gantry::scalar<"col_stride", int>>;

void wide_integers(cudaStream_t stream, std::int64_t wide,
                   [[maybe_unused]] const std::string& text) {
  [[maybe_unused]] const std::size_t size = text.size();
#if defined(FAIL_wide_variable)  // expect: gantry::narrow\(value\)
  // expect: (Argument ?= ?|refuse_call<)1
  gantry::launch<takes<int>>(stream, {1, 32}, wide);
#elif defined(FAIL_wide_const_variable)  // expect: constant expression
  gantry::launch<takes<int>>(stream, {1, 32}, size);
#elif defined(FAIL_wide_expression)      // expect: constant expression
  gantry::launch<takes<int>>(stream, {1, 32}, wide * 2);
#elif defined(FAIL_constant_too_large)   // expect: this_constant_does_not_fit_the_parameter
  gantry::launch<takes<short>>(stream, {1, 32}, 32768);
#else
  gantry::launch<takes<int>>(stream, {1, 32}, gantry::narrow(wide));
  gantry::launch<takes<short>>(stream, {1, 32}, 32767);
#endif
}

void wide_floats(cudaStream_t stream, double wide, float single) {
#if defined(FAIL_double_for_float)  // expect: gantry::narrow
  gantry::launch<takes<float>>(stream, {1, 32}, wide);
#elif defined(FAIL_float_for_half)      // expect: gantry::narrow
  gantry::launch<takes<__half>>(stream, {1, 32}, single);
#elif defined(FAIL_constant_overflows)  // expect: this_constant_does_not_fit_the_parameter
  gantry::launch<takes<float>>(stream, {1, 32}, 1e39);
#elif defined(FAIL_constant_inexact)    // expect: this_constant_does_not_fit_the_parameter
  gantry::launch<takes<float>>(stream, {1, 32}, 16777217);
#else
  gantry::launch<takes<float, __half, float, float>>(stream, {1, 32}, gantry::narrow(wide),
                                                     gantry::narrow(single), 1e38, 16777216);
#endif
}

void swapped(cudaStream_t stream, float eps, int n) {
  using gantry::named;
  constexpr auto run = gantry::launch<takes<int, int>, strided>;
#if defined(FAIL_swapped_variables)  // expect: may not hold this number
  // expect: (Argument ?= ?|refuse_call<)1
  gantry::launch<takes<float, int>>(stream, {1, 32}, n, eps);
#elif defined(FAIL_swapped_constants)  // expect: may not hold this number
  // expect: (Argument ?= ?|refuse_call<)2
  gantry::launch<takes<float, int>>(stream, {1, 32}, 256, 1e-5f);
#elif defined(FAIL_swapped_names)      // expect: named for another parameter
  // expect: (Argument ?= ?|refuse_call<)1
  run(stream, {1, 32}, named<"col_stride">(1), named<"row_stride">(n));
#else
  gantry::launch<takes<float, int>>(stream, {1, 32}, eps, n);
  run(stream, {1, 32}, named<"row_stride">(n), named<"col_stride">(1));
#endif
}

void other_types(cudaStream_t stream, [[maybe_unused]] int* pointer) {
#if defined(FAIL_owning_struct)  // expect: not trivially copyable.*passable_by_value
  gantry::launch<takes<owning>>(stream, {1, 32}, owning{});
#elif defined(FAIL_other_struct)     // expect: does not convert to the parameter's type
  gantry::launch<takes<settings>>(stream, {1, 32}, int2{});
#elif defined(FAIL_int_for_bool)     // expect: match only themselves
  gantry::launch<takes<bool>>(stream, {1, 32}, 1);
#elif defined(FAIL_pointer_for_int)  // expect: takes a number
  gantry::launch<takes<std::int64_t>>(stream, {1, 32}, pointer);
#else
  gantry::launch<takes<settings, bool>>(stream, {1, 32}, settings{1}, true);
#endif
}

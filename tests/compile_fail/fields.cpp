// Fields that do not fit their struct, and views that do not fit their parameter.
#include <launch.hpp>
#include <span>

using namespace gantry;

struct params {
  const float* x;
  int n;
};
struct other {
  float* x;
};

void kernel(params p);
void fill(std::span<float> y);

#if defined(FAIL_other_element)  // expect: the member has another type than this field
using described = field<in<"x", int>, &params::x>;
#elif defined(FAIL_const_member_written)  // expect: the member has another type than this field
using described = field<out<"x", float>, &params::x>;
#elif defined(FAIL_wider_number)          // expect: the member has another type than this field
using described = field<scalar<"n", long>, &params::n>;
#elif defined(FAIL_member_of_another)     // expect: pointers to members that lead from the struct
using described = field<in<"x", float>, &other::x>;
#elif defined(FAIL_host_field)            // expect: a field belongs to a scalar
using described = field<host<"x", const float>, &params::x>;
#elif defined(FAIL_name_of_its_owner)     // expect: two parameters have this name
using described = field<in<"p", float>, &params::x>;
#else
using described = field<in<"x", float>, &params::x>;
#endif

evidence_level use() {
  return launch<kernel, signature<scalar<"p", params, described>>>.evidence();
}

void call(cudaStream_t stream, const params& p, const device_span<float>& x) {
#if defined(FAIL_no_fields)  // expect: with_buffers needs a descriptor
  launch<kernel>(stream, {1, 1}, with_buffers(p, x));
#elif defined(FAIL_raw_pointer_as_view)  // expect: a raw pointer has no length to give
  launch<kernel>(stream, {1, 1}, with_buffers(p, x.data()));
#elif defined(FAIL_span_with_buffers)    // expect: takes the view itself
  launch<fill>(stream, {1, 1}, with_buffers(std::span<float>(), x));
#elif defined(FAIL_pointer_for_span)     // expect: takes a view that has its extents
  launch<fill>(stream, {1, 1}, x.data());
#endif
  using sound = signature<scalar<"p", params, field<in<"x", float>, &params::x>>>;
  launch<kernel, sound>(stream, {1, 1}, with_buffers(p, x));
  launch<fill>(stream, {1, 1}, x);
}

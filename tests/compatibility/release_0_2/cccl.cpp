// A user's use of <gantry/cccl.hpp>. It only has to compile, which tests/linkage/ makes it do.
#include <thrust/device_vector.h>

#include <gantry/cccl.hpp>

void clear_kernel(float* y, int n);

void clear_each(cuda::stream_ref on, thrust::device_vector<float>& all, cuda::std::span<float> some,
                cuda::std::mdspan<float, cuda::std::dextents<int, 2>> matrix) {
  gantry::launch<clear_kernel>(on, {1, 1}, all, 1);
  gantry::launch<clear_kernel>(on, {1, 1}, all.data(), 1);
  gantry::launch<clear_kernel>(on, {1, 1}, some, 1);
  gantry::launch<clear_kernel>(on, {1, 1}, matrix, 1);
}

// What <gantry/cccl.hpp> and <gantry/tensor_map.hpp> add.
#include <thrust/device_vector.h>

#include <gantry/cccl.hpp>

#include "callees.hpp"
#include "compatibility/tensor_maps.cpp"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(tensor_map, gantry::tensor_map<float>)
USE_PUBLIC_TYPE(tensor_map_options, gantry::tensor_map_options)

void fill_each(cuda::stream_ref on, thrust::device_vector<float>& all, cuda::std::span<float> some,
               cuda::std::mdspan<float, cuda::std::dextents<int, 2>> matrix) {
  gantry::launch<fill_kernel>(on, {1, 1}, all, 1);
  gantry::launch<fill_kernel>(on, {1, 1}, all.data(), 1);
  gantry::launch<fill_kernel>(on, {1, 1}, some, 1);
  gantry::launch<fill_kernel>(on, {1, 1}, matrix, 1);
}

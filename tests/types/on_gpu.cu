// CCCL's and Thrust's types, and tensor maps, on a GPU.
#include <thrust/device_vector.h>
#include <thrust/universal_vector.h>

#include <cmath>
#include <gantry/cccl.hpp>
#include <gantry/tensor_map.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "load_box.cuh"
#include "support/gpu.hpp"

static __global__ void negate(const float* x, float* y, int n) {
  if (static_cast<int>(threadIdx.x) < n) y[threadIdx.x] = -x[threadIdx.x];
}

namespace {

using namespace gantry_test;
using gantry::errc, gantry::tensor_map, gantry::tensor_view;

using negate_signature =
    gantry::signature<gantry::in<"x", float, gantry::shape<"n">>,
                      gantry::out<"y", float, gantry::shape<"n">>, gantry::scalar<"n", int>>;

TEST_CASE_FIXTURE(with_stream, "Thrust's vectors and CCCL's spans reach a kernel on a stream_ref") {
  const auto launch = gantry::launch<negate, negate_signature>;
  const cuda::stream_ref stream(on);
  const thrust::device_vector<float> x(8, 1.0F);
  thrust::device_vector<float> y(8);
  thrust::universal_vector<float> z(8);
  REQUIRE_CUDA(cudaDeviceSynchronize());

  launch(stream, {1, 32}, x, y, 8);
  launch(stream, {1, 32}, y.data() + 4, z, 4);
  launch(stream, {1, 32}, cuda::std::span(x.data().get(), 2),
         cuda::std::mdspan<float, cuda::std::extents<int, 2>>(z.data().get() + 6), 2);
  CHECK(to_host(z.data().get(), 8) == std::vector<float>{1, 1, 1, 1, 0, 0, -1, -1});

  y.resize(7);  // Its allocation stays.
  check_refused(launch.try_call(stream, {1, 32}, x, y, 8), errc::buffer_too_small,
                "'y' holds 7 elements");
}

struct with_matrix : with_stream {
  static std::vector<float> counting() {
    std::vector<float> all(72);
    std::iota(all.begin(), all.end(), 0.0F);
    return all;
  }
  gantry::device_buffer<float> memory = to_device(counting());
  /// Six rows of ten, with padding.
  tensor_view<const float, 2> matrix{memory.data(), {6, 10}, {12, 1}};

  std::vector<float> box_at(const tensor_map<const float>& map, int row, int column, int count) {
    gantry::device_buffer<float> out(count);
    gantry::launch<load_box>(on, {1, 1}, map, row, column, out, count);
    return to_host(out);
  }
};

TEST_CASE_FIXTURE(with_matrix, "a kernel loads the box of a tensor map, with each option") {
  if (!has_hopper_features()) return skip("needs tensor maps");
  CHECK(box_at(tensor_map(matrix, {2, 4}), 1, 4, 8) ==
        std::vector<float>{16, 17, 18, 19, 28, 29, 30, 31});
  CHECK(box_at(tensor_map(matrix, {2, 4}), 5, 8, 8) ==
        std::vector<float>{68, 69, 0, 0, 0, 0, 0, 0});
  CHECK(std::isnan(box_at(tensor_map(matrix, {1, 4}, {.fills_nan = true}), 0, 8, 4)[2]));
  CHECK(box_at(tensor_map(matrix, {4, 4}, {.steps = {2, 1}}), 0, 0, 8) ==
        std::vector<float>{0, 1, 2, 3, 24, 25, 26, 27});
  // In the second 128 bytes, this swizzle swaps each pair of 16 bytes.
  CHECK(box_at(tensor_map(matrix, {5, 8}, {.swizzle = CU_TENSOR_MAP_SWIZZLE_32B}), 0, 0, 40)[32] ==
        52);

  const auto fine = to_device(std::vector<float>(4, 1.0001F));
  const tensor_view<const float, 2> row(fine.data(), {1, 4});
  CHECK(box_at(tensor_map(row, {1, 4}, {.rounds_to_tf32 = true}), 0, 0, 4)[0] == 1.0F);
}

TEST_CASE_FIXTURE(with_matrix,
                  "a tensor map of host memory, or past its allocation, is not launched") {
  if (!has_hopper_features()) return skip("needs tensor maps");
  gantry::device_buffer<float> out(4);
  const auto load_from = [&](const float* first, int rows) {
    const tensor_map map(tensor_view<const float, 2>(first, {rows, 12}), {1, 4});
    return gantry::launch<load_box>.try_call(on, {1, 1}, map, 0, 0, out, 4);
  };
  check_ok(load_from(memory.data(), 6));
  check_refused(load_from(memory.data(), 7), errc::buffer_too_small, "allocation ends after 72");
  int reads_pageable = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0));
  alignas(16) const float on_host[12] = {};
  if (reads_pageable == 0) check_refused(load_from(on_host, 1), errc::invalid_pointer, "not GPU");
}

TEST_CASE_FIXTURE(with_matrix, "a tensor map can be made on a new thread, and under capture") {
  if (!has_hopper_features()) return skip("needs tensor maps");
  std::thread([&] { check_ok(tensor_map<const float>::try_encode(matrix, {2, 4})); }).join();
  gantry::device_buffer<float> out(4);
  capture_and_run(
      [&] { gantry::launch<load_box>(on, {1, 1}, tensor_map(matrix, {1, 4}), 1, 0, out, 4); });
  CHECK(to_host(out) == std::vector<float>{12, 13, 14, 15});
}

TEST_CASE_FIXTURE(with_matrix,
                  "a tensor map is refused, by a rule, just when the driver refuses it") {
  if (!has_hopper_features()) return skip("needs tensor maps");
  const auto encode = DRIVER_CALL(cuTensorMapEncodeTiled);
  std::mt19937 random(13);  // NOLINT(bugprone-random-generator-seed): the same cases in every run
  const auto one_of = [&](std::initializer_list<std::int64_t> good,
                          std::initializer_list<std::int64_t> doubtful) {
    const auto& from = random() % 12 == 0 ? doubtful : good;
    return from.begin()[random() % from.size()];
  };
  int accepted = 0;
  int disagreements = 0;
  for (int trial = 0; trial < 20000 && disagreements < 20; ++trial) {
    cuuint64_t extents[3];
    cuuint64_t bytes[3];
    cuuint32_t box[3];
    cuuint32_t steps[3] = {1};
    for (int i = 0; i < 3; ++i) {
      extents[i] = static_cast<cuuint64_t>(one_of({2, 7, 100, 1LL << 32}, {0, (1LL << 32) + 1}));
      bytes[i] = static_cast<cuuint64_t>(one_of({0, 16, 4096, (1LL << 40) - 16}, {8, 1LL << 40}));
      box[i] = static_cast<cuuint32_t>(one_of({4, 8, 16, 32, 56, 64, 256}, {0, 1, 6, 257}));
      if (i > 0) steps[i] = static_cast<cuuint32_t>(one_of({1, 1, 2, 8}, {0, 9}));
    }
    const auto swizzle = static_cast<CUtensorMapSwizzle>(random() % 4);
    float* const first = memory.data() + one_of({0, 4}, {1, 2});
    CUtensorMap direct;
    const CUresult answer =
        encode(&direct, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, first, extents, bytes + 1, box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    const auto made = tensor_map<float>::try_encode(
        tensor_view<float, 3>(first, {extents[2], extents[1], extents[0]},
                              {bytes[2] / 4, bytes[1] / 4, 1}),
        {box[2], box[1], box[0]},
        {.swizzle = swizzle, .steps = {static_cast<int>(steps[2]), static_cast<int>(steps[1]), 1}});
    const bool agrees = made.ok() == (answer == CUDA_SUCCESS) && made.code() != errc::cuda_failure;
    CHECK_MESSAGE(agrees, "trial ", trial, ", box ", box[2], " ", box[1], " ", box[0], ", steps ",
                  steps[2], " ", steps[1], ", swizzle ", swizzle, ": ", made.message());
    accepted += made.ok() ? 1 : 0;
    disagreements += agrees ? 0 : 1;
  }
  CHECK(accepted > 2000);
}

}  // namespace

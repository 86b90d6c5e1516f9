// PyTorch's tensors and streams on a GPU, with its own allocator.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAGuard.h>

#include <gantry/replay.hpp>
#include <gantry/tensor_map.hpp>
#include <gantry/torch.hpp>

#undef CHECK  // PyTorch's logging has a macro of this name.
#include "load_box.cuh"
#include "support/gpu.hpp"

namespace {

using namespace gantry_test;
using c10::cuda::getCurrentCUDAStream;
using gantry::errc;

template <class T>
__global__ void scale(T* y, const T* x, T factor, int n) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = x[i] * factor;
}
template <class T>
using scale_signature = gantry::signature<gantry::out<"y", T, gantry::shape<"n">>,
                                          gantry::in<"x", T, gantry::shape<"n">>,
                                          gantry::scalar<"factor", T>, gantry::scalar<"n", int>>;

template <class T, class Tensor>
gantry::status twice(const Tensor& y, const Tensor& x, gantry::stream on = getCurrentCUDAStream()) {
  return gantry::launch<scale<T>, scale_signature<T>>.try_call(
      on, gantry::cover(x.numel(), 128), y, x, gantry::narrow(2.0), gantry::narrow(x.numel()));
}

at::Tensor counting(int n, at::ScalarType type = at::kFloat) {
  return at::arange(n, at::device(at::kCUDA).dtype(type));
}
at::Tensor zeros(int n, at::ScalarType type = at::kFloat) {
  return at::zeros({n}, at::device(at::kCUDA).dtype(type));
}

TEST_CASE("tensors reach a kernel inside AT_DISPATCH, as PyTorch's types and as CUDA's") {
  for (const at::ScalarType type : {at::kFloat, at::kDouble, at::kHalf, at::kBFloat16}) {
    const at::Tensor x = counting(200, type);
    const at::Tensor y = zeros(200, type);
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, type, "twice",
                                    [&] { check_ok(twice<scalar_t>(y, x)); });
    CHECK(y.equal(x.mul(2)));
    CHECK(twice<__half>(y, x).code() == (type == at::kHalf ? errc::ok : errc::wrong_dtype));
    CHECK(y.equal(x.mul(2)));
  }
}

TEST_CASE("an output of half the length is refused, and its neighbour in the pool is kept") {
  const at::Tensor x = counting(256);
  const at::Tensor y = zeros(128);
  const at::Tensor neighbour = zeros(128);
  REQUIRE(neighbour.data_ptr<float>() == y.data_ptr<float>() + 128);
  check_refused(twice<float>(y, x), errc::shape_mismatch, "'y' has shape (128)");
  CHECK(neighbour.equal(zeros(128)));
}

TEST_CASE("a tensor on the CPU passes only if it is pinned") {
  const at::Tensor x = counting(8);
  const at::Tensor y = zeros(8);
  check_refused(twice<float>(y, x.cpu()), errc::wrong_device, "'x' is on the CPU");
  const at::Tensor pinned = x.cpu().pin_memory();
  check_ok(twice<float>(y, pinned));
  CHECK(y.equal(x.mul(2)));
}

TEST_CASE("a launch on PyTorch's stream is part of its graph, with memory allocated there") {
  const c10::cuda::CUDAStreamGuard side(c10::cuda::getStreamFromPool());
  const at::Tensor x = zeros(8);
  at::cuda::CUDAGraph graph;
  graph.capture_begin();
  const at::Tensor y = zeros(8);
  check_ok(twice<float>(y, x));
  graph.capture_end();
  x.copy_(counting(8));
  graph.replay();
  CHECK(y.equal(x.mul(2)));
}

TEST_CASE("tensors raise no alarm under the debugging modes, or in a replay") {
  const c10::cuda::CUDAStreamGuard side(c10::cuda::getStreamFromPool());
  const at::Tensor x = counting(300).slice(0, 100);
  const at::Tensor y = zeros(200);
  gantry::set_debug("pointers,sync");
  check_ok(twice<float>(y, x));
  gantry::set_debug("");

  gantry::replay step;
  for (int round = 0; round < 4; ++round) {
    y.zero_();
    step(getCurrentCUDAStream(), [&](gantry::stream on) {
      for (int i = 0; i < 8; ++i) check_ok(twice<float>(y, i == 0 ? x : y, on));
    });
    CHECK(y.equal(x.mul(256)));
  }
}

TEST_CASE("a tensor of the stable ABI reaches a kernel") {
  const auto as_stable = [](const at::Tensor& tensor) {
    return torch::stable::Tensor(reinterpret_cast<AtenTensorHandle>(new at::Tensor(tensor)));
  };
  const at::Tensor x = counting(8, at::kHalf);
  const at::Tensor y = zeros(8, at::kHalf);
  check_ok(twice<at::Half>(as_stable(y), as_stable(x)));
  CHECK(y.equal(x.mul(2)));
}

TEST_CASE("a tensor map describes a slice of a tensor") {
  if (!has_hopper_features()) return skip("needs tensor maps");
  const at::Tensor slice = counting(96).view({6, 16}).slice(1, 4, 12);
  const at::Tensor out = zeros(8);
  const gantry::tensor_map<const float> map(slice, {2, 4});
  gantry::set_debug("pointers");
  gantry::launch<load_box>(getCurrentCUDAStream(), {1, 1}, map, 2, 4, out, 8);
  gantry::set_debug("");
  CHECK(out.view({2, 4}).equal(slice.slice(0, 2, 4).slice(1, 4, 8)));
}

}  // namespace

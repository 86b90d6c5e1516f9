// PyTorch's tensors as arguments. They are real ones, whose storage is the stand-in driver's.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/impl/COW.h>

#include <gantry/tensor_map.hpp>
#include <gantry/torch.hpp>
#include <span>

#undef CHECK  // PyTorch's logging has a macro of this name.
#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"
#include "torch_support.hpp"

namespace {

using namespace gantry_test;
using gantry::errc, gantry::in, gantry::out, gantry::shape, gantry::strides;

at::Tensor tensor_at(void* address, std::size_t bytes, at::ScalarType type, at::IntArrayRef extents,
                     int device = 0) {
  const c10::Device place(c10::kCUDA, static_cast<c10::DeviceIndex>(device));
  auto made = at::detail::make_tensor<c10::TensorImpl>(
      c10::Storage(c10::Storage::use_byte_size_t(), bytes, c10::DataPtr(address, place)),
      c10::DispatchKeySet(c10::DispatchKey::CUDA), c10::scalarTypeToTypeMeta(type));
  made.unsafeGetTensorImpl()->set_sizes_contiguous(extents);
  return made;
}

at::Tensor restrided(at::Tensor tensor, at::IntArrayRef extents, at::IntArrayRef steps,
                     std::int64_t offset = 0) {
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(extents, steps, offset);
  return tensor;
}

torch::stable::Tensor as_stable(const at::Tensor& tensor) {
  return torch::stable::Tensor(reinterpret_cast<AtenTensorHandle>(new at::Tensor(tensor)));
}

struct with_pool {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  /// Tensors are cut from this, as the caching allocator cuts them from a large block.
  char* pool = gpu.allocate<char>(1 << 20);
  void* received = nullptr;

  with_pool() {
    gpu.set_device(0);
    gpu.on_launch = [this](void** parameters) { received = *static_cast<void**>(parameters[0]); };
  }

  at::Tensor tensor(at::IntArrayRef extents, at::ScalarType type = at::kFloat) const {
    const auto count = static_cast<std::size_t>(c10::multiply_integers(extents));
    return tensor_at(pool + 512, count * c10::elementSize(type), type, extents);
  }

  template <class Parameter, class Given>
  gantry::status pass(const Given& given) {
    gpu.kernel(takes<typename Parameter::callee_type>);
    return described<Parameter>.try_call(on, one_warp, given);
  }

  template <class Element>
  bool holds(at::ScalarType type) {
    return pass<in<"x", Element>>(tensor({4}, type)).ok();
  }
};

using matrix = out<"y", float, shape<2, 3>>;
using optional_matrix = out<"y", float, shape<2, 3>, gantry::nullable>;

TEST_CASE_FIXTURE(with_pool, "a tensor passes its first element, without asking the driver") {
  check_ok(pass<matrix>(restrided(tensor({10}), {2, 3}, {3, 1}, 4)));
  CHECK(received == pool + 512 + 16);
  CHECK(gpu.count("cuPointerGetAttributes") == 0);
}

TEST_CASE_FIXTURE(with_pool, "a tensor of half the length is refused, though its pool has room") {
  gpu.kernel(negate);
  const auto launch = gantry::launch<negate, negate_signature>;
  const gantry::status outcome = launch.try_call(on, one_warp, tensor({256}), tensor({128}), 256);
  check_refused(outcome, errc::shape_mismatch,
                "argument 2 'dst' has shape (128), but needs (n) with n = 256 (torch.cpp:");
  CHECK(gpu.launches.empty());
  check_ok(launch.try_call(on, one_warp, tensor({256}), gantry::named<"dst">(tensor({256})), 256));
}

TEST_CASE_FIXTURE(with_pool,
                  "a tensor of another dtype is refused by its name and the caller's line") {
  gpu.kernel(negate);
  const auto launch = gantry::launch<negate, negate_signature>;
  const at::Tensor halves = tensor({8}, at::kHalf);
  const gantry::status outcome = launch.try_call(on, one_warp, tensor({8}), halves, 8);
  check_refused(outcome, errc::wrong_dtype,
                "negate: argument 2 'dst' has dtype float16, but needs float32 (torch.cpp:");
  CHECK(outcome.argument() == 2);
  CHECK(outcome.parameter() == "dst");
  CHECK_THROWS_AS(launch(on, one_warp, halves, tensor({8}), 8), gantry::error);
  check_refused(gantry::launch<negate>.try_call(on, one_warp, halves, halves, 8), errc::wrong_dtype,
                "argument 1 has dtype");
  check_refused(pass<optional_matrix>(tensor({2, 3}, at::kInt)), errc::wrong_dtype, "int32");
  check_refused(pass<matrix>(tensor({2, 3}, at::kQInt32)), errc::wrong_dtype, "has dtype QInt32");
  CHECK(gpu.launches.empty());

  gantry::recorder dry;
  check_refused(launch.try_call(dry.stream(), one_warp, halves, halves, 8), errc::wrong_dtype,
                "'src'");
}

TEST_CASE_FIXTURE(with_pool, "each of PyTorch's element types takes its own dtype and no other") {
  const auto check_only = [&]<class Element>(at::ScalarType own) {
#define CHECK_DTYPE(unused, name) \
  CHECK_MESSAGE(holds<Element>(at::ScalarType::name) == (own == at::ScalarType::name), own, #name);
    AT_FORALL_SCALAR_TYPES_WITH_COMPLEX(CHECK_DTYPE)
  };
#define CHECK_ELEMENT(Element, name) check_only.operator()<Element>(at::ScalarType::name);
  AT_FORALL_SCALAR_TYPES_WITH_COMPLEX(CHECK_ELEMENT)
  CHECK_ELEMENT(std::uint16_t, UInt16)
  CHECK_ELEMENT(std::uint32_t, UInt32)
  CHECK_ELEMENT(std::uint64_t, UInt64)
  CHECK_ELEMENT(c10::Float4_e2m1fn_x2, Float4_e2m1fn_x2)
  CHECK(holds<c10::Float4_e2m1fn_x2>(at::kFloat4_e2m1fn_x2));
  CHECK(holds<std::uint32_t>(at::kUInt32));
}

TEST_CASE_FIXTURE(with_pool, "PyTorch's half, bfloat16 and fp8 are CUDA's") {
  CHECK(holds<__half>(at::kHalf));
  CHECK(holds<__nv_bfloat16>(at::kBFloat16));
  CHECK(holds<__nv_fp8_e4m3>(at::kFloat8_e4m3fn));
  CHECK(holds<__nv_fp8_e5m2>(at::kFloat8_e5m2));
  CHECK_FALSE(holds<__half>(at::kBFloat16));
  CHECK_FALSE(holds<__nv_fp8_e4m3>(at::kFloat8_e4m3fnuz));

  CHECK(gantry::accepts<gantry::launcher<void(__half*, const at::BFloat16*, __nv_fp8_e4m3*)>,
                        at::Half*, __nv_bfloat16*, at::Float8_e4m3fn*>);
  CHECK_FALSE(gantry::accepts<gantry::launcher<void(__half*)>, at::BFloat16*>);

  gantry::recorder dry;
  gantry::launch<takes<__half, at::Half, float>>(dry.stream(), one_warp, at::Half(1.5F),
                                                 gantry::narrow(2.5), at::BFloat16(3.5F));
  CHECK(dry.launches()[0].argument<at::Half>(1) == 1.5F);
  CHECK(dry.launches()[0].argument<at::Half>(2) == 2.5F);
  CHECK(dry.launches()[0].argument<float>(3) == 3.5F);
}

TEST_CASE_FIXTURE(with_pool, "a void pointer takes any dtype, and counts its bytes") {
  using workspace = out<"workspace", void, gantry::bytes<16>>;
  check_ok(pass<workspace>(tensor({2}, at::kLong)));
  check_ok(pass<workspace>(tensor({16}, at::kQInt8)));
  check_refused(pass<workspace>(tensor({7}, at::kHalf)), errc::buffer_too_small, "holds 14 bytes");
}

TEST_CASE_FIXTURE(with_pool, "a vector or a struct is the last axis of a tensor") {
  using vectors = in<"x", float4, shape<5>>;
  check_ok(pass<vectors>(tensor({5, 4})));
  check_refused(pass<vectors>(tensor({20})), errc::wrong_dtype, "float32 with a last axis of 4");
  check_refused(pass<vectors>(tensor({})), errc::wrong_dtype, "a last axis of 4");
  check_refused(pass<vectors>(restrided(tensor({20}), {5, 4}, {1, 5})), errc::shape_mismatch,
                "has strides that split its elements");
  struct pair {
    int key, value;
  };
  check_ok(pass<in<"x", pair, shape<3>>>(tensor({3, 8}, at::kByte)));
}

TEST_CASE_FIXTURE(with_pool, "a tensor's rank, shape, strides and alignment are checked") {
  check_refused(pass<matrix>(tensor({6})), errc::shape_mismatch, "has shape (6), but needs (2, 3)");
  const at::Tensor transposed = restrided(tensor({6}), {2, 3}, {1, 2});
  check_refused(pass<matrix>(transposed), errc::shape_mismatch, "and strides (1, 2)");
  check_refused(pass<out<"y", float>>(transposed), errc::shape_mismatch, "needs dense strides");
  check_ok(pass<out<"y", float, shape<2, 3>, strides<1, 2>>>(transposed));
  check_refused(pass<out<"y", float, gantry::aligned<16>>>(restrided(tensor({8}), {4}, {1}, 1)),
                errc::misaligned, "the remainder is 4");
  check_ok(pass<out<"y", float, gantry::bytes<4>>>(tensor({})));
}

TEST_CASE_FIXTURE(with_pool, "a tensor of nine axes passes only as a run of elements") {
  const at::Tensor nine = tensor({2, 1, 1, 1, 1, 1, 1, 1, 3});
  check_ok(pass<out<"y", float, gantry::bytes<24>>>(nine));
  check_refused(pass<out<"y", float, gantry::bytes<28>>>(nine), errc::buffer_too_small, "24 bytes");
  check_refused(pass<matrix>(nine), errc::shape_mismatch, "has more than 8 axes");
  restrided(nine, {2, 1, 1, 1, 1, 1, 1, 1, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 2});
  check_refused(pass<out<"y", float>>(nine), errc::shape_mismatch, "has more than 8 axes");
}

TEST_CASE_FIXTURE(with_pool, "a tensor that the GPU cannot reach is refused") {
  const at::Tensor on_cpu = at::empty({2, 3});
  check_refused(pass<matrix>(on_cpu), errc::wrong_device, "'y' is on the CPU; move it");
  check_refused(pass<optional_matrix>(on_cpu), errc::wrong_device, "is on the CPU");
  check_refused(pass<matrix>(at::empty({2, 3}, at::kMeta)), errc::wrong_device, "not on a CUDA");
  check_refused(pass<matrix>(tensor_at(gpu.allocate(6, 1), 24, at::kFloat, {2, 3}, 1)),
                errc::wrong_device, "is on device 1, but the stream is on device 0");

  gpu.allocations.push_back(
      {reinterpret_cast<std::uintptr_t>(on_cpu.data_ptr()), 24, 0, memory::pinned});
  check_ok(pass<matrix>(on_cpu));
}

TEST_CASE_FIXTURE(with_pool, "a tensor whose memory does not hold its values is refused") {
  check_refused(pass<matrix>(tensor_at(nullptr, 0, at::kFloat, {2, 3})), errc::buffer_too_small,
                "reaches past its storage");
  check_refused(pass<matrix>(restrided(tensor({6}), {2, 3}, {3, 1}, 1)), errc::buffer_too_small,
                "reaches past its storage");
  check_refused(pass<optional_matrix>(tensor_at(nullptr, 24, at::kFloat, {2, 3})),
                errc::invalid_pointer, "has no strided memory");
  check_refused(pass<matrix>(at::empty({2, 3}).to_sparse()), errc::invalid_pointer, "no strided");

  const at::Tensor traced = tensor({2, 3});
  traced.storage().unsafeGetStorageImpl()->set_throw_on_mutable_data_ptr();
  check_refused(pass<matrix>(traced), errc::invalid_pointer, "has no strided memory");

  const at::Tensor negated = tensor({2, 3});
  negated._set_neg(true);
  check_refused(pass<matrix>(negated), errc::invalid_value, "resolve_neg");
}

TEST_CASE_FIXTURE(with_pool, "no tensor is a null pointer, and an empty one needs no memory") {
  check_ok(pass<optional_matrix>(std::optional(tensor({2, 3}))));
  CHECK(received == pool + 512);
  check_ok(pass<optional_matrix>(std::optional<at::Tensor>()));
  CHECK(received == nullptr);
  check_ok(pass<optional_matrix>(at::Tensor()));
  check_ok(pass<optional_matrix>(std::optional(at::Tensor())));
  check_refused(pass<optional_matrix>(std::optional(tensor({3, 2}))), errc::shape_mismatch,
                "(3, 2)");
  check_refused(pass<matrix>(std::optional<at::Tensor>()), errc::null_pointer, "'y' is null");
  check_refused(pass<matrix>(at::Tensor()), errc::null_pointer, "'y' is null");

  check_ok(pass<out<"y", float, shape<0, 3>>>(tensor({0, 3})));
  check_refused(pass<matrix>(tensor({0, 3})), errc::shape_mismatch, "has shape (0, 3)");
}

TEST_CASE_FIXTURE(with_pool,
                  "a copy-on-write tensor is copied only for a kernel that may write it") {
  const at::Tensor original = at::empty({2, 3});
  const at::Tensor lazy = original._lazy_clone();
  static_cast<void>(pass<in<"x", float>>(lazy));
  CHECK(lazy.const_data_ptr() == original.const_data_ptr());
  static_cast<void>(pass<matrix>(lazy));
  CHECK(lazy.const_data_ptr() != original.const_data_ptr());
}

TEST_CASE_FIXTURE(with_pool, "the pointers mode holds a tensor to the driver's word") {
  gantry::set_debug("pointers");
  check_ok(pass<matrix>(tensor({2, 3})));
  check_refused(pass<matrix>(tensor_at(gpu.allocate(5), 24, at::kFloat, {2, 3})),
                errc::buffer_too_small, "its allocation ends after 5");
  gantry::set_debug("");
}

TEST_CASE_FIXTURE(with_pool, "a tensor of the stable ABI is checked as any other") {
  gpu.kernel(takes<float*>);
  const auto write = [&](const at::Tensor& y) { return write_matrix(on, as_stable(y)); };
  check_ok(write(restrided(tensor({10}), {2, 3}, {3, 1}, 4)));
  CHECK(received == pool + 512 + 16);
  check_refused(write(tensor({2, 3}, at::kHalf)), errc::wrong_dtype, "'y' has dtype float16");
  check_refused(write(tensor({3, 2})), errc::shape_mismatch, "has shape (3, 2)");
  check_refused(write(restrided(tensor({6}), {2, 3}, {1, 2})), errc::shape_mismatch, "(1, 2)");
  check_refused(write(at::empty({2, 3})), errc::wrong_device, "is on the CPU");
  check_refused(write(at::empty({2, 3}).to_sparse()), errc::invalid_pointer, "no strided memory");
  check_refused(write(at::Tensor()), errc::null_pointer, "is null");
  check_ok(pass<optional_matrix>(std::optional<torch::stable::Tensor>()));
  check_ok(pass<optional_matrix>(std::optional(as_stable(tensor({2, 3})))));
}

struct params {
  void* q;
  float* y;
  int n;
};

TEST_CASE_FIXTURE(with_pool, "tensors give lengths and dtypes to the pointers in a struct") {
  using described_params =
      gantry::scalar<"p", params, gantry::field<in<"q", at::Half, shape<"n", 4>>, &params::q>,
                     gantry::field<out<"y", float, shape<"n">, gantry::nullable>, &params::y>,
                     gantry::field<gantry::scalar<"n", int>, &params::n>>;
  const auto with = [&](const at::Tensor& q, const std::optional<at::Tensor>& y) {
    const params p = {q.data_ptr(), y ? static_cast<float*>(y->data_ptr()) : nullptr, 8};
    return pass<described_params>(gantry::with_buffers(p, q, y));
  };
  const at::Tensor q = tensor({8, 4}, at::kHalf);
  const auto floats = [&](int count) {
    return tensor_at(pool + 1024, 4 * static_cast<std::size_t>(count), at::kFloat, {count});
  };
  check_ok(with(q, floats(8)));
  CHECK(gpu.count("cuPointerGetAttributes") == 0);
  check_ok(with(q, std::nullopt));
  check_refused(with(q, floats(4)), errc::shape_mismatch, "'p', field 'y' has shape (4)");
  check_refused(with(tensor({8, 4}, at::kBFloat16), floats(8)), errc::wrong_dtype,
                "field 'q' points into a view of __nv_bfloat16, but needs __half");
  check_refused(with(q, at::empty({8})), errc::wrong_device,
                "'p' has view 2 of with_buffers, which is on the CPU");
  check_ok(with(tensor({64}, at::kByte), floats(8)));
  check_refused(with(tensor({62}, at::kByte), floats(8)), errc::buffer_too_small, "31 elements");

  const params p = {q.data_ptr(), nullptr, 8};
  check_ok(pass<described_params>(gantry::with_buffers(p, as_stable(q))));
}

TEST_CASE_FIXTURE(with_pool, "a tensor passes for a kernel's span parameter") {
  using all = gantry::scalar<"y", std::span<float>>;
  check_ok(pass<all>(tensor({2, 3})));
  CHECK(received == pool + 512);
  check_refused(pass<all>(tensor({6}, at::kInt)), errc::wrong_dtype, "'y' has dtype int32");
  check_refused(pass<all>(at::empty({6})), errc::wrong_device, "'y' is on the CPU");
}

TEST_CASE_FIXTURE(with_pool,
                  "a wrong tensor is blamed, and not the grid that its shape would give") {
  gpu.kernel(takes<float*>);
  const auto launch =
      gantry::launch<takes<float*>,
                     gantry::signature<out<"y", float, shape<"rows", 3>>, gantry::grid_is<"rows">,
                                       gantry::block_is<32>>>;
  check_ok(launch.try_call(on, gantry::as_declared, tensor({2, 3})));
  const at::Tensor wrong = tensor({2, 3}, at::kInt);
  check_refused(launch.try_call(on, gantry::as_declared, wrong), errc::wrong_dtype,
                "'y' has dtype");
  check_refused(launch.try_call(on, {2, 32}, wrong), errc::wrong_dtype, "'y' has dtype");
  check_refused(launch.try_call(on, {0, 32}, wrong), errc::wrong_dtype, "'y' has dtype");
}

TEST_CASE_FIXTURE(with_pool, "a tensor map refuses a tensor as a launch does") {
  check_refused(gantry::tensor_map<__half>::try_encode(tensor({8, 8}), {8, 8}), errc::wrong_dtype,
                "tensor_map: the tensor has dtype float32, but needs float16");
}

}  // namespace

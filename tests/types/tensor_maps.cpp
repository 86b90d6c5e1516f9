// The rules of a tensor map, and what the driver is asked for, on the stand-in driver.
#include <cuda_fp16.h>

#include <gantry/tensor_map.hpp>
#include <thread>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry_test;
using gantry::errc, gantry::tensor_map, gantry::tensor_view;

struct encoding_driver : fake_driver {
  CUtensorMapDataType data_type = {};
  std::vector<cuuint64_t> extents, strides;
  std::vector<cuuint32_t> box, steps;
  std::vector<int> options;  ///< the swizzle, the promotion and the fill
  int answer = 0;

  float* floats = allocate(4096);

  encoding_driver() {
    set_device(0);
    route<encode>(table.encode_tensor_map);
    table.driver_version.function = [](int*) { return CUDA_SUCCESS; };
  }

  static int encode(fake_driver& gpu, CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                    void* address, const cuuint64_t* extents, const cuuint64_t* strides,
                    const cuuint32_t* box, const cuuint32_t* steps, CUtensorMapInterleave,
                    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                    CUtensorMapFloatOOBfill fill) {
    auto& self = static_cast<encoding_driver&>(gpu);
    if (current() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    self.data_type = type;
    self.extents.assign(extents, extents + rank);
    self.strides.assign(strides, strides + rank - 1);
    self.box.assign(box, box + rank);
    self.steps.assign(steps, steps + rank);
    self.options = {swizzle, promotion, fill};
    *map = {{reinterpret_cast<std::uintptr_t>(address)}};
    return self.answer;
  }

  template <class T>
  CUtensorMapDataType type_for() {
    static_cast<void>(tensor_map(gantry::device_span(somewhere<T>(), 16), {16}));
    return data_type;
  }
};

using view = tensor_view<float, 2>;
using float_map = tensor_map<float>;

TEST_CASE_FIXTURE(encoding_driver, "the driver gets a tensor map's axes innermost first") {
  const tensor_map map(tensor_view<float, 3>(floats, {2, 5, 24}, {1024, 32, 1}), {1, 4, 8},
                       {.swizzle = CU_TENSOR_MAP_SWIZZLE_32B,
                        .l2_promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                        .fills_nan = true,
                        .rounds_to_tf32 = true,
                        .steps = {1, 2, 1}});
  CHECK(map.native().opaque[0] == reinterpret_cast<std::uintptr_t>(floats));
  CHECK(data_type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32);
  CHECK(extents == std::vector<cuuint64_t>{24, 5, 2});
  CHECK(strides == std::vector<cuuint64_t>{128, 4096});
  CHECK(box == std::vector<cuuint32_t>{8, 4, 1});
  CHECK(steps == std::vector<cuuint32_t>{1, 2, 1});
  CHECK(options == std::vector<int>{CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA});
}

TEST_CASE_FIXTURE(encoding_driver, "a tensor map's data type follows from its elements") {
  CHECK(type_for<const __half>() == CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
  CHECK(type_for<__nv_bfloat16>() == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
  CHECK(type_for<float>() == CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  CHECK(type_for<double>() == CU_TENSOR_MAP_DATA_TYPE_FLOAT64);
  CHECK(type_for<signed char>() == CU_TENSOR_MAP_DATA_TYPE_UINT8);
  CHECK(type_for<short>() == CU_TENSOR_MAP_DATA_TYPE_UINT16);
  CHECK(type_for<int>() == CU_TENSOR_MAP_DATA_TYPE_INT32);
  CHECK(type_for<__half2>() == CU_TENSOR_MAP_DATA_TYPE_UINT32);
  CHECK(type_for<long long>() == CU_TENSOR_MAP_DATA_TYPE_INT64);
  CHECK(type_for<std::uint64_t>() == CU_TENSOR_MAP_DATA_TYPE_UINT64);
}

TEST_CASE_FIXTURE(encoding_driver, "a tensor that a map cannot describe is refused by its rule") {
  const auto of = [](const auto& tensor) { return float_map::try_encode(tensor, {8, 8}); };
  check_refused(of(view(floats, {0, 8})), errc::shape_mismatch,
                "gantry: tensor_map: the tensor has shape (0, 8), but a tensor descriptor's "
                "extents are from 1 to 4294967296 (tensor_maps.cpp:");
  check_refused(of(view(floats, {1, (1LL << 32) + 1})), errc::shape_mismatch, "extents are from");
  check_refused(of(view(floats, {8, 6})), errc::misaligned, "a stride of 24 bytes on axis 0");
  check_refused(of(view(floats, {8, 8}, {-8, 1})), errc::misaligned, "a stride of -32 bytes");
  check_refused(of(view(floats, {8, 8}, {1LL << 38, 1})), errc::misaligned, "below 2^40");
  check_refused(of(view(floats, {8, 8}, {1, 8})), errc::misaligned, "a stride of 4 bytes");
  check_refused(of(view(floats, {8, 8}, {16, 2})), errc::shape_mismatch, "last stride must be 1");
  check_refused(of(view(floats + 1, {8, 8})), errc::misaligned, "16 bytes; the remainder is 4");
  check_refused(of(view(nullptr, {8, 8})), errc::null_pointer, "the tensor is null");
  check_refused(of(floats), errc::shape_mismatch, "has no shape; pass a gantry::tensor_view");
  check_refused(of(gantry::device_span(floats, 64)), errc::shape_mismatch,
                "has shape (64), but the box has 2 axes");
  CHECK(count("cuTensorMapEncodeTiled") == 0);

  check_ok(of(view(floats, {1, 1LL << 32})));
  check_ok(of(view(floats, {1, 6})));  // Nothing steps along an axis of one element.
  check_ok(of(view(floats, {8, 8}, {0, 1})));
}

TEST_CASE_FIXTURE(encoding_driver,
                  "a box or an option that a map cannot have is refused by its rule") {
  const auto with = [&](int rows, int columns, const gantry::tensor_map_options& chosen = {}) {
    return float_map::try_encode(view(floats, {64, 64}), {rows, columns}, chosen);
  };
  check_refused(with(257, 8), errc::invalid_value,
                "gantry: tensor_map: the box is (257, 8), but its extents must be from 1 to 256");
  check_refused(with(8, 0), errc::invalid_value, "from 1 to 256");
  check_refused(with(8, 6), errc::misaligned, "is 24 bytes, and must be a multiple of 16");
  for (const auto& [swizzle, most] : {std::pair{CU_TENSOR_MAP_SWIZZLE_32B, 8},
                                      {CU_TENSOR_MAP_SWIZZLE_64B, 16},
                                      {CU_TENSOR_MAP_SWIZZLE_128B, 32}}) {
    check_ok(with(256, most, {.swizzle = swizzle}));
    check_refused(with(8, most + 4, {.swizzle = swizzle}), errc::invalid_value,
                  "this swizzle allows at most " + std::to_string(4 * most));
  }
  check_refused(with(8, 8, {.steps = {9, 1}}), errc::invalid_value, "(9, 1), but must be from 1");
  check_refused(with(8, 8, {.steps = {2}}), errc::invalid_value, "(2, 0), but must be from 1");
  check_refused(with(8, 8, {.steps = {1, 2}}), errc::invalid_value, "along the last axis");

  const gantry::device_span integers(somewhere<int>(), 8);
  check_refused(tensor_map<int>::try_encode(integers, {8}, {.fills_nan = true}),
                errc::invalid_value, "fills_nan needs elements of");
  check_refused(tensor_map<int>::try_encode(integers, {8}, {.rounds_to_tf32 = true}),
                errc::invalid_value, "rounds_to_tf32 needs elements of float");
  CHECK_THROWS_AS(tensor_map(integers, {3}), gantry::error);
}

TEST_CASE_FIXTURE(encoding_driver, "what only the GPU forbids of a tensor map is explained") {
  const view tensor(floats, {64, 64});
  answer = CUDA_ERROR_NOT_SUPPORTED;
  check_refused(float_map::try_encode(tensor, {8, 8}), errc::unsupported, "capability 9.0");
  answer = CUDA_ERROR_INVALID_VALUE;
  check_refused(float_map::try_encode(tensor, {256, 256}), errc::invalid_shared_memory,
                "its 262144 bytes must fit");
  check_refused(float_map::try_encode(tensor, {8, 8}), errc::cuda_failure,
                "cuTensorMapEncodeTiled failed");
}

TEST_CASE_FIXTURE(encoding_driver,
                  "with no driver, a tensor map's rules are checked all the same") {
  table = gantry::detail::driver_table(nullptr);
  check_refused(float_map::try_encode(view(floats, {8, 8}), {8, 6}), errc::misaligned, "the box");
  const tensor_map map(view(floats, {8, 8}), {8, 8});
  CHECK(map.native().opaque[0] == 0);
}

TEST_CASE_FIXTURE(encoding_driver, "a launch checks the memory behind a tensor map") {
  kernel(takes<CUtensorMap>);
  std::uint64_t received = 0;
  on_launch = [&](void** parameters) {
    received = static_cast<CUtensorMap*>(parameters[0])->opaque[0];
  };
  const auto pass = [&, on = stream()](const auto& map) {
    return gantry::launch<takes<CUtensorMap>>.try_call(on, one_warp, map);
  };
  const auto map_of = [](float* first, int rows) {
    return tensor_map(view(first, {rows, 64}), {8, 8});
  };
  check_ok(pass(map_of(floats, 64)));
  CHECK(received == reinterpret_cast<std::uintptr_t>(floats));
  check_refused(pass(map_of(floats, 65)), errc::buffer_too_small,
                "argument 1 spans 4160 elements, but its allocation ends after 4096");
  check_refused(pass(map_of(somewhere(), 8)), errc::invalid_pointer, "not GPU memory");
  check_refused(pass(map_of(allocate(512, 1), 8)), errc::wrong_device, "is on device 1");
  check_ok(pass(map_of(floats, 65).native()));

  std::vector<float_map> kept;  // It moves its elements as it grows.
  for (const int rows : {64, 65, 64}) kept.push_back(map_of(floats, rows));
  kept[2] = kept[1];
  kept[1] = kept[0];
  CHECK(pass(kept[1]).ok());
  CHECK(pass(kept[2]).code() == errc::buffer_too_small);

  free(floats);
  gantry::set_debug("pointers");
  check_refused(pass(kept[0]), errc::invalid_pointer, "was freed after");
  gantry::set_debug("");
}

TEST_CASE_FIXTURE(encoding_driver, "a descriptor can state the tensor of a tensor map") {
  using gantry::scalar;
  const auto launch = described<
      scalar<"y", CUtensorMap, gantry::field<gantry::out<"y", float, gantry::shape<"n", 64>>>>,
      scalar<"n", int>>;
  gantry::recorder dry;
  const auto pass = [&](const auto& tensor) {
    return launch.try_call(dry.stream(), one_warp, tensor_map(tensor, {8, 8}), 16);
  };
  check_ok(pass(view(floats, {16, 64})));
  check_refused(pass(view(floats, {8, 64})), errc::shape_mismatch, "'y' has shape (8, 64)");
  check_refused(pass(tensor_view<const float, 2>(floats, {16, 64})), errc::read_only, "is written");
  check_refused(pass(tensor_view<int, 2>(somewhere<int>(), {16, 64})), errc::wrong_dtype, "float");
}

TEST_CASE_FIXTURE(encoding_driver, "a thread that has not used CUDA yet can make a tensor map") {
  std::thread([&] { check_ok(float_map::try_encode(view(floats, {8, 8}), {8, 8})); }).join();
}

}  // namespace

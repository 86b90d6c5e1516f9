// Launches on a stand-in driver, which plays a kernel that writes 4 bytes at a chosen address.
#include <span>

#include "support.hpp"
#include "support/fake_loader.hpp"
#include "support/stand_ins.hpp"

namespace gantry_test {
namespace {

using gantry::device_span, gantry::errc, gantry::in, gantry::out, gantry::scalar, gantry::shape;

struct opaque {
  std::int64_t step;
  float* data;
  float* spare;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"  // It holds a hidden type.
struct with_fake_bounds {
  fake_loader gpu;
  symbol_table symbols{nullptr};
  cudaStream_t on = gpu.stream();
  float* block = gpu.allocate(1024);
  device_span<float> view{block + 256, 100};
  /// The next launch's thread 5 of block 2 writes here. Its table's first range judges that.
  const float* touched = nullptr;

  with_fake_bounds() {
    static violation_record records[1024];
    symbols.function_name.function = [](const char** name, CUfunction) {
      return *name = "k", CUDA_SUCCESS;
    };
    symbols.function_module.function = [](auto...) { return CUDA_SUCCESS; };
    stand_in_symbols.store(&symbols);
    gpu.table.create_stream.function = [](auto...) { return CUDA_SUCCESS; };
    gpu.table.destroy_stream.function = [](auto...) { return CUDA_SUCCESS; };
    gpu.table.synchronize_stream.function = [](auto...) { return CUDA_SUCCESS; };
    gpu.table.allocate_device.function = [](CUdeviceptr* address, std::size_t) {
      return *address = reinterpret_cast<CUdeviceptr>(records), CUDA_SUCCESS;
    };
    gpu.table.set_bytes.function = [](CUdeviceptr at, unsigned char, std::size_t size, CUstream) {
      return std::memset(reinterpret_cast<void*>(at), 0, size), CUDA_SUCCESS;
    };
    gpu.table.copy.function = [](CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream) {
      return std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), size),
             CUDA_SUCCESS;
    };
    gpu.add("k", {8, 8, 8, 24});
    gpu.on_launch = [this](void** parameters) {
      if (touched != nullptr) touch(static_cast<const std::uint64_t*>(parameters[4]));
    };
    gpu.set_device(0);
    gantry::set_debug("bounds");
  }
  ~with_fake_bounds() {
    static_cast<void>(gantry::try_set_debug(""));
    stand_in_symbols.store(nullptr);
  }

  void touch(const std::uint64_t* table) const {
    const std::uint64_t distance = reinterpret_cast<std::uintptr_t>(touched) - table[1];
    if (distance < table[2]) return;
    const std::uint64_t claim = ~std::uint64_t{2 * 1024 + 5} << 24;
    *reinterpret_cast<violation_record*>(table[0]) = {
        claim,
        {claim | 1, claim | (distance & 0xffffff), claim | (distance >> 24 & 0xffffff),
         claim | distance >> 48},
        1};
  }

  template <class Y = out<"y", float>>
  static auto kernel_with(std::string_view body, std::string_view before = "") {
    const std::string ptx = kernel_around(body, before);
    using described = gantry::signature<in<"x", float, gantry::nullable>, Y,
                                        scalar<"n", std::int64_t>, scalar<"s", opaque>>;
    return gantry::bind<described>(gantry::kernel_module::load(ptx.data(), ptx.size()), "k");
  }

  /// Its message, after the kernel's name.
  template <class Kernel, class Y>
  std::string write_at(const Kernel& kernel, Y&& y, const float* address, opaque s = {}) {
    touched = address;
    return kernel.try_call(on, {4, 32}, view, y, 10, s).message();
  }
};
#pragma GCC diagnostic pop

}  // namespace

TEST_CASE_FIXTURE(with_fake_bounds,
                  "a buffer ends with its extent, else its view, else its allocation") {
  const auto shaped = kernel_with<out<"y", float, shape<"n">>>("st.u32 [%y], 0;");
  CHECK(write_at(shaped, view, view.data() + 9).empty());
  check_says(write_at(shaped, view, view.data() + 10),
             {"gantry: k: wrote element 10 of argument 2 'y', which holds 10 (block 2, thread 5), "
              "launched at launches.cpp:"});
  const auto loose = kernel_with<out<"y", float, shape<"n", "_">>>("st.u32 [%y], 0;");
  CHECK(write_at(loose, view, view.data() + 99).empty());
  check_says(write_at(loose, view, view.data() - 1), {"element -1 of", "which holds 100 "});
  CHECK(write_at(loose, view.data(), block).empty());
  check_says(write_at(loose, view.data(), block + 1024),
             {"element 768 of argument 2 'y', whose allocation holds elements -256 to 767"});
}

TEST_CASE_FIXTURE(with_fake_bounds,
                  "a stride that the descriptor leaves open does not narrow the bounds") {
  const auto kernel =
      kernel_with<out<"y", float, shape<"n">, gantry::strides<"_">>>("st.u32 [%y], 0;");
  CHECK(write_at(kernel, view, view.data() + 99).empty());
}

TEST_CASE_FIXTURE(with_fake_bounds, "slack is for reads alone, and an input may not be written") {
  using padded = gantry::inout<"y", float, gantry::slack<4>>;
  CHECK(write_at(kernel_with<padded>("ld.u32 %r, [%y];"), view, view.data() + 100).empty());
  check_says(write_at(kernel_with<padded>("st.u32 [%y], 0;"), view, view.data() + 100),
             {"element 100"});
  check_says(write_at(kernel_with("st.u32 [%x], 0;"), view, view.data()),
             {"'x', which is declared 'in'"});
}

TEST_CASE_FIXTURE(with_fake_bounds, "a load that nvcc widened is held to the bytes that it uses") {
  const auto kernel =
      kernel_with(R"(.pragma "used_bytes_mask 4095"; ld.v4.u32 {%r, %r, %r, %r}, [%y];)");
  CHECK(write_at(kernel, device_span<float>(block, 3), block).empty());
  check_says(write_at(kernel, device_span<float>(block, 2), block), {"read element 2 of"});
}

TEST_CASE_FIXTURE(with_fake_bounds, "an atomic load of the last byte may take the next one too") {
  const auto kernel = kernel_with<gantry::inout<"y", char>>("ld.acquire.gpu.b16 %r, [%y];");
  const device_span<char> five(reinterpret_cast<char*>(block), 5);
  CHECK(write_at(kernel, five, block + 1).empty());
  check_says(write_at(kernel, five, block + 2), {"read byte 8 of"});
}

TEST_CASE_FIXTURE(with_fake_bounds,
                  "a word of a struct is followed from the first launch at which it is a pointer") {
  const auto kernel =
      kernel_with("ld.param.v2.u64 {%rd0, %b}, [s]; add.s64 %a, %rd0, %b; st.u32 [%a], 0;");
  check_says(standard_error_of([&] { write_at(kernel, view, nullptr); }),
             {"does not check the range of 1 of its 1 global accesses"});
  for (int round = 0; round < 3; ++round) {
    check_says(
        write_at(kernel, view, block + 1024, {64, block, nullptr}),
        {"byte 4096 of the pointer at byte 8 of argument 4 's', whose allocation holds 4096"});
  }
  CHECK(gpu.count("cuLibraryLoadData") == 3);
}

TEST_CASE_FIXTURE(with_fake_bounds, "a span is held to the field that describes it") {
  using x = in<"x", float, shape<8>, gantry::slack<4>>;
  using described = gantry::signature<scalar<"x", std::span<const float>, gantry::field<x>>,
                                      scalar<"a", int>, scalar<"b", int>, scalar<"c", int>>;
  const std::string ptx = R"(.version 8.0 .target sm_80 .address_size 64
      .visible .entry k(.param .align 8 .b8 x[16], .param .u32 a, .param .u32 b, .param .u32 c) {
      .reg .b64 %x, %a; ld.param.u64 %x, [x]; ld.u32 %a, [%x]; ret; })";
  gpu.add("k", {16, 4, 4, 4});
  const auto kernel =
      gantry::bind<described>(gantry::kernel_module::load(ptx.data(), ptx.size()), "k");
  touched = view.data() + 8;
  check_ok(kernel.try_call(on, {4, 32}, device_span<float>(view.data(), 8), 0, 0, 0));
  touched = view.data() + 9;
  check_refused(kernel.try_call(on, {4, 32}, view, 0, 0, 0), errc::out_of_bounds, "which holds 8");
}

TEST_CASE_FIXTURE(with_fake_bounds, "an unchecked pointer may reach the byte before it") {
  const auto kernel = kernel_with("st.u8 [%y], 0;");
  const auto* before = reinterpret_cast<const float*>(reinterpret_cast<char*>(block + 1) - 1);
  standard_error_of([&] { CHECK(write_at(kernel, gantry::unchecked(block + 1), before).empty()); });
}

TEST_CASE_FIXTURE(with_fake_bounds, "a view that is two arguments has each one's contracts") {
  check_says(write_at(kernel_with("st.u32 [%x], 0;"), view, view.data()), {"declared 'in'"});
  check_says(write_at(kernel_with("st.u32 [%y], 0;"), view, block), {"of argument 2 'y'"});
}

TEST_CASE_FIXTURE(with_fake_bounds, "of several roots, the nearest is blamed") {
  const auto kernel = kernel_with(
      ".shared .b8 tile[4]; cvta.shared.u64 %a, tile; @%p mov.b64 %a, %y; @%p mov.b64 %a, %x; "
      "st.u32 [%a], 0;");
  check_says(write_at(kernel, device_span<float>(block, 8), block + 9),
             {"element 9 of argument 2 'y', which holds 8; that is one of 3 places"});
}

TEST_CASE_FIXTURE(with_fake_bounds, "a kernel whose variable cannot be found runs as it is") {
  symbols.variable.function = [](auto...) { return CUDA_ERROR_NOT_FOUND; };
  const auto kernel = kernel_with("st.global.u32 [count], 0;", ".global .u32 count;");
  check_says(standard_error_of([&] { write_at(kernel, view, nullptr); }),
             {"cannot check it: for its variable 'count', cuModuleGetGlobal_v2 failed"});
  CHECK(gpu.count("cuLibraryLoadData") == 1);
}

TEST_CASE_FIXTURE(with_fake_bounds, "a kernel's copies are unloaded with it") {
  write_at(kernel_with("st.u32 [%y], 0;"), view, nullptr);
  CHECK(gpu.count("cuLibraryLoadData") == 2);
  CHECK(gpu.libraries.empty());
}

TEST_CASE_FIXTURE(with_fake_bounds,
                  "each device gets a copy, and a gap in the checks is said once") {
  const auto kernel = kernel_with("mbarrier.inval.b64 [%x]; st.u32 [%y], 0;");
  const std::string said = standard_error_of([&] {
    for (const int device : {0, 1, 0, 1}) {
      kernel(gpu.stream(device), one_warp, nullptr, gantry::unchecked(block), 1, opaque{});
    }
  });
  CHECK(
      said ==
      "gantry: k: the mode 'bounds' does not check the range of argument 2 'y', whose size is not "
      "known; barriers in shared memory\n");
  CHECK(gpu.count("cuLibraryLoadData") == 3);
}

TEST_CASE_FIXTURE(with_fake_bounds, "if the driver rejects the copy, the original runs") {
  const auto kernel = kernel_with("st.u32 [%y], 0;");
  gantry::set_debug("");
  write_at(kernel, view, nullptr);
  gantry::set_debug("bounds");
  gpu.jit_error = "too new";
  check_says(standard_error_of([&] { CHECK(write_at(kernel, view, nullptr).empty()); }),
             {"k: the mode 'bounds' cannot check it: cuLibraryGetKernel failed", ": too new"});
  CHECK(gpu.launches.size() == 2);
}

TEST_CASE_FIXTURE(with_fake_bounds, "a captured launch is reported by the next synchronize, once") {
  cudaStream_t plain = std::exchange(on, gpu.stream(0, true));
  CHECK(write_at(kernel_with("st.u32 [%y], 0;"), view, view.data() + 100).empty());
  check_refused(gantry::try_synchronize(plain), errc::out_of_bounds, "element 100 of argument 2");
  check_ok(gantry::try_synchronize(plain));
}

TEST_CASE_FIXTURE(with_fake_bounds, "a host function is said once to hide its launches") {
  const std::string said = standard_error_of([&] {
    for (int i = 0; i < 2; ++i) gantry::host_function<takes<float*, cudaStream_t>>(on, view);
  });
  check_says(said, {"checks only the kernels that this host function launches through gantry"});
  CHECK(said.find("gantry:") == said.rfind("gantry:"));
}

TEST_CASE_FIXTURE(with_fake_bounds, "without its header, the mode says which to include") {
  const bounds_checker* installed = installed_bounds.load();
  installed_bounds.store(nullptr);
  check_refused(gantry::try_set_debug("bounds"), errc::unsupported, "#include <gantry/bounds.hpp>");
  const auto kernel = kernel_with("st.u32 [%y], 0;");
  const std::string said = standard_error_of([&] {
    for (int i = 0; i < 2; ++i) write_at(kernel, view, nullptr);
  });
  installed_bounds.store(installed);
  check_says(said, {"GANTRY_DEBUG: the mode 'bounds' needs #include <gantry/bounds.hpp>"});
  CHECK(said.find("gantry:") == said.rfind("gantry:"));
  CHECK(gpu.launches.size() == 2);
}

}  // namespace gantry_test

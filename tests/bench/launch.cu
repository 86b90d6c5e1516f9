// The host time of a launch through gantry, against <<<>>>, the bare driver and CCCL.
#include <barrier>
#include <gantry/impl/driver/table.hpp>
#include <launch.hpp>
#include <thread>

#include "timing.hpp"

#if defined(GANTRY_BENCH_CCCL)
#include <cuda/launch>
#endif

namespace {

using gantry_bench::compare;
using gantry_bench::path;

__global__ void five(float*, const float*, const float*, float, int) {}
__global__ void five_with_shared(float*, const float*, const float*, float, int) {}

template <class... Pointers>
__global__ void many(Pointers...) {}

using elements = gantry::shape<"n">;
using five_signature = gantry::signature<gantry::out<"y", float, elements, gantry::aligned<16>>,
                                         gantry::in<"x", float, elements, gantry::aligned<16>>,
                                         gantry::in<"z", float, elements, gantry::aligned<16>>,
                                         gantry::scalar<"a", float>,
                                         gantry::scalar<"n", int, gantry::in_range<0, 1 << 30>>>;

constexpr auto checked = gantry::launch<five, five_signature>;

/// The same kernel as `five`, compiled elsewhere.
constexpr std::string_view five_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry five(.param .u64 y, .param .u64 x, .param .u64 z, .param .f32 a, .param .u32 n) {
  ret;
})";

struct operands {
  int n = 1024;
  gantry::device_buffer<float> y{n}, x{n}, z{n};
  cudaStream_t stream = nullptr;

  operands() { cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); }
  std::function<void()> settle() const {
    return [this] { cudaStreamSynchronize(stream); };
  }
  path chevrons() {
    return {"<<<>>>",
            [this] { five<<<4, 256, 0, stream>>>(y.data(), x.data(), z.data(), 2.0f, n); }};
  }
  path views(double target) {
    return {"gantry, views and a descriptor",
            [this] { checked(stream, gantry::cover(n, 256), y, x, z, 2.0f, n); }, target};
  }
};

void five_arguments(operands& with) {
  const int n = with.n;
  float* raw[] = {with.y.data(), with.x.data(), with.z.data()};
  float a = 2;
  void* values[] = {&raw[0], &raw[1], &raw[2], &a, &with.n};
  CUfunction function = nullptr;
  cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(five));
  const CUlaunchConfig bare = {4, 1, 1, 256, 1, 1, 0, with.stream, nullptr, 0};
  const auto driver_launch = gantry::detail::driver().launch.function;
  using view = gantry::tensor_view<float, 1>;
  const view tensors[] = {view(raw[0], {n}), view(raw[1], {n}), view(raw[2], {n})};
  const auto bound = gantry::bind<five_signature>(
      gantry::kernel_module::load(five_ptx.data(), five_ptx.size()), "five");

  std::vector<path> paths = {
      with.chevrons(),
      {"cuLaunchKernelEx, unchecked", [&] { driver_launch(&bare, function, values, nullptr); }},
      with.views(0.965),
      {"gantry, views and a kernel from a module",
       [&] { bound(with.stream, gantry::cover(n, 256), with.y, with.x, with.z, a, n); }, 0.965},
      {"gantry, tensor views and a descriptor",
       [&] { checked(with.stream, {4, 256}, tensors[0], tensors[1], tensors[2], a, with.n); },
       0.965},
      {"gantry, raw pointers and a descriptor",
       [&] { checked(with.stream, {4, 256}, raw[0], raw[1], raw[2], a, with.n); }, 1.03}};
#if defined(GANTRY_BENCH_CCCL)
  paths.emplace_back("CCCL cuda::launch", [&] {
    const auto shape = cuda::make_config(cuda::grid_dims(4), cuda::block_dims(256));
    cuda::launch(cuda::stream_ref(with.stream), shape, five, raw[0], raw[1], raw[2], a, with.n);
  });
#endif
  compare("Five arguments, three of them pointers", paths, with.settle());
}

struct eight_pointers {
  float* out;
  const float *a, *b, *c, *d, *e, *f, *g;
  int n;
};
__global__ void with_struct(eight_pointers) {}

template <gantry::parameter_name Name, auto Member, class Shape>
using read_field = gantry::field<gantry::in<Name, float, Shape, gantry::aligned<16>>, Member>;

void described_further(operands& with) {
  using gantry::shape;
  using all = eight_pointers;
  using described = gantry::signature<
      gantry::scalar<
          "p", all, gantry::field<gantry::out<"out", float, elements>, &all::out>,
          read_field<"a", &all::a, elements>, read_field<"b", &all::b, elements>,
          read_field<"c", &all::c, shape<"n/8">>, read_field<"d", &all::d, shape<"n/8", 4>>,
          read_field<"e", &all::e, shape<"cdiv(n,32)+1">>,
          read_field<"f", &all::f, shape<"round_up(n,128)">>, read_field<"g", &all::g, elements>,
          gantry::field<gantry::scalar<"n", int>, &all::n>>,
      gantry::expects<"n % 8 == 0">>;
  std::vector<gantry::device_buffer<float>> v;
  v.reserve(8);
  for (int i = 0; i < 8; ++i) v.emplace_back(with.n);
  const all p = {v[0].data(), v[1].data(), v[2].data(), v[3].data(), v[4].data(),
                 v[5].data(), v[6].data(), v[7].data(), with.n};
  const auto views = [&] {
    gantry::launch<with_struct, described>(
        with.stream, {4, 256},
        gantry::with_buffers(p, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]));
  };
  compare("A struct of eight pointers",
          {{"<<<>>>", [&] { with_struct<<<4, 256, 0, with.stream>>>(p); }},
           {"gantry, views and formulas", views, 0.98}},
          with.settle());

  using shaped =
      gantry::signature<gantry::out<"y", float, elements>, gantry::in<"x", float, elements>,
                        gantry::in<"z", float, elements>, gantry::scalar<"a", float>,
                        gantry::scalar<"n", int>, gantry::grid_is<"cdiv(n,256)">,
                        gantry::block_is<256>>;
  const auto declared = [&] {
    gantry::launch<five, shaped>(with.stream, gantry::as_declared, with.y, with.x, with.z, 2.0f,
                                 with.n);
  };
  compare("The config from the descriptor",
          {with.chevrons(), {"gantry, as_declared", declared, 0.98}}, with.settle());
}

void large_shared_memory(operands& with) {
  constexpr int bytes = 100 << 10;
  cudaFuncSetAttribute(five_with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  const auto chevrons = [&] {
    five_with_shared<<<4, 256, bytes, with.stream>>>(with.y.data(), with.x.data(), with.z.data(),
                                                     2.0f, with.n);
  };
  const auto views = [&] {
    gantry::launch<five_with_shared, five_signature>(with.stream, {4, 256, bytes}, with.y, with.x,
                                                     with.z, 2.0f, with.n);
  };
  compare("100 KiB of shared memory", {{"<<<>>>, opted in once", chevrons}, {"gantry", views, 1.0}},
          with.settle());
}

void debugging_modes(operands& with) {
  std::vector<path> paths = {with.chevrons()};
  for (const char* mode : {"", "marks", "pointers", "sync"}) {
    path& added = paths.emplace_back(with.views(mode == std::string_view("marks") ? 1.6 : 0));
    added.name = "gantry, modes '" + std::string(mode) + "'";
    added.burst = [mode, launches = added.burst] {
      gantry::set_debug(mode);
      launches();
      gantry::set_debug("");
    };
  }
  compare("Debugging modes, host time", paths, with.settle(), 200);
  for (path& each : paths) {
    each.burst = [launches = each.burst, wait = with.settle()] { launches(), wait(); };
  }
  compare("Debugging modes, end to end", paths, with.settle(), 200);
}

template <std::size_t Index>
struct nth {
  static constexpr char name[] = {'p', char{'0' + Index / 10}, char{'0' + Index % 10}, '\0'};
  using pointer = const float*;
  using parameter = gantry::in<name, float, gantry::shape<1024>, gantry::aligned<16>>;
};

template <std::size_t... I>
void many_arguments(operands& with, std::index_sequence<I...>) {
  constexpr auto kernel = many<typename nth<I>::pointer...>;
  using signature = gantry::signature<typename nth<I>::parameter...>;
  const gantry::device_buffer<float> buffers[] = {gantry::device_buffer<float>(1024 + I)...};
  const auto chevrons = [&] {
    many<typename nth<I>::pointer...><<<4, 256, 0, with.stream>>>(buffers[I].data()...);
  };
  const auto views = [&] {
    gantry::launch<kernel, signature>(with.stream, {4, 256}, buffers[I]...);
  };
  compare("50 pointers", {{"<<<>>>", chevrons}, {"gantry, views and a descriptor", views, 1.0}},
          with.settle());
}

/// All threads take the same path at the same time, each on its own stream.
void eight_threads() {
  constexpr int count = 8;
  std::barrier together(count);
  std::vector<std::vector<double>> times[count];
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (auto& own : times) {
    threads.emplace_back([&] {
      operands with;
      const auto settle = [&] {
        cudaStreamSynchronize(with.stream);
        together.arrive_and_wait();
      };
      own = gantry_bench::measure({with.chevrons(), with.views(1.0)}, settle, 200);
    });
  }
  for (std::thread& each : threads) each.join();

  // A round lasts as long as its slowest thread.
  std::vector<std::vector<double>> slowest = times[0];
  for (const auto& own : times) {
    for (std::size_t way = 0; way < own.size(); ++way) {
      std::transform(own[way].begin(), own[way].end(), slowest[way].begin(), slowest[way].begin(),
                     [](double a, double b) { return std::max(a, b); });
    }
  }
  operands names;
  gantry_bench::report("8 threads on 8 streams", {names.chevrons(), names.views(1.0)}, slowest);
}

}  // namespace

int main() {
  cudaDeviceProp device = {};
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
    std::puts("This benchmark needs a GPU.");
    return 77;
  }
  std::printf("Host time per launch on %s\n", device.name);
  operands with;
  five_arguments(with);
  described_further(with);
  large_shared_memory(with);
  debugging_modes(with);
  many_arguments(with, std::make_index_sequence<50>{});
  eight_threads();
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess ? 0 : 1;
}

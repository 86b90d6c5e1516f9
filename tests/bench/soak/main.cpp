// Host and device memory over 10 million launches from 16 threads, and over 10,000 rounds of load,
// bind, launch and unload. Arguments choose some of: launches, modules, libraries, triton.
#include <dlfcn.h>

#include <functional>
#include <future>

#include "count.hpp"
#include "support/triton_signatures.hpp"
#include "usage.hpp"

namespace {

namespace kernels = gantry_test::kernels;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

/// One thread's stream and buffers, and the total that its launches should have left.
struct worker {
  static constexpr int side = 32;

  worker() {
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess, "no stream");
    cudaMemsetAsync(total.data(), 0, sizeof expected, stream);
  }

  void check_total() const {
    unsigned long long found = 0;
    cudaMemcpyAsync(&found, total.data(), sizeof found, cudaMemcpyDeviceToHost, stream);
    require(cudaStreamSynchronize(stream) == cudaSuccess, "a kernel faulted");
    require(found == expected, "a launch was lost or repeated");
  }

  cudaStream_t stream = nullptr;
  gantry::device_buffer<unsigned long long> total{1};
  gantry::device_buffer<float> from{side * side}, to{side * side};
  unsigned long long expected = 0;
};

auto bind_module() {
  return gantry::bind<count_signature>(gantry::kernel_module::load(SOAK_MODULE), "count");
}

auto bind_library() {
  return gantry::bind<count_twice_signature>(gantry::shared_library::load(SOAK_PLUGIN),
                                             "count_twice");
}

/// This kernel needs scratch memory at every launch.
auto bind_triton() {
  return gantry::triton::load<kernels::device_desc>(kernels::fixture("3.6.0/device_desc"));
}

/// Prints a row after each tenth of the work. The first tenth warms the driver's own caches up.
void soak(const char* title, const char* unit, long amount, const std::function<void(long)>& work) {
  const gantry_bench::usage_table table(title, unit);
  gantry_bench::usage first = {}, last = {};
  for (long tenth = 1; tenth <= 10; ++tenth) {
    work(amount / 10);
    last = table.add_row(amount / 10 * tenth);
    if (tenth == 1) first = last;
  }
  // The smallest block of the heap, lost in every round, would come to 280 KiB.
  require(last.heap_kibibytes - first.heap_kibibytes < 128, "the heap grew");
  require(last.resident_kibibytes - first.resident_kibibytes < 2048, "resident memory grew");
  require(last.device_mebibytes <= first.device_mebibytes, "device memory grew");
  require(last.files <= first.files, "files were left open");
}

void soak_launches() {
  const auto from_module = bind_module();
  const auto from_library = bind_library();
  const auto from_triton = bind_triton();
  const auto hundred_launches = [&](worker& own) {
    constexpr auto linked = gantry::launch<count, count_signature>;
    for (int i = 0; i < 16; ++i) {
      linked(own.stream, {1, 1}, own.total, 1);
      linked(own.stream, {1, 1, i << 12}, own.total.data(), 1);
      gantry::launcher_for(count)(own.stream, {1, 1}, own.total, 1);
      from_module(own.stream, {1, 1}, own.total, 1);
      from_library(own.stream, own.total, 1);
    }
    for (int i = 0; i < 3; ++i) linked(own.stream, {1, 1}, own.total, 1);
    from_triton(own.stream, gantry::grid(1), own.from, own.to, worker::side, worker::side);
    own.expected += 99;
    require(!linked.try_call(own.stream, {1, 1}, own.total, 3).ok(), "a bad step was accepted");
  };
  std::vector<worker> workers(16);
  soak("16 threads", "launches", 10'000'000, [&](long launches) {
    std::vector<std::future<void>> threads;
    threads.reserve(workers.size());
    for (worker& own : workers) {
      threads.push_back(std::async(std::launch::async, [&, self = &own] {
        for (long i = 0; i < launches / 16 / 100; ++i) hundred_launches(*self);
        self->check_total();
      }));
    }
    for (std::future<void>& thread : threads) thread.get();
  });
}

void soak_rounds(const char* title, void (*round)(worker&)) {
  worker own;
  soak(title, "rounds", 10'000, [&](long rounds) {
    for (long i = 0; i < rounds; ++i) round(own);
    own.check_total();
  });
}

void module_round(worker& own) {
  bind_module()(own.stream, {1, 1}, own.total, 1);
  own.expected += 1;
}

void library_round(worker& own) {
  bind_library()(own.stream, own.total, 1);
  own.expected += 2;
  require(dlopen(SOAK_PLUGIN, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the library stayed loaded");
}

void triton_round(worker& own) {
  bind_triton()(own.stream, gantry::grid(1), own.from, own.to, worker::side, worker::side);
}

}  // namespace

int main(int argc, char** argv) try {
  if (cudaFree(nullptr) != cudaSuccess) return std::puts("This benchmark needs a GPU."), 77;
  const auto chosen = [&](std::string_view part) {
    return argc == 1 || std::find(argv + 1, argv + argc, part) != argv + argc;
  };
  if (chosen("launches")) soak_launches();
  if (chosen("modules")) soak_rounds("A module", module_round);
  if (chosen("libraries")) soak_rounds("A shared library", library_round);
  if (chosen("triton")) soak_rounds("A Triton entry", triton_round);
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}

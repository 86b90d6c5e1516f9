// The host time of each operator that the tests have, against CUTLASS's own `run`.
#include "bench/timing.hpp"
#include "cutlass/operators/encode.hpp"

using namespace gantry_test;

int main() {
  cudaStream_t on = nullptr;
  bool sound = cudaStreamCreate(&on) == cudaSuccess;
  const auto note = [&](bool is_done) { sound = sound && is_done; };
  gantry::device_buffer<char> workspace(std::size_t{4} << 20);
  for (const operator_case& each : operator_cases()) {
    placement at = {{}, workspace};
    std::vector<gantry::device_buffer<char>> buffers;
    for (const buffer_case& buffer : each.buffers) {
      at.addresses.push_back(buffers.emplace_back(buffer.bytes()).data());
    }
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const std::string bytes = encoded(each.buffers[i], at);
      note(cudaMemcpy(at.addresses[i], bytes.data(), bytes.size(), cudaMemcpyDefault) ==
           cudaSuccess);
    }
    std::shared_ptr<any_operator> prepared;
    if (!each.prepare(on, at, prepared).ok()) return 1;
    const std::function<bool()> own = prepared->own_run(on, at);
    gantry_bench::compare(
        (each.name + (each.has_workspace ? ", whose workspace only gantry readies" : "")).c_str(),
        {{"CUTLASS run()", [&] { note(own()); }},
         {"gantry, prepared", [&] { note(prepared->launch(on).ok()); }, 1.00},
         {"gantry, update and launch",
          [&] { note(prepared->update(on, at).ok() && prepared->launch(on).ok()); }},
         {"gantry, prepare and launch", [&] { note(each.launch(on, at).ok()); }}},
        [&] { note(cudaStreamSynchronize(on) == cudaSuccess); }, 30);
    note(cudaStreamSynchronize(on) == cudaSuccess);
  }
  if (!sound) std::puts("A launch failed, so these times mean nothing.");
  return sound ? 0 : 1;
}

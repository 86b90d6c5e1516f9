// The operator of unknown.hpp.
#include "adapt.cuh"
#include "unknown.hpp"

namespace gantry_test {
namespace {

struct unknown_operator {
  using Arguments = unknown_arguments;

  static cutlass::Status initialize(const Arguments&, void*, cudaStream_t stream) {
    return step("initialize", stream);
  }
  static cutlass::Status run(cudaStream_t stream) { return step("run", stream); }
  static cutlass::Status step(const char* name, cudaStream_t stream) {
    return on_unknown_step(name, stream) ? cutlass::Status::kSuccess
                                         : cutlass::Status::kErrorInternal;
  }
};

}  // namespace

gantry::status prepare_unknown(gantry::stream on, const unknown_arguments& arguments,
                               std::shared_ptr<any_operator>& made) {
  return adapt<unknown_operator>("", {}, [arguments](const placement&) { return arguments; })
      .prepare(on, {}, made);
}

gantry::status launch_unknown(gantry::stream on, const unknown_arguments& arguments,
                              gantry::device_span<const float> floats,
                              gantry::device_span<int> integers) {
  return gantry::try_launch_operator<unknown_operator>(
      on, gantry::with_buffers(arguments, floats, integers));
}

}  // namespace gantry_test

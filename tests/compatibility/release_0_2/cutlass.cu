// A user's use of launch_operator. It only has to compile. It shares the slow kernel of the program
// for release 0.1.
#include "../gemm.cu"  // NOLINT(bugprone-suspicious-include)

bool operate(gantry::stream on, const Gemm::Arguments& problem, gantry::device_span<float> a) {
  gantry::launch_operator<Gemm>(on, gantry::with_buffers(problem, a));
  gantry::prepared_operator<Gemm> prepared = gantry::prepare_operator<Gemm>(on, problem);
  prepared.update(on, problem);
  prepared.dependent()(on);
  for (const gantry::operator_pointer& each : prepared.pointers()) {
    if (each.name.empty() || each.address == nullptr) return false;
    if (each.checked == gantry::pointer_check::nothing) return false;
    if (each.checked == gantry::pointer_check::address) return false;
    if (each.checked != gantry::pointer_check::extent) return false;
  }
  return prepared.try_update(on, problem).ok() && prepared.try_call(on).ok() &&
         gantry::try_launch_operator<Gemm>(on, problem).ok() &&
         gantry::try_prepare_operator<Gemm>(on, problem).ok();
}

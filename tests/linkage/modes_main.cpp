// Checks that the builds of mode.cpp in this program share one driver, one list of debugging modes,
// and each other's recorders.
#include "callees.hpp"
#include "expect.hpp"
#include "mode.hpp"
#include "support/fake_driver.hpp"

using gantry::errc;

int main() {
  gantry_test::fake_driver gpu;
  gpu.kernel(fill_kernel);
  gpu.set_device(0);
  const gantry::stream on = gpu.stream();
  // Only the mode 'pointers' refuses this view.
  const gantry::device_span<float> freed(gpu.allocate(8), 8);
  gpu.free(freed.data());

  for (const mode_file& owner : mode_files) {
    for (const mode_file& caller : mode_files) {
      for (const auto call : {caller.launch_kernel, caller.call_function}) {
        const std::string what = "a " + caller.name + " file sees a " + owner.name + " file's ";
        owner.set_debug("pointers");
        expect(call(on, freed), errc::invalid_pointer, what + "mode");
        owner.set_debug("");
        expect(call(on, freed), errc::ok, what + "end of a mode");

        const auto dry = owner.make_recorder();
        expect(call(dry->stream(), freed), errc::ok, what + "recorder");
        expect(dry->launches().size() == 1 && dry->launches()[0].argument<int>(2) == 7,
               what + "recorder, which keeps the launch");
      }
    }
  }
  expect(!mode_files.empty() && gpu.launches.size() == mode_files.size() * mode_files.size(),
         "every file's kernel reaches the one driver");
  return exit_status;
}

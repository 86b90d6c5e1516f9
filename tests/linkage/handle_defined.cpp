// Sees the definition of `handle`, and checks what the same calls mean here and where it is unseen.
struct alignas(16) handle {
  char bytes[16];
};

#include "expect.hpp"
#include "handle_calls.hpp"
#include "support/fake_driver.hpp"

using gantry::errc;

int main() {
  gantry_test::fake_driver gpu;
  gpu.kernel(step_kernel);
  gpu.set_device(0);
  const gantry::stream on = gpu.stream();
  handle on_host = {};
  auto* const four = gpu.allocate<handle>(4);
  auto* const misaligned = reinterpret_cast<handle*>(reinterpret_cast<std::uintptr_t>(four) + 1);
  const handle_calls where_defined = calls_of_this_file();

  // The second round takes the fast paths.
  for (int round = 0; round < 2; ++round) {
    for (const auto call : {&handle_calls::linked_function, &handle_calls::bound_function}) {
      const std::string name = call == &handle_calls::linked_function ? "linked" : "bound";
      expect((where_declared.*call)(on, &on_host), errc::ok, name + ", a handle is a value");
      expect((where_declared.*call)(on, misaligned), errc::ok, name + ", a handle is any value");
      expect((where_defined.*call)(on, four), errc::ok, name + ", a buffer");
      expect((where_defined.*call)(on, &on_host), errc::invalid_pointer, name + ", host memory");
      expect((where_defined.*call)(on, misaligned), errc::misaligned, name + ", alignment");
    }
    for (const auto call :
         {&handle_calls::kernel, &handle_calls::chosen_kernel, &handle_calls::kernel_with_ptr}) {
      expect((where_declared.*call)(on, misaligned), errc::ok, "a kernel, unknown alignment");
      expect((where_defined.*call)(on, misaligned), errc::misaligned, "a kernel, alignment");
      expect((where_defined.*call)(on, four), errc::ok, "a kernel, a buffer");
    }
    expect(where_declared.kernel_with_span(on, four, 64), errc::ok, "64 bytes");
    expect(where_declared.kernel_with_span(on, four, 65), errc::buffer_too_small, "65 bytes");
    expect(where_declared.kernel_with_span(on, misaligned, 1), errc::ok, "1 byte");
    expect(where_defined.kernel_with_span(on, four, 4), errc::ok, "4 elements");
    expect(where_defined.kernel_with_span(on, four, 5), errc::buffer_too_small, "5 elements");
    expect(where_defined.kernel_with_span(on, misaligned, 1), errc::misaligned, "1 element");
  }
  return exit_status;
}

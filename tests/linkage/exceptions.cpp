// Makes the failing calls of whole_api.cpp, in its build with exceptions and in the one without.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "expect.hpp"
#include "support/fake_driver.hpp"
#include "whole_api.hpp"

extern "C" void throwing_export(cudaStream_t);
extern "C" const char* gantry_error_throwing_export();

namespace {

using gantry::errc;

/// The exit status for a `gantry::error` is its code.
struct ending {
  int wait_status = 0;
  std::string printed;
};

/// Runs `body` in a child process, so that an abort is one failure among others.
ending ending_of(const std::function<gantry::status()>& body) {
  int ends[2];
  if (pipe(ends) != 0) std::abort();
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core_file = {};
    setrlimit(RLIMIT_CORE, &no_core_file);
    dup2(ends[1], STDERR_FILENO);
    _exit(static_cast<int>(body().code()));
  }
  close(ends[1]);
  ending result;
  for (char byte = 0; read(ends[0], &byte, 1) == 1;) result.printed += byte;
  close(ends[0]);
  if (child < 0 || waitpid(child, &result.wait_status, 0) != child) std::abort();
  return result;
}

ending ending_of_throwing(const std::function<void()>& body) {
  return ending_of([&]() -> gantry::status {
    try {
      body();
      return {};
    } catch (const gantry::error& thrown) {
      return thrown;
    }
  });
}

void expect_code(const ending& got, errc code, const std::string& what) {
  expect(WIFEXITED(got.wait_status) && WEXITSTATUS(got.wait_status) == static_cast<int>(code),
         what + "; wait status " + std::to_string(got.wait_status) + ", " + got.printed);
}

}  // namespace

int main() {
  gantry_test::fake_driver gpu;
  gpu.set_device(0);
  gantry::recorder dry;
  gantry::launch<fill_kernel>(dry.stream(), {1, 1}, nullptr, 0);
  const gantry::recorded_launch recorded = dry.launches()[0];
  const inputs given = {gpu.stream(), gpu.stream(0, true), dry.stream(), recorded,
                        CALLEES,      STAND_IN_MODEL};

  for (const failing_call& call : with_exceptions::failing_calls()) {
    expect_code(ending_of_throwing([&] { call.make(given); }), call.code,
                call.name + std::string(" throws"));
  }
  for (const failing_call& call : without_exceptions::failing_calls()) {
    const ending got = ending_of_throwing([&] { call.make(given); });
    expect(WIFSIGNALED(got.wait_status) && WTERMSIG(got.wait_status) == SIGABRT &&
               got.printed.starts_with("gantry: "),
           call.name + std::string(" prints and aborts without exceptions; ") + got.printed);
  }

  for (const char* modes : {"", "pointers"}) {
    gantry::set_debug(modes);
    for (const catching_call& call : with_exceptions::catching_calls()) {
      expect_code(ending_of([&] { return call.make(given); }), call.code,
                  call.name + std::string(" catches"));
    }
  }
  gantry::set_debug("");
  const auto call_export = [&] {
    throwing_export(given.on.native());
    std::fputs(gantry_error_throwing_export(), stderr);
  };
  const ending exported = ending_of_throwing(call_export);
  expect(exported.wait_status == 0 && exported.printed.find("threw: as asked") != std::string::npos,
         "an export catches; " + exported.printed);

  // It is the calling file that decides, and not the file that made the value.
  const handed_over made = without_exceptions::hand_over();
  expect_code(ending_of_throwing([&] { made.kernel(given.dry, {1, 4096}, gpu.allocate(1), 1); }),
              errc::invalid_block, "the other file's launcher throws");
  expect_code(ending_of_throwing([&] { made.failure.value(); }), errc::invalid_value,
              "the other file's result throws");
  return exit_status;
}

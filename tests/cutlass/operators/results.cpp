// Every operator on the GPU: its result by each route, and the refusal of each kind of bad memory.
#include <cmath>
#include <gantry/replay.hpp>

#include "encode.hpp"
#include "support/gpu.hpp"

namespace gantry_test {
namespace {

using gantry::errc;

/// The buffers of one case, each an allocation of its own.
class on_device {
 public:
  placement at;

  explicit on_device(const operator_case& of) : case_(of), workspace_(std::size_t{4} << 20) {
    at.workspace = workspace_;
    for (const buffer_case& each : of.buffers) {
      at.addresses.push_back(buffers_.emplace_back(each.bytes()).data());
    }
    spoil();
  }

  /// Undoes a run, and leaves the workspace as another operator might.
  void spoil() {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const std::string bytes = encoded(case_.buffers[i], at);
      REQUIRE_CUDA(cudaMemcpy(buffers_[i].data(), bytes.data(), bytes.size(), cudaMemcpyDefault));
    }
    REQUIRE_CUDA(cudaMemset(workspace_.data(), 1, workspace_.size()));
    REQUIRE_CUDA(cudaDeviceSynchronize());
  }

  bool is_solved() const { return has(&buffer_case::expected); }
  bool is_untouched() const { return has(&buffer_case::values); }

 private:
  bool has(numbers buffer_case::* wanted) const {
    bool is_right = true;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const buffer_case& each = case_.buffers[i];
      if (each.expected.empty()) continue;
      const std::vector<char> bytes = to_host(buffers_[i]);
      for (std::size_t k = 0; k < each.expected.size(); ++k) {
        const double value = each.type == element::f16
                                 ? __half2float(reinterpret_cast<const __half*>(bytes.data())[k])
                                 : reinterpret_cast<const float*>(bytes.data())[k];
        is_right = is_right && std::abs(value - (each.*wanted)[k]) <= case_.tolerance;
      }
    }
    return is_right;
  }

  const operator_case& case_;
  std::vector<gantry::device_buffer<char>> buffers_;
  gantry::device_buffer<char> workspace_;
};

struct with_operators : with_stream {
  /// Calls `test(memory, prepared operator)` for each case.
  template <class Test>
  void for_each_prepared(const Test& test) {
    REQUIRE_FALSE(operator_cases().empty());
    for (const operator_case& each : operator_cases()) {
      INFO(each.name);
      on_device memory(each);
      std::shared_ptr<any_operator> made;
      check_ok(each.prepare(on, memory.at, made));
      if (made) test(each, memory, *made);
    }
  }
};

TEST_CASE_FIXTURE(with_operators, "an operator gives the reference's result at every launch") {
  for_each_prepared([&](const operator_case&, on_device& memory, const any_operator& made) {
    CHECK(memory.is_untouched());
    for (const bool is_dependent : {false, true}) {
      memory.spoil();
      check_ok(made.launch(on, is_dependent));
      CHECK(memory.is_solved());
    }
  });
}

TEST_CASE_FIXTURE(with_operators, "a short, host, freed or misaligned operand runs nothing") {
  for_each_prepared([&](const operator_case& each, on_device& memory, const any_operator&) {
    for (std::size_t i = 0; i < each.buffers.size(); ++i) {
      const buffer_case& buffer = each.buffers[i];
      if (buffer.name.empty()) continue;
      const auto refuses = [&](char* address, errc code) {
        placement wrong = memory.at;
        wrong.addresses[i] = address;
        check_refused(each.launch(on, wrong), code, "'" + buffer.name + "' ");
      };
      gantry::device_buffer<char> shorter(buffer.bytes() - 1);
      alignas(128) static char host[128];
      if (buffer.checked == gantry::pointer_check::extent) {
        refuses(shorter.data(), errc::buffer_too_small);
      }
      if (!reads_pageable_memory()) refuses(host, errc::invalid_pointer);
      refuses(memory.at.addresses[i] + 1, errc::misaligned);
      char* freed = gantry::device_buffer<char>(std::size_t{8} << 20).data();
      refuses(freed, errc::invalid_pointer);
    }
    CHECK(memory.is_untouched());
  });
}

TEST_CASE_FIXTURE(with_operators, "an updated operator uses only its new buffers") {
  for_each_prepared([&](const operator_case& each, on_device& memory, any_operator& made) {
    for (int round = 0; round < 2; ++round) {
      const on_device other(each);
      check_ok(made.update(on, other.at));
      check_ok(made.launch(on));
      CHECK(other.is_solved());
    }
    CHECK(memory.is_untouched());
  });
}

TEST_CASE_FIXTURE(with_operators, "an operator is prepared and launched under capture") {
  for_each_prepared([&](const operator_case& each, on_device& memory, const any_operator&) {
    // CUTLASS copies this one's schedule from memory that it then frees.
    if (each.name == "grouped") return;
    capture_and_run([&] { check_ok(each.launch(on, memory.at)); });
    CHECK(memory.is_solved());
  });
}

TEST_CASE_FIXTURE(with_operators, "an operator is replayed") {
  for_each_prepared([&](const operator_case& each, on_device& memory, const any_operator& made) {
    gantry::replay step({.overlap = true, .strict = true});
    for (int round = 0; round < 3; ++round) {
      memory.spoil();
      step(on, [&](gantry::stream s) {
        for (int i = 0; i < 4; ++i) check_ok(i == 2 ? each.launch(s, memory.at) : made.launch(s));
      });
      CHECK(memory.is_solved());
    }
    // Any other may enqueue more than its kernel, and so is launched plainly.
    const bool is_bare =
        !each.has_workspace && each.name != "SM90 grouped" && each.name != "SM90 gathering";
    if (is_bare) CHECK(step.counts().replayed == 8);
    CHECK(step.counts().width <= 1);
  });
}

TEST_CASE_FIXTURE(with_operators, "no debugging mode raises an alarm, or changes a result") {
  for (const char* modes : {"marks,pointers,sync", "bounds"}) {
    gantry::set_debug(modes);
    for_each_prepared([&](const operator_case&, on_device& memory, const any_operator& made) {
      check_ok(made.launch(on));
      CHECK(memory.is_solved());
    });
  }
  gantry::set_debug("");
}

}  // namespace
}  // namespace gantry_test

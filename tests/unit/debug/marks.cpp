// Which launch a fault is blamed on, and what the report says of it.
#include <cuda_fp16.h>

#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_queues, "the running launch is named, long after the ring has wrapped") {
  set_debug("marks");
  for (int n = 1; n <= 10000; ++n) {
    REQUIRE(negate_first(n, on).ok());
    if (n <= 9436) gpu.run(on, 1);
  }
  gpu.run(on, 0);
  CHECK(gpu.count("cuStreamSynchronize") == 0);
  check_says(gpu.fault(),
             {"negate: was in flight when the GPU faulted: error 700",
              "(support.hpp:", "grid 1, block 32,", "argument 1 'src' = 0x2000000",
              "16384 elements, at byte 0 of an allocation of 65536", "argument 3 'n' = 9437\n",
              "alignment of argument 1, 2; the size of argument 1, 2",
              "next: compute-sanitizer --tool memcheck /"},
             {"9436\n", "9438\n"});

  const status waited = try_synchronize(on);
  CHECK(waited.code() == errc::kernel_fault);
  CHECK(waited.cuda_code() == cudaErrorIllegalAddress);
  CHECK(waited.kernel().ends_with("negate"));
  CHECK(waited.file().ends_with("support.hpp"));
  check_refused(negate_first(1, on), errc::earlier_fault, "'n' = 9437\n");
}

TEST_CASE_FIXTURE(with_queues, "other work between two launches is not blamed on either") {
  set_debug("marks");
  check_ok(negate_first(1, on));
  gpu.add_work(on);
  SUBCASE("before a launch") {
    check_ok(negate_first(2, on));
    check_ok(negate_first(3, on));
    gpu.run(on, 1);
    const std::string report = gpu.fault();
    check_says(report, {"other work did it", "which never began"}, {"'n' ="});
    CHECK(report.find("never began") == report.rfind("never began"));
  }
  SUBCASE("after the last") {
    gpu.run(on, 1);
    check_says(gpu.fault(), {"other work did it"}, {"negate"});
  }
  CHECK(try_synchronize(on).kernel().empty());
}

TEST_CASE_FIXTURE(with_queues,
                  "launches that follow at once share a mark, and are still told apart") {
  set_debug("marks");
  for (int n = 1; n <= 4096; ++n) {
    detail::marking.quickest_mark = INT64_MAX;
    REQUIRE(negate_first(n, on).ok());
  }
  CHECK(gpu.count("cuStreamWriteValue32_v2") == 4097);
  gpu.run(on, 1);
  check_says(explain(cudaErrorIllegalAddress), {"negate: was in flight", "'n' = 2\n"});
  check_ok(negate_first(5000, on));  // It takes the place of the first.
  check_says(explain(cudaErrorIllegalAddress), {"negate: was in flight", "'n' = 2\n"});
  gpu.run(on, 4095);
  check_says(gpu.fault(), {"negate: was in flight", "'n' = 5000\n"});
}

TEST_CASE_FIXTURE(with_queues, "with several streams in flight, each gives a candidate") {
  set_debug("marks");
  cudaStream_t second = gpu.stream();
  cudaStream_t idle = gpu.stream();
  check_ok(negate_first(11, on));
  check_ok(negate_first(33, idle));
  gpu.run(on, 0);
  gpu.run(idle, 1);
  SUBCASE("a launch") {
    check_ok(negate_first(22, second));
    gpu.run(second, 0);
    check_says(gpu.fault(), {"cannot tell which", "'n' = 11", "'n' = 22"}, {"'n' = 33"});
  }
  SUBCASE("other work") {
    gpu.add_work(second);
    check_ok(negate_first(22, second));
    check_says(gpu.fault(), {"cannot tell which", "'n' = 11", "gantry did not launch"},
               {"'n' = 22"});
  }
  CHECK(try_synchronize(on).kernel().empty());
}

TEST_CASE_FIXTURE(with_queues, "a launch is only a candidate for a fault met on another stream") {
  set_debug("marks");
  check_ok(negate_first(11, legacy_stream));
  gpu.run(cudaStreamLegacy, 0);
  gpu.fault();
  CHECK(try_synchronize(legacy_stream).kernel().ends_with("negate"));
  gpu.set_device(1);
  for (const stream other : {stream(on), legacy_stream}) {
    const status waited = try_synchronize(other);
    check_says(waited.message(), {"cannot tell which", "'n' = 11", "which was waited for"});
    CHECK(waited.kernel().empty());
  }
}

TEST_CASE_FIXTURE(with_queues, "a launch that a fault turned away is not blamed for it") {
  set_debug("marks");
  check_ok(negate_first(1, on));
  gpu.run(on, 1);
  detail::marking.quickest_mark = INT64_MAX;
  gpu.table.launch.function = [](auto...) { return CUDA_ERROR_ILLEGAL_ADDRESS; };
  SUBCASE("as a rule") {
    check_says(negate_first(2, on).message(), {"did not run", "other work did it"}, {"'n' = 2"});
    check_says(gpu.fault(), {"other work did it"});
  }
  SUBCASE("unless CUDA waits for each launch") {
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    check_refused(negate_first(2, on), errc::kernel_fault, "'n' = 2");
    unsetenv("CUDA_LAUNCH_BLOCKING");
  }
}

TEST_CASE_FIXTURE(with_queues, "a report claims no check that was not made") {
  constexpr auto loose = described<in<"a", float, shape<"_">>, in<"b", float, shape<"m">>,
                                   out<"c", float, shape<"m">>>;
  gpu.kernel(takes<const float*, const float*, float*>);
  bool asks_again = false;
  SUBCASE("with pointers") { asks_again = true; }
  SUBCASE("without") {}
  set_debug(asks_again ? "marks,pointers" : "marks");
  loose(on, one_warp, data.data(), data.data(), data.data());
  gpu.run(on, 0);
  const std::string report = gpu.fault();
  check_says(report, {"how much is used of argument 1, 2, 3"}, {"the size of"});
  CHECK((report.find("a free after a view was made") == std::string::npos) == asks_again);
}

TEST_CASE_FIXTURE(with_queues, "a launch that a reset ended is not blamed for a later fault") {
  set_debug("marks");
  check_ok(negate_first(11, legacy_stream));
  gpu.run(cudaStreamLegacy, 0);
  gpu.reset(0);
  for (const int device : {1, 0}) {
    gpu.set_device(device);
    check_says(gpu.fault(), {"other work did it"}, {"'n' = 11"});
    gpu.sticky_error = 0;
  }
  check_ok(negate_first(22, on));
  gpu.run(on, 0);
  check_says(gpu.fault(), {"negate: was in flight", "'n' = 22"}, {"'n' = 11"});
}

TEST_CASE_FIXTURE(with_queues, "a new context takes over the journal of a destroyed one") {
  const auto journals = [] {
    int count = 0;
    for (const auto* at = detail::newest_journal.load(); at != nullptr; at = at->older) ++count;
    return count;
  };
  set_debug("marks");
  check_ok(launch<negate>.try_call(gpu.stream(1), one_warp, nullptr, nullptr, 77));
  check_ok(negate_first(1, legacy_stream));
  const int before = journals();
  for (int n = 2; n <= 50; ++n) {
    gpu.run(cudaStreamLegacy, 1);
    gpu.reset(0);
    check_ok(negate_first(n, legacy_stream));
  }
  CHECK(journals() == before);
  gpu.run(cudaStreamLegacy, 0);
  check_says(gpu.fault(), {"'n' = 50\n", "device 1: "}, {"'n' = 49\n"});
}

TEST_CASE_FIXTURE(with_queues,
                  "a report says where memcheck is blind, and that a table was not read") {
  constexpr auto kernel = takes<float*, float*, float*, float* const*>;
  gpu.kernel(kernel);
  set_debug("marks");
  float* const* table = gpu.allocate<float*>(4);
  SUBCASE("parts of a block") {
    launch<kernel>(on, one_warp, data, device_span<float>(data.data(), 8), data.data() + 8, table);
    gpu.run(on, 0);
    check_says(gpu.fault(), {"the pointers in the table of argument 4;",
                             "the larger block that holds argument 2, 3; first turn off the pool"});
  }
  SUBCASE("whole allocations") {
    launch<kernel>(on, one_warp, data, data.data(), nullptr, nullptr);
    gpu.run(on, 0);
    check_says(gpu.fault(), {"next: compute-sanitizer"}, {"table of", "larger block"});
  }
}

namespace {
void negate_twice(float* values, cudaStream_t on) {
  for (const int n : {5, 6}) launch<negate, negate_signature>(on, one_warp, values, values, n);
}
void own_launch(float*, cudaStream_t on) {
  static_cast<queued_gpu*>(fake_driver::instance())->add_work(on);
}
void own_and_beside(float* values, cudaStream_t on) {
  launch<negate, negate_signature>(legacy_stream, one_warp, values, values, 7);
  own_launch(values, on);
}
}  // namespace

TEST_CASE_FIXTURE(with_queues, "a host function is named, or the launch that gantry made in it") {
  set_debug("marks");
  SUBCASE("gantry's") {
    host_function<negate_twice>(on, data);
    gpu.run(on, 1);
    check_says(gpu.fault(), {"negate: was in flight", "'n' = 6"}, {"negate_twice"});
  }
  SUBCASE("one of each, on two streams") {
    host_function<own_and_beside>(on, data);
    gpu.run(on, 0);
    gpu.run(cudaStreamLegacy, 0);
    check_says(gpu.fault(), {"cannot tell which", "own_and_beside", "'n' = 7"});
  }
  SUBCASE("its own") {
    host_function<own_launch>(on, data);
    gpu.run(on, 0);
    check_says(gpu.fault(), {"own_launch: was in flight", "a host function"});
  }
}

TEST_CASE_FIXTURE(with_queues, "a report outlives the module, and gives its hash and compiler") {
  set_debug("marks");
  gpu.add("touch", {8});
  const std::string ptx =
      "// Cuda compilation tools, release 12.4, V12.4.131\n.version 7.0\n.target sm_75\n"
      ".address_size 64\n.visible .entry touch(.param .u64 y) { ret; }\n";
  bind<void(float*)>(kernel_module::load(ptx.data(), ptx.size()), "touch")(on, one_warp, data);
  gpu.run(on, 0);
  check_says(gpu.fault(),
             {"touch: was in flight", "cksum 4247767514 141, built by CUDA 12.4, V12.4.131",
              "how much is used of argument 1"},
             {"the size of"});
}

TEST_CASE_FIXTURE(with_queues,
                  "a report gives every kind of argument, and says what went unchecked") {
  struct pair {
    void *first, *second;
  };
  constexpr auto kernel = takes<float*, float*, __half, double, bool, pair, std::int8_t>;
  gpu.kernel(kernel);
  set_debug("marks");
  launch<kernel>(on, config(4, 32, 64).cluster(2), tensor_view<float, 2>(data.data() + 1, {2, 3}),
                 unchecked(somewhere()), __half(1.5F), 0.25, true, pair{}, -3);
  gpu.run(on, 0);
  check_says(gpu.fault(),
             {"64 bytes of dynamic shared memory, cluster 2\n",
              "shape (2, 3), strides (3, 1), at byte 4 of", "2 = 0x100000000000\n", "3 = 1.5\n",
              "4 = 0.25\n", "5 = true\n", "6 = a value of 16 bytes\n", "7 = -3\n",
              "; the memory of argument 2;", "any pointer inside argument 6"});
}

TEST_CASE_FIXTURE(with_queues, "a binding can give the line of its own caller") {
  set_debug("marks");
  detail::foreign_caller = {std::string_view("/home/train.py"), 12};
  check_ok(negate_first(1, on));
  detail::foreign_caller = {};
  gpu.run(on, 0);
  check_says(gpu.fault(), {"(train.py:12)"}, {"support.hpp"});
}

TEST_CASE_FIXTURE(with_queues, "a launch that the driver rejects is no suspect afterwards") {
  set_debug("marks");
  check_ok(negate_first(1, on));
  gpu.calls.clear();
  check_ok(negate_first(1, on));
  const std::vector<std::string> calls = gpu.calls;
  for (std::size_t failing = 0; failing < calls.size(); ++failing) {
    gpu.calls.clear();
    gpu.failing_call = failing;
    static_cast<void>(negate_first(2, on));
    gpu.failing_call = SIZE_MAX;
  }
  gpu.run(on, SIZE_MAX);
  check_says(gpu.fault(), {"other work did it"}, {"negate"});
}

TEST_CASE_FIXTURE(with_queues, "launches that found the ring full are counted as candidates") {
  set_debug("marks");
  for (int n = 1; n <= 4100; ++n) REQUIRE(negate_first(n, on).ok());
  CHECK(gpu.launches.size() == 4100);
  gpu.run(on, 6);
  check_says(gpu.fault(),
             {"cannot tell which", "'n' = 7\n", "one of 4 launches that were not marked"});
}

TEST_CASE("the command in a report keeps each word as one word") {
  std::string command;
  for (const char* word : {"./app", "", "two words", "it's $(id)"})
    detail::append_quoted(command, word);
  CHECK(command == R"( ./app '' 'two words' 'it'\''s $(id)')");
}

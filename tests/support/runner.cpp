// doctest's implementation, with a listing for CTest and an exit code for skipped cases.
#include "support/runner.hpp"

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <span>

#include "support/skip.hpp"

namespace gantry_test {
namespace {

bool listed = false;
bool case_skipped = false;
int cases_run = 0;
int cases_skipped = 0;

struct tally final : doctest::IReporter {
  explicit tally(const doctest::ContextOptions& /*options*/) {}

  // The lines that cmake/development/discover_cases.cmake reads.
  void report_query(const doctest::QueryData& query) override {
    listed = true;
    for (const doctest::TestCaseData* test : std::span(query.data, query.num_data)) {
      std::printf("case\t%s\t%s\t%s\n", test->m_file.c_str(), test->m_test_suite, test->m_name);
    }
  }
  void test_case_start(const doctest::TestCaseData& /*test*/) override { case_skipped = false; }
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {
    ++cases_run;
    if (case_skipped) ++cases_skipped;
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*thrown*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

}  // namespace

void skip(const char* reason) {
  std::printf("skipped: %s\n", reason);
  case_skipped = true;
}

int run(int argc, char** argv) {
  doctest::registerReporter<tally>("tally", 0, /*isReporter=*/false);
  const int result = doctest::Context(argc, argv).run();
  if (result != 0 || listed) return result;
  if (cases_run == 0) {
    std::puts("failed: no test case ran");
    return 1;
  }
  return cases_skipped == cases_run ? exit_skipped : 0;
}

}  // namespace gantry_test

// What a recorder checks of every operator, which needs no GPU.
#include <algorithm>
#include <set>

#include "cases.hpp"
#include "support/outcome.hpp"

namespace gantry_test {
namespace {

using gantry::errc;
using gantry::pointer_check;

/// With a view of exactly each buffer that the arguments point to, in their order.
placement imagined(const operator_case& of) {
  placement at = {{}, {reinterpret_cast<char*>(0x100000), std::size_t{1} << 20}};
  for (const buffer_case& buffer : of.buffers) {
    char* address = reinterpret_cast<char*>((at.addresses.size() + 1) << 28);
    at.addresses.push_back(address);
    if (!buffer.name.empty()) at.views.emplace_back(address, buffer.bytes());
  }
  return at;
}

/// Calls `test(operator, buffer, index of the buffer, index of its view)`.
template <class Test>
void for_each_named_buffer(const Test& test) {
  REQUIRE_FALSE(operator_cases().empty());
  for (const operator_case& each : operator_cases()) {
    std::size_t view = 0;
    for (std::size_t i = 0; i < each.buffers.size(); ++i) {
      INFO(each.name, ", '", each.buffers[i].name, "'");
      if (!each.buffers[i].name.empty()) test(each, each.buffers[i], i, view++);
    }
  }
}

TEST_CASE("an operator whose buffers are exactly long enough is recorded once") {
  for (const operator_case& each : operator_cases()) {
    INFO(each.name);
    gantry::recorder dry;
    std::shared_ptr<any_operator> made;
    check_ok(each.prepare(dry.stream(), imagined(each), made));
    REQUIRE(made);
    CHECK(dry.launches().empty());
    check_ok(made->launch(dry.stream(), true));
    made.reset();
    REQUIRE(dry.launches().size() == 1);
    CHECK(dry.launches()[0].kernel().starts_with("cutlass::"));
    CHECK(dry.launches()[0].config().is_dependent());
    CHECK(dry.launches()[0].argument<void*>(5) == imagined(each).workspace.data());
    if (each.name == "SM100") CHECK(dry.launches()[0].config().cluster().x == 2);
  }
}

TEST_CASE("a prepared operator says what it checked of each pointer") {
  for_each_named_buffer([](const operator_case& each, const buffer_case& buffer, auto index, auto) {
    gantry::recorder dry;
    const placement at = imagined(each);
    std::shared_ptr<any_operator> made;
    REQUIRE(each.prepare(dry.stream(), at, made).ok());
    int found = 0, tables = 0;
    for (const gantry::operator_pointer& pointer : made->pointers()) {
      tables += pointer.name == buffer.name + "[]" && pointer.checked == pointer_check::nothing;
      if (pointer.name.find("host_") != std::string::npos) {
        CHECK(pointer.checked == pointer_check::nothing);
      }
      if (pointer.name != buffer.name) continue;
      ++found;
      CHECK(pointer.address == at.addresses[index]);
      CHECK(pointer.checked == buffer.checked);
    }
    CHECK(found == 1);
    CHECK(tables == (buffer.type == element::address ? 1 : 0));
  });
}

TEST_CASE("a view that is one byte short is refused wherever the extent is known") {
  for_each_named_buffer([](const operator_case& each, const buffer_case& buffer, auto, auto view) {
    gantry::recorder dry;
    placement at = imagined(each);
    at.views[view] = {at.views[view].data(), buffer.bytes() - 1};
    const gantry::status outcome = each.launch(dry.stream(), at);
    if (buffer.checked != pointer_check::extent) return check_ok(outcome);
    check_refused(outcome, errc::buffer_too_small, "'" + buffer.name + "' spans ");
    CHECK(dry.launches().empty());
  });
}

TEST_CASE("a misaligned pointer is named") {
  for_each_named_buffer([](const operator_case& each, const buffer_case& buffer, auto index, auto) {
    gantry::recorder dry;
    placement at = imagined(each);
    at.views.clear();
    at.addresses[index] += 1;
    check_refused(each.launch(dry.stream(), at), errc::misaligned,
                  "'" + buffer.name + "' is at 0x");
  });
}

TEST_CASE("a null pointer that the kernel would follow is refused") {
  for_each_named_buffer([](const operator_case& each, const buffer_case& buffer, auto index, auto) {
    const std::string member = buffer.name.substr(buffer.name.rfind('.') + 1);
    const std::set<std::string> needed = {
        "A", "B", "D", "problem_shapes", "lda", "ptr_SFA", "ptr_SFB", "ptr_S", "ptr_Z", "ptr_aux"};
    if (!needed.contains(member)) return;
    gantry::recorder dry;
    placement at = imagined(each);
    at.views.clear();
    at.addresses[index] = nullptr;
    const gantry::status outcome = each.launch(dry.stream(), at);
    // The nodes of a 3.x tree skip a null matrix.
    if (buffer.name.starts_with("epilogue.thread.")) return check_ok(outcome);
    check_refused(outcome, errc::null_pointer, member + "' is null");
  });
}

TEST_CASE("a stride, size or alignment that one operator cannot take is refused") {
  for (const operator_case& each : operator_cases()) {
    for (const mistake_case& mistake : each.mistakes) {
      INFO(each.name, ", ", mistake.words);
      gantry::recorder dry;
      check_refused(mistake.launch(dry.stream(), imagined(each)), mistake.code, mistake.words);
      CHECK(dry.launches().empty());
    }
  }
}

TEST_CASE("a workspace that is needed must be there, and long enough") {
  for (const operator_case& each : operator_cases()) {
    if (!each.has_workspace) continue;
    INFO(each.name);
    gantry::recorder dry;
    placement at = imagined(each);
    at.workspace = {at.workspace.data(), 1};
    check_refused(each.launch(dry.stream(), at), errc::buffer_too_small, "'workspace' holds 1");
    at.workspace = {};
    check_refused(each.launch(dry.stream(), at), errc::null_pointer, "'workspace' is null");
  }
}

TEST_CASE("an update takes other buffers, and a refused one changes nothing") {
  for (const operator_case& each : operator_cases()) {
    INFO(each.name);
    gantry::recorder dry;
    placement at = imagined(each);
    std::shared_ptr<any_operator> made;
    REQUIRE(each.prepare(dry.stream(), at, made).ok());
    const auto has = [&](const void* address) {
      return std::ranges::count(made->pointers(), address, &gantry::operator_pointer::address) == 1;
    };
    const char* before = at.addresses[0];
    at.addresses[0] += 1;
    CHECK(made->update(dry.stream(), at).code() == errc::misaligned);
    CHECK(has(before));
    at.addresses[0] += 1023;
    check_ok(made->update(dry.stream(), at));
    CHECK(has(before + 1024));
  }
}

}  // namespace
}  // namespace gantry_test

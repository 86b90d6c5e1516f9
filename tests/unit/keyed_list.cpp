// The list in which each kernel keeps what it has learnt of each context.
#include <doctest/doctest.h>

#include <barrier>
#include <gantry/core/keyed_list.hpp>
#include <thread>
#include <vector>

TEST_CASE("threads race to fill a keyed list, and each key keeps its first entry") {
  using key = unsigned long long;
  constexpr key count = 2000;
  gantry::detail::keyed_list<key> list;
  std::vector<const key*> found[4];
  std::barrier start(4);
  {
    std::vector<std::jthread> threads;
    for (auto& own : found) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        for (key i = 0; i < count; ++i) {
          if (list.find(i * i) == nullptr) list.add(i * i, i);
          own.push_back(list.find(i * i));
        }
      });
    }
  }
  for (const auto& own : found) CHECK(own == found[0]);
  for (key i = 0; i < count; ++i) REQUIRE(*found[0][i] == i);
  CHECK(list.find(2) == nullptr);
  list.clear();
  CHECK(list.find(0) == nullptr);
  list.add(0, 7);
  CHECK(list.find(1) == nullptr);
  list.clear();
}

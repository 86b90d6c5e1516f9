// Assertions on a gantry::status that show its message when they fail.
#pragma once

#include <doctest/doctest.h>

#include <launch.hpp>
#include <string_view>

namespace gantry_test {

inline void check_ok(const gantry::status& outcome,
                     std::source_location where = std::source_location::current()) {
  INFO("line ", where.line(), ": ", outcome.message());
  CHECK(outcome.ok());
}

/// The message must contain `words`.
inline void check_refused(const gantry::status& outcome, gantry::errc code, std::string_view words,
                          std::source_location where = std::source_location::current()) {
  INFO("line ", where.line(), ": ", outcome.message());
  CHECK(outcome.code() == code);
  CHECK(outcome.message().find(words) != std::string::npos);
}

}  // namespace gantry_test

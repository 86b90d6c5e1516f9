// Assertions for programs that are linked without doctest.
#pragma once

#include <cstdio>
#include <launch.hpp>

/// What `main` returns.
inline int exit_status = 0;

inline void expect(bool holds, const std::string& what,
                   std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: failed: %s\n", where.file_name(), where.line(), what.c_str());
  exit_status = 1;
}

inline void expect(const gantry::status& outcome, gantry::errc code, const std::string& what,
                   std::source_location where = std::source_location::current()) {
  expect(outcome.code() == code, what + ": " + (outcome.ok() ? "ok" : outcome.message()), where);
}

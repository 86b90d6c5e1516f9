// Assertions on reports, and on what a program prints.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace gantry_test {

inline void check_says(const std::string& report, std::initializer_list<std::string_view> parts,
                       std::initializer_list<std::string_view> absent = {}) {
  INFO(report);
  for (const std::string_view part : parts)
    CHECK_MESSAGE(report.find(part) != std::string::npos, part);
  for (const std::string_view part : absent)
    CHECK_MESSAGE(report.find(part) == std::string::npos, part);
}

template <class Body>
std::string standard_error_of(Body body) {
  std::FILE* file = std::tmpfile();
  REQUIRE(file != nullptr);
  const int saved = dup(STDERR_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  body();
  dup2(saved, STDERR_FILENO);
  close(saved);
  std::string printed(1 << 16, '\0');
  printed.resize(static_cast<std::size_t>(pread(fileno(file), printed.data(), printed.size(), 0)));
  std::fclose(file);
  return printed;
}

}  // namespace gantry_test

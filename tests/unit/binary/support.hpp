// Loads the compiled inputs, and binds signatures to them as a loader would.
#pragma once

#include <doctest/doctest.h>

#include <gantry/impl/binary/binary.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "built_inputs.hpp"
#include "inputs/exports.hpp"

namespace binary_test {

using namespace gantry::detail;
using gantry::errc;
using gantry::evidence_level;

inline std::string bytes_of(const std::string& path) {
  mapped_file mapping;
  REQUIRE(mapping.open(path).message() == "");
  return std::string(mapping.bytes());
}

inline std::string input(const std::string& name) { return bytes_of(BUILT + name); }

inline compiled_file parsed(const std::string& bytes, std::string_view label = "input") {
  compiled_file file;
  REQUIRE(read_compiled(bytes, label, reading::everything, file).message() == "");
  file.code = {};
  return file;
}

inline compiled_file load(const std::string& name) { return parsed(input(name), name); }

/// The reader's message, or nothing if it accepts the bytes.
inline std::string refusal_of(std::string_view bytes, reading wanted = reading::everything) {
  compiled_file file;
  return read_compiled(bytes, "input", wanted, file).message();
}

inline compiled_entry entry_named(const compiled_file& file, std::string_view name) {
  for (const compiled_entry& read : file.entries) {
    if (compiled_entry entry = described(read); entry.name == name) return entry;
  }
  FAIL("no entry is named " << std::string(name) << " in " << file.label);
  return {};
}

/// "8 8 4".
inline std::string sizes_of(const compiled_entry& entry) {
  std::string sizes;
  for (const compiled_parameter& one : entry.parameters)
    append(sizes, {sizes.empty() ? "" : " ", one.size});
  return sizes;
}

inline std::vector<std::string> words_in(const char* list) {
  std::istringstream stream(list);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

inline void put_number(std::string& bytes, std::uint64_t offset, unsigned width,
                       std::uint64_t value) {
  for (unsigned i = 0; i < width; ++i) bytes.at(offset + i) = static_cast<char>(value >> 8 * i);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"  // It holds a hidden type.
struct binding {
  gantry::status outcome;
  entry_match match;

  /// The evidence's name, or the message of a refusal.
  std::string verdict() const {
    return outcome.ok() ? std::string(name_of(match.evidence)) : outcome.message();
  }
};
#pragma GCC diagnostic pop

inline binding bind_description(const compiled_file& file, const entry_request& request) {
  binding made;
  made.outcome = find_entry(file, request, made.match);
  return made;
}

template <class Signature>
binding kernel(const compiled_file& file, std::string_view name, std::uint32_t capability = 0) {
  return bind_description(file, {name, &description_of<Signature>, entry_kind::kernel, capability});
}

template <class Signature>
binding function(const compiled_file& file, std::string_view name) {
  return bind_description(file, {name, &description_of<Signature>, entry_kind::host_function});
}

inline void check_says(const std::string& words, std::string_view part) {
  INFO(words << "\nshould contain: " << std::string(part));
  CHECK(contains(words, part));
}

inline void check_refused(const binding& made, errc code, std::string_view part) {
  INFO(made.verdict());
  CHECK(made.outcome.code() == code);
  check_says(made.outcome.message(), part);
}

inline void check_mismatch(const binding& made, std::string_view part) {
  check_refused(made, errc::signature_mismatch, part);
}

}  // namespace binary_test

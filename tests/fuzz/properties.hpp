// What must hold of whatever a reader accepts. Checking it also runs all the code that uses it.
#pragma once

#include <cstdlib>
#include <gantry/impl/binary/binary.hpp>

#include "unit/binary/inputs/exports.hpp"

namespace gantry_fuzz {

using namespace gantry::detail;
using gantry::evidence_level;

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "broken property: %s\n", property);
  std::abort();
}

/// An error is named after its file, and a small file cannot make it long.
inline void check_refusal(const gantry::status& outcome, std::string_view label, std::size_t size) {
  const std::string message = outcome.message();
  require(contains(message, label), "a refusal names the file");
  require(message.size() < 16384 + 2 * size, "a refusal is not much longer than the file");
}

/// Signatures that agree with some of the seeds, and differ from the others in every way.
inline constexpr const signature_description* signatures[] = {
    &description_of<void(float*, const float*, float, int)>,
    &description_of<void(int*)>,
    &description_of<void()>,
    &description_of<norm_signature>,
    &description_of<collide_signature>,
    &description_of<tune_signature>};

/// Asks for an entry by its symbol, its name and a wrong name, as a loader would.
inline void look_up(const compiled_file& file, const compiled_entry& entry) {
  entry_match match;
  entry_request request{.name = entry.symbol, .kind = entry.kind};
  for (const signature_description* signature : signatures) {
    evidence_level evidence = evidence_level::none;
    if (verify(*signature, entry, file.label, {}, evidence).ok()) {
      require(evidence <= entry.evidence, "a comparison has no more evidence than the code gives");
      require(
          !entry.has_parameters || entry.parameters.size() == callee_parameters(*signature).size(),
          "a signature that agrees has as many parameters as the code");
      request.signature = signature;
    }
  }
  if (request.signature == nullptr) request.signature = signatures[0];

  require(entry.hidden || find_entry(file, request, match).code() != gantry::errc::name_not_found,
          "an entry is found by its symbol");
  request.capability = 90;
  for (const std::string& name : {entry.name, "a" + entry.name}) {
    request.name = name;
    const gantry::status outcome = find_entry(file, request, match);
    require(outcome.ok() || !outcome.message().empty(), "a refusal has a message");
  }
}

/// Looks up only one entry, chosen by `turn`, because each search reads all of them.
inline void check_entries(const compiled_file& file, std::size_t turn) {
  if (file.entries.empty()) return;
  for (const compiled_entry& read : file.entries) {
    require(!read.symbol.empty(), "an entry has a symbol");
    if (read.kind != entry_kind::kernel) continue;
    std::uint64_t total = 0;
    for (const compiled_parameter& parameter : read.parameters) {
      require(parameter.size != 0, "a kernel's parameter has a size");
      total += parameter.size;
    }
    require(total <= max_parameter_bytes, "a kernel's parameters are within CUDA's limit");
  }
  const compiled_entry& read = file.entries[turn % file.entries.size()];
  const compiled_entry entry = described(read);
  require(!read.has_parameters || entry.parameters.size() == read.parameters.size(),
          "a symbol cannot change the number of parameters that the code takes");
  look_up(file, entry);
}

/// A number that many mutations change.
inline std::size_t turn_of(std::string_view bytes) {
  std::size_t sum = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 1 + bytes.size() / 64) {
    sum += static_cast<unsigned char>(bytes[at]);
  }
  return sum;
}

inline void check_file(std::string_view bytes) {
  compiled_file file;
  const gantry::status outcome = read_compiled(bytes, "input", reading::everything, file);
  if (!outcome.ok()) {
    require(file.entries.empty() && file.images.empty(), "nothing is kept of a refused file");
    return check_refusal(outcome, "'input'", bytes.size());
  }
  require(file.code.data() >= bytes.data() &&
              file.code.data() + file.code.size() <= bytes.data() + bytes.size(),
          "the code is a part of the file");
  for (const compiled_image& image : file.images) {
    require(image.first_entry + image.entry_count <= file.entries.size(),
            "an image's kernels are among the file's");
    const code_part& part = file.parts.at(image.part);
    require(fits(file.code, part.offset, part.size), "an image's part is inside the code");
  }
  if (const gantry::status runs = check_architecture(file, 90); !runs.ok()) {
    check_refusal(runs, "'input'", bytes.size());
  }
  check_entries(file, turn_of(bytes));
}

inline void check_function(const compiled_entry& function) {
  compiled_file file;
  file.label = "input";
  file.format = file_format::host;
  file.entries.emplace_back() = function;
  check_entries(file, 0);
}

}  // namespace gantry_fuzz

// Finds the outputs that a model fills to their largest size, as it does the result of `ones_like`.
#pragma once

#include <gantry/aitemplate/container.hpp>
#include <gantry/aitemplate/folder/files.hpp>
#include <gantry/aitemplate/folder/fills.hpp>
#include <gantry/impl/load/library_file.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// Only a symbol table can rule it out.
inline bool may_have_fill(const compiled_file& library) {
  bool is_stripped = true;
  for (const compiled_entry& function : library.entries) {
    if (function.symbol.find("invoke_full_") != std::string::npos) return true;
    is_stripped = is_stripped && !function.hidden;
  }
  return is_stripped;
}

/// Whether the header is that of this model, and not left over from another.
GANTRY_DETAIL_COLD inline bool is_source_of(tokens header, const model_facts& facts) {
  const std::size_t inputs = facts.inputs.size(), count = inputs + facts.outputs.size();
  std::size_t agreeing = 0;
  for (const sighting& one : find_all(header, "params_ [ # ] . shape_ptrs = {")) {
    const auto place = static_cast<std::size_t>(one.number(0));
    if (place >= count) continue;
    const port& actual = place < inputs ? facts.inputs[place] : facts.outputs[place - inputs];
    std::vector<std::int64_t> largest;
    for (const sighting& axis : find_all(until_closed(one.after), "ParamDim ( # , #")) {
      largest.push_back(axis.number(1));
    }
    const bool is_declared = std::find(header.begin(), header.end(), actual.name) != header.end();
    if (largest == actual.largest && is_declared) ++agreeing;
  }
  return agreeing == count;
}

/// A library does not say which tensor a fill writes. The header beside it does, if there is one.
GANTRY_DETAIL_COLD inline void find_fills(const library_file& library, model_facts& facts) {
  const std::string path = library.path.substr(0, library.path.rfind('/') + 1) + model_file;
  std::string source;
  if (!may_have_fill(library.contents) || !read_source(path, source).empty()) return;
  const std::vector<std::string_view> header = tokenise(source);
  if (!is_source_of(header, facts)) return;
  for (const std::int64_t place : filled_places(header)) {
    const std::size_t output = static_cast<std::size_t>(place) - facts.inputs.size();
    if (output < facts.outputs.size()) facts.outputs[output].is_filled = true;
  }
}

}  // namespace detail::ait
GANTRY_DETAIL_END

// What a file says of the kernels or functions that a name may mean, as plain Python data.
#pragma once

#include "types.hpp"
// Python's header comes first.
#include <gantry/impl/binary/match/lookup.hpp>
#include <set>

namespace gantry_python {

/// The keys are those of `Compiled` in _undeclared.py.
inline nb::dict to_dict(const compiled_parameter& parameter) {
  const compiled_type& type = parameter.type;
  const known_type* known = find_type(type.equivalent.empty() ? type.element : type.equivalent);
  nb::dict made;
  made["name"] = to_str(parameter.name);
  made["role"] = parameter.has_role ? role_names[static_cast<int>(parameter.what)] : "";
  made["size"] = parameter.size;
  made["spelling"] = to_str(type.spelling);
  made["element"] = to_str(known != nullptr ? spelled(known->value->name) : type.element);
  made["is_known"] = known != nullptr;
  made["is_enum"] = type.kind == type_kind::enumeration;
  made["element_size"] = type.element_size;
  made["pointers"] = type.pointers;
  made["is_const"] = (type.const_levels & 1) != 0;
  made["is_reference"] = type.is_reference;
  made["has_fields"] = !parameter.fields.empty();
  made["contracts"] = to_str(parameter.contracts);
  return made;
}

/// The keys are those of `Entry` in _undeclared.py.
inline nb::dict to_dict(const compiled_entry& entry) {
  nb::list parameters, expects;
  for (const compiled_parameter& each : entry.parameters) parameters.append(to_dict(each));
  for (const std::string& each : entry.expects) expects.append(to_str(each));
  nb::dict made;
  made["name"] = to_str(entry.name);
  made["symbol"] = to_str(entry.symbol);
  made["has_record"] = entry.has_record;
  made["has_parameters"] = entry.has_parameters;
  made["parameters"] = parameters;
  made["result"] = to_dict(entry.result);
  made["expects"] = expects;
  return made;
}

/// One entry for each symbol. As for `bind`, a name leads into a scope only if nothing outside one
/// has it.
inline nb::list entries_named(const compiled_file& file, std::string_view name) {
  const normal_spelling wanted(name);
  const std::string_view base = base_name(name);
  std::set<std::string_view> seen;
  nb::list whole, in_scopes;
  for (const compiled_entry& read : file.entries) {
    if (read.hidden || !contains(read.symbol, base) || !seen.insert(read.symbol).second) continue;
    const compiled_entry entry = described(read);
    const name_match how = read.symbol == name
                               ? name_match::symbol
                               : match_name(wanted.words, normal_spelling(entry.name).words);
    if (how == name_match::none) continue;
    (how == name_match::without_scopes ? in_scopes : whole).append(to_dict(entry));
  }
  return nb::len(whole) != 0 ? whole : in_scopes;
}

}  // namespace gantry_python

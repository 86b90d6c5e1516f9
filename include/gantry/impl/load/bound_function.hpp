// Finds a host function in a library, verifies a signature against it, and keeps it loaded.
#pragma once

#include <cuda_runtime_api.h>

#include <gantry/impl/binary/record/reader.hpp>
#include <gantry/impl/load/evidence.hpp>
#include <gantry/impl/load/hidden_function.hpp>
#include <gantry/impl/load/open_library.hpp>
#include <gantry/loader/export_table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct bound_function final : resource, host_callee {
  bound_function(const host_callee& code, library_file& home, std::string_view given_name)
      : host_callee(code), library(&home), label(given_name) {
    name = [](const callee& self) { return static_cast<const bound_function&>(self).label; };
    origin = [](const callee& self) {
      return origin_of(*static_cast<const bound_function&>(self).library);
    };
  }

  shared<library_file> library;
  std::string label;
  const export_outcome* (*outcome)() = nullptr;
};

/// The export's own words, with the caller's name for the argument and the caller's line.
GANTRY_DETAIL_COLD inline status relay_failure(const host_call& made, const export_outcome& kept) {
  const bool has_argument = kept.argument > 0 && kept.argument <= made.signature.parameter_count;
  const std::string name = made.name();
  subject about = {name, made.where};
  if (has_argument) about.argument = kept.argument;
  if (has_argument) about.parameter = made.signature.parameters[kept.argument - 1].name;
  return fail(static_cast<errc>(kept.code), about, {kept.reason},
              static_cast<cudaError_t>(kept.cuda_code));
}

inline status failure_of_export(const host_call& made) {
  const export_outcome& kept = *static_cast<const bound_function&>(made.code()).outcome();
  return kept.code == 0 ? status() : relay_failure(made, kept);
}

/// Whether a call that passed the checks of `signature` would pass those of the export too.
inline bool has_same_contracts(const signature_description& signature,
                               const compiled_entry& exported) {
  std::string record(record_writer(signature, nullptr).write(), '\0');
  record_writer(signature, record.data()).write();
  compiled_entry own;
  if (!read_record(record, own).empty()) return false;
  for (std::size_t i = 0; i < own.parameters.size(); ++i) {
    const compiled_parameter& ours = own.parameters[i];
    const compiled_parameter& theirs = exported.parameters[i];
    if (ours.has_role != theirs.has_role || ours.what != theirs.what || ours.name != theirs.name ||
        ours.contracts != theirs.contracts || ours.type.element_size != theirs.type.element_size) {
      return false;
    }
  }
  return true;
}

inline void attach_export(bound_function& bound, const compiled_entry& entry) {
  const std::string symbol = text({"gantry_export_", entry.symbol});
  const auto* table =
      static_cast<const export_table<>*>(dlsym(bound.library->handle, symbol.c_str()));
  if (table == nullptr || table->size < sizeof(export_table<>)) return;
  bound.outcome = table->outcome;
  bound.kept_failure = failure_of_export;
  if (has_same_contracts(*bound.signature, entry)) bound.address = table->unchecked;
}

/// A static runtime hides its symbols, so no other library can reach it.
inline bool can_reach_runtime(void* library) {
  const void* own = reinterpret_cast<const void*>(cudaPeekAtLastError);
  const char* symbol = "cudaPeekAtLastError";
  return dlsym(library, symbol) == own || dlsym(RTLD_DEFAULT, symbol) == own;
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status bind_function(
    library_handle& handle, bool with_hidden, std::string_view name, const host_callee& code,
    evidence_level minimum, std::source_location where, binding<host_callee>& made) {
  auto& library = static_cast<library_file&>(handle);
  auto& bound = *new bound_function(code, library, name);
  made = {&bound, shared<const resource>(&bound)};
  entry_match match;
  status outcome = find_entry(
      library.contents,
      {bound.label, bound.signature, entry_kind::host_function, 0, where, with_hidden}, match);
  if (with_hidden)
    outcome = check_hidden(library.contents, outcome, match.entry, {bound.label, where});
  if (!outcome.ok()) return outcome;
  made.evidence = match.evidence;
  if (match.evidence < minimum) {
    return refuse_evidence({bound.label, where}, library.contents.label, match.evidence, minimum,
                           "export the function with GANTRY_EXPORT");
  }

  outcome = open_library(library, where);
  if (!outcome.ok()) return outcome;
  bound.address =
      match.entry.hidden
          ? reinterpret_cast<any_function>(loaded_as(library.handle).bias + match.entry.address)
          : reinterpret_cast<any_function>(dlsym(library.handle, match.entry.symbol.c_str()));
  if (bound.address == nullptr) {
    return fail(errc::name_not_found, {bound.label, where}, {loader_error()});
  }
  bound.shares_runtime = can_reach_runtime(library.handle);
  if (match.entry.has_record) attach_export(bound, match.entry);
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END

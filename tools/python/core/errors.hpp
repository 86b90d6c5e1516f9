// The failures of loading and binding, as Python's exceptions.
#pragma once

#include <gantry/python.hpp>

namespace gantry_python {

using namespace gantry::detail;
using namespace gantry::detail::py;
using gantry::errc;
using gantry::evidence_level;
using gantry::status;

/// `gantry_cuda.SignatureError`, from the import on.
inline constinit PyObject* signature_error_class = nullptr;

[[noreturn]] inline void refuse_declaration(const subject& about, pieces reason) {
  throw refusal(fail(errc::signature_mismatch, about, reason), signature_error_class);
}

inline void replace(std::string& words, std::string_view from, std::string_view to) {
  if (const std::size_t at = words.find(from); at != std::string::npos) {
    words.replace(at, from.size(), to);
  }
}

/// The library's advice names C++ spellings, which become those of a declaration.
inline status in_python_terms(const status& failed) {
  const failure& why = status_access::of(failed);
  std::string reason = why.reason;
  replace(reason, "gantry::unverified", "unverified=True");
  replace(reason, "gantry::host", "HostIn or HostOut");
  replace(reason, "gantry::triton::folded<>", "folded()");
  const std::string_view opening = "gantry::passed_as<";
  if (const std::size_t at = reason.find(opening); at != std::string::npos) {
    reason.replace(reason.rfind('>', reason.find('\n', at)), 1, "\")");
    reason.replace(at, opening.size(), "passed_as(\"");
  }
  return fail(why.code, {why.kernel, {}, why.argument, why.parameter}, {reason}, why.cuda_code);
}

/// Raises the failure of a load or a bind, if there is one.
inline void require_bound(const status& outcome) {
  if (outcome.ok()) return;
  switch (outcome.code()) {
    case errc::unreadable_file:
    case errc::invalid_file:
    case errc::unreadable_code:
      throw refusal(outcome, PyExc_OSError);
    case errc::name_not_found:
    case errc::ambiguous_name:
    case errc::signature_mismatch:
    case errc::insufficient_evidence:
      throw refusal(in_python_terms(outcome), signature_error_class);
    default:
      throw refusal(outcome);
  }
}

}  // namespace gantry_python

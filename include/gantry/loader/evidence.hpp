// What a caller can demand of a binding.
#pragma once

#include <gantry/binary/entry.hpp>
#include <gantry/core/status.hpp>

GANTRY_DETAIL_BEGIN

/// As the third argument of `bind`, accepts code that says nothing of its parameters. Whatever it
/// does say is still compared.
GANTRY_DETAIL_LOCAL inline constexpr evidence_level unverified = evidence_level::none;

namespace detail {

/// `remedy` says how this kind of code could give more.
GANTRY_DETAIL_COLD inline status refuse_evidence(const subject& about, std::string_view file,
                                                 evidence_level found, evidence_level minimum,
                                                 std::string_view remedy) {
  return fail(errc::insufficient_evidence, about,
              {"'", file, "' gives evidence '", name_of(found), "' for this signature, but '",
               name_of(minimum), "' is needed; ", remedy, ", or pass ",
               found == evidence_level::none ? "gantry::unverified" : "a lower level"});
}

}  // namespace detail
GANTRY_DETAIL_END

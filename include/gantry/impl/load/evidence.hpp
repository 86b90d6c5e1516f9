// Refuses a binding that was compared by less than its caller demands.
#pragma once

#include <gantry/impl/binary/interface.hpp>

GANTRY_DETAIL_BEGIN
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

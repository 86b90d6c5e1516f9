// What a caller can demand of a binding.
#pragma once

#include <gantry/signature/description.hpp>

GANTRY_DETAIL_BEGIN

/// As the third argument of `bind`, accepts code that says nothing of its parameters. Whatever it
/// does say is still compared.
GANTRY_DETAIL_LOCAL inline constexpr evidence_level unverified = evidence_level::none;

GANTRY_DETAIL_END

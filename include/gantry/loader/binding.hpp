// What binding a signature to compiled code gives, and what a caller can demand of it.
#pragma once

#include <gantry/core/shared.hpp>
#include <gantry/signature/description.hpp>

GANTRY_DETAIL_BEGIN

/// As the third argument of `bind`, accepts code that says nothing of its parameters. Whatever it
/// does say is still compared.
inline constexpr evidence_level unverified = evidence_level::none;

namespace detail {

/// `Code` is a `kernel` or a `host_callee`.
template <class Code>
struct binding {
  const Code* code = nullptr;
  shared<const resource> owner;  ///< of `code`
  evidence_level evidence = evidence_level::none;
};

}  // namespace detail
GANTRY_DETAIL_END

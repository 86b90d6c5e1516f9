// Gives each field of a call an argument of its own, so that the checks of parameters serve it too.
#pragma once

#include <gantry/argument/attached.hpp>
#include <gantry/launcher/call.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Room for whichever argument a bare value becomes.
union argument_storage {
  argument_storage() {}  // NOLINT(modernize-use-equals-default): the members would delete it

  buffer_argument buffer;
  number_argument number;
  host_argument host;
};

/// Why the views of a value do not go with its fields.
struct view_fault {
  enum kind { none, other_element, read_only, no_length, too_wide, unused };

  kind what = none;
  int index = 0;  ///< of the field; for `unused`, of its owner
  const attached_view* view = nullptr;
};

/// Fills `flat` with the arguments of `signature.flattened()`. `rooms` has one for each field.
view_fault flatten(const signature_description& signature, void* const* arguments, bool is_kernel,
                   void** flat, argument_storage* rooms);

}  // namespace detail
GANTRY_DETAIL_END

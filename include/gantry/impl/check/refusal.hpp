// The words that the refusals of a call share.
#pragma once

#include <gantry/impl/driver/failure.hpp>
#include <gantry/launcher/call.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse(const call& made, errc code, pieces reason) {
  return fail(code, {made.name(), made.where}, reason);
}

/// The reason continues "argument 2 'dst' ". `index` counts from 0.
GANTRY_DETAIL_COLD inline status refuse_argument(const call& made, int index, errc code,
                                                 pieces reason) {
  const std::string_view parameter = made.signature.parameters[index].name;
  return fail(code, {made.name(), made.where, index + 1, parameter}, reason);
}

GANTRY_DETAIL_COLD inline status cuda_failure(const call& made, cuda_result failed) {
  return cuda_failure({made.name(), made.where}, failed);
}

GANTRY_DETAIL_COLD inline std::string address_text(std::uintptr_t address) {
  return text({reinterpret_cast<const void*>(address)});
}

GANTRY_DETAIL_COLD inline status refuse_misaligned(const call& made, int index,
                                                   std::uintptr_t address,
                                                   std::uintptr_t alignment) {
  return refuse_argument(made, index, errc::misaligned,
                         {"is at ", address_text(address), ", but must be aligned to ", alignment,
                          " bytes; the remainder is ", address % alignment});
}

/// A size for a message, which does not pass a saturated one off as exact.
GANTRY_DETAIL_COLD inline std::string size_text(std::int64_t size) {
  return text({size, size == too_large ? " or more" : ""});
}

}  // namespace detail
GANTRY_DETAIL_END

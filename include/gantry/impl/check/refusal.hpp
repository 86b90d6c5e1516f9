// The words that the refusals of a call share.
#pragma once

#include <gantry/impl/driver/failure.hpp>
#include <gantry/launcher/call.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse(const call& made, errc code, pieces reason) {
  return fail(code, {made.name(), made.where}, reason);
}

/// "field 'q'", or "field 'q[2]'". Empty for a parameter, and for a field that has no name.
GANTRY_DETAIL_COLD inline std::string field_text(std::string_view name, int index) {
  if (name.empty()) return {};
  return text({"field '", name, index < 0 ? std::string() : text({"[", index, "]"}), "'"});
}

GANTRY_DETAIL_COLD inline std::string field_text(const parameter_description& one) {
  return field_text(one.place.owner >= 0 ? one.name : "", one.place.index);
}

/// The reason continues "argument 2 'dst' ", or "argument 1 'p', field 'q' ". `index` counts from
/// 0.
GANTRY_DETAIL_COLD inline status refuse_argument(const call& made, int index, errc code,
                                                 pieces reason) {
  const parameter_description& parameter = made.signature.parameters[index];
  const int owner = parameter.place.owner >= 0 ? parameter.place.owner : index;
  std::string words = field_text(parameter);
  if (!words.empty()) words += ' ';
  append(words, reason);
  return fail(code, {made.name(), made.where, owner + 1, made.signature.parameters[owner].name},
              {words});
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

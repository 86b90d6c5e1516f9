// Checks an argument for a `host<>` parameter, before an extent or the callee reads through it.
#pragma once

#include <gantry/impl/check/number.hpp>
#include <gantry/launcher/usual.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_host_pointer(const call& made, int index) {
  const host_argument& given = made.host(index);
  if (given.address == 0) {
    return refuse_argument(made, index, errc::null_pointer,
                           {"is null; pass a host pointer, or declare it gantry::nullable"});
  }
  if (given.on_device) {
    return refuse_argument(made, index, errc::invalid_pointer,
                           {"is ", address_text(given.address),
                            ", which is device memory, but the function uses it on the host"});
  }
  const type_description& type = *made.signature.parameters[index].type->pointee;
  if (given.address % type.alignment != 0)
    return refuse_misaligned(made, index, given.address, type.alignment);
  const std::uint64_t bits = load_bits(reinterpret_cast<const void*>(given.address), type);
  return refuse_integer(made, index, integer_value(bits, type.kind));
}

}  // namespace detail
GANTRY_DETAIL_END

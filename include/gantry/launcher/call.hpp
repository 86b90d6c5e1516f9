// One call of a launcher as plain data, which is all that the checks see.
#pragma once

#include <gantry/argument/host_pointer.hpp>
#include <gantry/argument/number.hpp>
#include <gantry/driver/failure.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What is called. Its name is worked out only for a message or a recorder.
struct callee {
  std::string (*name)(const callee& self);
  /// Of loaded code: its file, hash and compiler, for the debugging modes. It lives as the code
  /// does.
  std::string_view (*origin)(const callee& self) = nullptr;
};

/// What `call::plain_on` holds besides a device's ordinal.
enum : int { any_device = -2, not_plain = -3 };

struct call {
  const callee& target;
  const signature_description& signature;
  /// One for each parameter: a `buffer_`, `number_` or `host_argument`, or the value itself.
  void* const* arguments;
  std::source_location where;
  /// The device on which the arguments are already known to be right; see shortcut.hpp.
  int plain_on = not_plain;

  std::string name() const { return target.name(target); }
  const buffer_argument& buffer(int index) const {
    return *static_cast<const buffer_argument*>(arguments[index]);
  }
  const host_argument& host(int index) const {
    return *static_cast<const host_argument*>(arguments[index]);
  }
  const number_argument& number(int index) const {
    return *static_cast<const number_argument*>(arguments[index]);
  }
};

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

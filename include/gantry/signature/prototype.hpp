// Compares types up to declared equivalence, and a descriptor with the prototype it describes.
#pragma once

#include <gantry/signature/soundness.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr int first_false(std::initializer_list<bool> all) {
  int index = 0;
  for (const bool holds : all) {
    if (!holds) return index;
    ++index;
  }
  return -1;
}

template <int Position, class Declared, class Actual>
struct differing_parameter {
  static_assert(std::is_same_v<Declared, Actual>,
                "gantry: the descriptor and the prototype disagree on this parameter's type; "
                "correct the descriptor, or state the prototype's type with passed_as<>");
};

/// True, or else one compile error.
template <class... Declared, class... Actual>
consteval bool matches_prototype(list<Declared...>, list<Actual...>) {
  constexpr int declared = sizeof...(Declared);
  constexpr int actual = sizeof...(Actual);
  if constexpr (declared != actual) {
    static_assert(declared == actual,
                  "gantry: the descriptor and the prototype differ in their number of parameters");
    return false;
  } else {
    constexpr int index = first_false({equivalent<Declared, Actual>...});
    if constexpr (index >= 0) {
      static_cast<void>(differing_parameter<index + 1, nth<index, list<Declared...>>,
                                            nth<index, list<Actual...>>>{});
    }
    return index < 0;
  }
}

template <class... P>
consteval bool has_host_parameter(list<P...>) {
  return ((P::what == role::host) || ...);
}

template <class... P>
consteval bool has_reference_parameter(list<P...>) {
  return (std::is_reference_v<typename P::type> || ...);
}

/// True if a kernel could have this signature, or else one compile error.
template <class Signature>
consteval bool is_kernel_signature() {
  using whole = parts_of<Signature>;
  constexpr bool for_kernel = std::is_void_v<typename whole::result> &&
                              whole::stream_position < 0 &&
                              !has_host_parameter(parameters_of<Signature>{});
  constexpr bool by_value = !has_reference_parameter(parameters_of<Signature>{});
  static_assert(for_kernel, "gantry: a kernel returns void, and takes no host<> or stream_slot");
  static_assert(by_value,
                "gantry: a kernel's reference parameter would refer to host memory; "
                "make it a value or a pointer");
  if constexpr (for_kernel && by_value) return is_sound<Signature>();
  return false;
}

}  // namespace detail
GANTRY_DETAIL_END

// Finds the first wrong argument of a call, and gives the one compile error for it.
#pragma once

#include <gantry/argument/verdict.hpp>
#include <source_location>

GANTRY_DETAIL_BEGIN
namespace detail {

/// `Given` is as deduced for a forwarding reference. A variable that is not const can never be a
/// constant, so it gets a sentence here instead of the compiler's "not a constant expression".
template <class Parameter, class Given>
consteval verdict verdict_at_call() {
  if constexpr (std::is_same_v<Given, long> && !has_own_slot<Parameter> &&
                is_buffer(Parameter::what)) {
    return verdict_of<Parameter, std::nullptr_t> == verdict::passes  // It may be `NULL`.
               ? verdict::if_constant
               : verdict::integer_for_pointer;
  }
  const verdict by_type = verdict_of<Parameter, Given>;
  const bool variable =
      std::is_lvalue_reference_v<Given> && !std::is_const_v<std::remove_reference_t<Given>>;
  return by_type == verdict::if_constant && variable ? verdict::needs_narrow : by_type;
}

template <class... Given>
consteval bool ends_with_location() {
  const bool is_location[] = {false,
                              std::is_same_v<std::remove_cvref_t<Given>, std::source_location>...};
  return is_location[sizeof...(Given)];
}

/// The parameter that takes a forwarded caller's line.
using location_parameter = unnamed<std::source_location>;

struct all_right {};
template <int Parameters, int Arguments>
struct wrong_count {};
template <int Position, class Parameter, class Given, verdict Why>
struct wrong_argument {};

/// Its return type says what is wrong, if anything.
template <class... Parameter, class... Given>
consteval auto diagnose(list<Parameter...>, list<Given...>) {
  constexpr int wanted = sizeof...(Parameter);
  constexpr int given = sizeof...(Given);
  if constexpr (given == wanted) {
    constexpr int index =
        first_false({verdict_at_call<reduced<Parameter>, Given>() <= verdict::if_constant...});
    if constexpr (index < 0) {
      return all_right{};
    } else {
      using parameter = nth<index, list<Parameter...>>;
      using argument = nth<index, list<Given...>>;
      return wrong_argument<index + 1, parameter, argument,
                            verdict_at_call<parameter, argument>()>{};
    }
  } else if constexpr (given == wanted + 1 && ends_with_location<Given...>()) {
    return diagnose(list<Parameter..., location_parameter>{}, list<Given...>{});
  } else {
    return wrong_count<wanted, given - (ends_with_location<Given...>() ? 1 : 0)>{};
  }
}

template <int Parameters, int Arguments>
void refuse_call(wrong_count<Parameters, Arguments>) {
  static_assert(Arguments == Parameters,
                "gantry: wrong number of arguments; default arguments must be spelled out");
}

template <int Argument, class Parameter, class Given, verdict Why>
void refuse_call(wrong_argument<Argument, Parameter, Given, Why>) {
  static_assert(Why != verdict::needs_narrow,
                "gantry: the parameter may not hold this number; pass its exact type, or "
                "gantry::narrow(value) to check it at launch");
  static_assert(Why != verdict::not_a_number, "gantry: this parameter takes a number");
  static_assert(Why != verdict::only_itself,
                "gantry: bool and enums match only themselves; cast the value if you mean it");
  static_assert(Why != verdict::other_type,
                "gantry: this argument does not convert to the parameter's type without loss");
  static_assert(Why != verdict::other_size,
                "gantry: nothing is converted for an untyped parameter; pass a value of exactly "
                "its size and kind");
  static_assert(Why != verdict::not_copyable,
                "gantry: this type is not trivially copyable, so it may own host memory; if its "
                "bytes are valid on the device, specialise gantry::passable_by_value");
  static_assert(Why != verdict::integer_for_pointer,
                "gantry: an integer is no pointer; pass a typed pointer, a view or nullptr");
  static_assert(Why != verdict::array_for_pointer,
                "gantry: an array is host memory; copy it to a device buffer, or pass &array[0] "
                "if it is __managed__");
  static_assert(Why != verdict::container_for_pointer,
                "gantry: a host container is no device buffer; copy it to one, or specialise "
                "gantry::buffer_traits if it holds device memory");
  static_assert(Why != verdict::not_a_buffer,
                "gantry: this parameter takes a device pointer or a view; to pass another type, "
                "specialise gantry::buffer_traits");
  static_assert(Why != verdict::void_for_typed,
                "gantry: void* does not say what it points to; cast it to the element type");
  static_assert(Why != verdict::other_element,
                "gantry: this buffer holds another element type than the parameter takes");
  static_assert(Why != verdict::loses_const,
                "gantry: this buffer is const or volatile, but the parameter is not");
  static_assert(Why != verdict::forbids_null,
                "gantry: this parameter may not be null; add gantry::nullable if it may");
  static_assert(Why != verdict::other_rank,
                "gantry: this tensor view has another rank than the parameter's shape");
  static_assert(Why != verdict::other_name,
                "gantry: this argument is named for another parameter; names need a descriptor, "
                "and arguments stay in its order");
  static_assert(Why != verdict::not_a_host_pointer,
                "gantry: this parameter takes a pointer to host memory, such as &variable");
  static_assert(Why != verdict::has_no_fields,
                "gantry: with_buffers needs a descriptor that gives this parameter field<>s");
  static_assert(Why != verdict::has_no_length,
                "gantry: a span or mdspan parameter takes a view that has its extents, such as a "
                "device_span or a tensor_view");
}

template <class... Parameter, class... Given>
consteval bool all_pass(list<Parameter...>, list<Given...>) {
  if constexpr (sizeof...(Parameter) == sizeof...(Given)) {
    return first_false({verdict_of<Parameter, Given> == verdict::passes...}) < 0;
  }
  return false;
}

}  // namespace detail
GANTRY_DETAIL_END

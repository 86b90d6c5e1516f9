// Decides, from types alone, whether an argument may be passed for a parameter.
#pragma once

#include <gantry/argument/attached.hpp>
#include <gantry/argument/host_pointer.hpp>
#include <gantry/argument/number.hpp>
#include <gantry/argument/wrappers.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// All after `if_constant` are refusals, and refusal.hpp has a sentence for each.
enum class verdict {
  passes,
  if_constant,
  needs_narrow,
  not_a_number,
  only_itself,
  other_type,
  other_size,
  not_copyable,
  integer_for_pointer,
  array_for_pointer,
  container_for_pointer,
  not_a_buffer,
  void_for_typed,
  other_element,
  loses_const,
  forbids_null,
  other_rank,
  other_name,
  not_a_host_pointer,
  has_no_fields,
  has_no_length,
};

template <class Parameter>
consteval int rank_of() {
  return declaration_of<Parameter>(typename Parameter::contracts{}).description.rank;
}

template <class Given, class Parameter>
concept adapted_when_told = requires {
  typename told_view<std::remove_pointer_t<typename Parameter::type>, rank_of<Parameter>(), Given>;
};

template <class Parameter, class Given>
consteval verdict judge_buffer() {
  using wanted = std::remove_pointer_t<typename Parameter::type>;
  if constexpr (adapted<Given>) {
    using traits = buffer_traits<std::remove_cv_t<Given>>;
    using made = decltype(traits::view(std::declval<Given&>()));
    return judge_buffer<Parameter, std::remove_reference_t<made>>();
  } else if constexpr (std::is_null_pointer_v<Given>) {
    constexpr declaration declared = declaration_of<Parameter>(typename Parameter::contracts{});
    return declared.description.nullable ? verdict::passes : verdict::forbids_null;
  } else if constexpr (std::is_array_v<Given>) {
    return verdict::array_for_pointer;
  } else if constexpr (std::is_integral_v<Given>) {
    return verdict::integer_for_pointer;
  } else if constexpr (has_elements<Given>) {
    using held = decltype(detail::elements_of(std::declval<Given&>()));
    using element = typename held::type;
    if (std::is_function_v<element>) return verdict::not_a_buffer;
    if (!same_elements<element, wanted>) {
      return std::is_void_v<element> ? verdict::void_for_typed : verdict::other_element;
    }
    if (!usable_as<element, wanted>) return verdict::loses_const;
    if constexpr (held::rank >= 0) {
      constexpr int rank = rank_of<Parameter>();
      if (rank >= 0 && rank != held::rank) return verdict::other_rank;
    }
    return verdict::passes;
  } else if constexpr (adapted_when_told<Given, Parameter>) {
    using made = told_view<wanted, rank_of<Parameter>(), Given>;
    return judge_buffer<Parameter, std::remove_reference_t<made>>();
  } else if constexpr (requires(Given& given) { given.begin(); }) {
    return verdict::container_for_pointer;
  } else {
    return verdict::not_a_buffer;
  }
}

template <class Parameter, class Given>
consteval verdict judge_host_pointer() {
  if constexpr (std::is_array_v<Given>) {
    return judge_buffer<Parameter, std::decay_t<Given>>();
  } else if constexpr (std::is_pointer_v<Given> || std::is_null_pointer_v<Given> ||
                       is_unchecked<std::remove_cv_t<Given>>) {
    return judge_buffer<Parameter, Given>();
  } else {
    return verdict::not_a_host_pointer;
  }
}

constexpr verdict judge_number(number_format from, number_format to) {
  if (from.kind == type_kind::boolean || from.kind == type_kind::enumeration) {
    return verdict::only_itself;
  }
  if (!is_number(from.kind)) return verdict::not_a_number;
  if (is_integer(from.kind)) {
    return is_integer(to.kind) && from.size <= to.size ? verdict::passes : verdict::if_constant;
  }
  if (is_integer(to.kind)) return verdict::needs_narrow;
  if (from == to || from.size < to.size) return verdict::passes;
  return to.size == 4 ? verdict::if_constant : verdict::needs_narrow;
}

template <class T>
inline constexpr bool is_narrowed = false;
template <class T>
inline constexpr bool is_narrowed<narrowed<T>> = true;

/// A struct or union that is not itself a number, as `__half` is.
template <class T>
concept record = (std::is_class_v<T> || std::is_union_v<T>) && !number_type<T>;

template <class Wanted, class Given>
consteval verdict judge_for_number() {
  if constexpr (is_narrowed<Given>) {
    const verdict bare = judge_for_number<Wanted, decltype(Given::value)>();
    return bare <= verdict::needs_narrow ? verdict::passes : bare;
  } else {
    const verdict bare = judge_number(format_of<Given>(), format_of<Wanted>());
    // Only a built-in number can be read at compile time.
    const bool readable = std::is_arithmetic_v<Given>;
    return bare == verdict::if_constant && !readable ? verdict::needs_narrow : bare;
  }
}

template <class Wanted, class Given>
consteval verdict judge_value() {
  using bare = std::remove_cv_t<Given>;
  if constexpr (number_type<Wanted>) {
    return judge_for_number<Wanted, bare>();
  } else if constexpr (record<Wanted>) {
    if (!passable_by_value<Wanted>::value) return verdict::not_copyable;
    if (!std::is_convertible_v<Given&, const Wanted&>) return verdict::other_type;
    // Braces refuse a lossy conversion on the way into a constructor such as dim3(unsigned).
    const bool lossy = std::is_arithmetic_v<bare> && !requires(Given& given) { Wanted{given}; };
    return lossy ? verdict::other_type : verdict::passes;
  } else if constexpr (std::is_pointer_v<Wanted>) {
    const bool fits = std::is_convertible_v<Given&, Wanted> && !std::is_array_v<Given>;
    return fits ? verdict::passes : verdict::other_type;
  } else {
    const verdict otherwise = by_copy<Wanted> ? verdict::only_itself : verdict::other_type;
    return std::is_same_v<bare, Wanted> ? verdict::passes : otherwise;
  }
}

/// A view, for a parameter that is a span or an mdspan.
template <class Span, class Given>
consteval verdict judge_for_span() {
  const verdict as_buffer = judge_buffer<implied_parameter<Span>, Given>();
  if constexpr (std::is_class_v<Given> && has_elements<Given>) {
    const bool is_tensor = decltype(detail::elements_of(std::declval<Given&>()))::rank >= 0;
    const bool is_enough =
        rank_of<implied_parameter<Span>>() <= 1 && requires(Given& given) { given.size(); };
    if (as_buffer == verdict::passes && !is_tensor && !is_enough) return verdict::has_no_length;
  }
  if (as_buffer == verdict::passes && !std::is_class_v<Given>) return verdict::has_no_length;
  return as_buffer == verdict::not_a_buffer ? verdict::other_type : as_buffer;
}

template <class Span, class Given>
concept made_from_view = (span_type<Span> || (mdspan_type<Span> && has_view_layout<Span>)) &&
                         !std::is_convertible_v<Given&, const Span&>;

/// A parameter that judges and converts its arguments itself, as an untyped one does.
template <class Parameter>
concept has_own_slot = requires { typename Parameter::detail_slot; };

/// `Given` is no reference, and keeps its const.
template <class Parameter, class Given>
consteval verdict judge() {
  if constexpr (is_named<Given>) {
    if (Given::name() != Parameter::name() || Given::name().empty()) return verdict::other_name;
    using inner = decltype((std::declval<Given&>().value));
    return judge<Parameter, std::remove_reference_t<inner>>();
  } else if constexpr (has_own_slot<Parameter>) {
    return Parameter::template detail_judge<Given>();
  } else if constexpr (is_buffer(Parameter::what)) {
    return judge_buffer<Parameter, Given>();
  } else if constexpr (Parameter::what == role::host) {
    return judge_host_pointer<Parameter, Given>();
  } else if constexpr (carries_views<Given>) {
    using value = std::remove_reference_t<decltype(std::declval<Given&>().detail_value())>;
    if (!std::is_convertible_v<value*, const typename Parameter::type*>) return verdict::other_type;
    return has_fields<Parameter> ? judge_value<typename Parameter::type, value>()
                                 : verdict::has_no_fields;
  } else if constexpr (has_fields<Parameter> && made_from_view<typename Parameter::type, Given>) {
    return judge_for_span<typename Parameter::type, Given>();
  } else {
    return judge_value<typename Parameter::type, Given>();
  }
}

template <class Parameter, class Given>
inline constexpr verdict verdict_of = judge<Parameter, std::remove_reference_t<Given>>();

/// Stands for any shape of this rank, or for none.
template <int Rank>
struct of_rank {
  static consteval contract detail_contract() { return {contract_kind::shape, 0, 0, Rank}; }
};

template <class Parameter>
consteval auto reduce() {
  if constexpr (has_own_slot<Parameter> || Parameter::contracts::size == 0) {
    return std::type_identity<Parameter>{};
  } else if constexpr (is_buffer(Parameter::what)) {
    // A launcher's type may be used before its elements are defined. Asking for their size here
    // would leave it unknown for the rest of the file, so the contracts are read without them.
    using untyped = parameter<Parameter::what, "", void*>;
    constexpr declaration declared = declaration_of<untyped>(typename Parameter::contracts{});
    using rank = of_rank<declared.description.rank>;
    if constexpr (declared.description.nullable) {
      return std::type_identity<typename Parameter::template with_contracts<rank, nullable>>{};
    } else {
      return std::type_identity<typename Parameter::template with_contracts<rank>>{};
    }
  } else if constexpr (number_type<typename Parameter::type>) {
    return std::type_identity<typename Parameter::template with_contracts<>>{};
  } else {
    return std::type_identity<Parameter>{};
  }
}

/// The parameter with only the contracts that a verdict reads. Kernels then share their slots and
/// verdicts, which are much of the time that a launch takes to compile.
template <class Parameter>
using reduced = typename decltype(reduce<Parameter>())::type;

}  // namespace detail
GANTRY_DETAIL_END

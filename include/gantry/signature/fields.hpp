// Fields: the members of a struct parameter that are checked as if they were parameters, and the
// buffer that a span or a tensor map stands for.
#pragma once

#include <gantry/signature/declaration.hpp>
#include <gantry/signature/elements.hpp>
#include <gantry/signature/spans.hpp>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Lets a constant expression compare the address of a member with those of the struct's bytes.
template <class Struct>
union probe {
  constexpr probe() : bytes{} {}
  constexpr ~probe() {}

  char bytes[sizeof(Struct)];
  Struct value;
};

/// `offsetof`, for a path of pointers to members. Only a packed struct needs the second search.
template <class Struct, auto... Path>
consteval int offset_of(std::size_t alignment) {
  const probe<Struct> room;
  // Under nvcc, only this kind of cast takes the address of a `__restrict__` pointer.
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast)
  const auto* member = (const void*)__builtin_addressof((room.value.*....*Path));
  for (const std::size_t step : {alignment, std::size_t{1}}) {
    for (std::size_t at = 0; at < sizeof(Struct); at += step) {
      if (member == room.bytes + at) return static_cast<int>(at);
    }
  }
  return 0;
}

/// Such as `std::array`: it holds its elements and nothing else.
template <class T>
concept array_like = std::is_aggregate_v<T> && requires(T& all) {
  requires T {}
  .size() * sizeof(all[0]) == sizeof(T);
};

/// Looks through arrays.
template <class Member>
consteval auto innermost() {
  if constexpr (std::is_array_v<Member>) {
    return innermost<std::remove_extent_t<Member>>();
  } else if constexpr (array_like<Member>) {
    return innermost<std::remove_reference_t<decltype(std::declval<Member&>()[0])>>();
  } else {
    return std::type_identity<Member>{};
  }
}

/// The member may hide the element type as `void`, and need not be const.
template <class Declared, class Element>
consteval bool can_point_to(Element*) {
  return (std::is_void_v<Element> || same_elements<Element, Declared>) &&
         (std::is_const_v<Declared> || !std::is_const_v<Element>);
}

/// What a `field` adds to a signature: `count` declarations, one for each element of an array.
struct field_run {
  declaration first;
  int count = 1;
};

template <class Struct, class Parameter, auto... Path>
consteval field_run run_of() {
  field_run made = {declaration_of<Parameter>(typename Parameter::contracts{})};
  using type = typename Parameter::type;
  parameter_description& described = made.first.description;
  made.first.expect(Parameter::what != role::host && !described.has(contract_kind::field) &&
                        !described.has(contract_kind::passed_as),
                    flaw::bad_field);
  if constexpr (is_buffer(Parameter::what) && !std::is_void_v<std::remove_pointer_t<type>>) {
    described.place.element = &type_of<canonical<std::remove_pointer_t<type>>>;
  }
  if constexpr (sizeof...(Path) == 0) {
    described.name = {};
    made.first.expect(is_buffer(Parameter::what) && stands_for_buffer<Struct>, flaw::bad_path);
    if constexpr (any_span<Struct>) {
      typename Struct::element_type* const first = nullptr;
      made.first.expect(can_point_to<std::remove_pointer_t<type>>(first), flaw::other_member_type);
    }
  } else if constexpr (!requires(Struct& whole) { (whole.*....*Path); }) {
    made.first.expect(false, flaw::bad_path);
  } else {
    using member = std::remove_reference_t<decltype((std::declval<Struct&>().*....*Path))>;
    using one = typename decltype(innermost<member>())::type;
    described.place.offset = offset_of<Struct, Path...>(alignof(member));
    if constexpr (!is_buffer(Parameter::what)) {
      made.first.expect(std::is_same_v<canonical<member>, canonical<type>>,
                        flaw::other_member_type);
    } else if constexpr (requires { can_point_to<void>(one{}); }) {
      made.first.expect(can_point_to<std::remove_pointer_t<type>>(one{}), flaw::other_member_type);
      made.count = sizeof(member) / sizeof(void*);  // NOLINT(bugprone-sizeof-expression)
      if (!std::is_same_v<member, one>) described.place.index = 0;
    } else {
      made.first.expect(false, flaw::other_member_type);
    }
  }
  return made;
}

}  // namespace detail

/// A contract of a `scalar`: the member that this path reaches is the given parameter. With no
/// path, it describes the buffer that a span, an mdspan or a tensor map stands for.
template <class Parameter, auto... Path>
struct GANTRY_DETAIL_VISIBLE field : detail::number_tag<detail::contract_kind::field> {
  using detail_parameter = Parameter;

  template <class Struct>
  static consteval detail::field_run detail_run() {
    if constexpr (detail::parameter_entry<Parameter> && detail::complete<Struct>) {
      return detail::run_of<Struct, Parameter, Path...>();
    } else {
      return {{.description = {}, .first_flaw = detail::flaw::bad_field}};
    }
  }
};

namespace detail {

/// The field that a span or a tensor map has by its type, beside any that its descriptor gives.
template <class Parameter>
struct implied_field : field<Parameter> {
  template <class Struct>
  static consteval field_run detail_run() {
    field_run made = run_of<Struct, Parameter>();
    made.first.description.place.is_implied = true;
    return made;
  }
};

template <class Contract>
using if_field =
    std::conditional_t<requires { typename Contract::detail_parameter; }, list<Contract>, list<>>;

template <class T, class... Contracts>
consteval auto find_fields(list<Contracts...>) {
  using declared = decltype((list<>{} + ... + if_field<Contracts>{}));
  if constexpr (stands_for_buffer<T>) {
    return decltype(list<implied_field<implied_parameter<T>>>{} + declared{}){};
  } else {
    return declared{};
  }
}

template <class Parameter>
struct field_list {
  using type = list<>;
};
template <class Parameter>
  requires std::is_class_v<typename Parameter::type> || std::is_union_v<typename Parameter::type>
struct field_list<Parameter> {
  using type = decltype(find_fields<typename Parameter::type>(typename Parameter::contracts{}));
};

/// A host function's span is of host memory, and is passed as any struct is, unless it has a field.
template <class Parameter>
struct host_span : Parameter {};
template <class Parameter>
struct field_list<host_span<Parameter>> {
  using type = list<>;
};

template <class Parameter>
using fields_of = typename field_list<Parameter>::type;

template <class Parameter>
concept has_fields = fields_of<Parameter>::size != 0;

/// The parameters as a host function's caller passes them.
template <class... P>
auto for_host(list<P...>) -> list<
    std::conditional_t<any_span<typename P::type> && fields_of<P>::size == 1, host_span<P>, P>...>;

}  // namespace detail

GANTRY_DETAIL_END

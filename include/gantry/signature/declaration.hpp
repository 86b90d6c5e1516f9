// Reads one parameter's tags into a struct, noting the first mistake among them.
#pragma once

#include <gantry/core/arithmetic.hpp>
#include <gantry/signature/signature.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What can be wrong with a descriptor in itself. describe.hpp has a sentence for each.
enum class flaw {
  none,
  bad_name,
  repeated_name,
  const_output,
  unknown_contract,
  repeated_contract,
  needs_buffer,
  needs_integer,
  bad_alignment,
  bad_bounds,
  bad_passed_as,
  bad_rank,
  bad_extent,
  name_is_no_integer,
  lone_dimension,
  too_many_names,
  too_long,
  bad_condition,
  bad_axes,
  repeated_entry,
  bad_field,
  bad_path,
  other_member_type,
  too_many_fields,
};

/// A parameter whose extents are still text.
struct declaration {
  parameter_description description;
  contract shape = {.rank = -1};
  contract strides = {.rank = -1};
  const char* bytes = nullptr;
  flaw first_flaw = flaw::none;
  int written_at = 0;  ///< its place among the parameters and then the fields, as they were written

  constexpr void expect(bool holds, flaw otherwise) {
    if (!holds && first_flaw == flaw::none) first_flaw = otherwise;
  }
};

/// Allows a contract once, and only on the kind of parameter that it is about.
constexpr void add_contract(declaration& to, contract_kind kind) {
  const role what = to.description.what;
  const type_description& type = *to.description.type;
  if (kind == contract_kind::field) {
    to.expect(what == role::scalar && type.kind == type_kind::opaque, flaw::bad_field);
    to.description.contracts &= ~bit_of(kind);  // It may be repeated.
  } else if (kind == contract_kind::multiple_of || kind == contract_kind::in_range) {
    to.expect(is_integer(what == role::host ? type.pointee->kind : type.kind), flaw::needs_integer);
  } else if (kind == contract_kind::folded_integer) {
    to.expect(is_integer(type.kind), flaw::needs_integer);
  } else if (kind == contract_kind::nullable) {
    to.expect(what != role::scalar, flaw::needs_buffer);
  } else if (kind != contract_kind::passed_as) {
    to.expect(kind != contract_kind::unknown, flaw::unknown_contract);
    to.expect(is_buffer(what), flaw::needs_buffer);
  }
  to.expect((to.description.contracts & bit_of(kind)) == 0, flaw::repeated_contract);
  to.description.contracts |= bit_of(kind);
}

constexpr void declare(declaration& to, const contract& tag) {
  add_contract(to, tag.kind);
  to.expect(tag.rank <= max_rank, flaw::bad_rank);
  if (to.first_flaw != flaw::none) return;
  parameter_description& parameter = to.description;
  switch (tag.kind) {
    case contract_kind::shape:
      to.shape = tag;
      break;
    case contract_kind::strides:
      to.strides = tag;
      break;
    case contract_kind::bytes:
      to.bytes = tag.extents[0];
      break;
    case contract_kind::nullable:
      parameter.nullable = true;
      break;
    case contract_kind::index32:
      parameter.index32 = true;
      break;
    case contract_kind::slack:
      parameter.slack = static_cast<std::uint32_t>(tag.first);
      break;
    case contract_kind::aligned:
      to.expect(tag.first > 0 && tag.first <= UINT32_MAX &&
                    is_power_of_two(static_cast<std::uint64_t>(tag.first)),
                flaw::bad_alignment);
      if (tag.first > parameter.alignment) {
        parameter.alignment = static_cast<std::uint32_t>(tag.first);
      }
      break;
    case contract_kind::multiple_of:
      to.expect(tag.first > 0, flaw::bad_bounds);
      parameter.multiple_of = static_cast<std::uint64_t>(tag.first);
      break;
    case contract_kind::in_range:
      to.expect(tag.first <= tag.second, flaw::bad_bounds);
      parameter.has_range = true;
      parameter.lowest = tag.first;
      parameter.highest = tag.second;
      break;
    case contract_kind::passed_as:
      to.expect(parameter.passed_as->size == parameter.type->size &&
                    is_real(parameter.passed_as->kind) == is_real(parameter.type->kind),
                flaw::bad_passed_as);
      break;
    case contract_kind::folded_null:
    case contract_kind::folded_integer:
      parameter.nullable = tag.kind == contract_kind::folded_null;
      parameter.may_be_folded = true;
      parameter.folded_bits = static_cast<std::uint64_t>(tag.first);
      break;
    default:
      break;
  }
}

/// The last step, after every contract is declared.
constexpr void settle_rank(declaration& to) {
  const bool has_both = to.shape.rank >= 0 && to.strides.rank >= 0;
  to.expect(!has_both || to.shape.rank == to.strides.rank, flaw::bad_rank);
  to.description.rank = to.shape.rank >= 0 ? to.shape.rank : to.strides.rank;
}

template <class Tag>
consteval contract contract_of() {
  if constexpr (requires { Tag::detail_contract(); }) return Tag::detail_contract();
  return {};
}

template <class Parameter, class... Contracts>
consteval declaration declaration_of(list<Contracts...>) {
  using type = typename Parameter::type;
  declaration made;
  parameter_description& parameter = made.description;
  parameter.what = Parameter::what;
  parameter.name = Parameter::name();
  parameter.type = &type_of<type>;
  parameter.passed_as = &type_of<typename Parameter::callee_type>;
  if constexpr (is_buffer(Parameter::what)) {
    using element = std::remove_pointer_t<type>;
    constexpr bool written = Parameter::what == role::out || Parameter::what == role::inout;
    made.expect(!written || !std::is_const_v<element>, flaw::const_output);
    parameter.alignment = alignment_of<element>();
    parameter.nullable = Parameter::what == role::pointer;
  }
  (declare(made, contract_of<Contracts>()), ...);
  settle_rank(made);
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END

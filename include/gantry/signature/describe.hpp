// Reduces a function type or a descriptor to its `signature_description`.
#pragma once

#include <gantry/core/arithmetic.hpp>
#include <gantry/signature/extent_parser.hpp>
#include <gantry/signature/fields.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class T, int Size>
struct table {
  static constexpr int size = Size;
  T at[Size > 0 ? std::size_t{Size} : 1] = {};
};

template <class Parameter, class... Field>
consteval int count_fields(list<Field...>) {
  return (Field::template detail_run<typename Parameter::type>().count + ... + 0);
}

/// Appends the fields of the parameter at `owner`. `written` counts them as they were written.
template <class Parameter, class... Field>
consteval void declare_fields(list<Field...>, int owner, declaration*& out, int& written) {
  for (const field_run& run : std::initializer_list<field_run>{
           Field::template detail_run<typename Parameter::type>()...}) {
    for (int i = 0; i < run.count; ++i) {
      *out = run.first;
      out->written_at = written;
      field_place& place = (out++)->description.place;
      place.owner = owner;
      place.offset += i * static_cast<int>(sizeof(void*));
      place.index += i;
    }
    ++written;
  }
}

template <class... P>
consteval auto declare_all(list<P...>) {
  constexpr int count = sizeof...(P);
  if constexpr ((has_fields<P> || ...)) {
    constexpr int total = (count_fields<P>(fields_of<P>{}) + ... + count);
    table<declaration, total> made = {{declaration_of<P>(typename P::contracts{})...}};
    declaration* next = made.at + count;
    int owner = 0;
    int written = count;
    (declare_fields<P>(fields_of<P>{}, owner++, next, written), ...);
    made.at[count].expect(total <= max_with_fields, flaw::too_many_fields);
    return made;
  } else {
    return table<declaration, count>{{declaration_of<P>(typename P::contracts{})...}};
  }
}

/// The parameters, and then their fields.
template <class Parameters>
inline constexpr auto declarations_of = declare_all(Parameters{});

template <class Entries>
inline constexpr table<contract, 0> entries_of = {};
template <class... E>
inline constexpr table<contract, sizeof...(E)> entries_of<list<E...>> = {{E::detail_entry()...}};

template <class Signature, class P = parameters_of<Signature>,
          class E = typename parts_of<Signature>::entries>
inline constexpr signature_text text_of = {declarations_of<P>.at, declarations_of<P>.size,
                                           entries_of<E>.at, E::size, is_descriptor<Signature>};

template <int Extents, int Dimensions, int Demands>
struct parsed_extents {
  table<extent, Extents> extents;
  table<dimension, Dimensions> dimensions;
  table<demand, Demands> demands;
  int dimension_count = 0;
  int demand_count = 0;
  flaw first_flaw = flaw::none;
  int flawed = 0;

  constexpr explicit parsed_extents(const signature_text& source) {
    table<int, Dimensions> uses, first_users;
    dimension_table found(source.all, source.count, dimensions.at, uses.at, Dimensions);
    const extent_parser parser(source, found, first_users.at, extents.at, demands.at);
    dimension_count = found.size;
    demand_count = parser.demand_count;
    first_flaw = found.first_flaw;
    flawed = parser.flawed;
  }
};

template <class Signature>
inline constexpr parsed_extents<text_of<Signature>.extent_room(),
                                text_of<Signature>.dimension_room(),
                                text_of<Signature>.demand_room()>
    extents_of{text_of<Signature>};

/// Multiplies a dense shape out, so that a launch has one product to evaluate.
constexpr void set_volume(parameter_description& parameter) {
  if (!is_buffer(parameter.what) || is_set(parameter.strides)) return;
  extent volume = {parameter.rank < 0 ? 0 : 1};
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const extent& next = parameter.shape[axis];
    if (volume.factor_count + next.factor_count > max_factors) return;
    volume.coefficient = saturated_product(volume.coefficient, next.any ? 0 : next.coefficient);
    for (int i = 0; i < next.factor_count; ++i) {
      volume.factors[volume.factor_count++] = next.factors[i];
    }
  }
  parameter.volume = volume;
  parameter.has_volume = true;
}

/// Works out all that follows from a description's tables.
constexpr signature_description completed(signature_description made) {
  while (made.first_value < made.parameter_count &&
         is_buffer(made.parameters[made.first_value].what)) {
    ++made.first_value;
  }
  for (int i = 0; i < made.dimension_count; ++i) {
    const dimension& one = made.dimensions[i];
    made.has_free_dimensions |= one.is_free();
    made.has_formulas |= has_operands(one.op);
    made.names_config |= one.op == operation::axis;
  }
  bool is_extended =
      made.field_count != 0 || made.demand_count != 0 || made.has_formulas || made.names_config;
  for (int i = 0; i < made.parameter_count; ++i)
    is_extended |= made.parameters[i].has(contract_kind::no_alias);
  if (is_extended) made.extension = extended;
  return made;
}

/// A parameter's description, pointing to its extents. Those begin at `next`, which moves past
/// them.
constexpr parameter_description with_linked_extents(const declaration& declared,
                                                    const extent*& next) {
  parameter_description parameter = declared.description;
  if (declared.first_flaw != flaw::none) return parameter;
  if (parameter.rank >= 0) parameter.shape = next;
  if (declared.strides.rank >= 0) parameter.strides = next + parameter.rank;
  next += extent_count(declared);
  if (is_set(declared.bytes)) parameter.bytes = next - 1;
  set_volume(parameter);
  return parameter;
}

template <int Count>
constexpr table<parameter_description, Count> link_extents(const declaration* all,
                                                           const extent* next) {
  table<parameter_description, Count> made;
  for (parameter_description& parameter : made.at) parameter = with_linked_extents(*all++, next);
  return made;
}

template <class... Field>
consteval std::uint64_t seen_in_fields(std::uint64_t digits, list<Field...>) {
  ((digits = 5 * digits + seen_here<typename Field::detail_parameter::type>()), ...);
  return digits;
}

/// The `seen_here` of the parameters and their fields, as one number.
template <class... P>
consteval std::uint64_t sized_here(list<P...>) {
  std::uint64_t digits = 0;
  ((digits = seen_in_fields(5 * digits + seen_here<typename P::type>(), fields_of<P>{})), ...);
  return digits;
}

template <class Signature, class P = parameters_of<Signature>, std::uint64_t = sized_here(P{})>
inline constexpr auto parameter_table_of =
    link_extents<declarations_of<P>.size>(declarations_of<P>.at, extents_of<Signature>.extents.at);

/// The description of a function type or a descriptor. `is_sound` reports a flawed one.
template <class Signature, std::uint64_t = sized_here(parameters_of<Signature>{})>
inline constexpr signature_description description_of =
    completed({.parameters = parameter_table_of<Signature>.at,
               .dimensions = extents_of<Signature>.dimensions.at,
               .parameter_count = parameters_of<Signature>::size,
               .dimension_count = extents_of<Signature>.dimension_count,
               .stream_position = parts_of<Signature>::stream_position,
               .result = &type_of<typename parts_of<Signature>::result>,
               .field_count = parameter_table_of<Signature>.size - parameters_of<Signature>::size,
               .demand_count = extents_of<Signature>.demand_count,
               .demands = extents_of<Signature>.demands.at});

}  // namespace detail
GANTRY_DETAIL_END

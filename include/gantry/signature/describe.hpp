// Reduces a function type or a descriptor to its `signature_description`, or says what is wrong
// with it.
#pragma once

#include <gantry/core/arithmetic.hpp>
#include <gantry/signature/extent_parser.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class T, int Size>
struct table {
  T at[Size > 0 ? std::size_t{Size} : 1] = {};
};

template <class Parameters>
inline constexpr table<declaration, 0> declarations_of = {};
template <class... P>
inline constexpr table<declaration, sizeof...(P)> declarations_of<list<P...>> = {
    {declaration_of<P>(typename P::contracts{})...}};

constexpr int total_extents(const declaration* all, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += extent_count(all[i]);
  return total;
}

/// Each parameter with extents may bring new names, so their count is bounded by the extents'.
template <int Extents>
struct parsed_extents {
  table<extent, Extents> extents;
  table<dimension,
        (Extents * max_factors < max_dimensions ? Extents * max_factors : max_dimensions)>
      dimensions;
  int dimension_count = 0;
  bool has_free_dimensions = false;
  flaw first_flaw = flaw::none;
  int flawed_parameter = 0;

  constexpr parsed_extents(const declaration* all, int count, bool named) {
    const extent_parser parser(all, count, named, extents.at);
    for (; dimension_count < parser.dimension_count; ++dimension_count) {
      dimensions.at[dimension_count] = parser.dimensions[dimension_count];
      if (parser.dimensions[dimension_count].parameter < 0) has_free_dimensions = true;
    }
    first_flaw = parser.first_flaw;
    flawed_parameter = parser.flawed_parameter;
  }
};

template <class Signature, class P = parameters_of<Signature>>
inline constexpr parsed_extents<total_extents(declarations_of<P>.at, P::size)> extents_of(
    declarations_of<P>.at, P::size, is_descriptor<Signature>);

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

constexpr int first_value(const parameter_description* all, int count) {
  int index = 0;
  while (index < count && is_buffer(all[index].what)) ++index;
  return index;
}

template <int Count>
constexpr table<parameter_description, Count> link_extents(const declaration* all,
                                                           const extent* next) {
  table<parameter_description, Count> made;
  int index = 0;
  for (parameter_description& parameter : made.at) {
    const declaration& declared = all[index++];
    parameter = declared.description;
    if (parameter.rank >= 0) parameter.shape = next;
    if (declared.strides.rank >= 0) parameter.strides = next + parameter.rank;
    next += extent_count(declared);
    if (is_set(declared.bytes)) parameter.bytes = next - 1;
    set_volume(parameter);
  }
  return made;
}

/// The parameters' `is_sized_here`, as one number.
template <class... P>
consteval std::uint64_t sized_here(list<P...>) {
  std::uint64_t digits = 0;
  ((digits = 3 * digits + (is_sized_here<typename P::type>() ? 0 : 1)), ...);
  return digits;
}

template <class Signature, class P = parameters_of<Signature>, std::uint64_t = sized_here(P{})>
inline constexpr table<parameter_description, P::size> parameter_table_of =
    link_extents<P::size>(declarations_of<P>.at, extents_of<Signature>.extents.at);

/// The description of a function type or a descriptor. `is_sound` reports a flawed one.
template <class Signature, std::uint64_t = sized_here(parameters_of<Signature>{})>
inline constexpr signature_description description_of = {
    .parameters = parameter_table_of<Signature>.at,
    .dimensions = extents_of<Signature>.dimensions.at,
    .parameter_count = parameters_of<Signature>::size,
    .dimension_count = extents_of<Signature>.dimension_count,
    .first_value = first_value(parameter_table_of<Signature>.at, parameters_of<Signature>::size),
    .has_free_dimensions = extents_of<Signature>.has_free_dimensions,
    .stream_position = parts_of<Signature>::stream_position,
    .result = &type_of<typename parts_of<Signature>::result>};

template <int Position, class Parameter, flaw Flaw>
struct flawed_parameter {
  static_assert(Flaw != flaw::bad_name, "gantry: a parameter's name must be an identifier");
  static_assert(Flaw != flaw::repeated_name, "gantry: two parameters have this name");
  static_assert(Flaw != flaw::const_output, "gantry: a written buffer cannot be const; use in<>");
  static_assert(Flaw != flaw::unknown_contract,
                "gantry: only contracts, such as shape<> or nullable, may follow the type");
  static_assert(Flaw != flaw::repeated_contract, "gantry: this parameter has a contract twice");
  static_assert(Flaw != flaw::needs_buffer, "gantry: this contract applies only to buffers");
  static_assert(Flaw != flaw::needs_integer,
                "gantry: multiple_of, in_range and folded<N> apply only to integer scalars");
  static_assert(Flaw != flaw::bad_alignment, "gantry: aligned<> needs a power of two");
  static_assert(Flaw != flaw::bad_bounds, "gantry: no value can meet this multiple_of or in_range");
  static_assert(Flaw != flaw::bad_passed_as,
                "gantry: passed_as<> converts nothing; it needs a type of the same size and kind");
  static_assert(Flaw != flaw::bad_rank,
                "gantry: shape and strides must have the same rank, of at most 8");
  static_assert(Flaw != flaw::bad_extent,
                "gantry: an extent is a number, a name, a product such as 8*n, or _ for any");
  static_assert(Flaw != flaw::name_is_no_integer,
                "gantry: an extent of this parameter names a parameter that is no integer");
  static_assert(Flaw != flaw::lone_dimension,
                "gantry: an extent of this parameter uses a name that appears nowhere else; "
                "correct the typo, or write _ for any");
  static_assert(Flaw != flaw::too_many_names,
                "gantry: at most 6 names fit in a product, and 64 in a signature");
};

/// True, or else one compile error.
template <class Signature>
consteval bool is_sound() {
  constexpr auto& parsed = extents_of<Signature>;
  if constexpr (!parts_of<Signature>::well_formed) {
    static_assert(parts_of<Signature>::well_formed,
                  "gantry: a signature is a function type, or gantry::signature<> of parameters "
                  "with at most one stream_slot and one returns<>");
  } else if constexpr (parsed.first_flaw != flaw::none) {
    constexpr int index = parsed.flawed_parameter;
    static_cast<void>(
        flawed_parameter<index + 1, nth<index, parameters_of<Signature>>, parsed.first_flaw>{});
  }
  return parts_of<Signature>::well_formed && parsed.first_flaw == flaw::none;
}

}  // namespace detail
GANTRY_DETAIL_END

// Gives the one compile error for a descriptor that is wrong in itself.
#pragma once

#include <gantry/signature/describe.hpp>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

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
                "gantry: an extent is _ for any, or a formula of numbers, names, + - * / %, "
                "parentheses, cdiv, round_up, min and max");
  static_assert(Flaw != flaw::name_is_no_integer,
                "gantry: an extent here names a parameter that is no integer");
  static_assert(Flaw != flaw::lone_dimension,
                "gantry: an extent here uses a name that appears nowhere else; "
                "correct the typo, or write _ for any");
  static_assert(Flaw != flaw::too_many_names,
                "gantry: at most 6 names fit in a product, and 255 names and steps in a signature");
  static_assert(Flaw != flaw::too_long,
                "gantry: a formula has at most 256 characters, nested at most 16 deep");
  static_assert(Flaw != flaw::bad_condition,
                "gantry: expects<> takes comparisons, bools and buffers, joined by &&, || and !");
  static_assert(Flaw != flaw::bad_axes, "gantry: grid_is and block_is take one to three extents");
  static_assert(Flaw != flaw::repeated_entry, "gantry: the signature has this entry twice");
  static_assert(Flaw != flaw::bad_field,
                "gantry: a field belongs to a scalar<> of struct type, and is an in<>, out<>, "
                "inout<> or scalar<> with no field or passed_as of its own");
  static_assert(Flaw != flaw::bad_path,
                "gantry: a field needs pointers to members that lead from the struct to it");
  static_assert(Flaw != flaw::other_member_type,
                "gantry: the member has another type than this field, or is const and written");
  static_assert(Flaw != flaw::too_many_fields,
                "gantry: a signature has at most 512 parameters and fields");
};

template <class... P, class Entries>
auto all_written(list<P...>, Entries)
    -> decltype((list<P...>{} + ... + fields_of<P>{}) + Entries{});

/// The index in `all_written` of what is flawed, and the position that a message gives it: of the
/// parameter that it is or belongs to, or 0 for any other entry.
template <class Signature>
consteval std::pair<int, int> find_flawed(int written) {
  constexpr int count = text_of<Signature>.count;
  constexpr int flawed = extents_of<Signature>.flawed;
  if constexpr (flawed >= count) {
    return {written - text_of<Signature>.entry_count + flawed - count, 0};
  } else {
    const declaration& found = declarations_of<parameters_of<Signature>>.at[flawed];
    const int owner = found.description.place.owner;
    return {owner < 0 ? flawed : found.written_at, (owner < 0 ? flawed : owner) + 1};
  }
}

/// True, or else one compile error.
template <class Signature>
consteval bool is_sound() {
  constexpr auto& parsed = extents_of<Signature>;
  if constexpr (!parts_of<Signature>::well_formed) {
    static_assert(parts_of<Signature>::well_formed,
                  "gantry: a signature is a function type, or gantry::signature<> of parameters "
                  "with at most one stream_slot and one returns<>");
  } else if constexpr (parsed.first_flaw != flaw::none) {
    using all =
        decltype(all_written(parameters_of<Signature>{}, typename parts_of<Signature>::entries{}));
    constexpr std::pair<int, int> at = find_flawed<Signature>(all::size);
    static_cast<void>(flawed_parameter<at.second, nth<at.first, all>, parsed.first_flaw>{});
  }
  return parts_of<Signature>::well_formed && parsed.first_flaw == flaw::none;
}

}  // namespace detail
GANTRY_DETAIL_END

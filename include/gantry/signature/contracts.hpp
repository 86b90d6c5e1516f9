// The tags that say what a parameter needs beyond its type, and what a call needs as a whole.
#pragma once

#include <concepts>
#include <cstddef>
#include <gantry/signature/description.hpp>
#include <gantry/signature/parameter_name.hpp>
#include <initializer_list>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An extent as written. A number becomes its digits, so that one parser reads every form.
template <std::size_t Size>
struct GANTRY_DETAIL_VISIBLE extent_text {
  char text[Size]{};

  GANTRY_DETAIL_HIDDEN constexpr extent_text(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  template <std::integral T>
  GANTRY_DETAIL_HIDDEN constexpr extent_text(T number) {
    wide_int rest = number;
    std::size_t end = 0;
    if (rest < 0) {
      text[end++] = '-';
      rest = -rest;
    }
    wide_int scale = 1;
    while (scale * 10 <= rest) scale *= 10;
    for (; scale != 0; scale /= 10) text[end++] = static_cast<char>('0' + rest / scale % 10);
  }
};
template <std::integral T>
extent_text(T) -> extent_text<22>;

/// A copy for pointers that outlive compilation: the template argument itself would be exported.
template <extent_text Text>
GANTRY_DETAIL_HIDDEN inline constexpr auto stored_extent = Text;

/// What a tag says. Tags hand this out themselves, as nvcc cannot deduce their arguments.
struct contract {
  contract_kind kind = contract_kind::unknown;
  wide_int first = 0;
  wide_int second = 0;
  int rank = 0;
  const char* extents[max_rank] = {};
};

constexpr contract with_extents(contract_kind kind, std::initializer_list<const char*> extents) {
  contract made = {kind};
  for (const char* text : extents) {
    if (made.rank < max_rank) made.extents[made.rank] = text;
    ++made.rank;
  }
  return made;
}

template <contract_kind Kind, auto First = 0, auto Second = 0>
struct number_tag {
  static consteval contract detail_contract() { return {Kind, First, Second}; }
};

template <contract_kind Kind, extent_text... Extents>
struct extents_tag {
  static consteval contract detail_contract() {
    return with_extents(Kind, {stored_extent<Extents>.text...});
  }
};

template <contract_kind Kind, extent_text... Extents>
struct entry_tag {
  static consteval contract detail_entry() {
    return with_extents(Kind, {stored_extent<Extents>.text...});
  }
};

}  // namespace detail

/// Row-major extents, each a number, a name, a formula such as "cdiv(n, 8) + 1", or "_" for any.
/// A tensor view must equal them; any other buffer must hold at least that many elements.
template <detail::extent_text... Extents>
struct GANTRY_DETAIL_VISIBLE shape : detail::extents_tag<detail::contract_kind::shape, Extents...> {
};

/// Strides in elements, written like extents. Without them a buffer is dense.
template <detail::extent_text... Strides>
struct GANTRY_DETAIL_VISIBLE strides
    : detail::extents_tag<detail::contract_kind::strides, Strides...> {};

/// The least size in bytes.
template <detail::extent_text Size>
struct GANTRY_DETAIL_VISIBLE bytes : detail::extents_tag<detail::contract_kind::bytes, Size> {};

/// The address is a multiple of this many bytes.
template <std::size_t Bytes>
struct GANTRY_DETAIL_VISIBLE aligned : detail::number_tag<detail::contract_kind::aligned, Bytes> {};

/// The pointer may be null. An empty buffer always may.
struct GANTRY_DETAIL_VISIBLE nullable : detail::number_tag<detail::contract_kind::nullable> {};

/// The kernel indexes this buffer with 32 bits, so it may span at most 2^31 elements.
struct GANTRY_DETAIL_VISIBLE index32 : detail::number_tag<detail::contract_kind::index32> {};

/// The buffer shares no byte with another buffer of the call, and no two of its elements overlap.
struct GANTRY_DETAIL_VISIBLE no_alias : detail::number_tag<detail::contract_kind::no_alias> {};

/// The kernel may read this many bytes past the buffer's end. Only the mode "bounds" uses this.
template <std::uint32_t Bytes>
struct GANTRY_DETAIL_VISIBLE slack : detail::number_tag<detail::contract_kind::slack, Bytes> {};

/// The integer is a multiple of `Divisor`.
template <std::integral auto Divisor>
struct GANTRY_DETAIL_VISIBLE multiple_of
    : detail::number_tag<detail::contract_kind::multiple_of, Divisor> {};

/// The integer lies between the bounds, both included.
template <std::integral auto Lowest, std::integral auto Highest>
struct GANTRY_DETAIL_VISIBLE in_range
    : detail::number_tag<detail::contract_kind::in_range, Lowest, Highest> {};

/// The callee's prototype says `T`, usually `void*` or a pointer without const.
template <class T>
struct GANTRY_DETAIL_VISIBLE passed_as : detail::number_tag<detail::contract_kind::passed_as> {};

/// An entry of a signature: comparisons of extents, joined by `&&`, `||` and `!`.
template <detail::extent_text Condition>
struct GANTRY_DETAIL_VISIBLE expects
    : detail::entry_tag<detail::contract_kind::expects, Condition> {};

/// An entry of a signature: the grid, by axis. An axis that is left out is 1.
template <detail::extent_text... Blocks>
struct GANTRY_DETAIL_VISIBLE grid_is
    : detail::entry_tag<detail::contract_kind::grid_is, Blocks...> {};

/// An entry of a signature: the block, by axis. An axis that is left out is 1.
template <detail::extent_text... Threads>
struct GANTRY_DETAIL_VISIBLE block_is
    : detail::entry_tag<detail::contract_kind::block_is, Threads...> {};

/// An entry of a signature: the least dynamic shared memory, in bytes.
template <detail::extent_text Size>
struct GANTRY_DETAIL_VISIBLE shared_at_least
    : detail::entry_tag<detail::contract_kind::shared_at_least, Size> {};

GANTRY_DETAIL_END

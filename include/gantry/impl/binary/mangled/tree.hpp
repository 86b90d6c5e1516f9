// The parts of an Itanium C++ symbol, and the tables of its fixed abbreviations.
//
// gantry parses symbols itself because the runtime's demangler cannot serve here: libstdc++'s gives
// up on symbols of over 1,024 characters, which CUTLASS's exceed; a crafted symbol makes it print
// without end; and its text does not show that `T::type` may be any type at all.
#pragma once

#include <gantry/impl/binary/entry.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An index into a symbol's nodes; 0 is no node.
using node_index = std::uint32_t;

enum class node_form : std::uint8_t {
  name,            ///< text
  builtin,         ///< text; `second` is the index in `builtin_types`
  operator_name,   ///< text, or the type `first` for a conversion
  special_member,  ///< text, then the last name in `first`
  closure,         ///< the parameters `second`, if any
  scope,           ///< first::second
  instance,        ///< first<second>
  function_name,   ///< the name `first` with the function type `second`
  qualified,       ///< `first` with the qualifier text
  pointer,         ///< to `first`; text is "*", "&" or "&&"
  member_pointer,  ///< to a `first` in the class `second`
  array,           ///< of `first`; text is the bound
  function,        ///< returns `first`, takes `second`
  parameter,       ///< the template argument number `second`
  pack,            ///< the list `second`
  expansion,       ///< `first` once for each element of the pack inside it
  literal,         ///< text, of the type `first`
  expression,      ///< anything that would need evaluating
  list,            ///< `first`, then the list `second`
};

struct mangled_node {
  node_form form = node_form::name;
  std::string_view text;
  node_index first = 0;
  node_index second = 0;
};

struct mangled_tree {
  std::vector<mangled_node> nodes;
  node_index root = 0;  ///< a `function_name`; 0 if the symbol was not understood
  bool takes_this = false;
  bool has_constraints = false;  ///< a concept or a requires-clause

  const mangled_node& operator[](node_index index) const { return nodes[index]; }

  /// The template arguments of a function with this name; 0 if it is no template.
  node_index arguments_of(node_index name) const {
    while (nodes[name].form == node_form::scope) name = nodes[name].second;
    return nodes[name].form == node_form::instance ? nodes[name].second : 0;
  }

  /// "c" of "a::b<int>::c<float>".
  node_index last_name_in(node_index name) const {
    for (;;) {
      const mangled_node& node = nodes[name];
      if (node.form != node_form::scope && node.form != node_form::instance) return name;
      name = node.form == node_form::scope ? node.second : node.first;
    }
  }
};

/// Deeper than any real symbol, and shallow enough for a small stack.
inline constexpr int max_symbol_depth = 256;
inline constexpr std::size_t max_symbol_size = std::size_t{1} << 20;

struct builtin_type {
  const char* code;
  const char* name;
  type_kind kind;
  std::uint32_t size;
};

inline constexpr builtin_type builtin_types[] = {
    {"v", "void", type_kind::none, 0},
    {"b", "bool", type_kind::boolean, 1},
    {"c", "char", kind_of<char>(), 1},
    {"a", "signed char", type_kind::signed_integer, 1},
    {"h", "unsigned char", type_kind::unsigned_integer, 1},
    {"s", "short", type_kind::signed_integer, 2},
    {"t", "unsigned short", type_kind::unsigned_integer, 2},
    {"i", "int", type_kind::signed_integer, 4},
    {"j", "unsigned int", type_kind::unsigned_integer, 4},
    {"l", "long", type_kind::signed_integer, 8},
    {"m", "unsigned long", type_kind::unsigned_integer, 8},
    {"x", "long long", type_kind::signed_integer, 8},
    {"y", "unsigned long long", type_kind::unsigned_integer, 8},
    {"n", "__int128", type_kind::opaque, 16},
    {"o", "unsigned __int128", type_kind::opaque, 16},
    {"f", "float", type_kind::floating, 4},
    {"d", "double", type_kind::floating, 8},
    {"e", "long double", type_kind::opaque, 0},
    {"g", "__float128", type_kind::opaque, 16},
    {"w", "wchar_t", kind_of<wchar_t>(), 4},
    {"z", "...", type_kind::opaque, 0},
    {"Du", "char8_t", type_kind::unsigned_integer, 1},
    {"Ds", "char16_t", type_kind::unsigned_integer, 2},
    {"Di", "char32_t", type_kind::unsigned_integer, 4},
    {"Dn", "std::nullptr_t", type_kind::opaque, 8},
    {"Dh", "__fp16", type_kind::floating, 2},
    {"DF16_", "_Float16", type_kind::floating, 2},
    {"DF16b", "__bf16", type_kind::bfloat, 2},
};

/// Each entry is a space, a two-letter code, the number of operands, and the operator.
constexpr std::string_view mangled_operators() {
  return " nw0new na0new[] dl1delete da1delete[] ps1+ ng1- ad1& de1* co1~ pl2+ mi2- ml2* dv2/ rm2%"
         " an2& or2| eo2^ aS2= pL2+= mI2-= mL2*= dV2/= rM2%= aN2&= oR2|= eO2^= ls2<< rs2>> lS2<<="
         " rS2>>= eq2== ne2!= lt2< gt2> le2<= ge2>= ss2<=> nt1! aa2&& oo2|| pp1++ mm1-- cm2, pm2->*"
         " pt2-> dt2. ds2.* cl0() ix2[] qu3? sz1sizeof az1alignof sZ1sizeof... sp1... nx1noexcept ";
}

/// Each entry is a space, the letter after 'S', and the name.
constexpr std::string_view mangled_standard_names() {
  return " astd::allocator bstd::basic_string sstd::string istd::istream ostd::ostream "
         "dstd::iostream ";
}

/// The rest of the entry that starts with `code` in one of the lists above; empty if none does.
constexpr std::string_view abbreviation(std::string_view list, std::string_view code) {
  while (consume(list, " ")) {
    std::string_view entry = consume_while(list, [](char c) { return c != ' '; });
    if (consume(entry, code)) return entry;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END

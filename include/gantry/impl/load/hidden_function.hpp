// What a function that a library does not export needs, before it is called by its address.
#pragma once

#include <gantry/impl/binary/bytes.hpp>
#include <gantry/impl/binary/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Whether a C++ symbol is that of a `static` function, or of one in an unnamed namespace.
constexpr bool has_internal_linkage(std::string_view symbol) {
  if (!consume(symbol, "_Z")) return false;
  if (contains(symbol, "_GLOBAL__N")) return true;
  for (bool is_nested = consume(symbol, "N");
       is_nested && !symbol.empty() && is_digit(symbol[0]);) {
    const std::size_t length = consume_decimal(symbol);
    symbol.remove_prefix(length < symbol.size() ? length : symbol.size());
  }
  return symbol.starts_with('L');
}

/// `found` is the outcome of a search among hidden functions too, and `chosen` what it found.
GANTRY_DETAIL_COLD inline status check_hidden(const compiled_file& file, const status& found,
                                              const compiled_entry& chosen, const subject& about) {
  bool has_hidden = false, is_repeated = false;
  for (const compiled_entry& other : file.entries) {
    has_hidden = has_hidden || other.hidden;
    is_repeated =
        is_repeated || (other.symbol == chosen.symbol && other.address != chosen.address &&
                        (other.hidden || chosen.hidden));
  }
  if (found.code() == errc::name_not_found && !has_hidden) {
    return fail(errc::name_not_found, about,
                {"'", file.label, "' exports no function of this name, and is stripped of the ",
                 "names of its hidden ones; use the file as it was linked"});
  }
  if (!found.ok()) return found;
  // A compiler that sees every call may change how the function takes its parameters.
  if (chosen.hidden && has_internal_linkage(chosen.symbol)) {
    return fail(errc::unsupported, about,
                {"is static in '", file.label, "', so only its own source file can call it"});
  }
  if (!is_repeated) return {};
  return fail(errc::ambiguous_name, about,
              {"'", file.label, "' has a function of this name from each of several source files"});
}

}  // namespace detail
GANTRY_DETAIL_END

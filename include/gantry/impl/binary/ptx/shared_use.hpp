// How much dynamic shared memory a Triton kernel's PTX shows that it needs. No file but the
// metadata records the size, so this is a lower bound, from the constant offsets of its accesses.
#pragma once

#include <gantry/impl/binary/elf/sections.hpp>
#include <gantry/impl/binary/match/spelling.hpp>
#include <gantry/impl/binary/ptx/tokens.hpp>
#include <unordered_map>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The PTX that a cubin with line information carries; empty if it has none.
inline std::string embedded_ptx(std::string_view cubin) {
  elf_file elf(cubin);
  if (!elf.open().empty()) return {};
  for (std::uint32_t i = 1; i < elf.section_count(); ++i) {
    if (!elf.is_named(elf.section(i), ".nv_debug_ptx_txt")) continue;
    std::string lines(elf.contents(elf.section(i)));
    for (char& c : lines) c = c == '\0' ? '\n' : c;
    return lines;
  }
  return {};
}

/// An offset counts only if its base cannot lie before the buffer, so whatever is not understood
/// lowers the bound and never refuses a sound kernel.
class shared_use {
 public:
  explicit shared_use(std::string_view ptx) {
    // A register that a loop or a branch assigns again has no one value to follow.
    for_each_statement(ptx, [this](const statement& words) { count_assignments(words); });
    for_each_statement(ptx, [this](const statement& words) { follow(words); });
  }

  std::uint64_t least_bytes() const { return least_bytes_; }

 private:
  using statement = std::vector<std::string_view>;

  /// What is known of an operand. `least` is an address's distance from the buffer's start.
  struct value {
    enum { unknown, natural, address } kind = unknown;
    std::uint64_t least = 0;
    int assignments = 0;
  };

  /// Each statement begins with its opcode: labels, predicates and directives are left out.
  template <class Visitor>
  static void for_each_statement(std::string_view ptx, Visitor visit) {
    statement words;
    for (ptx_tokens tokens(ptx); !tokens.peek().empty();) {
      const std::string_view word = tokens.take();
      if (word == ";") {
        if (!words.empty()) visit(words);
        words.clear();
      } else if (!words.empty() || (is_lower(word[0]) && tokens.peek().starts_with('.'))) {
        words.push_back(word);
      }
    }
  }

  static std::size_t first_operand(const statement& words) {
    std::size_t at = 1;
    while (at < words.size() && words[at] != "[" && words[at] != "{" && words[at][0] != '%') ++at;
    return at;
  }

  void count_assignments(const statement& words) {
    std::size_t at = first_operand(words);
    const std::string_view end = at < words.size() && words[at] == "{" ? "}" : ",";
    for (; at < words.size() && words[at] != end && words[at] != "["; ++at) {
      if (words[at][0] == '%') ++registers_[words[at]].assignments;
    }
  }

  /// The operand that starts at `at`: a term, and any numbers that are added to it.
  value operand(const statement& words, std::size_t at) const {
    if (at >= words.size()) return {};
    value found = term(words[at]);
    for (; at + 2 < words.size() && words[at + 1] == "+"; at += 2) {
      if (!is_digit(words[at + 2][0])) return {};
      found = sum(found, term(words[at + 2]));
    }
    return found;
  }

  value term(std::string_view word) const {
    if (word == "%tid" || word == "%laneid") return {value::natural};
    if (word == "global_smem") return {value::address};
    if (const auto known = registers_.find(word); known != registers_.end()) return known->second;
    if (!is_digit(word[0])) return {};
    const std::uint32_t number = consume_decimal(word);
    return word.empty() && number < 1U << 24 ? value{value::natural, number} : value{};
  }

  static value sum(value one, value other) {
    if (one.kind == value::address) std::swap(one, other);
    if (one.kind != value::natural || other.kind == value::unknown) return {};
    return {other.kind, one.least + other.least};
  }

  static value evaluate(std::string_view opcode, const std::vector<value>& in) {
    std::size_t naturals = 0;
    for (const value& each : in) naturals += each.kind == value::natural ? 1 : 0;
    if (opcode == "mov" && in.size() == 1) return in[0];
    if (opcode == "add" && in.size() == 2) return sum(in[0], in[1]);
    if (opcode == "mad" && in.size() == 3) {
      const bool has_product = in[0].kind == value::natural && in[1].kind == value::natural;
      return has_product ? sum({value::natural}, in[2]) : value{};
    }
    if (opcode == "selp") return {naturals == 2 ? value::natural : value::unknown};
    const bool is_natural = opcode == "and"
                                ? naturals != 0
                                : naturals == in.size() && is_one_of(opcode, " or xor shl mul ");
    return {is_natural ? value::natural : value::unknown};
  }

  void follow(const statement& words) {
    const std::size_t first = first_operand(words);
    if (first >= words.size()) return;
    std::vector<value> inputs;
    for (std::size_t at = first; at < words.size(); ++at) {
      if (words[at] == ",") inputs.push_back(operand(words, at + 1));
      if (words[at] != "[") continue;
      const value accessed = operand(words, at + 1);
      if (accessed.kind == value::address && accessed.least >= least_bytes_) {
        least_bytes_ = accessed.least + 1;
      }
    }
    const auto target = registers_.find(words[first]);
    if (target == registers_.end() || target->second.assignments != 1) return;
    const bool drops_sign = is_one_of(words[0], " bfe shr ") && words[1].starts_with(".u");
    const value result = drops_sign ? value{value::natural} : evaluate(words[0], inputs);
    target->second = {result.kind, result.least, 1};
  }

  std::unordered_map<std::string_view, value> registers_;
  std::uint64_t least_bytes_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END

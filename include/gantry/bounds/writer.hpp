// Writes the statements of a program back as PTX.
#pragma once

#include <gantry/bounds/program.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The copy of a kernel is a module of its own, with variables of its own. So it reaches the
/// original's through their addresses, and reads `__constant__` ones as global memory.
class ptx_writer {
 public:
  /// `addresses` has one for each name: that of the original's variable, or 0.
  ptx_writer(const ptx_program& read, const std::vector<std::uint64_t>& addresses)
      : program(read), addresses_(addresses) {}

  const ptx_program& program;
  std::string out;
  bool is_in_kernel = true;

  void put(pieces parts) { append(out, parts); }

  void put(ptx_words words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const ptx_word& word = words[i];
      if (i == 0 || words[i - 1].text.data() + words[i - 1].text.size() != word.text.data()) {
        out += ' ';
      }
      if (is_redirected(word)) {
        put({"%gantry_variable", word.name});
      } else {
        out += word.text == ".const" ? ".global" : word.text;
      }
    }
  }

  /// Loads from the kernel's last parameter. A device function is given its address.
  void put_table_load(int bits, std::string_view to, std::size_t offset) {
    put({is_in_kernel ? "ld.param.b" : "ld.b", bits, " ", to,
         is_in_kernel ? ", [gantry_table+" : ", [%gantry_table+", offset, "];\n"});
  }

  /// Ends a `setp` so that it is false wherever the statement would not run.
  void put_guard_operand(const ptx_statement& statement) {
    if (statement.guard().empty()) return put({", 1;\n"});
    out += ',';
    put(statement.guard().subspan(1));
    out += ";\n";
  }

  bool is_redirected(const ptx_word& word) const { return address_of(word.name) != 0; }
  std::uint64_t address_of(int name) const {
    return name >= 0 ? addresses_[static_cast<std::size_t>(name)] : 0;
  }

 private:
  const std::vector<std::uint64_t>& addresses_;
};

}  // namespace detail
GANTRY_DETAIL_END

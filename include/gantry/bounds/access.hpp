// Which memory an instruction touches, and how.
#pragma once

#include <bit>
#include <gantry/bounds/program.hpp>
#include <gantry/impl/binary/match/spelling.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct ptx_access {
  enum state_space : std::uint8_t { generic, global, shared };

  ptx_address address;
  state_space space = generic;
  bool writes = false;
  bool is_atomic = false;
  std::uint32_t width = 0;   ///< in bytes, which is its alignment too
  std::uint32_t needed = 0;  ///< how many bytes from its start must be in bounds
  /// Of the source of a `cp.async`, if not empty: how many bytes it reads, or a predicate that is
  /// true if it reads none.
  ptx_words length = {};
  std::uint32_t lanes = 0;  ///< of `ldmatrix` and `stmatrix`: how many of a warp give addresses
};

inline std::uint32_t element_bits(const ptx_statement& statement) {
  for (const ptx_word& word : statement.modifiers()) {
    if (type_bits(word.text) != 0) return type_bits(word.text);
  }
  return 0;
}

inline bool is_remote(const ptx_statement& statement) {
  const ptx_words words = statement.modifiers();
  for (std::size_t i = 0; i + 3 < words.size(); ++i) {
    if (words[i].text == ".shared" && words[i + 3].text == "cluster") return true;
  }
  return false;
}

/// The kind of memory access that gantry cannot test, in a message's words; otherwise empty.
inline std::string_view untested_kind(const ptx_statement& statement) {
  const std::string_view opcode = statement.opcode();
  if (opcode.empty()) return {};
  if (statement.has(".bulk") || opcode == "tensormap") return "TMA and other bulk copies";
  if (is_one_of(opcode, " ld st atom red ")) {
    return is_remote(statement) || statement.has(".mbarrier") ? "distributed shared memory" : "";
  }
  if (opcode == "mbarrier" || statement.has(".mbarrier")) return "barriers in shared memory";
  if (is_one_of(opcode, " tex tld4 suld sust sured ")) return "textures and surfaces";
  if (is_one_of(opcode, " wgmma tcgen05 ") ||
      (opcode == "wmma" && (statement.has(".load") || statement.has(".store"))) ||
      (is_one_of(opcode, " ldmatrix stmatrix ") && !statement.has(".shared"))) {
    return "the operands of tensor cores";
  }
  return opcode == "multimem" ? "multicast memory" : "";
}

/// Whether it may read or write memory, other than parameters and the thread's local memory.
inline bool uses_memory(const ptx_statement& statement) {
  if (statement.opcode().empty() || statement.has(".param") || statement.has(".local") ||
      is_one_of(statement.opcode(),
                " mov cvta prefetch prefetchu applypriority createpolicy fence ")) {
    return false;
  }
  return has_word(statement.words, "[");
}

inline std::vector<ptx_access> copy_accesses(const ptx_statement& statement) {
  std::vector<ptx_words> operands = statement.operands();
  if (statement.has("cache_hint") && !operands.empty()) operands.pop_back();
  std::uint64_t size = 0;
  if (operands.size() < 3 || !read_integer(operands[2], size)) return {};
  const auto width = static_cast<std::uint32_t>(size);
  const ptx_words length = operands.size() > 3 ? operands[3] : ptx_words();
  return {{address_in(operands[1]), ptx_access::global, false, false, width,
           length.empty() ? width : 1, length},
          {address_in(operands[0]), ptx_access::shared, true, false, width, width}};
}

/// nvcc may widen a load of three floats to one of four. A pragma before the load then has a bit
/// for each byte that the program reads. This gives the end of those bytes; 0 without the pragma.
inline std::uint32_t used_bytes_in(const ptx_statement& pragma) {
  std::string_view mask = pragma.words.size() > 1 ? pragma.words[1].text : "";
  if (!consume(mask, "\"used_bytes_mask ")) return 0;
  return static_cast<std::uint32_t>(std::bit_width(ptx_tokens(mask).take_number()));
}

inline ptx_access single_access(const ptx_statement& statement, const ptx_statement& before) {
  const std::string_view opcode = statement.opcode();
  ptx_access access;
  for (const ptx_words operand : statement.operands()) {
    if (access.address.base == nullptr) access.address = address_in(operand);
  }
  if (statement.has(".global") || statement.has(".const")) access.space = ptx_access::global;
  if (statement.has(".shared")) access.space = ptx_access::shared;
  access.writes = !opcode.starts_with("ld");
  access.is_atomic =
      opcode == "atom" || opcode == "red" || statement.has(".relaxed") || statement.has(".acquire");
  if (opcode.ends_with("matrix")) {
    const std::uint32_t matrices = statement.has(".x4") ? 4 : statement.has(".x2") ? 2 : 1;
    access.width = access.needed = 16;
    access.lanes = matrices * (statement.has(".m16n16") ? 16 : 8);
    return access;
  }
  access.width = element_bits(statement) / 8;
  for (const ptx_word& word : statement.modifiers()) {
    if (vector_length(word.text) != 0) access.width *= vector_length(word.text);
  }
  const std::uint32_t used = access.writes ? 0 : used_bytes_in(before);
  access.needed = used != 0 && used < access.width ? used : access.width;
  return access;
}

/// The accesses to test: none, one, or the two of a `cp.async`.
inline std::vector<ptx_access> accesses_of(const ptx_statement& statement,
                                           const ptx_statement& before) {
  std::vector<ptx_access> found;
  if (!uses_memory(statement) || !untested_kind(statement).empty()) return found;
  if (statement.opcode() == "cp") {
    found = copy_accesses(statement);
  } else if (is_one_of(statement.opcode(), " ld ldu st atom red ldmatrix stmatrix ")) {
    found = {single_access(statement, before)};
  }
  for (const ptx_access& one : found) {
    if (one.address.base == nullptr || one.width > 64 || !is_power_of_two(one.width)) return {};
    // An element `_` of a vector is neither read nor written, so it may lie anywhere.
    if (statement.opcode() != "atom" && has_word(statement.words, "_")) return {};
  }
  return found;
}

}  // namespace detail
GANTRY_DETAIL_END

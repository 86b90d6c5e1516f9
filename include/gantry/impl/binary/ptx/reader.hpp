// Reads the kernels of PTX text. Bodies are only checked to be whole; the driver compiles them.
#pragma once

#include <gantry/impl/binary/entry.hpp>
#include <gantry/impl/binary/ptx/tokens.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Without the byte order mark of some editors and the NULs that NVRTC and fatbins append.
constexpr std::string_view ptx_text(std::string_view bytes) {
  consume(bytes, "\xef\xbb\xbf");
  while (bytes.ends_with('\0')) bytes.remove_suffix(1);
  return bytes;
}

inline bool is_ptx(std::string_view bytes) {
  return ptx_tokens(ptx_text(bytes)).peek() == ".version";
}

class ptx_reader {
 public:
  explicit ptx_reader(std::string_view bytes) : text_(ptx_text(bytes)), tokens_(text_) {}

  /// Appends the kernels to `file`.
  defect read(compiled_file& file, architecture& target) {
    // The driver would stop reading there, and load what came before.
    if (text_.find('\0') != std::string_view::npos) return "is corrupt: its PTX has a NUL inside";
    if (!tokens_.take(".version") || tokens_.take_number() == 0) return expected("a PTX version");
    tokens_.take();  // the minor version, with its dot
    if (!tokens_.take(".target")) return expected("'.target'");
    target = {};
    do {
      const architecture named = parse_architecture(tokens_.take());
      if (named.number != 0) target = named;
    } while (tokens_.take(","));
    if (target.number == 0) return expected("an architecture after '.target'");
    target.is_virtual = true;

    file.expect_entries(count_of(".entry"));
    while (!tokens_.peek().empty()) {
      if (defect found = read_statement(file, target); !found.empty()) return found;
    }
    return tokens_.is_cut_short() ? expected("the end of a comment or string") : defect();
  }

 private:
  std::size_t count_of(std::string_view word) const {
    std::size_t count = 0;
    for (std::size_t at = text_.find(word); at != text_.npos; at = text_.find(word, at + 1))
      ++count;
    return count;
  }

  defect expected(std::string_view what) const {
    if (tokens_.is_last()) return text({"is truncated: its PTX ends before ", what});
    return text({"is corrupt: line ", tokens_.line(), " of its PTX lacks ", what});
  }

  defect read_statement(compiled_file& file, architecture target) {
    if (tokens_.take(".address_size")) {
      const std::uint32_t bits = tokens_.take_number();
      if (bits == 32) return "is 32-bit PTX, which CUDA no longer runs; rebuild it with -m64";
      return bits == 64 ? defect() : expected("an address size");
    }
    if (tokens_.take(".file") || tokens_.take(".loc")) {  // these end with no semicolon
      while (!tokens_.peek().empty() && !tokens_.peek().starts_with('.')) tokens_.take();
      return {};
    }
    if (tokens_.take(";")) return {};
    if (!tokens_.peek().starts_with('.')) return expected("a directive");
    const bool is_static = tokens_.peek() == ".entry";  // with no .visible or .weak before it
    for (;;) {
      if (tokens_.take(".entry")) return read_kernel(file, target, is_static);
      if (tokens_.take("{")) return skip_block();
      if (tokens_.take(";")) return {};
      if (tokens_.peek() == "}" || tokens_.take().empty()) {
        return expected("the end of a statement");
      }
    }
  }

  defect skip_block() {
    for (std::size_t depth = 1; depth != 0;) {
      if (tokens_.peek().empty() || tokens_.peek() == ".entry") return expected("a closing brace");
      const char first = tokens_.take()[0];
      if (first == '{') ++depth;
      if (first == '}') --depth;
    }
    return {};
  }

  defect read_kernel(compiled_file& file, architecture target, bool is_static) {
    if (!is_name(tokens_.peek())) return expected("a kernel's name");
    compiled_entry& kernel = file.entries.emplace_back();
    kernel.symbol = tokens_.take();
    kernel.evidence = evidence_level::kinds;
    kernel.has_parameters = true;
    kernel.target = target;
    kernel.is_static = is_static;

    if (tokens_.take("(") && !tokens_.take(")")) {
      std::uint32_t total = 0;
      do {
        compiled_parameter& parameter = kernel.parameters.emplace_back();
        if (!read_parameter(parameter)) return expected("a well-formed parameter");
        if (parameter.kind == machine_kind::unknown) kernel.evidence = evidence_level::sizes;
        total += parameter.size;
        if (total > max_parameter_bytes) return expected("parameters within CUDA's size limit");
      } while (tokens_.take(","));
      if (!tokens_.take(")")) return expected("a closing parenthesis");
    }
    while (!tokens_.take("{")) {
      if (tokens_.take(";")) {  // only a declaration
        file.entries.pop_back();
        return {};
      }
      if (!read_kernel_directive(kernel)) return expected("a kernel's body");
    }
    return skip_block();
  }

  bool read_kernel_directive(compiled_entry& kernel) {
    const std::string_view word = tokens_.take();
    if (word == ".maxntid") kernel.max_threads = threads_in(read_extents());
    if (word == ".reqntid") kernel.block = read_extents();
    if (word == ".reqnctapercluster") kernel.cluster = read_extents();
    if (word == ".explicitcluster") kernel.needs_cluster = true;
    if (word == ".blocksareclusters") kernel.grid_counts_clusters = true;
    if (word == ".pragma") {
      while (tokens_.peek().starts_with('"') || tokens_.peek() == ",") tokens_.take();
      return tokens_.take(";");
    }
    return !word.empty() && word != ".entry" && word != "}";
  }

  required_extents read_extents() {
    required_extents extents{tokens_.take_number(), 1, 1};
    if (tokens_.take(",")) extents.y = tokens_.take_number();
    if (tokens_.take(",")) extents.z = tokens_.take_number();
    return extents;
  }

  bool read_parameter(compiled_parameter& parameter) {
    if (!tokens_.take(".param")) return false;
    bool is_pointer = false;
    while (tokens_.peek().starts_with('.')) {
      const std::string_view word = tokens_.take();
      if (word == ".align" && tokens_.take_number() == 0) return false;
      is_pointer = is_pointer || word == ".ptr";
      read_type(word, parameter);
    }
    if (is_pointer) parameter.kind = machine_kind::pointer;
    if (!is_name(tokens_.take())) return false;
    while (tokens_.take("[")) {
      const std::uint64_t size = std::uint64_t{parameter.size} * tokens_.take_number();
      if (size > max_parameter_bytes || !tokens_.take("]")) return false;
      parameter.size = static_cast<std::uint32_t>(size);
      parameter.kind = machine_kind::bytes;
    }
    return parameter.size != 0;
  }

  /// Ignores a word that is no type.
  static void read_type(std::string_view word, compiled_parameter& parameter) {
    if (word == ".texref" || word == ".samplerref" || word == ".surfref") parameter.size = 8;
    machine_kind kind = machine_kind::unknown;
    if (consume(word, ".u") || consume(word, ".s")) {
      kind = machine_kind::integer;
    } else if (consume(word, ".f")) {
      kind = machine_kind::floating;
    } else if (!consume(word, ".b")) {
      return;
    }
    const std::uint32_t bits = consume_decimal(word);
    if (!word.empty() || bits < 8 || bits > 128 || !is_power_of_two(bits)) return;
    parameter.size = bits / 8;
    parameter.kind = kind;
  }

  static bool is_name(std::string_view word) {
    return !word.empty() && !is_digit(word[0]) && (is_word_character(word[0]) || word[0] == '%');
  }

  std::string_view text_;
  ptx_tokens tokens_;
};

}  // namespace detail
GANTRY_DETAIL_END

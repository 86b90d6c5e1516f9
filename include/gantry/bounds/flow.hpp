// How values move through a kernel: a graph with a node for each register, and no control flow.
#pragma once

#include <gantry/bounds/access.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Where an address can come from: a variable, or eight bytes of a parameter.
struct address_root {
  int name = -1;
  int offset = -1;          ///< in the parameter; -1 for the address of `name` itself
  bool is_pointer = false;  ///< the code shows that these bytes are one
  int node = -1;
};

struct flow_edge {
  enum operation : std::uint8_t {
    copy,
    sum,
    negate,
    convert,  ///< between 32 and 64 bits, which only a shared address survives
    choose,   ///< a predicate that decides what the result is
    mix,      ///< any other operation, whose result points nowhere that is known
  };

  operation how;
  int to, from;
  int with = 0;  ///< the second operand of a sum
};

/// The first nodes are the program's names.
class value_flow {
 public:
  explicit value_flow(const ptx_program& program)
      : node_count(static_cast<int>(program.names.size())),
        program_(program),
        aliases_(program.names.size(), -1),
        assignments_(program.names.size()) {
    for (int name = 0; name < static_cast<int>(program.names.size()); ++name) {
      const ptx_name::kind what = program[name].what;
      if (what >= ptx_name::argument && what <= ptx_name::local) {
        roots.push_back({name, -1, true, name});
      }
    }
    for (const auto pass : {&value_flow::prepare, &value_flow::connect}) {
      for (const ptx_function& function : program.functions) {
        for (const ptx_statement& statement : function.body) (this->*pass)(statement);
      }
    }
    for (const auto& [key, one] : cells_) {
      if (!one.is_written) edges.push_back({flow_edge::copy, one.node, loaded});
    }
  }

  int node_count;
  const int number = node_count++;   ///< stands for constants and special registers
  const int unknown = node_count++;  ///< for what may be a pointer that has no root
  const int loaded = node_count++;   ///< for such a value that was read from memory
  std::vector<address_root> roots;
  std::vector<flow_edge> edges;

 private:
  /// Part of a parameter.
  struct place {
    int name = -1;
    std::uint64_t offset = 0;

    std::uint64_t key() const { return static_cast<std::uint64_t>(name) << 32 | (offset & 0xffff); }
  };
  struct cell {
    int node = -1;
    bool is_written = false;
  };

  int node_of(ptx_words operand) const {
    for (const ptx_word& word : operand) {
      if (word.name >= 0) return word.name;
    }
    return number;
  }

  template <class Use>
  void for_each_result(const ptx_statement& statement, const Use& use) const {
    const std::vector<ptx_words> operands = statement.operands();
    if (operands.empty() || operands[0][0].text == "[") return;
    for (const ptx_word& word : operands[0]) {
      if (program_.is(word, ptx_name::value)) use(word.name);
    }
  }

  void add(flow_edge::operation how, int to, int from, int with = 0) {
    edges.push_back({how, to, from, with});
  }
  int derived(flow_edge::operation how, int from) {
    add(how, node_count, from);
    return node_count++;
  }

  /// Counts assignments, and makes a call's `.param` one with its callee's.
  void prepare(const ptx_statement& statement) {
    for_each_result(statement, [&](int name) { ++assignments_[static_cast<std::size_t>(name)]; });
    for_each_passed(statement, [&](ptx_words given, int formal, bool) {
      if (!program_.is(given[0], ptx_name::argument)) return;
      if (program_[formal].what == ptx_name::argument) {
        aliases_[static_cast<std::size_t>(given[0].name)] = formal;
      }
    });
  }

  template <class Use>
  bool for_each_passed(const ptx_statement& statement, const Use& use) const {
    if (statement.opcode() != "call") return false;
    const ptx_call made = call_in(statement);
    if (made.callee == nullptr || !program_.is(*made.callee, ptx_name::function)) return false;
    const int index = program_[made.callee->name].index;
    if (index < 0) return false;
    const ptx_function& callee = program_.functions[static_cast<std::size_t>(index)];
    for (std::size_t i = 0; i < made.arguments.size() && i < callee.parameters.size(); ++i) {
      use(made.arguments[i], callee.parameters[i], false);
    }
    for (std::size_t i = 0; i < made.results.size() && i < callee.results.size(); ++i) {
      use(made.results[i], callee.results[i], true);
    }
    return true;
  }

  /// The node of a register, or of part of a `.param` of a call.
  int node_at(int name, std::uint64_t offset, bool writes) {
    if (name >= static_cast<int>(aliases_.size()) || program_[name].what != ptx_name::argument) {
      return name;
    }
    const int alias = aliases_[static_cast<std::size_t>(name)];
    cell& found = cells_[place{alias >= 0 ? alias : name, offset}.key()];
    if (found.node < 0) found.node = node_count++;
    found.is_written = found.is_written || writes;
    return found.node;
  }

  /// The part of a parameter that `base` and `offset` surely point to; otherwise no name.
  place place_at(const ptx_word* base, ptx_words offset) const {
    place found;
    if (base == nullptr || base->name < 0 || !read_integer(offset, found.offset)) return {};
    if (const auto known = places_.find(base->name); known != places_.end()) {
      return {known->second.name, known->second.offset + found.offset};
    }
    const bool is_named =
        program_.is(*base, ptx_name::parameter) || program_.is(*base, ptx_name::argument);
    return {is_named ? base->name : -1, found.offset};
  }

  int word_at(place at, std::uint32_t size) {
    const std::uint64_t bytes = program_[at.name].bytes;
    if (size != 8 || at.offset >= 0x10000 || at.offset + 8 > bytes) return unknown;
    const auto [known, is_new] = words_.try_emplace(at.key(), roots.size());
    if (is_new) roots.push_back({at.name, static_cast<int>(at.offset), false, node_count++});
    return roots[known->second].node;
  }

  /// Whether the statement moves values to or from a parameter.
  bool connect_parameter(const ptx_statement& statement, const std::vector<ptx_words>& operands) {
    const bool writes = statement.opcode() == "st";
    if ((!writes && statement.opcode() != "ld") || operands.size() < 2) return false;
    const ptx_address address = address_in(operands[writes ? 0 : 1]);
    place at = place_at(address.base, address.offset);
    if (at.name < 0) return false;
    const bool is_kernels = program_[at.name].what == ptx_name::parameter;
    const std::uint32_t size = element_bits(statement) / 8;
    for (const ptx_words element : elements_of(operands[writes ? 1 : 0])) {
      if (writes && !is_kernels) {
        add(flow_edge::copy, node_at(at.name, at.offset, true), node_of(element));
      } else if (!writes && program_.is(element[0], ptx_name::value)) {
        add(flow_edge::copy, element[0].name,
            is_kernels ? word_at(at, size) : node_at(at.name, at.offset, false));
        if (is_kernels && size == 8 && is_assigned_once(element[0].name)) {
          holders_[element[0].name] = at.key();
        }
      }
      at.offset += size;
    }
    return true;
  }

  bool is_assigned_once(int name) const {
    return assignments_[static_cast<std::size_t>(name)] == 1;
  }

  /// Notes a register that points into a parameter, and a word that is used as a global pointer.
  void follow_parameter(const ptx_statement& statement, const std::vector<ptx_words>& operands) {
    const bool adds = statement.opcode() == "add" && operands.size() == 3;
    if (!adds && !is_one_of(statement.opcode(), " mov cvta ")) return;
    const ptx_word& source = operands[1][0];
    const place at = place_at(&source, adds ? operands[2] : operands[1].subspan(1));
    if (at.name >= 0 && is_assigned_once(operands[0][0].name)) places_[operands[0][0].name] = at;
    const auto held = holders_.find(source.name);
    if (held == holders_.end() || !statement.has(".to") || !statement.has(".global")) return;
    if (const auto word = words_.find(held->second); word != words_.end()) {
      roots[word->second].is_pointer = true;
    }
  }

  /// Whether `and` with this operand only rounds an address down.
  static bool is_alignment_mask(const ptx_statement& statement, ptx_words operand) {
    std::uint64_t mask = 0;
    const std::uint64_t ignored = element_bits(statement) == 32 ? 0xffffffff0000ffff : 0xffff;
    return read_integer(operand, mask) && (mask | ignored) == UINT64_MAX;
  }

  /// Whether the statement is one that an address can pass through.
  bool connect_arithmetic(const ptx_statement& statement, const std::vector<ptx_words>& operands) {
    if (operands.size() < 2 || operands[0].size() != 1 || operands[1][0].text == "{" ||
        !program_.is(operands[0][0], ptx_name::value)) {
      return false;
    }
    follow_parameter(statement, operands);
    const std::string_view opcode = statement.opcode();
    const int to = operands[0][0].name;
    const int first = node_of(operands[1]);
    const int second = operands.size() > 2 ? node_of(operands[2]) : number;
    if (is_one_of(opcode, " mov cvta ") ||
        (opcode == "and" && is_alignment_mask(statement, operands.back()))) {
      add(flow_edge::copy, to, first);
    } else if (is_one_of(opcode, " selp min max ")) {
      add(flow_edge::copy, to, first);
      add(flow_edge::copy, to, second);
      add(flow_edge::choose, to, node_of(operands.back()));
    } else if (is_one_of(opcode, " add or xor sub ")) {
      add(flow_edge::sum, to, first, opcode == "sub" ? derived(flow_edge::negate, second) : second);
    } else if (opcode == "mad" && operands.size() == 4) {
      const int product = derived(flow_edge::mix, first);
      add(flow_edge::mix, product, second);
      add(flow_edge::sum, to, product, node_of(operands[3]));
    } else if (is_one_of(opcode, " neg not ")) {
      add(flow_edge::negate, to, first);
    } else if (opcode == "cvt" && element_bits(statement) >= 32) {
      add(flow_edge::convert, to, first);
    } else {
      return false;
    }
    return true;
  }

  void connect(const ptx_statement& statement) {
    const std::vector<ptx_words> operands = statement.operands();
    if (!statement.guard().empty()) {
      for_each_result(statement,
                      [&](int name) { add(flow_edge::choose, name, node_of(statement.guard())); });
    }
    const auto pass = [&](ptx_words given, int formal, bool is_result) {
      const int from = node_at(is_result ? formal : node_of(given), 0, false);
      const int to = node_at(is_result ? node_of(given) : formal, 0, true);
      if (from != to && to != number) add(flow_edge::copy, to, from);
    };
    if (operands.empty() || for_each_passed(statement, pass) ||
        connect_parameter(statement, operands) || connect_arithmetic(statement, operands)) {
      return;
    }
    const int result = derived(flow_edge::mix, statement.opcode() == "call" ? loaded : number);
    for (const ptx_words operand : std::span(operands).subspan(1)) {
      for (const ptx_word& word : operand) {
        if (word.text == "[") add(flow_edge::mix, result, loaded);
        if (word.name >= 0) add(flow_edge::mix, result, word.name);
      }
    }
    for_each_result(statement, [&](int name) { add(flow_edge::copy, name, result); });
  }

  const ptx_program& program_;
  std::vector<int> aliases_, assignments_;
  std::unordered_map<std::uint64_t, cell> cells_;
  std::unordered_map<std::uint64_t, std::size_t> words_;  ///< their indices in `roots`
  std::unordered_map<int, place> places_;                 ///< by the register that points there
  std::unordered_map<int, std::uint64_t> holders_;        ///< the word that a register holds
};

}  // namespace detail
GANTRY_DETAIL_END

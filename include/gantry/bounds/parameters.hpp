// The part of the flow that passes through parameters: the kernel's, and those of its calls.
#pragma once

#include <gantry/bounds/graph.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class parameter_flow {
 public:
  parameter_flow(const ptx_program& program, flow_graph& graph)
      : program_(program),
        graph_(graph),
        aliases_(program.names.size(), -1),
        assignments_(program.names.size()) {}

  /// The first pass over the statements. It counts each register's assignments, and makes each
  /// `.param` of a call an alias of the callee's.
  void prepare(const ptx_statement& statement) {
    for_each_result(program_, statement,
                    [&](int name) { ++assignments_[static_cast<std::size_t>(name)]; });
    for_each_passed(statement, [&](ptx_words given, int formal, bool) {
      if (!program_.is(given[0], ptx_name::argument)) return;
      if (program_[formal].what == ptx_name::argument) {
        aliases_[static_cast<std::size_t>(given[0].name)] = formal;
      }
    });
  }

  /// Whether the statement calls a function that has a body.
  bool connect_call(const ptx_statement& statement) {
    return for_each_passed(statement, [&](ptx_words given, int formal, bool is_result) {
      const int from = node_at(is_result ? formal : graph_.node_of(given), 0, false);
      const int to = node_at(is_result ? graph_.node_of(given) : formal, 0, true);
      if (from != to && to != graph_.number) graph_.add(flow_edge::copy, to, from);
    });
  }

  /// Whether the statement moves values to or from a parameter.
  bool connect_access(const ptx_statement& statement, const std::vector<ptx_words>& operands) {
    const bool writes = statement.opcode() == "st";
    if ((!writes && statement.opcode() != "ld") || operands.size() < 2) return false;
    const ptx_address address = address_in(operands[writes ? 0 : 1]);
    place at = place_at(address.base, address.offset);
    if (at.name < 0) return false;
    const bool is_kernels = program_[at.name].what == ptx_name::parameter;
    const std::uint32_t size = element_bits(statement) / 8;
    for (const ptx_words element : elements_of(operands[writes ? 1 : 0])) {
      if (writes && !is_kernels) {
        graph_.add(flow_edge::copy, node_at(at.name, at.offset, true), graph_.node_of(element));
      } else if (!writes && program_.is(element[0], ptx_name::value)) {
        graph_.add(flow_edge::copy, element[0].name,
                   is_kernels ? word_at(at, size) : node_at(at.name, at.offset, false));
        if (is_kernels && size == 8 && is_assigned_once(element[0].name)) {
          holders_[element[0].name] = at.key();
        }
      }
      at.offset += size;
    }
    return true;
  }

  /// Notes a register that points into a parameter, and a word that is used as a global pointer.
  void follow(const ptx_statement& statement, const std::vector<ptx_words>& operands) {
    const bool adds = statement.opcode() == "add" && operands.size() == 3;
    if (!adds && !is_one_of(statement.opcode(), " mov cvta ")) return;
    const ptx_word& source = operands[1][0];
    const place at = place_at(&source, adds ? operands[2] : operands[1].subspan(1));
    if (at.name >= 0 && is_assigned_once(operands[0][0].name)) places_[operands[0][0].name] = at;
    const auto held = holders_.find(source.name);
    if (held == holders_.end() || !statement.has(".to") || !statement.has(".global")) return;
    if (const auto word = words_.find(held->second); word != words_.end()) {
      graph_.roots[word->second].is_pointer = true;
    }
  }

  /// What no statement wrote, such as the result of `malloc`, may be anything.
  void finish() {
    for (const auto& [key, one] : cells_) {
      if (!one.is_written) graph_.add(flow_edge::copy, one.node, graph_.loaded);
    }
  }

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
    if (found.node < 0) found.node = graph_.node_count++;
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
    if (size != 8 || at.offset >= 0x10000 || at.offset + 8 > bytes) return graph_.unknown;
    const auto [known, is_new] = words_.try_emplace(at.key(), graph_.roots.size());
    if (is_new)
      graph_.roots.push_back({at.name, static_cast<int>(at.offset), false, graph_.node_count++});
    return graph_.roots[known->second].node;
  }

  bool is_assigned_once(int name) const {
    return assignments_[static_cast<std::size_t>(name)] == 1;
  }

  const ptx_program& program_;
  flow_graph& graph_;
  std::vector<int> aliases_, assignments_;
  std::unordered_map<std::uint64_t, cell> cells_;
  std::unordered_map<std::uint64_t, std::size_t> words_;  ///< their indices in `roots`
  std::unordered_map<int, place> places_;                 ///< by the register that points there
  std::unordered_map<int, std::uint64_t> holders_;        ///< the word that a register holds
};

}  // namespace detail
GANTRY_DETAIL_END

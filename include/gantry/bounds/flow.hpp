// Builds the graph of a kernel's values from its instructions.
#pragma once

#include <gantry/bounds/parameters.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// It points into itself, so it stays where it is made.
class value_flow : public flow_graph {
 public:
  explicit value_flow(const ptx_program& program)
      : flow_graph{static_cast<int>(program.names.size())},
        program_(program),
        parameters_(program, *this) {
    for (int name = 0; name < static_cast<int>(program.names.size()); ++name) {
      const ptx_name::kind what = program[name].what;
      if (what >= ptx_name::argument && what <= ptx_name::local) {
        roots.push_back({name, -1, true, name});
      }
      // The elements of a vector register are not told apart.
      if (what == ptx_name::value && program[name].bits == 0) add(flow_edge::copy, name, unknown);
    }
    for (const ptx_function& function : program.functions) {
      for (const ptx_statement& statement : function.body) parameters_.prepare(statement);
    }
    for (const ptx_function& function : program.functions) {
      for (const ptx_statement& statement : function.body) connect(statement);
    }
    parameters_.finish();
  }

 private:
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
    parameters_.follow(statement, operands);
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
      add(flow_edge::resize, to, first);
    } else {
      return false;
    }
    return true;
  }

  void connect(const ptx_statement& statement) {
    const std::vector<ptx_words> operands = statement.operands();
    if (!statement.guard().empty()) {
      for_each_result(program_, statement,
                      [&](int name) { add(flow_edge::choose, name, node_of(statement.guard())); });
    }
    if (operands.empty() || parameters_.connect_call(statement) ||
        parameters_.connect_access(statement, operands) ||
        connect_arithmetic(statement, operands)) {
      return;
    }
    const bool makes_pointer = is_one_of(statement.opcode(), " call alloca ");
    const int result = derived(flow_edge::mix, makes_pointer ? loaded : number);
    if (statement.opcode().starts_with("ld") && element_bits(statement) == 64) {
      add(flow_edge::copy, result, loaded_word);
    }
    for (const ptx_words operand : std::span(operands).subspan(1)) {
      for (const ptx_word& word : operand) {
        if (word.text == "[") add(flow_edge::mix, result, loaded);
        if (word.name >= 0) add(flow_edge::mix, result, word.name);
      }
    }
    for_each_result(program_, statement, [&](int name) { add(flow_edge::copy, name, result); });
  }

  const ptx_program& program_;
  parameter_flow parameters_;
};

}  // namespace detail
GANTRY_DETAIL_END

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
    resize,  ///< between 32 and 64 bits, which only a shared address survives
    choose,  ///< a predicate that decides what the result is
    mix,     ///< any other operation, whose result points nowhere that is known
  };

  operation how;
  int to, from;
  int with = 0;  ///< the second operand of a sum
};

/// The first nodes are the program's names.
struct flow_graph {
  int node_count;
  int number = node_count++;       ///< stands for constants and special registers
  int unknown = node_count++;      ///< for what may be a pointer that has no root
  int loaded = node_count++;       ///< for such a value that depends on what memory holds
  int loaded_word = node_count++;  ///< for eight bytes just as they were read from memory
  std::vector<address_root> roots = {};
  std::vector<flow_edge> edges = {};

  int node_of(ptx_words operand) const {
    for (const ptx_word& word : operand) {
      if (word.name >= 0) return word.name;
    }
    return number;
  }

  void add(flow_edge::operation how, int to, int from, int with = 0) {
    edges.push_back({how, to, from, with});
  }
  int derived(flow_edge::operation how, int from) {
    add(how, node_count, from);
    return node_count++;
  }
};

/// Calls `use` with each register that the statement may write.
template <class Use>
void for_each_result(const ptx_program& program, const ptx_statement& statement, const Use& use) {
  const std::vector<ptx_words> operands = statement.operands();
  if (operands.empty() || operands[0][0].text == "[") return;
  for (const ptx_word& word : operands[0]) {
    if (program.is(word, ptx_name::value)) use(word.name);
  }
}

}  // namespace detail
GANTRY_DETAIL_END

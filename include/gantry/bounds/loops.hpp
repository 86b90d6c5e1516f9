// Finds the loops that a skipped access could make endless.
#pragma once

#include <gantry/bounds/trace.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// For each statement, whether it jumps back over a branch that depends on what memory holds.
inline std::vector<bool> find_open_loops(const ptx_program& program, const ptx_function& function,
                                         const address_trace& trace) {
  std::vector<bool> closes_loop(function.body.size());
  std::size_t after_last_choice = 0;
  for (std::size_t i = 0; i < function.body.size(); ++i) {
    const ptx_statement& statement = function.body[i];
    if (!is_one_of(statement.opcode(), " bra ret exit ")) continue;
    if (!statement.guard().empty() && trace.of(statement.guard().back()).is_loaded) {
      after_last_choice = i + 1;
    }
    const ptx_word& target = statement.words.back();
    closes_loop[i] = program.is(target, ptx_name::label) &&
                     static_cast<std::size_t>(program[target.name].index) < after_last_choice;
  }
  return closes_loop;
}

/// Whether blocks may wait for each other, as they read what another may be writing.
inline bool may_wait_for_blocks(const ptx_program& program) {
  for (const ptx_function& function : program.functions) {
    for (const ptx_statement& statement : function.body) {
      const bool polls = statement.has(".volatile") || statement.has(".acquire") ||
                         statement.has(".relaxed") || statement.has(".cv");
      const bool reads = statement.opcode() == "atom" || (statement.opcode() == "ld" && polls);
      if (reads && !statement.has(".shared")) return true;
    }
  }
  return false;
}

}  // namespace detail
GANTRY_DETAIL_END

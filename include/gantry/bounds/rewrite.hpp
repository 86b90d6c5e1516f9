// Writes a module with one kernel: a copy of the original that tests each of its accesses.
#pragma once

#include <gantry/bounds/guard.hpp>
#include <gantry/bounds/loops.hpp>
#include <gantry/bounds/parse.hpp>
#include <gantry/bounds/record.hpp>
#include <unordered_set>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What the PTX alone does not say.
struct rewrite_facts {
  std::vector<bool> is_pointer;          ///< for each root
  std::vector<std::uint64_t> addresses;  ///< as in `ptx_writer`
  /// The tests take registers. These bound them, so that the launch still fits.
  int threads = 1024;
  int resident_blocks = 1;  ///< of each multiprocessor
};

class kernel_rewriter {
 public:
  kernel_rewriter(const ptx_program& program, const value_flow& flow, const rewrite_facts& facts,
                  test_plan& plan)
      : program_(program),
        facts_(facts),
        plan_(plan),
        trace_(program, flow, facts.is_pointer),
        to_(program, facts.addresses) {
    for (const address_root& root : flow.roots) {
      is_bounded_.push_back(root.offset >= 0 || program[root.name].what == ptx_name::shared ||
                            to_.address_of(root.name) != 0);
    }
  }

  std::string write() {
    std::vector<std::string> bodies;
    for (const ptx_function& function : program_.functions) {
      to_.is_in_kernel = bodies.empty();
      put_body(function);
      bodies.push_back(std::exchange(to_.out, {}));
    }
    // From 8.1, parameters may take more than 4 KiB.
    const std::uint32_t version = program_.version > 81 ? program_.version : 81;
    to_.put({".version ", version / 10, ".", version % 10, "\n.target ", program_.target,
             "\n.address_size 64\n"});
    put_declarations();
    for (std::size_t i = 1; i < bodies.size(); ++i) put_function(program_.functions[i], ";\n");
    for (std::size_t i = 1; i < bodies.size(); ++i) put_function(program_.functions[i], bodies[i]);
    put_kernel_head(program_.functions[0]);
    return std::move(bodies[0].insert(0, to_.out));  // The body is most of it, and is not copied.
  }

 private:
  void put_declarations() {
    // The host rounds a shared variable out to words without knowing its address.
    std::unordered_set<const char*> word_aligned;
    for (const tested_range& range : plan_.ranges) {
      if (!range.may_be_widened) continue;
      word_aligned.insert(trace_.name_of_root(range.root).declaration.data());
    }
    const char* last = nullptr;
    for (int i = 0; i < static_cast<int>(program_.names.size()); ++i) {
      const ptx_name& name = program_[i];
      const bool is_needed = name.what == ptx_name::shared ||
                             (name.what == ptx_name::global && to_.address_of(i) == 0) ||
                             (name.what == ptx_name::function && name.index < 0);
      if (!is_needed || name.declaration.data() == last) continue;
      last = name.declaration.data();
      std::vector<ptx_word> words = words_of(name.declaration);
      for (std::size_t k = 1; word_aligned.contains(last) && k < words.size(); ++k) {
        if (words[k - 1].text == ".align" && is_one_of(words[k].text, " 1 2 ")) words[k].text = "4";
      }
      to_.put(words);
      to_.put({";\n"});
    }
  }

  void put_function(const ptx_function& function, std::string_view end) {
    to_.put({".func "});
    if (!function.result_text.empty()) to_.put({"(", function.result_text, ") "});
    to_.put({function.name, "(", function.parameter_text,
             function.parameter_text.empty() ? "" : ", ", ".reg .b64 %gantry_table)", end});
  }

  void put_kernel_head(const ptx_function& kernel) {
    to_.put({".visible .entry ", kernel.name, "(", kernel.parameter_text,
             kernel.parameter_text.empty() ? "" : ", ", ".param .align 8 .b8 gantry_table[",
             table_offset(plan_.ranges.size()), "])\n"});
    // `setmaxnreg` relies on the number of registers that the original's directives give.
    if (moves_registers_) return to_.put(kernel.directives);
    bool has_block = false;
    bool is_kept = true;
    for (const ptx_word& word : kernel.directives) {
      if (word.text[0] == '.')
        is_kept = !is_one_of(word.text, " .maxntid .minnctapersm .maxnreg .pragma ");
      has_block = has_block || word.text == ".reqntid";
      if (is_kept) to_.put({word.text, " "});
    }
    if (!has_block) to_.put({".maxntid ", facts_.threads, " "});
    if (facts_.resident_blocks > 1) to_.put({".minnctapersm ", facts_.resident_blocks});
  }

  void put_body(const ptx_function& function) {
    to_.out.reserve(128 * function.body.size());  // A guess, which saves most of the regrowth.
    to_.put({"\n{", record_registers});
    if (to_.is_in_kernel && program_.functions.size() > 1) {
      to_.put({".reg .b64 %gantry_table;\nmov.u64 %gantry_table, gantry_table;\n",
               "cvta.param.u64 %gantry_table, %gantry_table;\n"});
    }
    put_variables(function);
    const std::vector<bool> closes_loop = find_open_loops(program_, function, trace_);
    for (std::size_t i = 1; i < function.body.size(); ++i) {
      if (closes_loop[i]) put_turn(i);
      put_statement(function.body[i], function.body[i - 1]);
    }
    to_.put({"setp.ne.u32 %gantry_p, %gantry_site, 0;\n@%gantry_p bra $gantry_ret;\nret;\n"});
    for (const char* way_out : {"ret", "exit"}) {
      to_.put({"$gantry_", way_out, ":\n"});
      to_.put_table_load(64, "%gantry_a64", 0);
      append_record_writer(to_.out);
      to_.put({way_out, ";\n"});
    }
    to_.put({"}\n"});
  }

  void put_variables(const ptx_function& function) {
    std::unordered_map<int, bool> seen;
    for (const ptx_statement& statement : function.body) {
      for (const ptx_word& word : statement.words) {
        if (!to_.is_redirected(word) || !seen.try_emplace(word.name).second) continue;
        to_.put({".reg .b64 %gantry_variable", word.name, ";\nmov.b64 %gantry_variable", word.name,
                 ", ", to_.address_of(word.name), ";\n"});
      }
    }
  }

  /// A loop may be waiting for what a skipped access would have given it. So after every 65,536
  /// turns, a thread returns if it or any other has made a bad access.
  void put_turn(std::size_t number) {
    to_.put({"add.u32 %gantry_turns, %gantry_turns, 65536;\n",
             "setp.ne.u32 %gantry_p, %gantry_turns, 0;\n@%gantry_p bra $gantry_turn", number,
             ";\n"});
    to_.put_table_load(64, "%gantry_a64", 0);
    to_.put({alarm_reader, "@%gantry_p bra $gantry_ret;\n$gantry_turn", number, ":\n"});
  }

  /// Takes the way out that writes the record, if `%gantry_p` is set and the statement would run.
  void put_leaving(const ptx_statement& statement, const char* way_out) {
    to_.put({"and.pred %gantry_p, %gantry_p"});
    to_.put_guard_operand(statement);
    to_.put({"@%gantry_p bra $gantry_", way_out, ";\n"});
  }

  void put_statement(const ptx_statement& statement, const ptx_statement& before) {
    const std::string_view opcode = statement.opcode();
    const std::vector<ptx_access> accesses = accesses_of(statement, before);
    guarded_statement guarded(to_, statement, plan_, trace_);
    bool is_tested = false;
    for (const ptx_access& access : accesses) {
      if (!plan_.add(access, statement.line, trace_, is_bounded_)) continue;
      guarded.put_test(access);
      is_tested = true;
    }
    if (is_tested) return guarded.put_instruction();

    const std::string_view kind = untested_kind(statement);
    const bool is_unknown = kind.empty() && accesses.empty() && uses_memory(statement);
    plan_.add_untested(is_unknown ? "accesses of a form that it does not know" : kind);
    moves_registers_ = moves_registers_ || opcode == "setmaxnreg";
    const ptx_word* callee = opcode == "call" ? call_in(statement).callee : nullptr;
    const bool calls_body = callee != nullptr && program_[callee->name].index >= 0;
    if (is_one_of(opcode, " ret exit ")) {
      to_.put({"setp.ne.u32 %gantry_p, %gantry_site, 0;\n"});
      put_leaving(statement, opcode == "ret" ? "ret" : "exit");
    } else if (opcode == "trap" || (callee != nullptr && callee->text == "__assertfail")) {
      // A skipped access may have caused this trap, which would end the context before the report.
      to_.put_table_load(64, "%gantry_a64", 0);
      to_.put({alarm_reader});
      put_leaving(statement, "ret");
    } else if (calls_body || is_one_of(opcode, " bar barrier ")) {
      to_.put_table_load(64, "%gantry_a64", 0);
      to_.put({alarm_writer});
    }
    if (calls_body) return put_call(statement, *callee);
    to_.put(statement.words);
    to_.put({opcode.empty() ? "\n" : ";\n"});
  }

  void put_call(const ptx_statement& statement, const ptx_word& callee) {
    const auto end = static_cast<std::size_t>(&callee - statement.words.data()) + 1;
    to_.put(ptx_words(statement.words).first(end));
    to_.put({", ("});
    for (const ptx_words argument : call_in(statement).arguments) {
      to_.put(argument);
      to_.put({", "});
    }
    to_.put({"%gantry_table);\n"});
  }

  const ptx_program& program_;
  const rewrite_facts& facts_;
  test_plan& plan_;
  address_trace trace_;
  ptx_writer to_;
  std::vector<bool> is_bounded_;
  bool moves_registers_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END

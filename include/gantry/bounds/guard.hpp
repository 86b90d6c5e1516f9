// Writes one instruction with the tests of its accesses. A bad one is skipped, and a load gives 0.
#pragma once

#include <gantry/bounds/plan.hpp>
#include <gantry/bounds/writer.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class guarded_statement {
 public:
  guarded_statement(ptx_writer& to, const ptx_statement& statement, const test_plan& plan,
                    const address_trace& trace)
      : to_(to), statement_(statement), plan_(plan), trace_(trace) {}

  /// For the plan's last site.
  void put_test(const ptx_access& access) {
    bits_ = access.space == ptx_access::shared ? 32 : 64;
    put_address(access);
    if (!access.length.empty()) put_length(access);
    put_range_tests(access);
    if (access.width > 1) {
      // In 32 bits, because ptxas would also compare the upper half, which is zero.
      to_.put({"cvt.u32.u", bits_, " %gantry_t32, ", reg("a"), ";\n",
               "and.b32 %gantry_t32, %gantry_t32, ", access.width - 1, ";\n",
               "setp.eq.and.u32 %gantry_p, %gantry_t32, 0, %gantry_p;\n"});
    }
    // A lane that reads nothing may have any address.
    if (!access.length.empty()) to_.put({"setp.eq.or.u32 %gantry_p, %gantry_u32, 0, %gantry_p;\n"});
    if (access.lanes != 0 && access.lanes < 32) {
      to_.put({"mov.u32 %gantry_t32, %laneid;\nsetp.ge.or.u32 %gantry_p, %gantry_t32, ",
               access.lanes, ", %gantry_p;\n"});
    }
    put_note();
    to_.put({"and.pred %gantry_ok, %gantry_p"});
    if (tested_ == nullptr) to_.put_guard_operand(statement_);
    if (tested_ != nullptr) to_.put({", %gantry_ok;\n"});
    tested_ = &access;
  }

  /// Requires at least one test, whose access still lives.
  void put_instruction() {
    const ptx_words words = statement_.words;
    if (tested_->lanes != 0) {
      // Every lane must take part, so a bad address becomes the start of the block's shared memory.
      // In a cluster, the top byte of an address tells the block.
      const auto base = static_cast<std::size_t>(tested_->address.base - words.data());
      const std::vector<std::uint32_t>& ranges = plan_.sites.back().ranges;
      to_.put({"mov.u32 %gantry_t32, ",
               ranges.empty() ? "0" : trace_.name_of_root(plan_.ranges[ranges[0]].root).identifier,
               ";\nand.b32 %gantry_t32, %gantry_t32, 0xff000000;\n",
               "selp.b32 %gantry_a32, %gantry_a32, %gantry_t32, %gantry_p;\n"});
      to_.put(words.first(base));
      to_.put({"%gantry_a32"});
      to_.put(words.subspan(base + 1 + tested_->address.offset.size()));
      return to_.put({";\n"});
    }
    // Zeroing before the load tells ptxas that the old values are dead, which spares registers.
    const bool zeroes_first = !reads_its_result();
    if (zeroes_first) put_zeros(false);
    to_.put({"@%gantry_ok"});
    to_.put(words.subspan(statement_.opcode_at));
    to_.put({";\n"});
    if (!zeroes_first) put_zeros(true);
  }

 private:
  std::string reg(const char* letter) const { return text({"%gantry_", letter, bits_}); }

  void put_address(const ptx_access& access) {
    const ptx_word& base = *access.address.base;
    const bool is_register = to_.program.is(base, ptx_name::value);
    const auto held = is_register ? static_cast<int>(to_.program[base.name].bits) : bits_;
    if (held != bits_) {
      to_.put({"cvt.u", bits_, ".u", held});
    } else if (access.space == ptx_access::generic && to_.program.is(base, ptx_name::shared)) {
      to_.put({"cvta.shared.u64"});
    } else {
      to_.put({"mov.", is_register ? "b" : "u", bits_});
    }
    to_.put({" ", reg("a"), ","});
    to_.put(ptx_words(&base, 1));
    to_.put({";\n"});
    if (access.address.offset.empty()) return;
    to_.put({"add.s", bits_, " ", reg("a"), ", ", reg("a"), ", 0"});
    to_.put(access.address.offset);
    to_.put({";\n"});
  }

  /// Leaves the number of bytes that a `cp.async` reads in `%gantry_u32`.
  void put_length(const ptx_access& access) {
    const ptx_word& last = access.length.back();
    const bool is_predicate = last.name >= 0 && to_.program[last.name].bits == 1;
    if (is_predicate) to_.put({"selp.b32 %gantry_u32, 0, ", access.width, ","});
    if (!is_predicate) to_.put({"mov.b32 %gantry_u32,"});
    to_.put(access.length);
    to_.put({";\n"});
  }

  /// Leaves the verdict in `%gantry_p`, and the distance from the first range in `%gantry_d`.
  void put_range_tests(const ptx_access& access) {
    const std::vector<std::uint32_t>& ranges = plan_.sites.back().ranges;
    if (ranges.empty()) {
      return to_.put({"mov.b", bits_, " ", reg("d"), ", ", reg("a"), ";\nsetp.ge.u", bits_,
                      " %gantry_p, ", reg("a"), ", ", bits_ == 64 ? least_address : 0, ";\n"});
    }
    to_.put({"mov.pred %gantry_p, 0;\n"});
    for (std::size_t i = ranges.size(); i-- > 0;) {
      const ptx_name& root = trace_.name_of_root(plan_.ranges[ranges[i]].root);
      if (root.what == ptx_name::shared) {
        to_.put({bits_ == 32 ? "mov.u32 " : "cvta.shared.u64 ", reg("t"), ", ", root.identifier,
                 ";\n"});
      } else {
        to_.put_table_load(bits_, reg("t"), table_offset(ranges[i]));
      }
      to_.put({"sub.s", bits_, " ", reg("d"), ", ", reg("a"), ", ", reg("t"), ";\n"});
      to_.put_table_load(bits_, reg("t"), table_offset(ranges[i]) + 8);
      to_.put({"setp.lt.u", bits_, " %gantry_q, ", reg("d"), ", ", reg("t"), ";\n"});
      if (!access.length.empty()) {
        to_.put(
            {"cvt.u64.u32 %gantry_u64, %gantry_u32;\nadd.s64 %gantry_u64, %gantry_u64, ",
             "%gantry_d64;\nsetp.le.and.u64 %gantry_q, %gantry_u64, %gantry_t64, %gantry_q;\n"});
      }
      to_.put({"or.pred %gantry_p, %gantry_p, %gantry_q;\n"});
    }
  }

  /// Keeps the access in the record's registers if it is bad, and the thread's first such.
  void put_note() {
    to_.put({"and.pred %gantry_bad, !%gantry_p"});
    to_.put_guard_operand(statement_);
    to_.put({"setp.eq.and.u32 %gantry_q, %gantry_site, 0, %gantry_bad;\n",
             "@%gantry_q mov.b32 %gantry_site, ", plan_.sites.size(), ";\n",
             bits_ == 32 ? "@%gantry_q mov.b32 %gantry_low, %gantry_d32;\n"
                         : "@%gantry_q mov.b64 {%gantry_low, %gantry_high}, %gantry_d64;\n"});
  }

  ptx_words results() const {
    const ptx_words first = statement_.operands()[0];
    return first[0].text == "[" ? ptx_words() : first;
  }

  bool reads_its_result() const {
    const ptx_words written = results();
    if (written.empty()) return false;
    const auto end = static_cast<std::size_t>(&written.back() - statement_.words.data()) + 1;
    for (const ptx_word& result : written) {
      for (const ptx_word& word : ptx_words(statement_.words).subspan(end)) {
        if (result.name >= 0 && word.name == result.name) return true;
      }
    }
    return false;
  }

  void put_zeros(bool only_if_bad) {
    for (const ptx_word& result : results()) {
      const std::uint32_t bits = result.name >= 0 ? to_.program[result.name].bits : 0;
      if (bits < 16) continue;
      if (only_if_bad) to_.put({"@%gantry_bad"});
      if (!only_if_bad) to_.put(statement_.guard());
      to_.put({" mov.b", bits, " ", result.text, bits == 128 ? ", {0, 0};\n" : ", 0;\n"});
    }
  }

  ptx_writer& to_;
  const ptx_statement& statement_;
  const test_plan& plan_;
  const address_trace& trace_;
  const ptx_access* tested_ = nullptr;
  int bits_ = 64;
};

}  // namespace detail
GANTRY_DETAIL_END

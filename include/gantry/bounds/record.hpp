// What a checked kernel writes about its first bad access: the PTX that writes it, and its reading.
#pragma once

#include <gantry/impl/binary/bytes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Each word begins with the thread's number, inverted, and is written with an atomic maximum. So
/// all of them end up with the lowest thread's report, and no lock is needed. It starts as zeros.
struct violation_record {
  static constexpr int payload_bits = 24;
  static constexpr std::uint64_t payload_mask = (1 << payload_bits) - 1;
  static constexpr std::uint64_t last_thread = UINT64_MAX >> payload_bits;

  /// Only a thread that raises this writes `words`, so that two reports of one thread, from
  /// different functions, cannot mix.
  std::uint64_t claim = 0;
  std::uint64_t words[4] = {};  ///< the site, and then the distance in three parts
  /// Set as soon as another thread or function may depend on a skipped access.
  std::uint64_t alarm = 0;

  /// False while a thread is still writing, or if it ended before it could.
  bool is_complete() const {
    for (const std::uint64_t word : words) {
      if ((word & ~payload_mask) != claim) return false;
    }
    return claim != 0;
  }
  std::uint64_t block() const { return (last_thread - (claim >> payload_bits)) / 1024; }
  std::uint64_t thread() const { return (last_thread - (claim >> payload_bits)) % 1024; }
  std::size_t site() const { return (words[0] & payload_mask) - 1; }
  /// From the start of the site's first range.
  std::uint64_t distance() const {
    return (words[1] & payload_mask) | (words[2] & payload_mask) << payload_bits |
           (words[3] & payload_mask) << 2 * payload_bits;
  }
};

/// Every function has these. A thread's first bad access stays in `%gantry_site`, which counts from
/// 1, and in `%gantry_low` and `%gantry_high`. Calling a function to record it would cost far more.
inline constexpr std::string_view record_registers = R"(
.reg .pred %gantry_ok, %gantry_bad, %gantry_p, %gantry_q;
.reg .b32 %gantry_site, %gantry_low, %gantry_high, %gantry_turns;
.reg .b32 %gantry_a32, %gantry_d32, %gantry_t32, %gantry_u32;
.reg .b64 %gantry_a64, %gantry_d64, %gantry_t64, %gantry_u64, %gantry_v64;
mov.b32 %gantry_site, 0;
mov.b32 %gantry_low, 0;
mov.b32 %gantry_high, 0;
mov.b32 %gantry_turns, 0;
)";

// All that follows finds the record at `%gantry_a64`.

/// Sets the alarm if the registers hold a bad access.
inline constexpr std::string_view alarm_writer = R"(setp.ne.u32 %gantry_p, %gantry_site, 0;
@%gantry_p st.volatile.global.u32 [%gantry_a64+40], 1;
)";

/// Sets `%gantry_p` if the registers hold a bad access, or the alarm is set.
inline constexpr std::string_view alarm_reader =
    R"(ld.volatile.global.u32 %gantry_t32, [%gantry_a64+40];
or.b32 %gantry_t32, %gantry_t32, %gantry_site;
setp.ne.u32 %gantry_p, %gantry_t32, 0;
)";

/// Writes the registers to the record, if they hold a bad access.
inline void append_record_writer(std::string& out) {
  out += alarm_writer;
  out += "mov.b64 %gantry_t64, 0;\n";
  for (const char* unit : {"ctaid", "tid"}) {
    out += "mov.b64 %gantry_u64, 0;\n";
    for (const char* axis : {".z", ".y", ".x"}) {
      append(out,
             {"mov.u32 %gantry_t32, %n", unit, axis, ";\ncvt.u64.u32 %gantry_v64, %gantry_t32;\n",
              "mov.u32 %gantry_t32, %", unit, axis, ";\ncvt.u64.u32 %gantry_d64, %gantry_t32;\n",
              "mad.lo.u64 %gantry_u64, %gantry_u64, %gantry_v64, %gantry_d64;\n"});
    }
    append(out, {"min.u64 %gantry_u64, %gantry_u64, ", violation_record::last_thread / 1024 - 1,
                 ";\nmad.lo.u64 %gantry_t64, %gantry_t64, 1024, %gantry_u64;\n"});
  }
  append(out, {"not.b64 %gantry_t64, %gantry_t64;\nshl.b64 %gantry_t64, %gantry_t64, ",
               violation_record::payload_bits, ";\n", R"(setp.ne.u32 %gantry_p, %gantry_site, 0;
mov.b64 %gantry_u64, -1;
@%gantry_p atom.global.max.u64 %gantry_u64, [%gantry_a64], %gantry_t64;
setp.lt.u64 %gantry_p, %gantry_u64, %gantry_t64;
cvt.u64.u32 %gantry_u64, %gantry_site;
mov.b64 %gantry_d64, {%gantry_low, %gantry_high};
)"});
  for (int word = 0; word < 4; ++word) {
    if (word != 0) {
      append(out,
             {"bfe.u64 %gantry_u64, %gantry_d64, ", (word - 1) * violation_record::payload_bits,
              ", ", violation_record::payload_bits, ";\n"});
    }
    append(out, {"or.b64 %gantry_u64, %gantry_u64, %gantry_t64;\n",
                 "@%gantry_p red.global.max.u64 [%gantry_a64+", 8 + 8 * word, "], %gantry_u64;\n"});
  }
}

}  // namespace detail
GANTRY_DETAIL_END

// Which debugging modes are on. With none, a launch pays one load for them.
#pragma once

#include <cstdlib>
#include <gantry/core/status.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum debug_mode : unsigned {
  marks_mode = 1,
  sync_mode = 2,
  pointers_mode = 4,
  streams_mode = 8,
  log_mode = 16,
  bounds_mode = 32,
  modes_unread = 64,  ///< `GANTRY_DEBUG` has yet to be read
};

inline constinit atomic<unsigned> debug_state = modes_unread;

/// Returns the first word of the list that is no mode, if there is one.
GANTRY_DETAIL_COLD inline std::string_view parse_modes(std::string_view list, unsigned& modes) {
  const std::string_view names[] = {"marks", "sync", "pointers", "streams", "log", "bounds"};
  std::string_view unknown;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find_first_of(", \t\r\n"));
    list.remove_prefix(word.empty() ? 1 : word.size());
    unsigned found = 0;
    for (unsigned i = 0; i < 6; ++i) found |= word == names[i] ? 1U << i : 0;
    if (found == 0 && unknown.empty()) unknown = word;
    modes |= found;
  }
  return unknown;
}

GANTRY_DETAIL_COLD inline status refuse_mode(const subject& about, std::string_view word) {
  return fail(errc::invalid_value, about,
              {"'", word,
               "' is no debugging mode; the modes are marks, sync, pointers, streams, "
               "log and bounds"});
}

/// A misspelt mode must not stop the program, so it is printed and the others take effect.
GANTRY_DETAIL_COLD inline unsigned read_debug_variable() {
  const char* list = std::getenv("GANTRY_DEBUG");
  unsigned modes = 0;
  const std::string_view unknown = parse_modes(list != nullptr ? list : "", modes);
  if (debug_state.replace(modes_unread, modes) && !unknown.empty()) {
    const status refused = refuse_mode({"GANTRY_DEBUG"}, unknown);
    std::fprintf(stderr, "%s\n", status_access::of(refused).message.c_str());
  }
  return debug_state.load();
}

GANTRY_DETAIL_INLINE unsigned debug_modes() {
  const unsigned state = debug_state.load();
  if (state == 0) [[likely]]
    return 0;
  return state == modes_unread ? read_debug_variable() : state;
}

GANTRY_DETAIL_INLINE bool debugging() { return debug_modes() != 0; }

/// A line of a program in another language.
struct foreign_line {
  std::string_view file = {};
  unsigned line = 0;
};

/// While `debugging()`, a binding sets this for the length of a call, and clears it afterwards.
/// Reports and the log then give it as the caller's line.
inline constinit thread_local foreign_line foreign_caller;

}  // namespace detail
GANTRY_DETAIL_END

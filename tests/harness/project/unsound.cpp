// Cases that the harness must fail.
#include <refuse.hpp>

[[deprecated("only an int will do")]] void old();

#if defined(FAIL_too_long)  // expect: only an int will do
#warning one
#warning two
#warning three
#warning four
static_assert(false, "only an int will do");
#endif

void calls() {
#if defined(FAIL_compiles)  // expect: only an int will do
  take(1);
#endif

#if defined(FAIL_other_reason)  // expect: only an int will do
  take(misspelt);
#endif

#if defined(FAIL_only_in_echo)
  take(misspelt);  // expect: only an int will do
#endif

#if defined(FAIL_only_in_warning)  // expect: only an int will do
  old();
  take(misspelt);
#endif

#if defined(FAIL_only_in_file_name)  // expect: unsound
  take('c');
#endif

#if defined(FAIL_one_of_two_patterns)  // expect: never said  // expect: only an int will do
  take('c');
#endif

#if defined(FAIL_two_errors)  // expect: first
  static_assert(false, "first");
  static_assert(false, "second");
#endif

#if defined(FAIL_no_pattern)
  take('c');
#endif
}

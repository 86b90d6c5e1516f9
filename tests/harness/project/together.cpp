// Cases that are compiled at once must each be judged by their own errors.
#include <refuse.hpp>

[[deprecated("only an int will do")]] void old();

void calls() {
#if defined(FAIL_first)  // expect: only an int will do
  take('c');
#elif defined(FAIL_same_instance)      // expect: only an int will do
  take('d');
#elif defined(FAIL_compiles)           // expect: only an int will do
  take(1);
#elif defined(FAIL_reason_of_another)  // expect: only an int will do
  undeclared();
#elif defined(FAIL_only_in_warning)    // expect: only an int will do
  old();
#endif
}

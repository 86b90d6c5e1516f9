// The case is refused as expected, but so is its twin.
#include <refuse.hpp>

void calls() {
#if defined(FAIL_refused)  // expect: only an int will do
  take('c');
#else
  take(1.0);
#endif
}

// Each of these would otherwise leave a case untested, or pass it on any error.
#if defined(FAIL_twice)  // expect: refused
#endif
#if defined(FAIL_twice)  // expect: refused
#endif

#if FAIL_not_by_defined
#endif

// expect: refused

#if defined(FAIL_unknown_compiler)  // expect-g++: refused
#endif

#if defined(FAIL_empty_pattern)  // expect:
#endif

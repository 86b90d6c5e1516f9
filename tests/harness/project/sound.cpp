// Cases that the harness must pass. Unbalanced, to upset CMake's lists: [ ; \ "
#include <refuse.hpp>

static_assert(sizeof(GREETING) == 4 && FROM_OPTIONS == 1 && FROM_CALL == 1, "usage requirements");

void calls() {
#if defined(FAIL_plain)  // expect: only an int will do
  take('c');
#elif defined(FAIL_second_branch)
  // expect: only an (int|integer)
  // expect: will do
  take(1.0);
#else
  take(1);
#endif

#ifdef FAIL_special_characters  // expect: a\[[0-9]+\]; \(b\)
  static_assert(false, "a[12]; (b)");
#endif

#if defined(FAIL_by_compiler)  // expect: never said  // expect-gcc: from gcc
  // expect-clang: from clang
#if defined(__NVCC__)
  static_assert(false, "from nvcc");
#elif defined(__clang__)
  static_assert(false, "from clang");
#else
  static_assert(false, "from gcc");
#endif
  // expect-nvcc: from nvcc
#endif

#if defined(FAIL_host_pass_only)  // expect: only an int will do
#ifndef __CUDA_ARCH__
  take('c');
#endif
#endif

#if defined(FAIL_skipped)  // skip-gcc: not today  // skip-clang: not today  // skip-nvcc: not today
  take(1);
#endif
}

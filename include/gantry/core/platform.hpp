// The version, the versioned namespace and the few compiler attributes the library relies on.
#pragma once

#if __cplusplus < 202002L
#error "gantry needs C++20: compile with -std=c++20"
#endif

#define GANTRY_VERSION_MAJOR 0
#define GANTRY_VERSION_MINOR 1
#define GANTRY_VERSION_PATCH 0

// nvcc warns that hiding is needless wherever a template is used with a static kernel or type.
#if defined(__NVCC__)
#define GANTRY_DETAIL_PUSH _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1407")
#define GANTRY_DETAIL_POP _Pragma("nv_diagnostic pop")
#else
#define GANTRY_DETAIL_PUSH
#define GANTRY_DETAIL_POP
#endif

// Every release has its own symbols, so copies of different versions can share a process.
#define GANTRY_DETAIL_BEGIN \
  GANTRY_DETAIL_PUSH        \
  namespace gantry {        \
  inline namespace v0_1_0 {
#define GANTRY_DETAIL_END \
  }                       \
  }                       \
  GANTRY_DETAIL_POP

// Marks what each shared library must keep to itself: all static data, which would otherwise be
// merged across libraries and block their unloading, and every function that calls the library's
// own CUDA runtime or depends on its compiler flags. Types are never hidden, because users' own
// types may then not hold them without a warning.
#define GANTRY_DETAIL_LOCAL __attribute__((visibility("hidden")))

// Marks code that only refusals and first launches reach, to keep it out of the launch path.
// g++ would otherwise spend most of a second optimising messages in every file that launches.
#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define GANTRY_DETAIL_COLD __attribute__((cold, noinline, optimize("Og")))
#else
#define GANTRY_DETAIL_COLD __attribute__((cold, noinline))
#endif

// Marks the launch path. After its many early returns, g++ would take the end for rare, and
// optimise it for size.
#define GANTRY_DETAIL_HOT __attribute__((hot))

#define GANTRY_DETAIL_INLINE __attribute__((always_inline)) inline

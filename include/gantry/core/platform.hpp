// The version, the versioned namespace and the few compiler attributes the library relies on.
#pragma once

// g++ and clang go on after an #error, and would bury it. A missing header stops them.
#if defined(_MSC_VER)
#error "gantry does not support MSVC: build on Linux or WSL2, with g++ or clang"
#elif defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#error "gantry does not support HIP: it launches through NVIDIA's CUDA driver"
#include <stopped_by_the_error_above>
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206
#error "gantry needs nvcc 12.6 or newer: upgrade it, or include gantry only in C++ files"
#include <stopped_by_the_error_above>
#elif __cplusplus < 202002L
#error "gantry needs C++20: compile with -std=c++20"
#include <stopped_by_the_error_above>
#endif

#define GANTRY_VERSION_MAJOR 0
#define GANTRY_VERSION_MINOR 2
#define GANTRY_VERSION_PATCH 0

// nvcc warns that hiding is needless wherever a template is used with a static kernel or type,
// and that an ABI tag is repeated wherever a tagged variable template is used.
#if defined(__NVCC__)
#define GANTRY_DETAIL_PUSH _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1407, 2648")
#define GANTRY_DETAIL_POP _Pragma("nv_diagnostic pop")
#else
#define GANTRY_DETAIL_PUSH
#define GANTRY_DETAIL_POP
#endif

// Every release has its own symbols, so copies of different versions can share a process. All that
// stands between these two is hidden, so each shared library keeps its own state, calls its own
// CUDA runtime, and can be unloaded.
#define GANTRY_DETAIL_BEGIN \
  GANTRY_DETAIL_PUSH        \
  namespace gantry {        \
  inline namespace v0_2 {   \
  _Pragma("GCC visibility push(hidden)")
#define GANTRY_DETAIL_END       \
  _Pragma("GCC visibility pop") \
  }                             \
  }                             \
  GANTRY_DETAIL_POP

// The exception to that rule: a type that users can hold. If it were hidden, g++ would warn of
// their classes that contain it, and would hide their functions that take it.
#define GANTRY_DETAIL_VISIBLE [[gnu::visibility("default")]]

// Members follow their class, so each function of a visible class is hidden again with this. So is
// a variable template of a visible type, which g++ does not hide by the rule. clang 19 ignores it
// on a member template of a class template, so those are inlined instead.
#define GANTRY_DETAIL_HIDDEN __attribute__((visibility("hidden")))

// Spells out the members that the compiler would otherwise write for a visible class, and export.
// A literal type adds `constexpr`, which nvcc does not infer for the destructor.
#define GANTRY_DETAIL_COPYABLE(type, ...)                      \
  GANTRY_DETAIL_HIDDEN type(const type&) = default;            \
  GANTRY_DETAIL_HIDDEN type(type&&) = default;                 \
  GANTRY_DETAIL_HIDDEN type& operator=(const type&) = default; \
  GANTRY_DETAIL_HIDDEN type& operator=(type&&) = default;      \
  GANTRY_DETAIL_HIDDEN __VA_ARGS__ ~type() = default

// Marks what throws or catches, and whatever leads to it. Without exceptions such code aborts
// instead, so it gets another symbol there, and the linker cannot give one file the other's copy.
#if defined(__cpp_exceptions)
#define GANTRY_DETAIL_THROWS GANTRY_DETAIL_HIDDEN
#else
#define GANTRY_DETAIL_THROWS GANTRY_DETAIL_HIDDEN __attribute__((abi_tag("no_exceptions")))
#endif

// Inlines small functions and does little else. At -O2, g++ would spend over a second on checks and
// messages in every file that launches; at -Og, it would compile each small function by itself.
#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define GANTRY_DETAIL_LIGHTLY_OPTIMISED                                                            \
  __attribute__((optimize("O1", "no-inline-functions-called-once", "no-ipa-modref", "no-tree-pta", \
                          "no-tree-fre", "no-tree-dominator-opts", "no-tree-sra", "no-tree-dse",   \
                          "no-tree-ccp", "no-tree-forwprop", "no-tree-copy-prop",                  \
                          "no-tree-phiprop", "no-tree-sink", "no-tree-reassoc", "no-tree-slsr",    \
                          "no-tree-loop-optimize", "no-thread-jumps", "no-forward-propagate",      \
                          "no-dse", "no-if-conversion", "no-if-conversion2",                       \
                          "no-move-loop-invariants", "no-cprop-registers", "no-shrink-wrap")))
#else
#define GANTRY_DETAIL_LIGHTLY_OPTIMISED
#endif

// Marks code that only refusals and first launches reach, to keep it out of the launch path. g++
// inlines nothing that has a level of its own, and warns of `noinline` on a declared body.
#if defined(__clang__)
#define GANTRY_DETAIL_COLD __attribute__((cold, noinline))
#else
#define GANTRY_DETAIL_COLD __attribute__((cold)) GANTRY_DETAIL_LIGHTLY_OPTIMISED
#endif

// Marks a check that only unusual calls reach. It is fully optimised where it is compiled once.
#if defined(GANTRY_DETAIL_IMPLEMENTATION)
#define GANTRY_DETAIL_SELDOM
#else
#define GANTRY_DETAIL_SELDOM GANTRY_DETAIL_LIGHTLY_OPTIMISED
#endif

// Marks the launch path. After its many early returns, g++ would take the end for rare, and
// optimise it for size.
#define GANTRY_DETAIL_HOT __attribute__((hot))

#define GANTRY_DETAIL_INLINE __attribute__((always_inline, visibility("hidden"))) inline

GANTRY_DETAIL_BEGIN
namespace detail {

/// nvcc compiles a file once more for each GPU, and discards all host code there. Such a pass
/// skips the work on descriptors, whose errors the host pass gives.
#if defined(__CUDA_ARCH__)
inline constexpr bool is_device_pass = true;
#else
inline constexpr bool is_device_pass = false;
#endif

}  // namespace detail
GANTRY_DETAIL_END

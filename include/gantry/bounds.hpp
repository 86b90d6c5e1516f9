// Gives a program or a shared library the debugging mode `bounds`, which tests each access of a
// kernel against its arguments. Include it in one source file; gantry::compiled has it already.
#pragma once

#include <launch.hpp>

#if !defined(__CUDA_ARCH__)
#include <gantry/bounds/run.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// It runs before any static initialiser, which may launch a kernel.
__attribute__((constructor(101))) static void install_bounds() {
  installed_bounds.store(&checking_bounds);
}

}  // namespace detail
GANTRY_DETAIL_END
#endif

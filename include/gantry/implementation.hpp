// Compiles gantry's bodies, once for a program or shared library whose other files define
// GANTRY_COMPILED. Include it in one source file; the target gantry::compiled has such a file.
#pragma once

#if defined(GANTRY_DETAIL_BODY)
#error "gantry: include <gantry/implementation.hpp> before any other header of gantry"
#endif
#define GANTRY_DETAIL_IMPLEMENTATION

#include <launch.hpp>

#if !defined(__CUDA_ARCH__)
#include <gantry/bounds.hpp>
#include <gantry/impl/bodies.hpp>
#endif

// gantry: typed, checked CUDA kernel launches. This is the one include; it needs only the CUDA
// runtime and the standard library.
#pragma once

// clang-format off
#include <gantry/core/platform.hpp>
#include <cuda_runtime_api.h>

#if CUDART_VERSION < 12040
#error "gantry needs the CUDA toolkit 12.4 or newer: put a newer one on the include path"
#include <stopped_by_the_error_above>
#endif

// Headers that give compile errors come first, each before those that include it: g++ opens an
// error with the chain of includes, and this keeps that chain to two lines.
#include <gantry/core/stream.hpp>
#include <gantry/signature/soundness.hpp>
#include <gantry/signature/prototype.hpp>
#include <gantry/signature/host_signature.hpp>
#include <gantry/argument/views.hpp>
#include <gantry/argument/refusal.hpp>
#include <gantry/argument/slot.hpp>
#include <gantry/launcher/config.hpp>
#include <gantry/launcher/call_operators.hpp>
#include <gantry/launcher/linked.hpp>
#include <gantry/launcher/recorder.hpp>
#include <gantry/launcher/debugging.hpp>
#include <gantry/loader/kernel_module.hpp>
#include <gantry/launcher/host_launcher.hpp>
#include <gantry/loader/shared_library.hpp>
#include <gantry/loader/export.hpp>
// clang-format on

// The bodies are host code, so nvcc's device passes need none of them.
#if !defined(GANTRY_COMPILED) && !defined(__CUDA_ARCH__)
#include <gantry/impl/bodies.hpp>
#endif

// Programs get these through the bodies, and so must get them in every pass and mode.
#include <cuda.h>
#include <dlfcn.h>

#include <cerrno>
#include <cstring>
#include <ctime>

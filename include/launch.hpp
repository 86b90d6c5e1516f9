// gantry: typed, checked CUDA kernel launches. This is the one include; it needs only the CUDA
// runtime and the standard library.
#pragma once

#include <gantry/launcher/linked.hpp>
#include <gantry/launcher/recorder.hpp>

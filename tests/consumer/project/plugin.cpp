// A user's library on gantry::compiled.
#include <launch.hpp>

#ifndef GANTRY_COMPILED
#error "gantry::compiled must define GANTRY_COMPILED for its users"
#endif

extern "C" bool can_load(const char* path) { return gantry::kernel_module::try_load(path).ok(); }

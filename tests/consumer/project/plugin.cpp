// A user's library on gantry::compiled.
#include <launch.hpp>

extern "C" bool can_load(const char* path) { return gantry::kernel_module::try_load(path).ok(); }

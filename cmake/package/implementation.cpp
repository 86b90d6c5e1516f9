// The one source file of gantry::compiled, which the user's own build compiles.
#include <gantry/implementation.hpp>

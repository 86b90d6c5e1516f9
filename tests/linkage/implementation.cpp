// The one file of a program in compiled mode that has gantry's bodies.
#include <gantry/implementation.hpp>

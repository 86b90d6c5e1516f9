// The bodies that GANTRY_COMPILED leaves out. One source file of a program includes this.
#pragma once

#include <launch.hpp>

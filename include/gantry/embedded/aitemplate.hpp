// All that a header from `gantry bind` relies on, if it was made from an AITemplate build folder.
#pragma once

#include <gantry/aitemplate.hpp>
#include <gantry/embedded/kernel.hpp>

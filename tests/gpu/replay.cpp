// gantry::replay on a GPU. The cases are headers, so that they are compiled and linted together.
#include "replay/other_work.hpp"
#include "replay/property.hpp"
#include "replay/sequences.hpp"

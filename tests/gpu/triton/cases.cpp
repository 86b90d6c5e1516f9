// One translation unit for all the cases, because nlohmann-json is slow to compile and to lint.
#include "fixtures.hpp"
#include "inductor.hpp"
#include "launches.hpp"
#include "replayed.hpp"

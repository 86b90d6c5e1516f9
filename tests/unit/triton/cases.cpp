// One translation unit for all the cases, because nlohmann-json is slow to compile and to lint.
#include "calls.hpp"
#include "driver.hpp"
#include "files.hpp"
#include "old_driver.hpp"

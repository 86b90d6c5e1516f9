# What `tests/run.sh --quick` builds: the tests of <launch.hpp> that need no large download.
option(GANTRY_QUICK_TESTS "Build only the core's tests" OFF)

# The folders under tests/. Whatever is added here must leave a first run under four minutes on two
# cores.
set(GANTRY_QUICK_FOLDERS compile_fail gpu linkage support unit
  unit/binary unit/debug unit/driver unit/host unit/modules unit/replay unit/resources unit/route)
list(TRANSFORM GANTRY_QUICK_FOLDERS PREPEND "${PROJECT_SOURCE_DIR}/tests/")

# Any other dependency counts as missing, even if it is installed.
set(GANTRY_QUICK_DEPENDENCIES doctest nlohmann_json)

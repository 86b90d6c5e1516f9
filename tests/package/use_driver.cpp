// Only in the tests' build of the package: lets it share the stand-in driver of tests/python/.
#include <gantry/impl/driver/table.hpp>

extern "C" __attribute__((visibility("default"))) void gantry_test_use_driver(
    const gantry::detail::driver_table* table) {
  gantry::detail::active_driver.store(table);
}

# A program of its own, because it replaces malloc.
gantry_add_unit_test(resources SOURCES steady_state.cpp ../../support/resource_counter.cpp)

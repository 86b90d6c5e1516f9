# A program of its own, because it replaces malloc.
gantry_add_unit_test(replay SOURCES replay.cpp ../../support/resource_counter.cpp)

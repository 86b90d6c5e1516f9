# A program of its own, because it replaces malloc.
set(cases accesses.cpp behind_its_back.cpp overlap.cpp random_conflicts.cpp replay.cpp threads.cpp)
gantry_add_unit_test(replay SOURCES ${cases} ../../support/resource_counter.cpp)
gantry_join_sources(unit.replay ${cases})
gantry_add_thread_test(replay threads.cpp)

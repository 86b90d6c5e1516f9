# A program of its own, because it replaces malloc.
gantry_add_unit_test(replay
  SOURCES replay.cpp behind_its_back.cpp threads.cpp ../../support/resource_counter.cpp)
gantry_add_thread_test(replay threads.cpp)

# Tests that need no GPU, built by the host compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  gantry_add_unit_test(core SOURCES ${sources})
  gantry_add_unit_test(core.header_only SOURCES ${sources} HEADER_ONLY)
  foreach(target unit.core unit.core.header_only)
    gantry_join_sources(${target}
      arguments.cpp devices.cpp driver_failures.cpp extents.cpp memory.cpp numbers.cpp
      pageable.cpp recorder.cpp)
  endforeach()
  gantry_add_thread_test(core devices.cpp keyed_list.cpp recorder.cpp)
  gantry_join_sources(unit.core.tsan devices.cpp recorder.cpp)
endif()

gantry_add_subdirectories()

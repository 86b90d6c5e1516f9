# Tests that run on a GPU. nvcc builds the .cu files, and the host compiler the .cpp files.
file(GLOB sources CONFIGURE_DEPENDS *.cu *.cpp replay/*.cu replay/*.cpp)
if(sources)
  gantry_add_gpu_test(core SOURCES ${sources})
  gantry_join_sources(gpu.core contexts.cpp green.cpp limits.cpp memory.cpp
    replay/other_work.cpp replay/overlap.cpp replay/property.cpp replay/sequences.cpp
    replay/threads.cpp)
  set_source_files_properties(values.cu PROPERTIES
    COMPILE_OPTIONS "--default-stream=per-thread;--extended-lambda")
endif()

gantry_add_subdirectories()

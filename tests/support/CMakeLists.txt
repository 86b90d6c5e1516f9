# The main() of the unit tests, and that of the GPU tests.
add_library(gantry_test_runner STATIC runner.cpp)
target_link_libraries(gantry_test_runner PUBLIC gantry_deps::doctest PRIVATE gantry_warnings)
target_compile_features(gantry_test_runner PUBLIC cxx_std_20)
# This halves the time that each assertion takes to compile.
target_compile_definitions(gantry_test_runner PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

foreach(kind unit gpu)
  add_library(gantry_${kind}_main STATIC ${kind}_main.cpp)
  target_link_libraries(gantry_${kind}_main PUBLIC gantry_test_runner PRIVATE gantry_warnings)
endforeach()
# The runtime itself is left to the program, which may want the shared one.
target_link_libraries(gantry_gpu_main PRIVATE CUDA::toolkit)

# A library with the interface of a compiled AITemplate model.
add_library(gantry_stand_in_model MODULE stand_in_model.cpp)
target_compile_features(gantry_stand_in_model PRIVATE cxx_std_20)
target_link_libraries(gantry_stand_in_model PRIVATE gantry_warnings)
set_target_properties(gantry_stand_in_model PROPERTIES PREFIX "" OUTPUT_NAME "stand in")

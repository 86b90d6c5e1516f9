# kernel_module and bind, on the inputs that the readers' tests build.
gantry_add_unit_test(modules)
add_dependencies(unit.modules binary_test_inputs)
target_include_directories(unit.modules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/../binary/include")
set_target_properties(unit.modules PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
gantry_add_thread_test(modules driver.cpp)

add_library(example_ops MODULE ops.cpp)
target_link_libraries(example_ops PRIVATE gantry::gantry gantry_warnings)
set_target_properties(example_ops PROPERTIES CXX_VISIBILITY_PRESET hidden)

gantry_add_example(host_function SOURCES main.cpp)
add_dependencies(example.host_function example_ops)
target_link_options(example.host_function PRIVATE "LINKER:-rpath,$<TARGET_FILE_DIR:example_ops>")

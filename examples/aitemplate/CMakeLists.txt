add_library(gantry_stand_in_operators MODULE stand_in_operators.cu)
target_compile_features(gantry_stand_in_operators PRIVATE cuda_std_17)
target_link_libraries(gantry_stand_in_operators PRIVATE gantry_warnings)

gantry_add_example(aitemplate SOURCES group_norm.cpp)
add_dependencies(example.aitemplate gantry_stand_in_operators)
target_compile_definitions(example.aitemplate PRIVATE
  STAND_IN_OPERATORS="$<TARGET_FILE:gantry_stand_in_operators>")

# The same program on AITemplate's own output, where the environment names some.
foreach(form current older)
  gantry_add_gpu_run(example.aitemplate.real_${form} sh -c [[
    [ -n "$GANTRY_AITEMPLATE_DIR" ] || ! echo "skipped: set GANTRY_AITEMPLATE_DIR" || exit 78
    exec "$0" "$1" "$GANTRY_AITEMPLATE_DIR/group_norm_$1.so" groupnorm_0]]
    "$<TARGET_FILE:example.aitemplate>" ${form})
  set_property(TEST example.aitemplate.real_${form} APPEND PROPERTY LABELS example)
endforeach()

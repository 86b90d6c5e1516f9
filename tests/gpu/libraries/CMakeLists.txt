# Default visibility and no optimisation leave the most symbols for the two copies to share.
foreach(id 1 2)
  add_library(gantry_copy_${id} MODULE copy.cu)
  target_compile_definitions(gantry_copy_${id} PRIVATE COPY_ID=${id})
  target_link_libraries(gantry_copy_${id} PRIVATE gantry::gantry)
endforeach()

gantry_add_gpu_test(libraries SOURCES two_copies.cpp HEADER_ONLY)
add_dependencies(gpu.libraries gantry_copy_1 gantry_copy_2)
target_compile_definitions(gpu.libraries PRIVATE
  FIRST_COPY="$<TARGET_FILE:gantry_copy_1>" SECOND_COPY="$<TARGET_FILE:gantry_copy_2>")

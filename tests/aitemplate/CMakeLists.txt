# Compiled models, with and without a GPU.
gantry_add_unit_test(aitemplate SOURCES models.cpp)
gantry_add_gpu_test(aitemplate SOURCES on_gpu.cu)
foreach(target unit.aitemplate gpu.aitemplate)
  add_dependencies(${target} gantry_stand_in_model)
  target_compile_definitions(${target} PRIVATE
    STAND_IN_MODEL="$<TARGET_FILE:gantry_stand_in_model>")
endforeach()
gantry_add_thread_test(aitemplate models.cpp)

gantry_add_compile_fail_test(compile_fail.aitemplate.cxx
  SOURCE misuse.cpp LANGUAGE CXX LIBRARIES gantry::gantry)

if(NOT TARGET gantry_tool)
  gantry_add_skipped_test(unit.aitemplate.command "needs the gantry program")
  return()
endif()

# A build folder: the stand-in header, beside a model that hides its operators.
set(fixture "${PROJECT_SOURCE_DIR}/tests/fixtures/aitemplate")
set(folder "${CMAKE_CURRENT_BINARY_DIR}/build folder")
configure_file("${fixture}/model-generated.h" "${folder}/model-generated.h" COPYONLY)
add_library(gantry_folder_model MODULE
  stand_in_operators.cpp $<TARGET_OBJECTS:gantry_stand_in_model>)
target_compile_features(gantry_folder_model PRIVATE cxx_std_20)
target_link_libraries(gantry_folder_model PRIVATE CUDA::toolkit gantry_warnings)
set_target_properties(gantry_folder_model PROPERTIES CXX_VISIBILITY_PRESET hidden
  PREFIX "" OUTPUT_NAME model LIBRARY_OUTPUT_DIRECTORY "${folder}")
add_dependencies(gantry_folder_model gantry_stand_in_model)

gantry_add_kernels(folder_descriptors FILES "${fixture}" HEADER stand_in_folder.hpp NAMESPACE folder)
target_sources(unit.aitemplate PRIVATE generated.cpp)
gantry_join_sources(unit.aitemplate models.cpp generated.cpp)
target_link_libraries(unit.aitemplate PRIVATE folder_descriptors)
add_dependencies(unit.aitemplate gantry_folder_model)
target_compile_definitions(unit.aitemplate PRIVATE IN_FOLDER="$<TARGET_FILE:gantry_folder_model>")

add_test(NAME unit.aitemplate.command COMMAND "${CMAKE_COMMAND}"
  "-DTOOL=$<TARGET_FILE:gantry_tool>" "-DROOT=${PROJECT_SOURCE_DIR}"
  "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/command work" -P "${CMAKE_CURRENT_SOURCE_DIR}/command.cmake")
set_tests_properties(unit.aitemplate.command PROPERTIES LABELS unit)

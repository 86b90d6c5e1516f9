# The `gantry` program. Each subcommand is one source file and one row of the table in main.cpp.
include("${PROJECT_SOURCE_DIR}/cmake/development/dependency.cmake")
gantry_find_dependency(nlohmann_json)
if(NOT TARGET gantry_deps::nlohmann_json)
  set(problem "the gantry program needs nlohmann-json: install it, or set NLOHMANN_JSON_ROOT")
  # The library works without the program, which only a subproject has to ask for.
  if(NOT PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "gantry: ${problem}")
  endif()
  message(WARNING "Not built, because ${problem}")
  return()
endif()

# gantry_add_kernels() adds this folder from a user's own, which may have only CUDA enabled.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
add_executable(gantry_tool main.cpp bind.cpp
  inspect.cpp inspect_folder.cpp inspect_json.cpp inspect_text.cpp triton.cpp)
add_executable(gantry::gantry_tool ALIAS gantry_tool)
target_link_libraries(gantry_tool PRIVATE gantry::gantry gantry_deps::nlohmann_json
  "$<TARGET_NAME_IF_EXISTS:gantry_warnings>")
target_compile_options(gantry_tool PRIVATE -fexceptions "$<$<CONFIG:>:-O1>")
set_target_properties(gantry_tool PROPERTIES CXX_VISIBILITY_PRESET hidden
  OUTPUT_NAME gantry RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin" CUDA_RUNTIME_LIBRARY None)
# One translation unit compiles the readers and the JSON library once.
set_target_properties(gantry_tool PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

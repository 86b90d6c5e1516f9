# Triton's cache entries, on a recorder and on the stand-in driver.
set(fixtures "${PROJECT_SOURCE_DIR}/tests/fixtures/triton")
gantry_add_unit_test(triton NEEDS nlohmann_json)
if(TARGET unit.triton)
  target_compile_definitions(unit.triton PRIVATE "TRITON_FIXTURES=\"${fixtures}\"")
  target_include_directories(unit.triton PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/../driver/include")
  # One translation unit, because nlohmann-json is slow to compile.
  set_target_properties(unit.triton PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

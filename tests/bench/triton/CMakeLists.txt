gantry_add_benchmark(triton NEEDS nlohmann_json)
if(TARGET bench.triton)
  target_compile_definitions(bench.triton PRIVATE
    "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")
  target_include_directories(bench.triton PRIVATE "${PROJECT_SOURCE_DIR}/tests")
endif()

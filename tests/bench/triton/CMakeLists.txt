gantry_add_benchmark(triton NEEDS nlohmann_json
  DEFINITIONS "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")

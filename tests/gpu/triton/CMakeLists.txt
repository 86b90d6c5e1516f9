# Triton's cache entries on a GPU. They need no nvcc.
gantry_add_gpu_test(triton NEEDS nlohmann_json)
if(TARGET gpu.triton)
  target_compile_definitions(gpu.triton PRIVATE
    "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\""
    "INDUCTOR_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/inductor.py\"")
  # One translation unit, because nlohmann-json is slow to compile.
  set_target_properties(gpu.triton PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

# Triton's cache entries on a GPU. They need no nvcc.
gantry_add_gpu_test(triton NEEDS nlohmann_json)
if(TARGET gpu.triton)
  target_compile_definitions(gpu.triton PRIVATE
    "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\""
    "INDUCTOR_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/inductor.py\"")
endif()

# The functions that every consumer gets, whether gantry is installed or a subdirectory.
cmake_policy(VERSION 3.25...4.1)

include("${CMAKE_CURRENT_LIST_DIR}/cuda20.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/compiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/compile_fail/add_test.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kernels/add_kernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kernels/add_triton_kernel.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/python.cmake")

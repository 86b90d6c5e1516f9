# A user's project, which finds gantry through the Python package. tests/package.sh builds it.
cmake_minimum_required(VERSION 3.25...4.1)
project(user LANGUAGES CXX)
find_package(gantry REQUIRED)

# This runs the installed program.
gantry_add_kernels(kernels FILES "${CUBIN}")
add_executable(user ../../consumer/project/main.cpp)
target_link_libraries(user PRIVATE gantry::gantry kernels)

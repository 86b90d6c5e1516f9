cmake_minimum_required(VERSION 3.25)
project(triton_negate CXX)
find_package(gantry REQUIRED)
add_executable(triton_negate main.cpp)
gantry_add_triton_kernel(triton_negate SOURCE negate.py
  TYPES src=*fp16:16 dst=*fp16:16 n=i32 CONSTANTS BLOCK=1024 WRITES dst)

# Makes the consumers of `target` compile their CUDA sources as C++20.
function(_gantry_require_cuda20 target)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2)
    # Not exported, since the CMake that reads the package may be older than the one that wrote it.
    target_compile_features(${target} INTERFACE
      "$<BUILD_INTERFACE:$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_20>>")
  else()
    # These releases give CUDA sources the C++ standard, but do not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  endif()
endfunction()

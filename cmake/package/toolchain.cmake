# Each function sets `gantry_problem` to why gantry cannot be built with this toolchain, or to
# nothing. core/platform.hpp and launch.hpp say the same to builds without CMake.

# To be called before the search for CUDA, whose own failure would say less.
function(_gantry_check_compiler)
  set(gantry_problem "")
  if(MSVC)
    set(gantry_problem "gantry does not support MSVC: build on Linux or WSL2, with g++ or clang")
  elseif(CMAKE_CXX_COMPILER MATCHES "(^|/)hipcc$" AND NOT "$ENV{HIP_PLATFORM}" STREQUAL "nvidia")
    set(gantry_problem "gantry does not support HIP: it launches through NVIDIA's CUDA driver")
  endif()
  set(gantry_problem "${gantry_problem}" PARENT_SCOPE)
endfunction()

function(_gantry_check_toolkit)
  set(gantry_problem "")
  if(CUDAToolkit_VERSION VERSION_LESS 12.4)
    string(CONCAT gantry_problem "gantry needs the CUDA toolkit 12.4 or newer, but found "
      "${CUDAToolkit_VERSION}: set CUDAToolkit_ROOT and CMAKE_CUDA_COMPILER to a newer one")
  endif()
  set(gantry_problem "${gantry_problem}" PARENT_SCOPE)
endfunction()

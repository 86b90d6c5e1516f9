# PyTorch 2.10 or later, if it is installed. It is too large to download for the tests.
# TORCH_ROOT names a copy: the folder that holds include/ and lib/. If it is a build for CUDA, the
# target gantry_deps::torch_cuda exists too.
find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
if(NOT TORCH_ROOT)
  set(TORCH_ROOT "$ENV{TORCH_ROOT}")
endif()
if(GANTRY_PYTHON AND NOT TORCH_ROOT)
  execute_process(
    COMMAND "${GANTRY_PYTHON}" -c
      "from importlib.util import find_spec; print(*find_spec('torch').submodule_search_locations)"
    OUTPUT_VARIABLE installed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(EXISTS "${installed}/include/torch/csrc/stable/version.h")
    set(TORCH_ROOT "${installed}")
  endif()
endif()
if(NOT TORCH_ROOT)
  message(STATUS "gantry: torch is not available; set TORCH_ROOT to use a copy of it")
  return()
endif()
gantry_header_dependency(torch HEADER torch/csrc/stable/version.h)

set(lib "${TORCH_ROOT}/lib")
target_link_libraries(gantry_deps::torch INTERFACE "${lib}/libtorch_cpu.so" "${lib}/libc10.so")
# PyTorch's libraries find the ones that they need when they are loaded.
target_link_options(gantry_deps::torch INTERFACE "LINKER:--allow-shlib-undefined")
if(EXISTS "${lib}/libtorch_cuda.so")
  add_library(gantry_deps::torch_cuda INTERFACE IMPORTED GLOBAL)
  # Nothing names a symbol of the first: loading it registers the CUDA backend.
  target_link_libraries(gantry_deps::torch_cuda INTERFACE -Wl,--no-as-needed
    "${lib}/libtorch_cuda.so" "${lib}/libc10_cuda.so" gantry_deps::torch)
endif()

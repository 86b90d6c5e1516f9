# XLA's FFI headers, which jaxlib ships. XLA_ROOT names a copy. JAX refuses a handler built with
# headers newer than its own, so an installed jaxlib comes before a download.
find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
if(GANTRY_PYTHON AND NOT XLA_ROOT AND NOT DEFINED ENV{XLA_ROOT})
  execute_process(
    COMMAND "${GANTRY_PYTHON}" -c
      "from importlib.util import find_spec; print(*find_spec('jaxlib').submodule_search_locations)"
    OUTPUT_VARIABLE installed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(EXISTS "${installed}/include/xla/ffi/api/ffi.h")
    set(XLA_ROOT "${installed}")
  endif()
endif()
gantry_header_dependency(xla HEADER xla/ffi/api/ffi.h SUFFIXES jaxlib/include WHEEL jaxlib==0.10.2)

if(include_dir)
  # Its C interface names members after their types, which g++ refuses under -Wpedantic.
  target_compile_options(gantry_deps::xla INTERFACE -Wno-pedantic)
endif()

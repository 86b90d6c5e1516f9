# CUTLASS and its utilities. CUTLASS_ROOT names an install prefix, a checkout or an unpacked wheel.
function(_gantry_fetch_cutlass folder)
  # Each is the newest release that its registry has.
  _gantry_fetch_conda("${folder}" cutlass=4.3.5)
  if(NOT fetched)
    _gantry_install_wheel("${folder}" nvidia-cutlass==4.2.0.0)
  endif()
endfunction()

gantry_header_dependency(cutlass HEADER cutlass/cutlass.h
  SUFFIXES usr/include cutlass_library/source/include FETCH _gantry_fetch_cutlass)

if(include_dir)
  # An installed CUTLASS has its utilities among the other headers, and no examples.
  foreach(part IN ITEMS tools/util/include examples examples/common)
    cmake_path(SET folder NORMALIZE "${include_dir}/../${part}")
    if(EXISTS "${folder}")
      target_include_directories(gantry_deps::cutlass SYSTEM INTERFACE "${folder}")
    endif()
  endforeach()
  target_compile_options(gantry_deps::cutlass INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
  # Assertions in device code make the SM90 kernels run their MMA instructions one at a time.
  target_compile_definitions(gantry_deps::cutlass INTERFACE NDEBUG)
endif()

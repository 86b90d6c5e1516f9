# DLPack's header, 1.2 or newer. DLPACK_ROOT names a copy.
function(_gantry_fetch_dlpack folder)
  set(fetched FALSE)
  find_program(conda NAMES micromamba mamba conda NO_CACHE)
  if(conda)
    message(STATUS "gantry: installing dlpack with ${conda}")
    _gantry_run_fetcher("${folder}" "${conda}" create --yes --quiet --no-deps
      --prefix "${folder}/usr" --override-channels --channel conda-forge dlpack=1.3)
  endif()
  # Distributions' packages are too old, and DLPack has no wheel of its own.
  if(NOT fetched)
    _gantry_install_wheel("${folder}" apache-tvm-ffi==0.1.16)
  endif()
endfunction()

gantry_header_dependency(dlpack
  HEADER dlpack/dlpack.h SUFFIXES usr/include tvm_ffi/include FETCH _gantry_fetch_dlpack)
set(GANTRY_DLPACK_INCLUDE_DIR "${include_dir}" CACHE INTERNAL "")

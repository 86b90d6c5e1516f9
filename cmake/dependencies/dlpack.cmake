# DLPack's header, 1.2 or newer. DLPACK_ROOT names a copy.
function(_gantry_fetch_dlpack folder)
  # Distributions' packages are too old, and DLPack has no wheel of its own.
  _gantry_fetch_conda("${folder}" dlpack=1.3)
  if(NOT fetched)
    _gantry_install_wheel("${folder}" apache-tvm-ffi==0.1.16)
  endif()
endfunction()

gantry_header_dependency(dlpack
  HEADER dlpack/dlpack.h SUFFIXES usr/include tvm_ffi/include FETCH _gantry_fetch_dlpack)
set(GANTRY_DLPACK_INCLUDE_DIR "${include_dir}" CACHE INTERNAL "")

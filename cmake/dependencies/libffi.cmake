# libffi, through which the Python package calls host functions. LIBFFI_ROOT names a copy.
function(_gantry_fetch_libffi folder)
  _gantry_fetch_package("${folder}" libffi=3.4.6 libffi-dev)
endfunction()

gantry_header_dependency(libffi HEADER ffi.h
  SUFFIXES usr/include "usr/include/${CMAKE_LIBRARY_ARCHITECTURE}" FETCH _gantry_fetch_libffi)
if(include_dir)
  # A static one keeps the wheel free of any release's file name. Debian's libffi.a is not PIC.
  find_library(archive NAMES libffi_pic.a libffi.a ffi NAMES_PER_DIR NO_CACHE REQUIRED
    HINTS "${include_dir}/../lib" "${include_dir}/../../lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  target_link_libraries(gantry_deps::libffi INTERFACE "${archive}")
endif()

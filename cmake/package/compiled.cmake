# The target gantry::compiled. The user's build compiles it, so that it matches their compiler,
# standard library and CUDA toolkit.

# Adds a static library of gantry's bodies, which is built only if something links it.
function(_gantry_add_implementation library)
  add_library(${library} STATIC EXCLUDE_FROM_ALL
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/implementation.cpp")
  # A static library is never linked by itself, so the program still chooses the CUDA runtime.
  target_link_libraries(${library} PUBLIC gantry::gantry)
  target_compile_definitions(${library} PUBLIC GANTRY_COMPILED)
  set_target_properties(${library} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    CXX_CLANG_TIDY "" CXX_CPPCHECK "" CXX_CPPLINT "" CXX_INCLUDE_WHAT_YOU_USE ""
    CXX_SCAN_FOR_MODULES OFF)
endfunction()

# _gantry_add_compiled_target([GLOBAL])
#
# Defines gantry::compiled for this folder and those below it, or with GLOBAL for all folders.
function(_gantry_add_compiled_target)
  # Folders that find the same copy of gantry share one library. Another copy needs its own.
  set(copy "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(library gantry_compiled)
  if(TARGET ${library})
    get_target_property(first_copy ${library} GANTRY_COPY)
    if(NOT first_copy STREQUAL copy)
      string(MD5 hash "${copy}")
      string(APPEND library _${hash})
    endif()
  endif()

  if(NOT TARGET ${library})
    _gantry_add_implementation(${library})
    set_target_properties(${library} PROPERTIES GANTRY_COPY "${copy}")
    # Also in Debug: people debug their own code, and every launch pays for unoptimised checks.
    target_compile_options(${library} PRIVATE
      "$<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O2>")
  endif()

  # Not an alias, because install(EXPORT) would then refuse a user's library that links it.
  add_library(gantry::compiled INTERFACE IMPORTED ${ARGN})
  target_link_libraries(gantry::compiled INTERFACE ${library})
endfunction()

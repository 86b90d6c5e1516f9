# With GANTRY_SANITIZE, the targets gantry_asan, gantry_ubsan and gantry_tsan each bring a sanitizer
# that ends the program at its first finding. Without it they bring nothing.
option(GANTRY_SANITIZE "Run the unit tests under ASan and UBSan, and threaded ones under TSan" OFF)

function(_gantry_add_sanitizer runtime checks)
  add_library(gantry_${runtime} INTERFACE)
  if(GANTRY_SANITIZE)
    target_compile_options(gantry_${runtime} INTERFACE
      "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${checks};-fno-sanitize-recover=all>")
    # A call for each check compiles sooner than the check itself, and finds the same.
    target_compile_options(gantry_${runtime} INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=asan-instrumentation-with-call-threshold=0>")
    # A shared runtime stands between the program and dlopen, which then ignores its run path.
    target_link_options(gantry_${runtime} INTERFACE
      -fsanitize=${checks} "$<$<CXX_COMPILER_ID:GNU>:-static-lib${runtime}>")
  endif()
endfunction()

_gantry_add_sanitizer(asan address)
_gantry_add_sanitizer(ubsan undefined)
_gantry_add_sanitizer(tsan thread)

# Adds gantry_compiled_<name>: gantry::compiled with those sanitizers. It is not optimised, like
# the unit tests that link it.
function(_gantry_add_sanitized_library name)
  if(GANTRY_SANITIZE)
    _gantry_add_implementation(gantry_compiled_${name})
    target_link_libraries(gantry_compiled_${name} PRIVATE ${ARGN} gantry_warnings)
  else()
    add_library(gantry_compiled_${name} ALIAS gantry_compiled)
  endif()
endfunction()

_gantry_add_sanitized_library(asan_ubsan gantry_asan gantry_ubsan)
_gantry_add_sanitized_library(ubsan gantry_ubsan)
_gantry_add_sanitized_library(tsan gantry_tsan)

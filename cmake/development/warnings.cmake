# The target gantry_warnings, which all of gantry's own programs link.
set(GANTRY_WARNINGS -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
if(GANTRY_WERROR)
  list(APPEND GANTRY_WARNINGS -Werror)
endif()

# The host code that nvcc generates has line directives that -Wpedantic rejects.
set(host_warnings ${GANTRY_WARNINGS})
list(REMOVE_ITEM host_warnings -Wpedantic)
list(JOIN host_warnings "," host_warnings)

add_library(gantry_warnings INTERFACE)
target_compile_options(gantry_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${GANTRY_WARNINGS}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GANTRY_WERROR}>>:-Werror=all-warnings>")

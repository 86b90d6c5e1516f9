# nvcc has no precompiled headers, so TOGETHER saves its time by compiling all cases at once. These
# functions are part of run.cmake, and use its variables.

# Writes down what nvcc says of the source with every case switched on.
function(_gantry_compile_together)
  cmake_path(GET SOURCE PARENT_PATH folder)
  set(SOURCE "${RECORD}.together.cu")
  _gantry_restore_text(merged)
  file(WRITE "${SOURCE}" "${merged}")
  list(TRANSFORM cases PREPEND -DFAIL_)
  list(INSERT command 1 "-I${folder}")
  compile(${cases} -ptx -o "${scratch}")
  string(REPLACE "${SOURCE}" "<source>" output "${output}")
  file(WRITE "${RECORD}.together" "${output}")
endfunction()

# Sets `result` to those of the errors that arose on a line of CASE.
function(_gantry_errors_together result)
  set(output "")
  if(EXISTS "${RECORD}.together")
    file(READ "${RECORD}.together" output)
  endif()
  _gantry_split_lines(lines "${output}")
  list(JOIN lines "\n" output)
  string(REGEX REPLACE "\n([^\n]*\\): (error|warning)|[0-9]+ errors? detected)" "\n;\\1"
    diagnostics "${output}")
  list(JOIN case.${CASE}.lines "|" numbers)
  list(FILTER diagnostics INCLUDE REGEX "^[^\n]*\\): error")
  list(FILTER diagnostics INCLUDE REGEX "^<source>\\((${numbers})\\)|line (${numbers}) of <source>")
  list(JOIN diagnostics "" output)
  string(REPLACE "<source>" "${SOURCE}" output "${output}")
  _gantry_restore_text(output)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

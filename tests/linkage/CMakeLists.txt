# What happens when files that were compiled in different ways meet in one program or library.
# Nothing is optimised, so that every inline function is a symbol which the linker may merge.

# add_object(<name> <source> [<compiler option>...] [LIBRARIES <target>...])
#
# Compiles the source once for all the tests that link it, and sets <name> to the object file.
function(add_object name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" LIBRARIES)
  add_library(linkage.${name} OBJECT ${source})
  target_link_libraries(linkage.${name} PRIVATE gantry::gantry gantry_warnings ${arg_LIBRARIES})
  target_compile_options(linkage.${name} PRIVATE -O0 ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(linkage.${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  set(${name} "$<TARGET_OBJECTS:linkage.${name}>" PARENT_SCOPE)
endfunction()

function(add_script_test title)
  gantry_add_python_test("linkage: ${title}" ${ARGN})
  set_tests_properties("linkage: ${title}" PROPERTIES LABELS "unit;linkage")
endfunction()

function(add_skip title reason)
  gantry_add_skipped_test("linkage: ${title}" "${reason}")
  set_tests_properties("linkage: ${title}" PROPERTIES LABELS "unit;linkage")
endfunction()

# add_link_test(<title> <expectation of link.py> <object>...)
function(add_link_test title)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  add_script_test("${title}" link.py "${CMAKE_CXX_COMPILER}" ${ARGN} -- ${flags}
    "$<TARGET_FILE:linkage.callees>" "-Wl,-rpath,$<TARGET_FILE_DIR:linkage.callees>"
    "$<TARGET_FILE:CUDA::cudart_static>" -pthread -ldl -lrt)
endfunction()

# add_exports_test(<how it is built> <object>...)
function(add_exports_test how)
  add_script_test("a library exports its own symbols and none of gantry's, ${how}"
    symbols.py exports "${CMAKE_CXX_COMPILER}" ${ARGN})
endfunction()

add_library(linkage.callees SHARED callees.cpp)
target_link_libraries(linkage.callees PRIVATE CUDA::toolkit gantry_warnings)
add_dependencies(linkage.callees gantry_stand_in_model)
set(paths "-DCALLEES=\"$<TARGET_FILE:linkage.callees>\""
  "-DSTAND_IN_MODEL=\"$<TARGET_FILE:gantry_stand_in_model>\"")

set(compiled -DGANTRY_COMPILED)
set(sections -ffunction-sections -fdata-sections)
set(keep_inline "$<$<CXX_COMPILER_ID:GNU>:-fkeep-inline-functions>")
add_object(implementation implementation.cpp ${compiled} ${sections} ${keep_inline})
add_object(implementation_noexc implementation.cpp ${compiled} ${sections} -fno-exceptions)

# A type that one file only declares.
add_object(handle_declared handle_declared.cpp ${paths})
add_object(handle_defined handle_defined.cpp ${paths})
add_link_test("a pointer keeps each file's meaning, whether or not the file defines its type"
  runs ${handle_declared} ${handle_defined})

# Files with and without exceptions. Only these two pay for the JSON library.
set(json "")
gantry_find_dependency(nlohmann_json)
if(TARGET gantry_deps::nlohmann_json)
  set(json -DWITH_JSON LIBRARIES gantry_deps::nlohmann_json)
else()
  add_skip("<gantry/triton.hpp> is among the headers checked" "needs nlohmann_json")
endif()
add_object(api whole_api.cpp ${sections} ${keep_inline} ${json})
add_object(api_noexc whole_api.cpp ${sections} -fno-exceptions ${json})
add_object(catcher exceptions.cpp ${paths})
block()
  # -fkeep-inline-functions also keeps parts of <filesystem> whose callees libstdc++ does not export.
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--gc-sections")
  add_link_test("files with and without exceptions each keep their way to fail"
    runs ${api} ${api_noexc} ${catcher})
endblock()
add_script_test("all that depends on exceptions has another symbol without them"
  symbols.py tags ${api} ${api_noexc})

add_object(api_compiled whole_api.cpp ${compiled} ${sections} ${keep_inline})
add_object(api_compiled_noexc whole_api.cpp ${compiled} ${sections} -fno-exceptions)
add_object(catcher_compiled exceptions.cpp ${compiled} ${paths})
set(both_kinds ${api_compiled} ${api_compiled_noexc} ${catcher_compiled})
add_link_test("files with and without exceptions each keep their way to fail, in compiled mode"
  runs ${both_kinds} ${implementation})
add_link_test("an implementation without exceptions never turns a throw into an abort"
  runs-if-linked ${both_kinds} ${implementation_noexc})
add_script_test("all that depends on exceptions has another symbol without them, in compiled mode"
  symbols.py tags ${api_compiled} ${api_compiled_noexc} ${implementation} ${implementation_noexc})

# What a library exports.
add_exports_test("from the C++ compiler" ${api})
add_exports_test("without exceptions" ${api_noexc})
add_exports_test("in compiled mode" ${api_compiled} ${implementation})
add_object(api_nvcc whole_api.cu -Xcompiler=${keep_inline})
add_exports_test("from nvcc" ${api_nvcc})

if(GANTRY_CLANG)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/whole_api.cpp")
  set(api_clang "${CMAKE_CURRENT_BINARY_DIR}/api_clang.o")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
  add_custom_command(OUTPUT "${api_clang}"
    COMMAND "${GANTRY_CLANG}" -std=c++20 -O0 -fPIC ${GANTRY_WARNINGS} ${toolkit}
      "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/tests" -c "${source}"
      -MD -MF clang.d -o "${api_clang}"
    DEPENDS "${source}" DEPFILE clang.d VERBATIM)
  add_custom_target(linkage.api_clang ALL DEPENDS "${api_clang}")
  add_exports_test("from clang" "${api_clang}")
else()
  add_skip("a library from clang exports none of gantry's symbols" "needs clang 19 or newer")
endif()

# The headers that need a download. Their objects are read as they are, with nothing to link to.
function(add_optional_header dependency source)
  set(title "code that uses ${dependency} exports none of gantry's symbols")
  gantry_find_dependency(${dependency})
  if(NOT TARGET gantry_deps::${dependency})
    add_skip("${title}" "needs ${dependency}")
    return()
  endif()
  add_object(${dependency} ${source} ${ARGN} LIBRARIES gantry_deps::${dependency})
  add_script_test("${title}" symbols.py visible ${${dependency}})
endfunction()
add_optional_header(torch with_torch.cpp ${compiled})
add_optional_header(cutlass with_cutlass.cu)
add_optional_header(nanobind with_python.cpp ${keep_inline})
add_optional_header(onnxruntime with_onnxruntime.cpp ${keep_inline})

list(TRANSFORM CUDAToolkit_INCLUDE_DIRS REPLACE "^(.+)$" "-isystem\\1/cccl" OUTPUT_VARIABLE folders)
add_object(cccl with_cccl.cpp ${compiled} ${folders})
add_script_test("code that uses CCCL and tensor maps exports none of gantry's symbols"
  symbols.py visible ${cccl})

# A library beside a program, each with a CUDA runtime of its own.
add_object(own_runtime own_runtime.cpp)
add_object(own_runtime_compiled own_runtime.cpp ${compiled})
set(title "a library's device_buffer is freed through the library's runtime")
add_link_test("${title}" runs-beside-library ${own_runtime})
add_link_test("${title}, in compiled mode"
  runs-beside-library ${own_runtime_compiled} ${implementation})

# Compiled mode, alone and mixed with the header-only one.
add_object(mode_header_only mode.cpp)
add_object(mode_compiled mode.cpp ${compiled})
add_object(modes_main modes_main.cpp ${compiled})
add_link_test("a file in compiled mode does not link without the implementation"
  lacks-gantry ${mode_compiled})
add_link_test("a file in compiled mode works with the implementation"
  runs ${mode_compiled} ${modes_main} ${implementation})
add_link_test("header-only and compiled files share one state in any link order"
  runs ${mode_header_only} ${mode_compiled} ${modes_main} ${implementation})

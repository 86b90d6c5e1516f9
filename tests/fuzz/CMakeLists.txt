# A short run of each fuzz target, the same every time. docs/internals/fuzzing.md has the long one.
set(readers elf archive cubin fatbin ptx rewriter triton folder record symbol)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

gantry_find_dependency(nlohmann_json)
if(GANTRY_CLANG AND NOT GANTRY_HAS_FUZZER)
  file(CONFIGURE OUTPUT probe.cpp CONTENT "extern \"C\" int LLVMFuzzerTestOneInput() { return 0; }\n")
  execute_process(COMMAND "${GANTRY_CLANG}" ${sanitizers} probe.cpp -o probe
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE exit OUTPUT_QUIET ERROR_QUIET)
  if(exit EQUAL 0)
    set(GANTRY_HAS_FUZZER TRUE CACHE INTERNAL "")
  endif()
endif()
if(NOT GANTRY_CLANG OR NOT GANTRY_HAS_FUZZER OR NOT TARGET gantry_deps::nlohmann_json)
  gantry_add_skipped_test(fuzz.readers "needs nlohmann-json, and clang 19 with libFuzzer")
  set_tests_properties(fuzz.readers PROPERTIES LABELS fuzz)
  return()
endif()

get_target_property(json gantry_deps::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
set(foreign ${CUDAToolkit_INCLUDE_DIRS} ${json})
# Naming /usr/include would break the standard library's #include_next.
list(TRANSFORM foreign REPLACE "/$" "")
list(REMOVE_ITEM foreign ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM foreign PREPEND -isystem)
set(flags -std=c++20 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitizers} ${GANTRY_WARNINGS}
  "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/tests" ${foreign})

# The project's own compiler may be g++, which has no libFuzzer.
function(add_fuzzer name optimisation)
  add_custom_command(OUTPUT ${name} DEPENDS readers.cpp DEPFILE ${name}.d
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${GANTRY_CLANG}" ${flags} ${optimisation}
      -MD -MF ${name}.d -MT ${name} -c "${CMAKE_CURRENT_SOURCE_DIR}/readers.cpp" -o ${name}.o
    COMMAND "${GANTRY_CLANG}" ${sanitizers} ${name}.o -o ${name}
    BYPRODUCTS ${name}.o COMMENT "Building the fuzzer ${name}" VERBATIM)
endfunction()
add_fuzzer(quick -O0)
add_fuzzer(thorough -O1)
add_custom_target(fuzz.readers ALL DEPENDS quick)
add_custom_target(fuzz.thorough DEPENDS thorough)

set(seed_folders "${PROJECT_BINARY_DIR}/tests/unit/binary/built" "${PROJECT_SOURCE_DIR}/tests/fixtures"
  "${PROJECT_BINARY_DIR}/tests/unit/bounds/built")
add_dependencies(fuzz.readers binary_test_inputs bounds_test_inputs)
add_dependencies(fuzz.thorough binary_test_inputs bounds_test_inputs)
add_custom_command(TARGET fuzz.thorough POST_BUILD COMMAND ./thorough --seed=corpus ${seed_folders}
  VERBATIM)

add_test(NAME fuzz.readers COMMAND "${CMAKE_COMMAND}" "-DREADERS=${readers}"
  "-DSEED_FOLDERS=${seed_folders}" -P "${CMAKE_CURRENT_SOURCE_DIR}/quick.cmake")
set_tests_properties(fuzz.readers PROPERTIES LABELS fuzz)

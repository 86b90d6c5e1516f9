# Runs the compile-fail tests of project/ in parallel, and checks the outcome of every one.
cmake_minimum_required(VERSION 3.25...4.1)
include("${ROOT}/tests/support/project_script.cmake")

set(source "${WORK}/source")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/project/" DESTINATION "${source}" NO_SOURCE_PERMISSIONS)

# As Windows saves it, with the first case directly after the byte order mark.
string(ASCII 239 187 191 mark)
file(WRITE "${source}/windows.cpp"
  "${mark}#ifdef FAIL_first  // expect: was refused\r\n"
  "static_assert(false, \"was refused\");\r\n#endif\r\n")

configure("${source}" "${WORK}/build" "-DROOT=${ROOT}" -DLANGUAGE=${LANGUAGE})
step("${CMAKE_COMMAND}" --build "${WORK}/build")
execute_process(COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir "${WORK}/build" --parallel 4
  --test-output-size-passed 100000 --output-junit "${WORK}/report.xml" OUTPUT_QUIET ERROR_QUIET)
file(READ "${WORK}/report.xml" report)

# `status` is run (passed), fail or notrun. The output must match each further argument.
function(expect test status)
  string(FIND "${report}" "<testcase name=\"${test}\"" start)
  if(start EQUAL -1)
    message(FATAL_ERROR "there is no test ${test}")
  endif()
  string(SUBSTRING "${report}" ${start} -1 entry)
  string(FIND "${entry}" "</testcase>" length)
  string(SUBSTRING "${entry}" 0 ${length} entry)
  foreach(pattern "status=\"${status}\"" ${ARGN})
    if(NOT entry MATCHES "${pattern}")
      message(SEND_ERROR "${test} does not show '${pattern}':\n${entry}")
    endif()
  endforeach()
endfunction()

expect(sound.twin run)
expect(sound.plain run)
expect(sound.second_branch run)
expect(sound.special_characters run)
expect(sound.by_compiler run)
expect(sound.host_pass_only run)
expect(sound.skipped notrun "skipped: not today")
expect(windows.first run)

expect(unsound.twin run)
expect(unsound.compiles fail "compiled, but must not")
expect(unsound.other_reason fail "failed for another reason")
expect(unsound.only_in_echo fail "failed for another reason")
expect(unsound.only_in_warning fail "failed for another reason")
expect(unsound.only_in_file_name fail "failed for another reason")
expect(unsound.one_of_two_patterns fail "nothing matches 'never said'")
expect(unsound.two_errors fail "gave 2 errors")
expect(unsound.too_long fail "lines, but may give 12")
expect(unsound.no_pattern fail "has no pattern")

expect(together.first run)
expect(together.same_instance run)
expect(together.compiles fail "compiled, but must not")
expect(together.reason_of_another fail "failed for another reason")
expect(together.only_in_warning fail "compiled, but must not")

expect(broken_twin.twin fail "the legal twins do not compile")
expect(broken_twin.refused notrun)
expect(no_case.twin fail "has no case")
expect(malformed.twin fail "'twice' is taken" "a case must open with" "outside every case"
  "must end in -gcc" "has nothing after it")

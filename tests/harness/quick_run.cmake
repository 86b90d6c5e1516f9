# The quick run's folders must need no target from any other folder.
cmake_minimum_required(VERSION 3.25...4.1)
include("${ROOT}/tests/support/project_script.cmake")

configure("${ROOT}" "${WORK}" -DGANTRY_QUICK_TESTS=ON -DGANTRY_BUILD_TESTS=ON
  -DGANTRY_BUILD_EXAMPLES=OFF -DGANTRY_BUILD_TOOL=OFF -DGANTRY_CLANG=OFF -DGANTRY_FETCH=OFF
  "-DDOCTEST_ROOT=${DOCTEST}")

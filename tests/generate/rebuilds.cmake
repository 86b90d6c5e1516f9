# gantry_add_kernels() in a subproject: what it rebuilds, and what it leaves.
cmake_minimum_required(VERSION 3.25...4.1)
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")
set(source "${WORK}/source")
set(build "${CMAKE_COMMAND}" --build "${WORK}/build")
set(headers "${WORK}/build/gantry_headers/embedded")

file(COPY "${CMAKE_CURRENT_LIST_DIR}/project/" DESTINATION "${source}" NO_SOURCE_PERMISSIONS)
file(COPY "${ROOT}/tests/fixtures/triton/3.6.0/negate/" DESTINATION "${source}/cache entry"
  NO_SOURCE_PERMISSIONS)
file(READ "${CMAKE_CURRENT_LIST_DIR}/inputs/names.ptx" ptx)
file(WRITE "${source}/my kernels.ptx" "${ptx}")
configure("${source}" "${WORK}/build" -DROUTE=${ROUTE} "-DCHECKOUT=${ROOT}" -DSCOPE=one
  "-DGANTRY_TOOL=${TOOL}")
step(${build})
expect_text("${output}" "Binding.*Binding.*user.cpp")
step(${build})
expect_no_text("${output}" "Binding|user.cpp")

edit("${source}/my kernels.ptx" nothing renamed)
step(${build})
expect_text("${output}" "Binding the kernels of first.hpp.*user.cpp")
expect_no_text("${output}" "of cache entry")
file(READ "${headers}/first.hpp" header)
expect_text("${header}" "renamed_signature")

edit("${source}/cache entry/negate.json" "\"shared\": 0" "\"shared\": 64")
configure("${source}" "${WORK}/build" -DSCOPE=two)
step(${build})
file(READ "${headers}/first.hpp" header)
expect_text("${header}" "namespace two")
file(READ "${headers}/cache entry.hpp" header)
expect_text("${header}" "shared_bytes = 64")

# Runs `gantry inspect` on the inputs in the current folder.
cmake_minimum_required(VERSION 3.25...4.1)

# Checks the exit code, and the pattern on stdout after a success or on stderr after a failure.
function(expect code pattern)
  execute_process(COMMAND "${TOOL}" ${ARGN} RESULT_VARIABLE exit OUTPUT_VARIABLE out ERROR_VARIABLE err)
  set(spoken "${out}")
  set(silent "${err}")
  if(NOT code EQUAL 0)
    set(spoken "${err}")
    set(silent "${out}")
  endif()
  if(NOT exit STREQUAL code OR NOT spoken MATCHES "${pattern}" OR NOT silent STREQUAL "")
    message(SEND_ERROR "gantry ${ARGN}: wanted ${code} and '${pattern}', got ${exit}:\n${out}${err}")
  endif()
  return(PROPAGATE out)
endfunction()

function(expect_json wanted)
  string(JSON found GET "${out}" ${ARGN})
  if(NOT found STREQUAL wanted)
    message(SEND_ERROR "${ARGN} is '${found}', not '${wanted}', in:\n${out}")
  endif()
endfunction()

expect(0 "^usage: gantry COMMAND.*inspect" --help)
expect(0 "^gantry [0-9]+\\.[0-9]+\\.[0-9]+\n$" --version)
expect(0 "^usage: gantry inspect.*--json" inspect --help)
expect(2 "no command given")
expect(2 "unknown command 'inspekt'" inspekt)
expect(2 "needs a file" inspect)
expect(2 "takes one file" inspect kernels.cubin kernels.ptx)
expect(2 "unknown option '--jsno'" inspect --jsno kernels.cubin)
expect(2 "--name needs a value" inspect kernels.cubin --name)
expect(2 "such as sm_90, not '90'" inspect --arch 90 kernels.cubin)
expect(1 "cannot read '--json': No such file" inspect -- --json)
expect(1 "inspect.cmake' is not a cubin" inspect "${CMAKE_CURRENT_LIST_FILE}")
expect(1 "has code for sm_90, but the device is sm_80" inspect --arch sm_80 kernels.cubin)

expect(0 "^kernels.ptx: PTX

compute_90 ptx:
  axpy
    evidence: kinds
     1      8 bytes  64-bit integer or pointer
     2      8 bytes  64-bit integer or pointer
     3      4 bytes  32-bit floating
     4      4 bytes  32-bit integer
$" inspect --name=axpy kernels.ptx)
expect(0 "ops::scale<float, 4>\n    symbol: _ZN3ops.*8 bytes  const float\\*" inspect kernels.cubin)
expect(0 "threads: at most 128" inspect kernels.cubin)
expect(0 "cluster: 2 x 3 x 1" inspect kernels.cubin)
expect(0 "^two.fatbin: fatbin\n\nsm_75 cubin:[^_]*block: 64 x 2 x 1[^_]*$" inspect --arch sm_75 two.fatbin)
expect(0 "sm_90 cubin:\n  axpy.*compute_90 ptx:\n  axpy" inspect --name axpy compressed.fatbin)
expect(0 "^two_sources.a: static library.*functions:.*sm_75 cubin:\n  second" inspect --name second two_sources.a)
expect(0 "unlinked \\(not yet linked\\)" inspect relocatable.o)
expect(0 "__half\\* y  .out, shape<\"n\", 14, \"_\">, aligned<16>." inspect host.so)
expect(0 "^host.so: host ELF\n$" inspect --name concealed host.so)
expect(0 "concealed_7 \\(hidden\\)" inspect --name concealed --hidden host.so)

expect(0 "" inspect --json --name negate default.fatbin)
expect_json(fatbin format)
expect_json(sm_90 images 0 architecture)
expect_json(types images 0 kernels 0 evidence)
expect_json("const __half*" images 0 kernels 0 parameters 1 type)
expect_json(4 images 0 kernels 0 parameters 2 size)
expect_json(ON images 1 compressed)
expect(0 "" inspect --json --name recorded_norm nvcc.so)
expect_json(ON functions 0 record)
expect_json(host functions 0 parameters 3 role)
expect_json(cudaError functions 0 result)

execute_process(COMMAND "${TOOL}" inspect kernels.cubin OUTPUT_FILE /dev/full
  RESULT_VARIABLE exit ERROR_VARIABLE err)
if(NOT exit STREQUAL 1 OR NOT err MATCHES "cannot write")
  message(SEND_ERROR "a full disk must be a failure; got ${exit}: ${err}")
endif()

set(triton "${CMAKE_CURRENT_LIST_DIR}/../../fixtures/triton")
expect(0 "device_desc.cubin: Triton 3.6.0 entry

sm_90a cubin:
  device_desc
    evidence: types
    block: 128 x 1 x 1
     1      8 bytes  float\\* src  .aligned<16>.
     2      8 bytes  float\\* dst  .aligned<16>.
     3      4 bytes  int32_t rows
     4      4 bytes  int32_t cols  .multiple_of<16>.
    shared memory: 4104 bytes
    hidden pointer: 256 bytes of scratch for each block
    hidden pointer: null
$" inspect "${triton}/3.6.0/device_desc")
expect(0 "cluster: 2 x 1 x 1; the grid counts" inspect "${triton}/3.1.0/cluster2/cluster2.cubin")
expect(1 "holds no Triton kernel" inspect "${triton}")
expect(0 "" inspect --json "${triton}/3.6.0/host_desc/host_desc.json")
expect_json(4104 triton shared_bytes)
expect_json("tensor descriptor of 2 axes" images 0 kernels 0 parameters 1 contracts)

# Without its JSON, a Triton cubin is a cubin like any other.
file(REMOVE_RECURSE partial)
file(COPY "${triton}/3.6.0/negate/" DESTINATION partial NO_SOURCE_PERMISSIONS PATTERN "*.json" EXCLUDE)
expect(0 "^partial/negate.cubin: cubin\n.*negate" inspect partial/negate.cubin)
expect(1 "negate.json" inspect partial/negate.ttir)
file(REMOVE_RECURSE partial)

# What is not printable UTF-8 could steer a terminal: U+009B starts an escape sequence.
string(ASCII 194 155 255 226 130 controls)
expect(1 "cannot read 'größe€😀[?][?][?][?][?]'" inspect "größe€😀${controls}")

# Memory may run out at any point, also while JSON is being built.
string(REPEAT ".entry k(.param .b8 a[4], .param .b8 b[4]) {}\n" 10000 kernels)
file(WRITE "../many.ptx" ".version 8.0\n.target sm_90\n${kernels}")
set(exits "")
foreach(megabytes RANGE 12 108 4)
  math(EXPR limit "${megabytes} * 1024")
  execute_process(COMMAND sh -c "ulimit -v ${limit} && exec \"$0\" inspect --json ../many.ptx" "${TOOL}"
    RESULT_VARIABLE exit OUTPUT_QUIET ERROR_VARIABLE err)
  # 127 is from a limit too small to load the program.
  if(NOT exit MATCHES "^(0|127)$" AND NOT "${exit} ${err}" STREQUAL "1 gantry: out of memory\n")
    message(SEND_ERROR "with ${megabytes} MB, got ${exit}: ${err}")
  endif()
  list(APPEND exits ${exit})
endforeach()
if(NOT 1 IN_LIST exits)
  message(SEND_ERROR "memory never ran out: ${exits}")
endif()

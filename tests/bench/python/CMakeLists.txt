gantry_find_dependency(nanobind)
if(TARGET gantry_deps::nanobind)
  gantry_python_has(has_rivals torch cupy triton tvm_ffi gantry_cuda)
endif()
if(NOT has_rivals)
  gantry_add_skipped_test(bench.python 
    "needs nanobind, torch, CuPy, Triton, apache-tvm-ffi and gantry-cuda")
  return()
endif()

# Builds the module bench_ops into a folder of its own.
function(add_python_benchmark name gantry)
  set(module bench.${name})
  gantry_add_python_module(${module} ops.cu)
  _gantry_python_package_folder(tvm_ffi)
  # TVM FFI needs its own copy of DLPack's header.
  target_include_directories(${module} SYSTEM BEFORE PRIVATE "${folder}/include")
  target_link_libraries(${module} PRIVATE ${gantry} "${folder}/lib/libtvm_ffi.so")
  target_compile_options(${module} PRIVATE "$<$<CONFIG:>:-O2>")
  set_target_properties(${module} PROPERTIES
    EXCLUDE_FROM_ALL ON OUTPUT_NAME bench_ops LIBRARY_OUTPUT_DIRECTORY ${name})
  gantry_run_benchmark(${name} "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/calls.py"
    "$<TARGET_FILE_DIR:${module}>")
endfunction()
add_python_benchmark(python gantry::gantry)
add_python_benchmark(python.compiled gantry::compiled)

gantry_find_dependency(nanobind)
if(TARGET gantry_deps::nanobind)
  gantry_python_has(has_rivals torch cupy triton tvm_ffi)
endif()
if(NOT has_rivals)
  gantry_add_skipped_test(bench.python "needs nanobind, torch, CuPy, Triton and apache-tvm-ffi")
  return()
endif()

gantry_add_python_module(bench_ops ops.cu)
_gantry_python_package_folder(tvm_ffi)
# TVM FFI needs its own copy of DLPack's header.
target_include_directories(bench_ops SYSTEM BEFORE PRIVATE "${folder}/include")
target_link_libraries(bench_ops PRIVATE "${folder}/lib/libtvm_ffi.so")
target_compile_options(bench_ops PRIVATE "$<$<CONFIG:>:-O2>")
set_target_properties(bench_ops PROPERTIES EXCLUDE_FROM_ALL ON)

add_custom_target(bench.python DEPENDS bench_ops)
gantry_run_benchmark(python "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/calls.py"
  "$<TARGET_FILE_DIR:bench_ops>")

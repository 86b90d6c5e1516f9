add_library(bench_host_ops SHARED EXCLUDE_FROM_ALL ops.cpp)
target_link_libraries(bench_host_ops PRIVATE gantry::gantry gantry_warnings)
target_compile_options(bench_host_ops PRIVATE "$<$<CONFIG:>:-O2>")
gantry_add_benchmark(host SOURCES main.cpp LIBRARIES bench_host_ops)

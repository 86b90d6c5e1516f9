# The mode `bounds` on a GPU. It is header-only, so that <gantry/bounds.hpp> is what brings the mode.
gantry_add_gpu_test(bounds HEADER_ONLY)
target_compile_options(gpu.bounds PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
gantry_join_sources(gpu.bounds correct.cpp graphs.cpp planted.cpp)

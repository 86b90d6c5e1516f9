# The adapters for XLA and ONNX Runtime, inside the real frameworks. Only a Python that has one of
# those can load these libraries, so no other pays for building them.
include("${PROJECT_SOURCE_DIR}/cmake/development/frameworks.cmake")

gantry_missing_modules(jax onnxruntime)
if(NOT jax IN_LIST missing)
  gantry_add_framework_library(xla_handlers xla_handlers.cpp xla)
endif()
if(NOT onnxruntime IN_LIST missing)
  gantry_add_framework_library(onnxruntime_operators onnxruntime_operators.cpp onnxruntime)
  gantry_add_framework_library(stand_in_provider stand_in_provider.cpp onnxruntime)
endif()

gantry_add_framework_run(gpu.frameworks.xla test_xla.py
  LIBRARIES xla_handlers MODULES jax jax_plugins)
gantry_add_framework_run(gpu.frameworks.onnxruntime test_onnxruntime.py
  LIBRARIES onnxruntime_operators MODULES onnx onnxruntime cupy)
gantry_add_framework_run(gpu.frameworks.cuda_provider test_cuda_provider.py
  LIBRARIES stand_in_provider example.triton_onnxruntime MODULES onnx onnxruntime cupy)

gantry_find_dependency(xla)
gantry_find_dependency(onnxruntime)
if(TARGET gantry_deps::xla AND TARGET gantry_deps::onnxruntime)
  gantry_add_compile_fail_test(compile_fail.frameworks
    SOURCE misuse.cpp LIBRARIES gantry::gantry gantry_deps::xla gantry_deps::onnxruntime)
else()
  gantry_add_skipped_test(compile_fail.frameworks "needs xla and onnxruntime")
endif()

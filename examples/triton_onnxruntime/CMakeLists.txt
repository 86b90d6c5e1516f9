include("${PROJECT_SOURCE_DIR}/cmake/development/frameworks.cmake")
gantry_add_framework_library(example.triton_onnxruntime operator.cpp triton onnxruntime)
gantry_add_framework_run(example.triton_onnxruntime main.py
  LIBRARIES example.triton_onnxruntime MODULES onnx onnxruntime)
set_property(TEST example.triton_onnxruntime APPEND PROPERTY LABELS example)

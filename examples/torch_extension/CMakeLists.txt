# The script builds the extension itself, with torch.utils.cpp_extension.
include("${PROJECT_SOURCE_DIR}/cmake/development/frameworks.cmake")
gantry_add_framework_run(example.torch_extension main.py MODULES torch)
set_property(TEST example.torch_extension APPEND PROPERTY LABELS example)
set_property(TEST example.torch_extension APPEND PROPERTY ENVIRONMENT
  "TORCH_EXTENSIONS_DIR=${CMAKE_CURRENT_BINARY_DIR}" GANTRY_COMPUTE_SANITIZER=0)

include("${PROJECT_SOURCE_DIR}/cmake/development/frameworks.cmake")
gantry_add_framework_library(example.triton_jax handler.cpp triton xla)
gantry_add_framework_run(example.triton_jax main.py
  LIBRARIES example.triton_jax MODULES jax jax_plugins)
set_property(TEST example.triton_jax APPEND PROPERTY LABELS example)

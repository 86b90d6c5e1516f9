# Installs gantry and then the package under WORK, as a user would. OPTIONS go to pip.
file(REMOVE_RECURSE "${WORK}")
set(CMAKE_EXECUTE_PROCESS_COMMAND_ECHO STDOUT)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_COMMAND}" -S "${ROOT}" -B "${WORK}/build"
  -DGANTRY_BUILD_TESTS=OFF -DGANTRY_BUILD_EXAMPLES=OFF -DGANTRY_BUILD_TOOL=OFF)
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${CMAKE_COMMAND}" --install "${WORK}/build" --prefix "${WORK}/gantry")
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${PYTHON}" -m pip install "${CMAKE_CURRENT_LIST_DIR}/package" "--target=${WORK}/site"
    "--config-settings=cmake.define.gantry_ROOT=${WORK}/gantry"
    "--config-settings=cmake.define.OPERATORS=${OPERATORS}" ${OPTIONS})

# Binding needs no GPU.
execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY "${WORK}/site"
  COMMAND "${PYTHON}" -c "import group_norm.ops as ops\nhelp(ops.group_norm)")

#!/bin/sh
# Runs a program that needs a GPU, for CTest: run_on_gpu.sh PROGRAM [ARGUMENT...]
#
# The program exits with 77 if there is no GPU, and with 78 if it skips for another reason. CTest
# is told 77, "skipped", for both, except that GANTRY_REQUIRE_GPU=1 makes the first a failure.
# GANTRY_COMPUTE_SANITIZER=1 runs the program under compute-sanitizer.

if [ "${GANTRY_COMPUTE_SANITIZER:-0}" != 0 ]; then
  # Tests make CUDA calls fail on purpose, and some make none.
  set -- compute-sanitizer --error-exitcode 1 --report-api-errors no --require-cuda-init no "$@"
fi

"$@"
status=$?

if [ "$status" = 77 ] && [ "${GANTRY_REQUIRE_GPU:-0}" != 0 ]; then
  echo "failed: there is no GPU, and GANTRY_REQUIRE_GPU is set" >&2
  exit 1
elif [ "$status" = 78 ]; then
  exit 77
fi
exit "$status"

#!/usr/bin/env bash
# Builds and runs all tests.
set -euo pipefail
# shellcheck source=cmake/development/bootstrap.sh
source "$(dirname "$(readlink -f "$0")")/../cmake/development/bootstrap.sh"

usage() {
  cat <<'EOF'
usage: tests/run.sh [option...] [-DNAME=VALUE...] [ctest argument...]

  --build-only          stop before the tests
  --compute-sanitizer   run the GPU tests under compute-sanitizer
  -DNAME=VALUE          a CMake option, such as -DGANTRY_SM90_TESTS=ON
  anything else         goes to ctest, such as -L gpu or -R stream

  GANTRY_BUILD_DIR      the build folder (default: build)
  GANTRY_JOBS           parallel jobs (default: one for each core)
  GANTRY_REQUIRE_GPU=1  fail, instead of skipping, when there is no GPU
EOF
}

cmake_options=(-DGANTRY_BUILD_TESTS=ON -DGANTRY_BUILD_EXAMPLES=ON -DGANTRY_EXAMPLES=
  -DGANTRY_WERROR=ON)
ctest_options=(--output-on-failure --no-tests=error --parallel "$gantry_jobs" --timeout 900)
testing=true
for argument; do
  case $argument in
    -h | --help) usage && exit ;;
    --build-only) testing=false ;;
    --compute-sanitizer) export GANTRY_COMPUTE_SANITIZER=1 ;;
    -D*=*) cmake_options+=("$argument") ;;
    *) ctest_options+=("$argument") ;;
  esac
done

folder=$(build_folder build)
configure "$folder" "${cmake_options[@]}"
if [[ ${GANTRY_COMPUTE_SANITIZER:-0} != 0 ]]; then
  command -v compute-sanitizer >/dev/null || die "compute-sanitizer is not on PATH"
fi
build "$folder"
if $testing; then exec ctest --test-dir "$folder" "${ctest_options[@]}"; fi

#!/usr/bin/env bash
# Builds and runs all tests, or the core's.
set -euo pipefail
# shellcheck source=cmake/development/bootstrap.sh
source "$(dirname "$(readlink -f "$0")")/../cmake/development/bootstrap.sh"

usage() {
  cat <<'EOF'
usage: tests/run.sh [option...] [-DNAME=VALUE...] [ctest argument...]

  --quick               only the core's tests, with no large download
  --build-only          stop before the tests
  --compute-sanitizer   run the GPU tests under compute-sanitizer
  -DNAME=VALUE          a CMake option, such as -DGANTRY_SM90_TESTS=ON
  anything else         goes to ctest, such as -L gpu or -R stream

  GANTRY_BUILD_DIR      the build folder (default: build); --quick uses its
                        subfolder quick (default: build-quick)
  GANTRY_JOBS           parallel jobs (default: one for each core)
  GANTRY_REQUIRE_GPU=1  fail, instead of skipping, when there is no GPU
EOF
}

cmake_options=()
ctest_options=(--output-on-failure --no-tests=error --parallel "$gantry_jobs" --timeout 900)
testing=true quick=false
for argument; do
  case $argument in
    -h | --help) usage && exit ;;
    --quick) quick=true ;;
    --build-only) testing=false ;;
    --compute-sanitizer) export GANTRY_COMPUTE_SANITIZER=1 ;;
    -D*=*) cmake_options+=("$argument") ;;
    *) ctest_options+=("$argument") ;;
  esac
done

if $quick; then
  # A folder of its own, so that neither kind of run changes the other's options.
  folder=$(GANTRY_BUILD_DIR=${GANTRY_BUILD_DIR:+$GANTRY_BUILD_DIR/quick} build_folder build-quick)
  scope=(-DGANTRY_QUICK_TESTS=ON -DGANTRY_BUILD_EXAMPLES=OFF -DGANTRY_BUILD_TOOL=OFF
    -DGANTRY_CLANG=OFF)
else
  folder=$(build_folder build)
  scope=(-DGANTRY_QUICK_TESTS=OFF -DGANTRY_BUILD_EXAMPLES=ON -DGANTRY_EXAMPLES=)
fi
configure "$folder" -DGANTRY_BUILD_TESTS=ON -DGANTRY_WERROR=ON "${scope[@]}" "${cmake_options[@]}"
if [[ ${GANTRY_COMPUTE_SANITIZER:-0} != 0 ]]; then
  command -v compute-sanitizer >/dev/null || die "compute-sanitizer is not on PATH"
fi
build "$folder"
if $testing; then exec ctest --test-dir "$folder" "${ctest_options[@]}"; fi

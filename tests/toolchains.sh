#!/usr/bin/env bash
# Builds and runs the tests that depend most on the compiler, with other toolchains.
set -euo pipefail
# shellcheck source=cmake/development/bootstrap.sh
source "$(dirname "$(readlink -f "$0")")/../cmake/development/bootstrap.sh"

usage() {
  cat <<'EOF'
usage: tests/toolchains.sh [TOOLCHAIN...]      (default: gcc-16 clang++-19 cuda-12.6)

  gcc-VERSION    that g++, from conda-forge, for the C++ files
  cuda-VERSION   that CUDA toolkit, from conda-forge, with this machine's g++
  anything else  an installed C++ compiler, for the C++ files

Each is built in a folder of its name under build-toolchains, or under GANTRY_BUILD_DIR.
GANTRY_JOBS and GANTRY_REQUIRE_GPU are as for tests/run.sh.
EOF
}

# Installs the packages $2... in the folder $1.
install_packages() {
  local client
  [[ -e $1/complete ]] && return
  client=$(command -v micromamba mamba conda | head -1) || true
  [[ -n $client ]] || die "getting $2 needs micromamba, mamba or conda"
  echo "gantry: installing ${*:2} into $1"
  rm -rf "$1"
  "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
  touch "$1/complete"
}

check() {
  local folder=$root/${1##*/} options targets tests
  local packages=$folder/packages
  # With another C++ compiler: every header, the unit tests, the wrong calls and real launches.
  targets=(unit.{core,core.header_only,binary,modules,host,triton,aitemplate} gpu.core)
  tests='^(headers|gpu\.core|unit\.(core|binary|modules|host|triton|aitemplate)\.[a-z_]+:)'
  tests+='|^unit\.core\.header_only|^compile_fail\.[a-z_]+\.cxx'
  targets+=(tests/compile_fail/all compile_fail.{aitemplate,tensor_maps}.cxx.command)
  case $1 in
    gcc-*)
      # This compiler does not look in /usr/include.
      install_packages "$packages" "gxx=${1#gcc-}" doctest=2.4.12 nlohmann_json=3.12.0
      options=("-DCMAKE_CXX_COMPILER=$packages/bin/g++" -D{DOCTEST,NLOHMANN_JSON}_ROOT="$packages")
      # Its C++ library must come before that of nvcc's host compiler.
      options+=("-DCMAKE_EXE_LINKER_FLAGS=-L'$packages/lib'")
      ;;
    cuda-*)
      install_packages "$packages" "cuda-version=${1#cuda-}" cuda-nvcc-impl cuda-cccl \
        cuda-cudart-{dev,static} cuda-driver-dev
      options=("-DCMAKE_CUDA_COMPILER=$packages/bin/nvcc")
      # With another toolkit: what nvcc compiles, and what reads its output.
      targets=(unit.binary gpu.core tests/{compile_fail,flags}/all)
      tests='^(headers|gpu\.core|flags|unit\.binary\.[a-z_]+:|compile_fail\.[a-z_]+\.nvcc)'
      ;;
    *) options=("-DCMAKE_CXX_COMPILER=$1") ;;
  esac
  CMAKE_GENERATOR=Ninja configure "$folder" -DGANTRY_BUILD_EXAMPLES=OFF "${options[@]}"
  build "$folder" --target "${targets[@]}" -- -k 0
  ctest --test-dir "$folder" --output-on-failure --no-tests=error --parallel "$gantry_jobs" \
    --tests-regex "$tests" --exclude-regex '^headers\.public_names|\.(generated|python)\.'
}

[[ ${1:-} != -* ]] || { usage && exit; }
(($#)) || set -- gcc-16 clang++-19 cuda-12.6
root=$(build_folder build-toolchains)
failed=()
for toolchain; do
  # In the background, because a function that is a condition would ignore set -e.
  check "$toolchain" &
  wait $! || failed+=("$toolchain")
done
((${#failed[@]} == 0)) || die "failed with: ${failed[*]}"
echo "passed with: $*"

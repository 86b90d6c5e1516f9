# shellcheck shell=bash
# Sourced by the run scripts: finds or gets the build tools, then configures and builds.

gantry_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
gantry_jobs=${GANTRY_JOBS:-$(nproc)}

die() {
  echo "gantry: $*" >&2
  exit 1
}

# Makes the build folder and prints its absolute path. $1 names the default one.
build_folder() {
  local folder=${GANTRY_BUILD_DIR:-$gantry_root/$1}
  if [[ -z ${GANTRY_BUILD_DIR:-} && ! -w $folder && (-e $folder || ! -w $gantry_root) ]]; then
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/gantry/$(cksum <<<"$gantry_root" | cut -d' ' -f1)/$1
    echo "gantry: cannot write to $gantry_root/$1; building in $folder" >&2
  fi
  mkdir -p "$folder" || die "cannot make $folder; set GANTRY_BUILD_DIR to a folder you can write"
  (cd "$folder" && pwd)
}

# Installs the wheel $2, pinned to version $3, under the folder $1.
install_wheel() {
  echo "gantry: $2 is missing or too old; getting $2 $3 into $1"
  python3 -m pip install --quiet --disable-pip-version-check --only-binary=:all: --retries=1 \
    --timeout=15 --upgrade --target "$1" "$2==$3" ||
    die "could not get $2; install it, or Python 3 with pip"
}

has_recent_cmake() {
  local version
  version=$(cmake --version 2>/dev/null) || return 1
  [[ $version =~ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 325))
}

# Puts nvcc, CMake and Ninja on PATH. What is missing goes under the build folder $1.
find_tools() {
  local tools=$1/_deps/tools toolkit
  for toolkit in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /opt/cuda; do
    if [[ -n $toolkit && -x $toolkit/bin/nvcc ]]; then PATH=$PATH:$toolkit/bin; fi
  done
  command -v "${CUDACXX:-nvcc}" >/dev/null ||
    die "nvcc not found; install the CUDA toolkit, or set CUDA_HOME to it"

  PATH=$tools/cmake/cmake/data/bin:$tools/ninja/bin:$PATH
  has_recent_cmake || install_wheel "$tools/cmake" cmake 4.1.3
  command -v ninja >/dev/null || install_wheel "$tools/ninja" ninja 1.13.0
  hash -r
}

# Configures the build folder $1 with the remaining arguments.
configure() {
  local folder=$1
  shift
  find_tools "$folder"
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} \
    cmake -S "$gantry_root" -B "$folder" -U 'GANTRY_UNAVAILABLE_*' "$@"
}

# Builds in the folder $1; the remaining arguments go to cmake --build.
build() {
  cmake --build "$1" --parallel "$gantry_jobs" "${@:2}"
}

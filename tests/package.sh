#!/usr/bin/env bash
# Installs the Python package in each way that a user can, and uses it from outside the checkout.
set -euo pipefail
# shellcheck source=cmake/development/bootstrap.sh
source "$(dirname "$(readlink -f "$0")")/../cmake/development/bootstrap.sh"

usage() {
  cat <<'EOF'
usage: tests/package.sh [ROUTE...]      (default: wheel sdist git)

  wheel   a wheel built from the working tree, which is left in build-package/
  sdist   likewise an sdist, which pip then builds
  git     the last commit, by its file:// URL

Each gets a new virtual environment of GANTRY_PYTHON (default: python3), and needs no GPU.
EOF
}

# Prints what pip is to install for the route $1.
requirement() {
  [[ $1 != git ]] || { echo "git+file://$gantry_root@$(git -C "$gantry_root" rev-parse HEAD)" && return; }
  rm -rf "${root:?}/$1"
  "$work/tools/bin/python" -m build "--$1" --outdir "$root/$1" "$gantry_root" >&2
  echo "$root/$1"/*
}

check() {
  local home="$work/$1 route" user=$gantry_root/tests/package/installed source
  source=$(requirement "$1")
  "$python" -m venv "$home"
  cd "$home"
  PATH=$home/bin:$PATH
  python -m pip install --quiet --disable-pip-version-check "$source"

  python "$user/user.py" "$work/ops.so" "$work/ops.cubin"
  "$work/tools/bin/mypy" --strict --python-executable "$home/bin/python" "$user/user.py"
  gantry inspect "$work/ops.cubin" | grep axpy
  if ldd lib/*/site-packages/gantry_cuda/{_core*.so,bin/gantry} | grep -E 'libcu|libffi'; then
    die "the package needs a library that a user may not have"
  fi
  cmake -S "$user" -B build -G Ninja "-DCUBIN=$work/ops.cubin" \
    "-Dgantry_DIR=$(python -m gantry_cuda --cmake-dir)"
  cmake --build build
  build/user
}

[[ ${1:-} != -* ]] || { usage && exit; }
(($#)) || set -- wheel sdist git
python=${GANTRY_PYTHON:-python3}
root=$(build_folder build-package)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
find_tools "$root"
export CMAKE_BUILD_PARALLEL_LEVEL=$gantry_jobs

"$python" -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet --disable-pip-version-check build \
  "$(grep ^mypy "$gantry_root/.ci/requirements.txt")"
nvcc -shared -Xcompiler=-fPIC "$gantry_root/tests/package/ops.cu" -o "$work/ops.so"
nvcc -cubin -arch=sm_90 "$gantry_root/tests/package/ops.cu" -o "$work/ops.cubin"
for route; do (check "$route"); done
echo "passed with: $*"

#!/usr/bin/env bash
# Builds and runs the quickstart. GANTRY_BUILD_DIR overrides the build folder.
set -euo pipefail
# shellcheck source=cmake/development/bootstrap.sh
source "$(dirname "$(readlink -f "$0")")/../cmake/development/bootstrap.sh"

folder=$(build_folder build-quickstart)
configure "$folder" -DGANTRY_BUILD_TESTS=OFF -DGANTRY_BUILD_TOOL=OFF -DGANTRY_BUILD_EXAMPLES=ON \
  -DGANTRY_EXAMPLES=quickstart -DGANTRY_WERROR=OFF --log-level=NOTICE
build "$folder"
exec "$folder/bin/quickstart"

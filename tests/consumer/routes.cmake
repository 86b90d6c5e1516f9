# The ways in which gantry reaches a user. Each puts it under WORK, and adds to `options` what the
# user's project needs to find it there.

# The package is in `prefix`, which is not where it was installed.
function(use_package prefix)
  file(GLOB_RECURSE package "${prefix}/*.cmake")
  foreach(file IN LISTS package)
    file(READ "${file}" text)
    string(FIND "${text}" "${ROOT}/include" position)
    if(NOT position EQUAL -1)
      message(FATAL_ERROR "${file} leads back to the checkout")
    endif()
  endforeach()
  set(options ${options} "-DCMAKE_PREFIX_PATH=${prefix}" PARENT_SCOPE)
endfunction()

macro(get_moved_prefix)
  step("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/installed")
  file(RENAME "${WORK}/installed" "${WORK}/moved")
  use_package("${WORK}/moved")
endmacro()

macro(get_headers_only)
  set(BUILD "${WORK}/gantry")
  configure("${ROOT}" "${BUILD}" -DGANTRY_BUILD_TESTS=OFF -DGANTRY_BUILD_EXAMPLES=OFF
    -DGANTRY_BUILD_TOOL=OFF)
  get_moved_prefix()
  file(REMOVE_RECURSE "${BUILD}")
endmacro()

macro(get_archive)
  step("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B "${WORK}/packed")
  file(GLOB archive "${WORK}/packed/gantry-*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${WORK}/unpacked")
  file(REMOVE_RECURSE "${WORK}/packed")
  file(GLOB prefix "${WORK}/unpacked/*")
  step("${prefix}/bin/gantry" --version)
  use_package("${prefix}")
endmacro()

macro(get_add_subdirectory)
  list(APPEND options "-DCHECKOUT=${ROOT}")
endmacro()

# A repository of its own holds the changes that are not committed, and needs no .git in ROOT.
macro(get_FetchContent)
  file(COPY "${ROOT}/CMakeLists.txt" "${ROOT}/LICENSE" "${ROOT}/cmake" "${ROOT}/include"
    "${ROOT}/tools" DESTINATION "${WORK}/repository" NO_SOURCE_PERMISSIONS)
  # Under a git hook, these would lead to the developer's own repository.
  foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE)
    unset(ENV{${variable}})
  endforeach()
  set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
  set(git "${GIT}" -C "${WORK}/repository" -c user.name=test -c user.email=test@example.invalid)
  step(${git} init)
  step(${git} add .)
  step(${git} commit --message=gantry)
  step(${git} tag release)
  # A build type with no flags keeps the gantry program unoptimised, and quick to compile.
  list(APPEND options "-DURL=file://${WORK}/repository" "-DNLOHMANN_JSON_ROOT=${JSON}"
    -DCMAKE_BUILD_TYPE=None)
endmacro()

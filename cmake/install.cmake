# Installs the headers, the gantry program and a relocatable CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/gantry")

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS gantry EXPORT gantry-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(TARGET gantry_tool)
  install(TARGETS gantry_tool EXPORT gantry-targets)
endif()
install(EXPORT gantry-targets NAMESPACE gantry:: DESTINATION "${package_dir}")
install(DIRECTORY cmake/package/ DESTINATION "${package_dir}")

# Each release keeps what the earlier ones offered, so it serves a request for any of them.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/gantry-config-version.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/gantry-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/gantry")

# `cpack` packs all that as an archive. A project that holds gantry keeps CPack for itself.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CHECKSUM SHA256)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  string(REGEX REPLACE "[][.*+?^$()|\\]" [[\\\0]] root "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${root}/(build(-[^/]*)?|\\.git|\\.cache)(/|$)" /__pycache__/)
  include(CPack)
endif()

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

# Before 1.0, a minor release may break its users.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/gantry-config-version.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/gantry-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/gantry")

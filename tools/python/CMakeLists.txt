# gantry_cuda._core, the extension of the Python package. pip builds it through pyproject.toml, and
# tests/package/ in place.
include("${PROJECT_SOURCE_DIR}/cmake/development/dependency.cmake")
foreach(dependency IN ITEMS nlohmann_json libffi)
  gantry_find_dependency(${dependency})
  if(NOT TARGET gantry_deps::${dependency})
    string(TOUPPER "${dependency}_ROOT" variable)
    message(FATAL_ERROR "The Python package needs ${dependency}: install it, or set ${variable}")
  endif()
endforeach()

# scikit-build-core asks for the stable ABI from Python 3.12 on.
if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()
gantry_add_python_module(_core core/module.cpp NB_DOMAIN gantry_cuda ${abi})
target_link_libraries(_core PRIVATE gantry::compiled gantry_deps::nlohmann_json gantry_deps::libffi
  "$<TARGET_NAME_IF_EXISTS:gantry_warnings>")
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION .)
endif()

# A user's project gets gantry by each route. Languages, runtimes and tools vary along the way.
gantry_add_project_test(consumer.find_package check.cmake -DROUTE=headers_only -DLANGUAGES=CXX
  -DCOMPILED_RUNTIME=None)
gantry_add_project_test(consumer.add_subdirectory check.cmake -DROUTE=add_subdirectory
  -DLANGUAGES=CXX -DRUNTIME=Shared -DCOMPILED_RUNTIME=Static MAKE)
gantry_add_project_test(consumer.clang check.cmake -DROUTE=add_subdirectory -DLANGUAGES=CXX
  -DCOMPILED_RUNTIME=Static CXX "${GANTRY_CLANG}")

# With CUDA enabled, the project runs the quickstart and a generated binding.
find_package(Git QUIET)
if(TARGET gantry_tool AND GANTRY_INSTALL AND PROJECT_IS_TOP_LEVEL AND GIT_FOUND)
  get_target_property(json gantry_deps::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
  gantry_add_project_test(consumer.archive check.cmake -DROUTE=archive -DLANGUAGES=CUDA
    -DRUNTIME=Shared -DCOMPILED_RUNTIME=Static "-DBUILD=${PROJECT_BINARY_DIR}")
  gantry_add_project_test(consumer.moved_prefix check.cmake -DROUTE=moved_prefix
    "-DLANGUAGES=CUDA CXX" -DCOMPILED_RUNTIME=Shared "-DBUILD=${PROJECT_BINARY_DIR}" MAKE)
  gantry_add_project_test(consumer.fetch_content check.cmake -DROUTE=FetchContent
    "-DLANGUAGES=CUDA CXX" -DCOMPILED_RUNTIME=Shared "-DJSON=${json}" "-DGIT=${GIT_EXECUTABLE}")
else()
  foreach(name archive moved_prefix fetch_content)
    gantry_add_skipped_test(consumer.${name} "needs git, the gantry program and GANTRY_INSTALL")
    set_tests_properties(consumer.${name} PROPERTIES LABELS consumer)
  endforeach()
endif()

# Of these six, CI runs archive (CUDA, installed) and add_subdirectory (C++, in a subfolder).
set_property(TEST consumer.find_package consumer.clang consumer.moved_prefix consumer.fetch_content
  APPEND PROPERTY LABELS slow)

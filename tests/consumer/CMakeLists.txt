# A user's project gets gantry by each route. Languages, runtimes and tools vary along the way.
set(tool -DTOOL=OFF)
if(TARGET gantry_tool)
  get_target_property(json gantry_deps::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
  set(tool -DTOOL=ON "-DJSON=${json}")
endif()
gantry_add_project_test(consumer.find_package check.cmake -DROUTE=find_package -DLANGUAGES=CXX
  ${tool})
gantry_add_project_test(consumer.find_package.cuda check.cmake -DROUTE=find_package
  -DLANGUAGES=CUDA -DRUNTIME=Shared -DTOOL=OFF)
gantry_add_project_test(consumer.add_subdirectory check.cmake -DROUTE=add_subdirectory
  "-DLANGUAGES=CXX CUDA" MAKE)
gantry_add_project_test(consumer.fetch_content check.cmake -DROUTE=FetchContent -DLANGUAGES=CXX
  -DRUNTIME=Shared)
gantry_add_project_test(consumer.clang check.cmake -DROUTE=add_subdirectory -DLANGUAGES=CXX
  CXX "${GANTRY_CLANG}")

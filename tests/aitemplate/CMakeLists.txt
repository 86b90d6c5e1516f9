# Compiled models, with and without a GPU.
gantry_add_unit_test(aitemplate SOURCES models.cpp)
gantry_add_gpu_test(aitemplate SOURCES on_gpu.cu)
foreach(target unit.aitemplate gpu.aitemplate)
  add_dependencies(${target} gantry_stand_in_model)
  target_compile_definitions(${target} PRIVATE
    STAND_IN_MODEL="$<TARGET_FILE:gantry_stand_in_model>")
endforeach()
gantry_add_thread_test(aitemplate models.cpp)

gantry_add_compile_fail_test(compile_fail.aitemplate.cxx
  SOURCE misuse.cpp LANGUAGE CXX LIBRARIES gantry::gantry)

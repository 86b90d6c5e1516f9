# The debugging modes on a GPU. Each case has its own process, so it may fault.
gantry_add_gpu_test(debug)
if(TARGET example.find_fault)
  gantry_add_gpu_run(gpu.debug.twenty_processes
    sh -c [[for _ in $(seq 20)
      do "$0" || exit
    done]] "$<TARGET_FILE:example.find_fault>")
  set_tests_properties(gpu.debug.twenty_processes PROPERTIES ENVIRONMENT GANTRY_COMPUTE_SANITIZER=0)
endif()

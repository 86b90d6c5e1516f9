gantry_add_unit_test(debug)
set_target_properties(unit.debug PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

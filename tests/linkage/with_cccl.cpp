// What <gantry/cccl.hpp> and <gantry/tensor_map.hpp> add.
#include "compatibility/release_0_2/cccl.cpp"         // NOLINT(bugprone-suspicious-include)
#include "compatibility/release_0_2/tensor_maps.cpp"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(tensor_map, gantry::tensor_map<float>)
USE_PUBLIC_TYPE(tensor_map_options, gantry::tensor_map_options)

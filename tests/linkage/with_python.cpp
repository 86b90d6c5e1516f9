// The names of <gantry/python.hpp> and <gantry/dlpack.hpp>.
#include "compatibility/extension.cpp"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(tensor, gantry::dlpack::tensor<float>)

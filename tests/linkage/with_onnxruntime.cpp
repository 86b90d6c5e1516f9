// The names of <gantry/onnxruntime.hpp>.
#include "compatibility/operators.cpp"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(output, gantry::onnxruntime::output<float>)

// What <gantry/torch.hpp> adds.
#include <gantry/torch.hpp>

#include "compatibility/release_0_2/torch.cpp"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(stream, gantry::stream)

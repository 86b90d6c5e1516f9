// The signatures of the soak's kernel, and of the plug-in's function that launches it.
#pragma once

#include <launch.hpp>

void count(unsigned long long* total, unsigned step);

using total_parameter = gantry::inout<"total", unsigned long long, gantry::shape<1>>;
using step_parameter = gantry::scalar<"step", unsigned, gantry::in_range<1, 2>>;
using count_signature = gantry::signature<total_parameter, step_parameter>;
using count_twice_signature =
    gantry::signature<total_parameter, step_parameter, gantry::stream_slot>;

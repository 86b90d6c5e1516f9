// The descriptors whose records the input libraries hold.
#pragma once

#include <gantry/signature/describe.hpp>

#include "types.hpp"

using norm_signature = gantry::signature<
    gantry::out<"y", __half, gantry::shape<"n", 14, "_">, gantry::aligned<16>,
                gantry::passed_as<void*>>,
    gantry::in<"x", __half, gantry::shape<"n", "2*n">, gantry::strides<"4*n", 1>, gantry::index32>,
    gantry::inout<"workspace", void, gantry::bytes<"8*32*n">, gantry::nullable>,
    gantry::host<"height", const long long>, gantry::stream_slot,
    gantry::scalar<"n", int, gantry::in_range<-1, 10000>, gantry::multiple_of<2>>,
    gantry::scalar<"groups", int>, gantry::returns<cudaError_t>>;

using collide_signature = void(shapes::box, const shapes::bundle<unsigned long>*, shapes::mode,
                               float (*)(float, long));

using tune_signature = void(const options*);

// Host functions that do nothing, so that what a launcher adds is all that is timed.
#pragma once

#include <launch.hpp>

cudaError_t axpy(float* y, const float* x, float a, int n, cudaStream_t stream);

using axpy_signature =
    gantry::signature<gantry::inout<"y", float, gantry::shape<"n">>,
                      gantry::in<"x", float, gantry::shape<"n">>, gantry::scalar<"a", float>,
                      gantry::scalar<"n", int>, gantry::stream_slot, gantry::returns<cudaError_t>>;

/// The prototype of AITemplate's group norm.
cudaError_t group_norm(void* y, void* x, void* gamma, void* beta, int n, std::int64_t* h,
                       std::int64_t* w, std::int64_t* out_h, std::int64_t* out_w, float eps,
                       int shared_limit, void* workspace, cudaStream_t stream);

using untyped = gantry::passed_as<void*>;
using nhwc = gantry::shape<"n", "h", "w", 1024>;
using group_norm_signature =
    gantry::signature<gantry::out<"y", __half, nhwc, gantry::aligned<16>, untyped>,
                      gantry::in<"x", __half, nhwc, gantry::aligned<16>, untyped>,
                      gantry::in<"gamma", __half, gantry::shape<1024>, gantry::nullable, untyped>,
                      gantry::in<"beta", __half, gantry::shape<1024>, gantry::nullable, untyped>,
                      gantry::scalar<"n", int>, gantry::host<"h", std::int64_t>,
                      gantry::host<"w", std::int64_t>, gantry::host<"out_h", std::int64_t>,
                      gantry::host<"out_w", std::int64_t>, gantry::scalar<"eps", float>,
                      gantry::scalar<"shared_limit", int>,
                      gantry::inout<"workspace", void, gantry::bytes<"8*32*n">>,
                      gantry::stream_slot, gantry::returns<cudaError_t>>;

// Descriptors for AITemplate's group norm, generated for halves with 1024 channels in 32 groups.
#pragma once

#include <cuda_fp16.h>

#include <launch.hpp>

constexpr int channels = 1024;
constexpr int groups = 32;

/// Dense halves that the operator reads or writes eight at a time, behind a pointer of type `As`.
template <class Shape, class As>
struct halves {
  using y =
      gantry::out<"y", __half, Shape, gantry::aligned<16>, gantry::index32, gantry::passed_as<As>>;
  using x =
      gantry::in<"x", __half, Shape, gantry::aligned<16>, gantry::index32, gantry::passed_as<As>>;
  using gamma = gantry::in<"gamma", __half, gantry::shape<channels>, gantry::aligned<16>,
                           gantry::passed_as<As>>;
  using beta = gantry::in<"beta", __half, gantry::shape<channels>, gantry::aligned<16>,
                          gantry::passed_as<As>>;
};

/// The batch becomes a grid's y axis.
using batch = gantry::scalar<"n", int, gantry::in_range<1, 65535>>;

/// The prototype is five `void*` and four `int64_t*`. It does not say which are on the host, what
/// the others hold, or how large the workspace is.
using nhwc = halves<gantry::shape<"n", "h", "w", channels>, void*>;
using group_norm_signature =
    gantry::signature<nhwc::y, nhwc::x, nhwc::gamma, nhwc::beta, batch,
                      gantry::host<"h", const std::int64_t, gantry::passed_as<std::int64_t*>>,
                      gantry::host<"w", const std::int64_t, gantry::passed_as<std::int64_t*>>,
                      gantry::host<"out_h", std::int64_t>, gantry::host<"out_w", std::int64_t>,
                      gantry::scalar<"eps", float>, gantry::scalar<"shared_limit", int>,
                      gantry::inout<"workspace", void, gantry::bytes<"8*32*n">, gantry::aligned<8>>,
                      gantry::stream_slot, gantry::returns<cudaError_t>>;

/// Older releases compile the height and width in, and need no workspace.
using n14x14c = halves<gantry::shape<"n", 14, 14, channels>, __half*>;
using older_group_norm_signature =
    gantry::signature<n14x14c::y, n14x14c::x, n14x14c::gamma, n14x14c::beta, batch,
                      gantry::scalar<"eps", float>, gantry::scalar<"shared_limit", int>,
                      gantry::stream_slot, gantry::returns<cudaError_t>>;

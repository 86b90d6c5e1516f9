// The operation that every launcher of these tests stands for, and a library that has it as a host
// function: it copies `n` rows of 64 floats from `src` to `dst`.
#pragma once

#include <launch.hpp>

namespace gantry_test {

using src_rows = gantry::in<"src", float, gantry::shape<"n", 64>, gantry::aligned<16>>;
using dst_rows = gantry::out<"dst", float, gantry::shape<"n", 64>, gantry::aligned<16>>;
using row_count = gantry::scalar<"n", int, gantry::in_range<1, 32>>;

using copy_signature = gantry::signature<src_rows, dst_rows, row_count>;
using host_copy_signature = gantry::signature<src_rows, dst_rows, row_count, gantry::stream_slot>;

/// Only calls `on_host_copy`.
void host_copy(const float* src, float* dst, int n, cudaStream_t on);
extern void (*on_host_copy)(cudaStream_t);

}  // namespace gantry_test

// Kernels that nvcc builds in kernels.cu, and that files built by the host compiler launch.
#pragma once

#include <cuda_runtime.h>

#include <launch.hpp>

namespace gantry_test {

#if defined(__CUDACC__)
#define GANTRY_TEST_KERNEL __global__
#else
#define GANTRY_TEST_KERNEL
#endif

/// out[i] = value for i < n.
GANTRY_TEST_KERNEL void fill(int* out, int value, int n);
using fill_signature = gantry::signature<gantry::out<"out", int, gantry::shape<"n">>,
                                         gantry::scalar<"value", int>, gantry::scalar<"n", int>>;
constexpr auto launch_fill = gantry::launch<fill, fill_signature>;

/// *out = end - begin.
GANTRY_TEST_KERNEL void distance(int* out, const int* begin, const int* end);

/// Adds 1 to *out through the last byte of `bytes` of dynamic shared memory, beside 1 KiB of
/// static.
GANTRY_TEST_KERNEL void use_shared(int* out, int bytes);

/// Allows 128 threads.
GANTRY_TEST_KERNEL void bounded(int* out);

/// Needs too many registers for 1024 threads.
GANTRY_TEST_KERNEL void hungry(float* values);

/// out[block] = the rank of the next block of its cluster, read from that block's shared memory.
GANTRY_TEST_KERNEL void neighbour_rank(int* out);
/// The same, compiled for clusters of 2.
GANTRY_TEST_KERNEL void neighbour_of_two(int* out);

/// Each block adds 1 to counts[0]; after a grid-wide barrier, block 0 copies it to counts[1].
GANTRY_TEST_KERNEL void count_blocks(int* counts);

/// Lets its successor start, waits a while, and then adds 1 to *value.
GANTRY_TEST_KERNEL void slow_increment(int* value);

/// *out = new int[1024].
GANTRY_TEST_KERNEL void make_array(int** out);

/// Writes to an address that is not mapped.
GANTRY_TEST_KERNEL void fault();

/// The address of a `__device__` array of 16.
int* device_variable();

}  // namespace gantry_test

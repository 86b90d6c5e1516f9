// Kernels with planted bugs, and correct ones that a careless check would accuse. Their PTX is
// also what tests/unit/bounds rewrites and assembles.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#if !defined(__CUDACC__)
#undef __global__
#define __global__  // NOLINT(bugprone-reserved-identifier)
#endif

struct strided {
  std::int64_t step;
  const float* from;
  float* to;
};

/// Each thread i sets y[i + shift] to x[i], with no test of i.
__global__ void move(float* y, const float* x, int shift, int n);
__global__ void gather(float* y, const float* x, const int* index);
__global__ void row_start(char* y, int row, int stride);
__global__ void sum_four(float* y, const float* x, int first);
__global__ void static_tile(float* y, int shift);
__global__ void dynamic_tile(float* y);
__global__ void count_into(int* bins, int bin);
__global__ void scribble(const float* x);
__global__ void copy_strided(strided given);
__global__ void through_table(float* const* table, int byte);
__global__ void through_function(float* y, float* z, int shift);
__global__ void stage(float* y, const float* x, int first, int bytes);
__global__ void load_matrix(unsigned* y, int row_bytes);
__global__ void wait_for_flag(int* flags, int at);
__global__ void wait_for_block(int* flags, int at);
__global__ void find_one(int* y, const int* x);
__global__ void insist(const int* x, int at);
__global__ void trust_calls(int* y, const int* x, int step_at, int one_at);
__global__ void wait_in_block(int* flags, int at);
__global__ void set_byte(unsigned char* y, int at);
__global__ void read_constant(float* y, int at);

__global__ void use_variables(float* y);
__global__ void use_managed(int* y);
__global__ void choose_pointer(float* y, const float* x, const float* const* table, bool is_direct);
__global__ void rebase(float* const* table, const float* begin, const float* at);
__global__ void reverse(float* y, const float* end);
__global__ void sum_three(float* y);
__global__ void use_locals(float* y, int at);
__global__ void use_services(int* y);
__global__ void call_indirectly(int* y, int which);
__global__ void whole_grid(int* y, int* count);
__global__ void many_registers(float* y, const float* x);

cudaError_t set_variables(float value, int count);
int read_count();

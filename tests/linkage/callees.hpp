// The functions that these tests launch. They are in a shared library, so that they can be bound
// too, and every file gives their launchers the same symbols.
#pragma once

#include <driver_types.h>

struct handle;

void step(handle* state, cudaStream_t on);
void fill(float* y, int n, cudaStream_t on);
void throw_runtime_error(cudaStream_t on);

// These stand for kernels.
void step_kernel(handle* state);
void fill_kernel(float* y, int n);

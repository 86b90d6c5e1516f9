// A kernel that copies one box of a tensor map of two axes, as it lies in shared memory.
#pragma once

#include <cuda.h>

#include <cstdint>

/// For one thread. `count` is the elements of the box, at most 256.
static __global__ void load_box([[maybe_unused]] const __grid_constant__ CUtensorMap map,
                                [[maybe_unused]] int row, [[maybe_unused]] int column,
                                [[maybe_unused]] float* out, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(1024) float box[256];
  __shared__ std::uint64_t barrier;
  asm volatile(
      "{ .reg .pred done;\n"
      "mbarrier.init.shared.b64 [%1], 1;\n"
      "fence.proxy.async;\n"
      "mbarrier.arrive.expect_tx.shared.b64 _, [%1], %5;\n"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%2, {%3, %4}], [%1];\n"
      "wait: mbarrier.try_wait.parity.shared.b64 done, [%1], 0;\n"
      "@!done bra wait; }"
      :
      : "r"(static_cast<unsigned>(__cvta_generic_to_shared(box))),
        "r"(static_cast<unsigned>(__cvta_generic_to_shared(&barrier))), "l"(&map), "r"(column),
        "r"(row), "r"(4 * count)
      : "memory");
  for (int i = 0; i < count; ++i) out[i] = box[i];
#endif
}

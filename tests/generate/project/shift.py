import triton
import triton.language as tl
from amount import AMOUNT


@triton.autotune([triton.Config({"BLOCK": 32}, num_warps=8), triton.Config({"BLOCK": 16})], [])
@triton.heuristics({"STEP": lambda arguments: 2})
@triton.jit
def shift(data, größe, BLOCK: tl.constexpr, STEP: tl.constexpr = 1):
    i = tl.arange(0, BLOCK) * STEP
    tl.store(data + i, tl.load(data + i, mask=i < größe) + AMOUNT, mask=i < größe)

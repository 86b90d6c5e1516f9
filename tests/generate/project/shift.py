import triton
import triton.language as tl
from amount import AMOUNT


@triton.jit
def shift(data, n, BLOCK: tl.constexpr, STEP: tl.constexpr = 1):
    i = tl.arange(0, BLOCK) * STEP
    tl.store(data + i, tl.load(data + i, mask=i < n) + AMOUNT, mask=i < n)

import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def negate(src: tl.tensor, dst: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(dst + i, -tl.load(src + i, mask=i < n), mask=i < n)

"""An ordinary Triton program. Its argument names the mistake that it makes at the end, if any."""

import sys

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.autotune([triton.Config({"BLOCK": size}) for size in (256, 512)], key=[])
@triton.jit
def shift(y, x, bias, n, offset, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + i + offset, i < n)
    if bias is not None:
        values += bias
    tl.store(y + i, values, i < n)


@triton.jit
def fill(y, offset, BLOCK: tl.constexpr):
    tl.store(y + offset + tl.arange(0, BLOCK), 1.0)  # the bad access


@triton.jit
def clear(tiles):
    tiles.store([0, 0], tl.zeros((16, 16), tl.float32))


def grid(chosen):
    return (triton.cdiv(chosen["n"], chosen["BLOCK"]),)


x, y = torch.randn(1000, device="cuda").bfloat16(), torch.zeros(1000, device="cuda")
# A kernel may leave its view in either direction, while it stays in the storage.
with torch.cuda.stream(side := torch.cuda.Stream()):
    side.wait_stream(torch.cuda.default_stream())
    shift[grid](y, x[500:501], None, 1000, -500)
    assert torch.equal(y, x.float())
torch.cuda.synchronize()
shift[grid](y, x, 0.0, 0, 0)
tiles = torch.ones(16, 16, device="cuda")
for _ in range(2):
    clear[(1,)](TensorDescriptor.from_tensor(tiles, [16, 16]))
assert not tiles.any()
print("correct so far")

if sys.argv[1:] == ["overrun"]:
    fill[(1,)](y, 0, BLOCK=1024)  # the overrun
if sys.argv[1:] == ["fault"]:
    fill[(1,)](y, 1 << 40, BLOCK=32)  # the fault
    y.cpu()

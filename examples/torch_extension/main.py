"""Builds rms_norm.cu as a PyTorch extension, compares it with PyTorch, and makes some mistakes."""

import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

if not torch.cuda.is_available():
    print("This example needs a GPU.")
    sys.exit(77)

here = Path(__file__).resolve().parent
load(
    "gantry_rms_norm",
    [str(here / "rms_norm.cu")],
    extra_include_paths=[str(here.parents[1] / "include")],
    extra_cuda_cflags=["-std=c++20"],
    is_python_module=False,
)
rms_norm = torch.ops.example.rms_norm

torch.manual_seed(0)
for dtype in (torch.float32, torch.float16, torch.bfloat16):
    x = torch.randn(64, 1024, dtype=dtype, device="cuda")[:, :1000]  # Its rows have padding.
    weight = torch.randn(1000, dtype=dtype, device="cuda")
    y = torch.empty(64, 1000, dtype=dtype, device="cuda")
    for gain in (weight, None):
        rms_norm(y, x, gain, 1e-6)
        torch.testing.assert_close(y, torch.nn.functional.rms_norm(x, (1000,), gain, 1e-6))
    print(f"{dtype}: equal to torch's rms_norm")

mistakes = {
    "rows = 32 (from 'y')": (torch.empty_like(y[:32]), x, weight),
    "'weight' has dtype float32": (y, x, weight.float()),
    "'weight' is on the CPU": (y, x, weight.cpu()),
    "strides (1, 64)": (y, x.t().contiguous().t(), weight),
}
for words, arguments in mistakes.items():
    try:
        rms_norm(*arguments, 1e-6)
        sys.exit(f"not refused: {words}")
    except RuntimeError as refusal:
        print(refusal)
        assert words in str(refusal)

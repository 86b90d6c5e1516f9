"""Calls a prebuilt group norm on torch tensors, directly and under torch.compile."""

import sys

import torch
from group_norm import ops, torch_op

if not torch.cuda.is_available():
    print("This example needs a GPU.")
    sys.exit(77)

torch.manual_seed(0)
x = torch.randn(4, 1024, 14, 14, dtype=torch.float16, device="cuda")
# A module's parameters require gradients, and pass as they are.
gamma = torch.nn.Parameter(torch.randn(1024, dtype=torch.float16, device="cuda"))
beta = torch.nn.Parameter(torch.randn(1024, dtype=torch.float16, device="cuda"))
expected = torch.nn.functional.group_norm(x.float(), 32, gamma.float(), beta.float(), 1e-5)


def check(what: str, result: torch.Tensor) -> None:
    torch.testing.assert_close(result.float(), expected, atol=0.01, rtol=0.001)
    print(f"{what}: within {(result - expected).abs().max():.4f} of torch's group_norm")


y = torch.empty(4, 14, 14, 1024, dtype=torch.float16, device="cuda")
try:
    ops.group_norm(y, x, gamma, beta, n=4, eps=1e-5, shared_limit=48 << 10)
    sys.exit("channels-first input was not refused")
except ValueError as refusal:
    print(f"Forgetting to move the channels last is refused:\n  {refusal}")
    assert "(4, 1024, 14, 14)" in str(refusal) and "(n, 14, 14, 1024)" in str(refusal)

channels_last = x.permute(0, 2, 3, 1).contiguous()
ops.group_norm(y, channels_last, gamma, beta, n=4, eps=1e-5, shared_limit=48 << 10)
check("Direct call", y.permute(0, 3, 1, 2))


def layer(images: torch.Tensor) -> torch.Tensor:
    channels_last = images.permute(0, 2, 3, 1).contiguous()
    return torch_op.group_norm(channels_last, gamma, beta, 1e-5).permute(0, 3, 1, 2)


with torch.no_grad():  # The library has no backward pass.
    check("Compiled custom op", torch.compile(layer, fullgraph=True)(x))

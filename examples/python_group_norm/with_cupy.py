"""Calls the same launcher on CuPy arrays, on CuPy's current stream."""

import sys

import cupy
from group_norm import ops

if not cupy.cuda.is_available():
    print("This example needs a GPU.")
    sys.exit(77)

with cupy.cuda.Stream(non_blocking=True):
    random = cupy.random.default_rng(0)
    x = random.standard_normal((4, 14, 14, 1024)).astype(cupy.float16)
    gamma, beta = random.standard_normal((2, 1024)).astype(cupy.float16)
    y = cupy.empty_like(x)

    ops.group_norm(y, x, gamma, beta, n=4, eps=1e-5, shared_limit=48 << 10)

    groups = x.astype(cupy.float32).reshape(4, 14 * 14, 32, 32)
    groups -= groups.mean(axis=(1, 3), keepdims=True)
    groups /= cupy.sqrt(groups.var(axis=(1, 3), keepdims=True) + 1e-5)
    expected = groups.reshape(x.shape) * gamma + beta
    cupy.testing.assert_allclose(y, expected, atol=0.01, rtol=0.001)
    print(f"Within {float(abs(y - expected).max()):.4f} of a float32 reference")

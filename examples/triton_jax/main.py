"""Calls the handler in handler.cpp under jax.jit: main.py LIBRARY"""

import ctypes
import sys

import jax
import numpy as np

if jax.default_backend() != "gpu":
    print("This example needs a GPU.")
    sys.exit(77)

library = ctypes.CDLL(sys.argv[1])
jax.ffi.register_ffi_target("negate", jax.ffi.pycapsule(library.Negate), platform="CUDA")


def negate(x: jax.Array) -> jax.Array:
    return jax.ffi.ffi_call("negate", x, vmap_method="expand_dims")(x)


# XLA's own kernels come before and after, on the same stream, with no wait between them.
between = jax.jit(lambda x: negate(x + 1) * 2)
for shape in [(0,), (256,), (100_003,), (37, 1001)]:
    x = np.random.default_rng(1).integers(-500, 500, shape).astype(np.float16)
    np.testing.assert_array_equal(between(x), -(x + 1) * 2, strict=True)
np.testing.assert_array_equal(jax.jit(jax.vmap(negate))(x), -x, strict=True)
print("All results are right.")

too_short = jax.jit(jax.ffi.ffi_call("negate", jax.ShapeDtypeStruct((128,), np.float16)))
try:
    too_short(np.ones(256, np.float16)).block_until_ready()
    sys.exit("A result that is too short was accepted.")
except (jax.errors.JaxRuntimeError, ValueError) as error:
    print(f"A short result is refused: {type(error).__name__}: {error}")
    assert "argument 2 'y' holds 128 elements, but n = 256 needs 256" in str(error)
np.testing.assert_array_equal(negate(x), -x)  # The refusal did no harm.

"""<gantry/xla.hpp> under JAX: test_xla.py HANDLERS"""

import ctypes
import sys
import unittest

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
library = ctypes.CDLL(sys.argv.pop())
ERRORS = (jax.errors.JaxRuntimeError, ValueError)


def call(name, shape, *operands, dtype=np.int32, **attributes):
    handler = jax.ffi.ffi_call(name, jax.ShapeDtypeStruct(shape, dtype))
    return jax.jit(lambda *given: handler(*given, **attributes))(*operands).tolist()


def mixed(x, shape=(6,), dtype=np.int32):
    return call("Mixed", shape, x, dtype=dtype, attribute=np.int32(7))


class Handlers(unittest.TestCase):
    def test_every_element_type_has_its_code(self):
        types = ["bool", "bfloat16", "float16", "float32", "float64"]
        types += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        operands = [jnp.zeros((2, n), name) for n, name in enumerate(types)]
        operands[1] = operands[1][0, 0]
        self.assertEqual(call("Lengths", (13,), *operands), [0, 1, *range(4, 26, 2)])

    def test_the_stream_is_xlas_and_views_mix_with_its_own_parameters(self):
        self.assertEqual(mixed(np.zeros((3, 5), np.float32)), [1, 3, 5, 5, 7, 6])

    def test_another_type_or_rank_is_refused(self):
        x = np.zeros((3, 5), np.float32)
        self.assertRaisesRegex(ERRORS, "expected F32 but got F16", mixed, x.astype(np.float16))
        self.assertRaisesRegex(ERRORS, "rank: expected 2 but got 1", mixed, x[0])
        self.assertRaisesRegex(ERRORS, "expected S32 but got U32", mixed, x, dtype=np.uint32)
        self.assertRaisesRegex(ERRORS, "rank: expected 1 but got 2", mixed, x, shape=(6, 1))

    def test_a_thrown_error_keeps_its_message(self):
        self.assertRaisesRegex(ERRORS, "cannot hold -1 elements", call, "Throwing", (1,))

    def test_a_failure_that_no_argument_caused_is_internal(self):
        self.assertRaisesRegex(ERRORS, "INTERNAL: gantry.*absent.cubin", call, "Unreadable", (1,))


if __name__ == "__main__":
    if jax.default_backend() != "gpu":
        sys.exit(77)
    for name in ("Lengths", "Mixed", "Throwing", "Unreadable"):
        jax.ffi.register_ffi_target(name, jax.ffi.pycapsule(getattr(library, name)), "CUDA")
    unittest.main()

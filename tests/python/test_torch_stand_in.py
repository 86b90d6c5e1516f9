"""What gantry asks of PyTorch, shown on a stand-in for it. test_torch.py uses the real one."""

import ctypes
import os
import subprocess
import sys
import types
import unittest

import producers as made
import stand_in as ops
from producers import ONE, StandInCase

ONLY_PUBLIC = "ONLY_PUBLIC" in os.environ


class Tensor(made.WithTable):
    __module__ = "torch"
    neg = conj = False
    version = 0

    def is_neg(self):
        assert ONLY_PUBLIC or type(self) in (Tensor, Parameter), "a subclass may forbid this"
        return self.neg

    def is_conj(self):
        assert ONLY_PUBLIC or type(self) in (Tensor, Parameter), "a subclass may forbid this"
        return self.conj


class Parameter(Tensor):
    pass


class Subclass(Tensor):
    pass


class WithoutTable(Tensor):
    __dlpack_c_exchange_api__ = None

    def __dlpack__(self, **options):
        return self.versioned()


def increment(*tensors):
    for tensor in tensors:
        tensor.version += 1


module = types.SimpleNamespace
private = module(
    _get_tensor_metadata=lambda x: {mark: True for mark in ("conj", "neg") if getattr(x, mark)},
    _increment_version=lambda tensors: increment(*tensors),
)
sys.modules["torch"] = module(
    Tensor=Tensor,
    nn=module(Parameter=Parameter),
    autograd=module(graph=module(increment_version=increment)),
    _C=module() if ONLY_PUBLIC else private,
)
CLASSES = (Tensor, Parameter, Subclass, WithoutTable)


class Torch(StandInCase):
    def test_only_the_outputs_of_a_call_that_ran_are_marked(self):
        for kind in CLASSES:
            y, x, options = kind(8), kind(8), {**ONE, "stream": made.Stream()}
            self.refuses(ValueError, "has shape (8)", ops.axpy, y, x, 1, 9, **options)
            self.assertEqual((y.version, x.version), (0, 0))
            ops.axpy(y, x, 1, 8, **options)
            self.assertEqual((y.version, x.version), (1, 0))

    def test_a_host_function_marks_its_outputs_even_if_it_fails(self):
        y = Tensor(8)
        ops.scale_size(8, ctypes.c_int64(), None, y)
        with self.refused(ops.CudaError, "returned"):
            ops.write_and_fail(y)
        self.assertEqual(y.version, 2)

    def test_a_buffer_that_may_be_only_read_is_not_marked(self):
        y = Tensor(8)
        ops.generated(y, ctypes.c_int(8), 1.0, **ONE)
        self.assertEqual((y.version, ops.forget()), (0, 1))

    def test_lazy_views_of_any_strides_are_refused(self):
        for kind in CLASSES:
            for words, x in [
                ("resolve_conj()", kind(8, dtype="complex64", conj=True)),
                ("resolve_neg()", kind(8, strides=[1], neg=True)),
                ("resolve_neg()", kind(1, strides=[2], neg=True)),
            ]:
                self.refuses(ValueError, words, ops.stream_of, x, None, stream=made.Stream())

    def test_a_read_only_subclass_is_only_an_input(self):
        x = Subclass(8, flags=made.READ_ONLY)
        ops.axpy(Tensor(8), x, 1, 8, **ONE)
        self.refuses(ValueError, "'y' is read-only", ops.axpy, x, Tensor(8), 1, 8, **ONE)

    @unittest.skipIf(ONLY_PUBLIC, "this is that run")
    def test_all_of_this_holds_without_private_functions(self):
        command = [sys.executable, "-m", "unittest", __file__]
        done = subprocess.run(command, env={**os.environ, "ONLY_PUBLIC": "1"}, check=False)
        self.assertEqual(done.returncode, 0)

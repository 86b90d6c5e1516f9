"""What gantry asks of PyTorch, shown on a stand-in for it. test_torch.py uses the real one."""

import ctypes
import sys
import types

import producers as made
import stand_in as ops
from producers import ONE, StandInCase


class Tensor(made.WithTable):
    __module__ = "torch"
    negated = conjugated = intercepts = False
    version = 0

    def is_neg(self):
        assert not self.intercepts
        return self.negated

    def is_conj(self):
        assert not self.intercepts
        return self.conjugated


class Parameter(Tensor):
    @staticmethod
    def __torch_function__(function, _, arguments):
        arguments[0].intercepts = False
        return function(*arguments)


class Subclass(Tensor):
    intercepts = True


class WithoutTable(Subclass):
    __dlpack_c_exchange_api__ = None

    def __dlpack__(self, **options):
        return self.versioned()


def increment_version(tensor):
    tensor.version += 1


sys.modules["torch"] = types.SimpleNamespace(
    Tensor=Tensor,
    nn=types.SimpleNamespace(Parameter=Parameter),
    autograd=types.SimpleNamespace(
        graph=types.SimpleNamespace(increment_version=increment_version)
    ),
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
                ("resolve_conj()", kind(8, dtype="complex64", conjugated=True)),
                ("resolve_neg()", kind(8, strides=[1], negated=True)),
                ("resolve_neg()", kind(1, strides=[2], negated=True)),
            ]:
                self.refuses(ValueError, words, ops.stream_of, x, None, stream=made.Stream())

    def test_a_read_only_subclass_is_only_an_input(self):
        x = Subclass(8, flags=made.READ_ONLY)
        ops.axpy(Tensor(8), x, 1, 8, **ONE)
        self.refuses(ValueError, "'y' is read-only", ops.axpy, x, Tensor(8), 1, 8, **ONE)

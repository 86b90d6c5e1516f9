"""PyTorch's own tensors on the stand-in driver, which a build for the CPU is enough for.

They lie in the stand-in's pinned memory, so nothing here may read their values.
"""

import ctypes
import importlib.util
import math
import unittest

import producers as made
import stand_in as ops
from producers import ONE, StandInCase

if importlib.util.find_spec("torch") is None:
    print("skipped: no torch")
    raise SystemExit(77)

import torch
from torch.utils import dlpack


def pinned(*shape, dtype=torch.float32):
    size = math.prod(shape) * dtype.itemsize
    memory = (ctypes.c_char * size).from_address(ops.allocate(size, 0, True))
    return torch.frombuffer(memory, dtype=dtype).view(shape)


def axpy(y, x, n=8):
    ops.axpy(y, x, 1, n, **ONE, stream=made.Stream())


class WithoutTable(torch.Tensor):
    __dlpack_c_exchange_api__ = None


class Subclass(torch.Tensor):
    pass


class Saves(torch.autograd.Function):
    @staticmethod
    def forward(context, weight, saved):
        context.save_for_backward(saved)
        return weight.clone()

    @staticmethod
    def backward(context, gradient):
        (_,) = context.saved_tensors
        return gradient, None


def loss_that_saves(tensor):
    return Saves.apply(torch.ones((), requires_grad=True), tensor)


CLASSES = (torch.Tensor, Subclass, WithoutTable)


class Torch(StandInCase):
    def test_backward_raises_after_a_saved_tensor_or_its_view_is_written(self):
        for kind in CLASSES:
            with self.subTest(kind):
                whole = pinned(16)
                loss = loss_that_saves(whole)
                axpy(whole[8:].as_subclass(kind), pinned(8))
                with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
                    loss.backward()

    def test_inputs_and_refused_calls_mark_nothing(self):
        saved = pinned(8)
        loss = loss_that_saves(saved)
        axpy(pinned(8), saved)
        with self.refused(ValueError, "has shape (9)"):
            axpy(saved, pinned(9))
        loss.backward()

    def test_parameters_and_inference_tensors_are_outputs(self):
        weight = torch.nn.Parameter(pinned(8))
        axpy(weight, pinned(8))
        with torch.inference_mode():
            y = pinned(8)
            axpy(y, pinned(8))
        self.assertEqual((y.is_inference(), weight._version, ops.forget()), (True, 1, 2))

    def test_a_call_between_compiled_graphs_marks_its_output(self):
        y = pinned(8)
        torch.compile(lambda y, x: axpy(y, x), backend="eager")(y, pinned(8))
        self.assertEqual((y._version, ops.forget()), (1, 1))

    def test_a_contiguous_negated_view_is_refused(self):
        for kind in (torch.Tensor, Subclass):  # Without the table, torch would read its values.
            with self.subTest(kind), self.refused(ValueError, "'x' is a lazy", "resolve_neg()"):
                axpy(pinned(8), pinned(8)._neg_view().as_subclass(kind))

    def test_an_empty_tensor_on_the_cpu_passes(self):
        axpy(torch.ones(0), pinned(8)[:0], 0)
        self.assertEqual(ops.forget(), 1)

    @unittest.skipUnless(hasattr(dlpack, "ReadOnlyTensorWrapper"), "needs torch 2.14")
    def test_a_read_only_wrapper_is_only_an_input(self):
        wrap, stream = dlpack.ReadOnlyTensorWrapper, made.Stream()
        with self.refused(ValueError, "'y' is read-only"):
            axpy(wrap(pinned(8)), pinned(8))
        for x in (pinned(8), pinned(8, 1), pinned(), pinned(4, dtype=torch.complex64)):
            self.assertEqual(ops.stream_of(wrap(x), None, stream=stream), stream.handle)
        with self.refused(ValueError, "resolve_neg()"):
            axpy(pinned(8), wrap(pinned(8)._neg_view()))
        with self.refused(ValueError, "resolve_conj()"):
            ops.stream_of(wrap(pinned(4, dtype=torch.complex64).conj()), None, stream=stream)

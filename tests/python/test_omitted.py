"""Arguments that a call leaves out, overloads by dtype, and arrays without DLPack."""

import ctypes
import inspect
import sys

import producers as made
import stand_in as ops
from frameworks import Array, FrameworkCase, Tensor, TorchStream, allocations
from producers import ONE, WithTable

SCALE = "Q Q h i i f"


def halves(*shape, **fields):
    return Tensor(*shape, dtype="float16", **fields)


class Integers(FrameworkCase):
    def test_a_shape_gives_one(self):
        for route in made.ROUTES:
            for rest in ((), (None,)):
                got = self.received("Q Q f i", ops.axpy, route(9), route(9), 1, *rest, **ONE)
                self.assertEqual(got[3], 9)

    def test_strides_give_them_even_where_there_is_one_row(self):
        for rows in (3, 1):
            y, x = Tensor(rows, 4), Tensor(rows, 4, strides=[10, 1], room=200)
            self.assertEqual(self.received(SCALE, ops.scale, y, x)[2:], (rows, 4, 10, 0.5))
            self.assertEqual(self.launched().grid, (rows, 1, 1))

    def test_a_host_pointer_that_is_only_read(self):
        doubled = ctypes.c_int64()
        ops.scale_size(doubled=doubled, both=None, y=WithTable(21))
        self.assertEqual(doubled.value, 42)

    def test_they_are_checked_as_if_they_were_given(self):
        self.refuses(
            ValueError,
            "'x' has shape (9), but needs (n) with n = 8",
            ops.axpy,
            Tensor(8),
            Tensor(9),
            1,
            **ONE,
        )
        self.refuses(ValueError, "'rows' is 40000", ops.scale, x=Tensor(40000, 1))
        self.refuses(ValueError, "expects n % 2 == 0", ops.declared, Tensor(7), Tensor(7), 1)

    def test_a_tensor_of_another_rank_is_blamed(self):
        self.refuses(
            ValueError,
            "'y' has shape (2, 4), but needs (n)",
            ops.axpy,
            Tensor(2, 4),
            Tensor(2, 4),
            1,
            **ONE,
        )
        self.refuses(
            ValueError, "'x' has shape (8), but needs (rows, columns)", ops.scale, x=Tensor(8)
        )


class Buffers(FrameworkCase):
    def test_an_output_is_allocated_and_returned(self):
        x = Tensor(3, 4, strides=[8, 1], room=200, device_id=1)
        for arguments, options in [((), {"x": x}), ((None, x), {})]:
            y, got = self.call(SCALE, ops.scale, *arguments, **options)
            self.assertEqual((y.shape, y.dtype, y.device_id), ([3, 4], "float32", 1))
            self.assertEqual(got, (y.data, x.data, 3, 4, 8, 0.5))
            self.assertEqual(sys.getrefcount(y), 2)

    def test_scratch_is_allocated_and_not_returned(self):
        x = halves(2, 14, 14, 8)
        y = ops.images(x=x, gamma=None, **ONE)
        self.assertEqual(y.shape, x.shape)
        self.assertEqual(allocations, [((2, 14, 14, 8), "float16", None), ((128,), "uint8", None)])
        self.assertIsNone(ops.images(y, x, None, **ONE))

    def test_they_are_allocated_on_the_stream_that_the_call_names(self):
        stream = TorchStream()
        ops.scale(x=Tensor(3, 4), stream=stream)
        self.assertEqual((allocations[0][2], self.launched().stream), (stream, stream.handle))
        self.refuses(
            ValueError,
            "'y' cannot be allocated on another",
            ops.scale,
            x=Tensor(3, 4),
            stream=made.Stream(),
        )

    def test_what_cannot_be_allocated(self):
        self.refuses(TypeError, "PyTorch, CuPy or Numba", ops.scale, x=WithTable(3, 4))
        self.refuses(TypeError, "'y' is missing", ops.axpy, x=Tensor(8), a=1, **ONE)
        self.refuses(TypeError, "'y' is missing", ops.pitched, rows=1, pitch=1, **ONE)
        self.refuses(
            ValueError, "needs (rows, columns) with rows = -1", ops.scale, x=Tensor(3, 4), rows=-1
        )

    def test_a_wrong_shape_is_blamed_for_a_failed_allocation(self):
        x = halves(2, 14, 14, 8)
        self.refuses(ValueError, "'x' has shape", ops.images, x=x, gamma=None, n=10**7, **ONE)
        with self.assertRaises(MemoryError):
            ops.scale(x=Tensor(1, 10**7))


class Overloads(FrameworkCase):
    def test_the_tensors_choose(self):
        self.assertEqual(ops.scale(x=halves(3, 4)).dtype, "float16")
        self.assertEqual(ops.scale(x=Tensor(3, 4)).dtype, "float32")
        for route in made.ROUTES:
            ops.scale(route(3, 4, dtype="float16"), route(3, 4, dtype="float16"))

    def test_dtypes_that_none_takes(self):
        words = "'x' has dtype int32, but needs float16 or float32"
        self.refuses(TypeError, words, ops.scale, x=Tensor(3, 4, dtype="int32"))
        self.refuses(
            TypeError,
            "'x' has dtype float32, but needs float16",
            ops.scale,
            halves(3, 4),
            Tensor(3, 4),
        )
        self.refuses(TypeError, "not its address", ops.scale, x=Tensor(3, 4).data)
        self.refuses(TypeError, "must choose among the overloads", ops.scale)

    def test_the_same_dtypes_replace_an_overload(self):
        self.assertEqual(ops.scale.__doc__.count("y: tensor of float32"), 1)
        self.assertEqual(ops.scale.__doc__.count("y: tensor of float16"), 1)

    def test_the_signature_has_the_defaults(self):
        shown = (
            "(y, x, rows=None, y_pitch=None, x_pitch=None, factor=0.5, *, grid=None, block=None,"
        )
        self.assertIn(shown, str(inspect.signature(ops.scale)))


class ArrayInterface(FrameworkCase):
    def test_arrays_pass_and_are_allocated(self):
        x = Array(3, 4, strides=(32, 4), room=200)
        y, got = self.call(SCALE, ops.scale, x=x)
        self.assertEqual((type(y), y.shape), (Array, (3, 4)))
        self.assertEqual(got, (y.data, x.data, 3, 4, 8, 0.5))

    def test_the_call_runs_on_the_first_stream_and_waits_for_the_others(self):
        first, second = made.Stream(), made.Stream()
        ops.axpy(Array(8, on=first), Array(8, on=second), 1, **ONE)
        self.assertEqual(self.launched().stream, first.handle)
        self.assertEqual(ops.take_waits(), [[second.handle, first.handle]])
        ops.axpy(Array(8), Array(8, on=second), 1, **ONE, stream=made.Stream(capturing=True))
        self.assertEqual(ops.take_waits(), [])

    def test_bad_arrays(self):
        for kind, words, y in [
            (TypeError, "has dtype float64, but needs float32", Array(8, dtype="float64")),
            (TypeError, "has dtype '>f4'", Array(8, typestr=">f4")),
            (TypeError, "has dtype '|V4'", Array(8, typestr="|V4")),
            (ValueError, "is read-only", Array(8, data=(Array(8).data, True))),
            (ValueError, "has a mask", Array(8, mask=Array(8))),
            (ValueError, "no whole element", Array(8, strides=(6,))),
            (ValueError, "has 9 axes", Array(*[1] * 9)),
            (ValueError, "allocation", Array(8, room=16)),
            (ValueError, "no usable __cuda_array_interface__", Array(8, strides=())),
            (TypeError, "no usable __cuda_array_interface__", Array(8, data=None)),
        ]:
            self.refuses(kind, words, ops.axpy, y, Array(8), 1, **ONE)

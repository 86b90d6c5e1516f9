"""Functions of shared libraries, which are called through libffi, and AITemplate's models."""

import ctypes
import gc
import inspect
import os
import weakref
from typing import TypeVar

import gantry_cuda as gantry
import stand_in
from frameworks import FrameworkCase, Tensor
from gantry_cuda import (
    CudaResult,
    HostIn,
    HostOut,
    In,
    Out,
    Stream,
    f16,
    f32,
    f64,
    i8,
    i32,
    i64,
    passed_as,
    u16,
    u64,
)
from on_stand_in import EXPORTS, OPS
from producers import Stream as NamedStream

ops, exports = gantry.load(OPS), gantry.load(EXPORTS)


class Inner(ctypes.Structure):
    _fields_ = (("weights", ctypes.c_float * 2),)


class Mixed(ctypes.Structure):
    _fields_ = (("inner", Inner), ("offset", ctypes.c_int8))


class Options(ctypes.Structure):
    _fields_ = (("scale", ctypes.c_int), ("offset", ctypes.c_int))


class Declared(FrameworkCase):
    def test_every_kind_of_argument_arrives(self):
        @ops.bind(unverified=True)
        def weigh(
            a: i8, b: u16, c: i32, d: i64, e: bool, f: f16, g: f32, h: f64, by: Mixed, last: u64
        ) -> f64: ...

        by = Mixed(Inner((10, 100)), -7)
        total = -1 + 60000 - 3 + 2**40 + 1 + 0.5 + 2.5 + 12.5 - 7 + 2**33
        self.assertEqual(weigh(-1, 60000, -3, 2**40, True, 0.5, 0.25, 0.125, by, 2**33), total)

    def test_results(self):
        @ops.bind(unverified=True)
        def negated(value: i8) -> i8: ...

        @ops.bind(unverified=True)
        def greeting() -> str: ...

        @ops.bind(unverified=True)
        def same_handle(handle: ctypes.c_void_p) -> ctypes.c_void_p: ...

        self.assertEqual((negated(5), greeting()), (-5, "hello"))
        self.assertEqual(same_handle(ctypes.c_void_p(2**40)).value, 2**40)

    def test_untyped_pointers_host_pointers_and_a_stream_in_the_middle(self):
        @ops.bind()
        def untyped(
            y: Out[f32, "height", passed_as("void*")],
            x: In[f32, "height", passed_as("void*")],
            on: Stream,
            height: HostIn[i64, passed_as("long*")],
            twice: HostOut[i64],
        ) -> i64: ...

        twice, stream = ctypes.c_int64(), NamedStream()
        result, y = untyped(x=Tensor(21), twice=twice)
        self.assertEqual((result, y.shape, twice.value), (0, [21], 42))
        self.assertEqual(untyped(y, y, stream, 21, twice), stream.handle)
        self.assertEqual(str(inspect.signature(untyped)), "(y, x, on, height, twice)")

    def test_a_name_for_each_dtype(self):
        T = TypeVar("T", f16, f32)

        @ops.bind("width_{T}", unverified=True)
        def width(x: In[T]) -> i32: ...

        self.assertEqual((width(Tensor(1, dtype="float16")), width(Tensor(1))), (2, 4))

    def test_the_signature_chooses_an_overload(self):
        @exports.bind()
        def twice(x: f32) -> f32: ...

        self.assertEqual(twice(1.25), 2.5)

    def test_failures_of_the_callee(self):
        @exports.bind()
        def misbehave_op(how: ctypes.c_int, calls: HostOut[i32]) -> CudaResult: ...

        calls = ctypes.c_int()
        self.assertIsNone(misbehave_op(ctypes.c_int(0), calls))
        raised = self.refuses(gantry.CudaError, "error 801", misbehave_op, ctypes.c_int(1), calls)
        self.assertEqual((raised.cuda_code, calls.value), (801, 2))
        self.refuses(gantry.CudaError, "threw: gave up", exports.give_up, 0)

    def test_a_struct_is_verified_by_its_size(self):
        @exports.bind()
        def affine_op(x: i32, by: Options) -> i64: ...

        self.assertEqual(affine_op(3, Options(5, -1)), 14)
        self.refuses(ValueError, "'x' is 101", affine_op, 101, Options())


class Undeclared(FrameworkCase):
    def test_a_record_gives_names_contracts_and_the_result(self):
        self.assertEqual(exports.successor_op(41), 42)
        self.assertEqual(str(inspect.signature(exports.fill_op)), "(dst, n, value, *, stream=None)")
        self.refuses(ValueError, "'n' is 6", exports.fill_op, Tensor(6, dtype="uint8"), value=0)
        self.refuses(gantry.CudaError, "no such tile", exports.misbehave_op, 2, ctypes.c_int())
        exports.triple_op(value := ctypes.c_int(5))
        self.assertEqual(value.value, 15)

    def test_a_mangled_name_gives_no_result(self):
        self.assertIsNone(exports.sum_17(1, 2))
        self.refuses(TypeError, "has dtype int32", exports.first, Tensor(1, dtype="int32"))

    def test_what_needs_a_declaration(self):
        for name, words in [
            ("bare_sum", 'bind("bare_sum", unverified=True)'),
            ("offset_of", "ops::options of unknown size"),
            ("affine_op", "declare it as a ctypes.Structure"),
            ("twice", "_ZN3ops5twiceEf"),
        ]:
            with self.refused(gantry.SignatureError, words):
                exports[name]
        with self.refused(AttributeError, "hides it"):
            exports.private_sum  # noqa: B018


class Model(FrameworkCase):
    def test_constants_and_runs(self):
        stand_in.open_model()
        model = gantry.load(os.environ["MODEL_LIBRARY"])

        @model.bind()
        def run(x: In[f16, "batch, 64"], skip: In[f16, "batch, 64"], y: Out[f16, "batch, 64"]): ...

        @model.bind("constants")
        def set_weights(bias: In[f16, "64"], root: In[f16, "8, 8"]): ...

        x, bias = Tensor(4, 64, dtype="float16"), Tensor(64, dtype="float16")
        self.refuses(ValueError, "has no value for the constants", run, x, x)
        set_weights(bias, Tensor(8, 8, dtype="float16"))
        held = weakref.ref(bias)
        del bias, set_weights
        gc.collect()
        shapes, y = run(x, x)
        self.assertEqual((shapes, y.shape, held() is None), ({"y": (4, 64)}, [4, 64], False))

        with self.refused(gantry.SignatureError, "needs a shape for each tensor"):

            @model.bind("run")
            def shapeless(x: In[f16]): ...

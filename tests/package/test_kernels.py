"""Kernels from each kind of file, with and without a declaration."""

from __future__ import annotations

import gc
import inspect
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, TypeVar

import gantry_cuda as gantry
import stand_in
from frameworks import FrameworkCase, Tensor, allocations
from gantry_cuda import In, InOut, Out, Stream, f16, f32, folded, i32, i64, nbytes, strides, void
from on_stand_in import OPS, PTX, TRITON
from producers import ONE
from producers import Stream as NamedStream

ops = gantry.load(PTX)
COVER = {"grid": "cdiv(n, 256)", "block": 256}


def declared_axpy(y: InOut[f32, "n"], x: In[f32, "n"], a: f32 = 2.0, n: i32 | None = None):
    """y += a * x"""


@ops.bind(grid="rows", block=1, expects="columns > 0")
def row_stats(
    sums: Out[f32, "rows"],
    largest: Out[i32, "rows"],
    x: In[f32, "rows, columns", strides("pitch, 1")],
    scratch: InOut[void, nbytes("4*rows*columns")],
    columns: i32,
    pitch: i64,
): ...


def halves(*shape):
    return Tensor(*shape, dtype="float16")


class Declared(FrameworkCase):
    def test_each_kind_of_source(self):
        text = Path(PTX).read_bytes()
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "as saved é.txt")
            saved.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
            for source in (PTX, saved, text, bytearray(text), memoryview(text), OPS):
                axpy = gantry.load(source).bind("axpy", **COVER)(declared_axpy)
                y, x = Tensor(300), Tensor(300)
                self.assertEqual(self.received("Q Q f i", axpy, y, x), (y.data, x.data, 2, 300))
                self.assertEqual(self.launched().grid, (2, 1, 1))

    def test_a_size_that_is_left_out_by_position_gets_advice(self):
        @ops.bind("row_stats", grid=1, block=1)
        def stats(
            a: Out[f32], b: Out[i32], x: In[f32, "columns"], c: Out[void], columns: i32, pitch: i64
        ): ...

        advice = (
            "'pitch' is missing; to leave out 'columns', pass the arguments after it by keyword"
        )
        self.refuses(TypeError, advice, stats, *[Tensor(8)] * 4, 16)

    def test_a_kernel_in_a_library_is_never_called_as_its_host_stub(self):
        axpy = gantry.load(OPS).bind("axpy", unverified=True)(declared_axpy)
        axpy(Tensor(8), Tensor(8), **ONE)
        self.assertEqual(stand_in.forget(), 1)

    def test_several_outputs_and_scratch(self):
        x = Tensor(3, 5, strides=[8, 1], room=200)
        (sums, largest), got = self.call("Q Q Q Q i q", row_stats, x=x)
        self.assertEqual((*got[:3], *got[4:]), (sums.data, largest.data, x.data, 5, 8))
        made = [each[:2] for each in allocations]
        self.assertEqual(made, [((3,), "float32"), ((3,), "int32"), ((60,), "uint8")])
        self.refuses(ValueError, "expects columns > 0", row_stats, x=Tensor(3, 0))

    def test_a_type_variable_binds_each_instance(self):
        Real = TypeVar("Real", f16, f32)

        @ops.bind(**COVER)
        def scale(y: Out[Real, "n"], x: In[Real, "n"], factor: f32, n: i32): ...

        self.assertEqual(scale(x=halves(8), factor=2).dtype, "float16")
        self.assertEqual(scale(x=Tensor(8), factor=2).dtype, "float32")

    def test_a_shape_may_name_the_grid(self):
        @ops.bind(block="columns")
        def repeat(
            y: Out[f32, "grid.x, columns"], row: In[f32, "columns"], columns: i32, on: Stream
        ): ...

        self.assertEqual(repeat(row=Tensor(5), grid=7).shape, [7, 5])
        stream = NamedStream()
        repeat(Tensor(2, 5), Tensor(5), 5, stream, grid=2)
        self.assertEqual(self.launched().stream, stream.handle)

    def test_contracts(self):
        @ops.bind(shared_bytes="4*n", **COVER)
        def axpy(
            y: InOut[f32, "n", gantry.aligned(16), gantry.no_alias, gantry.index32],
            x: In[f32, "n"] | None,
            a: f32,
            n: Annotated[i32, gantry.multiple_of(2), gantry.in_range(0, 100)],
        ): ...

        self.assertEqual(self.received("Q Q", axpy, Tensor(8), None, 1)[1], 0)
        self.assertEqual(self.launched().shared_bytes, 32)
        for words, y, x in [
            ("aligned", Tensor(8, room=48, byte_offset=4), None),
            ("no_alias", (same := Tensor(8)), same),
            ("multiple of 2", Tensor(7), None),
            ("100", Tensor(102), None),
        ]:
            self.refuses(ValueError, words, axpy, y, x, 1)

    def test_what_python_sees_of_it(self):
        axpy = ops.bind("axpy", **COVER)(declared_axpy)
        self.assertIn("(y, x, a=2.0, n=None, *, grid=None,", str(inspect.signature(axpy)))
        self.assertTrue(axpy.__doc__.startswith("y += a * x\n\ny: tensor of float32"))
        self.assertIs(pickle.loads(pickle.dumps(row_stats)), row_stats)

    def test_binding_and_calling_leak_nothing(self):
        x, wrong = Tensor(3, 5), Tensor(3)
        sums, largest, scratch = Tensor(3), Tensor(3, dtype="int32"), Tensor(15)
        # The stand-in never frees, so every allocation is one of these.
        x.new_empty = lambda _, dtype="": {"": sums, "int32": largest, "uint8": scratch}[dtype]
        watched = [x, wrong, sums, largest, scratch, row_stats]

        def run(rounds):
            for _ in range(rounds):
                ops.bind("axpy", **COVER)(declared_axpy)(sums, sums)
                for _ in range(20):
                    row_stats(x=x)
                    with self.assertRaises(ValueError):
                        row_stats(x=wrong)
                stand_in.forget()
            gc.collect()
            return [*map(sys.getrefcount, watched)], sys.getallocatedblocks(), stand_in.heap_bytes()

        counts, *before = run(50)
        counts_after, *after = run(500)
        self.assertEqual(counts_after, counts)
        # Less than the smallest block of memory for each bind, and than a byte for each call.
        self.assertLess(after[0] - before[0], 400)
        self.assertLess(after[1] - before[1], 8000)


class Undeclared(FrameworkCase):
    def test_a_mangled_name_gives_the_types(self):
        for library in (ops, gantry.load(OPS)):
            for y in (Tensor(8), halves(8)):
                got = self.received("Q Q f i", library.scale, y, None, 3, 8, **ONE)
                self.assertEqual(got, (y.data, 0, 3, 8))
        self.refuses(TypeError, "needs float32", ops["scale<float>"], halves(8), None, 3, 8, **ONE)
        self.refuses(ValueError, "does not fit", ops.scale, Tensor(8), None, 3, 2**32 + 4, **ONE)

    def test_names_that_give_nothing(self):
        with self.refused(AttributeError, "near names: scale"):
            ops.scal  # noqa: B018
        with self.refused(LookupError, "has no kernel of this name"):
            ops["absent"]
        with self.refused(gantry.SignatureError, "has a C name", 'bind("axpy")'):
            ops.axpy  # noqa: B018


class Triton(FrameworkCase):
    def test_an_entry_needs_no_declaration(self):
        entry = TRITON / "3.6.0" / "negate"
        for path in (entry, entry / "negate.cubin", entry / "negate.json"):
            negate = gantry.load(path).negate
            src, dst = halves(32), halves(32)
            got = self.received("Q Q i Q Q", negate, src=src, dst=dst, n=32, grid=1)
            self.assertEqual(got, (src.data, dst.data, 32, 0, 0))
        self.refuses(TypeError, "needs float16", negate, Tensor(32), dst, 32, grid=1)
        with self.refused(AttributeError, "whose kernel is 'negate'"):
            gantry.load(entry).other  # noqa: B018

    def test_specialisations_with_a_declaration(self):
        entries = [TRITON / "3.9.0" / name for name in ("negate_n1", "negate_n16")]

        @gantry.load(entries).bind(grid="cdiv(n, 1024)")
        def negate(src: In[f16, "n"], dst: Out[f16, "n"], n: Annotated[i32, folded(1)]): ...

        self.assertEqual(negate(halves(2048)).shape, [2048])
        self.assertEqual(self.launched().grid, (2, 1, 1))
        self.refuses(ValueError, "multiple of 16", negate, halves(17))

    def test_a_cubin_without_its_entry_is_an_ordinary_one(self):
        with tempfile.TemporaryDirectory() as folder:
            alone = gantry.load(shutil.copy(TRITON / "3.6.0/negate/negate.cubin", folder))
        with self.refused(gantry.SignatureError, "has 1 parameter, but the code takes 5"):

            @alone.bind()
            def negate(src: In[f16]): ...

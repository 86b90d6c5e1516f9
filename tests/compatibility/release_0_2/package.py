"""A user's program, written against release 0.2 of gantry_cuda with no private name, and run on
the stand-in driver. If a line here has to change, so do users' programs."""

# ruff: noqa: F821

import ctypes
import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Annotated

import gantry_cuda as gantry
import stand_in
from gantry_cuda import HostIn, HostOut, In, InOut, Out, Stream, f16, f32, i32, i64
from on_stand_in import TRITON
from producers import StandInCase
from producers import Stream as NamedStream
from producers import WithTable as Tensor

PTX = b""".version 7.0
.target sm_75
.address_size 64
.visible .entry _Z5scalePfPKffi(.param .u64 y, .param .u64 x, .param .f32 a, .param .u32 n) { ret; }
.visible .entry numbers(.param .u8 a, .param .u16 b, .param .u8 c, .param .u16 d, .param .u32 e,
                        .param .u64 f, .param .b16 g, .param .f64 h) { ret; }
.visible .entry convert(.param .u64 y, .param .u64 x) { ret; }
"""
stand_in.add_kernel("_Z5scalePfPKffi", [8, 8, 4, 4])
stand_in.add_kernel("numbers", [1, 2, 1, 2, 4, 8, 2, 8])

kernels = gantry.load(PTX)
exports = gantry.load(os.environ["LIBRARY_0_2"])


@kernels.bind(grid="cdiv(n, 32)", block=32, shared_bytes="4*block.x", expects="n != 6")
def scale(
    y: Out[f32, "n", gantry.no_alias, gantry.aligned(16)],
    x: In[f32, "n", gantry.strides(1), gantry.index32, gantry.slack(12)],
    a: f32,
    n: Annotated[i32, gantry.multiple_of(2), gantry.in_range(0, 100)],
): ...


class Kernels(StandInCase):
    def test_a_declaration_gives_the_config_and_the_contracts(self):
        y, x = Tensor(40), Tensor(40)
        self.assertEqual(self.received("Q Q f i", scale, y, x, 0.5), (y.data, x.data, 0.5, 40))
        self.assertEqual((self.launched().grid, self.launched().shared_bytes), ((2, 1, 1), 128))
        self.refuses(ValueError, "'y'", scale, y, y, 0.5)
        for n, words in [(6, "n != 6"), (7, "'n'"), (102, "'n'")]:
            self.refuses(ValueError, words, scale, Tensor(n), Tensor(n), 0.5)

    def test_a_call_takes_its_config_by_keyword(self):
        self.assertIsInstance(kernels, gantry.Library)
        on, arguments = NamedStream(), (Tensor(8), Tensor(8), 0.5, 8)
        kernels.scale(*arguments, grid=4, block=(8, 2), shared_bytes=64, cluster=2, stream=on)
        made = self.launched()
        self.assertEqual((made.grid, made.block), ((4, 1, 1), (8, 2, 1)))
        self.assertEqual((made.shared_bytes, made.cluster, made.stream), (64, 2, on.handle))
        kernels["scale"](*arguments, grid=1, block=1, cooperative=True, dependent=True)
        self.assertTrue(self.launched().cooperative and self.launched().dependent)

    def test_each_scalar_type_has_its_size_and_sign(self):
        @kernels.bind(grid=1, block=1)
        def numbers(
            a: gantry.i8,
            b: gantry.i16,
            c: gantry.u8,
            d: gantry.u16,
            e: gantry.u32,
            f: gantry.u64,
            g: gantry.bf16,
            h: gantry.f64,
        ): ...

        integers = (-1, -2, 2**8 - 1, 2**16 - 1, 2**32 - 1, 2**64 - 1)
        got = self.received("b h B H I Q H d", numbers, *integers, 1.0, 0.1)
        self.assertEqual(got, (*integers, 0x3F80, 0.1))

    def test_a_tensor_may_need_a_type_of_eight_bits(self):
        @kernels.bind(grid=1, block=1)
        def convert(y: Out[gantry.f8e5m2] | None, x: In[gantry.f8e4m3] | None): ...

        self.refuses(TypeError, "float8_e5m2", convert, Tensor(8), None)
        self.refuses(TypeError, "float8_e4m3", convert, None, Tensor(8))

    def test_a_declaration_that_disagrees_with_the_code_is_refused(self):
        def writes_x(y: Out[f32], x: InOut[f32], a: f32, n: i64): ...

        with self.refused(gantry.SignatureError, "'n'"):
            kernels.bind("scale")(writes_x)

    def test_an_argument_that_triton_folded_must_have_that_value(self):
        @gantry.load(TRITON / "3.9.0" / "negate_n1").bind(grid=1)
        def negate(src: In[f16], dst: Out[f16], n: Annotated[i32, gantry.folded(1)]): ...

        halves = Tensor(8, dtype="float16")
        self.refuses(ValueError, "'n'", negate, halves, halves, 2)


class HostFunctions(StandInCase):
    def test_a_record_of_release_0_2_holds_a_call_that_has_no_declaration(self):
        y, x = Tensor(8), Tensor(8)
        self.assertEqual(exports.mirror(y, x), 1)
        self.refuses(ValueError, "'y'", exports.mirror, y, y)
        self.refuses(ValueError, "n >= 2", exports.mirror, Tensor(1), Tensor(1))
        self.refuses(ValueError, "n < 4", exports.mirror, Tensor(6), Tensor(6))
        self.refuses(ValueError, "'y'", exports.pack, Tensor(1, dtype="int32"), Tensor(10, 2), 9)

    def test_a_bare_symbol_takes_host_memory(self):
        @exports.bind(unverified=True)
        def double_size(size: HostIn[i64], doubled: HostOut[i64]): ...

        doubled = ctypes.c_int64()
        double_size(21, doubled)
        self.assertEqual(doubled.value, 42)

    def test_a_failing_result_raises_with_its_code(self):
        @exports.bind(name="fail", unverified=True)
        def fail(
            scratch: InOut[gantry.void, gantry.nbytes(32), gantry.passed_as("float*")], on: Stream
        ) -> gantry.CudaResult: ...

        self.refuses(ValueError, "'scratch'", fail, Tensor(7))
        self.assertEqual(self.refuses(gantry.CudaError, "fail", fail, Tensor(8)).cuda_code, 2)


def output_of(*words):
    command = [sys.executable, "-m", "gantry_cuda", *words]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


class Tools(StandInCase):
    def test_a_fault_is_raised_by_the_wait_and_explained(self):
        gantry.set_debug("")
        gantry.synchronize(stream=None)
        self.addCleanup(stand_in.set_fault, 0)
        stand_in.set_fault(700)
        self.assertEqual(self.refuses(gantry.CudaError, "", gantry.synchronize).cuda_code, 700)
        self.assertIn("illegal memory access", gantry.explain())

    def test_the_command_names_the_folders_of_the_library(self):
        self.assertEqual(output_of("--include-dir"), gantry.get_include())
        self.assertEqual(Path(output_of("--cmake-dir")).name, "gantry")

    @unittest.skipUnless(importlib.util.find_spec("triton"), "needs Triton")
    def test_the_command_runs_a_script_with_its_arguments(self):
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "train.py")
            script.write_text("import sys; print(*sys.argv[1:])")
            self.assertEqual(output_of("run", "--debug", "log", script, "-n", "1"), "-n 1")

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_an_operator_of_pytorch_returns_the_output(self):
        import torch

        operator = gantry.torch.custom_op("compatibility::scale", scale)
        self.assertEqual(operator(torch.empty(8, device="meta"), 0.5).shape, (8,))


if __name__ == "__main__":
    unittest.main()

"""Each mistake in a file or a declaration raises one clear error. No driver is needed, or used."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypeVar

import gantry_cuda as gantry
from support import Case

OPS, PTX, NORM = (os.environ[name] for name in ("OPS_LIBRARY", "OPS_PTX", "NORM_LIBRARY"))
AXPY = "y: InOut[f32], x: In[f32], a: f32, n: i32"


class Packed(ctypes.Structure):
    _pack_, _layout_ = 1, "ms"
    _fields_ = (("tag", ctypes.c_char), ("value", ctypes.c_int))


def bind(source, name, parameters, result="None", **options):
    scope = {**vars(gantry), "Packed": Packed, "Free": TypeVar("Free")}
    scope["Real"] = TypeVar("Real", gantry.f16, gantry.f32)
    exec(f"from __future__ import annotations\ndef f({parameters}) -> {result}: ...", scope)
    return gantry.load(source).bind(name, **options)(scope["f"])


class Declarations(Case):
    def refuses(self, words, *arguments, **options):
        with self.subTest(words), self.refused(gantry.SignatureError, words):
            bind(*arguments, **options)

    def test_stale_ones(self):
        self.refuses("has 3 parameters, but the code takes 4", PTX, "axpy", AXPY[:-8])
        self.refuses("argument 4 'n' is declared as long", PTX, "axpy", AXPY.replace("i32", "i64"))
        self.refuses("argument 3 'a' is declared as int", PTX, "axpy", AXPY.replace("a: f", "a: i"))
        self.refuses("but the code takes", PTX, "scale", AXPY.replace("[f32]", "[f64]"))
        self.refuses('add passed_as("float*")', PTX, "scale<float>", AXPY.replace("InOut", "In"))
        self.refuses("near names: axpy", PTX, "axpz", AXPY)
        self.refuses("is a kernel, which returns None", PTX, "axpy", AXPY, "CudaResult")

    def test_a_bare_c_symbol_must_be_accepted_as_unverified(self):
        parameters = f"{AXPY}, stream: Stream"
        self.refuses("pass unverified=True", OPS, "launch_axpy", parameters, "CudaResult")
        self.assertTrue(callable(bind(OPS, "launch_axpy", parameters, unverified=True)))
        self.refuses("has no grid", OPS, "launch_axpy", parameters, unverified=True, grid=1)

    def test_bad_extents(self):
        for shape, words in [
            ("n +", "argument 1 'y' with \"n +\" has a bad extent"),
            ("n ** 2", "has a bad extent"),
            ("cdiv(n, 2", "has a bad extent"),
            ("n,, 2", "has a bad extent"),
            ("n\\0", "has a bad extent"),
            ("m", "appears nowhere else"),
            ("a", "no integer"),
            (", ".join("n" * 9), "at most 8"),
            ("(" * 20 + "n" + ")" * 20, "nested"),
        ]:
            self.refuses(words, PTX, "axpy", AXPY.replace("InOut[f32]", f'InOut[f32, "{shape}"]'))
        self.refuses('grid="cdiv(n)" has a bad extent', PTX, "axpy", AXPY, grid="cdiv(n)")
        self.refuses("one to three extents", PTX, "axpy", AXPY, block=(1, 1, 1, 1))
        self.refuses('expects="n" needs comparisons', PTX, "axpy", AXPY, expects="n")

    def test_bad_annotations(self):
        for parameters, words in [
            ("n", "argument 1 'n' has no annotation"),
            ("n: int", "write one such as i32"),
            ("n: list", "needs one of gantry's"),
            ("n: i33", "name 'i33' is not defined"),
            ("n: void", "only the elements of a tensor"),
            ("*n: i32", "stands for many"),
            ("n: i32 | None", "applies only to tensors"),
            ("x: In[f32, aligned(3)]", "no power of two"),
            ("x: In[f32, multiple_of(2)]", "applies only to integers"),
            ("x: In[f32, 2, strides(1, 1)]", "same rank"),
            ("x: In[f32, passed_as('half*')]", "'half*', which gantry does not know"),
            ("x: In[f32, passed_as('int')]", "another size"),
            ("x: In[Free]", "lists no types"),
            ("x: Real", "no tensor has"),
            ("x: Packed", "packed"),
            ("n: i8 = 200", "does not fit"),
            ("n: i32 = 'one'", "needs an int (as its default)"),
            ("x: In[f32] = 0", "only default is None"),
            ("a: Stream, b: Stream", "one Stream"),
        ]:
            self.refuses(words, OPS, "negated", parameters, unverified=True)
        self.refuses("a result is None", OPS, "negated", "", "In[f32]", unverified=True)

    def test_aitemplates_prototype(self):
        tensor = "[f16, 'n, h, w, 1024', passed_as('void*')]"
        row = "In[f16, 1024, passed_as('void*')]"
        size = "HostIn[i64, passed_as('long*')]"
        parameters = f"""y: Out{tensor}, x: In{tensor}, gamma: {row}, beta: {row}, n: i32,
            h: {size}, w: {size}, out_h: HostOut[i64], out_w: HostOut[i64], eps: f32, limit: i32,
            workspace: InOut[void, nbytes('256*n')], stream: Stream"""
        self.assertTrue(callable(bind(NORM, "groupnorm_0", parameters, "CudaResult")))
        self.refuses("'eps'", NORM, "groupnorm_0", parameters.replace("f32", "f64"), "CudaResult")


class Files(Case):
    def test_bad_ones(self):
        with tempfile.TemporaryDirectory() as folder:
            for contents, words in [
                (b"", "is empty"),
                (b"hello", "is not a cubin"),
                (Path(OPS).read_bytes()[:4000], "truncated"),
            ]:
                Path(folder, "bad.so").write_bytes(contents)
                with self.refused(OSError, "bad.so", words):
                    gantry.load(Path(folder, "bad.so"))
            with self.refused(OSError, "holds no Triton kernel"):
                gantry.load(folder)
            with self.assertRaises(FileNotFoundError):
                gantry.load(Path(folder, "absent.cubin"))
        with self.refused(ValueError, "pass its .encode()"):
            gantry.load(Path(PTX).read_text())
        with self.refused(TypeError, "takes a path"):
            gantry.load(None)

    def test_a_bare_name_is_a_file_here_and_no_framework_is_imported(self):
        script = f"""import sys, gantry_cuda
assert callable(gantry_cuda.load({Path(OPS).name!r}).repeat_rows)
assert not {{"torch", "numpy", "triton"}} & set(sys.modules)"""
        subprocess.run([sys.executable, "-c", script], cwd=Path(OPS).parent, check=True)

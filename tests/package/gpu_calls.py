"""Real launches of the package's functions, on each framework's tensors."""

import contextlib
import gc
import importlib.util
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

import gantry_cuda as gantry
from gantry_cuda import In, InOut, f32, i32
from on_gpu_ops import OPS, PTX, axpy, row_stats, scale, torch
from support import Case, main_on_gpu

README = Path(__file__).resolve().parents[2] / "README.md"


def needs(package):
    return unittest.skipUnless(importlib.util.find_spec(package), f"needs {package}")


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


class Readme(Case):
    def test_its_example_matches_torch_and_refuses_mistakes(self):
        code = re.search(r"```python\n(.*?)```", README.read_text(), re.DOTALL)[1]
        self.assertLessEqual(len([line for line in code.splitlines() if line]), 8)
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "group_norm.so").symlink_to(os.environ["NORM_LIBRARY"])
            self.addCleanup(os.chdir, os.getcwd())
            os.chdir(folder)
            exec(code, names := {"__name__": "readme"})
        x, y, group_norm = names["x"], names["y"], names["group_norm"]
        rest = {"gamma": names["gamma"], "beta": names["beta"]}
        nchw = x.permute(0, 3, 1, 2)
        expected = torch.nn.functional.group_norm(
            nchw.float(), 32, *(w.float() for w in rest.values())
        )
        error = (y.permute(0, 3, 1, 2) - expected).abs().max().item()
        print(f"within {error:.4f} of torch's group_norm")
        self.assertLess(error, 0.01)

        for kind, words, wrong in [
            (TypeError, "not its address", x.data_ptr()),
            (TypeError, "has dtype float32, but needs float16", x.float()),
            (ValueError, "has shape (4, 1024, 14, 14), but needs (n, 14, 14", nchw.contiguous()),
            (ValueError, "needs dense strides", nchw.contiguous().permute(0, 2, 3, 1)),
            (ValueError, "is on the CPU", x.cpu()),
        ]:
            with self.refused(kind, "'x'", words):
                group_norm(x=wrong, **rest)


class Torch(Case):
    def test_undeclared_functions_and_kernels(self):
        matrix, row = torch.zeros(3, 2, device="cuda"), torch.tensor([1.0, 2.0], device="cuda")
        gantry.load(OPS).repeat_rows(matrix, row, 3, 2)
        self.assertEqual(matrix.tolist(), [[1, 2]] * 3)
        for source in (OPS, PTX):
            for x in (row, row.half()):
                y = torch.zeros_like(x)
                gantry.load(source).scale(y, x, 3, 2, grid=1, block=2)
                self.assertEqual(y.tolist(), [3, 6])

    def test_a_triton_entry(self):
        if torch.cuda.get_device_capability() != (9, 0):
            self.skipTest("the entry is for sm_90")
        entry = gantry.load(README.with_name("tests") / "fixtures/triton/3.6.0/negate")
        x, y = (torch.randn(64, device="cuda").half() for _ in range(2))
        entry.negate(x, y, 64, grid=1)
        self.assertTrue(torch.equal(y, -x))

    def test_outputs_scratch_and_strides(self):
        x = torch.randn(5, 40, device="cuda")[:, 3:20]
        for rows in (x, x[:1], x[:0]):
            sums, largest = row_stats(x=rows)
            torch.testing.assert_close(sums, rows.sum(1))
            torch.testing.assert_close(largest, rows.argmax(1).int())

    def test_an_output_is_new_and_dense_whatever_the_input(self):
        weight = torch.nn.Parameter(torch.ones(8, device="cuda"))
        for x in (weight, weight.detach()[:1], weight.detach()[:0]):
            y = scale(x=x)
            self.assertEqual((type(y), y.requires_grad), (torch.Tensor, False))
            self.assertTrue(y.is_contiguous() and torch.equal(y, 2 * x))

    def test_a_given_output_is_marked_as_written(self):
        x, weight = torch.ones(8, device="cuda"), torch.ones(8, device="cuda", requires_grad=True)
        loss = (weight * x).sum()
        axpy(x, weight)
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            loss.backward()

    def test_an_output_belongs_to_the_stream_that_the_call_names(self):
        x, side = torch.ones(8, device="cuda"), torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        y = scale(x=x, stream=side)
        side.synchronize()
        self.assertEqual((y.tolist(), torch.cuda.current_stream().cuda_stream), ([2] * 8, 0))
        segments = torch.cuda.memory_snapshot()
        homes = [s for s in segments if 0 <= y.data_ptr() - s["address"] < s["total_size"]]
        self.assertEqual([home["stream"] for home in homes], [side.cuda_stream])

    def test_the_mode_bounds_holds_a_kernel_to_its_declaration(self):
        def with_slack(size):
            @gantry.load(PTX).bind("axpy", grid=1, block=32)
            def call(y: InOut[f32, "n"], x: In[f32, "8", gantry.slack(size)], a: f32, n: i32): ...

            return call

        y, x = torch.zeros(9, device="cuda"), torch.ones(9, device="cuda")[:8]
        gantry.set_debug("bounds")
        self.addCleanup(gantry.set_debug, "")
        with_slack(4)(y, x, 1)
        self.assertEqual(y.tolist(), [1] * 9)
        short, words = with_slack(0), "read element 8 of argument 2 'x', which holds 8"
        with self.refused(gantry.CudaError, words, "gpu_calls.py:"):
            short(y, x, 1)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            short(y, x, 1)
        graph.replay()
        with self.refused(gantry.CudaError, words):
            gantry.synchronize()

    @unittest.skipIf(
        os.environ.get("GANTRY_COMPUTE_SANITIZER", "0") != "0",
        "Python's heap grows with each launch under compute-sanitizer",
    )
    def test_a_million_calls_leak_nothing(self):
        x, wrong = torch.ones(8, device="cuda"), torch.ones(2, 4, device="cuda")

        def run(rounds):
            for _ in range(rounds):
                for _ in range(99):
                    scale(x=x)
                with contextlib.suppress(ValueError):
                    scale(x=wrong)
            gc.collect()
            exact = torch.cuda.memory_allocated(), sys.getrefcount(x), sys.getrefcount(wrong)
            return exact, sys.getallocatedblocks(), resident_bytes()

        before, after = run(500), run(10_000)
        self.assertEqual(after[0], before[0])
        self.assertLess(after[1] - before[1], 1000)
        self.assertLess(after[2] - before[2], 1_000_000)


class Others(Case):
    @needs("cupy")
    def test_cupy(self):
        import cupy

        x = cupy.arange(12, dtype="float32").reshape(3, 4)
        for stream in (None, cupy.cuda.Stream()):
            sums, largest = row_stats(x=x, stream=stream)
            self.assertEqual((sums.tolist(), largest.tolist()), ([6, 22, 38], [3, 3, 3]))
        self.assertEqual(scale(x=x[0].astype("float16")).dtype, cupy.float16)

    @needs("numba")
    def test_numba(self):
        import numpy
        from numba import cuda

        for stream in (0, cuda.stream()):
            x = cuda.to_device(numpy.arange(4, dtype="float32"), stream)
            self.assertEqual(scale(x=x).copy_to_host(stream=stream).tolist(), [0, 2, 4, 6])

    def test_the_stream_of_an_array_interface_is_waited_for(self):
        y, x, side = (
            torch.zeros(8, device="cuda"),
            torch.zeros(8, device="cuda"),
            torch.cuda.Stream(),
        )
        axpy(y, x)
        x += 0  # Loading a kernel would wait for all streams.
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(50_000_000)
            x += 1
        interface = x.__cuda_array_interface__ | {"stream": side.cuda_stream}
        axpy(y, type("Array", (), {"__cuda_array_interface__": interface})())
        self.assertEqual(y.tolist(), [2] * 8)


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())

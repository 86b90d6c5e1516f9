"""Real launches on the tensors of frameworks without the exchange table, alone and mixed."""

import os
import time

import cupy
import numpy
import on_gpu as ops
import torch
from support import Case, main_on_gpu

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


def ones(length=8):
    return cupy.ones(length, cupy.float32)


def axpy(y, x, **options):
    ops.axpy(y, x, 2.0, 8, grid=1, block=8, **options)


class CuPy(Case):
    def test_the_current_stream_is_the_default(self):
        self.assertEqual(ops.stream_of(ones(), None), 0)
        for side in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.ptds):
            with side:
                self.assertEqual(ops.stream_of(ones(), None), side.ptr)

    def test_named_streams(self):
        side = cupy.cuda.Stream()
        self.assertEqual(ops.stream_of(ones(), None, stream=side), side.ptr)
        self.assertEqual(ops.stream_of(torch.ones(1, device="cuda"), None, stream=side), side.ptr)
        with self.refused(TypeError, "stream is of type Event"):
            ops.stream_of(ones(), None, stream=cupy.cuda.Event())

    def test_capture(self):
        y, x = ones(), ones()
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True) as side:
            side.begin_capture()
            axpy(y, x)
            graph = side.end_capture()
            graph.launch()
            graph.launch()
            self.assertEqual(y.tolist(), [5] * 8)

    def test_a_cupy_array_in_a_torch_graph(self):
        y, x = torch.ones(8, device="cuda"), ones()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            axpy(y, x)
        graph.replay()
        self.assertEqual(y.tolist(), [3] * 8)

    def test_a_second_framework_is_waited_for(self):
        y, x = torch.ones(8, device="cuda"), ones()
        with torch.cuda.stream(own := torch.cuda.Stream()):
            self.assertEqual(ops.stream_of(x, y), own.cuda_stream)
        x.fill(1)
        torch.cuda.synchronize()
        with cupy.cuda.Stream(non_blocking=True) as side, torch.cuda.stream(torch.cuda.Stream()):
            with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
                torch.cuda._sleep(100_000_000)
            x.fill(10)
            axpy(y, x)
            self.assertEqual(y.tolist(), [21] * 8)

    def test_a_full_queue_does_not_starve_a_callback_of_the_gil(self):
        y, x = ones(), ones()
        with cupy.cuda.Stream() as side:
            side.launch_host_func(time.sleep, 0.2)
            for _ in range(5000):
                axpy(y, x)
            self.assertEqual(y.tolist(), [10001] * 8)

    def test_managed_memory(self):
        y = cupy.ndarray(8, cupy.float32, cupy.cuda.malloc_managed(32))
        y.fill(1)
        axpy(y, ones())
        self.assertEqual(y.tolist(), [3] * 8)

    def test_refusals(self):
        beyond = cupy.lib.stride_tricks.as_strided(ones(), (1 << 34,), (4,))
        with self.refused(ValueError, "its allocation ends after"):
            ops.stream_of(beyond, None)
        with self.refused(ValueError, "strides (-1)"):
            axpy(ones(), ones()[::-1])
        with self.refused(TypeError, "has dtype float64"):
            axpy(ones(), cupy.ones(8))


class NumPy(Case):
    def test_an_array_is_on_the_cpu(self):
        with self.refused(ValueError, "'x' is on the CPU"):
            axpy(ones(), numpy.ones(8, numpy.float32))

    def test_scalars(self):
        y = ones()
        ops.axpy(y, ones(), numpy.float16(2), numpy.int64(8), grid=numpy.uint8(1), block=8)
        ops.axpy(y, ones(), numpy.int32(2), 8, grid=1, block=8, dependent=numpy.False_)
        self.assertEqual(y.tolist(), [5] * 8)
        for wrong in (numpy.float64(8), numpy.True_, numpy.array([8])):
            with self.refused(TypeError, "but needs an int"):
                ops.axpy(y, ones(), 2.0, wrong, grid=1, block=8)


class Jax(Case):
    def one_to_eight(self):
        try:
            import jax

            return jax.device_put(numpy.arange(8, dtype=numpy.float32), jax.devices("gpu")[0]) + 1
        except (ImportError, RuntimeError):
            self.skipTest("needs JAX for CUDA")

    def test_an_array_in_a_torch_graph(self):
        y, x = torch.ones(8, device="cuda"), self.one_to_eight()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            axpy(y, x)
        graph.replay()
        graph.replay()
        self.assertEqual(y.tolist(), [5 + 4 * i for i in range(8)])

    def test_arrays_are_inputs_only(self):
        x = self.one_to_eight()
        for side in (cupy.cuda.Stream.null, cupy.cuda.Stream()):
            with side:
                y = ones()
                axpy(y, x)
                self.assertEqual(y.tolist(), [3 + 2 * i for i in range(8)])
        self.assertEqual(ops.stream_of(x, None), 0)
        with self.refused(ValueError, "'y' is read-only"):
            axpy(x, x)


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())

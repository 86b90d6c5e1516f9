"""The example's operator as the CUDA provider calls it: test_cuda_provider.py STAND_IN OPERATOR

The CPU provider never touches a bound tensor, so device memory can be bound as if it were its own.
"""

import ctypes
import sys
import unittest

import cupy
import numpy as np
from cupy.testing import assert_array_equal
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from sessions import main, session

operator, stand_in = sys.argv.pop(), sys.argv.pop()


def negate_on(stream):
    ctypes.CDLL(stand_in).stand_in_for(operator.encode(), ctypes.c_void_p(stream.ptr))
    return session(stand_in, "(float16[n] x) => (float16[n] y) { y = example.Negate(x) }")


def run(model, x, y):
    binding = model.io_binding()
    binding.bind_input("x", "cpu", 0, np.float16, x.shape, x.data.ptr)
    binding.bind_output("y", "cpu", 0, np.float16, y.shape, y.data.ptr)
    model.run_with_iobinding(binding)


def vectors(n):
    x = np.random.default_rng(n).standard_normal(n).astype(np.float16)
    pair = cupy.asarray(x), cupy.asarray(np.zeros_like(x))
    cupy.cuda.Device().synchronize()
    return pair


class CudaProvider(unittest.TestCase):
    def test_results_on_a_stream_and_on_the_null_one(self):
        for stream in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.null):
            model = negate_on(stream)
            self.assertEqual(model.run(None, {"x": np.zeros(0, np.float16)})[0].shape, (0,))
            for n in (256, 100_003):
                x, y = vectors(n)
                run(model, x, y)
                stream.synchronize()
                assert_array_equal(y, -x.get())

    def test_a_run_only_enqueues_on_the_providers_stream(self):
        # A wait or an allocation would break the capture, and another stream would escape it.
        stream = cupy.cuda.Stream(non_blocking=True)
        model = negate_on(stream)
        x, y = vectors(100_003)
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        run(model, x, y)
        graph = stream.end_capture()
        cupy.cuda.Device().synchronize()
        self.assertFalse(y.get().any())
        graph.launch(stream)
        stream.synchronize()
        assert_array_equal(y, -x.get())

    def test_a_misaligned_tensor_is_refused(self):
        x, y = vectors(257)
        with self.assertRaisesRegex(RuntimeError, "gantry: negate: argument 2 'dst'.*16"):
            run(negate_on(cupy.cuda.Stream.null), x[:256], y[1:])
        self.assertFalse(y.get().any())

    def test_host_memory_is_refused(self):
        runtime = cupy.cuda.runtime
        if runtime.deviceGetAttribute(runtime.cudaDevAttrPageableMemoryAccess, 0):
            self.skipTest("this GPU reads pageable memory")
        with self.assertRaisesRegex(InvalidArgument, "gantry: negate: argument 1 'src'"):
            negate_on(cupy.cuda.Stream.null).run(None, {"x": np.ones(256, np.float16)})


if __name__ == "__main__":
    main()

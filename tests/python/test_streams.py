"""Which stream and device a call runs on, and what producers are told."""

import sys
import types
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import stand_in as ops
from producers import CUDA_HOST, ONE, StandInCase, Stream, WithMethod, WithOldMethod, WithTable

TorchTensor = type("Tensor", (WithMethod,), {"__module__": "torch"})
CuPyArray = type("ndarray", (WithMethod,), {"__module__": "cupy"})


def foreign(module, **members):
    return type("Stream", (), {"__module__": module, **members})()


class Streams(StandInCase):
    def setUp(self):
        super().setUp()
        self.current = [Stream(0).handle, Stream(1).handle]
        for device in (0, 1):
            ops.set_current_stream(device, self.current[device])

    def test_the_tables_current_stream_on_the_tensors_device(self):
        for device in (0, 1):
            x = WithTable(8, device_id=device)
            ops.axpy(x, x, 1, 8, **ONE)
            seen = self.launched()
            self.assertEqual((seen.stream, seen.device), (self.current[device], device))
            self.assertEqual(ops.stream_of(None, x), self.current[device])

    def test_pinned_memory_does_not_choose_the_device(self):
        pinned = WithTable(8, device_type=CUDA_HOST, pinned=True)
        self.assertEqual(ops.stream_of(pinned, WithTable(8, device_id=1)), self.current[1])
        self.assertEqual(ops.stream_of(pinned, None), self.current[0])

    def test_a_default_stream_is_that_of_the_tensors_device(self):
        ops.set_current_stream(1, 0)

        def launch(route):
            x = route(8, device_id=1)
            ops.axpy(x, x, 1, 8, **ONE)
            return self.launched().stream, self.launched().device, ops.current_device()

        for route in (WithTable, WithMethod):
            self.assertEqual(launch(route), (0, 1, 0))
            with ThreadPoolExecutor(1) as fresh:
                self.assertEqual(fresh.submit(launch, route).result(), (0, 1, -1))

    def test_frameworks_without_a_table(self):
        def stream(device):
            handle = self.current[device]
            return types.SimpleNamespace(cuda_stream=handle, ptr=handle)

        modules = {
            "torch.cuda": types.SimpleNamespace(current_stream=stream),
            "cupy.cuda": types.SimpleNamespace(get_current_stream=stream),
        }
        with mock.patch.dict(sys.modules, modules):
            for route in (TorchTensor, type("Derived", (CuPyArray,), {})):
                x, other = route(8, device_id=1), route(8, device_id=1)
                self.assertEqual(ops.stream_of(x, other), self.current[1])
                self.assertEqual((x.told, other.told), (-1, -1))
            x, other = TorchTensor(8), CuPyArray(8)
            ops.stream_of(x, other)
            self.assertEqual((x.told, other.told), (-1, self.current[0]))

    def test_a_table_leads_wherever_it_stands(self):
        first = CuPyArray(8)
        self.assertEqual((ops.stream_of(first, WithTable(8)), first.told), (self.current[0],) * 2)

    def test_any_other_producer_is_told_the_stream(self):
        named = Stream()
        for x in (WithMethod(8), WithOldMethod(8)):
            self.assertEqual((ops.stream_of(x, None), x.told), (0, 1))
            self.assertEqual((ops.stream_of(x, WithTable(8)), x.told), (self.current[0],) * 2)
            self.assertEqual((ops.stream_of(x, None, stream=named), x.told), (named.handle,) * 2)
            ops.stream_of(x, None, stream=Stream(capturing=True))
            self.assertEqual(x.told, -1)

    def test_jax_is_told_no_stream_under_capture(self):
        x, named = type("Array", (WithMethod,), {"__module__": "jaxlib._jax"})(8), Stream()
        self.assertEqual((ops.stream_of(x, None, stream=named), x.told), (named.handle,) * 2)
        ops.stream_of(x, None, stream=Stream(capturing=True))
        self.assertIsNone(x.told)

    def test_without_tensors_it_is_the_legacy_stream(self):
        self.assertEqual(ops.stream_of(None, None), 0)

    def test_named_streams(self):
        handle, x = Stream().handle, WithTable(8)
        for given in [
            foreign("any", __cuda_stream__=lambda self: (0, handle)),
            foreign("any", __cuda_stream__=(0, handle)),
            foreign("torch.cuda.streams", cuda_stream=handle),
            foreign("cupy.cuda.stream", ptr=handle, wait_event=None),
        ]:
            ops.axpy(x, x, 1, 8, stream=given, **ONE)
            self.assertEqual(self.launched().stream, handle)
        self.assertEqual(ops.stream_of(x, None, stream=None), self.current[0])

    def test_what_is_no_stream(self):
        x = WithTable(8)
        for kind, words, given in [
            (TypeError, "stream is of type int", self.current[0]),
            (TypeError, "stream is of type int", 0),
            (TypeError, "needs a torch or CuPy stream", foreign("cupy.cuda.memory", ptr=x.data)),
            (TypeError, "not (0, handle)", foreign("any", __cuda_stream__=lambda self: (1, 0))),
            (TypeError, "not (0, handle)", foreign("any", __cuda_stream__=lambda self: 0)),
            (ValueError, "no address", foreign("any", __cuda_stream__=lambda self: (0, -5))),
            (ValueError, "division", foreign("any", __cuda_stream__=lambda self: 1 / 0)),
            (ValueError, "is on device 0, but the stream is on device 1", Stream(1)),
        ]:
            self.refuses(kind, words, ops.axpy, x, x, 1, 8, stream=given, **ONE)

    def test_threads_keep_their_own_streams(self):
        def work(task):
            x, handle = task
            ops.set_current_stream(0, handle)
            return {ops.stream_of(x, x) for _ in range(500)}

        x, handles = WithTable(8), [Stream().handle for _ in range(4)]
        with ThreadPoolExecutor(4) as pool:
            seen = list(pool.map(work, [(x, handle) for handle in handles]))
        self.assertEqual(seen, [{handle} for handle in handles])

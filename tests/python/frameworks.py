"""Stand-ins for the frameworks that can allocate. Importing this replaces PyTorch and Numba."""

import contextlib
import sys
import types

import producers as made
import stand_in as ops

allocations = []  # of each: its shape, its dtype, and the stream that was made current for it
current = [None]


class Tensor(made.WithTable):
    __module__ = "torch"

    def __init__(self, *shape, dtype="float32", **fields):
        super().__init__(*shape, dtype=dtype, **fields)
        self.dtype = dtype

    def new_empty(self, shape, dtype=None):
        allocations.append((shape, dtype or self.dtype, current[-1]))
        if sum(shape) > 10**6:
            raise MemoryError("out of memory")
        return Tensor(*shape, dtype=dtype or self.dtype, device_id=self.device_id)


class TorchStream(made.Stream):
    __module__ = "torch"


@contextlib.contextmanager
def on_stream(stream):
    current.append(stream)
    yield
    current.pop()


class Array:
    """Has only `__cuda_array_interface__`."""

    __module__ = "numba.cuda"

    def __init__(self, *shape, dtype="float32", on=None, room=None, **changes):
        self.data = made.Tensor(*shape, dtype=dtype, room=room).data
        self.shape, self.stream = shape, on
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": f"<{dtype[0]}{made.DTYPES[dtype][1] // 8}",
            "data": (self.data, False),
            "stream": on and on.handle,
        } | changes


module = types.SimpleNamespace
sys.modules["torch"] = module(**{name: name for name in made.DTYPES})
sys.modules["torch.cuda"] = module(stream=on_stream)
sys.modules["numba"] = module()
sys.modules["numba.cuda"] = module(
    device_array=lambda shape, dtype, stream: Array(*shape, dtype=dtype, on=stream)
)


class FrameworkCase(made.StandInCase):
    def setUp(self):
        super().setUp()
        allocations.clear()
        ops.take_waits()

    def call(self, layout, function, *arguments, **options):
        """What the function returns, and what the kernel gets."""
        results = []
        got = self.received(layout, lambda: results.append(function(*arguments, **options)))
        return results[0], got

"""Tensors by each of DLPack's routes, in the stand-in driver's memory."""

import math
import struct
import types

import stand_in as ops
from support import Case

DTYPES = {"int32": (0, 32), "uint8": (1, 8), "float16": (2, 16), "float32": (2, 32)}
DTYPES |= {"float64": (2, 64), "bfloat16": (4, 16), "complex64": (5, 64), "float4": (17, 4)}
CPU, CUDA, CUDA_HOST, ROCM, MANAGED = 1, 2, 3, 10, 13
READ_ONLY, COPIED, PADDED = 1, 2, 4
ONE = {"grid": 1, "block": 32}


class Tensor(ops.Produced):
    def __init__(self, *shape, dtype="float32", room=None, pinned=False, **fields):
        super().__init__()
        self.shape = shape
        self.code, self.bits = DTYPES[dtype]
        size = math.prod(shape) * self.bits // 8 if room is None else room
        self.data = ops.allocate(size, fields.get("device_id", 0), pinned) if size else 0
        for name, value in fields.items():
            setattr(self, name, value)


class WithTable(Tensor):
    __dlpack_c_exchange_api__ = ops.full_table

    def __dlpack__(self, **options):
        raise AssertionError("the slow route was taken")


class WithOwningTable(WithTable):
    __dlpack_c_exchange_api__ = ops.owning_table


class WithChainedTable(WithTable):
    __dlpack_c_exchange_api__ = ops.chained_table


class WithMethod(Tensor):
    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if self.is_broken:
            raise BufferError("it is sparse")
        if self.device_type in (CPU, CUDA_HOST) and stream is not None:
            raise RuntimeError("host memory has no stream")
        self.told = stream
        return self.versioned() if max_version else self.unversioned()

    def __dlpack_device__(self):
        return self.device_type, self.device_id


class WithFutureTable(WithMethod):
    __dlpack_c_exchange_api__ = ops.future_table


class WithOldMethod(WithMethod):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


VERSIONED = [WithTable, WithOwningTable, WithChainedTable, WithMethod, WithFutureTable]
ROUTES = [*VERSIONED, WithOldMethod]


class Stream:
    def __init__(self, device=0, capturing=False):
        self.handle = ops.new_stream(device, capturing)

    def __cuda_stream__(self):
        return 0, self.handle


class StandInCase(Case):
    def setUp(self):
        ops.watch([])
        ops.forget()

    def tearDown(self):
        self.assertEqual(ops.live_exports(), 0)

    def received(self, layout, function, *arguments, **options):
        """What the kernel gets, given a `struct` code for each of its parameters."""
        ops.watch([struct.calcsize(f"<{code}") for code in layout.split()])
        self.assertIsNone(function(*arguments, **options))
        ops.watch([])
        return struct.unpack(f"<{layout}", ops.received())

    def refuses(self, kind, words, function, *arguments, **options):
        """Also that nothing is launched, and nothing stays borrowed."""
        ops.forget()
        with self.refused(kind, words) as caught:
            function(*arguments, **options)
        self.assertEqual((ops.forget(), ops.live_exports()), (0, 0))
        return caught.exception

    def launched(self):
        return types.SimpleNamespace(**ops.last_launch())

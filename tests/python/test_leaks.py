"""A million calls, by every route and with failures at every stage, leave nothing behind."""

import contextlib
import ctypes
import gc
import sys

import producers as made
import stand_in as ops
from producers import ONE, StandInCase, Stream, WithMethod, WithOwningTable, WithTable


class Leaks(StandInCase):
    def test_a_million_calls(self):
        fast, owned, slow, old = (
            route(1000) for route in (WithTable, WithOwningTable, WithMethod, made.WithOldMethod)
        )
        number, length, huge, stream = float("2.5"), int("1000"), 2**70, Stream()
        cell, grid = ctypes.c_int64(), [1, 1]
        doubles, short = WithMethod(1000, dtype="float64"), WithMethod(999)
        fixed, broken = WithTable(1000, flags=made.READ_ONLY), WithTable(1000, is_broken=True)
        empty = {"grid": 0, "block": 1}
        good = [
            lambda: ops.axpy(fast, owned, number, length, grid=grid, block=32),
            lambda: ops.axpy(y=slow, x=fast, a=length, n=length, stream=stream, **empty),
            lambda: ops.scale_size(length, cell, None, fast),
            lambda: ops.stream_of(slow, None),
        ]
        rare = [
            (None, lambda: ops.stream_of(old, None)),
            (TypeError, lambda: ops.axpy(owned, doubles, number, length, **ONE)),
            (TypeError, lambda: ops.axpy(owned, length, number, length, **ONE)),
            (TypeError, lambda: ops.axpy(fast, fast, number, length, unknown=grid)),
            (TypeError, lambda: ops.stream_of(fast, None, stream=length)),
            (TypeError, lambda: ops.scale_size(cell, cell, None, None)),
            (ValueError, lambda: ops.axpy(slow, short, number, length, **ONE)),
            (ValueError, lambda: ops.axpy(fixed, slow, number, length, **ONE)),
            (ValueError, lambda: ops.axpy(owned, broken, number, length, **ONE)),
            (ValueError, lambda: ops.axpy(owned, owned, number, huge, **ONE)),
            (ops.CudaError, lambda: ops.misbehave(2)),
        ]
        for kind, call in rare:
            with self.assertRaises(kind) if kind else contextlib.nullcontext():
                call()

        def run(rounds):
            for _ in range(rounds):
                for call in good * 25:
                    call()
                for kind, call in rare:
                    with contextlib.suppress(kind or ()):
                        call()
                ops.forget()
            gc.collect()
            return rounds * (25 * len(good) + len(rare))

        watched = [fast, owned, slow, old, doubles, short, fixed, broken, number, length, huge]
        watched += [stream, cell, grid, WithTable, WithMethod, ops.CudaError, ops.axpy]

        def usage():
            counts = [sys.getrefcount(each) for each in watched]
            return counts, sys.getrefcount(None), sys.getallocatedblocks(), ops.heap_bytes()

        run(100)
        counts, *before = usage()
        self.assertGreaterEqual(run(9010), 1_000_000)
        counts_after, *after = usage()
        self.assertEqual(counts_after, counts)
        # The rarest call ran 9010 times, so even one byte or reference from each would show.
        for grown in map(int.__sub__, after, before):
            self.assertLess(abs(grown), 4500)

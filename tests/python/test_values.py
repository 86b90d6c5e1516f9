"""Numbers, structs, host pointers and results."""

import array
import ctypes
import fractions
import math
import struct

import stand_in as ops
from producers import ONE, StandInCase, WithTable


class Index:
    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


class OneElement(WithTable):
    def __index__(self):
        raise AssertionError("this would wait for the GPU")

    __float__ = __index__


class Affine(ctypes.Structure):
    _fields_ = (("scale", ctypes.c_float), ("shift", ctypes.c_int))


class Numbers(StandInCase):
    def test_integers_to_their_limits(self):
        lowest, highest = (-128, 0, -(2**63), 0), (127, 2**32 - 1, 2**63 - 1, 2**64 - 1)
        for limits, step in ((lowest, -1), (highest, 1)):
            self.assertEqual(self.received("b I q Q", ops.integers, *limits, **ONE), limits)
            indices = map(Index, limits)
            self.assertEqual(self.received("b I q Q", ops.integers, *indices, **ONE), limits)
            for place, name in enumerate(("int8_t", "uint32_t", "int64_t", "uint64_t")):
                for distance in (1, 2**64, 10**5000):
                    values = list(limits)
                    values[place] += step * distance
                    self.refuses(ValueError, f"does not fit {name}", ops.integers, *values, **ONE)

    def test_an_integer_is_never_cut_even_for_an_empty_grid(self):
        x = WithTable(4)
        words = "argument 4 'n' is 4294967300, which does not fit int32_t"
        for grid in (0, 1):
            self.refuses(ValueError, words, ops.axpy, x, x, 1, 2**32 + 4, grid=grid, block=1)

    def test_contracts(self):
        x = WithTable(1, dtype="float16")
        self.refuses(ValueError, "must be from 0 to 100", ops.images, x, x, x, x, 102, **ONE)
        self.refuses(ValueError, "must be a multiple of 2", ops.images, x, x, x, x, 3, **ONE)

    def test_what_is_no_integer(self):
        for wrong in (1.0, True, "1", None, OneElement(1), fractions.Fraction(1)):
            self.refuses(TypeError, "but needs an int", ops.integers, 0, wrong, 0, 0, **ONE)

    def test_reals_round_to_the_nearest(self):
        for value in (0.1, -1.0, 3, 1e-7, 65504, math.inf, fractions.Fraction(1, 3)):
            expected = struct.unpack("<efd", struct.pack("<efd", *[value] * 3))
            self.assertEqual(self.received("e f d", ops.reals, *[value] * 3, **ONE), expected)
        got = self.received("e f d", ops.reals, math.nan, 2**100, -(2**100), **ONE)
        self.assertTrue(math.isnan(got[0]))
        self.assertEqual(got[1:], (2.0**100, -(2.0**100)))

    def test_reals_that_overflow(self):
        self.refuses(ValueError, "is 70000, which does not fit half", ops.reals, 7e4, 0, 0, **ONE)
        self.refuses(ValueError, "is 1e+39, which does not fit float", ops.reals, 0, 1e39, 0, **ONE)
        self.refuses(ValueError, "'f64' does not fit double", ops.reals, 0, 0, 10**400, **ONE)

    def test_what_is_no_real(self):
        for wrong in (True, "1", None, 1j, OneElement(1)):
            self.refuses(TypeError, "but needs a float", ops.reals, 0, wrong, 0, **ONE)


class OtherValues(StandInCase):
    def test_bools_enums_and_structs(self):
        packed = struct.pack("fi", 0.5, 7)
        for how, value in (
            (ops.Mode.fused, ops.Affine(0.5, 7)),
            (200, Affine(0.5, 7)),
            (200, packed),
        ):
            got = self.received("? B fi", ops.others, True, how, value, **ONE)
            self.assertEqual(got, (True, 200, 0.5, 7))

    def test_refusals(self):
        good = Affine()
        for kind, words, values in [
            (TypeError, "'flag' is of type int, but needs a bool", (1, 0, good)),
            (ValueError, "'how' is 256, which does not fit uint8_t", (True, 256, good)),
            (TypeError, "'how' is of type str", (True, "fused", good)),
            (TypeError, "'map' is None, but needs the 8 bytes of", (True, 0, None)),
            (TypeError, "'map' is of type int, but needs the 8 bytes of", (True, 0, 1)),
            (TypeError, "'map' is a ctypes pointer", (True, 0, ctypes.pointer(good))),
            (ValueError, "'map' holds 12 bytes, but needs the 8 of", (True, 0, bytes(12))),
            (ValueError, "'map' is not contiguous", (True, 0, memoryview(bytes(16))[::2])),
        ]:
            self.refuses(kind, words, ops.others, *values, **ONE)


class HostFunctions(StandInCase):
    def test_host_pointers(self):
        for size in (4, ctypes.c_int64(4), array.array("q", [4])):
            for both in (Affine(1, 1), ops.Affine(1, 1)):
                doubled = ctypes.c_int64()
                self.assertIsNone(ops.scale_size(size, doubled, both, WithTable(4)))
                self.assertEqual((doubled.value, both.shift), (8, 2))
        doubled = array.array("l", [0])
        ops.scale_size(3, doubled, None, WithTable(3))
        doubled.append(1)  # A buffer that is still borrowed cannot grow.
        self.assertEqual(doubled[0], 6)

    def test_wrong_host_pointers(self):
        good, y = ctypes.c_int64(), WithTable(4)
        for kind, words, values in [
            (ValueError, "'y' has shape (4), but needs (size) with size = 5", (5, good, None)),
            (ValueError, "which does not fit int64_t", (2**63, good, None)),
            (TypeError, "'doubled' is None", (4, None, None)),
            (TypeError, "'size' is of type WithTable", (y, good, None)),
            (TypeError, "'doubled' is of type int, but needs writable host memory", (4, 0, None)),
            (TypeError, "'doubled' holds int32, but needs int64", (4, ctypes.c_int(), None)),
            (TypeError, "'doubled' holds float64, but needs int64", (4, ctypes.c_double(), None)),
            (TypeError, "holds other elements", (4, ctypes.c_int64.__ctype_be__(), None)),
            (ValueError, "'doubled' is read-only", (4, memoryview(bytes(8)).cast("q"), None)),
            (ValueError, "'doubled' holds 0 bytes", (4, array.array("q"), None)),
            (ValueError, "aligned to 8", (4, memoryview(bytearray(9))[1:].cast("q"), None)),
            (TypeError, "'size' is of type list, but needs host memory", ([4], good, None)),
            (TypeError, "'doubled' is a ctypes pointer", (4, ctypes.pointer(good), None)),
            (TypeError, "'both' is a ctypes pointer", (4, good, ctypes.pointer(Affine()))),
            (TypeError, "'both' is a ctypes pointer", (4, good, ctypes.c_void_p(64))),
            (ValueError, "'both' holds 12 bytes", (4, good, bytearray(12))),
        ]:
            self.refuses(kind, words, ops.scale_size, *values, y)
        self.assertEqual(good.value, 0)

    def test_a_handle_goes_out_and_back(self):
        event = ctypes.c_void_p(0x7F0012345678)
        self.assertEqual(ops.same_event(ops.same_event(event)).value, event.value)
        self.refuses(TypeError, "needs the 8 bytes of", ops.same_event, event.value)
        typed = ctypes.cast(event, ctypes.POINTER(Affine))
        self.assertEqual(ops.same_event(typed).value, event.value)

    def test_results(self):
        self.assertEqual(ops.gives_floats().value, 0x7F0000001000)  # Reading it would crash.
        self.assertEqual(ops.gives_bound().shift, 5)
        self.assertIs(ops.gives_mode(), ops.Mode.fused)
        self.assertEqual((ops.gives_status(), ops.gives_half()), (-7, -1.5))
        self.assertEqual(ops.gives_char() % 256, 200)

    def test_the_gil_is_released(self):
        self.assertIs(ops.holds_gil(), False)

    def test_failures_of_the_callee(self):
        self.assertIsNone(ops.misbehave(0))
        raised = self.refuses(ops.CudaError, "misbehave: returned error 2", ops.misbehave, 2)
        self.assertEqual(raised.cuda_code, 2)
        self.assertIsInstance(raised, RuntimeError)
        self.refuses(ops.CudaError, r"threw: bad byte \xff", ops.misbehave, -1)
        self.refuses(TypeError, "no Python type for its result", ops.unknown_result)

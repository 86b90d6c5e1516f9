"""<gantry/onnxruntime.hpp> under the CPU provider: test_onnxruntime.py OPERATORS"""

import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph
from sessions import main, session

library = sys.argv.pop()
CROSSED = "(int32[] a, float[] b) => (float[] p, int32[] q) { p, q = test.Crossed(a, b) }"


class Operators(unittest.TestCase):
    def test_every_element_type_and_rank_goes_to_the_device_and_back(self):
        types = ["bool", "float16", "float", "double"]
        types += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        x, y = (", ".join(f"{t}[] {side}{t}" for t in types) for side in "xy")
        xs, ys = (", ".join(side + t for t in types) for side in "xy")
        model = session(library, f"({x}) => ({y}) {{ {ys} = test.Identities({xs}) }}")
        for shape in [(), (0, 3), (1001,), (2, 1, 2, 1, 2, 1, 2, 1, 3)]:
            values = np.random.default_rng(1).integers(0, 100, shape)
            given = {"x" + t: np.array(values, "float32" if t == "float" else t) for t in types}
            for got, wanted in zip(model.run(None, given), given.values(), strict=True):
                assert_array_equal(got, wanted, strict=True)

    def test_bfloat16(self):
        nodes = "p = Cast<to = 16>(x) q = test.Brain(p) y = Cast<to = 1>(q)"
        model = session(library, f"(float[n] x) => (float[n] y) {{ {nodes} }}")
        x = np.arange(100, dtype=np.float32)
        assert_array_equal(model.run(None, {"x": x})[0], x)

    def test_threads_share_a_session_whose_arguments_alternate(self):
        model = session(library, CROSSED)

        def run(n):
            a, b = np.arange(3 * n, dtype=np.int32).reshape(3, n), np.full(n + 1, n, np.float32)
            p, q = model.run(None, {"a": a, "b": b})
            assert_array_equal(p, b, strict=True)
            assert_array_equal(q, a.reshape(n, 1, 3), strict=True)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(run, range(100)))

    def test_a_model_of_other_types_or_counts_does_not_load(self):
        for wrong in (CROSSED.replace("int32[] a", "int64[] a"), CROSSED.replace("a, b)", "a)")):
            self.assertRaisesRegex((Fail, InvalidGraph), "Crossed", session, library, wrong)

    def test_each_misuse_is_an_error_of_onnx_runtime(self):
        model = session(library, "(float[n] x) => (float[] y) { y = test.Misuse(x) }")
        expected = [
            (InvalidArgument, "gantry: Misuse: argument 2 was never allocated"),
            (InvalidArgument, r"argument 2 is allocated twice \(onnxruntime_operators.cpp:\d+\)"),
            (InvalidArgument, "argument 2 cannot have an extent of -3"),
            (InvalidArgument, "like argument 2, which is no input"),
            (InvalidArgument, "like argument 0, which is no input"),
            (Fail, "argument 2 was refused by ONNX Runtime"),
            (Fail, "gantry: Misuse: threw: no luck"),
            (Fail, "no std::exception"),
            (Fail, "absent.cubin"),
        ]
        for length, (error, message) in enumerate(expected):
            with self.subTest(message), self.assertRaisesRegex(error, message):
                model.run(None, {"x": np.zeros(length, np.float32)})


if __name__ == "__main__":
    main()

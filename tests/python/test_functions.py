"""Keywords, configs, help, and every kind of launcher."""

import ctypes
import gc
import inspect
import pickle
import pydoc
import re
import subprocess
import sys
import types
import weakref

import stand_in as ops
from nanobind import stubgen
from producers import ONE, READ_ONLY, StandInCase, Stream, WithTable


def halves(*shape, **fields):
    return WithTable(*shape, dtype="float16", **fields)


class Keywords(StandInCase):
    def test_parameters_as_keywords(self):
        y, x = WithTable(8), WithTable(8)
        expected = (y.data, x.data, 2, 8)
        self.assertEqual(self.received("Q Q f i", ops.axpy, n=8, a=2, x=x, y=y, **ONE), expected)
        built = {"".join(["gr", "id"]): 1, "block": 1}
        self.assertEqual(self.received("Q Q f i", ops.axpy, y, x, n=8, a=2, **built), expected)

    def test_a_descriptor_gives_the_grid_and_the_block(self):
        y, x = WithTable(8), WithTable(8)
        for given in ({}, {"grid": 2}, {"grid": None, "block": 4}):
            received = self.received("Q Q f i", ops.declared, y, x, 2, 8, **given)
            self.assertEqual(received, (y.data, x.data, 2, 8))
        with self.refused(ValueError, "needs cdiv(n, 4) = 2"):
            ops.declared(y, x, 2, 8, grid=3)
        with self.refused(ValueError, "expects n % 2 == 0"):
            ops.declared(y, x, 2, 7)
        with self.refused(ValueError, "no_alias"):
            ops.declared(y, y, 2, 8)
        self.assertIn("grid.x is cdiv(n, 4)", ops.declared.__doc__)

    def test_wrong_calls(self):
        x = WithTable(8)
        for words, values, options in [
            ("takes 4 positional arguments, but got 5", (x, x, 1, 8, 1), ONE),
            ("argument 3 'a' is missing", (x, x), ONE),
            ("got 'a' twice", (x, x, 1, 8), {"a": 1, **ONE}),
            ("has no keyword 'blocks'; it takes y, x, a, n,", (x, x, 1, 8), {"blocks": 1}),
            ("needs grid=", (x, x, 1, 8), {"block": 1}),
            ("needs block=", (x, x, 1, 8), {"grid": 1}),
        ]:
            self.refuses(TypeError, words, ops.axpy, *values, **options)
        self.refuses(TypeError, "has no keyword 'grid'", ops.stream_of, x, x, grid=1)
        self.refuses(TypeError, "has no keyword 'block'", ops.triton, x, x, 8, **ONE)

    def test_names_that_clash_gain_an_underscore(self):
        options = {"grid": 1, "block_": 64, "stream_": None}
        got = self.received("i i i", ops.clashes, lambda_=1, block=2, stream=3, **options)
        self.assertEqual((got, self.launched().block), ((1, 2, 3), (64, 1, 1)))
        self.assertIn("lambda_", inspect.signature(ops.clashes).parameters)

    def test_configs(self):
        ops.clashes(0, 0, 0, grid=(4, 3, 2), block_=[8, 2], shared_bytes=60000, cluster=2)
        seen = self.launched()
        self.assertEqual((seen.grid, seen.block), ((4, 3, 2), (8, 2, 1)))
        self.assertEqual((seen.shared_bytes, seen.cluster), (60000, 2))
        for flag, other in (("cooperative", "dependent"), ("dependent", "cooperative")):
            ops.reals(0, 0, 0, cluster=None, **{flag: True, other: False}, **ONE)
            self.assertEqual((ops.last_launch()[flag], ops.last_launch()[other]), (True, False))
        ops.forget()
        ops.reals(0, 0, 0, grid=0, block=32)
        self.assertEqual(ops.forget(), 0)

    def test_wrong_configs(self):
        for kind, words, options in [
            (TypeError, "grid is of type float, but needs an int, or a tuple", {"grid": 8 / 2}),
            (TypeError, "block is None", {"block": (1, None)}),
            (TypeError, "shared_bytes is of type str", {"shared_bytes": "1"}),
            (TypeError, "cooperative is of type int, but needs a bool", {"cooperative": 1}),
            (ValueError, "grid has 4 axes", {"grid": (1, 1, 1, 1)}),
            (ValueError, "grid has 0 axes", {"grid": ()}),
            (ValueError, "4294967297", {"grid": 2**32 + 1}),
            (ValueError, "grid", {"grid": 2**64 + 1}),
            (ValueError, "-1", {"grid": -1}),
            (ValueError, "1024", {"block": 2048}),
            (ValueError, "shared memory", {"shared_bytes": 1 << 20}),
            (ValueError, "cluster", {"grid": 3, "cluster": 2}),
        ]:
            self.refuses(kind, words, ops.reals, 0, 0, 0, **(ONE | options))


class Function(StandInCase):
    def test_signatures(self):
        rest = "shared_bytes=0, cluster=None, cooperative=False, dependent=False, stream=None"
        self.assertEqual(
            str(inspect.signature(ops.axpy)), f"(y, x, a, n=None, *, grid, block, {rest})"
        )
        self.assertEqual(
            str(inspect.signature(ops.triton)), "(src, dst=None, n=None, *, grid, stream=None)"
        )
        self.assertEqual(str(inspect.signature(ops.holds_gil)), "(*, stream=None)")

    def test_a_generated_stub_has_the_parameters(self):
        generator = stubgen.StubGen(ops)
        generator.put(ops)
        self.assertIn("def axpy(y, x, a, n=None, *, grid, block,", generator.get())

    def test_help(self):
        shown = "".join(map(pydoc.render_doc, (ops.images, ops.pitched, ops.scale_size)))
        shown = re.sub(
            r"(?<=\()\n +|(?<=,)\n {3}", "", shown
        )  # Python 3.13 wraps a long signature.
        for line in [
            "built-in function images in module stand_in",
            "(y, x, gamma, workspace=None, n=None, *, grid, block,",
            "A kernel that does nothing.",
            "y: tensor of float16, written, shape (n, 14, 14, 8), aligned to 16 bytes; by default",
            "gamma: tensor of float16, read, shape (8), or None\n",
            "workspace: tensor of any dtype, read and written, at least 64*n bytes; by default",
            "n: int32, from 0 to 100, a multiple of 2; by default from the tensors\n",
            "shape (rows, _), strides (pitch, 1)\n",
            "doubled: int64 on the host, written\n",
        ]:
            self.assertIn(line, shown)

    def test_functions_and_errors_pickle(self):
        self.assertIs(pickle.loads(pickle.dumps(ops.axpy)), ops.axpy)
        raised = self.refuses(ops.CudaError, "error 2", ops.misbehave, 2)
        self.assertEqual(pickle.loads(pickle.dumps(raised)).cuda_code, 2)

    def test_python_may_exit_while_daemon_threads_call(self):
        script = """import threading, time, stand_in
def call(function=stand_in.holds_gil):
    while True:
        function()
for _ in range(4):
    threading.Thread(target=call, daemon=True).start()
time.sleep(0.02)"""
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)

    def test_an_earlier_fault(self):
        ops.set_fault(700)
        self.addCleanup(ops.set_fault, 0)
        raised = self.refuses(ops.CudaError, "earlier work", ops.reals, 0, 0, 0, **ONE)
        self.assertEqual(raised.cuda_code, 700)


class Debugging(StandInCase):
    def test_the_log_names_the_python_line(self):
        script = "import stand_in as ops\nops.set_debug('log')\nops.reals(0, 0, 0, grid=1, block=1)"
        ran = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        self.assertIn(b"(<string>:3)", ran.stderr)

    def test_a_misspelt_mode(self):
        self.refuses(ValueError, "'mark' is no debugging mode", ops.set_debug, "mark")

    def test_synchronize_and_explain(self):
        self.assertIsNone(ops.synchronize())
        self.assertEqual(ops.explain(), "gantry: no error")
        self.refuses(TypeError, "stream is of type int", ops.synchronize, 0)
        self.refuses(ops.CudaError, "while it is captured", ops.synchronize, Stream(capturing=True))
        ops.set_fault(700)
        self.addCleanup(ops.set_fault, 0)
        for given in (None, Stream()):
            raised = self.refuses(
                ops.CudaError, "GANTRY_DEBUG=marks", ops.synchronize, stream=given
            )
            self.assertEqual((raised.cuda_code, str(raised)), (700, ops.explain()))


class Launchers(StandInCase):
    def test_a_kernel_from_a_module(self):
        y = WithTable(8)
        self.assertEqual(self.received("Q i f", ops.from_module, y, 8, 2, **ONE), (y.data, 8, 2))
        self.refuses(ValueError, "from_module: argument 1", ops.from_module, y, 9, 2, **ONE)

    def test_a_generated_launcher_converts_nothing_untyped(self):
        y, count = WithTable(8), ctypes.c_int(-3)
        self.assertEqual(self.received("Q i f", ops.generated, y, count, 2, **ONE), (y.data, -3, 2))
        self.assertEqual(
            self.received("q", ops.generated, ctypes.c_int64(5), count, 2, **ONE), (5,)
        )
        self.refuses(TypeError, "needs the 8 bytes of a value", ops.generated, 5, count, 2, **ONE)
        self.refuses(TypeError, "needs the 4 bytes of a value", ops.generated, y, 3, 2, **ONE)
        self.refuses(ValueError, "holds 4 bytes", ops.generated, count, count, 2, **ONE)

    def test_triton_picks_among_specialisations(self):
        for function in (ops.triton, ops.generated_triton):
            for n in (32, 33):
                src, dst = halves(n), halves(n)
                got = self.received("Q Q i", function, src, dst, n, grid=(2, 3))
                self.assertEqual(got, (src.data, dst.data, n))
                self.assertEqual(self.launched().grid, (2, 3, 1))
            self.refuses(TypeError, "but needs float16", function, WithTable(33), dst, 33, grid=1)
            fixed = halves(33, flags=READ_ONLY)
            self.refuses(ValueError, "'dst' is read-only", function, src, fixed, 33, grid=1)

    def test_a_model(self):
        model = types.ModuleType("model")
        ops.load_model(model)
        rows = [halves(4, 64) for _ in range(3)]
        self.refuses(ValueError, "has no value for the constants", model.run, *rows)
        self.assertIsNone(model.set_weights(bias=halves(64), root=halves(8, 8)))
        self.assertEqual(model.run(*rows), {"y": (4, 64)})
        self.refuses(ValueError, "batch = 4 (from 'skip')", model.run, *rows[:2], halves(1, 64))

    def test_a_model_holds_its_constants_until_they_are_replaced(self):
        model = types.ModuleType("model")
        ops.load_model(model)
        bias = halves(64)
        seen = weakref.ref(bias)
        model.set_weights(bias, halves(8, 8))
        del bias
        self.refuses(ValueError, "'bias'", model.set_weights, halves(3), halves(8, 8))
        gc.collect()
        self.assertIsNotNone(seen())
        model.set_weights(halves(64), halves(8, 8))
        gc.collect()
        self.assertIsNone(seen())

    def test_a_module_keeps_its_own_names(self):
        model = types.ModuleType("model")
        model.CudaError = model.synchronize = model.explain = model.set_debug = "mine"
        ops.load_model(model)
        kept = {model.CudaError, model.synchronize, model.explain, model.set_debug}
        self.assertEqual(kept | {ops.own.explain()}, {"mine"})

    def test_a_function_in_a_cycle_with_its_tensor_type_is_collected(self):
        model = types.ModuleType("model")
        ops.load_model(model)
        tensor = type("Holder", (WithTable,), {"function": model.set_weights})
        model.set_weights(tensor(64, dtype="float16"), halves(8, 8))
        alive = weakref.ref(model.set_weights)
        del model, tensor
        gc.collect()
        self.assertIsNone(alive())

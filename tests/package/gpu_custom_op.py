"""Operators from `gantry_cuda.torch.custom_op`. The class Derived needs PyTorch, but no GPU."""

import gantry_cuda as gantry
import on_gpu_ops as declared
from gantry_cuda import In, InOut, Out, f32, i32
from on_gpu_ops import ops, torch
from support import Case, main_on_gpu

axpy, scale, row_stats = (
    gantry.torch.custom_op(f"tested::{name}", getattr(declared, name))
    for name in ("axpy", "scale", "row_stats")
)


@ops.bind("axpy", block=256)
def without_grid(y: InOut[f32, "n"], x: In[f32, "n"] | None, a: f32, n: i32): ...


@ops.bind("scale", grid=1, block="n")
def formulas(y: Out[f32, "cdiv(k, 4) + 1, 2*n"], x: In[f32, "3*k"], factor: f32, n: i32): ...


gridded = gantry.torch.custom_op("tested::gridded", without_grid)
shaped = gantry.torch.custom_op("tested::shaped", formulas)


def model(x):
    sums, largest = row_stats(x * 3)
    y = scale(sums, 0.5)
    axpy(y, largest.float())
    return y + 1


def reference(x):
    return 1.5 * x.sum(1) + 2 * x.argmax(1) + 1


class Derived(Case):
    def test_schemas(self):
        for name, schema in {
            "axpy": "(Tensor(a0!) y, Tensor x, float a=2.) -> ()",
            "scale": "(Tensor x, float factor=2.) -> Tensor",
            "row_stats": "(Tensor x) -> (Tensor, Tensor)",
            "gridded": "(Tensor(a0!) y, Tensor? x, float a, *, SymInt[] grid) -> ()",
            "shaped": "(Tensor x, float factor, SymInt n) -> Tensor",
        }.items():
            found = getattr(torch.ops.tested, name).default._schema
            self.assertEqual(str(found), f"tested::{name}{schema}")

    def test_outputs_without_values(self):
        x = torch.empty(30, device="meta")
        self.assertEqual(shaped(x, 1.0, 5).shape, (4, 10))
        self.assertEqual((scale(x.half()).dtype, scale(x).dtype), (torch.half, torch.float))
        sums, largest = row_stats(x.view(5, 6))
        self.assertEqual((sums.shape, largest.dtype), ((5,), torch.int32))

    def test_a_mutated_tensor_may_be_none(self):
        @ops.bind("axpy", grid=1, block=256)
        def last(y: InOut[f32, "n"], x: InOut[f32, "n"] | None = None, a: f32 = 2, n: i32 = 8): ...

        op = gantry.torch.custom_op("tested::last", last)
        self.assertIsNone(op(torch.empty(8, device="meta"), None))

    def test_sizes_stay_symbolic(self):
        from torch.fx.experimental.proxy_tensor import make_fx

        graph = make_fx(lambda x: shaped(x, 1.0, 5), tracing_mode="symbolic")(torch.empty(30)).graph
        output = graph.output_node().args[0].meta["val"]
        self.assertIsInstance(output.shape[0], torch.SymInt)

    def test_a_function_of_a_cpp_extension(self):
        import stand_in

        op = gantry.torch.custom_op("tested::extension", stand_in.scale)
        y = op(torch.empty(3, 8, dtype=torch.half, device="meta")[:, :4])
        self.assertEqual((y.shape, y.stride(), y.dtype), ((3, 4), (4, 1), torch.half))

    def test_what_can_be_no_operator(self):
        @ops.bind("width_f32", unverified=True)
        def width(x: In[f32]) -> i32: ...

        with self.refused(gantry.SignatureError, "returns a value"):
            gantry.torch.custom_op("tested::width", width)
        with self.refused(TypeError, "needs a function from bind"):
            gantry.torch.custom_op("tested::other", len)


class OnGpu(Case):
    def test_opcheck(self):
        x, y = torch.randn(300, device="cuda"), torch.randn(300, device="cuda")
        torch.library.opcheck(axpy, (y, x, 3.0))
        torch.library.opcheck(scale, (x,))
        torch.library.opcheck(scale, (x.half(), 3.0))
        torch.library.opcheck(row_stats, (x.view(10, 30)[:, :7],))
        torch.library.opcheck(gridded, (y, x, 3.0), {"grid": [2]})

    def test_compiled_with_dynamic_shapes(self):
        compiled = torch.compile(model, fullgraph=True, dynamic=True)
        with torch._dynamo.config.patch(error_on_recompile=True):
            for shape in [(5, 7), (300, 9)]:
                x = torch.randn(shape, device="cuda")
                torch.testing.assert_close(compiled(x), reference(x))

    def test_in_a_cuda_graph(self):
        x = torch.randn(5, 7, device="cuda")
        model(x)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            y = model(x)
        x.normal_()
        graph.replay()
        torch.testing.assert_close(y, reference(x))

    def test_a_refusal_keeps_its_words(self):
        with self.refused(ValueError, "'x' has shape (9), but needs (n) with n = 8"):
            axpy(torch.ones(8, device="cuda"), torch.ones(9, device="cuda"))


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())

"""Real launches on torch tensors: conversions, streams, graphs and threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import on_gpu as ops
import torch
from support import Case, main_on_gpu


def ones(*shape, **options):
    return torch.ones(*shape, device="cuda", **options)


def axpy(y, x, a=2.0, **options):
    ops.axpy(y, x, a, len(x), grid=(len(x) + 255) // 256, block=256, **options)


def hold_up():
    """Keeps the current stream busy, so that work on any other would overtake it."""
    torch.cuda._sleep(100_000_000)


class WithoutTable(torch.Tensor):
    __dlpack_c_exchange_api__ = None


def without_table(tensor):
    """The tensor as releases without the exchange table give it."""
    return tensor.as_subclass(WithoutTable)


class Tensors(Case):
    def test_torch_has_the_exchange_table(self):
        class Guarded(torch.Tensor):
            def __dlpack__(self, **options):
                raise AssertionError("the slow route was taken")

        y = ones(1000)
        axpy(y.as_subclass(Guarded), ones(1000))
        self.assertTrue((y == 3).all())

    def test_views_are_not_copied(self):
        whole = ones(300)
        axpy(whole[100:200], ones(100))
        self.assertEqual(whole.tolist(), [1] * 100 + [3] * 100 + [1] * 100)

    def test_parameters_with_gradients_are_inputs(self):
        for wrap in (lambda tensor: tensor, without_table):
            y, weight = ones(8), torch.nn.Parameter(ones(8))
            axpy(y, wrap(weight))
            axpy(y, wrap(weight * 2))
            self.assertEqual(y.tolist(), [7] * 8)

    def test_backward_raises_if_a_tensor_that_it_needs_was_written(self):
        for wrap in (lambda tensor: tensor, without_table):
            weight, saved = ones(8, requires_grad=True), ones(8)
            loss = (weight * saved).sum()
            axpy(ones(8), wrap(saved))
            loss.backward(retain_graph=True)
            self.assertEqual(weight.grad.tolist(), [1] * 8)
            axpy(wrap(saved), ones(8), 5.0)
            with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
                loss.backward()

    def test_empty_and_pinned_tensors(self):
        axpy(ones(0), ones(0))
        axpy(ones(0), torch.ones(0, pin_memory=True))
        y = ones(8)
        pinned = torch.ones(8).pin_memory()
        axpy(y, pinned)
        self.assertEqual(y.tolist(), [3] * 8)

    def test_a_generated_triton_launcher(self):
        if torch.cuda.get_device_capability() != (9, 0):
            self.skipTest("the fixture is for sm_90")
        src = torch.randn(4096, device="cuda", dtype=torch.float16)
        dst = torch.empty_like(src)
        ops.negate(src, dst, 4096, grid=4)
        self.assertTrue(torch.equal(dst, -src))

    def test_complex_values_and_pairs(self):
        x = torch.randn(4, device="cuda", dtype=torch.complex64)
        y = ones(4, 2)
        ops.swap_parts(y, x, grid=1, block=4)
        self.assertTrue(torch.equal(y, torch.view_as_real(x).flip(1)))
        with self.refused(ValueError, "resolve_conj()"):
            ops.swap_parts(y, x.conj(), grid=1, block=4)
        for negated in (
            x.conj().imag[0],
            x.conj().imag[:1, None],
            x.conj().imag.as_strided((4,), (1,)),
        ):
            with self.refused(ValueError, "resolve_neg()"):
                ops.stream_of(negated, None)

    def test_refusals_leave_the_gpu_usable(self):
        y, freed = ones(8), ones(8)
        view_of_freed = ones(16)[4:12]
        view_of_freed.untyped_storage().resize_(0)
        freed.untyped_storage().resize_(0)
        for x, kind, words in [
            (ones(8, dtype=torch.float64), TypeError, "has dtype float64, but needs float32"),
            (torch.ones(8), ValueError, "is on the CPU"),
            (ones(9), ValueError, "has shape (9), but needs (n) with n = 8"),
            (ones(16)[::2], ValueError, "strides (2)"),
            (ones(1).expand(8), ValueError, "strides (0)"),
            (ones(8).to_sparse(), ValueError, "cannot be passed through DLPack"),
            (torch.ones(8, device="meta"), ValueError, "cannot be passed through DLPack"),
            (freed, ValueError, "but no memory"),
            (view_of_freed, ValueError, "but no memory; its storage may have been freed"),
            (y.data_ptr(), TypeError, "not its address"),
        ]:
            with self.subTest(words), self.refused(kind, "argument 2 'x'", words):
                ops.axpy(y, x, 2.0, 8, grid=1, block=8)
        with self.refused(TypeError, "'n' is of type Tensor"):
            ops.axpy(y, y, 2.0, torch.tensor(8, device="cuda"), grid=1, block=8)
        axpy(y, ones(8))
        self.assertEqual(y.tolist(), [3] * 8)


class Streams(Case):
    def test_the_current_stream_is_the_default(self):
        side = torch.cuda.Stream()
        for x in (ones(1), without_table(ones(1))):
            self.assertEqual(ops.stream_of(x, None), 0)
            with torch.cuda.stream(side):
                self.assertEqual(ops.stream_of(x, None), side.cuda_stream)

    def test_a_launch_waits_for_the_current_stream(self):
        y, x = ones(8), ones(8)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            hold_up()
            x.fill_(10)
            axpy(y, x)
            self.assertEqual(y.tolist(), [21] * 8)

    def test_named_streams(self):
        side = torch.cuda.Stream()
        generic = torch.Stream(side.stream_id, side.device_index, side.device_type)
        for given in (side, generic):
            self.assertEqual(ops.stream_of(ones(1), None, stream=given), side.cuda_stream)
        with torch.cuda.stream(side):
            self.assertEqual(ops.stream_of(ones(1), None, stream=torch.cuda.default_stream()), 0)
        for wrong in (side.cuda_stream, torch.cuda.Event()):
            with self.refused(TypeError, "stream is of type"):
                ops.stream_of(ones(1), None, stream=wrong)

    def test_a_graph_captures_even_a_first_launch(self):
        pairs, x = ones(4, 2), ones(8)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = torch.zeros(8, device="cuda")
            with self.refused(ValueError, "has shape (7)"):
                axpy(y[:7], x)
            axpy(y, x)
            axpy(y, without_table(x))
            ops.swap_parts(pairs, y.view(4, 2), grid=1, block=4)
        self.assertTrue((pairs == 1).all())
        for value in (3, 5):
            x.fill_(value)
            graph.replay()
            self.assertTrue((pairs == 4 * value).all())


class Threads(Case):
    def test_each_thread_uses_its_own_stream(self):
        x = ones(1000)
        torch.cuda.synchronize()

        def work(scale):
            with torch.cuda.stream(side := torch.cuda.Stream()):
                y = torch.zeros(1000, device="cuda")
                for _ in range(2000):
                    axpy(y, x, scale)
                    self.assertEqual(ops.stream_of(x, y), side.cuda_stream)
                return y.unique().tolist()

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(work, range(8))), [[2000 * i] for i in range(8)])

    def test_a_thread_that_has_never_used_cuda(self):
        y, x = ones(8), ones(8)
        thread = threading.Thread(target=axpy, args=(y, x))
        thread.start()
        thread.join()
        self.assertEqual(y.tolist(), [3] * 8)

    def test_a_host_function_does_not_hold_the_gil(self):
        with ThreadPoolExecutor(2) as pool:
            self.assertEqual(list(pool.map(ops.meet, [ones(1), ones(1)])), [True, True])


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())

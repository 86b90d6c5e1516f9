"""Real calls of what is loaded after the import: a kernel from a file, and an AITemplate model."""

import gc
import os
import types
from concurrent.futures import ThreadPoolExecutor

import cupy
import on_gpu as ops
import torch
from support import Case, main_on_gpu


def load(loader, path):
    module = types.ModuleType("loaded")
    loader(module, path)
    return module


def load_scale():
    return load(ops.load_scale, os.environ["SCALE_PTX"]).scale


def halves(*shape):
    """Small integers, so that every result is exact."""
    return torch.randint(8, shape, device="cuda").half()


class Modules(Case):
    def test_a_kernel_from_a_file(self):
        scale = load_scale()
        for y in (torch.ones(300, device="cuda"), cupy.ones(300, cupy.float32)):
            scale(y, 1.5, 300, grid=2, block=256)
            with self.refused(ValueError, "has shape (300), but needs (n) with n = 301"):
                scale(y, 1.5, 301, grid=2, block=256)
            self.assertEqual(y.tolist(), [1.5] * 300)

    def test_the_first_launch_may_be_captured(self):
        scale, y = load_scale(), torch.ones(8, device="cuda")
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            scale(y, 2, 8, grid=1, block=8)
        self.assertEqual(y.tolist(), [1] * 8)
        graph.replay()
        self.assertEqual(y.tolist(), [2] * 8)

    def test_a_launch_outlives_its_function(self):
        y = torch.ones(8, device="cuda")
        scale = load_scale()
        scale(y, 2, 8, grid=1, block=8)
        torch.cuda._sleep(100_000_000)
        scale(y, 3, 8, grid=1, block=8)
        del scale
        gc.collect()
        self.assertEqual(y.tolist(), [6] * 8)


class StandInModel(Case):
    def path(self):
        ops.stand_in_model(path := os.environ["STAND_IN_MODEL"])
        return path

    def setUp(self):
        self.model = load(ops.load_model, self.path())
        self.bias, self.root = halves(64), halves(8, 8)
        self.model.set_weights(bias=self.bias, root=self.root)

    def tearDown(self):
        del self.model
        gc.collect()

    def check_run(self, batch):
        x, skip, y = (halves(batch, 64) for _ in range(3))
        torch.cuda._sleep(10_000_000)  # A run on another stream would overtake the addition.
        x += 1
        self.assertEqual(self.model.run(x=x, skip=skip, y=y), {"y": (batch, 64)})
        self.assertTrue(torch.equal(y, 2 * x + skip + self.bias + self.root.flatten() ** 2))

    def test_results_follow_the_batch_on_the_current_stream(self):
        def work(batch):
            with torch.cuda.stream(torch.cuda.Stream()):
                self.check_run(batch)

        self.check_run(4)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, [1, 2, 5, 8] * 4))

    def test_refused_runs_write_nothing(self):
        x, y = halves(4, 64), torch.zeros(4, 64, device="cuda").half()
        with self.refused(ValueError, "'y' has shape (1, 64)"):
            self.model.run(x, x, y[:1])
        with self.refused(ValueError, "'x' has shape (8, 64)"):
            self.model.run(x, halves(8, 64), y)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            y.mul_(2)
            with self.assertRaisesRegex(Exception, "cannot be captured"):
                self.model.run(x, x, y)
        graph.replay()
        self.assertFalse(y.any())
        self.check_run(4)


class RealModel(StandInModel):
    def path(self):
        if "GANTRY_AITEMPLATE_DIR" not in os.environ:
            self.skipTest("set GANTRY_AITEMPLATE_DIR to run real AITemplate output")
        return os.path.join(os.environ["GANTRY_AITEMPLATE_DIR"], "model.so")


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())

"""An AITemplate build folder, which gives a model and its operators with no declaration."""

import ctypes
import os
import shutil
import tempfile
from pathlib import Path

import gantry_cuda as gantry
import stand_in
from frameworks import FrameworkCase, Tensor
from on_stand_in import TRITON


def halves(*shape):
    return Tensor(*shape, dtype="float16")


class Folder(FrameworkCase):
    def setUp(self):
        super().setUp()
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        self.path = Path(shutil.copytree(TRITON.with_name("aitemplate"), f"{home.name}/my [net]"))
        self.library = shutil.copy(os.environ["FOLDER_LIBRARY"], self.path / "net.so")

    def test_the_model_allocates_its_outputs_and_ties_the_batch(self):
        stand_in.open_folder_model(str(self.library))
        net = gantry.load(self.path)
        net.constants(halves(8, 8), halves(64))
        _, y, ones, flat = net.run(halves(4, 64), halves(4, 64))
        self.assertEqual((y.shape, ones.shape, flat.shape), ([4, 128], [8, 8, 8], [256]))
        self.refuses(ValueError, "'skip' has shape (3, 64)", net.run, halves(4, 64), halves(3, 64))
        self.refuses(ValueError, "batch >= 2", net.run, halves(1, 64), halves(1, 64))

    def test_hidden_operators_are_held_to_the_models_own_calls(self):
        net = gantry.load(self.path)
        # A stand-in operator throws, to show that the call passed its checks.
        a, b = halves(4, 8, 8), halves(8, 8)
        self.refuses(gantry.CudaError, "reached with 8", net.gemm_rcr_1, a, b, c_dim0=4)
        self.refuses(ValueError, "c_dim0 == a_dim0", net.gemm_rcr_1, a, b, c_dim0=5)
        self.refuses(ValueError, "'split_k'", net.gemm_rcr_1, a, b, c_dim0=4, split_k=2)
        inputs = (ctypes.c_void_p * 1)()
        self.refuses(gantry.CudaError, "reached with 3", net.concatenate_4, halves(2, 128), inputs)
        for name in ("invoke_fused_elementwise_0", "layernorm_3", "invoke_full_5"):
            self.assertTrue(callable(net[name]))
        self.assertIn("eps: the model passes 1e-05", net.groupnorm_2.__doc__)

    def test_what_is_missing_is_named(self):
        with self.refused(AttributeError, "is not in this build folder", "gemm_rcr_1"):
            gantry.load(self.path).gemm  # noqa: B018
        with self.refused(gantry.SignatureError, "has no descriptor, because it takes"):
            gantry.load(self.path).make_jagged_7  # noqa: B018
        with self.refused(AttributeError, "load its build folder"):
            gantry.load(self.library).run  # noqa: B018
        os.remove(self.library)
        self.refuses(OSError, "but has none; build it first", gantry.load, self.path)
        os.remove(self.path / "model-generated.h")
        self.refuses(OSError, "model-generated.h' cannot be read", gantry.load, self.path)

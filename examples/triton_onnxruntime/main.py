"""Runs the operator in operator.cpp under each provider that there is: main.py LIBRARY"""

import ctypes
import sys

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def load(provider: str, shape: str) -> ort.InferenceSession:
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18, "example": 1]>
        negate (float16[{shape}] x) => (float16[{shape}] y) {{ y = example.Negate(x) }}""")
    options = ort.SessionOptions()
    options.register_custom_ops_library(sys.argv[1])
    return ort.InferenceSession(model.SerializeToString(), options, [provider])


if not has_gpu():
    print("This example needs a GPU.")
    sys.exit(77)

for provider, device in [("CUDAExecutionProvider", "cuda"), ("CPUExecutionProvider", "cpu")]:
    # A session falls back to the CPU if the CUDA provider's libraries do not load.
    session = load(provider, "n") if provider in ort.get_available_providers() else None
    if session is None or provider not in session.get_providers():
        print(f"{provider}: not available, so not run.")
        continue

    try:
        load(provider, "m, n").run(None, {"x": np.ones((2, 3), np.float16)})
        sys.exit("A matrix was accepted for a vector.")
    except InvalidArgument as error:
        print(f"{provider}: a matrix is refused: {error}")
        assert "gantry: Negate: argument 1 has rank 2" in str(error)

    for n in [0, 256, 100_003]:
        x = np.random.default_rng(n).standard_normal(n).astype(np.float16)
        np.testing.assert_array_equal(session.run(None, {"x": x})[0], -x, strict=True)

        bound_x = ort.OrtValue.ortvalue_from_numpy(x, device)
        bound_y = ort.OrtValue.ortvalue_from_numpy(np.zeros_like(x), device)
        binding = session.io_binding()
        binding.bind_ortvalue_input("x", bound_x)
        binding.bind_ortvalue_output("y", bound_y)
        session.run_with_iobinding(binding)
        np.testing.assert_array_equal(bound_y.numpy(), -x, strict=True)
        print(f"{provider}: {n} elements are right, in an ordinary run and an IO-bound one.")

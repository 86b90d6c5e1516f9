"""Has torch.compile make a kernel, and saves its cache key, its inputs and the right result.

Writes into the folder that INDUCTOR_FOLDER names. Exits with 78 if PyTorch cannot do it here.
"""

import gc
import importlib
import os
import re
import sys
from pathlib import Path

ROWS, COLS = 300, 200


def main() -> int:
    folder = Path(os.environ["INDUCTOR_FOLDER"])
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder / "inductor")
    os.environ["TRITON_CACHE_DIR"] = str(folder / "triton")
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    try:
        torch = importlib.import_module("torch")
        heuristics = importlib.import_module("torch._inductor.runtime.triton_heuristics")
        importlib.import_module("triton")
    except ImportError:
        return 78
    if not torch.cuda.is_available():
        return 78

    def bias_transpose(src, bias):
        return (src + bias).t().contiguous()

    torch.manual_seed(0)
    src = torch.randn(ROWS, COLS, device="cuda").bfloat16()
    bias = torch.randn(COLS, device="cuda")
    compiled = torch.compile(bias_transpose)
    compiled(src, bias)
    for name, tensor in {"src": src, "bias": bias, "dst": bias_transpose(src, bias)}.items():
        (folder / name).write_bytes(bytes(tensor.view(torch.uint8).flatten().tolist()))

    # Inductor chooses the tile and the order of the axes, and no file in Triton's cache has them.
    tuners = (each for each in gc.get_objects() if type(each) is heuristics.CachingAutotuner)
    tuner = next(each for each in tuners if each.launchers)
    launcher = tuner.launchers[0]
    sizes = dict(re.findall(r"([xy])numel = (\d+)", tuner.fn.src))
    tile = launcher.config.kwargs
    (folder / "launch").write_text(
        f"{launcher.cache_hash} {sizes['x']} {sizes['y']} {tile['XBLOCK']} {tile['YBLOCK']}\n"
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())

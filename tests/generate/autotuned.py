"""An autotuned kernel loads with no GPU, also where the decorator asks for one, as in Triton 3.3.

Takes the folders to import Triton from.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE.parents[1] / "cmake/package/kernels"), *filter(None, sys.argv[1:])]

import compile_triton  # noqa: E402


def ask_for_a_gpu(*_, **__):
    raise RuntimeError("0 active drivers")


triton = compile_triton.import_triton()
triton.runtime.Autotuner.__init__ = ask_for_a_gpu
kernel = compile_triton.load_kernel(triton, HERE / "project/shift.py", "shift")
assert isinstance(kernel, triton.JITFunction)

# What the tuner and the heuristics would choose comes from the request and the defaults.
# The name is spelt with a combining mark, which Python reads as the letter in the source.
request = {"type": ["data=*u8", "gro\u0308\u00dfe=u32"], "constant": ["BLOCK=64"]}
signature, constants, _ = compile_triton.read_arguments(triton, kernel, request)
assert signature == {"data": "*u8", "größe": "u32", "BLOCK": "constexpr", "STEP": "constexpr"}
assert constants == {"BLOCK": 64, "STEP": 1}

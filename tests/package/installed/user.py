"""A user's script, with no GPU: user.py LIBRARY CUBIN. tests/package.sh also checks its types."""

import os
import sys

import gantry_cuda as gantry
from gantry_cuda import CudaResult, In, InOut, Stream, f32, i32, i64

library, cubin = map(gantry.load, sys.argv[1:])


@library.bind(unverified=True)
def launch_axpy(y: InOut[f32, "n"], x: In[f32, "n"], a: f32, n: i32, on: Stream) -> CudaResult: ...


@cubin.bind(grid="cdiv(n, 256)", block=256)
def axpy(y: InOut[f32, "n"], x: In[f32, "n"], a: f32, n: i32) -> None: ...


def stale(y: InOut[f32, "n"], x: In[f32, "n"], a: f32, n: i64) -> None: ...


assert gantry.__file__.startswith(sys.prefix)
assert os.path.exists(os.path.join(gantry.get_include(), "launch.hpp"))
assert callable(library.repeat_rows) and callable(cubin.scale)
try:
    cubin.bind("axpy")(stale)
    sys.exit("a stale declaration was bound")
except gantry.SignatureError as refusal:
    assert "argument 4 'n'" in str(refusal)

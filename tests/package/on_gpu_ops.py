"""The declarations of ops.cu that the tests with the real PyTorch share."""

import importlib.util
import os
from typing import TypeVar

import gantry_cuda as gantry
from gantry_cuda import (
    CudaResult,
    In,
    InOut,
    Out,
    Stream,
    f16,
    f32,
    i32,
    i64,
    nbytes,
    strides,
    void,
)

if importlib.util.find_spec("torch") is None:
    print("skipped: no torch")
    raise SystemExit(78)

import torch  # noqa: F401

OPS, PTX = os.environ["OPS_LIBRARY"], os.environ["OPS_PTX"]
ops = gantry.load(OPS)
T = TypeVar("T", f16, f32)


@ops.bind("launch_axpy", unverified=True)
def axpy(
    y: InOut[f32, "n"], x: In[f32, "n"], a: f32 = 2.0, n: i32 = None, stream: Stream = None
) -> CudaResult: ...


@ops.bind(grid="cdiv(n, 256)", block=256)
def scale(y: Out[T, "n"], x: In[T, "n"], factor: f32 = 2.0, n: i32 = None): ...


@ops.bind(grid="rows", block=1)
def row_stats(
    sums: Out[f32, "rows"],
    largest: Out[i32, "rows"],
    x: In[f32, "rows, columns", strides("pitch, 1")],
    scratch: InOut[void, nbytes("4*rows*columns")],
    columns: i32,
    pitch: i64,
): ...

"""Checked calls of compiled CUDA kernels, on any framework's tensors and with no compiler."""

import importlib
from typing import TYPE_CHECKING

from ._annotations import (
    CudaResult,
    HostIn,
    HostOut,
    In,
    InOut,
    Out,
    Stream,
    aligned,
    bf16,
    f8e4m3,
    f8e5m2,
    f16,
    f32,
    f64,
    folded,
    i8,
    i16,
    i32,
    i64,
    in_range,
    index32,
    multiple_of,
    nbytes,
    no_alias,
    passed_as,
    slack,
    strides,
    u8,
    u16,
    u32,
    u64,
    void,
)
from ._core import CudaError, SignatureError, explain, set_debug, synchronize
from ._installed import get_include
from ._library import Library, load

__all__ = [
    "CudaError",
    "CudaResult",
    "HostIn",
    "HostOut",
    "In",
    "InOut",
    "Library",
    "Out",
    "SignatureError",
    "Stream",
    "aligned",
    "bf16",
    "explain",
    "f8e4m3",
    "f8e5m2",
    "f16",
    "f32",
    "f64",
    "folded",
    "get_include",
    "i8",
    "i16",
    "i32",
    "i64",
    "in_range",
    "index32",
    "load",
    "multiple_of",
    "nbytes",
    "no_alias",
    "passed_as",
    "set_debug",
    "slack",
    "strides",
    "synchronize",
    "u8",
    "u16",
    "u32",
    "u64",
    "void",
]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        """Imports `gantry_cuda.torch`, and with it PyTorch, only when it is used."""
        if name != "torch":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.torch")

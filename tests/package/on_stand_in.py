"""Puts the package on the stand-in driver of tests/python/, and names the tests' files."""

import ctypes
import os
from pathlib import Path

import gantry_cuda
import stand_in

ctypes.CDLL(gantry_cuda._core.__file__).gantry_test_use_driver(
    ctypes.c_void_p(stand_in.driver_table())
)

OPS, PTX, EXPORTS = (os.environ[name] for name in ("OPS_LIBRARY", "OPS_PTX", "EXPORTS_LIBRARY"))
TRITON = Path(__file__).resolve().parents[1] / "fixtures" / "triton"

for symbol, sizes in {
    "axpy": [8, 8, 4, 4],
    "_Z5scaleIfEvPT_PKS0_fi": [8, 8, 4, 4],
    "_Z5scaleI6__halfEvPT_PKS1_fi": [8, 8, 4, 4],
    "_Z9row_statsPfPiPKfPvil": [8, 8, 8, 8, 4, 8],
    "_Z6repeatPfPKfi": [8, 8, 4],
}.items():
    stand_in.add_kernel(symbol, sizes)

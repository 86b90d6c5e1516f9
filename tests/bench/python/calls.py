"""Host time of one call from Python: three tensors and two scalars, on the current stream.

Usage: calls.py FOLDER, where FOLDER holds the module bench_ops. The paths take turns in short
bursts, in a new order each round, so that neither a full queue nor a drift favours one.
"""

import ctypes
import importlib
import random
import statistics
import subprocess
import sys
import timeit

import cupy
import gantry_cuda
import torch
import triton
import triton.language as tl
import tvm_ffi
from gantry_cuda import In, Out, Stream, f32, i32

BURST, ROUNDS = 100, 300

sys.path.insert(0, sys.argv[1])
ops = importlib.import_module("bench_ops")

n = 256
y, x, z = (torch.randn(n, device="cuda") for _ in range(3))
# Small tensors share an allocation, and large ones do not.
ay, ax, az = (torch.empty(1 << 22, device="cuda")[:n].copy_(each) for each in (y, x, z))
cy, cx, cz = (cupy.from_dlpack(tensor) for tensor in (y, x, z))
gantry_kernel, gantry_host = ops.kernel, ops.host_function

library = gantry_cuda.load(ops.__file__)


@library.bind("blend", grid="cdiv(n, 256)", block=256)
def bound_kernel(y: Out[f32, "n"], x: In[f32, "n"], z: In[f32, "n"], a: f32, n: i32): ...


@library.bind("launch_blend", unverified=True)
def bound_host(y: Out[f32, "n"], x: In[f32, "n"], z: In[f32, "n"], a: f32, n: i32, on: Stream): ...


derived_op = gantry_cuda.torch.custom_op("bench::derived", bound_kernel)


@torch.library.custom_op("bench::written", mutates_args=())
def written_op(x: torch.Tensor, z: torch.Tensor, a: float) -> torch.Tensor:
    y = torch.empty_like(x)
    bound_kernel(y, x, z, a, x.shape[0])
    return y


c_blend = ctypes.CDLL(ops.__file__).launch_blend
c_blend.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_float, ctypes.c_int, ctypes.c_void_p]
c_blend.restype = None

tvm_module = tvm_ffi.load_module(ops.__file__)
tvm_blend = tvm_module.blend

raw_blend = cupy.RawKernel(
    """extern "C" __global__ void blend(float* y, const float* x, const float* z, float a, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] = x[i] + a * z[i];
    }""",
    "blend",
)
raw_a, raw_n = cupy.float32(2.0), cupy.int32(n)


@triton.jit
def jit_blend(y, x, z, a, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, i < n) + a * tl.load(z + i, i < n), i < n)


triton_blend = jit_blend[(1,)](y, x, z, 2.0, n, 256)[(1, 1, 1)]

POINTERS = "y.data_ptr(), x.data_ptr(), z.data_ptr()"
PATHS = {
    "gantry, kernel": "gantry_kernel(y, x, z, 2.0, n, grid=1, block=256)",
    "gantry, kernel again": "gantry_kernel(y, x, z, 2.0, n, grid=1, block=256)",
    "gantry, 3 allocations": "gantry_kernel(ay, ax, az, 2.0, n, grid=1, block=256)",
    "gantry, host function": "gantry_host(y, x, z, 2.0, n)",
    "gantry, CuPy arrays": "gantry_kernel(cy, cx, cz, 2.0, n, grid=1, block=256)",
    "ctypes": f"c_blend({POINTERS}, 2.0, n, torch.cuda.current_stream().cuda_stream)",
    "ctypes, cached stream": f"c_blend({POINTERS}, 2.0, n, cached_stream)",
    "CuPy RawKernel": "raw_blend((1,), (256,), (cy, cx, cz, raw_a, raw_n))",
    "Triton, precompiled": "triton_blend(y, x, z, 2.0, n, 256)",
    "torch.add": "torch.add(x, z, alpha=2.0, out=y)",
    "apache-tvm-ffi": "tvm_blend(y, x, z, 2.0, n)",
    "package, kernel": "bound_kernel(y, x, z, 2.0, n)",
    "package, host function": "bound_host(y, x, z, 2.0, n)",
    "package, allocating": "bound_kernel(x=x, z=z, a=2.0)",
    "torch.add, allocating": "torch.add(x, z, alpha=2.0)",
    "custom op, derived": "derived_op(x, z, 2.0)",
    "custom op, hand-written": "written_op(x, z, 2.0)",
}
RIVALS = [
    ("package, kernel", "ctypes"),
    ("package, kernel", "apache-tvm-ffi"),
    ("package, host function", "ctypes"),
    ("package, host function", "apache-tvm-ffi"),
    ("package, allocating", "torch.add, allocating"),
    ("custom op, derived", "custom op, hand-written"),
]

START = f"""import time
start = time.perf_counter()
import gantry_cuda
from gantry_cuda import In, Out, f32, i32
@gantry_cuda.load({ops.__file__!r}).bind(grid="cdiv(n, 256)", block=256)
def blend(y: Out[f32, "n"], x: In[f32, "n"], z: In[f32, "n"], a: f32, n: i32): ...
print(time.perf_counter() - start)"""


def measure(title):
    names = {**globals(), "cached_stream": torch.cuda.current_stream().cuda_stream}
    timers = {name: timeit.Timer(call, globals=names) for name, call in PATHS.items()}
    for name, timer in timers.items():
        result = (ay if "(ay," in PATHS[name] else y).zero_()
        torch.cuda.synchronize()
        timer.timeit(BURST)
        if "allocating" in name or "custom op" in name:
            result = eval(PATHS[name], names)
        torch.cuda.synchronize()
        torch.testing.assert_close(result, x + 2 * z)

    times = {name: [] for name in PATHS}
    for _ in range(ROUNDS):
        for name in random.sample(list(PATHS), len(PATHS)):
            times[name].append(timers[name].timeit(BURST) / BURST * 1e9)
            torch.cuda.synchronize()

    medians = {name: statistics.median(samples) for name, samples in times.items()}
    print(f"\n{title:26}{'ns':>8}  gantry's kernel / this")
    for name, median in medians.items():
        print(f"{name:26}{median:8.0f}  {medians['gantry, kernel'] / median:.3f}")
    for ours, theirs in RIVALS:
        print(f"{ours} / {theirs}: {medians[ours] / medians[theirs]:.3f}")


print(f"{torch.cuda.get_device_name()}, Python {sys.version.split()[0]}", end="")
print("".join(f", {each.__name__} {each.__version__}" for each in (torch, cupy, triton, tvm_ffi)))
measure("The default stream")
side = torch.cuda.Stream()
with torch.cuda.stream(side), cupy.cuda.Stream.from_external(side):
    measure("Another stream")
starts = [float(subprocess.check_output([sys.executable, "-c", START])) for _ in range(5)]
print(f"\nImport, load and bind in a new process: {statistics.median(starts):.3f} s")

"""A Triton program on stand-ins for the GPU and for PyTorch, which prints what it saw."""

import json
import os
import struct
import sys
import types

import on_stand_in  # noqa: F401
import stand_in
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

os.chdir(os.path.dirname(__file__))
left_to_triton, hooked = [], []


def launcher_for(source, _):
    def launch(*given):
        metadata, on_enter = given[6:8]
        if on_enter is not None:
            on_enter(metadata)
        left_to_triton.append(source.fn.__name__)

    return launch


triton.knobs.runtime.launch_enter_hook.add(lambda metadata: hooked.append(metadata.get()["name"]))
triton.runtime.driver.set_active(
    types.SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda _: 0,
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
        launcher_cls=launcher_for,
        utils=types.SimpleNamespace(
            get_device_properties=lambda _: {"max_shared_mem": 1 << 16},
            load_binary=lambda *_: (1, 1, 32, 0, 1024),
            unload_module=lambda _: None,
        ),
    )
)


class Tensor:
    dtype = tl.float32

    def __init__(self, length, offset=0):
        start = stand_in.allocate(4 * length, 0, False)
        self.data_ptr = lambda: start + 4 * offset
        self.element_size = lambda: 4
        storage = types.SimpleNamespace(data_ptr=lambda: start, nbytes=lambda: 4 * length)
        self.untyped_storage = lambda: storage


@triton.jit
def fill(y, unused, grid, step, value, short: tl.bfloat16, BLOCK: tl.constexpr):
    tl.store(y + tl.arange(0, BLOCK) * step, value + grid + short)


@triton.jit
def pair(both):
    tl.store(both[0], both[1])


stand_in.add_kernel("fill", [8, 4, 4, 2, 8, 8])
stand_in.watch([8, 4, 4, 2])
y = Tensor(64, offset=4)
fill[(3, 2)](y, None, 7, 1, 0.5, 0.3, BLOCK=32)  # the line that the log names
address, *numbers = struct.unpack("<QifH", stand_in.received())
seen = {"arguments": [address - y.data_ptr(), *numbers], "grid": stand_in.last_launch()["grid"]}
for _ in range(2):
    pair[(1,)]((y, 2.0))
fill[(1,)](y, None, 7, 1, 1e300, 0.3, BLOCK=32)  # Triton passes it as infinity.
seen |= {"left_to_triton": left_to_triton, "hooked": hooked, "argv": sys.argv[1:]}
print(json.dumps(seen))

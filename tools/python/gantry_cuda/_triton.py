"""Sends Triton's launches through gantry, for `python -m gantry_cuda run`."""

import functools
import inspect
import os
import struct
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import triton
from triton.compiler import CompiledKernel

from . import _core
from ._undeclared import TRITON_TYPES, from_triton

Function = Callable[..., Any]

OWN_FOLDERS = tuple(os.path.dirname(file) + os.sep for file in (triton.__file__, __file__))

reported: set[str] = set()  # the names of the kernels that ran unchecked


class Storage:
    """A view that starts at a tensor's address, and spans all of its storage in both directions."""

    def __init__(self, tensor: Any) -> None:
        if isinstance(tensor, triton.TensorWrapper):
            tensor = tensor.base
        if not hasattr(tensor, "untyped_storage"):
            raise TypeError(f"it is given a {type(tensor).__name__} in place of a PyTorch tensor")
        storage, address, size = tensor.untyped_storage(), tensor.data_ptr(), tensor.element_size()
        behind = (address - storage.data_ptr()) // size if address else 0
        ahead = storage.nbytes() // size - behind if address else 0
        self.__cuda_array_interface__ = {
            "data": (address, False),
            "typestr": f"<u{size}",
            "shape": (ahead, behind + 1) if behind else (ahead,),
            "strides": (size, -size) if behind else None,
        }


class Stream:
    def __init__(self, handle: int) -> None:
        self.handle = handle

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


def to_argument(kind: str, value: Any) -> Any:
    if kind == "bf16":  # Triton cuts off the low bits, where gantry would round.
        return struct.unpack("<f", b"\0\0" + struct.pack("<f", value)[2:])[0]
    return Storage(value) if kind.startswith("*") else value


@functools.cache
def caller_at(file: str, line: int) -> Function:
    """A function that makes a call as if from that line, since gantry names its caller's line."""
    code = (lambda call: call()).__code__
    return FunctionType(code.replace(co_filename=file, co_firstlineno=line, co_name="<launch>"), {})


def users_line() -> tuple[str, int]:
    frame = sys._getframe()
    while frame.f_code.co_filename.startswith(OWN_FOLDERS) and frame.f_back is not None:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno or 1


def bind(kernel: Any) -> Function:
    if kernel.metadata.profile_scratch_size:
        raise TypeError("it writes to a profiler's buffer, which only Triton can pass")
    taken = {name: kind for name, kind in kernel.src.signature.items() if kind != "constexpr"}
    for name, kind in taken.items():
        if not isinstance(kind, str) or not (kind.startswith("*") or kind in TRITON_TYPES):
            raise TypeError(f"'{name}' is neither a tensor nor a number")
    # The code was compiled for these very tensors, so only the size of their elements matters.
    kinds = [(str(name), "*u8" if kind.startswith("*") else kind) for name, kind in taken.items()]
    signature = from_triton(kernel.name, kinds)
    for parameter in signature.parameters:
        if parameter.role == "pointer":
            parameter.type, parameter.passed_as = "const void*", "8"
    signature.stream_place = len(kinds)
    cubin = next(path for path in kernel.metadata_group.values() if str(path).endswith(".cubin"))
    code = _core.TritonCode([os.fsencode(cubin)])
    function = _core.callable_of([code.bind(signature)], __package__)
    assert function is not None
    return function


class Launcher:
    """Called as Triton's own launcher is, to which it leaves what it cannot take over."""

    has_launched = False

    def __init__(self, kernel: Any, original: Function) -> None:
        self.name, self.original = kernel.name, original
        self.function: Function | None = None
        try:
            self.kinds = list(kernel.src.signature.values())
            self.function = bind(kernel)
            # The keyword for the grid is not "grid" if the kernel has a parameter of that name.
            self.grid = list(inspect.signature(self.function).parameters)[-1]
        except Exception as obstacle:
            self.report(obstacle)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)

    def report(self, obstacle: Exception) -> None:
        if self.name not in reported:
            reported.add(self.name)
            reason = str(obstacle).removeprefix("gantry: ").removeprefix(f"{self.name}: ")
            print(f"gantry: {self.name}: runs unchecked: {reason}", file=sys.stderr)

    def __call__(self, *given: Any) -> Any:
        if self.function is not None and len(given[9:]) != len(self.kinds):
            self.report(TypeError("its launcher is called in a way that gantry does not know"))
            self.function = None
        if self.function is None:
            return self.original(*given)
        x, y, z, stream, _, _, metadata, on_enter, on_exit, *values = given
        if on_enter is not None:
            on_enter(metadata)
        try:
            self.launch(self.function, (x, y, z), stream, values)
        except (TypeError, ValueError, OverflowError) as refused:  # A refusal enqueues nothing.
            self.report(refused)
            self.original(*given[:7], None, None, *values)  # The hooks are called here.
        finally:
            if on_exit is not None:
                on_exit(metadata)

    def launch(self, function: Function, grid: object, stream: int, values: list[Any]) -> None:
        arguments = [
            to_argument(kind, value)
            for kind, value in zip(self.kinds, values, strict=True)
            if kind != "constexpr"
        ]
        call = functools.partial(function, *arguments, Stream(stream), **{self.grid: grid})
        caller_at(*users_line())(call)
        Launcher.has_launched = True


def take_over() -> None:
    """Every launch gets its launcher from `CompiledKernel.run`, which also loads the kernel."""
    if not hasattr(CompiledKernel, "run"):
        sys.exit(f"gantry: run needs Triton 3.5 or later, but this is {triton.__version__}")
    original = CompiledKernel.run.fget

    def run(kernel: Any) -> Any:
        launcher = original(kernel)
        if "_gantry_launcher" not in vars(kernel):
            kernel._gantry_launcher = Launcher(kernel, launcher)
        return kernel._gantry_launcher

    CompiledKernel.run = property(run)


def finish() -> None:
    """Raises the report of a fault or a bad access that no launch has yet reported."""
    if Launcher.has_launched:
        _core.synchronize()

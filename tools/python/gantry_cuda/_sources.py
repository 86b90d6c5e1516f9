"""The kinds of compiled code that `load` opens, behind one interface."""

import contextlib
import dataclasses
import functools
import os
from typing import Protocol

from . import _core
from ._aitemplate import Model, is_model, open_folder
from ._signature import Signature, refusal
from ._undeclared import Entry, from_entry, from_triton


class Source(Protocol):
    def bind(self, name: str, signature: Signature, unverified: bool) -> object:
        """Verifies the signature against the code that the name means."""

    def bind_undeclared(self, name: str) -> dict[str, object]:
        """All that the name may mean, by symbol. Raises LookupError if that is nothing."""


def as_kernel(signature: Signature) -> Signature:
    """A kernel's `Stream` is an argument of the call, and not of the kernel."""
    if signature.result != "void":
        raise refusal(signature.name, "is a kernel, which returns None")
    return dataclasses.replace(signature, stream_position=-1)


def bind_entries(
    code: _core.DeviceCode | _core.HostCode, name: str, entries: list[Entry]
) -> dict[str, object]:
    if not entries:
        try:  # Binding gives the sentence that lists near names.
            code.bind(name, Signature(name), False)
        except _core.SignatureError as missing:
            raise LookupError(str(missing)) from None
    is_host = isinstance(code, _core.HostCode)
    return {
        entry["symbol"]: code.bind(entry["symbol"], from_entry(name, entry, is_host), True)
        for entry in entries
    }


class Kernels:
    """A cubin, a fatbin or PTX, or the kernels inside host code."""

    def __init__(self, code: _core.DeviceCode) -> None:
        self.code = code

    def bind(self, name: str, signature: Signature, unverified: bool) -> object:
        return self.code.bind(name, as_kernel(signature), unverified)

    def bind_undeclared(self, name: str) -> dict[str, object]:
        return bind_entries(self.code, name, self.code.entries(name))


class SharedLibrary:
    """Host functions and kernels. Each kernel also has a host stub, which must never be called."""

    def __init__(self, code: _core.HostCode) -> None:
        self.code = code

    @functools.cached_property
    def kernels(self) -> Kernels | None:
        """Read only when needed, since a large library has much to decompress."""
        try:
            return Kernels(_core.DeviceCode.from_file(self.code.path()))
        except OSError:
            return None

    def find(self, name: str) -> tuple[list[Entry], Kernels | None]:
        """The host functions of that name, and the kernels if any has it too."""
        functions = self.code.entries(name)
        if (functions and all(one["has_record"] for one in functions)) or self.kernels is None:
            return functions, None
        stubs = {one["symbol"] for one in self.kernels.code.entries(name)}
        functions = [one for one in functions if one["symbol"] not in stubs]
        return functions, self.kernels if stubs else None

    def bind(self, name: str, signature: Signature, unverified: bool) -> object:
        functions, kernels = self.find(name) if signature.result == "void" else ([], None)
        if kernels is None:
            return self.code.bind(name, signature, unverified)
        for function in functions:
            with contextlib.suppress(_core.SignatureError):
                return self.code.bind(function["symbol"], signature, unverified)
        return kernels.bind(name, signature, unverified)

    def bind_undeclared(self, name: str) -> dict[str, object]:
        functions, kernels = self.find(name)
        if kernels is not None and not functions:
            return kernels.bind_undeclared(name)
        return bind_entries(self.code, name, functions)


class TritonKernel:
    """One entry of Triton's cache, or several specialisations of one kernel."""

    def __init__(self, paths: list[str]) -> None:
        self.code = _core.TritonCode([os.fsencode(path) for path in paths])

    def other_name(self, name: str) -> str | None:
        """Triton 2 ends a kernel's name with its arguments' indices, from 0."""
        own = self.code.name()
        is_meant = own == name or own.startswith(f"{name}_0")
        return None if is_meant else f"is not in this Triton entry, whose kernel is '{own}'"

    def bind(self, name: str, signature: Signature, unverified: bool) -> object:
        if reason := self.other_name(name):
            raise refusal(name, reason)
        return self.code.bind(as_kernel(signature))

    def bind_undeclared(self, name: str) -> dict[str, object]:
        if reason := self.other_name(name):
            raise LookupError(f"gantry: {name}: {reason}")
        return {name: self.code.bind(from_triton(name, self.code.parameters()))}


def is_shared_library(path: str) -> bool:
    """By its ELF header. A bare name that is no file here is left to the dynamic loader."""
    if os.sep not in path and ".so" in path and not os.path.exists(path):
        return True
    with open(path, "rb") as file:
        header = file.read(20)
    shared_object, cuda_machine = b"\x03\x00", b"\xbe\x00"
    return (
        header[:4] == b"\x7fELF" and header[16:18] == shared_object and header[18:] != cuda_machine
    )


def open_file(path: str) -> Source:
    if (outlines := _core.outlines_in(os.fsencode(path))) is not None:
        return open_folder(path, outlines)
    if _core.is_triton_entry(os.fsencode(path)):
        return TritonKernel([path])
    if not is_shared_library(path):
        return Kernels(_core.DeviceCode.from_file(os.fsencode(path)))
    is_here = os.path.exists(path)
    code = _core.HostCode.from_file(
        os.fsencode(os.path.join(".", path) if is_here and os.sep not in path else path)
    )
    return Model(code) if is_model(code) else SharedLibrary(code)

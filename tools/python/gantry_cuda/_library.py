"""`load`, and the `Library` that it returns."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._declared import read_declaration
from ._signature import Contract, refusal, split_extents
from ._sources import Kernels, Source, TritonKernel, open_file

Function = Callable[..., Any]
Path = str | os.PathLike[str]
Extents = str | int | Sequence[str | int]


def entries_for(**stated: Extents | None) -> list[Contract]:
    entries = []
    for kind, value in stated.items():
        if value is None:
            continue
        parts = value if isinstance(value, tuple | list) else [value]
        if kind == "expects":
            entries += [Contract(kind, extents=(str(part),)) for part in parts]
        elif kind == "shared_bytes":
            entries.append(Contract(kind, extents=(str(value),)))
        else:
            entries.append(Contract(kind, extents=split_extents(*parts)))
    return entries


class Library:
    """Compiled code, from `load`.

    Its attributes and items are the functions and kernels whose types the file gives, as in
    `ops.scale` and `ops["ns::scale<float>"]`. `bind` declares the others, and adds shapes to any.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._found: dict[str, Function] = {}

    def bind(
        self,
        name: str | None = None,
        *,
        unverified: bool = False,
        grid: Extents | None = None,
        block: Extents | None = None,
        shared_bytes: str | int | None = None,
        expects: str | Sequence[str] | None = None,
    ) -> Callable[[Function], Function]:
        """A decorator that verifies a declaration against the code, and returns a checked call.

        `name` is a symbol or a name in source code, and by default the declaration's own. In it,
        "{T}" stands for each type of the TypeVar T. `unverified` accepts code that says nothing of
        its parameters. The rest are extents, in which the parameters' names may be used.
        """
        if name is not None and not isinstance(name, str):
            raise TypeError('gantry: bind takes a name; write @ops.bind("name") or @ops.bind()')
        entries = entries_for(grid=grid, block=block, shared_bytes=shared_bytes, expects=expects)

        def decorate(declaration: Function) -> Function:
            bound = []
            for types, signature in read_declaration(declaration, sys._getframe(1).f_locals):
                symbol = signature.name if name is None else name
                for variable, chosen in types.items():
                    symbol = symbol.replace(f"{{{variable}}}", chosen)
                signature.entries = entries
                bound.append(self._source.bind(symbol, signature, bool(unverified)))
            function = _core.callable_of(bound, str(declaration.__module__))
            if function is None:
                reason = "has a TypeVar that no tensor has, so no call could choose its type"
                raise refusal(declaration.__name__, reason)
            return function

        return decorate

    def __getitem__(self, name: str) -> Function:
        if name not in self._found:
            bound = self._source.bind_undeclared(name)
            function = _core.callable_of(list(bound.values()), __package__)
            if function is None:
                reason = "has overloads that no dtype tells apart; declare one, or give its symbol"
                raise refusal(name, "\n  ".join([f"{reason}:", *list(bound)[:12]]))
            self._found[name] = function
        return self._found[name]

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(f"'Library' object has no attribute {name!r}")
        try:
            function = vars(self)[name] = self[name]
        except LookupError as missing:
            raise AttributeError(str(missing)) from None
        return function


def load(source: Path | bytes | bytearray | memoryview | Sequence[Path], /) -> Library:
    """Reads compiled code. It needs no GPU.

    A path names a shared library, a cubin, a fatbin, PTX, an entry of Triton's cache or an
    AITemplate model or its build folder. Several paths are specialisations of one Triton kernel.
    Bytes are a cubin, a fatbin or PTX.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        return Library(Kernels(_core.DeviceCode.from_bytes(bytes(source))))
    if isinstance(source, str) and "\n" in source and ".entry" in source:
        raise ValueError("gantry: a string names a file, but this one is PTX; pass its .encode()")
    if isinstance(source, str | os.PathLike):
        return Library(open_file(os.fsdecode(source)))
    if not isinstance(source, list | tuple) or not source:
        raise TypeError(f"gantry: load takes a path, a list of paths or bytes, not {source!r}")
    return Library(TritonKernel([os.fsdecode(path) for path in source]))

"""The words of a declaration. Each annotation is a `typing.Annotated`, so type checkers read it."""

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from ._signature import Contract, split_extents


@dataclass(frozen=True, repr=False)
class Element:
    name: str
    spelling: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Role:
    name: str
    is_const: bool = False


@dataclass(frozen=True)
class PassedAs:
    spelling: str


i8 = Annotated[int, Element("i8", "signed char")]
i16 = Annotated[int, Element("i16", "short")]
i32 = Annotated[int, Element("i32", "int")]
i64 = Annotated[int, Element("i64", "long")]
u8 = Annotated[int, Element("u8", "unsigned char")]
u16 = Annotated[int, Element("u16", "unsigned short")]
u32 = Annotated[int, Element("u32", "unsigned int")]
u64 = Annotated[int, Element("u64", "unsigned long")]
f16 = Annotated[float, Element("f16", "__half")]
bf16 = Annotated[float, Element("bf16", "__nv_bfloat16")]
f32 = Annotated[float, Element("f32", "float")]
f64 = Annotated[float, Element("f64", "double")]
f8e4m3 = Annotated[float, Element("f8e4m3", "__nv_fp8_e4m3")]
f8e5m2 = Annotated[float, Element("f8e5m2", "__nv_fp8_e5m2")]
void = Annotated[Any, Element("void", "void")]

CudaResult = Annotated[None, Element("CudaResult", "cudaError")]
Stream = Annotated[Any, Role("stream")]

if TYPE_CHECKING:
    from typing import Annotated as HostIn
    from typing import Annotated as HostOut
    from typing import Annotated as In
    from typing import Annotated as InOut
    from typing import Annotated as Out

    __all__ = ["HostIn", "HostOut", "In", "InOut", "Out"]
else:

    class Pointer:
        """Subscripted with an element type, and then any extents and contracts."""

        role: Role

        def __class_getitem__(cls, items: object) -> object:
            element, *rest = items if isinstance(items, tuple) else (items,)
            return Annotated[(element, cls.role, *rest)]

    class In(Pointer):
        """A tensor that is read: `In[f16, "n, 64"]`."""

        role = Role("in", is_const=True)

    class Out(Pointer):
        """A tensor that is written. If its shape is known, a call may leave it out."""

        role = Role("out")

    class InOut(Pointer):
        """A tensor that is read and written."""

        role = Role("inout")

    class HostIn(Pointer):
        """A pointer to host memory that is read. A call may pass a number."""

        role = Role("host", is_const=True)

    class HostOut(Pointer):
        """A pointer to host memory that may be written: a ctypes value or a NumPy array."""

        role = Role("host")


def numbers(kind: str, *values: int) -> Contract:
    return Contract(kind, numbers=tuple(map(operator.index, values)))


index32 = Contract("index32")
no_alias = Contract("no_alias")


def strides(*extents: str | int) -> Contract:
    """A tensor's strides in elements, written like its shape. Without them it is dense."""
    return Contract("strides", extents=split_extents(*extents))


def nbytes(extent: str | int, /) -> Contract:
    """A tensor's least size in bytes."""
    return Contract("bytes", extents=(str(extent),))


def aligned(size: int, /) -> Contract:
    """A tensor's address is a multiple of this many bytes."""
    return numbers("aligned", size)


def slack(size: int, /) -> Contract:
    """The kernel may read this many bytes past a tensor's end. Only the mode "bounds" uses it."""
    if not 0 <= size < 2**32:
        raise ValueError(f"gantry: slack takes a number of bytes below 2**32, not {size}")
    return numbers("slack", size)


def multiple_of(divisor: int, /) -> Contract:
    """An integer is a multiple of this."""
    return numbers("multiple_of", divisor)


def in_range(lowest: int, highest: int, /) -> Contract:
    """An integer lies between these, both included."""
    return numbers("in_range", lowest, highest)


def folded(value: int | None, /) -> Contract:
    """Triton may have compiled this integer in as the value, or this tensor as None."""
    return Contract("folded_null") if value is None else numbers("folded", value)


def passed_as(spelling: str | int) -> PassedAs:
    """The code's prototype has this C++ type, such as "void*"; or any type of this many bytes."""
    return PassedAs(str(spelling))

"""A signature as plain data, which is what the extension reads (core/declared.hpp).

Types are C++ spellings, as `describe` in core/types.hpp takes them.
"""

from dataclasses import dataclass, field

from ._core import SignatureError

# How a value is passed to a host function: a type, or the layouts of a struct's members.
Layout = str | tuple["Layout", ...]


@dataclass(frozen=True)
class Contract:
    """What a parameter needs beyond its type, or what a call needs as a whole."""

    kind: str
    numbers: tuple[int, ...] = ()
    extents: tuple[str, ...] = ()


@dataclass
class Parameter:
    name: str
    role: str
    type: str
    contracts: list[Contract] = field(default_factory=list)
    passed_as: str = ""
    layout: Layout | None = None
    may_be_value: bool = False  # eight bytes may be passed in place of a tensor


@dataclass
class Signature:
    name: str
    parameters: list[Parameter] = field(default_factory=list)
    entries: list[Contract] = field(default_factory=list)
    result: str = "void"
    stream_position: int = -1  # where the callee takes its stream
    stream_place: int | None = None  # where the caller may pass it by position
    stream_name: str = ""  # if it is not the usual one
    defaults: dict[str, object] = field(default_factory=dict)
    summary: str = ""


def refusal(function: str, reason: str) -> SignatureError:
    return SignatureError(f"gantry: {function}: {reason}")


def split_extents(*texts: object) -> tuple[str, ...]:
    """Splits at the commas outside parentheses. The extension parses each part."""
    parts = []
    for text in map(str, texts):
        depth = start = 0
        for index, letter in enumerate(text):
            depth += (letter == "(") - (letter == ")")
            if letter == "," and depth == 0:
                parts.append(text[start:index].strip())
                start = index + 1
        if last := text[start:].strip():
            parts.append(last)
    return tuple(parts)

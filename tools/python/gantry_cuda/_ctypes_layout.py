"""What a ctypes type says of a struct or a handle."""

import ctypes
from typing import Any

from ._signature import Layout

# By the letter that ctypes gives each of its simple types.
SPELLINGS = {
    "?": "bool", "c": "char", "b": "signed char", "h": "short", "i": "int", "l": "long",
    "B": "unsigned char", "H": "unsigned short", "I": "unsigned int", "L": "unsigned long",
    "f": "float", "d": "double", "P": "void*", "z": "const char*",
}  # fmt: skip


def is_ctypes(annotation: object) -> bool:
    kinds = (ctypes._SimpleCData, ctypes._Pointer, ctypes.Structure, ctypes.Union, ctypes.Array)
    return isinstance(annotation, type) and issubclass(annotation, kinds)


def layout_of(kind: Any) -> Layout | None:
    """None for what libffi has no type for, such as a union or a bit-field."""
    members: list[Layout | None]
    if issubclass(kind, ctypes._Pointer):
        return "void*"
    if issubclass(kind, ctypes.Array):
        members = [layout_of(kind._type_)] * kind._length_
    elif issubclass(kind, ctypes.Structure):
        fields = [one for base in kind.__mro__[::-1] for one in vars(base).get("_fields_", ())]
        members = [layout_of(one[1]) if len(one) == 2 else None for one in fields]
    else:
        return SPELLINGS.get(getattr(kind, "_type_", ""))
    known = tuple(member for member in members if member is not None)
    return known if known and len(known) == len(members) else None

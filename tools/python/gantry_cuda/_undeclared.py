"""Makes a signature of what a file says: a record, a mangled name, or Triton's IR."""

import re
from typing import TypedDict

from ._signature import Contract, Parameter, Signature, refusal


class Compiled(TypedDict):
    """A parameter or a result, as core/entries.hpp gives it. What is unknown is empty or 0."""

    name: str
    role: str
    size: int
    spelling: str
    element: str
    is_known: bool  # whether a signature can spell the element
    is_enum: bool
    element_size: int
    pointers: int
    is_const: bool
    is_reference: bool
    has_fields: bool
    contracts: str


class Entry(TypedDict):
    name: str
    symbol: str
    has_record: bool
    has_parameters: bool
    parameters: list[Compiled]
    result: Compiled
    expects: list[str]


INTEGERS = {1: "signed char", 2: "short", 4: "int", 8: "long"}

TRITON_TYPES = {
    "i1": "bool", "i8": "signed char", "i16": "short", "i32": "int", "i64": "long",
    "u1": "bool", "u8": "unsigned char", "u16": "unsigned short", "u32": "unsigned int",
    "u64": "unsigned long", "fp16": "__half", "bf16": "__nv_bfloat16", "fp32": "float",
    "fp64": "double", "fp8e4nv": "__nv_fp8_e4m3", "fp8e5": "__nv_fp8_e5m2", "nvTmaDesc": "128",
}  # fmt: skip


def read_contracts(text: str) -> list[Contract]:
    """From a descriptor's spelling, such as `shape<"n", 14>, aligned<16>, nullable`."""
    contracts = []
    for kind, inside in re.findall(r"(\w+)(?:<([^>]*)>)?", text):
        values = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(-?\d+)', inside)]
        if kind in ("shape", "strides", "bytes"):
            contracts.append(Contract(kind, extents=tuple(values)))
        else:
            contracts.append(Contract(kind, numbers=tuple(map(int, values))))
    return contracts


def value_type(compiled: Compiled) -> str:
    if compiled["pointers"] != 0:
        return "?void*"
    if compiled["is_known"]:
        return compiled["element"]
    return f"?{INTEGERS[compiled['size']]}" if compiled["is_enum"] else str(compiled["size"])


def to_parameter(compiled: Compiled, name: str, is_host: bool) -> Parameter:
    role, contracts = compiled["role"], read_contracts(compiled["contracts"])
    if compiled["pointers"] == 0:
        return Parameter(name, "scalar", value_type(compiled), contracts)
    if role == "scalar":  # A handle.
        return Parameter(name, "scalar", "8", layout="void*")

    is_typed = compiled["is_known"] and compiled["pointers"] == 1
    if not role and compiled["is_reference"]:
        role = "host"
    elif not role and is_typed:
        role, contracts = "in" if compiled["is_const"] else "inout", [Contract("nullable")]
    elif not role:  # To a host function, a pointer to a struct may as well be a handle.
        return Parameter(name, "pointer", "const void*", passed_as="8", may_be_value=is_host)
    size = 8 if compiled["pointers"] > 1 else compiled["element_size"]
    element = compiled["element"] if is_typed else size or "void"
    pointer = f"{'const ' if compiled['is_const'] else ''}{element}*"
    return Parameter(name, role, pointer, contracts, passed_as="" if is_typed else "8")


def from_entry(name: str, entry: Entry, is_host: bool) -> Signature:
    if not entry["has_parameters"] or not all(each["spelling"] for each in entry["parameters"]):
        unverified = "" if entry["has_parameters"] else ", unverified=True"
        advice = f'declare it with bind("{name}"{unverified})'
        raise refusal(name, f"has a C name, which does not give its parameters' types; {advice}")

    made = Signature(name)
    for position, each in enumerate(entry["parameters"]):
        is_stream = each["element"] == "CUstream_st" and each["pointers"] == 1 and not each["role"]
        if is_host and is_stream and made.stream_position < 0:
            made.stream_position = position
        elif each["size"] == 0:
            raise refusal(name, f"takes a {each['spelling']} of unknown size; declare it with bind")
        else:
            fallback = f"arg{len(made.parameters) + 1}"
            made.parameters.append(to_parameter(each, each["name"] or fallback, is_host))

    result = entry["result"]
    if result["spelling"] == "const char*":
        made.result = "const char*"
    elif result["is_known"] or result["size"] != 0:
        made.result = value_type(result)
    # These may name fields, which a struct's bytes do not show. The export checks them itself.
    if not any(each["has_fields"] for each in entry["parameters"]):
        made.entries = [Contract("expects", extents=(one,)) for one in entry["expects"]]
    return made


def from_triton(name: str, parameters: list[tuple[str, str]]) -> Signature:
    """Nothing shows which tensors the kernel writes, or which strides it expects."""
    names = [own for own, _ in parameters]
    made = Signature(name)
    for position, (own, kind) in enumerate(parameters, 1):
        is_usable = own.isascii() and own.isidentifier() and own != "_" and names.count(own) == 1
        own = own if is_usable else f"arg{position}"
        element = TRITON_TYPES[kind.removeprefix("*")]
        if kind.startswith("*"):
            made.parameters.append(Parameter(own, "pointer", f"const {element}*"))
        else:
            made.parameters.append(Parameter(own, "scalar", element))
    return made

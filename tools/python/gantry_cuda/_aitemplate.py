"""What AITemplate builds: a model's library, and the folder whose sources describe it."""

import dataclasses
import glob
import os
from typing import TypedDict

from . import _core
from ._signature import Contract, Parameter, Signature, refusal


class Outlined(TypedDict):
    """A parameter, as core/folder.hpp gives it."""

    role: str
    name: str
    type: str
    passed_as: str
    shape: list[str] | None
    bytes: str
    alignment: int
    is_nullable: bool
    range: tuple[int, int] | None
    remark: str


class Outline(TypedDict):
    parameters: list[Outlined]
    conditions: list[str]
    result: str
    remark: str
    obstacle: str


SPELLINGS = {
    "std::uint8_t": "unsigned char", "std::int32_t": "int", "std::uint32_t": "unsigned int",
    "std::int64_t": "long", "std::size_t": "unsigned long", "cudaError_t": "cudaError",
}  # fmt: skip


def spelled(text: str) -> str:
    for name, built_in in SPELLINGS.items():
        text = text.replace(name, built_in)
    return text


def to_parameter(outlined: Outlined) -> Parameter:
    role, element = outlined["role"], spelled(outlined["type"])
    made = Parameter(outlined["name"], role, element, passed_as=spelled(outlined["passed_as"]))
    if outlined["shape"] is not None:
        made.contracts.append(Contract("shape", extents=tuple(outlined["shape"])))
    if outlined["bytes"]:
        made.contracts.append(Contract("bytes", extents=(outlined["bytes"],)))
    if outlined["alignment"]:
        made.contracts.append(Contract("aligned", numbers=(outlined["alignment"],)))
    if outlined["is_nullable"]:
        made.contracts.append(Contract("nullable"))
    if outlined["range"] is not None:
        made.contracts.append(Contract("in_range", numbers=outlined["range"]))

    if role == "host" and element.endswith("*"):  # An array of pointers.
        made.type, made.passed_as = "8*", "8"
    elif role == "host" and not outlined["remark"] and not element.startswith("const "):
        # An extent that is only read, so a call may pass a number or leave it out.
        made.type, made.passed_as = f"const {element}*", f"{element}*"
    elif role != "scalar":
        made.type = f"{'const ' if role == 'in' else ''}{element}*"
    return made


def from_outline(name: str, outline: Outline) -> Signature:
    if outline["obstacle"]:
        raise refusal(name, f"has no descriptor, because {outline['obstacle']}")
    made = Signature(name, result=spelled(outline["result"]) or "void")
    made.entries = [Contract("expects", extents=(each,)) for each in outline["conditions"]]
    remarks = [outline["remark"]]
    for position, each in enumerate(outline["parameters"]):
        if each["role"] == "stream_slot":
            made.stream_position = position
            continue
        made.parameters.append(to_parameter(each))
        if each["range"] is not None and each["range"][0] == each["range"][1]:
            made.defaults[each["name"]] = each["range"][0]
        remarks.append(each["remark"] and f"{each['name']}: {each['remark']}")
    made.summary = "\n".join(filter(None, remarks))
    return made


def is_model(code: _core.HostCode) -> bool:
    return bool(code.entries("AITemplateModelContainerRun"))


class Model:
    """Binding its run sets it up on the current device. Any other name means an operator."""

    def __init__(self, code: _core.HostCode, outlines: dict[str, Outline] | None = None) -> None:
        self.code, self.outlines = code, outlines
        self.run: object = None  # that of the folder, which its constants belong to

    def bind(self, name: str, signature: Signature, unverified: bool) -> object:
        if name not in ("run", "constants"):
            return self.code.bind(name, signature, unverified, True)
        bind = self.code.bind_run if name == "run" else self.code.bind_constants
        return bind(dataclasses.replace(signature, stream_position=-1))

    def bind_undeclared(self, name: str) -> dict[str, object]:
        if self.outlines is None:
            reason = (
                "a model does not give its shapes; load its build folder, or declare it with bind"
            )
            raise LookupError(f"gantry: {name}: {reason}")
        if name not in self.outlines:
            known = ", ".join(self.outlines)
            raise LookupError(f"gantry: {name}: is not in this build folder, which has {known}")
        if name in ("run", "constants") and self.run is None:
            self.run = self.bind("run", from_outline("run", self.outlines["run"]), False)
        if name == "run":
            return {name: self.run}
        return {name: self.bind(name, from_outline(name, self.outlines[name]), False)}


def open_folder(path: str, outlines: dict[str, Outline]) -> Model:
    files = sorted(glob.glob(os.path.join(glob.escape(path), "*.so")))
    opened = {file: _core.HostCode.from_file(os.fsencode(file)) for file in files}
    models = {file: code for file, code in opened.items() if is_model(code)}
    if len(models) != 1:
        found = f"several: {', '.join(models)}" if models else "none; build it first"
        raise OSError(f"gantry: '{path}' must hold the library of one model, but has {found}")
    return Model(models.popitem()[1], outlines)

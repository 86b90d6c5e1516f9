"""Makes a PyTorch operator of a function of gantry's, so that torch.compile keeps it in a graph."""

import math
import sys
from collections.abc import Callable
from typing import Any

import torch

from ._shapes import Dimensions, Extent
from ._signature import refusal

__all__ = ["custom_op"]

# As include/gantry/python/reflection.hpp gives them.
_Overload = dict[str, Any]
_Parameter = dict[str, Any]

_WRITTEN = ("out", "inout", "pointer")


def _is_tensor(parameter: _Parameter) -> bool:
    return "shape" in parameter


def _is_allocated(parameter: _Parameter) -> bool:
    return parameter["if_omitted"] in ("output", "scratch") and "default" not in parameter


def _dimensions(overload: _Overload, given: dict[str, Any]) -> Dimensions:
    """From the arguments by name. Each tensor is a pair of its shape and its strides."""
    scalars = {}
    equations: list[tuple[Extent, Any]] = []
    for index, each in enumerate(overload["parameters"]):
        value = given.get(each["name"], each.get("default"))
        if value is not None and _is_tensor(each):
            equations += zip(each["shape"], value[0], strict=False)
            equations += zip(each["strides"], value[1], strict=False)
        elif value is not None:
            scalars[index] = value
    dimensions = Dimensions(overload["dimensions"], scalars)
    dimensions.learn(equations)
    return dimensions


def _arguments(name: str, overload: _Overload) -> list[_Parameter]:
    """The parameters that the operator takes: all but those that every call can work out."""
    parameters = overload["parameters"]
    outputs = [
        each for each in parameters if each["if_omitted"] == "output" and _is_allocated(each)
    ]
    # A trial with sizes of 1 shows which names the tensors give.
    ones = ([1] * 8, [1] * 8)
    trial = {
        each["name"]: ones if _is_tensor(each) else 1
        for each in parameters
        if not _is_allocated(each)
        and not (_is_tensor(each) and each["nullable"])
        and (each["if_omitted"] != "inferred" or "default" in each)
    }
    new_strides = {each["name"]: ((), ones[1]) for each in outputs}
    for index, (*_, parameter) in enumerate(overload["dimensions"]):
        is_open = _dimensions(overload, trial | new_strides).values[index] is None
        if is_open and 0 <= parameter < len(parameters) and not _is_tensor(parameters[parameter]):
            trial[parameters[parameter]["name"]] = 1
    known = _dimensions(overload, trial)
    for each in outputs:
        if any(known.size(extent) is None for extent in each["shape"]):
            raise refusal(name, f"no argument gives the shape of the output '{each['name']}'")
    return [
        each
        for each in parameters
        if each["name"] in trial or (_is_tensor(each) and not _is_allocated(each))
    ]


def _schema(name: str, arguments: list[_Parameter], options: list[str], outputs: int) -> str:
    words = []
    has_defaults = True
    for index, each in reversed(list(enumerate(arguments))):
        if _is_tensor(each):
            kind = f"Tensor(a{index}!)" if each["role"] in _WRITTEN else "Tensor"
            kind += "?" if each["nullable"] else ""
        elif not (kind := each["type"].replace("int", "SymInt")):
            reason = "is neither a tensor nor a number, which is all that an operator takes"
            raise refusal(name, f"'{each['name']}' {reason}")
        default = each.get("default", math.nan)
        has_defaults &= default is None or math.isfinite(default)
        # PyTorch 2.10 and 2.11 raise IndexError for a mutated argument that equals its default.
        has_defaults &= each["role"] not in _WRITTEN
        convert = {"float": float, "SymInt": int, "bool": bool}.get(kind, str)
        words.append(f"{kind} {each['name']}" + (f"={convert(default)}" if has_defaults else ""))
    keywords = ["*", *(f"SymInt[] {option}" for option in options)] if options else []
    results = "Tensor" if outputs == 1 else f"({', '.join(['Tensor'] * outputs)})"
    return f"({', '.join([*reversed(words), *keywords])}) -> {results}"


def _fits(overload: _Overload, tensors: dict[str, torch.Tensor]) -> bool:
    wanted = {each["name"]: each["type"] for each in overload["parameters"]}
    return all(f"torch.{wanted[key]}" in ("torch.", str(one.dtype)) for key, one in tensors.items())


def _fake(name: str, overloads: list[_Overload], given: dict[str, Any]) -> Any:
    """The outputs without their values. The real call makes the checks."""
    tensors = {key: one for key, one in given.items() if isinstance(one, torch.Tensor)}
    overload = next((each for each in overloads if _fits(each, tensors)), overloads[0])
    sizes = {key: (one.shape, one.stride()) for key, one in tensors.items()}
    known = _dimensions(overload, given | sizes)
    like = max(tensors.values(), key=lambda one: one.is_cuda)
    made = []
    for each in overload["parameters"]:
        if each["if_omitted"] != "output" or not _is_allocated(each):
            continue
        shape = [known.size(extent) for extent in each["shape"]]
        if any(size is None for size in shape):
            shapes = ", ".join(f"'{key}' {tuple(one.shape)}" for key, one in tensors.items())
            raise ValueError(f"gantry: {name}: the shapes {shapes} give none to '{each['name']}'")
        shape += [each["parts"]] if each["parts"] else []
        made.append(like.new_empty(shape, dtype=getattr(torch, each["type"])))
    return made[0] if len(made) == 1 else tuple(made) or None


def custom_op(name: str, function: Callable[..., Any], /) -> Any:
    """Registers a function from `bind` or `python::def` as the operator "namespace::name".

    The operator returns the outputs that a call can allocate, and mutates the other written
    tensors. It takes no scratch memory, and no integer that its tensors give. The result is that of
    `torch.library.custom_op`, with the fake implementation already registered.
    """
    reflect = getattr(getattr(function, "__self__", None), "_gantry_reflect", None)
    if reflect is None:
        raise TypeError(f"gantry: {name}: needs a function from bind or python::def: {function!r}")
    overloads: list[_Overload] = reflect(function)
    first = overloads[0]
    if first["has_result"]:
        raise refusal(name, "returns a value, which tracing could not know without running it")
    arguments = _arguments(name, first)
    # A call finds an interned keyword by its address, and any other by its text.
    names = [sys.intern(each["name"]) for each in arguments]
    mutated = [each["name"] for each in arguments if each["role"] in _WRITTEN]
    outputs = sum(
        each["if_omitted"] == "output" and _is_allocated(each) for each in first["parameters"]
    )
    if not any(map(_is_tensor, arguments)):
        raise refusal(name, "takes no tensor, so nothing says on which device it runs")

    def run(*values: Any, **options: Any) -> Any:
        options.update(zip(names, values))  # noqa: B905
        return function(**options)

    schema = _schema(name, arguments, first["required_options"], outputs)
    operator = torch.library.custom_op(name, run, mutates_args=mutated, schema=schema)
    operator.register_fake(
        lambda *values, **_: _fake(name, overloads, dict(zip(names, values, strict=False)))
    )
    return operator

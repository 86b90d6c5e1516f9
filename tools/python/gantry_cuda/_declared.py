"""Reads a declaration, which is a Python function's annotations and defaults, into signatures."""

import ctypes
import inspect
import itertools
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from ._annotations import Element, PassedAs, Role
from ._ctypes_layout import is_ctypes, layout_of
from ._signature import Contract, Parameter, Signature, refusal, split_extents

Choice = Mapping[object, object]  # the type that each TypeVar stands for


@dataclass
class Parts:
    """An annotation, taken apart."""

    base: Any
    element: Element | None = None
    role: Role | None = None
    extents: list[object] = field(default_factory=list)
    contracts: list[Contract] = field(default_factory=list)
    passed_as: str = ""
    is_optional: bool = False


def take_apart(annotation: Any, choice: Choice) -> Parts:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2:
        others = [one for one in arguments if one is not type(None)]
        if len(others) == 1:
            parts = take_apart(others[0], choice)
            parts.is_optional = True
            return parts
    if isinstance(annotation, TypeVar) and annotation in choice:
        return take_apart(choice[annotation], choice)
    if origin is not Annotated:
        return Parts(annotation, Element("bool", "bool") if annotation is bool else None)

    parts = take_apart(arguments[0], choice)
    for item in arguments[1:]:
        if isinstance(item, Element):
            parts.element = item
        elif isinstance(item, Role):
            parts.role = item
        elif isinstance(item, Contract):
            parts.contracts.append(item)
        elif isinstance(item, PassedAs):
            parts.passed_as = item.spelling
        elif item is not ...:
            parts.extents.extend(item if isinstance(item, tuple) else [item])
    return parts


def to_parameter(name: str, parts: Parts, default: object) -> Parameter | str:
    """Or else the reason why the annotation is none of gantry's."""
    if parts.element is not None:
        made = Parameter(name, "scalar", parts.element.spelling)
    elif is_ctypes(parts.base):
        made = Parameter(name, "scalar", str(ctypes.sizeof(parts.base)))
        if parts.role is None:
            made.layout = layout_of(parts.base)
        else:
            made.passed_as = "8"  # Only C++ knows the struct's name.
    elif parts.base is inspect.Parameter.empty:
        return 'has no annotation, such as i32 or In[f32, "n"]'
    elif parts.base in (int, float):
        sized = "i32 or i64" if parts.base is int else "f32 or f64"
        return f"has the type {parts.base.__name__}, which has no size; write one such as {sized}"
    else:
        return f"has the type {parts.base!r}, but needs one of gantry's, or of ctypes"

    made.contracts = list(parts.contracts)
    made.passed_as = parts.passed_as or made.passed_as
    if parts.extents:
        made.contracts.insert(0, Contract("shape", extents=split_extents(*parts.extents)))
    if parts.role is not None:
        made.role = parts.role.name
        made.type = f"{'const ' if parts.role.is_const else ''}{made.type}*"
    elif made.type == "void":
        return "is void, which only the elements of a tensor can be"
    if default is None and made.role == "scalar":  # `| None` then only pleases a type checker.
        return made
    if parts.is_optional or (default is None and made.role == "in"):
        made.contracts.append(Contract("nullable"))
    return made


def to_result(function: str, parts: Parts) -> str:
    if parts.role is None and not parts.is_optional:
        if parts.element is not None:
            return parts.element.spelling
        if parts.base is None or parts.base is inspect.Signature.empty:
            return "void"
        if parts.base is str:
            return "const char*"
        if is_ctypes(parts.base) and isinstance(layout := layout_of(parts.base), str):
            return f"?{layout}"
    results = "None, CudaResult, a number such as i32, str or ctypes.c_void_p"
    raise refusal(function, f"returns {parts.base!r}, but a result is {results}")


def to_signature(name: str, declared: inspect.Signature, choice: Choice) -> Signature:
    made = Signature(name, result=to_result(name, take_apart(declared.return_annotation, choice)))
    for position, each in enumerate(declared.parameters.values()):
        about = f"argument {len(made.parameters) + 1} '{each.name}'"
        parts = take_apart(each.annotation, choice)
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise refusal(name, f"{about} stands for many, but each needs its own annotation")
        if parts.role == Role("stream"):
            if made.stream_position >= 0 or each.default not in (None, each.empty):
                raise refusal(name, "may have one Stream, whose only default is None")
            made.stream_position, made.stream_name = position, each.name
            made.stream_place = position
            continue
        parameter = to_parameter(each.name, parts, each.default)
        if isinstance(parameter, str):
            raise refusal(name, f"{about} {parameter}")
        made.parameters.append(parameter)
        if each.default is not each.empty:
            made.defaults[each.name] = each.default
    return made


def read_declaration(
    function: Callable[..., Any], scope: Mapping[str, Any]
) -> Iterator[tuple[dict[str, str], Signature]]:
    """A signature for each choice of its TypeVars' types, with the name of each chosen type.

    `scope` has the local names where the function was defined, which postponed annotations use.
    """
    name = function.__name__
    try:
        declared = inspect.signature(function, locals=scope, eval_str=True)
    except Exception as problem:
        raise refusal(name, f"has an annotation that cannot be evaluated: {problem}") from problem

    bases = [take_apart(each.annotation, {}).base for each in declared.parameters.values()]
    variables = list(dict.fromkeys(base for base in bases if isinstance(base, TypeVar)))
    for variable in variables:
        if not variable.__constraints__:
            example = f'TypeVar("{variable.__name__}", f16, f32)'
            raise refusal(name, f"has a TypeVar that lists no types, as {example} does")
    for chosen in itertools.product(*(variable.__constraints__ for variable in variables)):
        choice: Choice = dict(zip(variables, chosen, strict=True))
        made = to_signature(name, declared, choice)
        made.summary = inspect.getdoc(function) or ""
        yield {one.__name__: str(take_apart(one, choice).element) for one in variables}, made

"""Works out a descriptor's extents from sizes that may be symbolic, as PyTorch's tracing needs.

The extension has parsed them. include/gantry/python/reflection.hpp gives their form.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import torch

Extent = tuple[int, list[int]] | None
Dimension = tuple[str, str, int, int, int, int]

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "cdiv": lambda a, b: (a + b - 1) // b,
    "round_up": lambda a, b: (a + b - 1) // b * b,
    "min": torch.sym_min,
    "max": torch.sym_max,
}


class Dimensions:
    """The value of each dimension of one call, or None where nothing gives it."""

    def __init__(self, table: list[Dimension], scalars: dict[int, Any]) -> None:
        """`scalars` has the arguments that are numbers, by their parameters' indices."""
        self.table = table
        self.values = [
            number if step == "number" else scalars.get(parameter)
            for step, _, _, _, number, parameter in table
        ]

    def learn(self, equations: Iterable[tuple[Extent, Any]]) -> None:
        """Solves each product that lacks one name for its actual size, and then the formulas."""
        pending = [(extent, actual) for extent, actual in equations if extent is not None]
        while any([self.solve(*extent, actual) for extent, actual in pending]):  # noqa: C419
            pass
        for index, (step, _, left, right, _, _) in enumerate(self.table):
            operands = self.values[left], self.values[right]
            if step in OPERATIONS and all(operand is not None for operand in operands):
                self.values[index] = OPERATIONS[step](*operands)

    def solve(self, coefficient: int, factors: list[int], actual: Any) -> bool:
        lacking = [index for index in factors if self.values[index] is None]
        if len(lacking) != 1 or self.table[lacking[0]][0] != "name":
            return False
        rest = self.size((coefficient, [index for index in factors if index != lacking[0]]))
        if isinstance(rest, int) and rest == 0:
            return False
        self.values[lacking[0]] = actual // rest
        return True

    def size(self, extent: Extent) -> Any:
        if extent is None or any(self.values[index] is None for index in extent[1]):
            return None
        product: Any = extent[0]
        for index in extent[1]:
            product = product * self.values[index]
        return product

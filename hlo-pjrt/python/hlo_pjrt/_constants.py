"""Turns the large constants of a module into parameters of its entry.

JAX leaves a closed-over array in whichever function uses it, so it is passed down through the calls.
"""

import graphlib
import math
import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from jaxlib.mlir import ir

from ._folder import Tensor

# Smaller constants stay in the text, where the compiler can fold them. MLIR prints those above 100
# elements in hexadecimal, which `_large_value` relies on.
MOST_ELEMENTS_KEPT = 256
# The ops whose regions may use the values around them. Others, such as `shard_map`, may not.
CONTROL_FLOW = {"stablehlo.while", "stablehlo.case", "stablehlo.if"}
# The element types that MLIR's bindings hand out as an array.
NATIVE = {"i1", "f32", "f64", *(f"{kind}{8 << log}" for kind in ("i", "ui") for log in range(4))}


class _Value(NamedTuple):
    type: Any
    data: bytes


def hoist(module: Any) -> list[Tensor]:
    """Returns the constants, in the order of the parameters that `main` has gained at its end."""
    functions = {it.name.value: it for it in module.body if it.operation.name == "func.func"}
    bodies = {name: _Body(function) for name, function in functions.items()}
    calls = {name: body.callees | body.other_callees for name, body in bodies.items()}
    callees_first = list(graphlib.TopologicalSorter(calls).static_order())
    # A function can gain parameters only if all its callers can pass them.
    fixed: set[str] = set()
    for name in reversed(callees_first):
        fixed |= calls[name] if name in fixed else bodies[name].other_callees
    gained: dict[str, list[_Value]] = defaultdict(list)
    with module.context, ir.Location.unknown():
        for name in callees_first:
            if name not in fixed:
                gained[name] = _add_parameters(functions[name], bodies[name], gained)
    return [_tensor(value) for value in gained["main"]]


class _Body:
    """The ops of a function that can use its parameters, and the functions that it names."""

    def __init__(self, function: Any) -> None:
        self.constants: list[tuple[Any, _Value]] = []
        self.calls: list[Any] = []
        self.callees: set[str] = set()
        self.other_callees: set[str] = set()
        self._visit(function.operation, is_open=True)

    def _visit(self, parent: Any, is_open: bool) -> None:
        for op in (op.operation for region in parent.regions for block in region for op in block):
            name, attributes = op.name, op.attributes
            if name == "func.call" and is_open:
                self.calls.append(op)
                self.callees.add(attributes["callee"].value)
            elif name == "stablehlo.constant":
                if is_open and (value := _large_value(op)):
                    self.constants.append((op, value))
            elif name in ("func.call", "stablehlo.composite", "stablehlo.custom_call"):
                for key in ("callee", "decomposition"):
                    self.other_callees.update([attributes[key].value] if key in attributes else [])
                if "called_computations" in attributes:
                    self.other_callees.update(it.value for it in attributes["called_computations"])
            self._visit(op, is_open and name in CONTROL_FLOW)


def _large_value(op: Any) -> _Value | None:
    """The value of a constant with many elements that are not all the same."""
    type = op.result.type
    if math.prod(type.shape) <= MOST_ELEMENTS_KEPT:
        return None
    if str(type.element_type) in NATIVE:
        value = op.attributes["value"]
        return None if value.is_splat else _Value(type, np.asarray(value).tobytes())
    digits = re.search('dense<"0x([^"]*)">', op.get_asm(use_local_scope=True))
    return _Value(type, bytes.fromhex(digits[1])) if digits else None


def _add_parameters(function: Any, body: _Body, gained: dict[str, list[_Value]]) -> list[_Value]:
    """Gives `function` a parameter for each constant that it or its callees use; returns those."""
    parameters: dict[_Value, Any] = {}

    def parameter(value: _Value) -> Any:
        if value not in parameters:
            parameters[value] = function.entry_block.add_argument(value.type, ir.Location.unknown())
        return parameters[value]

    for op, value in body.constants:
        op.result.replace_all_uses_with(parameter(value))
        op.erase()
    for op in body.calls:
        if passed := gained[op.attributes["callee"].value]:
            call = ir.Operation.create(
                "func.call",
                results=[result.type for result in op.results],
                operands=[*op.operands, *map(parameter, passed)],
                attributes={name: op.attributes[name] for name in op.attributes},
                loc=op.location,
                ip=ir.InsertionPoint(op),
            )
            for old, new in zip(op.results, call.results, strict=True):
                old.replace_all_uses_with(new)
            op.erase()
    attributes, types = function.attributes, [it.type for it in function.entry_block.arguments]
    attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(types, function.type.results))
    if "arg_attrs" in attributes:
        added = [ir.DictAttr.get({})] * len(parameters)
        attributes["arg_attrs"] = ir.ArrayAttr.get([*attributes["arg_attrs"], *added])
    return list(parameters)


def _tensor(value: _Value) -> Tensor:
    shape = value.type.shape
    raw = np.frombuffer(value.data, f"V{len(value.data) // math.prod(shape)}")
    return Tensor(str(value.type.element_type), raw.reshape(shape))

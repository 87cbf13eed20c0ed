"""Making a user's rules refuse a number that does not fit, where machine code would wrap it round.

A pass of Numba's compiler puts a check in front of each operation that could. The checks work the
result out again in floating point, and cost nothing where the types leave no doubt.
"""

import operator
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineInlinables
from numba.extending import overload

from solver.errors import A_FRACTION, TOO_LARGE_TO_STORE, Unrepresentable
from solver.fingerprint import Function

_OVERFLOW = (
    "the result is no whole number of 64 bits, in which rules calculate: use smaller numbers, and "
    "no negative power or shift"
)
_ROUNDING, _LIMIT = 1e-12, 2.0**63
_CASTS = {"int": np.int64, "round": np.int64} | {
    f"{kind}{bits}": getattr(np, f"{kind}{bits}")
    for kind in ("int", "uint")
    for bits in (8, 16, 32, 64)
}


def _number(kind: Any) -> Any:
    """The type of the numbers in an array, a list or a tuple, or of the number itself."""
    return types.unliteral(getattr(kind, "dtype", kind))


def _is_whole(*kinds: Any) -> bool:
    return all(isinstance(_number(kind), types.Integer | types.Boolean) for kind in kinds)


def _is_small(kind: Any) -> bool:
    if isinstance(kind, types.IntegerLiteral):
        return abs(kind.literal_value) < 2**31
    return kind in (types.boolean, types.int8, types.int16, types.int32)


def _check(choose: Function) -> Function:
    """Makes a check of a function that takes types, and returns the code for them if any."""

    def check(one: Any, other: Any, message: str) -> None:
        pass

    def typed(one, other, message):  # type: ignore[no-untyped-def]
        return choose(one, other) or (lambda one, other, message: None)

    overload(check, jit_options={"forceinline": True, "_nrt": True, "error_model": "numpy"})(typed)
    return check


def _arithmetic(operation: Function, exactly: Function, in_place: bool = False) -> Function:
    """For an `operation` on whole numbers, which in floating point is done `exactly`."""
    grows_fast = operation in (operator.pow, operator.lshift)

    def of_numbers(one, other, message):  # type: ignore[no-untyped-def]
        exact = exactly(one * 1.0, other * 1.0)
        leeway = _ROUNDING * min(_LIMIT, abs(exact) + abs(one * 1.0))
        if not (abs(exact) <= 2 * _LIMIT and abs(exact - operation(one, other)) <= leeway):
            raise Unrepresentable(message)

    def of_arrays(one, other, message):  # type: ignore[no-untyped-def]
        exact, got = exactly(one * 1.0, other * 1.0), operation(one, other)
        leeway = _ROUNDING * np.minimum(_LIMIT, np.abs(exact) + np.abs(one * 1.0))
        if not np.all(np.abs(exact - got) <= leeway):
            raise Unrepresentable(message)

    def of_an_array_in_place(one, other, message):  # type: ignore[no-untyped-def]
        exact = exactly(one * 1.0, other * 1.0)
        if not np.all(np.abs(exact - exact.astype(one.dtype)) < 1):
            raise Unrepresentable(message)

    def choose(one: Any, other: Any) -> Function | None:
        kinds = {type(types.unliteral(one)), type(types.unliteral(other))}
        if not (_is_whole(one, other) and kinds <= {types.Integer, types.Boolean, types.Array}):
            return None
        if types.Array in kinds:
            return of_an_array_in_place if in_place and isinstance(one, types.Array) else of_arrays
        return None if _is_small(one) and _is_small(other) and not grows_fast else of_numbers

    return _check(choose)


@numba.extending.register_jitable  # type: ignore[untyped-decorator]
def _shifted(number: Any, places: Any) -> Any:
    """No number at all if the shift is negative."""
    return number * 2.0**places + 0 * np.sqrt(places)


@_check
def _right_shift(one: Any, other: Any) -> Function | None:
    def check(one, other, message):  # type: ignore[no-untyped-def]
        if not 0 <= other < 64:
            raise Unrepresentable(message)

    return check if isinstance(other, types.Integer) else None


def _storing(kind: Any, given: Any) -> Function | None:
    """`one` is an array or a type, and `other` is to be put into it."""
    wanted = getattr(kind, "instance_type", None) or getattr(kind, "dtype", None)
    if not isinstance(wanted, types.Integer) or _number(given) in (wanted, types.boolean):
        return None
    low, high = float(wanted.minval), float(wanted.maxval)

    def of_a_number(one, other, message):  # type: ignore[no-untyped-def]
        if not low <= other <= high:
            raise Unrepresentable(message)

    def of_several(one, other, message):  # type: ignore[no-untyped-def]
        numbers = np.asarray(other)
        if not np.all((low <= numbers) & (numbers <= high)):
            raise Unrepresentable(message)

    if isinstance(given, types.Integer | types.Float):
        return of_a_number
    return (
        of_several
        if isinstance(_number(given), types.Integer | types.Float) or _is_row(given)
        else None
    )


def _is_row(kind: Any) -> bool:
    return isinstance(kind, types.BaseTuple) and all(isinstance(k, types.Number) for k in kind)


@_check
def _whole(kind: Any, given: Any) -> Function | None:
    def check(one, other, message):  # type: ignore[no-untyped-def]
        if np.any(np.asarray(other) % 1 != 0):
            raise Unrepresentable(message)

    is_state = getattr(kind, "dtype", None) == types.int32
    return check if is_state and isinstance(_number(given), types.Float) else None


def _total(operation: Function) -> Function:
    def check(one, other, message):  # type: ignore[no-untyped-def]
        if abs(operation(np.asarray(one) * 1.0)) >= _LIMIT:
            raise Unrepresentable(message)

    return _check(lambda one, _: check if hasattr(one, "dtype") and _is_whole(one) else None)


_fits, _TOTALS = _check(_storing), {"sum": _total(np.sum), "prod": _total(np.prod)}
_OPERATIONS = {
    getattr(operator, "i" * in_place + name): _arithmetic(
        getattr(operator, name), _shifted if name == "lshift" else getattr(operator, name), in_place
    )
    for name in ("add", "sub", "mul", "pow", "lshift")
    for in_place in (False, True)
} | dict.fromkeys([operator.rshift, operator.irshift], _right_shift)

Check = tuple[Function, Any, Any, str]
"""A check, its two operands, and what to say if it fails."""


def _checks_of(statement: Any, function: Any) -> Iterator[Check]:
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        yield _fits, statement.target, statement.value, TOO_LARGE_TO_STORE
        yield _whole, statement.target, statement.value, A_FRACTION
    if not (isinstance(statement, ir.Assign) and isinstance(step := statement.value, ir.Expr)):
        return
    if step.op in ("binop", "inplace_binop") and step.fn in _OPERATIONS:
        yield _OPERATIONS[step.fn], step.lhs, step.rhs, _OVERFLOW
    elif step.op == "call":
        called = ir_utils.guard(ir_utils.get_definition, function, step.func)
        yield from _checks_of_call(called, step.args)


def _checks_of_call(called: Any, given: list[Any]) -> Iterator[Check]:
    is_attribute = isinstance(called, ir.Expr) and called.op == "getattr"
    name = called.attr if is_attribute else getattr(called, "name", "")
    if name in ("pow", "power") and len(given) == 2:
        yield _OPERATIONS[operator.pow], given[0], given[1], _OVERFLOW
    elif name in _TOTALS and (given or is_attribute):
        numbers = given[0] if given else called.value
        yield _TOTALS[name], numbers, numbers, _OVERFLOW
    elif name in _CASTS and len(given) == 1:
        yield _fits, _CASTS[name], given[0], f"the number does not fit an {name}: use a smaller one"
    elif name == "fill" and is_attribute and given:
        yield _fits, called.value, given[0], TOO_LARGE_TO_STORE


def _calling(check: Check, scope: Any, place: Any) -> Iterator[Any]:
    """The statements that call a check."""
    *given, cause = check
    variables = []
    for value in (*given, f"{Path(place.filename).name}, line {place.line}: {cause}"):
        if not isinstance(value, ir.Var):
            constant = (
                ir.Const(value, place) if isinstance(value, str) else ir.Global("", value, place)
            )
            yield ir.Assign(constant, value := scope.redefine("$checked", place), place)
        variables.append(value)
    call = ir.Expr.call(variables[0], variables[1:], (), place)
    yield ir.Assign(call, scope.redefine("$checked", place), place)


@register_pass(mutates_CFG=False, analysis_only=False)
class _AddChecks(FunctionPass):  # type: ignore[misc]
    _name = "oddsmith_checks"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for block in function.blocks.values():
            given, block.body = block.body, []
            for statement in given:
                for check in _checks_of(statement, function):
                    block.body += _calling(check, block.scope, statement.loc)
                block.body.append(statement)
        function._definitions = ir_utils.build_definitions(function.blocks)
        return True


class CheckedCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_AddChecks, InlineInlinables)
        pipeline.finalize()
        return [pipeline]

"""Making a user's rules refuse a number that does not fit, where machine code would wrap it round.

A pass of Numba's compiler puts a check in front of each operation that could. The checks work the
result out again in floating point, and cost nothing where the types leave no doubt.
"""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload

from oddsmith.solver.jit.fingerprint import Function
from oddsmith.solver.jit.numba_internals import WITH_REFERENCE_COUNTS, Check, compiler_with
from oddsmith.solver.runtime.errors import A_FRACTION, TOO_LARGE_TO_STORE, Unrepresentable

_OVERFLOW = (
    "the result is no whole number of 64 bits, in which rules calculate: use smaller numbers, and "
    "no negative power or shift"
)
_ROWS = types.Array, types.List, types.UniTuple
_ROUNDING, _LIMIT = 1e-12, 2.0**63
_CASTS = {"int": np.int64, "round": np.int64} | {
    f"{kind}{bits}": getattr(np, f"{kind}{bits}")
    for kind in ("int", "uint")
    for bits in (8, 16, 32, 64)
}


def _number(kind: Any) -> Any:
    """The type of the numbers in an array, a list or a tuple, or of the number itself."""
    return types.unliteral(kind.dtype if isinstance(kind, _ROWS) else kind)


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

    overload(
        check, jit_options={"forceinline": True, **WITH_REFERENCE_COUNTS, "error_model": "numpy"}
    )(typed)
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
    wanted = kind.instance_type if isinstance(kind, types.NumberClass) else _number(kind)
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

    is_state = _number(kind) == types.int32
    return check if is_state and isinstance(_number(given), types.Float) else None


def _total(operation: Function) -> Function:
    def check(one, other, message):  # type: ignore[no-untyped-def]
        if abs(operation(np.asarray(one) * 1.0)) >= _LIMIT:
            raise Unrepresentable(message)

    return _check(lambda one, _: check if isinstance(one, _ROWS) and _is_whole(one) else None)


_fits, _TOTALS = _check(_storing), {"sum": _total(np.sum), "prod": _total(np.prod)}
_OPERATIONS = {
    getattr(operator, "i" * in_place + name): _arithmetic(
        getattr(operator, name), _shifted if name == "lshift" else getattr(operator, name), in_place
    )
    for name in ("add", "sub", "mul", "pow", "lshift")
    for in_place in (False, True)
} | dict.fromkeys([operator.rshift, operator.irshift], _right_shift)


def _checks_for(operation: object, operands: Sequence[Any]) -> Iterator[Check]:
    """The operation is an operator, or the name of what is called."""
    if operation in (operator.setitem, "fill") and len(operands) == 2:
        yield _fits, operands[0], operands[1], TOO_LARGE_TO_STORE
        yield _whole, operands[0], operands[1], A_FRACTION
    elif operation in _OPERATIONS:
        yield _OPERATIONS[operation], operands[0], operands[1], _OVERFLOW
    # Not math.pow, which works in floating point.
    elif (operation, len(operands)) in (("pow", 2), ("power", 3)):
        yield _OPERATIONS[operator.pow], operands[-2], operands[-1], _OVERFLOW
    elif operation in _TOTALS:
        yield from ((_TOTALS[str(operation)], one, one, _OVERFLOW) for one in operands)
    elif operation in _CASTS and operands and (operation != "round" or len(operands) == 1):
        cause = f"the number does not fit an {operation}: use a smaller one"
        yield _fits, _CASTS[str(operation)], operands[-1], cause


CheckedCompiler = compiler_with(_checks_for)

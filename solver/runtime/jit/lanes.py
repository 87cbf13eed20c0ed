"""One number for each member of a block, as a single vector of the processor.

Lanes add, subtract, multiply and divide with each other and with plain numbers, in the finer
precision of the lanes. Uncompiled, they are small NumPy arrays, which is why there is no `+=`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import lower_builtin, models, register_model, type_callable

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.jit.intrinsics import compiled_as
from oddsmith.solver.runtime.jit.numba_internals import address, row_length

LANES = 16
Lanes = Floats
Width = tuple[int, ...]
"""Its length is a number of lanes. That is part of its type, so a kernel is compiled for each."""


class _Type(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Type)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Type) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.count))


def _finest(*kinds: Any) -> _Type:
    return max((k for k in kinds if isinstance(k, _Type)), key=lambda k: k.dtype.bitwidth)


def _as(wanted: _Type, context: Any, builder: Any, value: Any, kind: Any) -> Any:
    vector = context.get_value_type(wanted)
    if not isinstance(kind, _Type):
        first = ir.IntType(32)(0)
        number = context.cast(builder, value, kind, wanted.dtype)
        one = builder.insert_element(vector(ir.Undefined), number, first)
        return builder.shuffle_vector(one, one, ir.VectorType(first.type, wanted.count)(None))
    if kind == wanted:
        return value
    if isinstance(kind.dtype, numba.types.Integer):
        return builder.sitofp(value, vector)
    return (builder.fpext if _finest(kind, wanted) == wanted else builder.fptrunc)(value, vector)


def _lane_by_lane(work: Callable[..., Any]) -> Callable[..., Any]:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return work(builder, *(_as(signature.return_type, context, builder, *p) for p in pairs))

    return build


def _define(symbol: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    def result(one: Any, other: Any) -> _Type | None:
        return _finest(one, other) if _Type in (type(one), type(other)) else None

    type_callable(symbol)(lambda _: result)
    for kinds in (_Type, _Type), (_Type, numba.types.Number), (numba.types.Number, _Type):
        lower_builtin(symbol, *kinds)(_lane_by_lane(instruction))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


def _address(context: Any, builder: Any, kind: _Type, rows: Any, arguments: Any) -> Any:
    row = builder.mul(arguments[1], row_length(context, builder, rows, arguments[0]))
    entry = builder.add(row, builder.mul(arguments[2], arguments[2].type(kind.count)))
    return builder.bitcast(
        address(context, builder, rows, arguments[0], entry),
        context.get_value_type(kind).as_pointer(),
    )


def _loading(kind: _Type, rows: Any, *width: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, kind, rows, arguments[-3:]), align=2)

    return (kind(*width, rows, numba.intp, numba.intp), build) if rows.layout == "C" else None


def _load(_: Any, rows: Any, row: Any, place: Any) -> Any:
    return _loading(_Type(rows.dtype), rows)


@compiled_as(_load)
def read(rows: Floats, row: int, place: int) -> Lanes:
    """Read the lanes at one place of a row, which may run on into the next rows."""
    return rows[row:].reshape(-1)[place * LANES :][:LANES].copy()


def _load_as(_: Any, width: Any, rows: Any, row: Any, place: Any) -> Any:
    return _loading(_Type(rows.dtype, len(width)), rows, width)


@compiled_as(_load_as)
def read_as(width: Width, rows: Floats, row: int, place: int) -> Lanes:
    """Read as many lanes as `width` has. It may run on into the next rows."""
    return rows[row:].reshape(-1)[place * len(width) :][: len(width)].copy()


def _store(_: Any, rows: Any, row: Any, place: Any, lanes: Any) -> Any:
    kind = _Type(rows.dtype, lanes.count if isinstance(lanes, _Type) else LANES)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = _as(kind, context, builder, arguments[3], lanes)
        builder.store(value, _address(context, builder, kind, rows, arguments), align=4)

    return (numba.void(rows, numba.intp, numba.intp, lanes), build) if rows.layout == "C" else None


@compiled_as(_store)
def write(rows: Floats, row: int, place: int, lanes: Lanes | float) -> None:
    """Write the lanes at one place of a row."""
    count = len(lanes) if isinstance(lanes, np.ndarray) else LANES
    rows[row:].reshape(-1)[place * count :][:count] = lanes


def _fill(_: Any, width: Any, number: Any) -> Any:
    kind = _Type(numba.float64, len(width))

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as(kind, context, builder, arguments[1], number)

    return kind(width, number), build


@compiled_as(_fill)
def filled(width: Width, number: float) -> Lanes:
    """Return as many lanes as `width` has, each with the same number."""
    return np.full(len(width), number)


def _zeros(_: Any, rows: Any) -> Any:
    kind = _Type(rows.dtype)
    return kind(rows), lambda context, *_: context.get_value_type(kind)(None)


@compiled_as(_zeros)
def zeros_like(rows: Floats) -> Lanes:
    """Return lanes of zeros, of the same type as some rows."""
    return np.zeros(LANES, rows.dtype)


def _select(_: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    def pick(builder: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", one, other), then, otherwise)

    kinds = one, other, then, otherwise
    return _finest(*kinds)(*kinds), _lane_by_lane(pick)


@compiled_as(_select)
def if_above(
    one: Lanes, other: Lanes | float, then: Lanes | float, otherwise: Lanes | float
) -> Lanes:
    """Pick `then` in the lanes where one number is above the other, and `otherwise` in the rest."""
    return np.where(one > other, then, otherwise)


def _sum(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = map(ir.IntType(32), range(lanes.count))
        parts = [builder.extract_element(arguments[0], place) for place in places]
        while len(parts) > 1:
            parts = list(map(builder.fadd, parts[: len(parts) // 2], parts[len(parts) // 2 :]))
        return parts[0]

    return lanes.dtype(lanes), build


@compiled_as(_sum)
def summed(lanes: Lanes) -> float:
    """Add up the lanes."""
    return float(lanes.sum())


def _join(_: Any, one: Any, other: Any) -> Any:
    kind = _Type(numba.float64, 2)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        both = _as(kind, context, builder, arguments[0], numba.float64)
        return builder.insert_element(both, arguments[1], ir.IntType(32)(1))

    return kind(numba.float64, numba.float64), build


@compiled_as(_join)
def pair(one: float, other: float) -> Lanes:
    """Return two numbers as two lanes."""
    return np.array([one, other])


def _part(_: Any, lanes: Any, place: Any) -> Any:
    return lanes.dtype(lanes, numba.intp), lambda _, builder, __, own: builder.extract_element(*own)


@compiled_as(_part)
def lane_of(lanes: Lanes, place: int) -> float:
    """Return the number in one of the lanes."""
    return float(lanes[place])

"""What kernels need of the processor that Numba has no words for.

Each is a plain function that says what it means, and the instructions that stand for it.
"""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numpy.typing import NDArray

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.fingerprint import Function
from oddsmith.solver.runtime.jit.numba_internals import address, disown

F = TypeVar("F", bound=Function)


def compiled_as(instructions: Function) -> Callable[[F], F]:
    """Give a plain function the LLVM instructions that stand for it when it is compiled."""

    def choose(meaning: F) -> F:
        if numba.config.DISABLE_JIT:
            return meaning
        compiled = numba.extending.intrinsic(instructions)
        # So that a kernel's fingerprint covers it.
        compiled.py_func = instructions
        return compiled

    return choose


@compiled_as(disown)
def borrowed(array: NDArray[Any], width: int) -> NDArray[Any]:
    """Return the array with no owner, and with rows that are known to be `width` long.

    Rules then count no references to it, and a constant width unrolls the copying of a state.
    """
    return array


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch", [byte], ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        )
        entry = builder.bitcast(address(context, builder, signature.args[0], *arguments[:2]), byte)
        builder.call(hint, [entry, flag(0), flag(3), flag(1)])

    return numba.void(array, numba.intp), build


@compiled_as(_prefetch)
def prefetch(array: Any, place: int) -> None:
    """Start to load an entry of an array, counted as if it were flat."""


def _load(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry = address(context, builder, signature.args[0], *arguments[:2])
        return builder.load_atomic(entry, "acquire", array.dtype.bitwidth // 8)

    return array.dtype(array, numba.intp), build


@compiled_as(_load)
def read_shared(array: Ints, place: int) -> int:
    """Return an entry that other threads write. What they wrote before it can then be read too."""
    return array[place]


def _add(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry = address(context, builder, signature.args[0], *arguments[:2])
        return builder.atomic_rmw("add", entry, context.get_constant(array.dtype, 1), "acq_rel")

    return array.dtype(array, numba.intp), build


@compiled_as(_add)
def take_number(array: Ints, place: int) -> int:
    """Add 1 to an entry and return what it was, with no other thread coming between."""
    array[place] += 1
    return array[place] - 1


def _exchange(_: Any, array: Any, place: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry = address(context, builder, signature.args[0], *arguments[:2])
        zero = context.get_constant(array.dtype, 0)
        return builder.extract_value(
            builder.cmpxchg(entry, zero, arguments[2], "acq_rel", "acquire"), 1
        )

    return numba.boolean(array, numba.intp, array.dtype), build


@compiled_as(_exchange)
def claim(array: Ints, place: int, value: int) -> bool:
    """Set an entry if it is still 0, with no other thread coming between. Says whether it was."""
    if array[place]:
        return False
    array[place] = value
    return True


def _call(_: Any, function: Any, memory: Any, state: Any, out: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, start = ir.IntType(64), ir.IntType(64)(0)
        rows = [address(context, builder, signature.args[n], arguments[n], start) for n in (2, 3)]
        given = [builder.inttoptr(arguments[1], word.as_pointer()), *rows, arguments[4]]
        kind = ir.FunctionType(word, [one.type for one in given])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), given)

    return numba.int64(numba.int64, numba.int64, state, out, numba.int64), build


@compiled_as(_call)
def call_code(function: int, memory: int, state: Ints, out: Ints, number: int) -> int:
    """Call the machine code at an address."""
    kind = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3, ctypes.c_int64)
    return kind(int(function))(int(memory), state.ctypes.data, out.ctypes.data, int(number))

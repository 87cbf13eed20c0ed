"""Rules written as plain Python: freezing what they read, and compiling or running them."""

import contextlib
import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numba
import numpy as np

from oddsmith.solver.jit.fingerprint import (
    Function,
    fingerprint,
    is_installed,
    is_library,
    is_ours,
    names_in,
    plain,
)
from oddsmith.solver.jit.numba_internals import WITH_REFERENCE_COUNTS
from oddsmith.solver.runtime.errors import A_FRACTION, TOO_LARGE_TO_STORE, Unrepresentable

CHECKED = "is_checked"
"""An attribute of the functions that are compiled with `checks`."""


def checks() -> dict[str, Any]:
    from oddsmith.solver.jit.overflow import CheckedCompiler

    # Inlined into a kernel, a rule would otherwise divide by zero as that does, and get 0.
    return {"boundscheck": True, "error_model": "python", "pipeline_class": CheckedCompiler}


def checks_source() -> str:
    from oddsmith.solver.jit import numba_internals, overflow

    return inspect.getsource(overflow) + inspect.getsource(numba_internals)


def compiled(rules: Mapping[str, Function | None]) -> dict[str, Function | None]:
    """Rules with all that they read as it is now, and with indices and overflow checked."""
    freezer = _Freezer()
    frozen = {name: rule and freezer.rule(rule) for name, rule in rules.items()}
    # Machine code is linked by name, and one process may load several editions of a game.
    edition = fingerprint(frozen).digest if freezer.copies else ""
    for number, copy in enumerate(map(plain, freezer.copies.values())):
        copy.__qualname__ = f"{copy.__name__}_{number}_{edition}"
    return frozen


class _Freezer:
    def __init__(self) -> None:
        self.copies: dict[Function, Function] = {}

    def rule(self, function: Function) -> Function:
        if is_ours(plain(function)) and not hasattr(function, "constants"):
            return function
        made = self._jitted(plain(function))
        return _with_whole_numbers(made) if numba.config.DISABLE_JIT else made

    def _jitted(self, function: Function) -> Function:
        if function not in self.copies:
            # Cached code imports its module by name, and a script's may be gone by then.
            copy = copy_of(function, {"__name__": "__main__"})
            setattr(copy, CHECKED, True)
            self.copies[function] = numba.njit(
                copy, forceinline=True, **WITH_REFERENCE_COUNTS, **checks()
            )
            _convert_references(
                copy, lambda value: self._frozen(value, names_in(copy.__code__), ())
            )
        return self.copies[function]

    def _frozen(self, value: Any, names: list[str], within: tuple[ModuleType, ...]) -> Any:
        """Of a module, the `names` are kept."""
        if isinstance(value, ModuleType) and not is_library(value) and value not in within:
            copy = ModuleType(value.__name__)
            for name in filter(partial(hasattr, value), names):
                setattr(copy, name, self._frozen(getattr(value, name), names, (*within, value)))
            return copy
        if isinstance(value, np.ndarray):
            return value.copy()
        if isinstance(value, list | range) and (table := _as_table(value)) is not None:
            return table
        if isinstance(value, tuple | list):
            parts = (self._frozen(part, names, within) for part in value)
            return getattr(value, "_make", tuple)(parts)
        # An installed function is left to Numba, which may know it.
        function = plain(value)
        is_theirs = isinstance(function, FunctionType) and not is_ours(function)
        is_own = is_theirs and not is_installed(function.__code__.co_filename)
        return self._jitted(function) if is_own else value


def _as_table(numbers: Sequence[Any]) -> Any:
    """Compiled code can read an array, but not a list."""
    with contextlib.suppress(ValueError):
        if (table := np.array(numbers)).dtype.kind in "biuf":
            return table
    return None


def specialised(function: Function, **constants: int) -> Function:
    """A plain copy of a rule, with other values for some of its globals."""
    copy = copy_of(plain(function), constants)
    vars(copy)["constants"] = constants
    return copy


def copy_of(function: Function, changes: Mapping[str, Any]) -> FunctionType:
    """With globals and a closure of its own."""
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    scope = {**function.__globals__, **changes}
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    vars(copy).update(vars(function))
    return copy


def _convert_references(copy: Function, convert: Callable[[Any], Any]) -> None:
    """A step of its own, since a copy may refer to itself."""
    scope = copy.__globals__
    used = scope.keys() & set(names_in(copy.__code__))
    scope.update({name: convert(scope[name]) for name in used})
    copy.__defaults__ = copy.__defaults__ and tuple(map(convert, copy.__defaults__))
    for cell in copy.__closure__ or ():
        cell.cell_contents = convert(cell.cell_contents)


def run_uncompiled(function: Function, *arguments: Any) -> None:
    """So that an error has a line."""
    done: dict[Any, Any] = {}

    def uncompiled(value: Any) -> Any:
        is_copied_module = isinstance(value, ModuleType) and not hasattr(value, "__file__")
        if is_copied_module and not is_library(value):
            return SimpleNamespace(**{name: uncompiled(one) for name, one in vars(value).items()})
        if not numba.extending.is_jitted(value):
            return value
        if value not in done:
            done[value] = copy_of(plain(value), {})
            _convert_references(done[value], uncompiled)
        return done[value]

    with warnings.catch_warnings(), np.errstate(divide="raise", invalid="raise"):
        warnings.simplefilter("ignore")
        uncompiled(function)(*map(checked, arguments))


def checked(value: Any) -> Any:
    return value.view(_WholeNumbers) if isinstance(value, np.ndarray) else value


class _WholeNumbers(np.ndarray):
    """For uncompiled rules: it gives Python's own integers, and takes only what it can hold."""

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return found.item() if isinstance(found, np.generic) else found

    def __setitem__(self, place: Any, value: Any) -> None:
        if self.dtype == np.int32:
            if not np.all(np.abs(numbers := np.asarray(value, float)) < 2**31):
                raise Unrepresentable(TOO_LARGE_TO_STORE)
            if np.any(numbers % 1):
                raise Unrepresentable(A_FRACTION)
        super().__setitem__(place, value)


def _with_whole_numbers(function: Function) -> Function:
    """A rule that is run as Python would otherwise calculate in a state's 32 bits."""

    @np.errstate(over="raise")
    def rule(*arguments: Any) -> Any:
        return function(*map(checked, arguments))

    vars(rule)["py_func"] = function
    return rule

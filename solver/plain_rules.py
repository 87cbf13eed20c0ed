"""Rules written as plain Python: compiling them, and tracing their faults back to a line."""

import linecache
import re
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from textwrap import shorten
from types import CellType, FunctionType
from typing import Any

import numba
import numpy as np

from solver.errors import GameFault
from solver.fingerprint import EDITION, Function, names_in, plain, remember_source

_SLIPS = {
    r"[gs]etitem\(int": ("one number is indexed", "reach into a row as s[FIELD + place]"),
    r"setitem\(array\(int32.*(unicode|Literal\[str)": (
        "text is put into a state",
        "give an action or a field as its number",
    ),
}
"""By the call that Numba has no code for: the likely cause, and its fix."""


def compiled(function: Function, edition: str, done: dict[Function, Function]) -> Function:
    """A rule, with all the plain functions that it calls. Its indices are checked as it runs."""
    if not isinstance(function, FunctionType):
        return function
    if function not in done:
        copy, fill = _copied(function)
        remember_source(copy)
        setattr(copy, EDITION, edition)
        done[function] = numba.njit(copy, forceinline=True, boundscheck=True, _nrt=True)
        fill(lambda value: compiled(value, edition, done) if _is_plain(value) else _as_table(value))
    return done[function]


def specialised(function: Function, **constants: int) -> Function:
    """A plain copy of a rule, with other values for some of its globals."""
    copy, fill = _copied(plain(function))
    fill(lambda value: value)
    copy.__globals__.update(constants)
    return copy


def _copied(function: Function) -> tuple[FunctionType, Callable[[Callable[[Any], Any]], None]]:
    """And a way to convert what the copy refers to, once it can be referred to itself."""
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    scope = dict(function.__globals__)
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)

    def fill(convert: Callable[[Any], Any]) -> None:
        scope.update(
            {name: convert(scope[name]) for name in names_in(copy.__code__) if name in scope}
        )
        for cell in cells:
            cell.cell_contents = convert(cell.cell_contents)

    return copy, fill


def _is_plain(value: object) -> bool:
    """A library's function is left to Numba, which may know it."""
    return isinstance(value, FunctionType) and not _is_installed(value.__code__.co_filename)


def _is_installed(file: str | Path) -> bool:
    homes = Path(np.__file__).parent.parent, Path(linecache.__file__).parent
    return any(Path(file).resolve().is_relative_to(home.resolve()) for home in homes)


def _as_table(value: Any) -> Any:
    """Compiled code can read an array, but not a list."""
    if isinstance(value, list | range):
        try:
            table = np.array(value)
        except ValueError:
            return tuple(map(_as_table, value))
        return table if table.dtype.kind in "biuf" else value
    return value


def fault_in(error: BaseException, file: str) -> GameFault | None:
    """An error of Python's as one line, if it came from the file."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return GameFault(f"{file}, line {error.lineno}: {error.msg}")
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
    ]
    if not frames:
        return None
    cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
    return GameFault(f"{file}, line {frames[-1].lineno}: {cause}, in '{frames[-1].line}'")


def typing_fault(error: Exception, function: Function) -> GameFault | None:
    """Numba's pages of explanation, cut down to the first line of the user's that they blame."""
    text, code = re.sub(r"\x1b\[[0-9;]*m", "", str(error)), function.__code__
    places = [
        *re.findall(r'File "([^"]+)", line (\d+):', text),
        *re.findall(r"at (\S.*?\.py) \((\d+)\)", text),
    ]
    blamed = [
        (Path(file), int(line)) for file, line in [*places, (code.co_filename, code.co_firstlineno)]
    ]
    blamed = [
        (file, line)
        for file, line in blamed
        if line and not (_is_installed(file) or _is_ours(file))
    ]
    if not blamed:
        return None
    file, line = blamed[0]
    fix = "in rules, use numbers, tuples, NumPy arrays and your own functions"
    cause = next(
        line.strip() for line in text.splitlines() if line.strip() and "nopython mode" not in line
    )
    if name := re.search(r"name '(\w+)' is not defined", text):
        lines = enumerate(linecache.getlines(code.co_filename), 1)
        line = next((n for n, words in lines if re.search(rf"\b{name[1]}\b", words)), line)
        fix = "check its spelling"
    elif "return_value" in cause:
        cause, fix = f"{function.__name__} must return a number", "end every branch with a return"
    elif cause.startswith("No implementation") and (call := re.search(r">>> (.*)", text)):
        known = (words for pattern, words in _SLIPS.items() if re.match(pattern, call[1]))
        cause, fix = next(known, (f"it cannot do {call[1]}", fix))
    return GameFault(
        f"{file.name}, line {line}: this cannot be compiled ({shorten(cause.rstrip('.:'), 200)}): "
        f"{fix}"
    )


def _is_ours(file: Path) -> bool:
    return file.resolve().is_relative_to(Path(__file__).resolve().parent)


def run_uncompiled(function: Function, *arguments: Any) -> None:
    """So that an error has a line."""
    done: dict[Any, Any] = {}

    def uncompiled(value: Any) -> Any:
        if not numba.extending.is_jitted(value):
            return value
        if value not in done:
            done[value], fill = _copied(plain(value))
            fill(uncompiled)
        return done[value]

    with warnings.catch_warnings(), np.errstate(divide="raise", invalid="raise"):
        warnings.simplefilter("ignore")
        uncompiled(function)(*arguments)


class FractionLost(ValueError):
    pass


class WholeNumbers(np.ndarray):
    """For uncompiled rules: it refuses a fraction, which compiled ones would cut off."""

    def __setitem__(self, place: Any, value: Any) -> None:
        if isinstance(value, float) and not value.is_integer():
            raise FractionLost(f"a field holds whole numbers, not {value:g} (divide with //)")
        super().__setitem__(place, value)

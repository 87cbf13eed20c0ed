"""Tracing an error in a user's rules back to its line."""

import linecache
import re
import traceback
from pathlib import Path
from textwrap import shorten

from oddsmith.solver.jit.fingerprint import Function, home_of, is_installed
from oddsmith.solver.runtime.errors import GameFault

_SLIPS = {
    r"[gs]etitem\(int": ("one number is indexed", "reach into a row as s[FIELD + place]"),
    r"setitem\(array\(int32.*(unicode|Literal\[str)": (
        "text is put into a state",
        "give an action or a field as its number",
    ),
}
"""By the call that Numba has no code for: the likely cause, and its fix."""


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
        (file, line) for file, line in blamed if line and not (is_installed(file) or _is_ours(file))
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
    return file.resolve().is_relative_to(home_of("solver"))

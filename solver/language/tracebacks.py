"""Tracing an error in a user's rules back to its line."""

import linecache
import traceback
from typing import NamedTuple

from oddsmith.solver.runtime.errors import GameFault


class Site(NamedTuple):
    """A line of the rules."""

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


def site_of(file: str, line: int) -> Site:
    """Return a line of a file, with its text."""
    return Site(file, line, linecache.getline(file, line).strip())


def fault_in(error: BaseException, file: str) -> GameFault | None:
    """Return an error of Python's as one line, if it came from the file."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return GameFault(f"{file}, line {error.lineno}: {error.msg}")
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
    ]
    if not frames:
        return None
    cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
    return GameFault(f"{file}, line {frames[-1].lineno}: {cause}, in '{frames[-1].line}'")

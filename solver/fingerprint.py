"""A hash of a compiled function's source and of everything compiled into it."""

import ast
import functools
import hashlib
import linecache
import textwrap
from collections.abc import Callable, Collection, Iterable
from enum import EnumMeta
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

Function = Callable[..., Any]
_SOURCE = "_oddsmith_source"
EDITION = "_oddsmith_edition"
"""A hash of the whole file of a user's rule, which may read more than can be traced."""


def remember_source(function: Function) -> None:
    """Keep a function's text as it is defined: the file may change while the process lives."""
    if hasattr(function, _SOURCE):
        return
    code = function.__code__
    linecache.checkcache(code.co_filename)
    last = max(line or 0 for _, line, _, _ in code.co_positions())
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last]
    setattr(function, _SOURCE, "".join(lines) or repr((code.co_code, code.co_consts)))


def plain(function: Function) -> Function:
    """The Python function behind a jitted one."""
    return getattr(function, "py_func", function)


def fingerprint(
    functions: Iterable[Function], ignore: Collection[Function] = (), *, code_only: bool = False
) -> str:
    """Hash `functions`, the jitted functions they call and the constants they read.

    With `code_only`, which is slower, comments, docstrings and layout make no difference.
    """
    digest = hashlib.sha256()
    queue = [plain(function) for function in functions]
    seen = {*queue, *(plain(function) for function in ignore)}
    for function in queue:
        source = getattr(function, _SOURCE)
        digest.update((_code_of(source) if code_only else source).encode())
        digest.update(getattr(function, EDITION, "").encode())
        names = names_in(function.__code__)
        reached = [function.__globals__.get(name) for name in names]
        reached += [cell.cell_contents for cell in function.__closure__ or ()]
        reached += [
            vars(m).get(name) for m in reached if isinstance(m, ModuleType) for name in names
        ]
        for value in map(plain, reached):  # type: ignore[arg-type]
            if not hasattr(value, _SOURCE):
                digest.update(_constant(value))
            elif value not in seen:
                seen.add(value)
                queue.append(value)
    return digest.hexdigest()[:16]


@functools.cache
def package_fingerprint(*packages: str) -> str:
    """A hash of every source file in some of our packages."""
    digest, home = hashlib.sha256(), Path(__file__).parent.parent
    for path in sorted(path for package in packages for path in (home / package).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def _code_of(source: str) -> str:
    try:
        function = ast.parse(textwrap.dedent(source)).body[0]
    except SyntaxError:
        return source
    if not isinstance(function, ast.FunctionDef):
        return source
    body = function.body[ast.get_docstring(function) is not None :]
    parameters = [parameter.arg for parameter in function.args.args]
    return "\n".join(
        [function.name, *parameters, *map(ast.unparse, [*function.args.defaults, *body])]
    )


def names_in(code: CodeType) -> list[str]:
    inner = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _constant(value: object) -> bytes:
    if isinstance(value, np.ndarray | np.generic):
        return repr(value.tolist()).encode()
    if isinstance(value, EnumMeta):
        return repr(list(value)).encode()
    if isinstance(value, int | float | str | tuple):
        return repr(value).encode()
    return b""

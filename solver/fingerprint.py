"""A hash of a compiled function's source and of everything compiled into it."""

import hashlib
import linecache
from collections.abc import Callable, Collection, Iterable
from types import CodeType
from typing import Any

import numpy as np

Function = Callable[..., Any]
_SOURCE = "_oddsmith_source"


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


def fingerprint(functions: Iterable[Function], ignore: Collection[Function] = ()) -> str:
    """Hash `functions`, the jitted functions they call and the constants they read."""
    digest = hashlib.sha256()
    queue = [plain(function) for function in functions]
    seen = {*queue, *(plain(function) for function in ignore)}
    for function in queue:
        digest.update(getattr(function, _SOURCE).encode())
        for name in _names(function.__code__):
            value = plain(function.__globals__.get(name))  # type: ignore[arg-type]
            if not hasattr(value, _SOURCE):
                digest.update(_constant(value))
            elif value not in seen:
                seen.add(value)
                queue.append(value)
    return digest.hexdigest()[:16]


def _names(code: CodeType) -> list[str]:
    inner = (_names(const) for const in code.co_consts if isinstance(const, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _constant(value: object) -> bytes:
    if isinstance(value, np.ndarray | np.generic):
        return repr(value.tolist()).encode()
    if isinstance(value, int | float | str | tuple):
        return repr(value).encode()
    return b""

"""A hash of some functions and values, and of all that they reach.

It goes by bytecode, which is what runs, so comments, line ends and local names make no difference.
"""

import functools
import hashlib
import importlib
import inspect
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Set
from enum import EnumMeta
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]

_LIBRARIES = {
    *sys.stdlib_module_names,
    "numpy",
    "numba",
    "llvmlite",
    "scipy",
    "pandas",
    "matplotlib",
}


class Fingerprint(NamedTuple):
    """A fingerprint is a hash of code, which says whether all that the code reaches
    was followed.
    """

    digest: str
    is_complete: bool
    """Whether everything could be followed."""

    def key(self) -> str:
        """To keep something under. What cannot be followed is never found again."""
        return self.digest if self.is_complete else uuid.uuid4().hex[:16]


def plain(function: Function) -> Function:
    """Return the Python function behind a jitted one."""
    return getattr(function, "py_func", function)


def is_ours(thing: object) -> bool:
    """Say whether a module, class or function is part of Oddsmith."""
    return _home(thing).partition(".")[0] == "oddsmith"


def is_library(thing: object) -> bool:
    """Say whether a module, class or function is of Python's own or of a library that we
    build on.
    """
    home = sys.modules.get(name := _home(thing).partition(".")[0])
    # A user's own `code.py` or `token.py` hides Python's.
    return name in _LIBRARIES and is_installed(getattr(home, "__file__", None) or np.__file__)


@functools.cache
def is_installed(file: str | Path) -> bool:
    """Say whether a file belongs to Python or to an installed package."""
    path = Path(file).resolve()
    standard = Path(inspect.__file__).parent.resolve()
    return path.is_relative_to(standard) or bool({"site-packages", "dist-packages"} & {*path.parts})


def _home(thing: object) -> str:
    return (
        thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "") or ""
    )


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that it may read. Text may be given to `getattr`."""
    inner = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    words = (const for const in code.co_consts if isinstance(const, str) and const.isidentifier())
    return sorted(set(code.co_names).union(words, *inner))


def fingerprint(thing: object, as_compiled: bool = False, is_whole: bool = False) -> Fingerprint:
    """Hash some values, and all that they reach.

    Our own functions count by name, since what they do is promised, unless `as_compiled`.

    Then so does where each function stands, which compiled code repeats in its errors.
    If it `is_whole`, all of a user's modules and classes count, and not only what is named.
    """
    walk = _Walk(as_compiled, is_whole)
    try:
        walk.add(thing, ())
    except RecursionError:
        walk.is_complete = False
    return Fingerprint(walk.digest.hexdigest()[:16], walk.is_complete)


class _Walk:
    def __init__(self, as_compiled: bool, is_whole: bool) -> None:
        self._is_whole = is_whole
        self.digest, self.is_complete, self._as_compiled = hashlib.sha256(), True, as_compiled
        self._seen: dict[object, tuple[int, object]] = {}
        """Each thing's number, and the thing so that its id is not used again."""

    def add(self, thing: Any, names: tuple[str, ...]) -> None:
        """Of a module, the `names` count."""
        if thing is None or type(thing) in (bool, int, float, complex, str, bytes):
            self.digest.update(ascii(thing).encode() + b",")
            return
        if not isinstance(thing, tuple | frozenset | CodeType):
            key = id(thing), names if isinstance(thing, ModuleType) else ()
            if key in self._seen:
                self.digest.update(b"@%d," % self._seen[key][0])
                return
            self._seen[key] = len(self._seen), thing
        self.digest.update(b"(")
        if isinstance(thing, FunctionType):
            names = tuple(names_in(thing.__code__))
        for part in self._parts(thing, names):
            self.add(part, names)
        self.digest.update(b")")

    def _parts(self, thing: Any, names: tuple[str, ...]) -> Iterator[object]:
        if self._is_whole:
            yield from _hidden_parts(thing)
        if isinstance(thing, tuple | list):
            yield from (getattr(thing, "_fields", None), *thing)
        elif isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
            yield from (str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest())
        elif isinstance(thing, CodeType):
            yield from (thing.co_code, thing.co_names, thing.co_consts, thing.co_exceptiontable)
            arguments = thing.co_argcount + thing.co_kwonlyargcount
            yield (
                thing.co_varnames + thing.co_cellvars
                if self._as_compiled
                else thing.co_varnames[:arguments]
            )
        elif isinstance(thing, ModuleType):
            yield thing.__name__ if is_library(thing) else _named(vars(thing), names)
        elif isinstance(thing, FunctionType) and not hasattr(thing, "py_func"):
            yield from self._function(thing, names)
        elif isinstance(thing, type):
            yield from _class(thing)
        elif isinstance(thing, Set):
            yield from sorted(thing, key=repr)
        elif type(thing) is dict:
            yield from thing.items()
        elif isinstance(thing, MethodType):
            yield from (thing.__func__, thing.__self__)
        elif isinstance(thing, BuiltinFunctionType):
            yield from (thing.__name__, thing.__self__)
        else:
            yield from self._instance(thing)

    def _function(self, function: FunctionType, names: tuple[str, ...]) -> Iterator[object]:
        code = function.__code__
        if is_library(function) or (is_ours(function) and not self._as_compiled):
            # Stored solutions are known by a hash that has this None in it.
            yield from (function.__name__, None)
        else:
            yield from (code, _named(function.__globals__, names))
            if self._as_compiled:
                yield function.__module__, code.co_filename, code.co_firstlineno, code.co_linetable
        if not is_library(function):
            yield from (function.__defaults__, function.__kwdefaults__)
            yield from (cell.cell_contents for cell in function.__closure__ or ())

    def _instance(self, thing: Any) -> Iterator[object]:
        for wrapped in (
            "py_func",
            "__wrapped__",
            "fget",
            *(["func"] if isinstance(thing, functools.cached_property) else []),
        ):
            if callable(inner := getattr(thing, wrapped, None)):
                yield inner
                return
        try:
            recipe = thing.__reduce_ex__(2) if not isinstance(thing, np.ufunc) else thing.__name__
        # Whatever cannot be pickled may say so in its own way.
        except Exception:
            recipe, self.is_complete = type(thing).__name__, False
        parts = [recipe] if isinstance(recipe, str) else recipe
        yield from (tuple(part) if isinstance(part, Iterator) else part for part in parts)


def _hidden_parts(thing: Any) -> Iterator[object]:
    """Yield what a value may use besides what pickling it or reading its names would show."""
    if isinstance(thing, ModuleType | EnumMeta | FunctionType):
        file = getattr(thing, "__file__", None)
        if not (is_library(thing) or is_ours(thing) or (file and is_installed(file))):
            yield from (
                pair
                for pair in vars(thing).items()
                if pair[0][-1] != "_" or inspect.isfunction(pair[1])
            )
    elif isinstance(thing, tuple | list | Set):
        yield type(thing)


def _named(scope: Mapping[str, object], names: tuple[str, ...]) -> tuple[object, ...]:
    return tuple((name, scope[name]) for name in names if name in scope and name != "__name__")


def _class(kind: type) -> Iterator[object]:
    yield kind.__name__
    if isinstance(kind, EnumMeta):
        yield from ((name, one.value) for name, one in vars(kind)["_member_map_"].items())
    elif not (is_library(kind) or is_ours(kind)):
        own = vars(kind).items()
        yield from (pair for pair in own if pair[0][:2] != "__" or inspect.isfunction(pair[1]))
        yield kind.__bases__


@functools.cache
def package_fingerprint(*packages: str) -> str:
    """Return a hash of every source file in some of our packages, whatever their line ends."""
    digest = hashlib.sha256()
    for home in map(home_of, packages):
        for path in sorted(home.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def home_of(package: str) -> Path:
    """Return the folder of one of our packages, such as "solver"."""
    return Path(importlib.import_module(f"oddsmith.{package}").__path__[0]).resolve()

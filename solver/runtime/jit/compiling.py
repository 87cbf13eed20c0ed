"""Compiling with Numba: lazily, once per machine, and never from a stale cache.

Numba's own cache watches only the file that defines a function, so it misses an edit to a helper
or a constant elsewhere. Here every entry point is cached in a folder named by its fingerprint.
Kernels take rules as typed function pointers, and serve all games.
"""

import contextlib
import functools
import logging
import os
import pickle
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np

from oddsmith.solver.runtime.files import compile_folders
from oddsmith.solver.runtime.jit import numba_internals as internals
from oddsmith.solver.runtime.jit.fingerprint import (
    Function,
    fingerprint,
    package_fingerprint,
    plain,
)
from oddsmith.solver.runtime.jit.pipelines import ForHelpers, ForKernels
from oddsmith.solver.runtime.progress import COMPILING, watch
from oddsmith.solver.runtime.threads import share_out, thread_count

F = TypeVar("F", bound=Function)

_ENGINE_OPTIONS = {"error_model": "numpy", **internals.WITHOUT_REFERENCE_COUNTS}
_LONGEST_WAIT, _WORTH_LOADING = 30, 2000


class _Loading(threading.local):
    seconds = 0.0


_loading = _Loading()


def helper(function: F, **options: object) -> F:
    """Mark a function that only compiled code calls."""
    options |= {"pipeline_class": ForHelpers, **internals.NOT_FROM_PYTHON, **_ENGINE_OPTIONS}
    return internals.once_for_all_constants(numba.njit(function, forceinline=True, **options))


def vector_helper(function: F) -> F:
    """Mark a helper whose sums may be taken in any order, so that they vectorise."""
    return helper(function, fastmath={"reassoc", "contract", "nsz"})


def stopwatch() -> Callable[[], float]:
    """Start a clock that stands still while code is compiled or loaded."""
    start = time.perf_counter() - _loading.seconds
    return lambda: time.perf_counter() - _loading.seconds - start


@contextlib.contextmanager
def stopped_clock() -> Iterator[None]:
    """Leave the time that is spent meanwhile out of what a stopwatch shows."""
    start = time.perf_counter() - _loading.seconds
    try:
        yield
    finally:
        _loading.seconds = time.perf_counter() - start


class Callback:
    """A rule with a fixed signature, which Python can call and a kernel can take as an argument."""

    def __init__(self, function: Function, signature: Any) -> None:
        self._function, self.signature = function, signature
        self.type = numba.types.FunctionType(signature)
        self.name = self.type.name

    @functools.cached_property
    def compiled(self) -> Function:
        return _load(self._function, self.signature, internals.AS_AN_ARGUMENT, False)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


@functools.cache
def callback(function: Function, signature: Any) -> Callback:
    """Make a rule into a callback with this signature."""
    return Callback(function, signature)


class Kernel:
    """A compiled entry point of an engine."""

    def __init__(self, function: Function, vectorise: bool = False) -> None:
        """Most of our loops are short, and vectorising or unrolling them only adds set-up."""
        self.function = function
        self._vectorise, self._items_so_far = vectorise, 0
        self._compiled: dict[object, Function] = {}

    @classmethod
    def vectorised(cls, function: Function) -> "Kernel":
        return cls(function, vectorise=True)

    def compiled_for(self, *arguments: Any) -> Function:
        """The bare function, for work so short that it needs no progress and no stopping."""
        if (key := _kind_of(arguments)) not in self._compiled:
            types = tuple(a.type if isinstance(a, Callback) else numba.typeof(a) for a in arguments)
            self._compiled[key] = _load(self.function, types, {}, self._vectorise)
        return self._compiled[key]

    def call(self, *arguments: Any) -> Any:
        """Like `compiled_for`, in one go. Other threads may call it once this one has."""
        passed = [a.compiled if isinstance(a, Callback) else a for a in arguments]
        return internals.unchecked(self.compiled_for(*arguments))(*passed)

    def call_for(self, items: int, *arguments: Any) -> Any:
        """Like `call`, but as plain Python for as long as loading it would take longer.

        The kernel must call no helper.
        """
        self._items_so_far += items
        return (self.function if self._items_so_far < _WORTH_LOADING else self.call)(*arguments)

    def run(self, stage: str, total: int | None, *arguments: Any) -> Any:
        """Run as the stage named, with the pulse of `progress` as one more argument.

        The stage ends when the pulse has counted to `total`.
        """
        return self.run_all(stage, total, [arguments])[0]

    def run_all(self, stage: str, total: int | None, jobs: Sequence[Sequence[Any]]) -> list[Any]:
        """Like `run`, for several sets of arguments at once, on as many threads as there are."""
        compiled, threads = self.compiled_for(*jobs[0], np.zeros(2, np.int64)), thread_count()
        passed = [[a.compiled if isinstance(a, Callback) else a for a in job] for job in jobs]
        results: list[Any] = [None] * len(jobs)

        def work(pulse: Any) -> None:
            # Hashes overflow on purpose, which NumPy warns of when NUMBA_DISABLE_JIT is set.
            @np.errstate(over="ignore")
            def do(_: int, job: int) -> None:
                results[job] = compiled(*passed[job], pulse)

            share_out(range(len(jobs)), do, threads)

        watch(stage, total, work)
        return results


def _kind_of(value: Any) -> object:
    """Tells apart what Numba's types do, in a small part of the time."""
    if isinstance(value, np.ndarray):
        layout = value.flags.c_contiguous or value.flags.f_contiguous + 2
        return value.dtype, value.ndim, layout, value.flags.writeable
    if isinstance(value, tuple):
        return type(value), *map(_kind_of, value)
    return value.name if isinstance(value, Callback) else type(value)


@stopped_clock()
def _load(function: Function, signature: Any, options: dict[str, Any], vectorise: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    function = plain(function)
    key = fingerprint((function, package_fingerprint("solver.runtime.jit")), as_compiled=True)
    folder = _cache_folder(function, key.digest) if key.is_complete else None
    # Machine code is linked by name, so no two versions of a function may have the same.
    function = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    function.__qualname__ = f"{function.__name__}_{key.key()}"
    stage = "Loading" if folder and any(folder.glob("*/*.nbi")) else COMPILING
    build = functools.partial(_compile, function, signature, options, vectorise)
    return watch(stage, None, lambda _: _compile_or_mend(build, folder))


def _cache_folder(function: Function, key: str) -> Path | None:
    if not Path(function.__code__.co_filename).is_file():
        return None
    for root in compile_folders():
        folder = root / f"{function.__name__.strip('_')}-{key}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            continue
        if os.access(folder, os.W_OK):
            return folder
    return None


def _compile_or_mend(build: Callable[[Path | None], Function], folder: Path | None) -> Function:
    try:
        return build(folder)
    except (pickle.UnpicklingError, EOFError, OSError):
        if folder is None:
            raise
    logging.getLogger("oddsmith").warning("The compiled code in %s was unusable.", folder)
    shutil.rmtree(folder, ignore_errors=True)
    return build(None)


def _compile(
    function: Function,
    signature: Any,
    options: dict[str, Any],
    vectorise: bool,
    folder: Path | None,
) -> Function:
    dispatcher = numba.njit(
        function, nogil=True, pipeline_class=ForKernels, **_ENGINE_OPTIONS | options
    )
    if folder is not None:
        with internals.configured("CACHE_DIR", str(folder)):
            dispatcher.enable_caching()
    if folder is None or not internals.load_quickly(dispatcher, signature):
        with (
            _alone_in(folder),
            internals.configured("LOOP_VECTORIZE", int(vectorise)),
            internals.unrolling(vectorise),
        ):
            dispatcher.compile(signature)
    dispatcher.disable_compile()
    internals.pass_quickly(dispatcher)
    return dispatcher


@contextlib.contextmanager
def _alone_in(folder: Path | None) -> Iterator[None]:
    """Wait for any other process that is compiling the same kernel, whose code is then loaded."""
    # It imports asyncio, which a command that only loads should not wait for.
    import filelock

    with contextlib.ExitStack() as held:
        if folder is not None:
            with contextlib.suppress(filelock.Timeout):
                held.enter_context(filelock.FileLock(folder / "lock", _LONGEST_WAIT))
        yield

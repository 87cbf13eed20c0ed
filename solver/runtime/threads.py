"""Sharing compiled work, which runs without the GIL, among the processor's cores."""

import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import TypeVar

Job = TypeVar("Job")
_MOST_THREADS = 256
_is_shared = ContextVar("is_shared", default=False)


def thread_count() -> int:
    """Count the threads to use.

    There is one for each core, unless NUMBA_NUM_THREADS says otherwise or the cores are shared out.
    """
    import numba

    cores = numba.config.NUMBA_NUM_THREADS
    return 1 if numba.config.DISABLE_JIT or _is_shared.get() else min(cores, _quota() or cores)


@functools.cache
def _quota() -> int | None:
    """A container may have the use of fewer cores than it sees."""
    import proclimits

    quota = None if "NUMBA_NUM_THREADS" in os.environ else proclimits.get_cpu_limit()
    return math.ceil(quota) if quota else None


def share_out(jobs: Sequence[Job], work: Callable[[int, Job], None], most: int = 0) -> None:
    """Call `work(worker, job)` for every job. No two threads are the same worker at once."""
    waiting, threads = list(reversed(jobs)), min(most or thread_count(), len(jobs))

    def take_jobs(worker: int) -> None:
        before = _is_shared.set(threads > 1 or _is_shared.get())
        try:
            while True:
                try:
                    job = waiting.pop()
                except IndexError:
                    return
                work(worker, job)
        finally:
            waiting.clear()
            _is_shared.reset(before)

    helpers = [_pool().submit(take_jobs, n) for n in range(1, threads)]
    try:
        take_jobs(0)
    finally:
        wait(helpers)
    for helper in helpers:
        helper.result()


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, "oddsmith")


if hasattr(os, "register_at_fork"):
    # A forked process has the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)

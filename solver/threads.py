"""Sharing compiled work, which runs without the GIL, among the processor's cores."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numba

Job = TypeVar("Job")


def thread_count() -> int:
    """One for each core, unless NUMBA_NUM_THREADS says otherwise."""
    return numba.config.NUMBA_NUM_THREADS


def share_out(jobs: Sequence[Job], work: Callable[[int, Job], None]) -> None:
    """Call `work(worker, job)` for every job. No two threads are the same worker at once."""
    waiting = list(reversed(jobs))

    def take_jobs(worker: int) -> None:
        while True:
            try:
                job = waiting.pop()
            except IndexError:
                return
            work(worker, job)

    helpers = [_pool().submit(take_jobs, n) for n in range(1, min(thread_count(), len(jobs)))]
    try:
        take_jobs(0)
    finally:
        waiting.clear()
        wait(helpers)
    for helper in helpers:
        helper.result()


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), "oddsmith")


if hasattr(os, "register_at_fork"):
    # A forked process has the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)

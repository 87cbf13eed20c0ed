"""Running jobs in processes on this machine, as many at once as the cores and the memory allow.

Workers are fresh interpreters, so a user's script needs no `if __name__ == "__main__"`.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import loky
import psutil

from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.memory import collect_seldom, spare_bytes
from oddsmith.solver.runtime.progress import POLL_SECONDS, listening
from oddsmith.solver.runtime.threads import thread_count

Job = dict[str, Any]
Outcome = dict[str, Any]
"""Plain data, like a job. If it has a `problem`, `room` says whether that was want of memory."""

PROBLEM = "problem"
Stages = dict[int, str]

_FOR_GOOD = contextlib.ExitStack()
_IDLE_SECONDS = 5
"""After so long without a job a worker ends, so none outlives a command that was killed."""
_LOST = {PROBLEM: "its worker was killed, most likely for want of memory", "room": True}


def outcome_of(work: Callable[[Job], Outcome], job: Job) -> Outcome:
    """Do a job, and return any error as its outcome, since the other jobs are still wanted."""
    try:
        return work(job)
    except (TooLarge, MemoryError) as error:
        return {PROBLEM: str(error) or "out of memory", "room": True}
    except Exception as error:
        return {PROBLEM: str(error) if isinstance(error, OddsmithError) else repr(error)}


def _start_worker(news: Connection) -> None:
    """Silence this process, and have it send its progress and its memory as it works."""
    collect_seldom()
    nowhere, due = os.open(os.devnull, os.O_WRONLY), 0.0
    for stream in sys.stdout, sys.stderr:
        os.dup2(nowhere, stream.fileno())

    def tell(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + POLL_SECONDS
            share = f" {done / total:.0%}" if total else ""
            news.send((stage + share, psutil.Process().memory_info().rss))

    _FOR_GOOD.enter_context(listening(tell))


class _Worker:
    """A pool of one, so that a process that is killed takes no other job with it."""

    def __init__(self, threads: int) -> None:
        self.stage, self.resident_bytes = "", 0
        self._news, sender = multiprocessing.Pipe(duplex=False)
        # A safe path keeps a user's random.py from standing in for Python's own.
        settings = {"NUMBA_NUM_THREADS": str(threads), "PYTHONSAFEPATH": "1"}
        self.pool = loky.ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=(sender,), env=settings
        )

    def start(self, work: Callable[[Job], Outcome], job: Job) -> Future[Outcome]:
        """Hand over a job. A new worker ignores Ctrl-C, and is stopped by this process instead."""
        if threading.current_thread() is not threading.main_thread():
            return self.pool.submit(work, job)
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            return self.pool.submit(work, job)
        finally:
            signal.signal(signal.SIGINT, usual)

    def listen(self) -> None:
        while self._news.poll():
            self.stage, self.resident_bytes = self._news.recv()

    def stop(self) -> None:
        self.pool.shutdown(kill_workers=True)


@dataclass
class _Running:
    number: int
    worker: _Worker
    alone: bool


def run_locally(
    work: Callable[[Job], Outcome],
    jobs: Mapping[int, Job],
    sizes: Mapping[int, float],
    most: int | None = None,
    alike: bool = True,
) -> Generator[tuple[int, Outcome] | Stages, None, None]:
    """Yield each job's number and outcome as it ends, and now and then how the running ones stand.

    A job is expected to take its `size` in bytes, or if they are `alike` as much as any has so
    far. One that runs out of memory or loses its worker is tried once more, by itself.
    """
    room, slots = spare_bytes(), min(most or thread_count(), len(jobs))
    waiting = [(number, False) for number in jobs]
    running: dict[Future[Outcome], _Running] = {}
    idle: list[_Worker] = []
    largest = 0

    def may_start(number: int, alone: bool) -> bool:
        if not running or alone or any(other.alone for other in running.values()):
            return not running
        together = [number, *(other.number for other in running.values())]
        return (
            len(together) <= slots and sum(max(sizes[n], largest * alike) for n in together) <= room
        )

    try:
        while waiting or running:
            while waiting and may_start(*waiting[0]):
                number, alone = waiting.pop(0)
                # The last of some unlike jobs will mostly have all the cores to itself.
                threads = max(1, thread_count() // (slots if waiting or alike else 1))
                worker = idle.pop() if idle else _Worker(threads)
                running[worker.start(work, jobs[number])] = _Running(number, worker, alone)
            for one in running.values():
                one.worker.listen()
                largest = max(largest, one.worker.resident_bytes)
            yield {one.number: one.worker.stage for one in running.values()}
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                ended = running.pop(future)
                outcome = _LOST if future.exception() else future.result()
                # After a job of another kind, a worker would only hold on to its memory.
                if alike and outcome is not _LOST:
                    idle.append(ended.worker)
                else:
                    ended.worker.stop()
                if outcome.get("room") and not ended.alone:
                    waiting.append((ended.number, True))
                else:
                    yield ended.number, outcome
    finally:
        for worker in [*idle, *(one.worker for one in running.values())]:
            worker.stop()

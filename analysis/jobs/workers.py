"""Running jobs in processes on this machine, as many at once as the cores and the memory allow.

Workers are fresh interpreters, so a user's script needs no `if __name__ == "__main__"`.
"""

import contextlib
import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import psutil

from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import POLL_SECONDS, listening
from oddsmith.solver.runtime.threads import thread_count

Job = dict[str, Any]
Outcome = dict[str, Any]
"""Plain data, like a job. If it has a `problem`, `room` says whether that was want of memory."""

PROBLEM = "problem"
Stages = dict[int, str]

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from oddsmith.analysis.jobs.workers import serve; serve(*sys.argv[2:])"
)
_LOST = {PROBLEM: "its worker was killed, most likely for want of memory", "room": True}


def outcome_of(work: Callable[[Job], Outcome], job: Job) -> Outcome:
    """Whatever goes wrong with one job, the others are still wanted."""
    try:
        return work(job)
    except (TooLarge, MemoryError) as error:
        return {PROBLEM: str(error) or "out of memory", "room": True}
    except Exception as error:
        return {PROBLEM: str(error) if isinstance(error, OddsmithError) else repr(error)}


def serve(module: str, function: str) -> None:
    """Answer each line of standard input, a job, with lines of progress and then its outcome."""
    work = getattr(importlib.import_module(module), function)
    answers, due = os.fdopen(os.dup(1), "w"), 0.0
    os.dup2(2, 1)

    def tell(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + POLL_SECONDS
            share = f" {done / total:.0%}" if total else ""
            print(json.dumps(stage + share), file=answers, flush=True)

    with listening(tell):
        for line in sys.stdin:
            print(json.dumps(work(json.loads(line))), file=answers, flush=True)


class _Worker:
    def __init__(self, work: Callable[[Job], Outcome], threads: int) -> None:
        self.stage = ""
        paths = json.dumps([str(path) for path in sys.path])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, paths, work.__module__, work.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | {"NUMBA_NUM_THREADS": str(threads)},
        )

    def run(self, job: Job) -> Outcome:
        assert self._process.stdin and self._process.stdout
        try:
            print(json.dumps(job), file=self._process.stdin, flush=True)
            while isinstance(answer := json.loads(self._process.stdout.readline()), str):
                self.stage = answer
            self.stage = ""
            return answer
        except (OSError, ValueError):
            return _LOST

    def resident_bytes(self) -> int:
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0

    def stop(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.__exit__(None, None, None)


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
    """Each job's number and outcome as it ends, and now and then how the running ones stand.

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

    with ThreadPoolExecutor(max(1, slots)) as threads:
        try:
            while waiting or running:
                while waiting and may_start(*waiting[0]):
                    number, alone = waiting.pop(0)
                    worker = idle.pop() if idle else _Worker(work, max(1, thread_count() // slots))
                    running[threads.submit(worker.run, jobs[number])] = _Running(
                        number, worker, alone
                    )
                largest = max(largest, *(one.worker.resident_bytes() for one in running.values()))
                yield {one.number: one.worker.stage for one in running.values()}
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    ended, outcome = running.pop(future), future.result()
                    # After a job of another kind, a worker would only hold on to its memory.
                    reusable = alike and outcome is not _LOST
                    idle.append(ended.worker) if reusable else ended.worker.stop()
                    if outcome.get("room") and not ended.alone:
                        waiting.append((ended.number, True))
                    else:
                        yield ended.number, outcome
        finally:
            for worker in [*idle, *(one.worker for one in running.values())]:
                worker.stop()

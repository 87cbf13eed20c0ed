"""Running jobs in processes on this machine, as many at once as the cores and the memory allow.

Workers are fresh interpreters, so a user's script needs no `if __name__ == "__main__"`.
"""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import psutil

from analysis.sweeps.worker import Job, Outcome
from solver.memory import spare_bytes
from solver.progress import POLL_SECONDS
from solver.threads import thread_count

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from analysis.sweeps.worker import serve; serve()"
)
_LOST = {"problem": "its worker was killed, most likely for want of memory", "room": True}


class _Worker:
    def __init__(self, threads: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, json.dumps([str(path) for path in sys.path])],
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
            return json.loads(self._process.stdout.readline())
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
    jobs: Mapping[int, Job], sizes: Mapping[int, float], most: int | None
) -> Generator[tuple[int, Outcome] | None, None, None]:
    """Each job's number and outcome as it ends, and None now and then while waiting.

    A job is expected to take its `size` in bytes, or as much as any has so far. One that runs out
    of memory or loses its worker is tried once more, by itself.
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
        return len(together) <= slots and sum(max(sizes[n], largest) for n in together) <= room

    with ThreadPoolExecutor(max(1, slots)) as threads:
        try:
            while waiting or running:
                while waiting and may_start(*waiting[0]):
                    number, alone = waiting.pop(0)
                    worker = idle.pop() if idle else _Worker(max(1, thread_count() // slots))
                    running[threads.submit(worker.run, jobs[number])] = _Running(
                        number, worker, alone
                    )
                largest = max(largest, *(one.worker.resident_bytes() for one in running.values()))
                yield None
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    ended, outcome = running.pop(future), future.result()
                    ended.worker.stop() if outcome is _LOST else idle.append(ended.worker)
                    if outcome.get("room") and not ended.alone:
                        waiting.append((ended.number, True))
                    else:
                        yield ended.number, outcome
        finally:
            for worker in [*idle, *(one.worker for one in running.values())]:
                worker.stop()

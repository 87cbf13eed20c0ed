"""Programs that do the same work, each in a process of its own, taking turns."""

import contextlib
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

_THREAD_SETTINGS = "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"


class Lap(NamedTuple):
    build: float
    """In seconds, like `solve`."""
    solve: float
    value: float
    error: float
    """The most that the program may be off by, at its settings."""
    states: int = 0


class Entrant(NamedTuple):
    name: str
    work: Callable[[bool], Lap]
    """With True, a small case that does the compiling."""
    runs: int
    cores: int = 1


class Standing(NamedTuple):
    entrant: Entrant
    lap: Lap
    """With the median times."""
    seconds: float
    gigabytes: float
    """The peak of the whole process."""
    warm_up: float
    """In seconds: importing and compiling, with nothing cached."""

    def __str__(self) -> str:
        name = f"{self.entrant.name}, {self.entrant.cores} core" + "s" * (self.entrant.cores > 1)
        return (
            f"  {name:<34}{self.seconds:8.3f} s: build {self.lap.build:7.3f}, solve "
            f"{self.lap.solve:7.3f}; {self.gigabytes:.2f} GB; warm-up {self.warm_up:4.1f} s; value "
            f"{self.lap.value:.10f}"
        )


def race(title: str, entrants: Sequence[Entrant]) -> list[Standing]:
    """Prints the standings. It stops the benchmark if the values do not agree."""
    with tempfile.TemporaryDirectory() as cache, contextlib.ExitStack() as stack:
        warm_ups: dict[str, float] = {}
        for entrant in entrants:
            if entrant.name not in warm_ups:
                # In another process, so that the compiler's memory is not counted.
                with _process(entrant, cache) as process:
                    start = time.perf_counter()
                    process.submit(entrant.work, True).result()
                    warm_ups[entrant.name] = time.perf_counter() - start
        processes = [stack.enter_context(_process(entrant, cache)) for entrant in entrants]
        laps: list[list[Lap]] = [[] for _ in entrants]
        for turn in range(-1, max(entrant.runs for entrant in entrants)):
            for entrant, process, own in zip(entrants, processes, laps, strict=True):
                if turn < entrant.runs:
                    own.append(process.submit(entrant.work, turn < 0).result())
        standings = [
            _standing(entrant, own[1:], process.submit(_peak).result(), warm_ups[entrant.name])
            for entrant, process, own in zip(entrants, processes, laps, strict=True)
        ]
    print(title, *standings, sep="\n", flush=True)
    first = standings[0].lap
    for other in standings[1:]:
        if not abs(other.lap.value - first.value) <= other.lap.error + first.error:
            sys.exit(f"{other.entrant.name} and {entrants[0].name} disagree")
    return standings


def _standing(entrant: Entrant, laps: list[Lap], gigabytes: float, warm_up: float) -> Standing:
    middle = laps[0]._replace(
        build=statistics.median(lap.build for lap in laps),
        solve=statistics.median(lap.solve for lap in laps),
    )
    seconds = statistics.median(lap.build + lap.solve for lap in laps)
    return Standing(entrant, middle, seconds, gigabytes, warm_up)


@contextlib.contextmanager
def _process(entrant: Entrant, cache: str) -> Iterator[ProcessPoolExecutor]:
    settings = dict.fromkeys(_THREAD_SETTINGS, str(entrant.cores)) | {"NUMBA_CACHE_DIR": cache}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _adopt, (settings,)) as pool:
        yield pool


def _adopt(settings: dict[str, str]) -> None:
    os.environ.update(settings)


def _peak() -> float:
    """Linux's count of the peak starts from the parent's, so its own record is read there."""
    with contextlib.suppress(OSError):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9

"""Timing work, and printing it beside its yardstick."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import oddsmith

REPEATS = 9
EXAMPLES = Path(__file__).parents[1] / "examples"
GAMES = Path(__file__).parent / "games"
RING = "1,2,skull,5,saber,3,4"


def run_parts(known: Sequence[Callable[[], None]], how: str) -> None:
    """Those that the command line names, or all, with a store of their own."""
    parts = {part.__name__: part for part in known}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(f"choose parts from: {' '.join(parts)}")
    print(f"{how} on {os.cpu_count()} cores, compiling left out unless it is named.")
    with tempfile.TemporaryDirectory() as store:
        os.environ["ODDSMITH_CACHE"] = store
        for name in sys.argv[1:] or parts:
            parts[name]()


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def python(*arguments: str) -> float:
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return timed(run)


def medians(*measures: Callable[[], float]) -> list[float]:
    rounds = [[measure() for measure in measures] for _ in range(REPEATS + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def row(work: str, result: str) -> None:
    print(f"{work:<42}{result}", flush=True)


def compare(work: str, ours: float, yardstick: float, name: str, unit: str = "s") -> None:
    row(work, f"{ours:.2f} {unit} = {ours / yardstick:.2f} x {name} ({yardstick:.3f} {unit})")


def figure(work: str, amount: float, unit: str) -> None:
    row(work, f"{amount:.1f} {unit}")


def in_a_process(*arguments: str) -> tuple[float, float]:
    """A command's seconds and its peak gigabytes, with nothing in the store."""
    oddsmith.cache(clear=True)
    command, start = [sys.executable, "-m", "oddsmith", *arguments], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return finished(process, start)


def finished(process: subprocess.Popen[bytes], start: float) -> tuple[float, float]:
    """Wait for a command, and return its seconds since the `start` and its peak gigabytes."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{process.args!r} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return time.perf_counter() - start, peak

"""Measure each speed target beside its yardstick, taking turns so that both meet the same load."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import oddsmith
from benchmarks.pig_by_hand import first_player_wins

REPEATS = 9
ADVISE = [
    "pig --at 'scores=41,49 total=22'",
    "halloween --at 'round=3 seat=2 scores=17,15 total=8 pumpkins=5'",
    "skulduggery --set spirit=2 --at 'scores=14,9 roll=2,2,5'",
]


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


def solve_afresh(game: str, **settings: object) -> float:
    oddsmith.cache(clear=True)
    return oddsmith.solve(game, **settings).seconds


def row(work: str, result: str, target: str, met: bool) -> None:
    print(f"{work:<34}{result:<44}{target:<16}{'met' if met else 'MISSED'}", flush=True)


def compare(work: str, ours: float, yardstick: float, name: str, most: int) -> None:
    result = f"{ours:.2f} s = {ours / yardstick:.1f} x {name} ({yardstick:.3f} s)"
    row(work, result, f"{most} x", ours <= most * yardstick)


def pig() -> None:
    by_hand = partial(first_player_wins, 100, 1e-10)
    if abs(by_hand() - oddsmith.solve("pig").values[0]) > 1e-9:
        sys.exit("the engine and the program for Pig alone disagree")
    ours, yardstick = medians(partial(solve_afresh, "pig"), partial(timed, by_hand))
    compare("Pig, solved and proven", ours, yardstick, "Pig alone", 15)


def advise() -> None:
    commands = [partial(python, "-m", "oddsmith", "advise", *shlex.split(a)) for a in ADVISE]
    yardstick, *ours = medians(partial(python, "-c", "import numba"), *commands)
    for arguments, seconds in zip(ADVISE, ours, strict=True):
        compare(f"advise {arguments.split()[0]}", seconds, yardstick, "import numba", 3)


def main() -> None:
    print(f"Medians of {REPEATS} runs on {os.cpu_count()} cores, compiling left out.")
    with tempfile.TemporaryDirectory() as store:
        os.environ["ODDSMITH_CACHE"] = store
        pig()
        advise()


if __name__ == "__main__":
    main()

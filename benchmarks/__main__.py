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
from typing import Any

import oddsmith
from benchmarks.pig_by_hand import first_player_wins
from solver.betting.equities import hand_against_hand, showdowns
from solver.games.seven_skulls import rules as skulls

REPEATS = 9
RING = "1,2,skull,5,saber,3,4"
ADVISE = [
    "pig --at 'scores=41,49 total=22'",
    "halloween --at 'round=3 seat=2 scores=17,15 total=8 pumpkins=5'",
    "skulduggery --set spirit=2 --at 'scores=14,9 roll=2,2,5'",
    f"saebel --set ring={RING} --at 'hands=aab,bbb islands=a,-,-,b,- roll=3'",
    "seven-skulls --at 'hand=7,3 common=11,7,5 history=pay,pay,bet1'",
    "microbin --at 'scores=9,12 rerolls=3,2 covered=2 roll=5'",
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


def solve_afresh(game: str, **settings: Any) -> float:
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


def within(work: str, amount: float, unit: str, most: float) -> None:
    row(work, f"{amount:.1f} {unit}", f"{most} {unit}", amount <= most)


def saebel() -> None:
    (seconds,) = medians(partial(solve_afresh, "saebel", ring=RING))
    within("Säbel, one ring", seconds, "s", 2)
    within("Säbel, all 31 rings (one run)", solve_afresh("saebel"), "s", 40)


def peak_gigabytes(*arguments: str) -> float:
    """The most memory that a solve takes, in a process of its own."""
    oddsmith.cache(clear=True)
    command = [sys.executable, "-m", "oddsmith", "solve", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"solving {arguments[0]} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def all_equities() -> None:
    """Score every hand on every roll, and count it against a random hand and against each."""
    deal = skulls.deal.__wrapped__(12)
    showdowns(deal, deal.hand_ways)
    hand_against_hand(deal)


def seven_skulls() -> None:
    (seconds,) = medians(partial(timed, all_equities))
    within("Seven Skulls, all equities", 1000 * seconds, "ms", 1000)
    within("Seven Skulls, a hand (one run)", solve_afresh("seven-skulls"), "s", 20)
    match = solve_afresh("seven-skulls", goal="match", tolerance=1e-3)
    within("Seven Skulls, a match (one run)", match, "s", 600)
    # All the memory is taken in the first steps, so a loose tolerance measures it as well.
    peak = peak_gigabytes("seven-skulls", "--set", "coins=30", "--tolerance", "0.1")
    within("Seven Skulls, 30 coins", peak, "GB", 4)


def microbin() -> None:
    # A small solve does the compiling, so that the compiler's memory is not counted.
    solve_afresh("microbin", target=1)
    peak = peak_gigabytes("microbin")
    within("Microbin (one run)", oddsmith.solve("microbin").seconds, "s", 45)
    within("Microbin, peak memory", peak, "GB", 3)
    within("Microbin, stored", oddsmith.cache("microbin")[0].bytes / 1e6, "MB", 10)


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
        saebel()
        seven_skulls()
        microbin()
        advise()


if __name__ == "__main__":
    main()

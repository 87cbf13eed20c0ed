"""Solves of our own games."""

from typing import Any

import oddsmith
from benchmarks.measuring import EXAMPLES, GAMES, compare, figure, in_a_process, row
from benchmarks.peers import entry, ours
from benchmarks.racing import Entrant, Standing, race

_RUNS = 3


def _large(title: str, game: str, settings: dict[str, Any], smaller: dict[str, Any]) -> Standing:
    one, two = race(title, ours("whole", game, settings, smaller, runs=_RUNS))
    figure("  on two cores", two.seconds, "s")
    gain = one.seconds / two.seconds
    row("  the second core", f"{gain:.2f} times as fast")
    return two


def saebel() -> None:
    _large("Säbel & Schädel, all 31 classes of ring", "saebel", {}, {"tokens": 3})


def skulduggery() -> None:
    _large("Skulduggery for three", "skulduggery", {"players": 3}, {"target": 5})


def microbin() -> None:
    found = _large("Microbin", "microbin", {}, {"target": 3})
    figure("  peak memory", found.gigabytes, "GB")


def _against_its_own_program(
    title: str, game: str, settings: dict[str, Any], smaller: dict[str, Any], by_hand: Entrant
) -> Standing:
    work = entry("ours.whole", str(EXAMPLES / game), settings, smaller)
    found, theirs = race(title, [Entrant("Oddsmith", work, _RUNS, 2), by_hand])
    compare(f"  against {by_hand.name}", found.seconds, theirs.seconds, "its time")
    return found


def yatzy() -> None:
    by_hand = Entrant("Numba for Yatzy alone", entry("yatzy_by_hand.yatzy"), _RUNS)
    found = _against_its_own_program("Yatzy", "yatzy.py", {}, {}, by_hand)
    figure("  peak memory", found.gigabytes, "GB")


def ur() -> None:
    by_hand = Entrant("Numba for Ur alone", entry("ur_by_hand.ur", 4), _RUNS)
    title = "The Game of Ur, four pieces"
    _against_its_own_program(title, "ur.py", {"pieces": 4}, {"pieces": 3}, by_hand)


def sheet() -> None:
    _large("A sheet of two rows", str(GAMES / "two_rows.py"), {}, {"allowed": 1})


def farkle() -> None:
    work = entry("ours.whole", str(EXAMPLES / "farkle.py"), {"target": 10_000}, {"target": 2000})
    (found,) = race("Farkle to 10,000", [Entrant("Oddsmith", work, 1, 2)])
    figure("  on two cores", found.seconds, "s")
    figure("  peak memory", found.gigabytes, "GB")


def halloween() -> None:
    in_a_process("solve", "halloween", "--players", "3")
    seconds, peak = in_a_process("solve", "halloween", "--players", "4", "--method", "exact")
    figure("Halloween Dice for four (one run)", seconds, "s")
    figure("  peak memory", peak, "GB")


def hand() -> None:
    _large("Seven Skulls, the 10-coin hand", "seven-skulls", {}, {"coins": 3})


def scaling() -> None:
    sizes = {"Pig to 100": 100, "Pig to 216": 216}
    entrants = [Entrant(name, entry("ours.pig", n), _RUNS, 2) for name, n in sizes.items()]
    (small,), (large,) = (race("Ten times the states", [entrant]) for entrant in entrants)
    states = large.lap.states / small.lap.states
    figure("  time for each state", large.seconds / small.seconds / states, "times")
    figure("  memory for each state", large.gigabytes / small.gigabytes / states, "times")


def seven_skulls() -> None:
    match = oddsmith.solve("seven-skulls", goal="match", tolerance=1e-3).seconds
    figure("Seven Skulls, a match (one run)", match, "s")
    # All the memory is taken in the first steps, so a loose tolerance measures it as well.
    _, peak = in_a_process("solve", "seven-skulls", "--set", "coins=30", "--tolerance", "0.1")
    figure("Seven Skulls, 30 coins", peak, "GB")


def liars_dice() -> None:
    game, settings = str(EXAMPLES / "liars_dice.py"), {"sides": 4, "dice": 2}
    found = _large("Liar's Dice, two four-sided dice each", game, settings, {"sides": 2})
    figure("  peak memory", found.gigabytes, "GB")

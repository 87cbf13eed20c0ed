"""Oddsmith against other tools, on the same work to the same accuracy."""

import tempfile
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import oddsmith
from benchmarks.chart import draw
from benchmarks.measuring import EXAMPLES, REPEATS, row
from benchmarks.racing import Entrant, Lap, Standing, race

_SLOW_REPEATS, _TOLERANCE = 3, 1e-4
_SMALL_DICE = {"sides": 4, "coins": 4}
_CHART = Path("out/peers.png")


def entry(name: str, *arguments: Any) -> "partial[Lap]":
    """A function in `entrants`, which only the process that runs it imports."""
    return partial(_enter, name, *arguments)


def _enter(name: str, *arguments: Any) -> Lap:
    module, function = name.split(".")
    return getattr(import_module(f"benchmarks.entrants.{module}"), function)(*arguments)


def ours(name: str, *arguments: Any, runs: int = REPEATS) -> list[Entrant]:
    return [Entrant("Oddsmith", entry(f"ours.{name}", *arguments), runs, cores) for cores in (1, 2)]


def _ahead(work: str, theirs: float, own: float) -> None:
    ratio = theirs / own
    row(f"  {work}", f"{ratio:,.2f} times as fast")


def _pig() -> list[Standing]:
    by_hand = Entrant("Numba for Pig alone", entry("by_hand.pig"), REPEATS)
    _, own, theirs = found = race("Pig", [*ours("pig", 100), by_hand])
    _ahead("against Pig alone", theirs.seconds, own.seconds)
    return found


def _best_response() -> list[Standing]:
    others = [
        Entrant("Storm", entry("storm.best_response"), _SLOW_REPEATS),
        Entrant("QuantEcon", entry("quant_econ.best_response"), _SLOW_REPEATS),
    ]
    found = race("Best response to hold-at-20", [*ours("best_response"), *others])
    _, own, storm, quant_econ = found
    _ahead("against Storm, in all", storm.seconds, own.seconds)
    _ahead("against Storm, solving", storm.lap.solve, own.lap.solve)
    _ahead("against QuantEcon, in all", quant_econ.seconds, own.seconds)
    _ahead("against QuantEcon, solving", quant_econ.lap.solve, own.lap.solve)
    return found


def _short_pig() -> list[Standing]:
    spiel = Entrant("OpenSpiel", entry("spiel.pig", 30), _SLOW_REPEATS)
    _, own, theirs = found = race("Pig to 30", [*ours("pig", 30), spiel])
    _ahead("against OpenSpiel", theirs.seconds, own.seconds)
    return found


def _hand() -> list[Standing]:
    with tempfile.TemporaryDirectory() as folder:
        tree = oddsmith.export("seven-skulls", "efg", out=folder, **_SMALL_DICE)  # type: ignore[arg-type]
        others = [
            Entrant("OpenSpiel, CFR+", entry("spiel.cfr_plus", tree, _TOLERANCE), _SLOW_REPEATS),
            Entrant("OpenSpiel, LP", entry("spiel.linear_program", tree), _SLOW_REPEATS),
        ]
        entrants = [*ours("secrets", "seven-skulls", _SMALL_DICE), *others]
        _, own, cfr, lp = found = race("A Seven Skulls hand", entrants)
    _ahead("against CFR+", cfr.seconds, own.seconds)
    _ahead("against the linear program", lp.seconds, own.seconds)
    return found


def _bluffing(title: str, methods: Sequence[str], **settings: Any) -> list[Standing]:
    """The peers read our tree, since the highest face is wild in OpenSpiel's own Liar's Dice."""
    game = str(EXAMPLES / "liars_dice.py")
    with tempfile.TemporaryDirectory() as folder:
        tree = oddsmith.export(game, "efg", out=folder, **settings)
        others = [Entrant("OpenSpiel, CFR+", entry("spiel.cfr_plus", tree, _TOLERANCE), 1)]
        others += [
            Entrant(f"LiteEFG, {method}", entry("lite_efg.solve", tree, method, _TOLERANCE), 1)
            for method in methods
        ]
        _, own, *theirs = found = race(title, [*ours("secrets", game, settings), *others])
    for one in theirs:
        _ahead(f"against {one.entrant.name}", one.seconds, own.seconds)
        _ahead("  solving alone", one.lap.solve, own.lap.solve)
    return found


def wild_ones() -> None:
    """With wild ones, Liar's Dice takes many more steps to solve."""
    _bluffing("Liar's Dice with wild ones", [], wild=True)


def peers() -> None:
    races = {
        "Pig": _pig(),
        "Pig, best response to hold-at-20": _best_response(),
        "Pig to 30": _short_pig(),
        "Seven Skulls, a hand on small dice": _hand(),
        "Liar's Dice": _bluffing("Liar's Dice", ["CFRplus", "DCFR", "PCFR"]),
    }
    draw(races, _CHART)
    print(f"The chart is in {_CHART}.")

"""Answers and balance measures, for games that are solved."""

import itertools
import shlex
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import oddsmith
from benchmarks.measuring import RING, compare, figure, medians, python, timed
from oddsmith.solver import games
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.model.model import some_model
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin
from oddsmith.solver.play.planner.graphs import Graphs
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.store import items

# For each game: a position, an event, and a strategy.
CASES = {
    "pig": ("--at 'scores=41,49 total=12'", "bust", "hold-at-20"),
    "halloween": (
        "--at 'round=2 seat=2 scores=17,8 total=3 pumpkins=2'",
        "on-target",
        "hold-at-10",
    ),
    "skulduggery": ("--set spirit=2 --at 'scores=9,9 roll=2,2,5'", "swap", "always-shatter"),
    "saebel": (
        f"--set ring={RING} --at 'hands=aab,bbb islands=a,-,-,b,- roll=3'",
        "raid",
        "hold-at-3",
    ),
    "microbin": ("--at 'scores=9,12 rerolls=3,2 covered=2 roll=5'", "forced", "hold-at-12"),
}
COUNTED = {
    "pig": "bust",
    "halloween": "beyond",
    "skulduggery": "bust",
    "saebel": "take",
    "microbin": "bust",
}
SKULLS = "seven-skulls --at 'hand=7,3 common=11,7,5"
ONE_SETUP: dict[str, dict[str, object]] = {"skulduggery": {"spirit": 2}, "saebel": {"ring": RING}}


def command(line: str) -> "partial[float]":
    return partial(python, "-m", "oddsmith", *shlex.split(line))


def answers() -> None:
    """Whole processes. The first run of each, which is not counted, stores any pass."""
    lines = {
        game: (f"{game} {at}", {"a turn": f"{game} {at}", "the game": f"{game} {event}-game {at}"})
        for game, (at, event, _) in CASES.items()
    }
    lines["seven-skulls"] = f"{SKULLS} history=pay,pay,bet1'", {"a hand": f"{SKULLS}'"}
    for game, (position, questions) in lines.items():
        asked = [command(f"odds {line}") for line in questions.values()]
        start, advice, *odds = medians(
            partial(python, "-c", "import numba"), command(f"advise {position}"), *asked
        )
        compare(f"advise {game}", advice, start, "import numba")
        for span, seconds in zip(questions, odds, strict=True):
            compare(f"odds {game}, {span}", seconds, advice, "advise")


def edits() -> None:
    """Whole processes: the answer after an edit that was never compiled, and the stored one."""
    with tempfile.TemporaryDirectory() as folder:
        path, numbers = oddsmith.new(Path(folder) / "mine"), itertools.count(time.time_ns() % 10**9)
        text, solve_it = path.read_text(), command(f"solve {shlex.quote(str(path))}")

        def edited() -> float:
            path.write_text(text.replace("(6, 7)", f"(6, 7, -{next(numbers)})"))
            return solve_it()

        after, stored = medians(edited, solve_it)
        compare("the starter game, after an edit", after, stored, "stored")


def profiles() -> None:
    """A named strategy against best play, on a game whose graph and best play are in hand."""
    for name, (_, _, strategy) in CASES.items():
        game = games.find(name)
        (setup,) = game.setups(game.settings.read(ONE_SETUP.get(name, {})))
        mdp, players = Graphs(Origin(game, setup)).decisions, [Player(strategy), Player("optimal")]

        def meet(mdp: Decisions = mdp, players: list[Player] = players) -> float:
            return timed(lambda: mdp.result(mdp.profile(players)))

        def solving(mdp: Decisions = mdp) -> float:
            seconds = mdp.origin.solution.seconds
            return seconds if seconds > 5 else solve(mdp.model).seconds

        # The first line-up finds best play, and may compile a kernel.
        meet()
        ours, yardstick = (meet(), solving()) if name == "microbin" else medians(meet, solving)
        compare(f"a line-up in {name}", ours, yardstick, "a solve")


def counters() -> None:
    """A small counter over the whole game, from a stored solution."""
    for name, event in COUNTED.items():
        settings: dict[str, Any] = ONE_SETUP.get(name, {})
        game = games.find(name)
        model = some_model(game, game.settings.read(settings))
        asking = partial(timed, partial(oddsmith.odds, name, f"{event}[1] >= 3", **settings))
        ours, yardstick = medians(asking, partial(timed, partial(solve, model)))
        compare(f"{event}[1] >= 3 in {name}", ours, yardstick, "a solve")


def balance() -> None:
    for game in (*CASES, "seven-skulls"):
        settings: dict[str, Any] = {"ring": RING} if game == "saebel" else {}
        oddsmith.solve(game, **settings)
        # A small game does the compiling.
        small = {"saebel": {"tokens": 2}, "seven-skulls": {"coins": 3, "sides": 3}}.get(
            game, {"target": 2}
        )
        _every_measure(game, settings | small)
        items.remove([entry for entry in oddsmith.cache(game) if entry.holds != items.SOLUTION])
        seconds = timed(partial(_every_measure, game, settings))
        figure(f"all measures of {game} (one run)", seconds, "s")


def _every_measure(game: str, settings: dict[str, Any]) -> None:
    found = oddsmith.balance(game, **settings)
    for name in found.names:
        found.measure(name)

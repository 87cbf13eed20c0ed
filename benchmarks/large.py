"""The largest exact solves, and how strong the approximate strategy is at tables of three and more.

Arguments pick some of the parts.
"""

from pathlib import Path
from typing import Any

import numpy as np

import oddsmith
from benchmarks.measuring import EXAMPLES, GAMES, RING, figure, in_a_process, row, run_parts
from oddsmith.analysis.study import Study
from oddsmith.solver import games
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.listed.results import evaluate
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.strategies.named import usual_strategies
from oddsmith.solver.play.strategies.players import APPROXIMATE, RANDOM_PLAY, Player

SMALLEST_RING, LARGEST_RING = "1,skull,saber,2,3,4,5", "skull,1,2,3,saber,4,5"
"""Of the 13 smallest classes, which hold three rings in five."""


def _solve(work: str, game: str, **settings: Any) -> None:
    # A small solve does the compiling, so that the compiler's memory is not counted.
    small: dict[str, Any] = {"players": 3, "tokens" if game == "saebel" else "target": 2}
    oddsmith.solve(game, **settings | small)
    options = (part for name, value in settings.items() for part in ("--set", f"{name}={value}"))
    _, peak = in_a_process("solve", game, "--method", "exact", *options)
    solved = oddsmith.solve(game, **settings)
    figure(f"{work}, {solved.states / 1e6:.1f}M states", solved.seconds, "s")
    figure("  peak memory", peak, "GB")
    worst = solved.worst_position and solved.worst_position.error
    gain = solved.accuracy.margin
    row("  best-response gain", f"{gain:.0e}, and {worst:.0e} at worst")


def three() -> None:
    _solve("Halloween Dice, 3", "halloween", players=3)
    for advanced in False, True:
        _solve(
            "Skulduggery, 3" + ", advanced" * advanced,
            "skulduggery",
            players=3,
            advanced=advanced,
        )
    _solve("Säbel, 3, smallest", "saebel", players=3, ring=SMALLEST_RING)


def skulduggery_four() -> None:
    for advanced in False, True:
        _solve(
            "Skulduggery, 4" + ", advanced" * advanced,
            "skulduggery",
            players=4,
            spirit=1,
            advanced=advanced,
        )


def saebel_large() -> None:
    _solve("Säbel, 3, 13th class", "saebel", players=3, ring=LARGEST_RING)


def _plan(name: str, method: str, settings: dict[str, Any]) -> Plan:
    game = games.find(name)
    return Plan(game, game.settings.read(settings), method)


def _gains(name: str, **settings: Any) -> None:
    """What an exact best response gains in each seat, with the approximate strategy in the rest."""
    plan = _plan(name, "exact", settings)
    mdp = ListedDecisions(Study(plan).origins[0])
    (choice,) = mdp.profile([plan.seated(Player(APPROXIMATE))])
    seats = range(mdp.model.seats)
    usual = evaluate(mdp.graph, [choice for _ in seats]).values
    responses = [
        evaluate(
            mdp.graph, [mdp.graph.free_choice() if n == seat else choice for n in seats]
        ).values[seat]
        for seat in seats
    ]
    gains = 100 * (np.array(responses) - usual)
    result = (
        ", ".join(f"{gain:.2f}" for gain in gains) + f" points; fit in {plan.fit[0].seconds:.0f} s"
    )
    row(f"a reply in {name}, {len(seats)}", result)


def liars_dice() -> None:
    game = str(EXAMPLES / "liars_dice.py")
    seconds, peak = in_a_process("solve", game, "--set", "dice=2")
    figure("Liar's Dice, two six-sided dice each", seconds, "s")
    figure("  peak memory", peak, "GB")


def boards() -> None:
    """Solve ever larger games whose turns change the table as they go."""
    ur, climbing, sheet = EXAMPLES / "ur.py", GAMES / "climbing.py", GAMES / "two_rows.py"
    sizes: list[tuple[Path, dict[str, Any]]] = [
        *((sheet, {"allowed": misses}) for misses in (4, 40)),
        *((ur, {"pieces": pieces}) for pieces in (3, 4, 5)),
        (climbing, {"height": 1, "need": 5}),
        (climbing, {"height": 2, "need": 1}),
    ]
    oddsmith.solve(str(ur), pieces=3)
    oddsmith.solve(str(sheet))
    for game, settings in sizes:
        options = [f"--set={name}={value}" for name, value in settings.items()]
        _, peak = in_a_process("solve", str(game), *options)
        solved = oddsmith.solve(str(game), **settings)
        each = f"{1e6 * solved.seconds / solved.states:.2f} s a million"
        result = f"{solved.states:,} states, {solved.seconds:.1f} s, {each}, {peak:.2f} GB"
        row(f"{game.stem} {' '.join(options)}", result)


def responses() -> None:
    _gains("saebel", ring=RING)
    _gains("skulduggery", players=3, spirit=1)
    _gains("saebel", players=3, ring=SMALLEST_RING)
    _gains("microbin")


def ladders() -> None:
    """Each named strategy at a table of approximate players, in every seat."""
    tables: list[tuple[str, dict[str, Any]]] = [
        *(("saebel", {"players": n}) for n in (3, 4, 5)),
        ("saebel", {"players": 3, "championship": True}),
        *(("microbin", {"players": n}) for n in (3, 4)),
        *(("halloween", {"players": n}) for n in range(4, 9)),
    ]
    for game, settings in tables:
        seats, study = settings["players"], Study(_plan(game, APPROXIMATE, settings))
        work = f"{game}, {seats}" + (", championship" if "championship" in settings else "")
        figure(f"the fit for {work}", study.plan.fit[0].seconds, "s")
        names = [RANDOM_PLAY, *usual_strategies(study.model)]
        results = {name: study.result_of(Player(name)) for name in names}
        best = max(results, key=lambda name: results[name][0])
        share, accuracy = results[best]
        result = f"{best}: {share:.1%} ± {accuracy.margin:.1%}, of an even {1 / seats:.1%}"
        row("  the best named strategy", result)


if __name__ == "__main__":
    run_parts(
        [boards, three, liars_dice, responses, ladders, skulduggery_four, saebel_large],
        "One run of each",
    )

"""Tables of three and more: the exact solves, and how strong the approximate strategy is.

Arguments pick some of the parts.
"""

from typing import Any

import numpy as np

import oddsmith
from benchmarks.measuring import RING, in_a_process, row, run_parts, within
from oddsmith.analysis.evaluation import evaluation_for
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.sampler import Sampler, averaged, strategies_of
from oddsmith.solver import games
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.policies.evaluation import evaluate
from oddsmith.solver.policies.named import usual_strategies
from oddsmith.solver.policies.players import APPROXIMATE, OPTIMAL, RANDOM_PLAY, Player

SMALLEST_RING, LARGEST_RING = "1,skull,saber,2,3,4,5", "skull,1,2,3,saber,4,5"
"""Of the 13 smallest classes, which hold three rings in five."""


def _solve(work: str, seconds: float, game: str, **settings: Any) -> None:
    # A small solve does the compiling, so that the compiler's memory is not counted.
    small: dict[str, Any] = {"players": 3, "tokens" if game == "saebel" else "target": 2}
    oddsmith.solve(game, **settings | small)
    options = (part for name, value in settings.items() for part in ("--set", f"{name}={value}"))
    _, peak = in_a_process("solve", game, "--method", "exact", *options)
    solved = oddsmith.solve(game, **settings)
    within(f"{work}, {solved.states / 1e6:.1f}M states", solved.seconds, "s", seconds)
    within("  peak memory", peak, "GB", 8)
    worst = solved.worst_position and solved.worst_position.error
    gain = solved.accuracy.margin
    row("  best-response gain", f"{gain:.0e}, and {worst:.0e} at worst", "1e-06", gain <= 1e-6)


def three() -> None:
    _solve("Halloween Dice, 3", 30, "halloween", players=3)
    for advanced in False, True:
        _solve(
            "Skulduggery, 3" + ", advanced" * advanced,
            30,
            "skulduggery",
            players=3,
            advanced=advanced,
        )
    _solve("Säbel, 3, smallest", 180, "saebel", players=3, ring=SMALLEST_RING)


def skulduggery_four() -> None:
    for advanced in False, True:
        _solve(
            "Skulduggery, 4" + ", advanced" * advanced,
            1200,
            "skulduggery",
            players=4,
            spirit=1,
            advanced=advanced,
        )


def saebel_large() -> None:
    _solve("Säbel, 3, 13th class", 2700, "saebel", players=3, ring=LARGEST_RING)


def _source(name: str, method: str, settings: dict[str, Any]) -> Evaluation:
    game = games.find(name)
    assert isinstance(game, DiceGame)
    return evaluation_for(game, game.settings.read(settings), method)


def _gains(name: str, **settings: Any) -> None:
    """What an exact best response gains in each seat, with the approximate strategy in the rest."""
    evaluation = _source(name, "exact", settings)
    (setup,) = evaluation.game.setups(evaluation.settings)
    mdp = SolvedMdp(evaluation.game, setup)
    (choice,) = mdp.profile([evaluation.seated(Player(APPROXIMATE))])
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
        ", ".join(f"{gain:.2f}" for gain in gains)
        + f" points; fit in {evaluation.fit[0].seconds:.0f} s"
    )
    row(f"a reply in {name}, {len(seats)}", result, "0.5 points", gains.max() < 0.5)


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
        seats, evaluation = settings["players"], _source(game, APPROXIMATE, settings)
        work = f"{game}, {seats}" + ", championship" * ("championship" in settings)
        within(f"the fit for {work}", evaluation.fit[0].seconds, "s", 300)
        named = [RANDOM_PLAY, *usual_strategies(evaluation.model)]
        share, margin, name = max((*_share_of(name, evaluation), name) for name in named)
        result = f"{name}: {share:.1%} ± {margin:.1%}"
        row(
            "  the best named strategy",
            result,
            f"under {1 / seats:.1%}",
            share + margin < 1 / seats,
        )


def _share_of(name: str, evaluation: Evaluation) -> tuple[float, float]:
    """And its 95% interval, from as many games as it takes to tell it from an even share."""
    seats, sampler = (
        evaluation.settings["players"],
        Sampler(evaluation.evaluator, evaluation.setups, evaluation.effort.rolls),
    )
    strategies = strategies_of([Player(name), *[Player(OPTIMAL)] * (seats - 1)])
    for count in 400, 2000, 10_000, 50_000:
        shares, accuracy = averaged(sampler.played(strategies, count, rotated=True)[0])
        # Twice the interval, to allow for looking several times.
        if abs(shares[0] - 1 / seats) > 2 * accuracy.margin:
            break
    return shares[0], accuracy.margin


if __name__ == "__main__":
    run_parts([three, responses, ladders, skulduggery_four, saebel_large], "One run of each")

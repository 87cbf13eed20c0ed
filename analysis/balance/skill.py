"""Does skill count, and what is each mechanic worth?"""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import CHANCE, answer, plain_name
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.description.base import Goal
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.named import usual_strategies
from oddsmith.solver.policies.players import ABOUT, GENERAL, OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats

Pair = tuple[str, str]


def skill(evaluation: Evaluation) -> Measure:
    seats = evaluation.model.seats
    about = rungs(usual_strategies(evaluation.model))
    # With two seats one game gives both players' results; alone, there is nobody to be against.
    pairs = list((itertools.combinations if seats == 2 else itertools.permutations)(about, 2))
    pairs = [(name, name) for name in about] if seats == 1 else pairs
    if seats > 1 and not evaluation.model.goal.is_share:
        # Equals then get no share that is known beforehand.
        pairs += [(name, name) for name in (OPTIMAL, RANDOM_PLAY)]
    values = {pair: np.zeros((seats, seats)) for pair in pairs}
    endless, accuracies = dict.fromkeys(pairs, 0.0), []

    def duels(mdp: SolvedMdp) -> list[list[Result]]:
        choices = {name: mdp.profile([Player(name)])[0] for name in about}
        profiles = ([choices[one], *[choices[rest]] * (seats - 1)] for one, rest in pairs)
        return evaluation.each(mdp.rotated, profiles)

    for mdp, by_pair in zip(evaluation.mdps, evaluation.over(duels), strict=True):
        for (one, rest), results in zip(pairs, by_pair, strict=True):
            values[one, rest] += mdp.chance * np.array([result.values for result in results])
            endless[one, rest] += mdp.chance * sum(result.endless for result in results) / seats
            accuracies += [result.accuracy for result in results]
    by_seat = {pair: found[:, 0] for pair, found in values.items()}
    if seats == 2:
        by_seat |= {(rest, one): found[::-1, 1] for (one, rest), found in values.items()}
        endless |= {(rest, one): chance for (one, rest), chance in endless.items()}
    return ladder(about, by_seat, endless, evaluation.model.goal, evaluation.accuracy(accuracies))


def rungs(named: Mapping[str, str]) -> dict[str, str]:
    return {RANDOM_PLAY: GENERAL[RANDOM_PLAY], **named, OPTIMAL: GENERAL[OPTIMAL]}


def ladder(
    about: Mapping[str, str],
    by_seat: Mapping[Pair, Floats],
    endless: Mapping[Pair, float],
    goal: Goal,
    accuracy: Accuracy,
    top: str = OPTIMAL,
) -> Measure:
    """`by_seat` has what the first of a pair gets in each seat, with the second in the others.

    `top` is what to call the best of the strategies.
    """

    def renamed(name: str) -> str:
        return top if name == OPTIMAL else name

    about = {renamed(name): words for name, words in about.items()} | {top: ABOUT[top]}
    by_seat = {(renamed(one), renamed(rest)): got for (one, rest), got in by_seat.items()}
    endless = {(renamed(one), renamed(rest)): got for (one, rest), got in endless.items()}
    seats = [f"seat-{n + 1}" for n in range(len(next(iter(by_seat.values()))))]
    rows = [(*pair, got.mean(), *got, endless.get(pair, 0.0)) for pair, got in by_seat.items()]
    duels = pd.DataFrame(rows, columns=["strategy", "against", "result", *seats, "endless"])
    even = 1 / len(seats) if goal.is_share else 0.0

    def against(other: str) -> list[float]:
        return [float(by_seat[n, other].mean()) if (n, other) in by_seat else even for n in about]

    if len(seats) == 1:
        results = {"result": [float(by_seat[name, name][0]) for name in about]}
    else:
        results = {f"against {other}": against(other) for other in (top, RANDOM_PLAY)}
    table = pd.DataFrame({"strategy": list(about), **results, "about": list(about.values())})
    main = next(iter(results))
    order = table[main].round(9).sort_values(ascending=goal.fewest is None, kind="stable").index
    table = table.loc[order].reset_index(drop=True)
    reached = dict(zip(table["strategy"], table[main], strict=True))
    among = " against best play, over all seats" if len(seats) > 1 else ""
    figures = {
        f"{name}-result": answer(got, f"{goal.unit} for {name}{among}", goal.unit)
        for name, got in reached.items()
    }
    if len(seats) > 1:
        del figures[f"{top}-result"]
    notes = [
        f"{one} against {other} never finishes {chance:.2%} of the time."
        for (one, other), chance in endless.items()
        if chance and one <= other
    ]
    units = dict.fromkeys(["result", *results, *seats], goal.unit) | {"endless": CHANCE}
    tables = {"ladder": table} | ({"head to head": duels} if len(seats) > 1 else {})
    return Measure("Does skill count?", figures, tables, accuracy, units, tuple(notes))


def mechanics(evaluation: Evaluation) -> Measure:
    model, declared = evaluation.model, evaluation.model.traits.mechanics
    losses, accuracies = {name: np.zeros(model.seats) for name in declared}, []

    def without_each(mdp: SolvedMdp) -> list[list[Result]]:
        free = mdp.graph.free_choice()
        # Against several, an answer that adapts would be just one equilibrium of many.
        others = [free] if model.seats == 2 else [mdp.best] * (model.seats - 1)
        bans = np.zeros((len(declared), model.seats, len(model.actions)), np.bool_)
        for banned, labels in zip(bans, declared.values(), strict=True):
            banned[0, [*labels]] = True
        return evaluation.each(partial(mdp.rotated, [free, *others]), bans)

    for mdp, found in zip(evaluation.mdps, evaluation.over(without_each), strict=True):
        for name, by_seat in zip(declared, found, strict=True):
            lost, accuracy = mdp.shortfall(by_seat, adapting=model.seats == 2)
            losses[name] += mdp.chance * lost
            accuracies.append(accuracy)
    return worths(losses, model.seats, model.goal, evaluation.accuracy(accuracies))


def worths(losses: Mapping[str, Floats], seats: int, goal: Goal, accuracy: Accuracy) -> Measure:
    columns: Sequence[str] = ["loss", *(f"seat-{n + 1}" for n in range(seats))]
    rows: list[tuple[Any, ...]] = [
        (name, *np.maximum([lost.mean(), *lost[:seats]], 0)) for name, lost in losses.items()
    ]
    rows.sort(key=lambda row: -row[1])
    meaning = "lost by a player who has to do without"
    figures = {
        f"without-{plain_name(name)}": answer(loss, f"{meaning} {name}", goal.unit)
        for name, loss, *_ in rows
    }
    table = pd.DataFrame(rows, columns=["mechanic", *columns])
    units = dict.fromkeys(columns, goal.unit)
    return Measure("What is each mechanic worth?", figures, {"mechanics": table}, accuracy, units)

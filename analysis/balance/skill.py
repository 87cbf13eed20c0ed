"""Does skill count, and what is each mechanic worth?"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.balance.uses import worth_figure
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.moves import AT_RANDOM
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Result, over_seats
from oddsmith.solver.play.strategies.choosers import DecisionBatch
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.named import usual_strategies
from oddsmith.solver.play.strategies.players import ABOUT, GENERAL, OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.play.words.choices import mechanics_of
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints

Pair = tuple[str, str]
_NOT_ADAPTING = "The player picks the best of what is left, and nobody adapts any further."


def skill(study: Study) -> Measure:
    """Play the game's strategies against each other, or in a sample against best and random."""
    seats, about = study.model.seats, rungs(usual_strategies(study.model))
    if seats == 1:
        pairs = [(name, name) for name in about]
    elif not study.is_exact:
        pairs = [(one, rest) for one in about for rest in (OPTIMAL, RANDOM_PLAY) if one != rest]
    else:
        # With two seats, one game gives both players' results.
        pairs = list((itertools.combinations if seats == 2 else itertools.permutations)(about, 2))
    if seats > 1 and not study.model.goal.is_share:
        # Equals then get no share that is known beforehand.
        pairs += [(name, name) for name in (OPTIMAL, RANDOM_PLAY)]
    found = study.in_each_seat([(Player(one), Player(rest)) for one, rest in pairs])
    by_seat, endless = {}, {}
    for pair, results in zip(pairs, found, strict=True):
        by_seat[pair] = np.array([result.values[0] for result in results])
        endless[pair] = over_seats(results).endless
    for (one, rest), results in (
        zip(pairs, found, strict=True) if seats == 2 and study.is_exact else ()
    ):
        by_seat[rest, one] = np.array([result.values[1] for result in results[::-1]])
        endless[rest, one] = endless[one, rest]
    accuracy = study.accuracy([over_seats(results).accuracy for results in found])
    top = study.plan.name_of(Player(OPTIMAL))
    measure = ladder(about, by_seat, endless, study.model.goal, accuracy, top)
    if study.is_exact or seats == 1:
        return measure
    in_one_seat = weakest(result.accuracy for results in found for result in results)
    return replace(measure, notes=(*measure.notes, f"A single seat's share is {in_one_seat}."))


def rungs(named: Mapping[str, str]) -> dict[str, str]:
    """Return what each strategy on the ladder does, from random play up to best play."""
    return {RANDOM_PLAY: GENERAL[RANDOM_PLAY], **named, OPTIMAL: GENERAL[OPTIMAL]}


def ladder(
    about: Mapping[str, str],
    by_seat: Mapping[Pair, Floats],
    endless: Mapping[Pair, float],
    goal: Goal,
    accuracy: Accuracy,
    top: str = OPTIMAL,
) -> Measure:
    """Rank the strategies by how they do against each other.

    `by_seat` has what the first of a pair gets in each seat, with the second in the others.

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


def mechanics(study: Study) -> Measure:
    """Find what a player loses who has to do without each mechanic."""
    if not study.is_exact:
        return _sampled_mechanics(study)
    model, declared = study.model, mechanics_of(study.model)
    losses, accuracies = {name: np.zeros(model.seats) for name in declared}, []

    def without_each(mdp: Decisions) -> list[list[Result]]:
        free = mdp.graph.free_choice()
        # Against several, an answer that adapts would be just one equilibrium of many.
        others = [free] if model.seats == 2 else [mdp.best] * (model.seats - 1)
        bans = np.zeros((len(declared), model.seats, len(model.actions)), np.bool_)
        for banned, labels in zip(bans, declared.values(), strict=True):
            banned[0, [*labels]] = True
        return study.each(partial(mdp.rotated, [free, *others]), [*bans])

    for mdp, found in zip(study.decisions, study.over(without_each), strict=True):
        for name, by_seat in zip(declared, found, strict=True):
            lost, accuracy = mdp.origin.shortfall(by_seat, adapting=model.seats == 2)
            losses[name] += mdp.chance * lost
            accuracies.append(accuracy)
    return worths(losses, model.seats, model.goal, study.accuracy(accuracies))


def worths(losses: Mapping[str, Floats], seats: int, goal: Goal, accuracy: Accuracy) -> Measure:
    """Make the measure of what a player loses by doing without each mechanic."""
    columns: Sequence[str] = ["loss", *(f"seat-{n + 1}" for n in range(seats))]
    rows: list[tuple[Any, ...]] = [
        (name, *np.maximum([lost.mean(), *lost[:seats]], 0)) for name, lost in losses.items()
    ]
    rows.sort(key=lambda row: -row[1])
    meaning = "lost by a player who has to do without"
    figures = {
        worth_figure(name): answer(loss, f"{meaning} {name}", goal.unit) for name, loss, *_ in rows
    }
    table = pd.DataFrame(rows, columns=["mechanic", *columns])
    units = dict.fromkeys(columns, goal.unit)
    return Measure("What is each mechanic worth?", figures, {"mechanics": table}, accuracy, units)


def _sampled_mechanics(study: Study) -> Measure:
    declared = mechanics_of(study.model)
    found = {name: study.cost(partial(_best_without, labels)) for name, labels in declared.items()}
    losses = {name: lost for name, (lost, _) in found.items()}
    accuracy = study.accuracy([accuracy for _, accuracy in found.values()])
    return replace(worths(losses, 0, study.model.goal, accuracy), notes=(_NOT_ADAPTING,))


def _best_without(labels: Sequence[int], board: Board) -> Ints:
    assert isinstance(board, DecisionBatch)
    graph, choice = board.graph, board.best.copy()
    edges, owner = graph.edges_of(graph.roots)
    merit = board.values[edges, graph.links.mover[graph.roots][owner]]
    merit *= 1 if board.model.goal.fewest is None else -1
    merit[np.isin(graph.links.kind, labels)] = -np.inf
    starts = graph.links.first[graph.roots].astype(np.int64)
    best = np.lexsort([-merit, owner])[starts]
    choice[graph.roots] = np.where(np.isinf(merit[best]), AT_RANDOM, best - starts)
    return choice

"""The best rule of thumb, and what it costs.

A rule's exact cost is the sum of its losses over the positions that it leads to. So the search
starts from the positions of best play, and goes on from those that its best rule leads to.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch

import numpy as np
import pandas as pd
from oddsmith.analysis.balance import decision_lists
from oddsmith.analysis.balance.decision_lists import Rule, Situations
from oddsmith.analysis.evaluation.base import Evaluation, each_of
from oddsmith.analysis.evaluation.mdp import Study
from oddsmith.analysis.evaluation.sampled import SampledEvaluation
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.base import Goal
from oddsmith.solver.description.presentation.traits import Decision
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.graph.links import FREE
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import Result, results, rotations
from oddsmith.solver.policies.induced import without_traps
from oddsmith.solver.policies.named import pieces, preferred
from oddsmith.solver.policies.occupancy import at_roots, push
from oddsmith.solver.rollouts.batches import Board
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints

QUESTION = "What is the best rule of thumb?"
_ROUNDS, _TRIED_PER_ROUND = 3, 2
PER_CONDITION = 0.002
"""What a condition must save to be worth remembering, in percentage points."""


@dataclass
class _Piece:
    """Some of one study's decisions of one kind."""

    study: Study
    nodes: Ints
    situation: Ints
    places: Ints
    """By habit and node, like `losses`."""
    losses: Floats


def rule_of_thumb(survey: Evaluation) -> Measure:
    _, lines, costs, accuracy = best_rule(survey)
    return report_rule(lines, costs, survey.model.goal, survey.point, accuracy)


def best_rule(survey: Evaluation) -> tuple[Rule, list[str], Floats, Accuracy]:
    """The rule, its words, and what it costs each seat."""
    (rule, lines, costs), accuracy = kept(survey.item("rule of thumb"), lambda: _search(survey))
    return decision_lists.from_plain(rule), lines, np.array(costs), accuracy


def follow(rule: Rule, graph: Graph, strategy: Ints) -> None:
    """Fill in the FREE decisions of `strategy` as the rule says."""
    decisions = graph.model.game.traits.decisions
    for nodes, states in pieces(graph, graph.decisions[strategy[graph.decisions] == FREE]):
        for decision, part in zip(decisions, rule, strict=True):
            selected = decision.select(graph.model.rules, states)
            if not selected.any():
                continue
            seen, places = _features_and_places(
                graph, decision, nodes[selected], states[:, selected]
            )
            habits = decision_lists.habits_of(part, seen, places != FREE)
            strategy[nodes[selected]] = places[habits, np.arange(len(habits))]
    strategy[strategy == FREE] = 0


@singledispatch
def _search(survey: Evaluation) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    kinds, parts = _read_decisions(survey)
    weights = {study: study.visits / survey.model.seats for study in survey}
    tried: dict[Rule, Floats] = {}
    accuracies: list[Accuracy] = []
    for _ in range(_ROUNDS):
        losses = [_weighted(kind, own, weights) for kind, own in zip(kinds, parts, strict=True)]
        found = decision_lists.candidates(kinds, losses, PER_CONDITION * survey.point)
        fresh = [rule for rule in found[:_TRIED_PER_ROUND] if rule not in tried]
        for rule in fresh:
            tried[rule] = np.zeros(survey.model.seats)
            for study in survey:
                strategy = _strategy(study, kinds, parts, rule)
                by_seat, visits = _played(study, strategy, rule == fresh[0])
                lost, accuracy = study.shortfall(by_seat)
                tried[rule] += study.chance * lost
                accuracies.append(accuracy)
                if visits is not None:
                    weights[study] = (weights[study] + 2 * visits) / 3
        if not fresh:
            break
    best = min(tried, key=lambda rule: tried[rule].mean().round(12))
    lines = decision_lists.in_words(kinds, best)
    return (best, lines, tried[best].tolist()), survey.accuracy(accuracies)


@_search.register
def _search_samples(
    survey: SampledEvaluation,
) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    """One round, since simulation could not tell the best few rules apart."""
    kinds, parts = _read_decisions(survey)
    weights = {study: study.visits / survey.model.seats for study in survey.widely}
    losses = [_weighted(kind, own, weights) for kind, own in zip(kinds, parts, strict=True)]
    rule = decision_lists.candidates(kinds, losses, PER_CONDITION * survey.point)[0]

    def by_the_rule(board: Board) -> Ints:
        follow(rule, board.graph, strategy := board.graph.free_choice())
        return strategy

    costs, accuracy = survey.costs(by_the_rule)
    return (rule, decision_lists.in_words(kinds, rule), costs.tolist()), accuracy


def report_rule(
    lines: Sequence[str], costs: Floats, goal: Goal, point: float | None, accuracy: Accuracy
) -> Measure:
    cost = max(0.0, float(costs.mean()))
    figures = {"cost": answer(cost, "lost against best play, over all seats", goal.unit)}
    for seat, lost in enumerate(costs if len(costs) > 1 else ()):
        figures[f"cost-seat-{seat + 1}"] = answer(
            max(0.0, lost), f"lost in seat {seat + 1}", goal.unit
        )
    notes = ["Follow the first line that applies and can be done."] * (len(lines) > 1)
    if point and cost >= point:
        a_point = "one percentage point" if goal.is_share else "1% of the game's value"
        notes.append(f"The search found no rule this short that costs under {a_point}.")
    return Measure(
        QUESTION, figures, {"rule": pd.DataFrame({"line": lines})}, accuracy, {}, tuple(notes)
    )


def _read_decisions(survey: Evaluation) -> tuple[list[Situations], list[list[_Piece]]]:
    decisions = survey.game.traits.decisions
    parts: list[list[_Piece]] = [[] for _ in decisions]
    samples: list[list[Ints]] = [
        [np.empty((len(d.features) + len(d.habits), 0), np.int32)] for d in decisions
    ]
    for study in each_of(survey.widely):
        _ = study.play
        for nodes, states in pieces(study.graph):
            for decision, own, sampled in zip(decisions, parts, samples, strict=True):
                selected = decision.select(study.model.rules, states)
                if selected.any():
                    piece, sample = _read(study, decision, nodes[selected], states[:, selected])
                    piece.situation += sum(earlier.shape[1] for earlier in sampled)
                    own.append(piece)
                    sampled.append(sample)
    kinds = []
    for decision, own, sampled in zip(decisions, parts, samples, strict=True):
        seen, is_open = np.split(np.hstack(sampled), [len(decision.features)])
        first, which = decision_lists.distinct(seen, is_open > 0)
        for piece in own:
            piece.situation = which[piece.situation].astype(np.int32)
        habits = [h.words for h in decision.habits]
        features = [(f.words, f.opposite) for f in decision.features]
        kinds.append(
            Situations(decision.when, habits, features, seen[:, first], is_open[:, first] > 0)
        )
    return kinds, parts


def _read(study: Study, decision: Decision, nodes: Ints, states: Ints) -> tuple[_Piece, Ints]:
    """The piece, and for each of its situations the features and then the open habits."""
    seen, places = _features_and_places(study.graph, decision, nodes, states)
    options = Options(study.graph, nodes, study.play.bounds)
    losses = options.loss[np.flatnonzero(options.place == 0) + np.maximum(places, 0)]
    first, which = decision_lists.distinct(seen, places != FREE)
    piece = _Piece(
        study, nodes.astype(np.uint32), which.astype(np.int32), places, losses.astype(np.float32)
    )
    return piece, np.vstack([seen, places != FREE])[:, first]


def _features_and_places(
    graph: Graph, decision: Decision, nodes: Ints, states: Ints
) -> tuple[Ints, Ints]:
    rules = graph.model.rules
    seen = np.array([feature.read(rules, states) for feature in decision.features], np.int32)
    places = [preferred(graph, nodes, habit.prefer(rules, states)) for habit in decision.habits]
    return seen, np.array(places)


def _weighted(kind: Situations, parts: Sequence[_Piece], weights: dict[Study, Floats]) -> Floats:
    total = np.zeros(kind.is_open.shape)
    for piece in parts:
        weight = piece.study.chance * weights[piece.study][piece.nodes]
        some = np.flatnonzero(weight)
        for habit, losses in enumerate(piece.losses):
            np.add.at(total[habit], piece.situation[some], weight[some] * losses[some])
    return total


def _strategy(
    study: Study, kinds: Sequence[Situations], parts: Sequence[Sequence[_Piece]], rule: Rule
) -> Ints:
    choice = np.zeros(len(study.graph), np.int16)
    for kind, own, part in zip(kinds, parts, rule, strict=True):
        habits = decision_lists.habits_of(part, kind.seen, kind.is_open)
        for piece in own:
            if piece.study is study:
                choice[piece.nodes] = piece.places[
                    habits[piece.situation], np.arange(len(piece.nodes))
                ]
    return choice


def _played(study: Study, strategy: Ints, follow: bool) -> tuple[list[Result], Floats | None]:
    """The results in each seat against best play, and how often the player meets each node."""
    seats = study.model.seats
    by_seat, visits = [], np.zeros(len(study.graph) * follow)
    for seated, turn in rotations(
        study.graph, [strategy, *[study.play.choice] * (seats - 1)], brief=not follow
    ):
        by_seat += results(seated, turn)
        if follow:
            chain, own = without_traps(seated.graph)[0], seated.graph.links.mover == turn
            seen = push(chain, at_roots(chain)).seen * len(chain.roots) / seats
            visits += np.bincount(seated.origin[own], seen[own], len(visits))
    return by_seat, visits if follow else None

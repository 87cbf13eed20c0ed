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
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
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
from oddsmith.solver.rollouts.batches import Decisions
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import in_parts

QUESTION = "What is the best rule of thumb?"
_ROUNDS, _TRIED_PER_ROUND = 3, 2
PER_CONDITION = 0.002
"""What a condition must save to be worth remembering, in percentage points."""


@dataclass
class _Piece:
    """Some of one MDP's decisions of one kind."""

    mdp: SolvedMdp
    nodes: Ints
    situation: Ints
    places: Ints
    """By habit and node, like `losses`."""
    losses: Floats


def rule_of_thumb(evaluation: Evaluation) -> Measure:
    _, lines, costs, accuracy = best_rule(evaluation)
    return report_rule(lines, costs, evaluation.model.goal, evaluation.point, accuracy)


def best_rule(evaluation: Evaluation) -> tuple[Rule, list[str], Floats, Accuracy]:
    """The rule, its words, and what it costs each seat."""
    (rule, lines, costs), accuracy = kept(
        evaluation.item("rule of thumb"), lambda: _search(evaluation)
    )
    return decision_lists.from_plain(rule), lines, np.array(costs), accuracy


def follow(rule: Rule, graph: Graph, strategy: Ints) -> None:
    """Fill in the FREE decisions of `strategy` as the rule says."""
    decisions = graph.model.traits.decisions
    for nodes, states in pieces(graph, graph.decisions[strategy[graph.decisions] == FREE]):
        for decision, part in zip(decisions, rule, strict=True):
            selected = decision.select(graph.model.rules, states)
            if not selected.any():
                continue
            own = nodes[selected]
            seen, places = _features_and_places(graph, decision, own, states[:, selected])
            habits = decision_lists.habits_of(part, seen, places != FREE)
            strategy[own] = places[habits, np.arange(len(habits))]
    strategy[strategy == FREE] = 0


@singledispatch
def _search(evaluation: Evaluation) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    kinds, parts = _read_decisions(evaluation)
    weights = {mdp: mdp.occupancy / evaluation.model.seats for mdp in evaluation}
    tried: dict[Rule, Floats] = {}
    accuracies: list[Accuracy] = []
    for _ in range(_ROUNDS):
        losses = [_weighted(kind, own, weights) for kind, own in zip(kinds, parts, strict=True)]
        found = decision_lists.candidates(kinds, losses, PER_CONDITION * evaluation.point)
        fresh = [rule for rule in found[:_TRIED_PER_ROUND] if rule not in tried]
        for rule in fresh:
            tried[rule] = np.zeros(evaluation.model.seats)
            for mdp in evaluation:
                strategy = _strategy(mdp, kinds, parts, rule)
                by_seat, occupancy = _played(mdp, strategy, rule == fresh[0])
                lost, accuracy = mdp.shortfall(by_seat)
                tried[rule] += mdp.chance * lost
                accuracies.append(accuracy)
                if occupancy is not None:
                    weights[mdp] = (weights[mdp] + 2 * occupancy) / 3
        if not fresh:
            break
    best = min(tried, key=lambda rule: tried[rule].mean().round(12))
    lines = decision_lists.in_words(kinds, best)
    return (best, lines, tried[best].tolist()), evaluation.accuracy(accuracies)


@_search.register
def _search_samples(
    evaluation: SampledEvaluation,
) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    """One round, since simulation could not tell the best few rules apart."""
    kinds, parts = _read_decisions(evaluation)
    weights = {mdp: mdp.occupancy / evaluation.model.seats for mdp in evaluation.widely}
    losses = [_weighted(kind, own, weights) for kind, own in zip(kinds, parts, strict=True)]
    rule = decision_lists.candidates(kinds, losses, PER_CONDITION * evaluation.point)[0]

    def by_the_rule(board: Decisions) -> Ints:
        follow(rule, board.graph, strategy := board.graph.free_choice())
        return strategy

    costs, accuracy = evaluation.costs(by_the_rule)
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
    notes = ["Follow the first line that applies and can be done."] if len(lines) > 1 else []
    if point and cost >= point:
        a_point = "one percentage point" if goal.is_share else "1% of the game's value"
        notes.append(f"The search found no rule this short that costs under {a_point}.")
    return Measure(
        QUESTION, figures, {"rule": pd.DataFrame({"line": lines})}, accuracy, {}, tuple(notes)
    )


def _read_decisions(evaluation: Evaluation) -> tuple[list[Situations], list[list[_Piece]]]:
    decisions = evaluation.model.traits.decisions
    parts: list[list[_Piece]] = [[] for _ in decisions]
    samples: list[list[Ints]] = [
        [np.empty((len(d.features) + len(d.habits), 0), np.int32)] for d in decisions
    ]
    for mdp in in_parts(evaluation.widely):
        _ = mdp.policy
        for nodes, states in pieces(mdp.graph):
            for decision, own, sampled in zip(decisions, parts, samples, strict=True):
                selected = decision.select(mdp.model.rules, states)
                if selected.any():
                    piece, sample = _read(mdp, decision, nodes[selected], states[:, selected])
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


def _read(mdp: SolvedMdp, decision: Decision, nodes: Ints, states: Ints) -> tuple[_Piece, Ints]:
    """The piece, and for each of its situations the features and then the open habits."""
    seen, places = _features_and_places(mdp.graph, decision, nodes, states)
    options = Options(mdp.graph, nodes, mdp.policy.bounds)
    losses = options.loss[np.flatnonzero(options.place == 0) + np.maximum(places, 0)]
    first, which = decision_lists.distinct(seen, places != FREE)
    piece = _Piece(
        mdp, nodes.astype(np.uint32), which.astype(np.int32), places, losses.astype(np.float32)
    )
    return piece, np.vstack([seen, places != FREE])[:, first]


def _features_and_places(
    graph: Graph, decision: Decision, nodes: Ints, states: Ints
) -> tuple[Ints, Ints]:
    rules = graph.model.rules
    seen = np.array([feature.read(rules, states) for feature in decision.features], np.int32)
    places = [preferred(graph, nodes, habit.prefer(rules, states)) for habit in decision.habits]
    return seen, np.array(places)


def _weighted(
    kind: Situations, parts: Sequence[_Piece], weights: dict[SolvedMdp, Floats]
) -> Floats:
    total = np.zeros(kind.is_open.shape)
    for piece in parts:
        weight = piece.mdp.chance * weights[piece.mdp][piece.nodes]
        some = np.flatnonzero(weight)
        for habit, losses in enumerate(piece.losses):
            np.add.at(total[habit], piece.situation[some], weight[some] * losses[some])
    return total


def _strategy(
    mdp: SolvedMdp, kinds: Sequence[Situations], parts: Sequence[Sequence[_Piece]], rule: Rule
) -> Ints:
    choice = np.zeros(len(mdp.graph), np.int16)
    for kind, own, part in zip(kinds, parts, rule, strict=True):
        habits = decision_lists.habits_of(part, kind.seen, kind.is_open)
        for piece in own:
            if piece.mdp is mdp:
                followed = habits[piece.situation]
                choice[piece.nodes] = piece.places[followed, np.arange(len(followed))]
    return choice


def _played(mdp: SolvedMdp, strategy: Ints, follow: bool) -> tuple[list[Result], Floats | None]:
    """The results in each seat against best play, and how often the player meets each node."""
    seats = mdp.model.seats
    by_seat, occupancy = [], np.zeros(len(mdp.graph) * follow)
    profile = [strategy, *[mdp.best] * (seats - 1)]
    for induced, turn in rotations(mdp.graph, profile, brief=not follow):
        by_seat += results(induced, turn)
        if follow:
            chain, own = without_traps(induced.graph)[0], induced.graph.links.mover == turn
            seen = push(chain, at_roots(chain)).seen * len(chain.roots) / seats
            occupancy += np.bincount(induced.origin[own], seen[own], len(occupancy))
    return by_seat, occupancy if follow else None

"""The best rule of thumb, and what it costs.

A rule's exact cost is the sum of its losses over the positions that it leads to. So the search
starts from the positions of best play, and goes on from those that its best rule leads to.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, singledispatch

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
from oddsmith.solver.graph.links import FREE
from oddsmith.solver.graph.storage import AnyGraph
from oddsmith.solver.policies.leanings import Board
from oddsmith.solver.policies.named import preferred
from oddsmith.solver.policies.pieces import Members, narrowed, over_pieces
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import each_at_once, in_parts

QUESTION = "What is the best rule of thumb?"
_ROUNDS, _TRIED_PER_ROUND = 3, 2
_MANY_NODES, _RARE = 5_000_000, 2e-5
"""In a larger game, positions that come up less often are sampled in proportion."""
PER_CONDITION = 0.002
"""What a condition must save to be worth remembering, in percentage points."""


@dataclass
class _Piece:
    """Some of one MDP's decisions of one kind."""

    mdp: SolvedMdp
    members: Members
    """Each group is an entry of `situation`."""
    situation: Ints
    places: Ints
    """By habit and node."""


def rule_of_thumb(evaluation: Evaluation) -> Measure:
    _, lines, costs, accuracy = best_rule(evaluation)
    return report_rule(lines, costs, evaluation.model.goal, evaluation.point, accuracy)


def best_rule(evaluation: Evaluation) -> tuple[Rule, list[str], Floats, Accuracy]:
    """The rule, its words, and what it costs each seat."""
    (rule, lines, costs), accuracy = kept(
        evaluation.item("rule of thumb"), lambda: _search(evaluation)
    )
    return decision_lists.from_plain(rule), lines, np.array(costs), accuracy


def follow(rule: Rule, graph: AnyGraph, strategy: Ints) -> None:
    """Fill in the FREE decisions of `strategy` as the rule says."""
    decisions = graph.model.traits.decisions

    def fill(nodes: Ints, states: Ints) -> None:
        for decision, part in zip(decisions, rule, strict=True):
            selected = decision.select(graph.model.rules, states)
            if not selected.any():
                continue
            own = nodes[selected]
            seen, places = _features_and_places(
                graph, decision, own, states.compress(selected, axis=1)
            )
            habits = decision_lists.habits_of(part, seen, places != FREE)
            strategy[own] = places[habits, np.arange(len(habits))]

    _ = [*over_pieces(graph, fill, strategy == FREE)]
    strategy[strategy == FREE] = 0


@singledispatch
def _search(evaluation: Evaluation) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    kinds, parts = _read_decisions(evaluation)
    share = 1 / evaluation.model.seats
    losses = {mdp: _weighted(kinds, parts, mdp, mdp.occupancy, share) for mdp in evaluation}
    tried: dict[Rule, Floats] = {}
    accuracies: list[Accuracy] = []

    def cost_of(job: tuple[Rule, bool]) -> Floats:
        """If the rule is to be followed, the next search goes by its positions too."""
        (rule, follows), total = job, np.zeros(evaluation.model.seats)
        for mdp in evaluation:
            by_seat, occupancy = mdp.played(_strategy(mdp, kinds, parts, rule), follows)
            lost, accuracy = mdp.shortfall(by_seat)
            total += mdp.chance * lost
            accuracies.append(accuracy)
            if occupancy is not None:
                more = _weighted(kinds, parts, mdp, occupancy, 2)
                losses[mdp] = [(a + b) / 3 for a, b in zip(losses[mdp], more, strict=True)]
        return total

    for number in range(_ROUNDS):
        found = _candidates(evaluation, kinds, losses.values())
        fresh = [rule for rule in found[:_TRIED_PER_ROUND] if rule not in tried]
        jobs = [(rule, rule == fresh[0] and number + 1 < _ROUNDS) for rule in fresh]
        tried |= dict(zip(fresh, evaluation.each(cost_of, jobs), strict=True))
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
    share = 1 / evaluation.model.seats
    losses = [_weighted(kinds, parts, mdp, mdp.occupancy, share) for mdp in evaluation.widely]
    rule = _candidates(evaluation, kinds, losses)[0]

    def by_the_rule(board: Board) -> Ints:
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
        [np.empty((len(d.features) + len(d.habits), 0), np.int8)] for d in decisions
    ]

    def read(mdp: SolvedMdp, nodes: Ints, states: Ints) -> list[tuple[int, _Piece, Ints]]:
        return [
            (number, *_read(mdp, decision, nodes[own], states.compress(own, axis=1)))
            for number, decision in enumerate(decisions)
            if (own := decision.select(mdp.model.rules, states)).any()
        ]

    counts = [0] * len(decisions)
    for mdp in in_parts(evaluation.widely):
        _ = mdp.best
        for number, piece, sample in itertools.chain.from_iterable(
            over_pieces(mdp.graph, partial(read, mdp))
        ):
            piece.situation += counts[number]
            counts[number] += sample.shape[1]
            parts[number].append(piece)
            samples[number].append(narrowed(sample))
    kinds = []
    for decision, own, sampled in zip(decisions, parts, samples, strict=True):
        seen, is_open = np.split(np.hstack(sampled), [len(decision.features)])
        sampled.clear()
        first, which = decision_lists.distinct(seen, is_open > 0)
        for piece in own:
            piece.situation = which[piece.situation].astype(np.int32)
        habits = [h.words for h in decision.habits]
        features = [(f.words, f.opposite) for f in decision.features]
        kinds.append(
            Situations(
                decision.when,
                habits,
                features,
                seen[:, first].astype(np.int32),
                is_open[:, first] > 0,
            )
        )
    return kinds, parts


def _read(mdp: SolvedMdp, decision: Decision, nodes: Ints, states: Ints) -> tuple[_Piece, Ints]:
    """The piece, and for each of its situations the features and then the open habits."""
    seen, places = _features_and_places(mdp.graph, decision, nodes, states)
    first, which = decision_lists.distinct(seen, places != FREE)
    piece = _Piece(mdp, Members.of(nodes, which), np.arange(len(first)), narrowed(places))
    return piece, np.vstack([seen, places != FREE])[:, first]


def _features_and_places(
    graph: AnyGraph, decision: Decision, nodes: Ints, states: Ints
) -> tuple[Ints, Ints]:
    rules = graph.model.rules
    seen = np.array([feature.read(rules, states) for feature in decision.features], np.int32)
    places = [preferred(graph, nodes, habit.prefer(rules, states)) for habit in decision.habits]
    return seen, np.array(places)


def _weighted(
    kinds: Sequence[Situations],
    parts: Sequence[Sequence[_Piece]],
    mdp: SolvedMdp,
    often: Floats,
    scale: float,
) -> list[Floats]:
    """For each kind of decision, what each habit loses in each situation."""

    def read(job: tuple[int, _Piece]) -> tuple[int, Ints, Floats]:
        number, piece = job
        weight = often[nodes := piece.members.nodes]
        if len(often) > _MANY_NODES:
            drawn = np.random.default_rng(piece.members.first).random(len(nodes)) * _RARE < weight
            weight = np.where(drawn, np.maximum(weight, _RARE), 0)
        some = np.flatnonzero(weight)
        options, weight = mdp.options(nodes[some]), scale * mdp.chance * weight[some]
        lost = options.loss[options.starts + piece.places[:, some].clip(0)]
        return number, piece.situation[piece.members.group[some]], weight * lost

    totals = [np.zeros(kind.is_open.shape) for kind in kinds]
    own = [(number, one) for number, some in enumerate(parts) for one in some if one.mdp is mdp]
    # In the order of the nodes, each turn's values are worked out once.
    own.sort(key=lambda job: job[1].members.first)
    for number, situation, by_habit in each_at_once(read, own):
        for total, lost in zip(totals[number], by_habit, strict=True):
            np.add.at(total, situation, lost)
    return totals


def _candidates(
    evaluation: Evaluation, kinds: Sequence[Situations], by_mdp: Iterable[Sequence[Floats]]
) -> list[Rule]:
    losses = [np.sum(own, axis=0) for own in zip(*by_mdp, strict=True)]
    return decision_lists.candidates(kinds, losses, PER_CONDITION * evaluation.point)


def _strategy(
    mdp: SolvedMdp, kinds: Sequence[Situations], parts: Sequence[Sequence[_Piece]], rule: Rule
) -> Ints:
    choice = np.zeros(len(mdp.graph), np.int16)
    for kind, own, part in zip(kinds, parts, rule, strict=True):
        habits = decision_lists.habits_of(part, kind.seen, kind.is_open)
        for piece in own:
            if piece.mdp is mdp:
                followed = habits[piece.situation][piece.members.group]
                choice[piece.members.nodes] = piece.places[followed, np.arange(len(followed))]
    return choice

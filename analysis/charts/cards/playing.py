"""Rules on a game's graph: the situations that play leads to, and the moves that a rule makes."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.rules import NONE, Part, Rule
from oddsmith.analysis.charts.cards.situations import Situations, drawn, drawn_by, mixed
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.positions import Positions, read_at
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.pieces import PIECE, decisions_in, over_pieces
from oddsmith.solver.play.words.preferences import labels_of, preferred
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import each_at_once

_MOST_NODES, _MOST_SITUATIONS, _MOST_NUMBERS = 1_000_000, 100_000, 6_000_000
SURE_WIN: Any = object()
"""This stands for the habit of making a move that is proven to win, where not every move is."""
_SURE, _WORTH_TELLING = 1 - 1e-13, 1e-9


class Attention(NamedTuple):
    """This says what a search minds. By default that is the plain cost of a rule."""

    felt: Callable[[Options], Floats] = lambda options: options.loss
    """What each option is taken to lose."""
    anywhere: float = 1e-4
    """The part of play that is spread over all decisions, since people stray from best play."""
    is_for_tables: bool = False
    """If so, the sample is larger, and has more of the rare positions that outer cells hold."""


PLAINLY = Attention()


def gives_up_a_sure_win(options: Options) -> Flags:
    """Say for each option, in a game that is played to win, whether it does."""
    return (options.loss > _WORTH_TELLING) & (options.value + options.loss >= _SURE)


def places_by(habit: Any, board: Board, nodes: Ints, states: Ints) -> Ints:
    """Return the place of the option that a habit takes at each node, or FREE if it is not open."""
    if habit is not SURE_WIN:
        return preferred(board.graph, nodes, labels_of(board.model, habit, states))
    options = board.options(nodes)
    is_at_stake = np.logical_or.reduceat(gives_up_a_sure_win(options), options.starts)
    return np.where(is_at_stake, board.best[nodes], FREE)


class _Weighed(NamedTuple):
    nodes: Ints
    often: Floats
    is_open: Flags
    losses: Floats


def situations_in(
    mdp: Decisions,
    decisions: Sequence[Choice],
    often: Floats,
    share: float,
    attention: Attention = PLAINLY,
) -> list[Situations]:
    """Return the situations of each kind of decision, given how often a player meets each node.

    A large game is sampled, and this MDP has a `share` of the sample.
    """
    graph, model = mdp.graph, mdp.model

    def weigh(piece: tuple[Ints, Floats]) -> list[_Weighed]:
        (nodes, weight), found = piece, []
        states, options = graph.states(nodes), mdp.options(nodes)
        felt = attention.felt(options)
        for decision in decisions:
            own = np.flatnonzero(read_at(model, decision.select, states))
            places, here = np.full((len(decision.habits), len(own)), FREE), states[:, own]
            for row, habit in zip(
                places, decision.habits.values() if len(own) else (), strict=False
            ):
                row[:] = places_by(habit, mdp, nodes[own], here)
            # Where the last line cannot be followed, the first option is taken.
            lost = felt[options.starts[own] + places.clip(0)] * weight[own]
            found.append(_Weighed(nodes[own], weight[own], places != FREE, lost))
        return found

    def read(decision: Choice, *pieces: _Weighed) -> Situations:
        nodes, weight, is_open, losses = map(np.hstack, zip(*pieces, strict=True))
        features = decision.features
        stake = np.maximum(losses.max(axis=0), 1e-9 * weight)
        importance, most = np.sqrt(stake * weight), float(_MOST_SITUATIONS)
        if attention.is_for_tables:
            importance, most = np.sqrt(stake), _MOST_NUMBERS / (len(features) + len(losses))
        some, boost = drawn(importance, share * most)
        states, seen = graph.states(nodes[some]), np.zeros((len(decision.features), len(some)), int)
        positions = Positions(model, states)
        for row, feature in zip(seen, features if len(some) else (), strict=False):
            row[:] = feature.read(positions)
        names = decision.name, decision.when, [*decision.habits]
        arrays = is_open[:, some], losses[:, some] * boost, weight[some] * boost
        return Situations(*names, features, seen, *arrays).merged()

    nodes, weight = decisions_met(graph, often, share * _MOST_NODES, attention.anywhere)
    # The values are worked out once, before the threads ask for them.
    _ = mdp.best
    count = len(nodes) // PIECE + 1
    pieces = zip(np.array_split(nodes, count), np.array_split(weight, count), strict=True)
    return [*map(read, decisions, *each_at_once(weigh, pieces))]


def decisions_met(
    graph: AnyGraph, often: Floats, most: float, anywhere: float = PLAINLY.anywhere
) -> tuple[Ints, Floats]:
    """Return the decisions, or a sample of about `most`, and how much play each stands for."""
    count = np.count_nonzero(graph.is_decision)
    total = sum(float(often[nodes].sum()) for nodes in decisions_in(graph))
    found: list[tuple[Ints, Floats]] = [(np.empty(0, np.int64), np.empty(0))]
    for nodes in decisions_in(graph):
        weight = often[nodes] + anywhere * total / count
        some, boost = drawn_by(weight * most / total if count > most else weight * 0 + 1, nodes[0])
        found.append((nodes[some], weight[some] * boost))
    nodes, weight = map(np.concatenate, zip(*found, strict=True))
    return nodes, weight


def together(parts: Sequence[Sequence[Situations]], shares: Sequence[float]) -> list[Situations]:
    """Join the situations of several parts of a game, each of which has every kind of decision."""
    return [mixed(alike, shares) for alike in zip(*parts, strict=True)]


class _OnDemand:
    def __init__(self, read: Callable[[int], Any]) -> None:
        self._read = functools.cache(read)

    def __getitem__(self, number: int) -> Any:
        return self._read(number)


def strategy_of(rule: Rule, board: Board, decisions: Sequence[Choice]) -> Ints:
    """Return the place of the option that a rule takes at each node of a board."""
    strategy, model = np.zeros(len(board.graph), np.int16), board.model

    def fill(nodes: Ints, states: Ints) -> None:
        for decision, part in reversed([*zip(decisions, rule, strict=True)]):
            if (own := read_at(model, decision.select, states)).any():
                chosen = _places(board, decision, part, nodes[own], states.compress(own, axis=1))
                strategy[nodes[own]] = chosen.clip(0)

    if any(SURE_WIN in one.habits.values() for one in decisions):
        # The values are worked out once, before the threads ask for them.
        _ = board.best
    _ = [*over_pieces(board.graph, fill)]
    return strategy


def _places(board: Board, decision: Choice, part: Part, nodes: Ints, states: Ints) -> Ints:
    """Only the features and habits that the rule uses are read."""
    habits, features = [*decision.habits.values()], decision.features
    seen = _OnDemand(lambda n: read_at(board.model, features[n].read, states))
    places = _OnDemand(lambda n: places_by(habits[n], board, nodes, states))
    chosen: Ints = places[part.otherwise].copy()
    for line in reversed(part.lines + part.panels):
        said = line.says(seen, len(nodes))
        for habit in np.flatnonzero(np.bincount(said - NONE)[1:]).tolist():
            np.copyto(chosen, places[habit], where=(said == habit) & (places[habit] != FREE))
    return chosen

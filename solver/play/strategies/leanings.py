"""Strategies that every game has: a rule about some actions, and best play where it is silent."""

import re
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.play.strategies.pieces import pieces
from oddsmith.solver.play.strategies.players import family_of
from oddsmith.solver.play.strategies.stakes import stake_of, stops
from oddsmith.solver.play.words.choices import named_strategies
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.parsing import words_in

HOLD_AT = "hold-at-N"
_FEW_ACTIONS = 4

_Wanted = Callable[[Ints, Ints, Ints], Flags]
"""From states as columns, and their options' labels and owners."""


class Board(Protocol):
    """Some decisions: those of the whole game, or those that play has just come to."""

    @property
    def model(self) -> Model: ...
    @property
    def graph(self) -> AnyGraph: ...
    @property
    def best(self) -> Ints: ...

    def options(self, nodes: Ints) -> Options:
        """Return what each option of some decisions is worth."""


def action_families(model: Model) -> dict[str, list[int]]:
    """Return the labels of each action by its words, and of all that begin with the same words."""
    exact, begun = dict[str, list[int]](), dict[str, list[int]]()
    for label, action in enumerate(model.actions.named):
        words = [word for word in words_in(action) if word[-1].isalnum()]
        exact.setdefault("-".join(words), []).append(label)
        for count in range(1, len(words)):
            begun.setdefault("-".join(words[:count]), []).append(label)
    return {name: labels for name, labels in (begun | exact).items() if name}


def leanings(model: Model) -> list[str]:
    """List the names of the strategies that every game has."""
    names = [f"{how}-{name}" for name in action_families(model) for how in ("always", "never")]
    holds = [HOLD_AT] if HOLD_AT not in model.guide.strategies and stake_of(model) else []
    return [name for name in (*holds, *names) if name not in named_strategies(model)]


def leanings_listed(model: Model) -> Iterator[tuple[str, str]]:
    """Yield each strategy that every game has, with what it does. Many actions share a line."""
    names, otherwise = leanings(model), "and otherwise plays best"
    if HOLD_AT in names:
        yield HOLD_AT, f"stops once that would score N or more and not before, {otherwise}"
    actions = [*action_families(model)]
    for action in actions if len(model.actions.named) <= _FEW_ACTIONS else ["ACTION"]:
        like = f", as in never-{actions[-1]}" if action == "ACTION" else ""
        for how, does in ("always", "whenever it can"), ("never", "only if it must"):
            if action == "ACTION" or f"{how}-{action}" in names:
                yield f"{how}-{action}", f"chooses {action} {does}, {otherwise}{like}"


def is_leaning(model: Model, name: str) -> bool:
    """Say whether a name is one of the strategies that every game has."""
    if not name.startswith(("always-", "never-", "hold-at-")):
        return False
    return not {name, family_of(name)[0]}.isdisjoint(leanings(model))


def leaning(board: Board, name: str) -> Ints:
    """Return the choices of a strategy that every game has.

    It asks for best play only where the rule leaves a choice.
    """
    graph, wanted = board.graph, _wanted(board.model, name)
    choice = np.zeros(len(graph), np.int16)
    for nodes, states in pieces(graph):
        edges, owner = graph.edges_of(nodes)
        starts = np.searchsorted(owner, np.arange(len(nodes)))
        allowed = wanted(states, graph.kinds.label[graph.links.kind[edges]], owner)
        allowed |= (np.bincount(owner, allowed) == 0)[owner]
        costs, is_open = np.where(allowed, 0.0, np.inf), np.bincount(owner, allowed) > 1
        if is_open.any():
            usual = (starts + board.best[nodes])[is_open]
            costs[usual], is_open[is_open] = costs[usual] - 1, ~allowed[usual]
        if is_open.any():
            costs[is_open[owner]] += board.options(nodes[is_open]).loss
        least = np.flatnonzero(costs == np.minimum.reduceat(costs, starts)[owner])
        choice[nodes] = least[np.diff(owner[least], prepend=-1) > 0] - starts
    return choice


def _wanted(model: Model, name: str) -> _Wanted:
    if found := re.fullmatch("(always|never)-(.*)", name):
        own, is_banned = action_families(model)[found[2]], found[1] == "never"
        return lambda states, labels, owner: np.isin(labels, own) ^ is_banned

    def holding(states: Ints, labels: Ints, owner: Ints) -> Flags:
        holds, is_enough = np.isin(labels, stops(model)), np.zeros(states.shape[1], np.bool_)
        stake, rows = stake_of(model), np.ascontiguousarray(states.T)
        assert stake
        worth = stake(rows[owner[holds]], model.expand(rows).after[holds])
        is_enough[owner[holds]] = worth >= family_of(name)[1]
        return holds == is_enough[owner]

    return holding

"""One seat's decision process, with the other seats' strategies fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from oddsmith.solver.engine.exact.bounds import rewards_of
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.listed.induced import induce
from oddsmith.solver.play.listed.results import paid_at, results
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Process:
    """The result of `process`: a row for each pair of a state and an action, in order.

    The last state is the end, which play never leaves. The sum of the rewards is to be made as
    large as can be, so a count that should be small is negative.
    """

    transitions: csr_matrix
    """The chance of each next state."""
    rewards: Floats
    states: Ints
    actions: Ints
    """Counted from 0 within each state."""
    names: tuple[str, ...]
    labels: Ints
    """Each row's place in `names`."""
    start: int
    value: float
    """The best sum of rewards from the start, as Oddsmith finds it."""
    unit: str
    accuracy: Accuracy
    notes: tuple[str, ...]


def process(
    mdp: ListedDecisions, players: Sequence[Player], own: int, notes: Sequence[str]
) -> Process:
    """Return the decision process of one seat, against the other players' strategies."""
    model, free = mdp.model, Player("free", choose=lambda board: board.graph.free_choice())
    induced = induce(
        mdp.graph, mdp.profile([*players[:own], free, *players[own + 1 :]]), brief=True
    )
    own = model.sides[own]
    graph, sign = induced.graph, 1 if model.goal.fewest is None else -1
    mover, first, target, kind = graph.links
    end, source = len(graph), graph.sources()

    # A roll or an end is one row, and each option is one.
    rows_of = np.append(np.where(mover >= 0, np.diff(first), 1), 1)
    first_row = rows_of.cumsum() - rows_of
    by_chance = mover[source] == CHANCE
    row = first_row[source] + (np.arange(len(source)) - first[source]) * ~by_chance
    chance = np.where(by_chance, graph.kinds.chance[kind], 1)
    over = first_row[np.append(graph.leaves, end)]
    places = np.append(row, over), np.append(target, np.full(len(over), end))
    transitions = csr_matrix(
        (np.append(chance, np.ones(len(over))), places), (rows_of.sum(), end + 1)
    )

    rewards = sign * np.bincount(row, chance * rewards_of(graph)[kind, own], rows_of.sum())
    rewards[over[:-1]] = sign * paid_at(induced, graph.leaves)[:, own]
    states = np.repeat(np.arange(end + 1), rows_of)
    labels = np.where(
        np.append(mover, NOBODY)[states] == NOBODY, len(model.actions) + 1, len(model.actions)
    )
    labels[row[~by_chance]] = graph.kinds.label[kind[~by_chance]]
    (result,) = results(induced)
    return Process(
        transitions,
        rewards.astype(np.float64) + 0,
        states,
        np.arange(len(states)) - first_row[states],
        (*(action.name for action in model.actions), "dice", "end"),
        labels,
        int(graph.roots[0]),
        sign * float(result.values[own]),
        model.goal.unit,
        result.accuracy,
        tuple(notes),
    )

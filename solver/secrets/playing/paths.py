"""Going through a stage's tree in NumPy, with all the paths to a node at once."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.rules.sizing import SMALLER
from oddsmith.solver.secrets.trees.nodes import Descent, Edge, Node
from oddsmith.solver.secrets.trees.stages import Stage
from oddsmith.solver.secrets.trees.steps import LEAST_WEIGHT

History = tuple[tuple[int, str], ...]
"""The open choices, each with its seat."""
Policy = Callable[["Paths"], Floats]
"""This gives the chance of each action, by path, action and holding."""
_MOST_NUMBERS, _MOST_HISTORIES = 150_000_000, 3_000_000


@dataclass(eq=False)
class Paths:
    """These are some paths to one node. Each array's first axis runs over them."""

    stage: Stage
    node: Node
    ranges: Sequence[Floats]
    """By seat: the chance of each holding, and that the seat plays to here with it."""
    address: Ints
    board: Ints
    chance: Floats
    """That of the board."""
    histories: Sequence[History]
    history: Ints
    """A place among those."""
    shares: Floats | None = None
    """At a decision, what the policy gave."""
    sources: list[tuple[Paths, Edge, Ints]] = field(default_factory=list)
    """Where they come from, in order: some paths, an edge, and which of those paths."""

    def __len__(self) -> int:
        return len(self.address)

    @property
    def cells(self) -> Ints:
        """These are a decision's places in a table, by path, action and holding."""
        node, actions = self.node, np.arange(len(self.node.actions))[:, None]
        places: Any = node.places(node.mover)
        held: Ints = np.arange(node.count(node.mover))
        if boards := node.under:
            places = boards.scales[boards.block[self.board], None, None]
            held = boards.cells[node.mover][self.board, None]
        return LANES * (self.address[:, None, None] + actions * places) + held

    def against(self, seat: int) -> Floats:
        """Return for each of a seat's holdings the chance of all that the seat does not decide."""
        other = self.chance[:, None] * self.ranges[1 - seat]
        if self.node.weights is None:
            return other.sum(axis=1, keepdims=True).repeat(self.node.count(seat), axis=1)
        return other @ (self.node.mass if seat else self.node.mass.T)

    def likelihood(self, seat: int) -> Floats:
        """Return the chance that play comes here with each of a seat's holdings."""
        return self.ranges[seat] * self.against(seat)

    def showdowns(self, seat: int) -> Floats:
        """Return how much of the other's range each holding beats, ties and loses to."""
        assert self.node.under
        ranks = self.node.under.ranks
        return outranked(
            ranks[seat][self.board], ranks[1 - seat][self.board], self.ranges[1 - seat]
        )

    def results(self) -> Floats:
        """Return the chances that play comes here and seat 0's dice win, tie and lose."""
        return np.einsum("k,ki,kir->r", self.chance, self.ranges[0], self.showdowns(0))

    def only(self, some: Any) -> Paths:
        """Return some of these paths."""
        used, history = np.unique(self.history[some], return_inverse=True)
        ranges, histories = [own[some] for own in self.ranges], [self.histories[n] for n in used]
        own = self.address[some], self.board[some], self.chance[some]
        return Paths(self.stage, self.node, ranges, *own, histories, history)


def outranked(mine: Ints, theirs: Ints, weights: Any) -> Floats:
    """By board and holding: the weight of the others with a lower, an equal and a higher rank."""
    count = max(mine.max(initial=0), theirs.max(initial=0)) + 1
    cells = (theirs + count * np.arange(len(theirs))[:, None]).ravel()
    equal = np.bincount(cells, np.broadcast_to(weights, theirs.shape).ravel(), count * len(theirs))
    equal = equal.reshape(-1, count)
    lower = equal.cumsum(axis=1) - equal
    higher = equal[:, ::-1].cumsum(axis=1)[:, ::-1] - equal
    return np.stack([np.take_along_axis(one, mine, 1) for one in (lower, equal, higher)], axis=-1)


def starting(stage: Stage, node: Node | None = None, history: History = ()) -> Paths:
    """Return the one path to a stage's root, or to another node at which a table begins."""
    address, board, place = (np.zeros(1, np.int64) for _ in range(3))
    ranges = [np.ones((1, 1)) for _ in range(2)]
    return Paths(stage, node or stage.root, ranges, address, board, np.ones(1), [history], place)


def frequencies(weights: Floats, even: Floats) -> Floats:
    """Return the chance of each action, along the last axis but one."""
    total = weights.sum(axis=-2, keepdims=True, dtype=np.float64)
    return np.where(total > LEAST_WEIGHT, weights / np.maximum(total, LEAST_WEIGHT), even)


def by_table(table: Floats) -> Policy:
    """Return the policy that a table stands for."""
    return lambda paths: frequencies(table.reshape(-1)[paths.cells], paths.node.even)


def at_random(paths: Paths) -> Floats:
    """Take each option as often."""
    return np.broadcast_to(paths.node.even, (len(paths), *paths.node.even.shape))


def descended(
    descent: Descent | None, held: Floats, shares: Floats | None, action: int | None
) -> Floats:
    """Return a seat's ranges after an edge. It has `shares` if it chose."""
    parents = slice(None) if descent is None else descent.parent
    if shares is not None:
        held = held[:, parents] * shares[:, action if descent is None else descent.action, parents]
    elif descent:
        held = held[:, parents]
    return held if descent is None or descent.chance is None else held * descent.chance


def after(paths: Paths, edge: Edge) -> Paths:
    """Return the paths that go on along an edge. Where boards fall, there is one for each."""
    node, histories = paths.node, paths.histories
    ranges = [
        descended(descent, held, paths.shares if seat == node.mover else None, edge.action)
        for seat, (descent, held) in enumerate(zip(edge.descents, paths.ranges, strict=True))
    ]
    if edge.action is not None:
        move = node.mover, node.actions[edge.action]
        histories = [(*one, move) for one in histories]
    scale = node.under.scales[node.under.block[paths.board]] if node.under else 1
    address = paths.address + scale * edge.skip
    found = Paths(
        paths.stage,
        edge.child,
        ranges,
        address,
        paths.board,
        paths.chance,
        histories,
        paths.history,
    )
    if boards := node.boards:
        found = found.only(np.arange(len(paths)).repeat(len(boards.ways)))
        found.board = np.tile(np.arange(len(boards.ways)), len(paths))
        found.address += edge.child.size * boards.starts[boards.block[found.board]]
        found.chance = found.chance * boards.chances[found.board]
    return found


def _joined(parts: Sequence[Paths]) -> Paths:
    if not parts[1:]:
        return parts[0]
    firsts = np.cumsum([0, *(len(one.histories) for one in parts)])
    columns = (
        (*one.ranges, one.address, one.board, one.chance, one.history + n)
        for one, n in zip(parts, firsts, strict=False)
    )
    first, second, address, board, chance, history = map(np.concatenate, zip(*columns, strict=True))
    histories = [history for one in parts for history in one.histories]
    return Paths(
        parts[0].stage, parts[0].node, [first, second], address, board, chance, histories, history
    )


def spread(
    start: Paths,
    policies: Sequence[Policy],
    needed: Iterable[int] = (0, 1),
    goes_on: Callable[[Paths], Flags] | None = None,
) -> Iterator[Paths]:
    """Yield the paths to each node from some on, each before those that follow it.

    A path is dropped once one of the `needed` seats never plays it, or unless it `goes_on`.
    """
    waiting, numbers, histories = defaultdict[Node, list[Any]](list), 0, 0
    for node in start.node.below():
        if not (parts := waiting.pop(node, None)) and node is not start.node:
            continue
        paths = _joined([one for one, *_ in parts]) if parts else replace(start)
        paths.sources = [source for _, source in parts or ()]
        numbers += len(paths) * (node.count(0) + node.count(1)) * (1 + len(node.actions))
        if (
            numbers > _MOST_NUMBERS
            or (histories := histories + len(paths.histories)) > _MOST_HISTORIES
        ):
            raise TooLarge(f"a turn has too many lines of play to go through for this: {SMALLER}")
        paths.shares = policies[node.mover](paths) if node.actions else None
        yield paths
        is_live = True if goes_on is None else goes_on(paths)
        for edge in node.edges:
            found = after(paths, edge)
            origins = np.arange(len(paths)).repeat(len(found) // len(paths))
            tests = (found.ranges[seat].any(axis=1) for seat in needed)
            is_kept = functools.reduce(
                np.logical_and, tests, np.broadcast_to(is_live, len(paths))[origins]
            )
            if is_kept.any():
                found = found if is_kept.all() else found.only(is_kept)
                waiting[edge.child].append((found, (paths, edge, origins[is_kept])))


def table_of(stage: Stage, policy: Policy, seats: Iterable[int] = (0, 1)) -> Floats:
    """Return a table that does as well as a policy, against anything."""
    table = stage.blank(np.float64)
    for seat in seats:
        for paths in spread(starting(stage), (policy, at_random)[:: 1 - 2 * seat], [seat]):
            if paths.node.mover == seat and paths.shares is not None:
                weights = paths.ranges[seat][:, None] * paths.shares
                np.add.at(table.reshape(-1), paths.cells, weights)
    return table


def action_values(every: Sequence[Paths], seat: int, worth: Floats) -> dict[Paths, Floats]:
    """Return what each action gets at each of a seat's decisions, with its best play from then on.

    That is times the chance of all that the seat does not decide. The paths must have all that the
    other seat plays.
    """
    gathered: dict[Paths, Floats] = {}
    for paths in reversed(every):
        node = paths.node
        own = gathered.setdefault(paths, _blank(paths, seat))
        if node.mover == NOBODY:
            values = (1 - 2 * seat) * _at_an_end(paths, seat, worth)
        elif node.mover == seat:
            values = np.where(node.even > 0, own, -np.inf).max(axis=1)
            values[np.isinf(values)] = 0
        else:
            values = own[:, 0]
        first = 0
        for source, edge, origins in paths.sources:
            part, first = values[first : first + len(origins)], first + len(origins)
            descent = edge.descents[seat] or Descent(np.arange(node.count(seat)))
            action = (edge.action or 0) if descent.action is None else descent.action
            cells: Any = (
                origins[:, None],
                action if source.node.mover == seat else 0,
                descent.parent,
            )
            total = gathered.setdefault(source, _blank(source, seat))
            np.add.at(total, cells, part if descent.chance is None else part * descent.chance)
        if node.mover != seat:
            del gathered[paths]
    return gathered


def _blank(paths: Paths, seat: int) -> Floats:
    node = paths.node
    return np.zeros((len(paths), len(node.actions) if node.mover == seat else 1, node.count(seat)))


def _at_an_end(paths: Paths, seat: int, worth: Floats) -> Floats:
    node = paths.node
    if node.weights is not None:
        payoffs = np.zeros((node.count(0), node.count(1)))
        np.add.at(payoffs, (*node.cases.holdings,), node.cases.chance * worth[node.cases.state])
        return paths.chance[:, None] * paths.ranges[1 - seat] @ (payoffs if seat else payoffs.T)
    if len({*node.exits}) == 1:
        return paths.against(seat) * worth[node.exits[0]]
    return paths.chance[:, None] * (paths.showdowns(seat) @ worth[node.exits][:: 1 - 2 * seat])

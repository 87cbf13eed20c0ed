"""What the seat to act knows, at many decisions at once."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.secrets.words import DECIDER, SEAT, Words
from oddsmith.solver.language.rules.words import spelled_out
from oddsmith.solver.play.strategies.user_functions import open_columns
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.playing.paths import Paths, outranked
from oddsmith.solver.secrets.rules.moves import Sights
from oddsmith.solver.secrets.trees.nodes import SPLIT, WON, Boards, Node
from oddsmith.solver.secrets.trees.stages import Stage

LAST, STRENGTH = "last", "strength"


class Fact(NamedTuple):
    """This is one thing that is known, at each of some decisions."""

    values: Sequence[Any]
    """None where it has not been seen."""
    which: Any = 0
    """A place among those, by path and holding, or by fewer of them."""


class Positions:
    """These are the decisions of some paths, as a guide or a strategy function reads them.

    Each fact is an array whose last axis runs over the paths, and within each over the holdings.
    """

    def __init__(self, words: Words, paths: Paths) -> None:
        self._words, self.paths, self._node = words, paths, paths.node
        self.actions = paths.node.actions
        self.shape = len(paths), paths.node.count(paths.node.mover)

    @functools.cached_property
    def facts(self) -> dict[str, Fact]:
        """These are by name. A field that a secret has changed is as it was before that."""
        words, paths, node = self._words, self.paths, self._node
        states, root = words.states, paths.stage.state
        fields = states.fields_at(root) | known_fields(words, node)
        found = {name: Fact([value]) for name, value in fields.items()}
        found |= {SEAT: Fact([states.seat_at(root)]), DECIDER: Fact([node.mover])}
        lasts = [one[-1][1] if one else None for one in paths.histories]
        found[LAST] = Fact([_as_value(one) for one in lasts], paths.history[:, None])
        found = _variables(words, node) | found | _by_holding(words, node.holdings[node.mover])
        boards = node.under.sights if node.under else [()]
        for name, values in _by_board(words, node.shown, (*boards,)).items():
            found[name] = Fact(values, paths.board[:, None])
        return found

    def spread(self, fact: Fact, values: Any) -> Any:
        """Spread an array that goes by a fact's values over the decisions."""
        return values[..., np.broadcast_to(fact.which, self.shape).ravel()]

    def __getattr__(self, name: str) -> Any:
        if name == STRENGTH and (boards := boards_of(self.paths.stage)):
            before, after = strengths(boards, self.paths.stage, self._node.mover)
            found = np.broadcast_to(
                after[self.paths.board] if self._node.under else before, self.shape
            ).ravel()
        elif name in self.facts or name in self._usual:
            fact = self.facts.get(name, Fact([None]))
            found = self.spread(fact, _as_array(fact.values, self._usual.get(name)))
        elif name.startswith("can_"):
            found = self._open.get(name, self.is_open(""))
        else:
            return getattr(self._words.model.rules, name)
        setattr(self, name, found)
        return found

    @property
    def _usual(self) -> Mapping[str, Any]:
        return usual_values(self._words)

    @functools.cached_property
    def _open(self) -> dict[str, Any]:
        actions = self._words.actions
        return open_columns(actions, [*map(self.is_open, actions)])

    def is_open(self, action: str) -> Any:
        """Say where an action is open."""
        if action not in self._node.actions:
            return np.zeros(self.shape, np.bool_).ravel()
        return np.tile(self._node.even[self._node.actions.index(action)] > 0, self.shape[0])

    def of_seat(self, values: Any, seat: Any) -> Any:
        """Return one seat's part of a field that each seat has."""
        return values[np.broadcast_to(seat, values.shape[-1]), ..., np.arange(values.shape[-1])].T

    def columns(self) -> dict[str, Any]:
        """Return what a strategy function sees."""
        names = [*self._usual, *self.facts, *([STRENGTH] if boards_of(self.paths.stage) else [])]
        own = self._words.model.guide.fields
        found = own(self) if own else {name: getattr(self, name) for name in names}
        return {DECIDER: self.decider, **found, **self._open}

    def places(self, preference: Any) -> Ints:
        """Return the place of the first open action of a guide's preference, or else -1."""
        preference = preference(self) if callable(preference) else preference
        listed = [preference] if isinstance(preference, str) else preference
        found = np.full(self.shape, -1).ravel()
        for action in reversed([one for one in listed if one in self._node.actions]):
            holds = listed[action] if isinstance(listed, Mapping) else True
            found[self.is_open(action) & holds] = self._node.actions.index(action)
        return found

    @property
    def first_open(self) -> Ints:
        """This is the place of the first option at each decision."""
        return np.tile((self._node.even > 0).argmax(axis=0), self.shape[0])

    def as_shares(self, places: Ints) -> Floats:
        """Return the chance of each action, where that at a place is taken, or else the first."""
        own = np.where(places < 0, self.first_open, places).reshape(self.shape)
        return 1.0 * (own[:, None] == np.arange(len(self._node.actions))[:, None])


def _as_value(action: str | None) -> Any:
    return int(action) if action and action.removeprefix("-").isdecimal() else action


def _as_array(values: Sequence[Any], usual: Any) -> Any:
    """Numbers stay numbers, and rows of them get an axis. What has not been seen is 0 or ''."""
    known = [one for one in (*values, usual) if one is not None]
    if all(isinstance(one, int) for one in known):
        return np.array([one or 0 for one in values])
    if all(isinstance(one, list) for one in known):
        return np.stack([_as_array(own, None) for own in zip(*values, strict=True)])
    if all(isinstance(one, tuple) and all(isinstance(n, int) for n in one) for one in known):
        width = max(map(len, known))
        rows = [[0] * (width - len(one or ())) + [*(one or ())] for one in values]
        return np.array(rows, int).reshape(len(values), width).T
    return np.array(
        ["" if one is None else one if isinstance(one, str) else spelled_out(one) for one in values]
    )


@functools.lru_cache(maxsize=8)
def usual_values(words: Words) -> dict[str, Any]:
    """Return an example of each sight, and of each variable that a seat knows at some decision."""
    found = {name: sight.value for name, sight in words.examples.items()}
    stages = [*words.network.stages.values()][:_STAGES_TO_LOOK_AT]
    for node in (one for stage in stages for one in stage.nodes if one.actions):
        found = {name: fact.values[0] for name, fact in _variables(words, node).items()} | found
    for state in (one for one in words.network.state_of if words.states.pauses[one].actions):
        found = found if state in _roots(words) else words.states.variables_at(state) | found
    return found | {LAST: _as_value(max(words.actions, key=len, default=None))}


_STAGES_TO_LOOK_AT = 20


@functools.lru_cache(maxsize=8)
def _roots(words: Words) -> set[int]:
    return {stage.state for stage in words.network.stages.values()}


@functools.lru_cache(maxsize=4096)
def _variables(words: Words, node: Node) -> dict[str, Fact]:
    """Return the variables of the turn that the mover can tell from what it has seen."""
    return {
        name: Fact(values, np.arange(len(values)))
        for name, values in known_variables(words, node).items()
    }


@functools.lru_cache(maxsize=4096)
def known_fields(words: Words, node: Node) -> dict[str, Any]:
    """Return the fields that both seats can work out at a node."""
    tables = [*map(words.states.fields_at, {case[2] for case in node.weights or ()})] or [{}]
    return {name: own for name, own in tables[0].items() if all(one[name] == own for one in tables)}


def known_variables(words: Words, node: Node) -> dict[str, list[Any]]:
    """Return by name and holding the variables that each of the mover's holdings settles."""
    count, at = node.count(node.mover), functools.cache(words.states.variables_at)
    cases = {(own[node.mover], state) for *own, state, _ in node.weights or ()}
    found: dict[str, list[Any]] = {name: [None] * count for name in at(node.state)}
    for holding, state in cases or [(holding, node.state) for holding in range(count)]:
        for name, values in [*found.items()]:
            if (value := at(state).get(name)) is None or values[holding] not in (None, value):
                del found[name]
            values[holding] = value
    return found


@functools.lru_cache(maxsize=256)
def _by_holding(words: Words, holdings: tuple[Sights, ...]) -> dict[str, Fact]:
    columns = _columns([words.named((), held) for held in holdings])
    return {name: Fact(values, np.arange(len(values))) for name, values in columns.items()}


@functools.lru_cache(maxsize=256)
def _by_board(words: Words, shown: Sights, boards: tuple[Sights, ...]) -> dict[str, list[Any]]:
    return _columns([words.named(shown + board) for board in boards])


def _columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row[name].value if name in row else None for row in rows] for name in names}


@functools.lru_cache(maxsize=256)
def deal_of(stage: Stage) -> tuple[Node, list[Floats]] | None:
    """Return the node and the holdings' chances at the end of a stage's only deal, if any."""
    nodes = [node for node in stage.nodes if node.boards]
    if len({node.boards for node in nodes}) != 1:
        return None
    chances, node = [np.ones(1), np.ones(1)], stage.root
    while not node.boards:
        edge = next(one for one in node.edges if any(below.boards for below in one.child.below()))
        if any(edge.descents) and node.edges[1:]:
            return None
        for seat, descent in enumerate(edge.descents):
            if descent:
                chances[seat] = chances[seat][descent.parent] * np.asarray(descent.chance)
        node = edge.child
    is_dealt_first = all(one.holdings == node.holdings for one in stage.nodes if one.actions)
    return (node, chances) if is_dealt_first else None


def boards_of(stage: Stage) -> Boards | None:
    """Return a stage's boards, if all its choices come between one deal and their showdown."""
    return deal[0].boards if (deal := deal_of(stage)) else None


def equity_of(counts: Any) -> Any:
    """Return the share of the pot, from weights by result along the last axis."""
    with np.errstate(invalid="ignore"):
        return (counts[..., WON] + counts[..., SPLIT] / 2) / counts.sum(axis=-1)


def results_of(boards: Boards, stage: Stage, seat: int) -> Floats:
    """Return by board, holding and result the chances of a seat against a random holding."""
    deal = deal_of(stage)
    assert deal
    return outranked(boards.ranks[seat], boards.ranks[1 - seat], deal[1][1 - seat])


@functools.lru_cache(maxsize=128)
def strengths(boards: Boards, stage: Stage, seat: int) -> tuple[Floats, Floats]:
    """Return each holding's equity against a random one: before the board, and on each."""
    after = equity_of(results_of(boards, stage, seat))
    return boards.chances @ after, after

"""The ways in which one stage can go, as far as a question tells them apart."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.questions.expressions.scope import Key
from oddsmith.analysis.secrets.asking.names import FITS, LEAD, Reading, Story, source_of
from oddsmith.analysis.secrets.facts import deal_of
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.secrets.playing.paths import History, Paths, Policy, spread
from oddsmith.solver.secrets.rules.moves import NOTHING, Sights, Tally
from oddsmith.solver.secrets.trees.nodes import SPLIT, Node

_MOST_DEALS, _MOST_OUTCOMES = 3e7, 2.5e6
Counts = tuple[int, ...]


class Way(NamedTuple):
    """This is one way for a stage to go."""

    state: int | None
    """None if the question's span ends within it."""
    tally: Tally
    counts: Counts
    """Of its choices."""
    story: Any
    """A `Story`; or if the turn is done with, the value of each key."""


def too_many_cases() -> TooLarge:
    """Make the error for a question that tells too much apart."""
    return TooLarge(
        "the question has too many cases: give some of the dice with --at, or ask about their "
        "sum, max or count"
    )


class Stories:
    """This follows stages for the keys that one turn can read."""

    def __init__(
        self,
        reading: Reading,
        keys: Sequence[Key],
        count: Callable[[History], Counts],
        stops: Callable[[Node, Counts], bool],
    ) -> None:
        """`count` counts some choices, and `stops` says whether the span ends at a node."""
        self._reading, self._keys, self._count, self._stops = reading, keys, count, stops
        self._bases = reading.bases(keys)
        self._keeps_history = any(map(reading.is_played, keys))

    def kept(self, sights: Sights) -> Sights:
        """Return the sights that the question reads."""
        return tuple(one for one in sights if one.name in self._bases)

    def told(self, story: Story, shown: Sights, held: Sequence[Sights], history: History) -> Story:
        """Return a story that goes on with some sights and open choices."""
        own = story.held[0] + self.kept(held[0]), story.held[1] + self.kept(held[1])
        return Story(
            story.shown + self.kept(shown), own, story.history + history * self._keeps_history
        )

    def ways(self, start: Paths, policies: Sequence[Policy], story: Story) -> dict[Way, float]:
        """Return the chance of each way on from a path. The `story` is that before its stage."""
        found, deals = defaultdict[Way, float](float), _Deals(self._reading, self._keys, start)
        before = len(start.histories[0])

        def is_stopped(paths: Paths) -> Flags:
            counts = (self._count(one[before:]) for one in paths.histories)
            return np.array([self._stops(paths.node, own) for own in counts])[paths.history]

        for paths in spread(start, policies, goes_on=lambda paths: ~is_stopped(paths)):
            groups = defaultdict[Any, list[int]](list)
            is_end = paths.node.mover == NOBODY
            for number, history in enumerate(paths.histories):
                counts = self._count(history[before:])
                if is_end or self._stops(paths.node, counts):
                    is_own = self._keeps_history or (
                        paths.node.weights is None and bool(self._keys)
                    )
                    groups[counts, history * is_own].append(number)
            for (counts, history), numbers in groups.items():
                own = paths.only(np.isin(paths.history, numbers))
                if paths.node.weights is None:
                    deals.add(own, counts, story.history + history)
                else:
                    for way, chance in self._cases(own, start, counts, story, history):
                        found[way] += chance
            if len(found) > _MOST_OUTCOMES:
                raise too_many_cases()
        for way, chance in deals.ways():
            found[way] += chance
        return found

    def _cases(
        self, paths: Paths, start: Paths, counts: Counts, story: Story, history: History
    ) -> Iterator[tuple[Way, float]]:
        node, joint = paths.node, (paths.ranges[0].T @ paths.ranges[1]).tolist()
        assert node.weights is not None
        before = [len(own[0]) for own in start.node.holdings]
        for (first, second, state, tally), weight in node.weights.items():
            if chance := joint[first][second] * weight:
                held = node.holdings[0][first], node.holdings[1][second]
                secret = (
                    (n, one.action) for n in range(2) for one in held[n][before[n] :] if one.action
                )
                own = tuple(map(sum, zip(counts, self._count((*secret,)), strict=True)))
                told = self.told(story, node.shown, held, history)
                yield Way(state if node.mover == NOBODY else None, tally, own, told), chance


class _Deals:
    """This gathers the ends of a stage with a showdown, and then goes through its deals in bulk."""

    def __init__(self, reading: Reading, keys: Sequence[Key], start: Paths) -> None:
        self._reading, self._keys, self._start = reading, keys, start
        self._of_play = [
            key for key in keys if reading.is_played(key) or LEAD in reading.needs(key)
        ]
        self._groups = defaultdict[tuple[Way, ...], list[Paths]](list)

    def add(self, paths: Paths, counts: Counts, history: History) -> None:
        """Take in some paths that a question cannot tell apart, but by their dice."""
        node, ways = paths.node, []
        for result in range(3):
            state, tally = paths.stage.exits[node.exits[result]] if node.exits else (None, NOTHING)
            story = Story(
                node.shown,
                history=history,
                lead=SPLIT - result,
                is_shown=node.is_showdown,
                is_over=bool(node.exits),
            )
            ways.append(
                Way(
                    state,
                    tally,
                    counts,
                    tuple(self._reading.value(key, story) for key in self._of_play),
                )
            )
        self._groups[*ways].append(paths)

    def ways(self) -> Iterator[tuple[Way, float]]:
        """Yield each way with its chance."""
        needs_deals = len(self._of_play) < len(self._keys) or any(
            len({*ways}) > 1 and not one.node.under
            for ways, own in self._groups.items()
            for one in own
        )
        if self._groups and needs_deals:
            yield from self._by_deal()
            return
        for ways, own in self._groups.items():
            for paths in own:
                results = (
                    paths.showdowns(0)
                    if paths.node.under
                    else paths.ranges[1].sum(axis=1)[:, None, None] * np.eye(3)[0]
                )
                yield from zip(
                    ways,
                    np.einsum(
                        "k,ki,kir->r",
                        paths.chance,
                        paths.ranges[0],
                        np.broadcast_to(results, (*paths.ranges[0].shape, 3)),
                    ).tolist(),
                    strict=True,
                )

    def _by_deal(self) -> Iterator[tuple[Way, float]]:
        if not (deal := deal_of(self._start.stage)):
            yield from self._one_by_one()
            return
        node = deal[0]
        assert node.boards
        on_board = self._start.node.under
        boards = self._start.board if on_board else np.arange(len(node.boards.ways))
        columns = {
            key: self._column(key, node, boards) for key in self._keys if key not in self._of_play
        }
        fits = [np.ones((len(boards), node.count(seat)), np.bool_) for seat in range(2)]
        for key, (values, codes) in columns.items():
            if source_of(key).kind == FITS:
                fits[self._reading.seat_of(key)] &= np.array(values)[codes]
        rows = np.flatnonzero(fits[0].any(axis=1) & fits[1].any(axis=1))
        held = [np.flatnonzero(own[rows].any(axis=0)) for own in fits]
        if len(rows) * len(held[0]) * len(held[1]) > _MOST_DEALS:
            raise too_many_cases()
        first, second = (node.boards.ranks[n][boards[rows]][:, held[n]] for n in range(2))
        grids = [SPLIT - np.sign(first[:, :, None] - second[:, None])]
        for key, (_, codes) in columns.items():
            seat = self._reading.seat_of(key)
            grids.append(np.expand_dims(codes[rows][:, held[seat]], 2 - seat))
        cells, kinds = _numbered(grids)
        if len(kinds) * len(self._groups) > _MOST_OUTCOMES:
            raise too_many_cases()
        for ways, own in self._groups.items():
            ranges = [_by_board(one, boards[rows], node.boards.chances, held) for one in own]
            weights = np.concatenate([one for one, _ in ranges], 2) @ np.concatenate(
                [one for _, one in ranges], 1
            )
            chances = np.bincount(cells, weights.ravel(), len(kinds))
            for kind in np.flatnonzero(chances).tolist():
                result, *codes = kinds[kind]  # type: ignore[assignment]
                read = dict(zip(self._of_play, ways[result].story, strict=True))
                read |= {
                    key: values[code]
                    for (key, (values, _)), code in zip(columns.items(), codes, strict=True)
                }
                yield (
                    ways[result]._replace(story=tuple(map(read.get, self._keys))),
                    float(chances[kind]),
                )

    def _one_by_one(self) -> Iterator[tuple[Way, float]]:
        """With several rounds of dice, a question reads only those that have fallen."""
        for ways, own in self._groups.items():
            for paths in own:
                node, under = paths.node, paths.node.under
                weights = np.einsum("k,ki,kj->kij", paths.chance, *paths.ranges)
                for path, *held in np.argwhere(weights).tolist():
                    board, sights = (
                        paths.board[path],
                        (node.holdings[0][held[0]], node.holdings[1][held[1]]),
                    )
                    story, way = Story(node.shown, sights), ways[0]
                    if under:
                        scores = under.scores[0][board][held[0]], under.scores[1][board][held[1]]
                        story = Story(node.shown + under.sights[board], sights, scores=scores)
                        way = ways[
                            SPLIT
                            - np.sign(
                                under.ranks[0][board, held[0]] - under.ranks[1][board, held[1]]
                            )
                        ]
                    known = dict(zip(self._of_play, way.story, strict=True))
                    read = (
                        known[key] if key in known else self._reading.value(key, story)
                        for key in self._keys
                    )
                    yield way._replace(story=(*read,)), float(weights[path, *held])

    def _column(self, key: Key, node: Node, boards: Ints) -> tuple[list[Any], Ints]:
        """Return a key's values, and which of them each board and holding has."""
        assert node.boards
        seat, numbers = self._reading.seat_of(key), dict[Any, int]()
        sights, holdings, scores = node.boards.sights, node.holdings[seat], node.boards.scores[seat]
        alone = Story(node.shown, (holdings[0],) * 2), Story(node.shown + sights[0])
        by_holding, by_board = (self._reading.has_seen(key, one) for one in alone)

        def number(board: int, holding: int) -> int:
            held, score = holdings[holding], scores[board][holding]
            story = Story(node.shown + sights[board], (held, held), scores=(score, score))
            return numbers.setdefault(self._reading.value(key, story), len(numbers))

        rows, columns = (
            boards[: 1 if by_holding else None].tolist(),
            range(1 if by_board else len(holdings)),
        )
        codes = [[number(board, holding) for holding in columns] for board in rows]
        return [*numbers], np.broadcast_to(codes, (len(boards), len(holdings)))


def _numbered(grids: Sequence[Ints]) -> tuple[Ints, list[list[int]]]:
    """Number the distinct combinations of some grids. Return each cell's, and each one's parts."""
    cells = np.zeros(np.broadcast_shapes(*(one.shape for one in grids)), np.int64)
    for grid in grids:
        cells = cells * (grid.max(initial=0) + 1) + grid
        if cells.max(initial=0) > 2**40:
            cells = np.unique(cells, return_inverse=True)[1].reshape(cells.shape)
    _, examples, numbers = np.unique(cells, return_index=True, return_inverse=True)
    places = np.unravel_index(examples, cells.shape)
    parts = [np.broadcast_to(grid, cells.shape)[places] for grid in grids]
    return numbers.ravel(), np.transpose(parts).tolist()


def _by_board(
    paths: Paths, boards: Ints, chances: Floats, held: Sequence[Ints]
) -> tuple[Floats, Floats]:
    """Return the ranges by board, holding and history; and by board, history and holding.

    Boards that have not fallen count as if they had.
    """
    shape = len(paths.histories), len(chances)
    weights = paths.chance[:, None] * paths.ranges[0][:, held[0]], paths.ranges[1][:, held[1]]
    if paths.node.under:
        first, second = (np.zeros((*shape, own.shape[1])) for own in weights)
        first[paths.history, paths.board], second[paths.history, paths.board] = weights
    else:
        first, second = (
            weights[0][:, None] * chances[:, None],
            weights[1][:, None].repeat(shape[1], axis=1),
        )
    return first[:, boards].transpose(1, 2, 0), second[:, boards].transpose(1, 0, 2)

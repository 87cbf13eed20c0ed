"""Following play from a position to the end of a question's span."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.questions.expressions.scope import Key
from oddsmith.analysis.secrets.asking import names
from oddsmith.analysis.secrets.asking.names import Reading, Source, Story, source_of
from oddsmith.analysis.secrets.asking.stories import Counts, Stories, Way, too_many_cases
from oddsmith.analysis.secrets.strategies import open_decisions
from oddsmith.analysis.secrets.words import Words
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.accuracy import TAIL
from oddsmith.solver.runtime.arrays import Flags
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.playing.paths import History, Paths, Policy, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.rules.moves import Tally, view_of
from oddsmith.solver.secrets.trees.nodes import Node

TURNS: Key = Source(names.EVENT, names.TURN), None
_MOST_STEPS, _MOST_AT_ONCE, _RAREST = 6_000_000, 3_000_000, TAIL * 1e-4
Read = dict[Key, Any]


class Span(NamedTuple):
    """A span ends with the game, after so many turns, or once a condition holds."""

    turns: float = math.inf
    until: Callable[[Read], Any] | None = None
    is_until_a_choice: bool = False
    """Whether it ends before any choice is made."""


class Play(NamedTuple):
    """This is how the seats play from a spot."""

    start: Spot
    paths: Paths | None
    """The way to it, within a stage."""
    first: Sequence[Policy]
    """By seat: how they play in that stage, or at the first decisions."""
    later: Sequence[Policy]
    chances: Callable[[], Any] | None = None
    """This gives each edge's chance, which is quicker than following a later stage."""


class NeedsPlay(Exception):
    """Something that a question reads comes only after a choice."""


class _At(NamedTuple):
    state: int
    counts: Counts
    gains: tuple[float, float]
    story: Any
    is_fresh: bool = False
    """Whether no choice has been made yet."""


class Following:
    """This pushes chance through the game, a move or a stage at a time."""

    def __init__(
        self, words: Words, reading: Reading, caps: Mapping[Key, float], play: Play, span: Span
    ) -> None:
        self._words, self._network, self._states = words, words.network, words.states
        self._reading, self._play, self._span, self._keys = reading, play, span, [*caps]
        self._of_the_turn = [key for key in caps if source_of(key).kind <= names.FITS]
        self._caps = {
            key: cap
            for key, cap in caps.items()
            if source_of(key).kind in (names.EVENT, names.ACTION)
        }
        if span.turns < math.inf:
            self._caps[TURNS] = max(span.turns, self._caps.get(TURNS, 0))
        self._keeps_gains = any(source_of(key).kind == names.RESULT for key in caps)
        self._count = functools.cache(self._counted)
        self._events = functools.cache(self._events_in)
        self._ways = functools.cache(self._ways_from)
        self._turns = functools.cache(self._turn_from)
        self.left_out = 0.0

    def _counted(self, choices: History) -> Counts:
        def count(source: Source, seat: int | None) -> int:
            own = (action for by, action in choices if seat in (None, by))
            return sum(map(source.name.__contains__, own)) if source.kind == names.ACTION else 0

        return tuple(count(source_of(key), key[1]) for key in self._caps)

    def _events_in(self, events: tuple[str, ...], seat: int) -> Counts:
        return tuple(
            events.count(source_of(key).name) * (key[1] in (None, seat)) for key in self._caps
        )

    def _added(self, *counts: Counts) -> Counts:
        return tuple(
            min(sum(own), cap) for cap, *own in zip(self._caps.values(), *counts, strict=True)
        )

    def outcomes(self) -> Iterator[tuple[Read, int, tuple[float, float], float]]:
        """Yield what is read at each end of the span, with its state, its gains and its chance."""
        start = self._play.start
        stories = Stories(self._reading, self._of_the_turn, self._count, lambda *_: False)
        story = stories.told(Story(), start.earlier, ((), ()), start.history_before)
        first = _At(start.state, self._count(()), (0, 0), story, True)
        for at, is_within, chance in self._pushed(first, self._is_done, is_whole=True):
            yield self._read(at, is_within), at.state, at.gains, chance

    def _pushed(
        self, first: _At, is_done: Callable[[_At], bool], is_whole: bool
    ) -> Iterator[tuple[_At, bool, float]]:
        """Yield each place where play is done, whether that is in a stage, and its chance."""
        live, steps = {first: 1.0}, 0
        while live:
            following = defaultdict[_At, float](float)
            for at, chance in live.items():
                is_plain = is_whole and not (self._span.until or isinstance(at.story, Story))
                if is_plain and self._states.begins_turn(at.state):
                    ways = [(way._replace(story=at.story), p) for way, p in self._turns(at.state)]
                else:
                    ways = self._next(at, is_whole and not steps)
                for way, share in ways:
                    after, steps = self._after(at, way), steps + 1
                    if way.state is None or is_done(after):
                        yield after, way.state is None, chance * share
                    else:
                        following[after] += chance * share
            if len(following) > _MOST_AT_ONCE:
                raise too_many_cases()
            report("Following play", steps)
            is_spent = steps > _MOST_STEPS or sum(following.values()) < _RAREST
            live = {at: p for at, p in following.items() if p > _RAREST**2 and not is_spent}
            self.left_out += math.fsum(p for at, p in following.items() if at not in live)

    def _turn_from(self, table: int) -> list[tuple[Way, float]]:
        """Return the ways of a whole later turn, which are the same whenever it comes."""
        found, first = defaultdict[Way, float](float), _At(table, self._count(()), (0, 0), ())
        for at, _, chance in self._pushed(first, lambda at: self._states.is_table(at.state), False):
            found[Way(at.state, Tally(at.gains), at.counts, ())] += chance
        return [*found.items()]

    def _next(self, at: _At, is_first: bool) -> list[tuple[Way, float]]:
        is_told = isinstance(at.story, Story)
        counts = at.counts if self._span.until else ()
        ways = self._ways(at.state, at.story if is_told else None, counts, at.is_fresh, is_first)
        return ways if is_told else [(way._replace(story=at.story), share) for way, share in ways]

    def _ways_from(
        self, state: int, story: Story | None, counts: Counts, is_fresh: bool, is_first: bool
    ) -> list[tuple[Way, float]]:
        network, play = self._network, self._play
        vertex, policies = network.vertex_of[state], play.first if is_fresh else play.later

        def stops(node: Node, more: Counts) -> bool:
            if self._span.is_until_a_choice:
                return bool(node.actions)
            return any(more) and self._holds(
                _At(state, self._added(counts or (0,) * len(more), more), (0, 0), ())
            )

        keys = [] if story is None else self._of_the_turn
        stories = Stories(self._reading, keys, self._count, stops)
        if not (stage := network.stages.get(vertex)):
            return [*self._moves(state, stories, story or Story(), policies)]
        has_actions = any(source_of(key).kind == names.ACTION for key in self._caps)
        if play.chances and not (
            keys or has_actions or (is_fresh and play.first is not play.later)
        ):
            shares = play.chances()[network.edges_after(stage)].tolist()
            return [
                (Way(*one, self._count(()), story), p)
                for one, p in zip(stage.exits, shares, strict=True)
                if p
            ]
        paths = play.paths if is_first and play.paths else starting(stage)
        ways = stories.ways(paths, policies, story or Story())
        return [(way, chance) for way, chance in ways.items() if chance]

    def _moves(
        self, state: int, stories: Stories, story: Story, policies: Sequence[Policy]
    ) -> Iterator[tuple[Way, float]]:
        states, pause = self._states, self._states.pauses[state]
        shares = pause.chances
        if pause.mover >= 0:
            if self._span.is_until_a_choice:
                raise NeedsPlay
            paths = open_decisions(self._network)[self._network.vertex_of[state]]
            shares = policies[pause.mover](paths).ravel().tolist()
        for move in np.flatnonzero(shares).tolist():
            view = view_of(pause, move, effect := states.effects[state][move])
            choice = () if view.action is None else ((pause.mover, view.action),)
            told = stories.told(story, view.public[1], (view.first, view.second), choice)
            yield (
                Way(states.targets[state][move], effect.tally, self._count(choice), told),
                shares[move],
            )

    def _after(self, at: _At, way: Way) -> _At:
        states, story = self._states, way.story
        state = at.state if way.state is None else way.state
        counts = self._added(
            at.counts, way.counts, self._events(way.tally.events, states.seat_at(at.state))
        )
        gains = at.gains
        if self._keeps_gains:
            more = [*self._network.results_of(way.tally), 0]
            gains = gains[0] + more[0], gains[1] + more[1]
        if isinstance(story, Story) and states.is_table(state) and way.state is not None:
            is_set_up = names.TURN not in way.tally.events and story == Story()
            story = story if is_set_up else self._values(story)
        is_fresh = at.is_fresh and self._network.movers[self._network.vertex_of[at.state]] == CHANCE
        return _At(state, counts, gains, story, is_fresh)

    def _values(self, story: Any) -> tuple[Any, ...]:
        if not isinstance(story, Story):
            return story
        return tuple(self._reading.value(key, story) for key in self._of_the_turn)

    def _is_done(self, at: _At) -> bool:
        if self._states.pauses[at.state].mover == NOBODY:
            return True
        if (
            self._span.turns < math.inf
            and at.counts[[*self._caps].index(TURNS)] >= self._span.turns
        ):
            return True
        return self._holds(at) or self.is_endless(at.state)

    def is_endless(self, state: int) -> bool:
        """Say whether play that has come to a table goes on for ever, and is not cut off before."""
        is_open = (
            self._span.turns == math.inf and self._play.chances and self._states.begins_turn(state)
        )
        return bool(is_open) and not self._can_end[self._network.vertex_of[state]]

    @functools.cached_property
    def _can_end(self) -> Flags:
        assert self._play.chances
        return self._network.can_end(self._play.chances())

    def _holds(self, at: _At) -> bool:
        return bool(self._span.until and self._span.until(self._read(at._replace(story=()), False)))

    def _read(self, at: _At, is_within: bool) -> Read:
        is_cut = is_within and self._span.is_until_a_choice and isinstance(at.story, Story)
        if is_cut and not all(self._reading.has_seen(key, at.story) for key in self._of_the_turn):
            raise NeedsPlay
        found = dict(zip(self._of_the_turn, self._values(at.story), strict=False))
        found |= zip(self._caps, at.counts, strict=True)
        for key in self._keys:
            (kind, name, _), seat = source_of(key), self._reading.seat_of(key)
            if kind == names.FIELD:
                value = self._states.fields_at(at.state)[name]
                found[key] = value[seat] if isinstance(value, list) else value
            elif kind == names.RESULT:
                found[key] = self._result(name, seat, at)
        return found

    def _result(self, name: str, seat: int, at: _At) -> Any:
        paid = self._states.payoffs.get(at.state)
        results = [gain + own for gain, own in zip(at.gains, paid or (0, 0), strict=False)]
        if name != names.WIN:
            return paid is not None if name == names.OVER else _plain(results[seat])
        if self._network.goal.is_share:
            is_whole = all(one in (0, 1) for own in self._states.payoffs.values() for one in own)
            return bool(results[seat]) if is_whole else _plain(results[seat])
        others = results[1 - seat] if self._states.players == 2 else 0
        return paid is not None and self._network.sign * (results[seat] - others) > 0


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number

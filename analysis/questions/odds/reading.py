"""What some expressions need to have counted in a span, and read at its end."""

import math
from collections.abc import Callable, Collection, Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from oddsmith.analysis.questions.expressions.growth import size
from oddsmith.analysis.questions.expressions.scope import Key, identifier
from oddsmith.analysis.questions.expressions.tabulating import Asked
from oddsmith.analysis.questions.expressions.values import Dice, Keyed, Named, Record
from oddsmith.analysis.questions.odds import names as kinds
from oddsmith.analysis.questions.odds.names import Count, Field, Names, Setting, is_for_points
from oddsmith.analysis.questions.situation import Draw, Situation, Start
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import best_other
from oddsmith.solver.engine.model.standing import has_standing, standings
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.language.rules.moves import END_OF_TURN, NOBODY
from oddsmith.solver.language.rules.words import (
    Entries,
    Word,
    attributes,
    meant,
    part_names,
    rising,
    shown,
)
from oddsmith.solver.play.spans.counting import (
    ACTION,
    ACTIONS,
    EVENT,
    GAINS,
    NEVER,
    PIPS,
    Counter,
    Span,
    Tally,
    in_points,
)
from oddsmith.solver.play.spans.outcomes import Outcome, Outcomes, Query, as_fraction
from oddsmith.solver.play.spans.walk import DICE, FIRST_SEAT, Walk, states_in
from oddsmith.solver.play.strategies.players import GO_FOR_IT
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.jit.numbering import Numbering

_PAID, _TURN_ENDS = "paid", Counter(EVENT, END_OF_TURN)
_Value = Callable[[Any, Sequence[int], Draw], Any]
"""From the parts that were read, the counts and the draw."""


class Reading:
    """A reading turns some expressions into what a span must count, and reads its endings."""

    def __init__(
        self, names: Names, asked: Asked, span: Span, situation: Situation, start: Start
    ) -> None:
        self._names, self._model, self._asked, self._span = names, names.model, asked, span
        self._situation, self._start = situation, start
        self._counters: dict[Counter, int] = {}
        """With their caps."""
        self._parts: list[Key] = []
        self._variables: set[Field] = set()
        self._values = {key: self._value(*key, cap) for key, cap in asked.caps.items()}

    @property
    def with_dice(self) -> bool:
        return (kinds.DICE, None) in self._parts or Counter(PIPS) in self._counters

    @property
    def is_by_draw(self) -> bool:
        return self.with_dice or any(isinstance(source, Setting) for source, _ in self._values)

    def query(self, verdict: Callable[[Outcome], Hashable], depth: int = 0) -> Query:
        counters = tuple(one._replace(cap=cap) for one, cap in self._counters.items())
        tally = Tally(self._span, counters, not self._parts, self._span.is_next_roll, depth)
        read = self._read if self._parts else None
        return Query(tally, read, verdict, self.with_dice, self._is_real, self._merit)

    def _merit(self, outcome: Outcome) -> float:
        """Return what is asked of an outcome: the first condition, or else the first number."""
        values = self.verdict(outcome, self._start.draws[0])
        if not isinstance(values, tuple):
            return 0
        own = next((one for one in values if isinstance(one, bool)), values[0])
        if not isinstance(own, Real):
            raise OddsmithError(f"{GO_FOR_IT} needs a chance or a number to go for: ask for one")
        return float(own)

    def verdict(self, outcome: Outcome, draw: Draw) -> Hashable:
        return self._asked.verdict(self._by_key(outcome, draw))

    def scale(self, found: Outcomes, draw: Draw) -> float:
        """Return the most that anything read can come to, on average, in what was left out."""
        counts, every = found.beyond()
        if all(one.kind == GAINS for one in self._counters):
            counts /= self._model.gain_scale
        nothing = (0,) * (1 + len(self._counters))
        read = (self._by_key((parts, nothing), draw).values() for parts in every)
        return counts + max((size(value) for values in read for value in values), default=0)

    def check(self) -> None:
        walk = Walk(self._model, self._start.state, self._span)
        (parts,), _ = self._read(walk, walk.opening())
        self._asked.check(
            self._by_key((parts, (0,) * (1 + len(self._counters))), self._start.draws[0])
        )

    def holds_in(self, states: Ints) -> Flags:
        """For a condition that counts nothing."""
        found, which = self._read(Walk(self._model, states[0], self._span), states)
        counts = (0,) * (1 + len(self._counters))
        verdicts = (self.verdict((parts, counts), self._start.draws[0]) for parts in found)
        return np.array([verdict == (True,) for verdict in verdicts])[which]

    def lapsed(self, outcome: Outcome) -> list[str]:
        """The variables that have no value there, or that of a later turn."""
        if not self._variables:
            return []
        is_later = self._count(_TURN_ENDS, 1)(*outcome, self._start.draws[0])
        found = zip(self._parts, outcome[0], strict=True)  # type: ignore[call-overload]
        return [
            key[0].name for key, n in found if key[0] in self._variables and (is_later or n is None)
        ]

    def _by_key(self, outcome: Outcome, draw: Draw) -> dict[Key, Any]:
        return {key: value(*outcome, draw) for key, value in self._values.items()}

    @property
    def _is_real(self) -> bool:
        model = self._model
        may_be_renamed = model.guide.canonical_actions != {} and hasattr(
            model.game.kind, "canonical"
        )
        counters = filter(None, [*self._counters, self._span.until])
        is_over = self._span == Span() and is_for_points(model)
        if self.with_dice or self._span.stops:
            return True
        return any(may_be_renamed and one.kind in (ACTION, ACTIONS) for one in counters) or any(
            isinstance(source, Field)
            or source == kinds.DICE
            or (source == kinds.POINTS and not is_over)
            for source, _ in self._parts
        )

    def _count(self, counter: Counter, cap: float = math.inf) -> _Value:
        self._counters[counter] = max(int(min(cap, NEVER)), self._counters.get(counter, 0))
        place = 1 + [*self._counters].index(counter)
        return lambda parts, counts, draw: counts[place]

    def _part(self, source: Hashable, seat: int | None = None) -> _Value:
        if (source, seat) not in self._parts:
            self._parts.append((source, seat))
        place = self._parts.index((source, seat))
        return lambda parts, counts, draw: parts[place]

    def _value(self, source: Hashable, seat: int | None, cap: float = math.inf) -> _Value:
        player = self._situation.player if seat is None else seat
        match source:
            case Count():
                return self._count(kinds.counter_of(source, seat), cap)
            case Setting(name):
                return lambda parts, counts, draw: draw.settings[name]
            case Field(name) if self._names.readables[name].adds_pips:
                before = self._names.readables[name].read(self._start.state) or 0
                return _applied(lambda pips: before + pips, self._count(Counter(PIPS)))
            case Field(name):
                own, blank = self._part(source, seat), self._names.readables[name].blank
                if blank is not None:
                    self._variables.add(source)
                    self._count(_TURN_ENDS, 1)
                return _applied(lambda value: blank if value is None else value, own)
            case kinds.DICE:
                return _relabelled(self._part(source))
            case kinds.WIN:
                return _applied(lambda share: share > 0, self._share(player))
            case kinds.SHARE:
                return self._share(player)
            case kinds.TIE:
                players = [*map(self._model.sides.index, range(self._model.seats))]
                return _applied(lambda *won: sum(map(bool, won)) > 1, *map(self._share, players))
            case kinds.MARGIN if has_standing(self._model):
                return self._part(source, self._model.side_of(player))
            case kinds.POINTS | kinds.MARGIN:
                return self._points(player)
            case kinds.TURN_SCORE:
                return self._turn_score()
        return self._part(source)

    def _points(self, seat: int) -> _Value:
        model, side = self._model, self._model.side_of(seat)
        gains = [self._count(Counter(GAINS, seat=side))] if model.has_gains else []
        return _applied(
            lambda points, *steps: points + in_points(model, sum(steps)),
            self._part(kinds.POINTS, side),
            *gains,
        )

    def _turn_score(self) -> _Value:
        model, state = self._model, self._start.state
        seat, before = int(state[SEAT]), 0
        if has_standing(model):
            before = int(standings(model, state[:, None])[model.side_of(seat), 0])
            before -= 0 if self._start.did else self._situation.position.earned
        return _applied(lambda points: points - before, self._points(seat))

    def _share(self, player: int) -> _Value:
        """Where the goal is not to win, the win goes to the most points."""
        model, side = self._model, self._model.side_of(player)
        if side >= model.seats:
            # A scripted opponent wins what the players do not.
            shares = map(self._share, map(model.sides.index, range(model.seats)))
            return _applied(lambda over, *won: over - sum(won), self._part(kinds.OVER), *shares)
        if model.goal.is_share:
            return self._part(_PAID, side)
        if model.seats == 1 or not is_for_points(model):
            return _applied(int, self._part(kinds.OVER))

        def share(is_over: bool, *points: Any) -> Fraction:
            return Fraction(is_over and points[side] == max(points), points.count(max(points)))

        players = map(model.sides.index, range(model.seats))
        return _applied(share, self._part(kinds.OVER), *map(self._points, players))

    def _read(self, walk: Walk, rows: Ints) -> tuple[Sequence[Hashable], Ints]:
        ends, columns, decoders = (
            _Ends(walk.model, rows),
            list[Ints]([np.zeros(len(rows), np.int32)]),
            [],
        )
        for source, seat in self._parts:
            own, decode = self._columns(walk, ends, source, seat)
            columns += own
            decoders.append(decode)
        which = (alike := Numbering(len(columns))).of(np.column_stack(columns))
        examples = np.zeros(alike.count, np.int64)
        examples[which] = np.arange(len(rows))
        found: dict[Hashable, int] = {}
        parts = (tuple(decode(row) for decode in decoders) for row in examples.tolist())
        numbers = np.array([found.setdefault(one, len(found)) for one in parts], np.int64)
        return [*found], numbers[which]

    def _columns(
        self, walk: Walk, ends: "_Ends", source: Hashable, seat: int | None
    ) -> tuple[list[Ints], Callable[[int], Any]]:
        """Numbers that tell a part's values apart, and its value in a row."""
        rows = ends.rows
        if isinstance(source, Field):
            own = self._names.readables[source.name]
            cells = [*own.cells]
            if seat is not None:
                cells = np.array_split(cells, own.seats)[seat].tolist()
            return [*rows[:, cells].T], lambda row: _plain(own.read(rows[row]), seat)
        if source == kinds.DICE:
            rolls = [*walk.dice]
            return [rows[:, DICE]], lambda row: rolls[rows[row, DICE]]
        distinct, which = np.unique(getattr(ends, str(source))(seat), return_inverse=True)
        values = [as_fraction(one) if isinstance(one, float) else one for one in distinct.tolist()]
        return [which], lambda row: values[which[row]]


class _Ends:
    """Each method reads the part of that name, in real seats."""

    def __init__(self, model: Model, rows: Ints) -> None:
        self._model, self.rows, self._states = model, rows, states_in(rows)

    @cached_property
    def _is_over(self) -> Flags:
        return self._model.expand(self._states, 0).movers == NOBODY

    @cached_property
    def _payoffs(self) -> Floats:
        found = np.zeros((len(self.rows), self._model.seats))
        found[self._is_over] = self._model.payoffs(self._states[self._is_over])
        return found.T

    @cached_property
    def _standings(self) -> Any:
        if has_standing(self._model):
            return standings(self._model, self._states.T)
        return 0 * self._payoffs

    def _place(self, side: int) -> Ints:
        first = self.rows[:, FIRST_SEAT]
        return np.where(first, (side - first) % self._model.seats, side)

    def _own(self, by_side: Any, side: int) -> Any:
        return by_side[self._place(side), np.arange(len(self.rows))]

    def over(self, _: None) -> Flags:
        return self._is_over

    def seat(self, _: None) -> Ints:
        on_turn = self._states[:, SEAT] + self.rows[:, FIRST_SEAT]
        return on_turn % self._model.seats_at_table + 1

    def paid(self, side: int) -> Floats:
        return self._own(self._payoffs, side)

    def points(self, side: int) -> Any:
        is_paid = is_for_points(self._model) and side < self._model.seats
        standing = self._own(self._standings, side)
        return np.where(self._is_over, self.paid(side), standing) if is_paid else standing

    def margin(self, side: int) -> Ints:
        return self._own(self._standings, side) - best_other(self._standings, self._place(side))


def _applied(function: Callable[..., Any], *parts: _Value) -> _Value:
    return lambda *outcome: function(*[part(*outcome) for part in parts])


def _relabelled(roll: _Value) -> _Value:
    def faces(parts: Any, counts: Sequence[int], draw: Draw) -> Dice:
        real = ((draw.faces_as or {}).get(face, face) for face in roll(parts, counts, draw))
        return Dice(sorted(map(_plain, real), key=rising))

    return faces


def _plain(value: Any, seat: int | None = None) -> Any:
    if seat is not None:
        return _plain(value[seat])
    if isinstance(own := meant(value), Real) and not isinstance(own, int):
        return as_fraction(float(own))
    if named := attributes(value):
        parts = {identifier(name): _plain(part) for name, part in named.items()}
        fields = (parts[identifier(name)] for name in part_names(own))
        record = Record(fields) if value.startswith("(") else Named(identifier(value))
        record.parts = parts
        return record
    if isinstance(value, Word) and isinstance(own, Collection):
        value = shown(own)
    if isinstance(value, Entries):
        return Keyed([(_plain(key), _plain(own)) for key, own in value])
    if isinstance(value, tuple):
        return (Dice if isinstance(value, Roll) else tuple)(map(_plain, value))
    return identifier(value) if isinstance(value, str) else value

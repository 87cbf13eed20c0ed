"""One run of a turn: along a known way to a pause, through one move, and on to the next pause."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from random import Random
from types import FrameType, FunctionType
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler.declared import CHOICE, DRAW, PAUSE, ROLL, SEAT, Declared
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.replayer.catalogue import WAY, Catalogue
from oddsmith.solver.language.replayer.freezing import (
    Freezer,
    Frozen,
    Met,
    Things,
    Unfreezable,
    has_steady_order,
)
from oddsmith.solver.language.replayer.guards import GUARD, TooDeep
from oddsmith.solver.language.replayer.scopes import NUMBER, VALUE, Scopes
from oddsmith.solver.language.replayer.stops import DEPTH, ENDING, OPENING, STARTING, Stops
from oddsmith.solver.language.replayer.surroundings import Surroundings
from oddsmith.solver.language.replayer.table import Table
from oddsmith.solver.language.replayer.twins import Twins
from oddsmith.solver.language.rules import playtest
from oddsmith.solver.language.rules.base import Answers, Rules, Seats, few
from oddsmith.solver.language.rules.dice import Die, Roll, most_at_once, outcomes_of, parts_of
from oddsmith.solver.language.rules.moves import MOST_SEATS
from oddsmith.solver.language.rules.words import option_name, rising, shown
from oddsmith.solver.language.tracebacks import site_of
from oddsmith.solver.runtime.errors import GameFault

State = Sequence[int]
"""Its cells, which end with the last variable that it holds."""
Move = int | Roll | Random
"""The place of an option or an outcome; or the dice themselves; or what picks one at random."""
_KINDS: dict[Any, str] = {
    Rules.roll: ROLL,
    Rules.draw: DRAW,
    Rules.choose: CHOICE,
    Rules.keep: CHOICE,
    Rules.showdown: DRAW,
}
_DRIVERS = {id(one.__code__) for one in (playtest.set_up, playtest.take_turn)}
_OURS = {Rules.roll.__code__.co_filename, __file__}
_DEEPEST = 500
_BOLDNESS = 0.4
"""How often a random choice is simply the last option, so that games get somewhere."""


class Way(NamedTuple):
    """This is how to get to a pause from the start of a turn."""

    start: State
    steps: tuple[tuple[State | None, Move], ...]
    """At each pause on the way: any other state to put in its place, and the move."""
    end: State


class Asked(NamedTuple):
    """These are the moves that there are at a pause."""

    by: int | None
    """None for chance."""
    options: Sequence[Any]
    weights: Sequence[int] | None = None
    dice: tuple[Die, int] | None = None
    is_keeping: bool = False
    seen_by: Seats | None = None
    """Who sees the move; None for everyone."""
    is_one_die: bool = False
    score: Callable[..., Any] | None = None
    """At a showdown, this decides between the options."""

    def is_secret_among(self, players: int) -> bool:
        """Say whether some player does not see what decides the move."""
        if self.seen_by is None:
            return self.score is not None
        return not {*range(players)} <= {*self.seen_by}


class _Paused(BaseException):
    pass


class Run(Answers):
    """This answers the rolls and choices of rewritten rules, and stops them at the next pause."""

    iter, next, end = iter, next, object()

    def __init__(self, game: Declared, around: Surroundings, lessons: Lessons) -> None:
        super().__init__()
        self._game, self._merges, self._has_recursion = game, lessons.merges, lessons.has_recursion
        self.freezer = Freezer(around.objects)
        self.catalogue, self.twins = Catalogue(self.freezer), Twins(around.functions, self)
        self.table = Table(game, self.freezer, self.catalogue, lessons, self)
        self.stops = Stops(game, self.catalogue, [*self.twins.texts])
        names = inspect.signature(game.method("turn").value).parameters  # type: ignore[union-attr]
        self._scopes = Scopes(self.twins, self.freezer, self.catalogue, (*names, "")[0])
        self.rules = self.table.rules
        self._ways: dict[int | tuple[int, ...], Way] = {}
        """By the stop; or by the state, where it is not merged."""
        self._steps: list[tuple[State | None, Move]] = []
        """Those that are left, the last first."""
        self._from: State = ()
        self._is_entered = False
        """Whether the pause that is coming has been announced."""
        self._paused: State | None = None
        self.asked = Asked(None, [None])
        self.taken: Move = 0
        self.shown: list[tuple[Seats | None, Any, Frozen]] = []
        """What the move has shown: to whom, as a player reads it, and as it can be compared."""
        self.as_a_move_begins: Callable[[], None] | None = None
        self.has_sorted = False
        """Whether the rules have gone through a set to which CPython gives no lasting order."""

    def after(self, state: State, move: Move) -> State | None:
        """Make a move, and return the next state. It is None if the move must be some dice.

        Then `asked`, `taken`, `events` and `gains` say what happened.
        """
        GUARD.moves += 1
        if state[PAUSE] in (STARTING, OPENING):
            way, steps, self.asked = Way(state, (), state), [], Asked(None, [None])
        elif found := self._ways.get(state[PAUSE]) or self._ways.get((*state,)):
            way, steps = found, [*found.steps, (None if (*state,) == found.end else state, move)]
        else:
            raise GameFault("play cannot get here with these values: give another position")
        self._steps, self._from, self._is_entered, self._paused = steps[::-1], state, False, None
        self._begin_move()
        self.table.lay(way.start)
        try:
            if way.start[PAUSE] == OPENING:
                playtest.set_up(self.rules, self._game.seats, self.twins.of)
            is_over = way.start[PAUSE] == STARTING and playtest.take_turn(
                self.rules, self._game.seats, self.twins.of
            )
            if self._steps:
                raise GameFault(_UNSTEADY)
            if self._paused is None:
                return self.between_turns(ENDING if is_over else STARTING)
        except _Paused as paused:
            if paused.args:
                raise paused.args[0].with_traceback(paused.__traceback__) from None
        if end := self._paused:
            key = end[PAUSE] if self.stops.shapes[end[PAUSE]].is_merged else (*end,)
            if key not in self._ways:
                taken = [(steps[-1][0], self.taken)] if steps else []
                self._ways[key] = Way(way.start, (*steps[:-1], *taken), (*end,))
        return end or None

    def between_turns(self, stop: int) -> State:
        """Return the state with the rules' table as it stands, and no variables."""
        return [0, 0, 0, 0, self.rules.seat, stop, *self.table.frozen()[0]]

    def _begin_move(self) -> None:
        self.events, self.gains, self.shown = [], [0] * MOST_SEATS, []
        if self.as_a_move_begins:
            self.as_a_move_begins()

    def in_order(self, items: Any) -> Any:
        """Sort a set whose order would change from one run of Python to the next."""
        is_unsteady = type(items) in (set, frozenset) and not has_steady_order(items)
        self.has_sorted |= is_unsteady and len(items) > 1
        return sorted(items, key=rising) if is_unsteady else items

    def enter(self, callee: Any) -> Any:
        """Return what to call in another's place. A roll or a choice pauses here already.

        So its arguments are worked out after the pause, and a state need not hold them.
        """
        function = getattr(callee, "__func__", callee)
        if type(function) is not FunctionType or function not in _KINDS:
            return self.twins.of(callee)
        if not self._is_entered:
            self._arrive(_KINDS[function], is_announced=True)
        return callee

    def _arrive(self, kind: str, is_announced: bool) -> None:
        if self._paused is not None:
            # The rules have caught the end of the run.
            raise _Paused
        if not self._steps:
            try:
                self._paused = self._state_here(kind, is_announced)
            # This must get past any `except` in the rules.
            except Exception as error:
                raise _Paused(error) from None
            raise _Paused
        if state := self._steps[-1][0]:
            self._put(state)
        if len(self._steps) == 1:
            self._begin_move()
        self._is_entered = True

    def _frames(self) -> tuple[list[FrameType], int]:
        """Return the designer's frames, the outermost first, and the line that called that."""
        frames, frame = [], sys._getframe(3)
        while id(frame.f_code) not in _DRIVERS:
            if frame.f_code.co_filename not in _OURS:
                frames.append(frame)
            frame = frame.f_back  # type: ignore[assignment]
        return frames[::-1], frame.f_lineno - frame.f_code.co_firstlineno

    def _state_here(self, kind: str, is_announced: bool) -> State:
        (frames, phase), is_merged = self._frames(), is_announced and self._merges
        table, met = self.table.frozen()
        while True:
            try:
                own = met.for_variables() if self.table.is_touched else Met(self.rules)
                places, entries, values = self._scopes.read(frames, self.rules.seat, own, is_merged)
                break
            except Unfreezable:
                is_merged = False
        if depth := len(places) - len({place[:2] for place in places}):
            self._allow_recursion(depth, frames[-1])
        if self._has_recursion:
            entries, values = [(0, DEPTH, NUMBER), *entries], [depth, *values]
        if not is_merged:
            entries.append((0, WAY, VALUE))
            values.append(self._way_here())
        stop, cells = self.stops.cells_of((kind, phase, (*places,), (*entries,), is_merged), values)
        return [0, 0, 0, 0, self.rules.seat, stop, *table, *cells]

    def _allow_recursion(self, depth: int, frame: FrameType) -> None:
        if not self._has_recursion:
            raise Learned(has_recursion=True)
        if depth > _DEEPEST:
            raise TooDeep(
                f"{site_of(frame.f_code.co_filename, frame.f_lineno)}: {frame.f_code.co_name} has "
                f"called itself {_DEEPEST} times over: let it end, or write it as a while loop"
            )

    def _way_here(self) -> Frozen:
        """A pause that is not merged is known by the state and the move that it follows."""
        state = self._from
        taken: Any = self.taken
        is_first = state[PAUSE] in (STARTING, OPENING)
        name = option_name(
            taken if isinstance(taken, Roll) else self.asked.options[0 if is_first else taken]
        )
        earlier = (
            ()
            if self.stops.shapes[state[PAUSE]].is_merged
            else self.catalogue.values[state[-2]][2:]
        )
        facts = repr((self.stops.meaning(state), None if is_first else taken, name))
        return (
            WAY,
            hashlib.sha256(facts.encode()).hexdigest()[:24],
            *earlier,
            *([] if is_first else [name]),
        )

    def _put(self, state: State) -> None:
        """Make a paused turn be another state of the same shape."""
        self.table.lay(state)
        things, shape = Things([self.rules]), self.stops.shapes[state[PAUSE]]
        things.of_the_table = self.table.things
        frames = [*map(sys._getframe, range(2 + len(shape.places), 2, -1))]
        self._scopes.write(
            frames, shape.entries, iter(state[self._game.end :]), state[SEAT], things
        )

    def _take(self, kind: str) -> tuple[Move, bool]:
        """Return the move at the pause that has come, and whether it is the last."""
        if not self._is_entered:
            self._arrive(kind, is_announced=False)
        self._is_entered = False
        return self._steps.pop()[1], not self._steps

    def pick(self, options: Sequence[Any], by: int | None, weights: Any = None) -> Any:
        return self._pick(Asked(by, options, weights, seen_by=self.seen_by))

    def keep(self, dice: Iterable[Any], by: int) -> Roll:
        return self._pick(Asked(by, few(parts_of(dice)), is_keeping=True, seen_by=self.seen_by))

    def showdown(self, score: Callable[..., Any]) -> int | None:
        return self._pick(Asked(None, [0, None, 1], [1, 1, 1], score=score))

    def show(self, value: Any, to: Seats | None) -> None:
        self.shown.append((to, shown(value), self.identity(value)))

    def identity(self, value: Any) -> Frozen:
        """Return a value that a player sees, in a form that is equal only for equal values."""
        try:
            return self.freezer.frozen(value, Met(self.rules))
        except Unfreezable:
            raise GameFault("this cannot be shown to a player: make it a tuple") from None

    def _pick(self, asked: Asked) -> Any:
        place, is_last = self._take(DRAW if asked.by is None else CHOICE)
        if is_last:
            if isinstance(place, Random):
                is_bold = asked.by is not None and place.random() < _BOLDNESS
                count = len(asked.options)
                place = count - 1 if is_bold else place.choices(range(count), asked.weights)[0]
            self.asked, self.taken = asked, place
            if asked.by is not None and asked.by not in range(self._game.players):
                raise GameFault(
                    f"{asked.by} is no player's seat: they count from 0 to "
                    f"{self._game.players - 1}; use % self.players"
                )
        if not (isinstance(place, int) and place < len(asked.options)):
            raise GameFault(_UNSTEADY)
        return asked.options[place]

    def throw(self, die: Die, count: int) -> Roll:
        dice, is_last = self._take(ROLL)
        if not is_last or type(dice) is Roll:
            self.taken = dice if is_last else self.taken
            return dice  # type: ignore[return-value]
        self.asked = Asked(None, (), None, (die, count), False, self.seen_by, self.is_one_die)
        if isinstance(dice, Random):
            self.taken = Roll(dice.choices(die.faces, k=count))
        elif count <= most_at_once(die):
            self.taken = outcomes_of(die, count)[0][0]
        else:
            self._paused = ()
            raise _Paused
        return self.taken


_UNSTEADY = (
    "the rules do something else each time that they are run: leave chance to self.roll, and keep "
    "all that changes in fields"
)

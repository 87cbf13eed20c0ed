"""The moves of a replayed game, in the form in which the engines take them."""

import contextlib
import hashlib
import math
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler.declared import FORCED, PAUSE, SEAT, TABLE, Declared
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.machine.program import TOO_MANY_GAINS
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.language.replayer.catalogue import WAY
from oddsmith.solver.language.replayer.freezing import Met, Things
from oddsmith.solver.language.replayer.run import Asked, Move, Run, State
from oddsmith.solver.language.replayer.scopes import VALUE
from oddsmith.solver.language.replayer.stops import ENDING, OPENING, ROLLED, Shape
from oddsmith.solver.language.replayer.surroundings import Surroundings
from oddsmith.solver.language.replayer.table import Table
from oddsmith.solver.language.rules.base import NO_GAINS, Answers
from oddsmith.solver.language.rules.dice import Roll, keep_name, most_at_once, outcomes_of
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    FIRST_FRACTION,
    MOST_EVENTS,
    MOST_FRACTIONS,
    MOST_SEATS,
    MOST_WAYS,
    NOBODY,
    SAME_ROLL,
)
from oddsmith.solver.language.rules.playtest import payoff_of
from oddsmith.solver.language.rules.words import option_names, scalar
from oddsmith.solver.runtime.errors import GameFault

MOST_ACTIONS = 4096
"""The labels from here on are for dice to keep, of which there may be as many."""
_MORE_EVENTS = Shape(FORCED, entries=((0, WAY, VALUE),), is_merged=False)
_MOST_REMEMBERED = 500_000


class Listed(NamedTuple):
    """These are the moves of one state."""

    decider: int
    """A player, CHANCE or NOBODY."""
    rows: list[list[int]]


class _NoMoves(Answers):
    def pick(self, *_: Any, **__: Any) -> Any:
        raise GameFault("this is no part of a turn, so it cannot roll or choose: do that in turn")

    throw = pick


class Replayer:
    """This lists the moves of a state by running the rules once for each. Call it within GUARD."""

    def __init__(
        self, game: Declared, around: Surroundings, lessons: Lessons, actions: Sequence[str]
    ) -> None:
        self.game, self.around, self.lessons = game, around, lessons
        self.run = Run(game, around, lessons)
        self.stops, self.catalogue = self.run.stops, self.run.catalogue
        self.actions, self.keeps, self.fractions = [*actions], list[str](), list[float]()
        self._labels = {(name, False): label for label, name in enumerate(actions)}
        self._rolls: dict[tuple[int, Roll], int] = {}
        self._waiting: dict[int, tuple[State, list[str]]] = {}
        """By the catalogue's number for it: the rest of a move that has an event twice."""
        self._whole_rolls: dict[tuple[Any, Roll], list[int]] = {}
        self._at_any_table: dict[tuple[Any, ...], tuple[Asked, list[int], list[int]]] = {}
        """The moves that did not look at the table, and so go the same way at any other."""
        self._named: dict[tuple[Any, ...], list[int]] = {}
        self._spare = Table(game, self.run.freezer, self.catalogue, lessons, _NO_MOVES)
        self.trying: int | None = None
        """The label of the move that is being made."""
        self.moves = 0
        """How many have been made."""

    def opening(self, stop: int) -> State:
        """Return the state before `setup`, or else before the first turn."""
        self.run.table.lay_the_first()
        return self.run.between_turns(stop)

    def listed(self, state: State) -> Listed:
        """Return all the moves of a state."""
        self.trying = None
        shape = self.stops.shapes[state[PAUSE]]
        if state[PAUSE] == ENDING:
            return Listed(NOBODY, [])
        if shape == _MORE_EVENTS:
            return Listed(CHANCE, [self._row(state, *self._waiting[state[-2]], 0)])
        if shape.entries[-1:] == ((0, ROLLED, VALUE),):
            return Listed(CHANCE, self._batch(state, shape))
        first = self._first(state, 0)
        if (asked := self.run.asked).dice:
            return Listed(CHANCE, self._thrown(state, state, Roll(), first))
        labels, rows = self._labels_of(state, asked), [first]
        for place, self.trying in enumerate(labels):
            rows += [self._made(state, place)] if place else []
            rows[-1][:2] = self.trying, asked.weights[place] if asked.weights else 1
        if asked.weights and sum(asked.weights) > MOST_WAYS:
            raise GameFault("a bag holds up to four million: scale its counts down")
        return Listed(CHANCE if asked.by is None else int(asked.by), rows)

    def sampled(self, state: State, chance: Random) -> Listed:
        """Return one move of a state, picked at random."""
        self.trying = None
        if state[PAUSE] == ENDING or self.stops.shapes[state[PAUSE]] == _MORE_EVENTS:
            return self.listed(state)
        row, asked, taken = self._first(state, chance), self.run.asked, self.run.taken
        if asked.dice:
            self._roll_label(state[PAUSE], Roll(taken[: most_at_once(asked.dice[0])]))  # type: ignore[index]
        else:
            row[0] = self._labels_of(state, asked)[taken if asked.options[1:] else 0]  # type: ignore[index]
        return Listed(CHANCE if asked.by is None else int(asked.by), [row])

    def _first(self, state: State, move: Move) -> list[int]:
        """Make the move that shows what is asked. A fault may come before that, or after."""
        self.run.asked = before = Asked(None, [None])
        try:
            return self._made(state, move)
        except Exception:
            if (asked := self.run.asked) is not before and state[PAUSE] > OPENING:
                taken: Any = self.run.taken
                with contextlib.suppress(Exception):
                    own = (
                        self._roll_label(state[PAUSE], taken)
                        if asked.dice
                        else self._labels_of(state, asked)[taken]
                    )
                    self.trying = own
            raise

    def _made(self, state: State, move: Move) -> list[int]:
        """Return the row for a move, or an empty one if the move must be some dice."""
        self.moves += 1
        run, end, key = (
            self.run,
            self.game.end,
            (move, state[SEAT], state[PAUSE], *state[self.game.end :]),
        )
        if found := self._at_any_table.get(key):
            run.asked, head, variables = found
            return [*head, *state[TABLE:end], *variables]
        after = run.after(state, move)
        if run.asked.is_secret_among(self.game.players):
            raise GameFault("a secret is hard to find here: write seen_by= or secret= in the call")
        if after is None:
            return []
        if after[PAUSE] > ENDING:
            self._note_changes(state, after)
        row = self._row(state, after, run.events, self._gain() if any(run.gains) else 0)
        if not (run.table.is_touched or isinstance(move, Random)) and self._is_merged(state, row):
            if len(self._at_any_table) > _MOST_REMEMBERED:
                self._at_any_table.clear()
            self._at_any_table[key] = run.asked, row[:TABLE], row[end:]
        return row

    def _is_merged(self, state: State, row: list[int]) -> bool:
        return self.stops.shapes[state[PAUSE]].is_merged and self.stops.shapes[row[PAUSE]].is_merged

    def _note_changes(self, state: State, after: State) -> None:
        source, target = self.stops.stops[state[PAUSE]], self.stops.stops[after[PAUSE]]
        if state[TABLE : self.game.end] != after[TABLE : self.game.end]:
            target.changed |= self.run.table.changed(state, after)
        if source.changed:
            target.changed |= source.changed

    def _row(self, state: State, after: State, events: list[str], gain: int) -> list[int]:
        """A move has each event only once, so a second time begins another move."""
        mask = 0
        for place, name in enumerate(events):
            if name not in self.game.events:
                if len(self.game.events) == MOST_EVENTS:
                    raise GameFault(
                        f"a game has up to {MOST_EVENTS - 1} events: let some share a name"
                    )
                raise Learned(events=(*self.lessons.events, name))
            if mask & (bit := 1 << self.game.events.index(name)):
                facts = repr((self.stops.meaning(after), events[place:])).encode()
                stop, cells = self.stops.cells_of(
                    _MORE_EVENTS, [(WAY, hashlib.sha256(facts).hexdigest())]
                )
                self._waiting[cells[0]] = after, events[place:]
                after = [0, 0, 0, 0, state[SEAT], stop, *after[TABLE : self.game.end], *cells]
                break
            mask |= bit
        return [0, 1, mask, gain, *after[SEAT:]]

    def _gain(self) -> int:
        gains = self.run.gains
        if not self.game.has_gains:
            raise GameFault(f"{next(self.around.lines_with('gain'))}: {NO_GAINS}")
        # A gain in `over` is for the seat that would go next.
        seat, *others = (one for one, points in enumerate(gains) if points)
        if others or seat >= self.game.players:
            raise GameFault(
                "a gain is for the player on turn: call gain only in that player's turn"
            )
        if not math.isfinite(points := gains[seat]):
            raise GameFault(f"a gain cannot be {points}: give a finite number")
        if points != int(points) or abs(points) >= FIRST_FRACTION:
            if not self.lessons.has_fractions:
                raise Learned(has_fractions=True)
            if float(points) not in self.fractions:
                self.fractions.append(float(points))
            if (
                points := FIRST_FRACTION + self.fractions.index(float(points))
            ) >= FIRST_FRACTION + MOST_FRACTIONS:
                raise GameFault(TOO_MANY_GAINS)
        return int(points) * MOST_SEATS + self.game.sides[seat]

    def _labels_of(self, state: State, asked: Asked) -> list[int]:
        if state[PAUSE] <= OPENING:
            return [0]
        try:
            key = state[PAUSE], *asked.options, *map(type, asked.options)
            return self._named.get(key) or self._named.setdefault(
                key, self._new_labels(state, asked)
            )
        # An option may be a list.
        except TypeError:
            return self._new_labels(state, asked)

    def _new_labels(self, state: State, asked: Asked) -> list[int]:
        if asked.by is None:
            return [self._roll_label(state[PAUSE], Roll([one])) for one in asked.options]
        stop = self.stops.stops[state[PAUSE]]
        names = (
            [*map(keep_name, asked.options)] if asked.is_keeping else option_names(asked.options)
        )
        labels = [self.label_of(name, asked.is_keeping) for name in names]
        stop.has_others = asked.is_keeping
        if not (asked.is_keeping or {*labels} <= {*stop.labels}):
            stop.labels = tuple(dict.fromkeys([*stop.labels, *labels]))
        return labels

    def label_of(self, name: str, is_keeping: bool = False) -> int:
        """Return the label of an action, which is added if it is new."""
        if (name, is_keeping) not in self._labels:
            if len(known := self.keeps if is_keeping else self.actions) == MOST_ACTIONS:
                raise GameFault(
                    f"a game has up to {MOST_ACTIONS:,} different options: choose in two steps"
                )
            self._labels[name, is_keeping] = len(known) + MOST_ACTIONS * is_keeping
            known.append(name)
        return self._labels[name, is_keeping]

    def _roll_label(self, stop: int, dice: Roll) -> int:
        if (label := self._rolls.get((stop, dice))) is None:
            own = self.stops.stops[stop]
            label = self._rolls[stop, dice] = len(own.rolls)
            own.rolls += (tuple(map(scalar, dice)),)
        return label

    def _thrown(
        self, state: State, base: State, earlier: Roll, first: list[int]
    ) -> list[list[int]]:
        """List a batch of the roll at a `base` state. Only the last batch runs the rules."""
        die, count = self.run.asked.dice  # type: ignore[misc]
        size, rows = min(count - len(earlier), most_at_once(die)), list[list[int]]()
        for dice, ways in outcomes_of(die, size):
            self.trying = self._roll_label(state[PAUSE], dice)
            if size == count:
                row = self._made(state, dice) if rows else first
            elif len(dice := earlier + dice) == count:
                row = self._whole_roll(base, dice)
            else:
                shape = self.stops.shapes[base[PAUSE]]
                shape = shape._replace(entries=(*shape.entries, (0, ROLLED, VALUE)))
                so_far = self.run.freezer.frozen(dice, Met(self))
                stop, cells = self.stops.cells_of(shape, [*self.stops.values_in(base), so_far])
                row = [0, 1, 0, 0, base[SEAT], stop, *base[TABLE : self.game.end], *cells]
            rows.append([self.trying, ways, row[2] | bool(earlier) << SAME_ROLL, *row[3:]])
        return rows

    def _batch(self, state: State, shape: Shape) -> list[list[int]]:
        base = [*state[:-2]]
        base[PAUSE] = self.stops.number_of(shape._replace(entries=shape.entries[:-1]))
        self._made(base, 0)
        return self._thrown(state, base, self.catalogue.thawed(state[-2], Things()), [])

    def _whole_roll(self, base: State, dice: Roll) -> list[int]:
        """Many pairs of batches come to the same dice."""
        if (key := ((*base,), dice)) not in self._whole_rolls:
            if len(self._whole_rolls) > _MOST_REMEMBERED:
                self._whole_rolls.clear()
            self._whole_rolls[key] = self._made(base, dice)
        return self._whole_rolls[key]

    def slots(self) -> dict[str, tuple[Variable, ...]]:
        """Describe the cells of each field that is not plain, for each seat if it has several."""
        return {
            name: tuple(
                self.catalogue.variable(name.lower(), name, (*cells,), True)
                for cells in self.game.cells_of(name).reshape(-1, 2).tolist()
            )
            for name in self.game.forms
        }

    def rules_at(self, state: State) -> Any:
        """Return a new instance of the rules, with the table of a state."""
        table = Table(self.game, self.run.freezer, self.catalogue, self.lessons, _NO_MOVES)
        table.lay(state)
        table.things()
        return table.rules

    def payoff(self, state: State, side: int) -> float:
        """Return what a side gets if the game ends with the table of a state."""
        self.trying = None
        self._spare.lay(state)
        return payoff_of(self._spare.rules, self.game.teams[side])

    def canonical(self, state: State) -> Sequence[int]:
        """Return the cells of a state's table once the rules' `canonical` has changed it."""
        self.trying = None
        self._spare.lay(state)
        self._spare.rules.canonical()
        return self._spare.frozen()[0]


_NO_MOVES = _NoMoves()

"""Reading the states of a game with secrets from its rules, by replaying them."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from oddsmith.solver.language.compiler.declared import PAUSE, Declared
from oddsmith.solver.language.machine.lessons import Lessons
from oddsmith.solver.language.replayer.building import require_a_result
from oddsmith.solver.language.replayer.callbacks import fault_of
from oddsmith.solver.language.replayer.guards import RanOn
from oddsmith.solver.language.replayer.replayer import Replayer
from oddsmith.solver.language.replayer.run import Asked, Move
from oddsmith.solver.language.replayer.stops import ENDING, OPENING, STARTING
from oddsmith.solver.language.replayer.surroundings import Surroundings
from oddsmith.solver.language.rules.base import NO_GAINS, Rules, Seats, has_method
from oddsmith.solver.language.rules.dice import Die, Roll, keep_name, ways_of, weighted_rolls
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.words import option_names, shown
from oddsmith.solver.runtime.errors import GameFault, TooLarge
from oddsmith.solver.secrets.rules.moves import NO_EFFECT, SHOWN, Effect, Pause, Sight, Tally
from oddsmith.solver.secrets.rules.naming import name_at
from oddsmith.solver.secrets.rules.shortcuts import Cells, Shortcuts

_MOST_ROLLS = 100_000


class Reader:
    """A reader lists each state's moves when they are first wanted. Call it within GUARD."""

    def __init__(self, rules: Rules, events: Sequence[str], lessons: Lessons) -> None:
        self.around = Surroundings(rules)
        self.around.require_steady()
        fields = Declared(rules, events, (), {}).fields
        loose = [name for name, field in fields.items() if not field.is_plain]
        self.declared = Declared(rules, events, (), dict.fromkeys([*loose, *lessons.loose], 2))
        require_a_result(self.declared, self.around)
        self.replayer = Replayer(self.declared, self.around, lessons, [])
        self._run = self.replayer.run
        self._shortcuts = Shortcuts(self._run, self.declared.end, self._told)
        self._pauses: dict[Any, Pause] = {}
        self._effects: dict[Effect, Effect] = {NO_EFFECT: NO_EFFECT}
        self.cells: list[Cells] = []
        """By state."""
        self._numbers: dict[Cells, int] = {}
        self.listed: dict[int, tuple[Pause, list[int], list[Effect]]] = {}
        """By state: its pause, and each move's target and effect."""
        self.moves = 0

    def opening(self) -> int:
        """Return the state before `setup`, or else before the first turn."""
        stop = OPENING if has_method(self.declared.rules, "setup") else STARTING
        return self.number_of((*self.replayer.opening(stop),))

    def number_of(self, cells: Cells) -> int:
        """Return the number of a state, which is added if it is new."""
        if (number := self._numbers.setdefault(cells, len(self.cells))) == len(self.cells):
            self.cells.append(cells)
        return number

    def known(self, cells: Cells) -> int | None:
        """Return the number of a state, if it has been met."""
        return self._numbers.get(cells)

    def moves_of(self, state: int) -> tuple[Pause, list[int], list[Effect]]:
        """Return a state's pause, and each move's target and effect."""
        if state not in self.listed:
            self.listed[state] = self.explained(self._list, state)
            self.moves += len(self.listed[state][1])
        return self.listed[state]

    def payoffs(self, state: int) -> list[float]:
        """Return what each player gets at the end of a game."""
        players = range(self.declared.players)
        return self.explained(lambda own: [self.replayer.payoff(own, n) for n in players], state)

    def explained(self, work: Callable[[Cells], Any], state: int) -> Any:
        """Do some work on a state's cells. An error in the rules is raised with its line."""
        try:
            return work(self.cells[state])
        except (Exception, SystemExit, RanOn) as error:
            if not (fault := fault_of(error, self.replayer, self.cells[state])):
                raise
            raise GameFault(f"{fault[0]}: {fault[1]}") from None

    def _list(self, cells: Cells) -> tuple[Pause, list[int], list[Effect]]:
        if cells[PAUSE] == ENDING:
            return Pause(ENDING, self._run.stops.stops[ENDING].site, NOBODY, ways=()), [], []
        first, (pause, moves, effect) = self._shortcuts.after(cells, 0)
        targets, effects = ([self.number_of(first)], [effect]) if first else ([], [])
        for move in moves[len(targets) :]:
            after, (_, _, effect) = self._shortcuts.after(cells, move)
            assert after
            targets.append(self.number_of(after))
            effects.append(effect)
        return pause, targets, effects

    def _told(self, cells: Cells, move: Move) -> tuple[Any, Sequence[Move], Effect]:
        """Say what a move did; and at a state's first, what is asked and which moves there are."""
        if move != 0:
            return None, (), self._effect()
        asked = self._run.asked
        options = [*map(self._run.identity, asked.options)]
        key = cells[PAUSE], *options, *(asked.weights or ()), *asked[3:-1], asked.by
        key += (_same_function(asked.score),)
        if not (pause := self._pauses.get(key)):
            pause = self._pauses[key] = self._pause(cells[PAUSE], asked, options)
        moves = _rolls(*asked.dice)[0] if asked.dice else range(len(asked.options))
        return pause, moves, self._effect()

    def _effect(self) -> Effect:
        run = self._run
        if not (run.events or run.shown or any(run.gains)):
            return NO_EFFECT
        if any(run.gains) and not self.declared.has_gains:
            raise GameFault(f"{next(self.around.lines_with('gain'))}: {NO_GAINS}")
        if any(run.gains[self.declared.players :]) or not math.isfinite(sum(run.gains)):
            raise GameFault("a gain is a finite number, for a player on turn: mend this line")
        tally = Tally((run.gains[0], run.gains[1]), tuple(sorted(run.events)))
        sights = ((self._watchers(to), Sight(SHOWN, *value)) for to, *value in run.shown)
        effect = Effect(tally, (*sights,))
        return self._effects.setdefault(effect, effect)

    def _watchers(self, seats: Seats | None) -> Seats | None:
        """Return the players among some seats, or None if they are all."""
        own = tuple(seat for seat in seats or () if seat < self.declared.players)
        return None if seats is None or len(own) == self.declared.players else own

    def _pause(self, stop: int, asked: Asked, identities: Sequence[Any]) -> Pause:
        shape, site = self._run.stops.shapes[stop], self._run.stops.stops[stop].site
        if stop <= OPENING:
            return Pause(stop, site, CHANCE)
        name = name_at(shape.places, [*self._run.twins.texts.values()])
        if name in ("seat", "history", "decider", *map(str.lower, self.declared.fields)):
            name = f"new_{name}"
        at = functools.partial(Pause, shape[:3], site, seen_by=self._watchers(asked.seen_by))
        if asked.score:
            return at(
                CHANCE, ways=(1, 1, 1), score=asked.score, scoring=_same_function(asked.score)
            )
        if asked.dice:
            rolls, ways = _rolls(*asked.dice)
            values = [roll[0] for roll in rolls] if asked.is_one_die else rolls
            sights = tuple(Sight(name or "roll", shown(one), one) for one in values)
            return at(CHANCE, sights=sights, ways=ways, verb="roll", values=values)
        own = [*zip(map(shown, asked.options), identities, strict=True)]
        if asked.by is None:
            sights = tuple(Sight(name or "draw", *one) for one in own)
            return at(CHANCE, sights=sights, ways=asked.weights or (), verb="draw")
        names = (
            [*map(keep_name, asked.options)] if asked.is_keeping else option_names(asked.options)
        )
        sights = tuple(Sight(name or "choice", *one, n) for one, n in zip(own, names, strict=True))
        return at(int(asked.by), sights=sights, actions=(*names,))


@functools.lru_cache(maxsize=64)
def _rolls(die: Die, count: int) -> tuple[list[Roll], list[int]]:
    if (kinds := math.comb(count + len(ways_of(die)) - 1, count)) > _MOST_ROLLS:
        raise TooLarge(
            f"{count} of {die} can fall in {kinds:,} ways, and a game with secrets may have "
            f"{_MOST_ROLLS:,}: roll fewer"
        )
    rolls = weighted_rolls(count, ways_of(die))
    return [*map(Roll, rolls)], [*rolls.values()]


def _same_function(score: Any) -> Any:
    """Return what is equal for two of the rules' functions that score alike."""
    if isinstance(score, functools.partial):
        return _same_function(score.func), repr((score.args, score.keywords))
    if isinstance(score, FunctionType) and not score.__closure__:
        return score.__code__, repr(score.__defaults__)
    if score is None or inspect.isbuiltin(score):
        return score
    raise GameFault(
        "a showdown's score must depend on the dice alone: give a plain function, and pass it "
        "any setting with functools.partial"
    )

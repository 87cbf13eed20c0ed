"""Going through the rules of a game with secrets, once it is clear that they can be solved."""

import dataclasses
import weakref
from collections.abc import Callable
from typing import TypeVar

from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.replayer.guards import GUARD
from oddsmith.solver.language.replayer.stops import OPENING, STARTING
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.errors import GameFault, TooLarge
from oddsmith.solver.runtime.memory import shortfall, uncollected
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.rules.moves import Pause
from oddsmith.solver.secrets.rules.reading import Reader
from oddsmith.solver.secrets.rules.shortcuts import Cells
from oddsmith.solver.secrets.rules.sizing import SMALLER, size_up
from oddsmith.solver.secrets.rules.states import States

Found = TypeVar("Found")
MOST_MOVES, MOST_TABLES = 30_000_000, 20_000
_MOVES_TO_A_SECRET, _TABLES_TO_SIZE_UP = 20_000, 8
_BYTES_PER_MOVE, _LOOK_EVERY = 150, 1024
_verdicts = weakref.WeakKeyDictionary[DiceGame, dict[str, bool]]()
_readers = weakref.WeakKeyDictionary[DiceGame, dict[str, Reader]]()
"""By their settings: those that have met a secret, and can go on from there."""


def meets_a_secret(game: DiceGame, settings: Values) -> bool:
    """Say whether play can come to a secret."""
    if (key := spelled(settings)) not in (known := _verdicts.setdefault(game, {})):
        setups = game.setups(settings)
        known[key] = any(_read(game, one.settings, _meets_a_secret) for one in setups)
    return known[key]


def is_secret(pause: Pause) -> bool:
    """Say whether some player does not see what decides a move."""
    return pause.seen_by is not None or pause.score is not None


def _meets_a_secret(reader: Reader) -> bool:
    """A game too large to go through is taken to have one, since its rules speak of them."""
    waiting = [reader.opening()]
    while waiting and reader.moves < _MOVES_TO_A_SECRET:
        if (state := waiting.pop()) not in reader.listed:
            pause, targets, _ = reader.moves_of(state)
            if is_secret(pause):
                return True
            waiting += targets
    return bool(waiting)


def _read(game: DiceGame, settings: Values, work: Callable[[Reader], Found]) -> Found:
    """Work with a reader, and start again whenever the rules turn out to need more of it."""
    lessons, readers = Lessons(), _readers.setdefault(game, {})
    while True:
        reader = readers.pop(spelled(settings), None)
        reader = reader or Reader(game.configured(settings), [*game.guide.events], lessons)
        try:
            with GUARD, uncollected():
                opened = GUARD.files_opened
                found = work(reader)
                if GUARD.files_opened > opened or reader.around.names & {"environ", "getenv"}:
                    game.note_outside_reads()
            reader.around.require_unchanged()
            readers |= {spelled(settings): reader} if found is True else {}
            return found
        except Learned as learned:
            lessons = dataclasses.replace(lessons, **learned.lessons)


def states_of(
    game: DiceGame,
    settings: Values,
    more: Callable[[Reader], Cells] | None = None,
    is_opening: bool = False,
) -> States:
    """List the states that play can come to: from the opening, and from one `more` table.

    If that `is_opening`, it takes the place of the usual one.
    """
    rules = game.configured(settings)
    if rules.players > 2:
        raise GameFault(
            f"{game.name} has secrets and {rules.players} players, but such a game can be solved "
            "only for one, or for two opponents: play it with two"
        )
    if is_opening:
        _readers.get(game, {}).pop(spelled(settings), None)
    return _read(game, settings, lambda reader: _explored(game.name, reader, more, is_opening))


def _explored(
    name: str, reader: Reader, more: Callable[[Reader], Cells] | None, is_opening: bool
) -> States:
    if len(reader.declared.teams) < reader.declared.players:
        raise GameFault(
            f"{name} has secrets between partners, but such a game can be solved only for one "
            "player, or for two opponents: leave out the teams or the secrets"
        )
    state, tables = 0, 0
    if not is_opening:
        reader.opening()
    if more:
        reader.number_of(more(reader))
    while state < len(reader.cells):
        if reader.cells[state][PAUSE] in (STARTING, OPENING):
            if (tables := tables + 1) <= _TABLES_TO_SIZE_UP:
                size_up(name, reader, state)
            _require_few_tables(name, tables)
        reader.moves_of(state)
        if (state := state + 1) % _LOOK_EVERY == 0:
            report("Reading the rules", reader.moves)
            _require_few_moves(name, reader.moves)
    pauses, targets, effects = zip(*map(reader.listed.get, range(state)), strict=True)
    ends = (state for state, pause in enumerate(pauses) if pause.mover == NOBODY)
    for stop in range(len(reader.replayer.stops.stops)):
        reader.replayer.stops.describe(stop)
    return States(reader, pauses, targets, effects, {end: reader.payoffs(end) for end in ends})


def _require_few_tables(name: str, tables: int) -> None:
    if tables > MOST_TABLES:
        raise TooLarge(
            f"{name} has over {MOST_TABLES:,} tables between turns, which is the limit with "
            "secrets: keep only what later play needs in its fields, and give each a limit"
        )


def _require_few_moves(name: str, moves: int) -> None:
    if moves > MOST_MOVES or shortfall(moves * _BYTES_PER_MOVE):
        raise TooLarge(f"{name} has over {moves:,} moves, which is too many: {SMALLER}")

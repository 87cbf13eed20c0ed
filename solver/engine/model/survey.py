"""Seeded games, which show how large a game's numbers get, and roughly how many states it has."""

import math
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.positions import cells_of, name_of
from oddsmith.solver.engine.model.successors import Canonicalise, Step, copy_state, draw
from oddsmith.solver.language.compiler.declared import PAUSE, SEAT
from oddsmith.solver.language.rules.moves import CHANCE, COUNT, FIRST_FIELD, NOBODY, blank_moves
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.streams import streams_for

_GAMES, _FEWEST_GAMES, _MOVES, _WORK = 256, 8, 2000, 500_000
"""The work is counted in moves listed."""
_LONGEST, _MOST_TABLES, _TURNS_TO_COUNT, _LARGEST_TURN = 100_000, 40_000, 6, 20_000
_SHORTER = 5
HOW_TO_END = "let each turn end, and over() come true"
WORTH_KNOWING = 10_000_000
"""A smaller estimate is too rough to be of any use."""


class Survey(NamedTuple):
    """This is what some seeded games showed, with a row for each game."""

    lows: Ints
    highs: Ints
    ended: Flags
    lasts: Ints
    tables: Ints
    """At the starts of turns, in canonical form."""
    steps: Ints
    """For each number, what divides all its values: points often go in fifties."""


def survey(model: Any, games: int = _GAMES, moves: int = _MOVES, work: int = _WORK) -> Survey:
    """Play seeded games at random, and note how large each number of a state gets."""
    if replay := model.program.replay:
        # A replayer makes just the moves that are played, and those far more slowly.
        replay.chance.seed(0)
        moves, work = moves // _SHORTER, work // model.slowness
    opening = model.opening()
    rows = (np.tile(opening, (games, 1)) for _ in range(3))
    found = Survey(
        next(rows),
        next(rows),
        np.zeros(games, np.bool_),
        next(rows),
        np.zeros((_MOST_TABLES, model.width), np.int32),
        np.abs(opening).astype(np.int64),
    )
    with np.errstate(over="ignore"), model.explaining():
        played, tables = _play.call(
            model.step,
            model.canonicalise,
            model.running.for_random_games,
            found,
            streams_for(0, np.arange(games)),
            blank_moves(model.width),
            moves,
            work,
        )
    columns: Any = found[:4]
    lows, highs, ended, lasts = (column[:played] for column in columns)
    return Survey(lows, highs, ended, lasts, found.tables[:tables].copy(), found.steps)


@Kernel
def _play(
    step: Step,
    canonicalise: Canonicalise,
    rules: Ints,
    found: Survey,
    streams: Ints,
    moves: Ints,
    most_moves: int,
    work: int,
) -> tuple[int, int]:
    """Choices are random, but in every fourth game mostly the boldest."""
    rules, width = borrowed(rules, len(rules)), found.lasts.shape[1]
    states, moves = borrowed(found.lasts, width), borrowed(moves, width)
    tables = 0
    for game in range(len(states)):
        if work <= 0 and game >= _FEWEST_GAMES:
            return game, tables
        state = states[game]
        for number in range(most_moves):
            moves[COUNT] = 0
            mover = step(rules, state, moves)
            if mover == NOBODY:
                found.ended[game] = True
                break
            work -= moves[COUNT]
            is_bold = mover != CHANCE and game % 4 == 3 and number % 61 > 1
            copy_state(moves[moves[COUNT] if is_bold else draw(moves, streams[game])], state)
            canonicalise(rules, state)
            for slot in range(FIRST_FIELD, width):
                found.lows[game, slot] = min(found.lows[game, slot], state[slot])
                found.highs[game, slot] = max(found.highs[game, slot], state[slot])
                if found.steps[slot] != 1:
                    found.steps[slot] = math.gcd(found.steps[slot], np.int64(state[slot]))
            if state[PAUSE] == 0 and tables < len(found.tables):
                copy_state(state, found.tables[tables])
                tables += 1
    return len(states), tables


def extremes(model: Any, found: Survey) -> Ints:
    """Return each number's least and most in games that ended, if any did."""
    if not found.ended.any():
        found = survey(model, _FEWEST_GAMES, _LONGEST)
        _require_an_end(model, found)
    some = found.ended | ~found.ended.any()
    return np.array([found.lows[some].min(axis=0), found.highs[some].max(axis=0)], np.int64)


def _require_an_end(model: Any, found: Survey) -> None:
    """A game that is only long has few states, and the solver will tell whether it can end."""
    if found.ended.any():
        return
    sizes = [
        np.maximum(one.highs, -one.lows).max(axis=0)
        for one in (survey(model, _FEWEST_GAMES, _LONGEST // 10), found)
    ]
    for index in np.flatnonzero((sizes[1] > 2 * sizes[0]) & (sizes[1] > 100))[:1]:
        state = found.lasts[np.abs(found.lasts[:, index]).argmax()]
        raise GameFault(
            f"{model.game.name} never ended in {_LONGEST:,} moves of random play, while "
            f"{name_of(model, index, state)} grew to {sizes[1][index]:,}: {HOW_TO_END}"
        )


class Estimate(NamedTuple):
    """This is roughly how large a game is. What is not known is 0."""

    states: float = 0
    moves_per_state: float = 0
    states_a_turn: float = 0
    """This counts the states of one turn in which the table has not changed yet."""


def estimate(model: Any, found: Survey) -> Estimate:
    """Estimate how many states there are, erring on the low side.

    That is the tables times the states of a turn that leave the table as it is. The tables are
    counted by Chao's estimator, from how many came up once and twice.
    """
    if len(found.tables) == 0:
        return Estimate()
    starts = found.tables[:: len(found.tables) // _TURNS_TO_COUNT + 1]
    per_turn, moves = np.mean([_in_a_turn(model, one) for one in starts], axis=0)
    if per_turn * _tables(found) > WORTH_KNOWING / 10:
        found = survey(model, 16 * _GAMES, work=20 * _WORK if model.slowness == 1 else 2 * _WORK)
    tables = max(_tables(found), _in_a_long_race(model, found))
    return Estimate(float(per_turn * tables), float(moves / per_turn), float(per_turn))


def _in_a_long_race(model: Any, found: Survey) -> float:
    """Return how many tables there are by the seats' scores alone, if the games were all cut short.

    Random players stay close together, so that their games show few of these.
    """
    if found.ended.any():
        return 0
    ranges = 1.0 + np.ptp(model.extremes, axis=0) // found.steps.clip(1)
    scores = (
        name
        for name, field in model.declared.fields.items()
        if field.start.shape == (model.seats,) and field.is_per_seat
    )
    return max((ranges[cells_of(model, name)].prod() for name in scores), default=0)


def sharing(model: Any) -> float:
    """Estimate how many tables there are for each that differs in more than its outer numbers."""
    found = model.surveyed
    inner = found.tables.copy()
    for seat, cells in enumerate(model.program.outer):
        inner[np.ix_(inner[:, SEAT] == seat, np.array(cells, np.int64))] = 0
    return _tables(found) / max(1, _tables(found._replace(tables=inner)))


def _tables(found: Survey) -> float:
    counts = np.unique(_names(found.tables), return_counts=True)[1]
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    return len(counts) + once * (once - 1) / (2 * twice + 2)


def _names(states: Ints) -> Any:
    rows = np.ascontiguousarray(states[:, FIRST_FIELD:])
    return rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()


def _in_a_turn(model: Any, start: Ints) -> tuple[int, int]:
    """States and moves."""
    table = [SEAT, *range(PAUSE + 1, model.declared.end)]
    seen, states, moves = _names(start[None]), start[None], 0
    for _ in range(200):
        moves += len(after := model.expand(states).after)
        after = after[
            (after[:, table] == start[table]).all(axis=1)
            & (np.abs(after) <= model.reach).all(axis=1)
        ]
        names, rows = np.unique(_names(after), return_index=True)
        is_new = ~np.isin(names, seen)
        seen, states = np.concatenate([seen, names[is_new]]), after[rows[is_new]]
        if len(states) == 0 or len(seen) * model.slowness > _LARGEST_TURN:
            break
    return len(seen), moves

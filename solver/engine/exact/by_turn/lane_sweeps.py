"""Bellman backups on a turn's graph, for a block of its copies at once in vector instructions.

A sweep gives upper bounds; lower ones are those of the negated game. Every node gets a little more
than rounding can take away. So once no feedback table rises, T(U) < U holds strictly. That proves
the bounds, and also that play ends, whatever is chosen among the options that were maximised over:
in a part that play never left, the least value could not fall.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.acceleration import (
    History,
    adopt_guess,
    improve,
    note_guess,
    note_residual,
)
from oddsmith.solver.engine.exact.bounds import ROUNDOFF
from oddsmith.solver.engine.exact.by_turn.blocks import Plan
from oddsmith.solver.engine.exact.options import TIE
from oddsmith.solver.engine.generator.turns.exits import Copies
from oddsmith.solver.engine.generator.turns.shapes import Shapes, exits_of, slots_of
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.mixtures import MIXED
from oddsmith.solver.engine.graph.runs import END, IS_CYCLIC, START
from oddsmith.solver.engine.graph.scheduling import RUN, WorkQueue, end_run, show_progress, take_run
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import Lanes, Width, filled, if_above, read_as, write
from oddsmith.solver.runtime.progress import STOP

BARRED = 1e30
"""The size of the value of an exit that play cannot take."""
_SETTLED, _ACCELERATED, _MOST_SWEEPS = -1, 60, 300
_FREELY, _MIXING = 1, 2


class Game(NamedTuple):
    """This is a game as a sweep takes it, with the rewards signed for that.

    A *column* is a seat that has a value.
    """

    shapes: Shapes
    chance: Floats
    reward: Floats
    """Both by the kind of an edge inside a turn."""
    is_plain: Flags
    """By node: whether none of its edges has a reward."""
    most_gained: Floats
    copies: Copies
    target: Ints
    kind: Ints
    exit_column: Ints
    exit_reward: Floats
    """Both by the kind of an exit, and by column."""


class Task(NamedTuple):
    """A task says what one sweep bounds, and how finely."""

    width: Width
    lanes: int
    """The copies in a full block."""
    preference: Floats
    """For each mover, 1 where it wants a number of a row to be large, and -1 where small. With no
    rows, each seat has a vector of its own and picks by that, and nothing is bounded."""
    is_one_signed: bool
    """Whether no sum has terms of both signs, so that its rounding is in proportion to it."""
    slack: float
    plausible: tuple[float, float]
    guide: Floats
    """If it has rows: the values by which to choose. The worst of the options that come within
    `leeway` of the best by those is then taken."""
    leeway: float


class LineUp(NamedTuple):
    """Strategies that the movers keep to, except where those leave them FREE."""

    choices: tuple[Ints, Ints]
    """Each player's, by node."""
    first: Ints
    """By copy: the number of its node in slot 0."""
    player: Ints
    """By mover and column."""
    penalty: Floats
    """By kind and mover, for each lane: minus infinity if it is banned there, and else 0."""
    picks: Any = None
    """Room for the choices of a run: by slot, block after block, and by lane."""
    ways: Any = None
    """Likewise by slot: whether some lane picks _FREELY, and whether some is _MIXING."""
    mixtures: Any = None
    chances: Any = None
    """Room for those of one decision: by option, and by lane."""


class Scratch(NamedTuple):
    """These are the arrays that one thread sweeps in."""

    rows: Floats
    guide_rows: Floats
    """Both by slot."""
    steps: Ints
    histories: History
    """Both by lane."""


@Kernel
def sweep_runs(
    game: Game,
    plan: Plan,
    task: Task,
    values: Floats,
    scratch: Scratch,
    line_up: LineUp | None,
    queue: WorkQueue,
    place: Floats,
    pulse: Ints,
) -> bool:
    """Sweep runs of copies until they settle, and return False on giving up.

    `values` are by table and column.
    """
    while take_run(queue, place):
        number = int(place[RUN])
        run, spans = queue.runs[number], plan.first_feedback[plan.first_system[number] :]
        systems = (plan.first_system[number + 1] - plan.first_system[number]) * run[IS_CYCLIC]
        scratch.steps[:] = 0
        if line_up is not None:
            _line_up(game, plan, task, line_up, run)
        for sweeps in range(_MOST_SWEEPS + 1):
            if pulse[STOP] or sweeps == _MOST_SWEEPS:
                return bool(pulse[STOP])
            for lane in range(systems):
                note_guess(
                    _history(scratch, lane), plan.feedback[spans[lane] : spans[lane + 1]], values
                )
            done = 0
            for block in range(run[START], run[END]):
                done += _sweep(game, plan, task, values, scratch, line_up, run, block, done)
            unsettled = 0
            for lane in range(systems):
                if scratch.steps[lane] != _SETTLED:
                    steps = scratch.steps[lane] * (sweeps < _ACCELERATED)
                    history, feedback = (
                        _history(scratch, lane),
                        plan.feedback[spans[lane] : spans[lane + 1]],
                    )
                    scratch.steps[lane] = _steer(task, history, feedback, values, steps)
                    unsettled += scratch.steps[lane] != _SETTLED
            if unsettled == 0:
                break
        show_progress(run, 1, pulse)
        end_run(queue, place)
    return True


@helper
def _history(scratch: Scratch, lane: int) -> History:
    guess, residual, turns, moves, products, system = scratch.histories
    return History(
        guess[lane], residual[lane], turns[lane], moves[lane], products[lane], system[lane]
    )


@helper
def _steer(task: Task, history: History, feedback: Ints, values: Floats, steps: int) -> int:
    size, slack = len(feedback) * values.shape[1], task.slack
    for entry in range(size):
        slack = max(slack, 64 * ROUNDOFF * abs(history.guess[entry]))
    if note_residual(history, 1.0, slack, feedback, values) == 0:
        return _SETTLED
    improve(history, size, steps)
    return steps + 1 if adopt_guess(history, task.plausible, feedback, values) else 0


@helper
def _line_up(game: Game, plan: Plan, task: Task, line_up: LineUp, run: Ints) -> None:
    shapes, row = game.shapes, 0
    for block in range(run[START], run[END]):
        members = plan.copy[plan.first_copy[block] : plan.first_copy[block + 1]]
        graph = game.copies.graph[members[0]]
        slot = exits_of(shapes, graph)
        row += slot
        for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
            mover = shapes.links.mover[node]
            if mover != CHANCE:
                ways = 0
                for column, player in enumerate(line_up.player[mover]):
                    own = line_up.choices[1] if player else line_up.choices[0]
                    for lane, copy in enumerate(members):
                        pick = own[line_up.first[copy] + slot]
                        line_up.picks[row, column * task.lanes + lane] = pick
                        ways |= _FREELY * (pick == FREE) | _MIXING * (pick <= MIXED)
                line_up.ways[row] = ways
            slot, row = slot + 1, row + 1


@helper
def _sweep(
    game: Game,
    plan: Plan,
    task: Task,
    values: Floats,
    scratch: Scratch,
    line_up: LineUp | None,
    run: Ints,
    block: int,
    slots_before: int,
) -> int:
    """Returns how many slots it has."""
    start, stop = plan.first_copy[block], plan.first_copy[block + 1]
    members, copies = plan.copy[start:stop], game.copies
    graph, is_guided = copies.graph[members[0]], len(task.guide) > 0
    for is_last in range(1 - is_guided, 2):
        rows = scratch.rows if is_last else scratch.guide_rows
        gather(game, task, values if is_last else task.guide, members, rows)
        if len(task.preference):
            guide = scratch.guide_rows[: len(rows) * (is_guided and is_last)]
            is_relative = task.is_one_signed and not run[IS_CYCLIC]
            bound(game, task, graph, rows, guide, is_relative, line_up, slots_before)
        else:
            _pick(game, task, graph, rows, values.shape[1])
    for lane, copy in enumerate(members):
        if scratch.steps[plan.lane[start + lane]] != _SETTLED:
            for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
                slot = game.shapes.root_slot[copies.root[member]]
                for column in range(values.shape[1]):
                    value = scratch.rows[slot, column * task.lanes + lane]
                    values[copies.table[member], column] = value
    return slots_of(game.shapes, graph)


@helper
def gather(game: Game, task: Task, values: Floats, members: Ints, rows: Floats) -> None:
    """Load the values of the tables that a block's exits lead to."""
    for lane, copy in enumerate(members):
        first, stop = game.copies.first_exit[copy], game.copies.first_exit[copy + 1]
        for column in range(values.shape[1]):
            place = column * task.lanes + lane
            for slot in range(stop - first):
                exit = first + slot
                kind = game.kind[exit]
                there = values[game.target[exit], game.exit_column[kind, column]]
                rows[slot, place] = there + game.exit_reward[kind, column]


@helper
def bound(
    game: Game,
    task: Task,
    graph: int,
    rows: Floats,
    guide: Floats,
    is_relative: bool,
    line_up: LineUp | None,
    slots_before: int,
) -> None:
    """Back the values of a block's exits up through its graph."""
    shapes, links, width = game.shapes, game.shapes.links, task.width
    slot = exits_of(shapes, graph)
    largest = filled(width, 1.0)
    for exit in range(0 if is_relative else slot):
        size = _size(read_as(width, rows, exit, 0))
        largest = _larger(largest, if_above(size, BARRED / 2, 0.0, size))
    largest = largest + game.most_gained[graph]
    for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
        begin, end, roundings = links.first[node], links.first[node + 1], 4.0
        if links.mover[node] == CHANCE:
            value, roundings = _average(game, width, rows, node, 0), 6.0 + (end - begin)
        elif line_up is not None:
            value = _followed(game, task, line_up, rows, node, slots_before + slot)
            roundings += 2.0 + (end - begin)
        elif len(guide):
            value, most = filled(width, -math.inf), read_as(width, guide, slot, 0) + task.leeway
            for edge in range(begin, end):
                own = beyond(game, width, rows, edge, 0)
                value = _larger(
                    value, if_above(beyond(game, width, guide, edge, 0), most, value, own)
                )
        else:
            sign = read_as(width, task.preference, links.mover[node], 0)
            value = filled(width, -math.inf)
            if game.is_plain[node]:
                for edge in range(begin, end):
                    value = _larger(sign * read_as(width, rows, links.target[edge], 0), value)
            else:
                for edge in range(begin, end):
                    value = _larger(sign * beyond(game, width, rows, edge, 0), value)
            value = sign * value
        write(
            rows,
            slot,
            0,
            value + (_size(value) if is_relative else largest) * (roundings * ROUNDOFF),
        )
        slot += 1


@helper
def _followed(game: Game, task: Task, line_up: LineUp, rows: Floats, node: int, row: int) -> Lanes:
    """A mover who may take none of the options picks one at random."""
    links, width = game.shapes.links, task.width
    begin, end, mover = links.first[node], links.first[node + 1], links.mover[node]
    ways, value = line_up.ways[row], filled(width, 0.0)
    pick = value + read_as(width, line_up.picks, row, 0)
    named, place = value, -0.5
    for edge in range(begin, end):
        own = beyond(game, width, rows, edge, 0)
        value, named, place = value + own, if_above(pick, place, own, named), place + 1
    value = if_above(pick, -0.5, named, value * (1 / np.float64(end - begin)))
    if ways & _FREELY:
        sign, best = read_as(width, task.preference, mover, 0), filled(width, -math.inf)
        for edge in range(begin, end):
            penalty = read_as(width, line_up.penalty, links.kind[edge], mover)
            best = _larger(best, sign * beyond(game, width, rows, edge, 0) + penalty)
        freely = if_above(best, -math.inf, sign * best, value)
        value = if_above(pick, FREE + 0.5, value, if_above(pick, FREE - 0.5, freely, value))
    if ways & _MIXING:
        value = if_above(pick, MIXED + 0.5, value, _mixed(game, task, line_up, rows, node, row))
    return value


@helper
def _mixed(game: Game, task: Task, line_up: LineUp, rows: Floats, node: int, row: int) -> Lanes:
    """The lanes whose pick is no mixture get values that are not to be used."""
    links, width = game.shapes.links, task.width
    begin, end = np.int64(links.first[node]), np.int64(links.first[node + 1])
    for lane in range(len(width)):
        start = MIXED - line_up.picks[row, lane]
        for place in range(end - begin if start >= 0 else 0):
            line_up.chances[place, lane] = line_up.mixtures[start + place]
    value = filled(width, 0.0)
    for edge in range(begin, end):
        chance = read_as(width, line_up.chances, int(edge - begin), 0)
        value = value + chance * beyond(game, width, rows, edge, 0)
    return value


@helper
def _pick(game: Game, task: Task, graph: int, rows: Floats, seats: int) -> None:
    """Each mover takes the first of the options that are best for itself."""
    shapes, links, width = game.shapes, game.shapes.links, task.width
    slot = exits_of(shapes, graph)
    for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
        begin, end, mover = links.first[node], links.first[node + 1], links.mover[node]
        best = filled(width, -math.inf)
        for edge in range(begin, begin if mover == CHANCE else end):
            best = _larger(best, beyond(game, width, rows, edge, mover))
        for seat in range(seats):
            if mover == CHANCE:
                value = _average(game, width, rows, node, seat)
            else:
                value = best
                for edge in range(np.int64(end) - 1, np.int64(begin) - 1, -1):
                    merit = beyond(game, width, rows, edge, mover)
                    value = if_above(
                        best - TIE, merit, value, beyond(game, width, rows, edge, seat)
                    )
            write(rows, slot, seat, value)
        slot += 1


@helper
def _average(game: Game, width: Width, rows: Floats, node: int, place: int) -> Lanes:
    links, value, gained = game.shapes.links, filled(width, 0.0), 0.0
    begin, end = links.first[node], links.first[node + 1]
    for edge in range(begin, end):
        chance = game.chance[links.kind[edge]]
        value = value + chance * read_as(width, rows, links.target[edge], place)
    for edge in range(begin, begin if game.is_plain[node] else end):
        gained += game.chance[links.kind[edge]] * game.reward[links.kind[edge], place]
    return value + gained


@helper
def beyond(game: Game, width: Width, rows: Floats, edge: int, place: int) -> Lanes:
    """Return the value of taking an edge: that of its target, plus its reward."""
    links = game.shapes.links
    return read_as(width, rows, links.target[edge], place) + game.reward[links.kind[edge], place]


@helper
def _larger(one: Lanes, other: Lanes) -> Lanes:
    return if_above(one, other, one, other)


@helper
def _size(lanes: Lanes) -> Lanes:
    return _larger(lanes, 0.0 - lanes)

"""Kernels that work out values and best choices within turns, from the values at the tables."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.by_turn.blocks import Plan
from oddsmith.solver.engine.exact.by_turn.lane_sweeps import beyond, bound, gather
from oddsmith.solver.engine.exact.by_turn.sweeper import Side
from oddsmith.solver.engine.generator.turns.shapes import exits_of
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import filled, if_above, read_as, write
from oddsmith.solver.runtime.progress import STOP


class Rivals(NamedTuple):
    """What the mover wants to be large, and what that takes from the `total`, both from above.

    Two opponents have one sweep for both, with a column each.
    """

    own: Side
    other: Side
    total: float
    rows: Floats
    other_rows: Floats


class Block(NamedTuple):
    """The copies that were swept last, or -1; and their rows."""

    members: Ints
    rows: Floats


@Kernel
def read_slots(side: Side, block: Block, copies: Ints, slots: Ints, found: Floats) -> None:
    """Read the values of some slots. It is quickest if the `copies` are in order."""
    members, lane = block.members, 0
    for row, copy in enumerate(copies):
        if members[lane] != copy:
            lane = 0
            for other in range(len(members)):
                lane = other if members[other] == copy else lane
            if members[lane] != copy:
                count = _next_members(side.game.copies.graph, copies[row:], members)
                _sweep(side, members[:count], block.rows)
        for column in range(found.shape[1]):
            found[row, column] = block.rows[slots[row], column * len(members) + lane]


@helper
def _next_members(graph_of: Ints, wanted: Ints, members: Ints) -> int:
    """Those that are wanted next, and then those that follow them, as long as the graph is one."""
    members[:], members[0], count, row = -1, wanted[0], 1, 0
    while count < len(members):
        while row < len(wanted) and wanted[row] == members[count - 1]:
            row += 1
        copy = wanted[row] if row < len(wanted) else members[count - 1] + 1
        if copy == len(graph_of) or graph_of[copy] != graph_of[members[0]]:
            break
        members[count] = copy
        count += 1
    return count


@Kernel
def choose(
    rivals: Rivals, plan: Plan, blocks: Ints, first: Ints, choice: Ints, pulse: Ints
) -> None:
    """Pick at each node of some blocks the first option that cannot be told from the best."""
    for block in blocks:
        members = plan.copy[plan.first_copy[block] : plan.first_copy[block + 1]]
        if not pulse[STOP]:
            for is_other in range(3 - rivals.own.values.shape[1]):
                side = rivals.other if is_other else rivals.own
                _sweep(side, members, rivals.other_rows if is_other else rivals.rows)
            _note_choices(rivals, members, first, choice)


@helper
def _note_choices(rivals: Rivals, members: Ints, first: Ints, choice: Ints) -> None:
    game, task, rows, spare = rivals.own.game, rivals.own.task, rivals.rows, rivals.other_rows
    shapes, links, width = game.shapes, game.shapes.links, task.width
    graph, column = game.copies.graph[members[0]], len(width) - task.lanes
    for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
        slot, mover = exits_of(shapes, graph) + node - shapes.first_node[graph], links.mover[node]
        own = mover * column
        if mover != CHANCE:
            for lane in range(column):
                spare[slot, own + lane] = rows[slot, column - own + lane]
            least, place = rivals.total - read_as(width, spare, slot, 0), filled(width, 0.0)
            begin, end = np.int64(links.first[node]), np.int64(links.first[node + 1])
            for edge in range(end - 1, begin - 1, -1):
                place = if_above(
                    least, beyond(game, width, rows, edge, 0), place, float(edge - begin)
                )
            write(spare, slot, 0, place)
        for lane, copy in enumerate(members):
            pick = FREE if mover == CHANCE else spare[slot, own + lane]
            choice[first[copy] + slot] = pick


@helper
def _sweep(side: Side, members: Ints, rows: Floats) -> None:
    game, task, values = side
    gather(game, task, values, members, rows)
    bound(game, task, game.copies.graph[members[0]], rows, rows[:0], False, None, 0)

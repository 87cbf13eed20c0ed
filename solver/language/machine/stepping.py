"""The step of a game: from a state into its variables, and from them into each next state."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from oddsmith.solver.language.compiler import moves, prelude
from oddsmith.solver.language.compiler.builder import PLAY, Builder, Unreachable
from oddsmith.solver.language.compiler.cells import decoded, encoded, load
from oddsmith.solver.language.compiler.declared import PAUSE, cell
from oddsmith.solver.language.compiler.ir import Block, Domain, Limit, Op, Operand, Register, Static
from oddsmith.solver.language.compiler.lowering import Lowering
from oddsmith.solver.language.compiler.scalars import (
    compare,
    narrowed,
    picked,
)
from oddsmith.solver.language.compiler.sequences import cloned, collect, each, item, length
from oddsmith.solver.language.compiler.values import FALSE, NONE, ZERO, Series, TableRow, Value
from oddsmith.solver.language.machine.layout import Held
from oddsmith.solver.language.machine.liveness import Liveness
from oddsmith.solver.language.machine.variables import DICE, NUMBER, Variable
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.words import meant


def pause_number(b: Builder, pauses: Sequence[Held]) -> Register:
    return load(b, cell(PAUSE), Domain(0, len(pauses) - 1))


def flat_row(b: Builder, name: str) -> TableRow:
    """Return all the cells of a field as one row of numbers."""
    row = b.game.rows[name]
    return TableRow(row.fields, (b.game.fields[name].start.size,), 0, row.offset, ZERO)


def lower_step(
    b: Lowering,
    pauses: Sequence[Held],
    blocks: Sequence[Block],
    live: Liveness,
    unchecked: Mapping[moves.Pause, frozenset[str]],
) -> Block:
    """It rewrites the `blocks`, so that they stop at their anchors.

    At some pauses, some fields' ranges go `unchecked`.
    """
    numbers, finishes = {held.pause: n for n, held in enumerate(pauses)}, {}
    changed = {op.detail.name for block in blocks for op in block.ops if op.name == "blame"}
    for spared in dict.fromkeys([frozenset[str](), *unchecked.values()]):
        finishes[spared] = b.begin(PLAY)
        _check_ranges(b, changed - spared)
        b.do("leave")
    for block in blocks:
        if (last := block.ops[-1]).name == "ask":
            _keep_across_moves(block, pauses[numbers[last.detail]], live)
        elif last.name in ("anchor", "leave"):
            block.ops.pop()
            block.targets, b.site = (), last.site
            b.begin(PLAY, block)
            with contextlib.suppress(Unreachable):
                _save(b, numbers[last.detail], pauses[numbers[last.detail]])
                b.go_to(finishes[unchecked.get(last.detail, frozenset())])
    entries = tuple(_entry(b, held) for held in pauses)
    step = b.begin(PLAY)
    b.do("switch", pause_number(b, pauses))
    step.targets = entries
    return step


def _check_ranges(b: Builder, changed: set[str]) -> None:
    """Only once a move is over, so that rules may overshoot and then set a number right."""
    for field in (field for name, field in b.game.fields.items() if name in changed):
        flat = flat_row(b, field.name)

        def check(number: Operand, field: Value = field) -> None:
            for low, high in (field.low, None), (None, field.high):
                if low is not None or high is not None:
                    pair = (number, Static(high)) if low is None else (Static(low), number)
                    b.do("check", compare(b, "le", *pair), number, detail=field)

        each(b, flat, check)


def _keep_across_moves(asking: Block, held: Held, live: Liveness) -> None:
    """One move may change the variables that the next must start from again."""
    (moving,) = asking.targets
    if shared := tuple(sorted(held.live & live.at_start[moving], key=lambda one: one.number)):
        copies, site = tuple(Register(one.type) for one in shared), asking.ops[-1].site
        asking.ops.insert(-1, Op("move", copies, shared, None, site))
        moving.ops.insert(0, Op("move", shared, copies, None, site))


def _save(b: Builder, number: int, held: Held) -> None:
    moves.write_cell(b, PAUSE, Static(number))
    in_order = _in_order(b, held)
    for own, variable in held.variables.items():
        register, (first, *rest) = in_order.get(own, own), variable.cells
        if variable.form == NUMBER:
            moves.write_cell(b, first, encoded(b, register, register.type))
        elif variable.form == DICE:
            moves.write_cell(
                b, first, b.inline(prelude.rank, register, *_ranking(register, variable))
            )
        else:
            count = length(b, register)
            cause = Limit(f"{variable.name} grows too long to remember: keep a count or a total")
            b.check(compare(b, "le", count, Static(len(rest))), cause, count)
            moves.write_cell(b, first, count)

            def put(place: Operand, items: Register = register, cells: list[int] = rest) -> None:
                where, own = picked(b, place, [*map(Static, cells)]), item(b, items, place)
                b.do("store", where, ZERO, encoded(b, own, items.type.items), detail=cell(0))

            each(b, Series(narrowed(b, count, Domain(0, len(rest))), lambda place: place), put)


def _in_order(b: Builder, held: Held) -> dict[Register, Register]:
    """Return sorted copies of the variables whose order makes no difference."""
    found = {}
    for register, variable in held.variables.items():
        if variable.is_sorted and variable.kind != "set":
            b.node, found[register] = register, cloned(b, register, variable.kind)
            if values := held.pairs.get(register):
                found[values] = cloned(b, values, "values")
                b.inline(prelude.sort_entries, found[register], found[values])
            else:
                b.inline(prelude.sort, found[register], NONE, FALSE)
    return found


def _ranking(register: Register, variable: Variable) -> tuple[Static, ...]:
    return moves.ranking(tuple(map(meant, variable.among or ())), register.type.most)


def _entry(b: Lowering, held: Held) -> Block:
    entry, b.site = b.begin(PLAY), held.pause.site
    if not held.following:
        b.do("return", Static(NOBODY))
        return entry
    for register, variable in held.variables.items():
        b.node = register
        b.do("move", _restored(b, register, variable), results=(register,))
    for op in held.recipe:
        _again(b, op)
    b.go_to(held.following)
    return entry


def _again(b: Builder, op: Op) -> None:
    """With checks, since a typed position has not passed those that led to the pause."""
    cause, (result,) = "play cannot get here with these numbers: give another position", op.results
    if op.name in ("floordiv", "mod"):
        b.check(compare(b, "ne", op.args[1], ZERO), cause)
    if op.name == "copy" and not result.type.symbols:
        b.do("check", b.flag("le", Static(result.type.low), *op.args), ZERO, detail=cause)
        b.do("check", b.flag("le", *op.args, Static(result.type.high)), ZERO, detail=cause)
    b.block.ops.append(op)


def _restored(b: Builder, register: Register, variable: Variable) -> Operand:
    first, *rest = map(Static, variable.cells)
    if variable.form == NUMBER:
        return decoded(b, load(b, cell(first.value)), register.type)
    if variable.form == DICE:
        number = load(b, cell(first.value), Domain(0, 2**31))
        return b.inline(prelude.unrank, number, *_ranking(register, variable))
    count = load(b, cell(first.value), Domain(0, len(rest)))

    def kept(place: Operand) -> Operand:
        code = load(b, replace(cell(0), offset=picked(b, place, rest)))
        return decoded(b, code, register.type.items)

    return collect(b, "list", Series(count, kept))

"""What the engine asks of a state besides its moves: its canonical form, and its features."""

import inspect
from collections.abc import Sequence
from dataclasses import replace

from oddsmith.solver.language.compiler import moves, prelude
from oddsmith.solver.language.compiler.cells import load
from oddsmith.solver.language.compiler.declared import DRAW, ROLL, SEAT, START, cell
from oddsmith.solver.language.compiler.ir import Block, Domain, Operand, Register, Static
from oddsmith.solver.language.compiler.lowering import Lowering
from oddsmith.solver.language.compiler.scalars import arithmetic, compare, picked
from oddsmith.solver.language.compiler.sequences import each
from oddsmith.solver.language.compiler.values import NONE, ZERO, Value
from oddsmith.solver.language.machine.features import UNVALUED
from oddsmith.solver.language.machine.layout import Held
from oddsmith.solver.language.machine.stepping import flat_row, pause_number
from oddsmith.solver.language.machine.symmetry import Role, Seats

FOR_VALUES = "canonical_for_values"
"""A method that merges more positions, if the argument says that only their values matter."""


def _by_pause(b: Lowering, pauses: Sequence[Held], values: Sequence[object]) -> Operand:
    return picked(b, pause_number(b, pauses), [*map(Static, values)])


def opens_with_a_roll(turn: Block, pauses: Sequence[Held]) -> bool:
    """Whether a turn always comes to a roll with no variables before anything happens."""
    plain = {h.pause for h in pauses if h.pause.kind == ROLL and not h.variables}
    seen, waiting = set[Block](), [turn]
    while waiting:
        seen.add(block := waiting.pop())
        last = block.ops[-1]
        if any(op.name in ("store", "leave") for op in block.ops):
            return False
        if last.name == "anchor" and last.detail not in plain:
            return False
        waiting += (
            [] if last.name == "anchor" else [one for one in block.targets if one not in seen]
        )
    return True


def lower_is_checkpoint(b: Lowering, pauses: Sequence[Held], keeps_starts: bool) -> Block:
    """A roll with no variables is one too, or a turn that changes the table could reach far."""
    entry = b.begin("is_checkpoint")
    stored = [
        (h.pause.kind == START and keeps_starts) or (h.pause.kind == ROLL and not h.variables)
        for h in pauses
    ]
    b.do("return", _by_pause(b, pauses, stored))
    return entry


def lower_canonicalise(b: Lowering, pauses: Sequence[Held], seats: Seats | None) -> Block:
    """With `seats`, it counts them from the one on turn."""
    entry = b.begin("canonical")

    def write() -> None:
        first = moves.on_turn(b) if seats else ZERO
        if seats:
            b.either(
                compare(b, "ne", first, ZERO),
                lambda: _turn_the_table(b, pauses, seats, first),
                lambda: None,
            )
        if b.game.method(FOR_VALUES):
            is_wanted = b.emit("argument", Domain(0, 1))
            b.either(is_wanted, lambda: b.call_method(FOR_VALUES), lambda: NONE)
        if b.game.method("canonical"):
            b.call_method("canonical")
        b.do("return", first)

    b.follow([b.here()], write)
    return entry


def _turn_the_table(b: Lowering, pauses: Sequence[Held], seats: Seats, first: Operand) -> None:
    shift = Static(1) if b.game.seats == 2 else first
    for name, field in b.game.fields.items():
        if field.is_per_seat and field.start.size:
            row = flat_row(b, name)
            b.do(
                "rotate", arithmetic(b, "mul", shift, Static(b.game.rows[name].stride)), detail=row
            )
    by_pause = [
        {v.cells[0] for r, v in held.variables.items() if seats.role(r) == Role.SEAT}
        for held in pauses
    ]
    for index in sorted(set[int]().union(*by_pause)):
        seat = arithmetic(b, "sub", old := load(b, cell(index)), first)
        is_seat = _by_pause(b, pauses, [index in own for own in by_pause])
        turned = arithmetic(b, "mod", seat, Static(b.game.seats))
        moves.write_cell(b, index, b.emit("select", old.type, is_seat, turned, old))
    moves.write_cell(b, SEAT, ZERO)


def lower_features(b: Lowering, pauses: Sequence[Held], width: int) -> Block:
    entry, game = b.begin("features"), b.game

    def write() -> None:
        if method := game.method("features"):
            names = inspect.signature(method.value).parameters
            b.call_method("features", **{name: _variable(b, pauses, name) for name in names})
        else:
            _note_all(b, pauses, width)
        b.do("return", moves.on_turn(b) if len(game.teams) == game.seats else ZERO)

    is_valued = _by_pause(b, pauses, [held.pause.kind in (ROLL, DRAW) for held in pauses])
    valued, unvalued = b.fork(is_valued)
    b.follow(valued, write)
    b.follow(unvalued, lambda: b.do("return", Static(UNVALUED)))
    return entry


def _variable(b: Lowering, pauses: Sequence[Held], name: str) -> Value:
    """A number of the turn, by its name. It is 0 where the state does not hold it."""
    if name == "within":
        return _by_pause(b, pauses, [held.pause.within for held in pauses])
    if not any(name in held.aliases for held in pauses):
        return ZERO
    found = [held.aliases.get(name) for held in pauses]
    cells = [
        h.variables[own].cells[0] if isinstance(own, Register) else 0
        for h, own in zip(pauses, found, strict=True)
    ]
    where, constants = (
        _by_pause(b, pauses, cells),
        [own if isinstance(own, int) else 0 for own in found],
    )
    return b.either(
        compare(b, "ne", where, ZERO),
        lambda: load(b, replace(cell(0), offset=where)),
        lambda: _by_pause(b, pauses, constants),
    )


def _note_all(b: Lowering, pauses: Sequence[Held], width: int) -> None:
    """Each seat's numbers are counted from the one on turn, if every seat plays for itself."""
    game, seat = b.game, moves.on_turn(b)
    b.do("note", pause_number(b, pauses))
    b.do("note", seat)
    each(b, replace(cell(game.end), shape=(width - game.end,)), lambda number: b.do("note", number))
    for name, field in game.fields.items():
        row, b.node = flat_row(b, name), name
        if field.is_per_seat and len(game.teams) == game.seats:
            first = arithmetic(b, "mul", seat, Static(game.rows[name].stride))
            b.inline(prelude.note_from, row, first, Static(name == "score"))
        else:
            each(b, row, lambda number: b.do("note", number))

"""Splitting a turn in two, so that one graph of its inside can serve many tables.

The *inner* numbers of the table are those that something touches before a roll or a choice. The
rest are *outer*. From the first reading of one of them, what is left of the turn is an *exit*.
Until then an outer cell holds 0, or 2n + 1 once the rules have set it to n.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oddsmith.solver.language.compiler import ir, moves
from oddsmith.solver.language.compiler.builder import PLAY
from oddsmith.solver.language.compiler.declared import FORCED, Declared
from oddsmith.solver.language.compiler.ir import Block, Op, Register, Static, reachable
from oddsmith.solver.language.compiler.lowering import Lowering
from oddsmith.solver.language.compiler.scalars import arithmetic, storable
from oddsmith.solver.language.compiler.values import ONE
from oddsmith.solver.language.machine.gating import Gate, gate_in
from oddsmith.solver.language.machine.liveness import Liveness, prune
from oddsmith.solver.language.rules.moves import CHANCE

Touch = tuple[str, bool]
"""A field, and whether it is only the part of the seat on turn."""


@dataclass(frozen=True)
class Cuts:
    exits: list[moves.Pause]
    probe: Block | None
    """It lists the options of the gate."""


class Split:
    """Only `cut` changes the blocks."""

    def __init__(self, game: Declared, turn: Block, live: Liveness) -> None:
        self._game, self._turn = game, turn
        blocks = reachable(turn)
        self._on_turn = _seat_on_turn(blocks)
        inside = _leading_to([one for one in blocks if one.ops[-1].name == "ask"], blocks)
        self.gate: Gate | None = gate_in(blocks, inside, live) if game.seats == 1 else None
        self._inner = self._touched(inside - (self.gate.listing if self.gate else set()))
        self._gated = self._touched(self.gate.listing if self.gate else ())
        if not self._gated or any(self._is_inner(touch) for touch in self._gated):
            self.gate, self._inner, self._gated = None, self._inner | self._gated, set()
        self._tail = [one for one in blocks if one not in inside]

    def _touches(self, op: Op) -> set[Touch]:
        if op.name not in ("load", "store"):
            return set()
        is_own = bool(op.detail.stride) and op.args[1] in self._on_turn
        return {(name, is_own) for name in op.detail.fields if name in self._game.fields}

    def _touched(self, blocks: Iterable[Block]) -> set[Touch]:
        return {touch for block in blocks for op in block.ops for touch in self._touches(op)}

    def _is_inner(self, touch: Touch) -> bool:
        return touch in self._inner or (touch[0], False) in self._inner

    def leaves_alone(self, blocks: Iterable[Block]) -> bool:
        """Whether they touch no inner number."""
        return not any(self._is_inner((name, True)) for name, _ in self._touched(blocks))

    @property
    def changes_the_outside(self) -> bool:
        stores = (op for block in self._tail for op in block.ops if op.name == "store")
        return not all(self._is_inner(touch) for op in stores for touch in self._touches(op))

    @property
    def outer_fields(self) -> frozenset[str]:
        """Those that are outer in whole or in part."""
        return frozenset(name for name in self._game.fields if not self._is_inner((name, False)))

    def outer_cells(self, seat: int) -> tuple[int, ...]:
        """While that seat is on turn."""
        cells: list[int] = []
        for name in sorted(self.outer_fields):
            row, size = self._game.rows[name], self._game.fields[name].start.size
            own = (
                range(seat * row.stride, (seat + 1) * row.stride)
                if (name, True) in self._inner
                else ()
            )
            cells += [row.offset.value + place for place in range(size) if place not in own]
        return tuple(cells)

    def _can_wait(self, op: Op) -> bool:
        """Whether it is a store that can be noted in the cell, for the exit to carry out."""
        touches = self._touches(op)
        return (
            op.name == "store"
            and bool(touches)
            and not any(self._is_inner((name, True)) for name, _ in touches)
        )

    def _begins_an_exit(self, op: Op) -> bool:
        is_outer = not all(map(self._is_inner, self._touches(op)))
        return op.name == "leave" or (is_outer and not self._can_wait(op))

    def cut(self, b: Lowering) -> Cuts:
        """Put a pause in front of each exit."""
        probe = self.gate.open(b) if self.gate else None
        self._settle_rolls_inside()
        beyond = set(reachable(*self._first_blocks()))
        stops: dict[Block, Block] = {}
        for block in reachable(self._turn):
            if block not in beyond:
                block.ops = [new for op in block.ops for new in self._noted(b, op)]
                for target in block.targets:
                    if target in beyond and target not in stops:
                        stops[target] = _pause_before(b, target)
                block.targets = tuple(stops.get(target, target) for target in block.targets)
        return Cuts([stop.ops[-1].detail for stop in stops.values()], probe)

    def _first_blocks(self) -> list[Block]:
        """Each block that begins an exit, once it has been parted from what came before."""
        found = []
        for block in [*self._tail]:
            place = next((n for n, op in enumerate(block.ops) if self._begins_an_exit(op)), None)
            if place:
                rest = Block(block.ops[place:], block.targets)
                block.ops[place:] = [Op("jump", (), (), None, rest.ops[0].site)]
                block.targets, block = (rest,), rest
                self._tail.append(rest)
            found += [] if place is None else [block]
        return found

    def _settle_rolls_inside(self) -> None:
        """An exit that still needs the dice is one for each roll. More graphs are cheaper."""
        gated = {name for name, _ in self._gated}
        while True:
            firsts = self._first_blocks()
            live = prune(reachable(self._turn)).at_start
            earliest = set(firsts) - set(reachable(*(t for one in firsts for t in one.targets)))
            wanted = {
                touch
                for block in earliest
                if any(isinstance(one.type, ir.Sequence) for one in live[block])
                for touch in self._touches(block.ops[0])
                if touch[0] not in gated
            }
            before, self._inner = self._inner, self._inner | wanted
            if self._inner == before or not self.outer_cells(0):
                self._inner = before
                return

    def _noted(self, b: Lowering, op: Op) -> list[Op]:
        if not self._can_wait(op):
            return [op]
        ops, b.site = b.begin(PLAY).ops, op.site
        note = storable(b, arithmetic(b, "add", arithmetic(b, "add", op.args[2], op.args[2]), ONE))
        return [*ops, Op("store", (), (*op.args[:2], note), op.detail, op.site)]


def _pause_before(b: Lowering, block: Block) -> Block:
    entry, b.site = b.begin(PLAY), block.ops[0].site
    moves.pause_here(b, FORCED)
    moves.ask(b, ONE, Static(CHANCE))
    b.go_to(block)
    return entry


def _leading_to(goals: Sequence[Block], blocks: Sequence[Block]) -> set[Block]:
    found, known = set(goals), 0
    while known < (known := len(found)):
        for block in reversed(blocks):
            if not found.isdisjoint(block.targets):
                found.add(block)
    return found


def _seat_on_turn(blocks: Sequence[Block]) -> set[Register]:
    """The registers that are sure to hold the seat whose turn it was at the start."""

    def is_of_seat(op: Op, name: str) -> bool:
        return op.name == name and "seat" in op.detail.fields

    passing = [one for one in blocks if any(is_of_seat(op, "store") for op in one.ops)]
    later, found = set(reachable(*(t for one in passing for t in one.targets))), set[Register]()
    for block in blocks:
        has_passed = block in later
        for op in block.ops:
            has_passed |= is_of_seat(op, "store")
            if (is_of_seat(op, "load") and not has_passed) or (
                op.name == "copy" and op.args[0] in found
            ):
                found.add(op.results[0])
    return found

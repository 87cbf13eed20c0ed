"""What a state holds at each pause: the live variables, less those that can be worked out again."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.declared import DECISION, Declared
from oddsmith.solver.language.compiler.ir import Block, Declined, Domain, Op, Register, Static
from oddsmith.solver.language.compiler.moves import Pause
from oddsmith.solver.language.compiler.storing import LONGEST_LIST
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    UNBOUND,
    Maybe,
    Pairs,
    Type,
    named_registers,
)
from oddsmith.solver.language.machine.liveness import Liveness, changed_before
from oddsmith.solver.language.machine.ordering import unordered
from oddsmith.solver.language.machine.variables import DICE, LIST, NUMBER, Variable
from oddsmith.solver.language.rules.dice import Die, Face
from oddsmith.solver.language.rules.words import Word, rising, scalar

_REPEATABLE = {
    *("add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lshift", "rshift"),
    *("lt", "le", "eq", "ne", "select", "copy", "find", "pick", "length", "get", "load"),
}
_LONGEST_RECIPE = 12


@dataclass(eq=False)
class Held:
    """A pause, with the block that its anchor leads to."""

    pause: Pause
    following: Block | None
    live: set[Register] = field(default_factory=set)
    changed: frozenset[str] = frozenset()
    """The fields that may have been changed on the way here."""
    names: dict[Register, str] = field(default_factory=dict)
    """Of those that are kept."""
    recipe: list[Op] = field(default_factory=list)
    """Works out the others."""
    aliases: dict[str, Register | Face | None] = field(default_factory=dict)
    variables: dict[Register, Variable] = field(default_factory=dict)
    pairs: dict[Register, Register] = field(default_factory=dict)
    """The values of each dictionary that is kept whole, by its keys."""


def word_for(game: Declared, symbol: Static) -> str:
    """Return a symbol as it is typed. A die goes by the name that the rules give it."""
    if isinstance(symbol.value, Die):
        scopes = (
            getattr(getattr(game.rules, "turn", None), "__globals__", {}),
            vars(type(game.rules)),
        )
        for name, value in itertools.chain(*(scope.items() for scope in scopes)):
            if isinstance(value, Die) and value == symbol.value:
                return Word(name, value)
    own = scalar(symbol.value)
    return own if isinstance(own, str) else Word(str(own), symbol.value)


def variable_for(
    game: Declared, name: str, kind: Type, form: str, cells: Sequence[int]
) -> Variable:
    """Describe the cells that hold values of a type."""
    domain = kind if form == NUMBER else kind.items
    among, most = domain.among, len(cells) - 1
    if form == DICE:
        faces = sorted((one.value for one in domain.values(1000) or ()), key=rising)
        among, most = tuple(map(scalar, faces)) or (0,), kind.most
    words = tuple(word_for(game, one) for one in domain.symbols)
    own = getattr(kind, "kind", "")
    return Variable(
        name, form, (*cells,), words, domain.low, domain.high, among, most, True, own, own == "set"
    )


class Layout:
    def __init__(self, game: Declared, blocks: Sequence[Block], live: Liveness) -> None:
        ops = [op for block in blocks for op in block.ops]
        self._made_by = {op.results[0]: op for op in ops if op.name in _REPEATABLE}
        self._game, self._live, self._changed = game, live, changed_before(blocks)
        self._unordered = unordered(blocks)
        self._taken = {"seat", DECISION, *(name.lower() for name in game.fields)}
        self.pauses = [
            self._held(block.ops[-1].detail, block.targets[0])
            for block in blocks
            if block.ops and block.ops[-1].name == "anchor"
        ]
        # As they stand in the text, so that their numbers mean something to a reader.
        self.pauses.sort(key=lambda held: held.pause.order)
        self.width, self.open_ended = game.end, list[int]()
        self._allot()

    def _held(self, pause: Pause, following: Block) -> Held:
        changed = self._changed[following].intersection(self._game.fields)
        held = Held(pause, following, self._live.at_start[following], changed)
        names: dict[Register, str] = {}
        for name, value in pause.variables:
            for own, register in named_registers(name, value):
                names.setdefault(register, "loop" if own == "_" else own.lower())
        for register in sorted(held.live, key=lambda one: one.number):
            source = self._made_by.get(register)
            if (
                source
                and source.name == "copy"
                and source.args[0] in names
                and source.args[0] not in held.live
            ):
                names.setdefault(register, names[source.args[0]])  # type: ignore[index]
        place = {register: number for number, register in enumerate(names)}
        for register in sorted(held.live, key=lambda one: (place.get(one, len(place)), one.number)):
            recipe = self._recipe(register, held.live, register in names, ())
            if recipe and len(recipe) <= _LONGEST_RECIPE:
                held.recipe += recipe
            else:
                wanted, used = (
                    names.get(register, register.name),
                    self._taken | {*held.names.values()},
                )
                others = (f"{wanted}_{number}" for number in itertools.count(2))
                held.names[register] = next(
                    n for n in itertools.chain([wanted], others) if n not in used
                )
        held.recipe = sorted(set(held.recipe), key=lambda op: op.results[0].number)
        for _, value in pause.variables:
            own = value.value if isinstance(value, Maybe) else value
            if isinstance(own, Pairs) and {own.keys, own.values} <= held.names.keys():
                held.pairs[own.keys] = own.values
        held.aliases = dict(self._aliases(held))
        return held

    def _recipe(
        self, register: Register, live: set[Register], is_named: bool, users: tuple[Register, ...]
    ) -> list[Op] | None:
        """A variable with a name is part of a position, unless it follows from the seat alone."""
        if users and register in live and not is_named:
            return []
        if not (op := self._made_by.get(register)) or len(users) > _LONGEST_RECIPE:
            return None
        if op.name == "load":
            changed = (self._live.across_stores[name] for name in op.detail.fields)
            if any(own & {register, *users} for own in changed) or (
                is_named and "seat" not in op.detail.fields
            ):
                return None
            if "" in op.detail.fields:
                return None
        parts = [
            self._recipe(arg, live, is_named, (*users, register))
            for arg in op.args
            if isinstance(arg, Register)
        ]
        return None if None in parts else [*(step for part in parts for step in part or ()), op]

    def _aliases(self, held: Held) -> Iterator[tuple[str, Register | Face | None]]:
        """Where two calls have a variable of one name, that which matters is meant."""
        found: dict[str, Register | Face | None] = {}
        for name, value in held.pause.variables:
            own: Register | int | str | None = None
            value = value.keys if isinstance(value, Pairs) else value
            if isinstance(value, Register) and value in held.names:
                own = value
            elif (
                isinstance(value, Static)
                and value not in (UNBOUND, CONFLICT)
                and isinstance(value.value, int | str | Enum)
            ):
                own = scalar(value.value)
            if (
                found.get(name.lower()) is None
                and name.lower() not in self._taken
                and name != "self"
            ):
                found[name.lower()] = own
        own_names = {
            name: one for one, name in held.names.items() if one not in held.pairs.values()
        }
        yield from (found | own_names).items()

    def _allot(self) -> None:
        """Variables that are never held together share cells."""
        widths, is_open, rivals = Counter[str](), Counter[str](), dict[str, set[str]]()
        for held in self.pauses:
            for register, name in held.names.items():
                form, domain = _form(held.pause, register, name)
                widths[name] = max(widths[name], _width(register, form))
                is_open[name] |= domain.values() is None
                rivals.setdefault(name, set()).update(held.names.values())
        users: dict[int, set[str]] = {}
        cells: dict[str, tuple[int, ...]] = {}
        for name, width in widths.items():
            free = [
                c
                for c, own in users.items()
                if not own & rivals[name] and (c in self.open_ended) == is_open[name]
            ]
            new = range(self.width, self.width + max(0, width - len(free)))
            cells[name], self.width = (*free[:width], *new), new.stop
            self.open_ended += new if is_open[name] else ()
            for cell in cells[name]:
                users.setdefault(cell, set()).add(name)
        for held in self.pauses:
            named = {
                own
                for name, value in held.pause.variables
                if name != "_"
                for _, own in named_registers(name, value)
            }
            for register, name in held.names.items():
                form, _ = _form(held.pause, register, name)
                own = cells[name][: _width(register, form)]
                variable = variable_for(self._game, name, register.type, form, own)
                held.variables[register] = replace(
                    variable,
                    is_named=register in named or register.name in ("dice", "options"),
                    is_sorted=variable.is_sorted or self._may_sort(held, register),
                )

    def _may_sort(self, held: Held, register: Register) -> bool:
        """Keys and values must stay in step, so one without the other is sorted only if alone."""
        if register in held.pairs:
            return {register, held.pairs[register]} <= self._unordered
        if register not in self._unordered or register in held.pairs.values():
            return False
        loose = held.live - held.pairs.keys() - {*held.pairs.values()}
        parts = [one for one in loose if getattr(one.type, "kind", "") in ("keys", "values")]
        return register not in parts or not parts[1:]


def _width(register: Register, form: str) -> int:
    return 1 + min(register.type.most, LONGEST_LIST) if form == LIST else 1


def _form(pause: Pause, register: Register, name: str) -> tuple[str, Domain]:
    kind = register.type
    if kind is ir.REAL:
        cause = f"{name} is a fraction, and would have to be remembered here: use whole numbers"
        raise Declined({pause.site: cause})
    if isinstance(kind, Domain):
        return NUMBER, kind
    return DICE if kind.kind == "roll" and kind.items.values(1000) is not None else LIST, kind.items

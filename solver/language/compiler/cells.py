"""Reading and writing the cells of a state, where a word is kept as its place among the words."""

from dataclasses import replace

from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.ir import Domain, Operand, Register, Sequence, Static
from oddsmith.solver.language.compiler.scalars import (
    STORED,
    arithmetic,
    compare,
    find,
    narrowed,
    picked,
    storable,
)
from oddsmith.solver.language.compiler.values import ZERO, TableRow, Type, domain_of


class Regrown(Exception):
    """A field turns out to hold more than was thought, so the rules must be lowered again."""

    def __init__(self, name: str, form: Type) -> None:
        self.name, self.form = name, form


def load(b: Builder, cell: TableRow, domain: Domain = STORED) -> Register:
    """Read one cell."""
    field = b.game.fields.get(min(cell.fields))
    if isinstance(cell.form, Domain):
        return decoded(b, load(b, replace(cell, form=None)), cell.form)  # type: ignore[return-value]
    if field and field.is_plain and len(cell.fields) == 1:
        low = domain.low if field.low is None else field.low
        high = domain.high if field.high is None else field.high
        # Within a move, a field may leave its range for a while.
        domain = Domain(low, high) if b.purpose == "payoff" else replace(domain, likely=(low, high))
        domain = replace(domain, has_flags=field.kind is bool)
    return b.emit("load", domain, cell.offset, cell.seat, detail=cell)


def length_cell(row: TableRow) -> TableRow:
    """Return the cell that has the length of a list on the table."""
    return replace(row, shape=(), form=None)


def item_cell(b: Builder, row: TableRow, place: Operand) -> TableRow:
    """Return the cell of one item of a list on the table."""
    assert isinstance(row.form, Sequence)
    offset = arithmetic(b, "add", row.offset, arithmetic(b, "add", place, Static(1)))
    return replace(row, shape=(), offset=offset, form=row.form.items)


def encoded(b: Builder, value: Operand, domain: Domain) -> Operand:
    """Return what a cell for the values of a domain holds for one of them."""
    if not (symbols := domain.symbols):
        return storable(b, value)

    def as_number() -> Operand:
        number = narrowed(b, value, Domain(own.low, own.high))
        shift = arithmetic(b, "mul", compare(b, "le", ZERO, number), Static(len(symbols)))
        return storable(b, arithmetic(b, "add", number, shift))

    place, own = find(b, value, symbols), domain_of(value)
    if not own.has_numbers:
        return place
    return b.either(compare(b, "lt", place, ZERO), as_number, lambda: place)


def decoded(b: Builder, code: Operand, domain: Domain) -> Operand:
    """Do the opposite of `encoded`."""
    words = Static(len(domain.symbols))
    if not domain.symbols:
        return narrowed(b, code, domain)

    def as_word() -> Operand:
        return picked(b, narrowed(b, code, Domain(0, words.value - 1)), domain.symbols)

    def as_number() -> Operand:
        return arithmetic(b, "sub", code, arithmetic(b, "mul", compare(b, "le", ZERO, code), words))

    if not domain.has_numbers:
        return as_word()
    is_word = arithmetic(b, "and_", compare(b, "le", ZERO, code), compare(b, "lt", code, words))
    return narrowed(b, b.either(is_word, as_word, as_number), domain)

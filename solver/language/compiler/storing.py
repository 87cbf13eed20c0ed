"""Putting values on the table. A field's form grows to hold whatever is put in it."""

from dataclasses import replace
from typing import NoReturn

from oddsmith.solver.language.compiler import entries, prelude
from oddsmith.solver.language.compiler.builder import PLAY, Builder
from oddsmith.solver.language.compiler.cells import Regrown, encoded, item_cell, length_cell
from oddsmith.solver.language.compiler.ir import Domain, Limit, Operand, Sequence, Static
from oddsmith.solver.language.compiler.scalars import STORED, compare, storable, whole
from oddsmith.solver.language.compiler.sequences import (
    boxed,
    collect,
    each,
    item,
    kind_of,
    length,
    place_in,
    ranged,
    row_at,
)
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    ONE,
    ZERO,
    Deferred,
    Group,
    Produced,
    TableRow,
    Type,
    Unordered,
    Value,
    as_sequence,
    domain_of,
    is_fixed,
    is_real,
    is_scalar,
    joined,
    room_for,
)
from oddsmith.solver.language.rules.fields import TableField

LONGEST_LIST, _LARGEST_SET = 24, 64
"""A state has room for so many items of a list that grows."""
NO_FORM = (
    "a compiled field holds whole numbers or words, a list or a set of them, or a dictionary of "
    "whole numbers that keeps its keys: give it one of those, or make a field for each key"
)


def first_form(field: TableField) -> Type | None:
    """Return the form that holds a field's start, if a compiled field can."""
    given = field.laid_out(1, 0).given
    if field.keys or (field.low, field.high) != (None, None):
        return None
    if not isinstance(given, list | tuple | set):
        is_word = is_fixed(given) and is_scalar(Static(given)) and not hasattr(given, "__iter__")
        domain = STORED if isinstance(given, int) else Domain.of((Static(given),))
        return domain if is_word or isinstance(given, str) else None
    are_words = all(is_fixed(one) and is_scalar(Static(one)) for one in given)
    return as_sequence(Static(given)) if are_words else None


def snapshot(b: Builder, value: Value) -> Value:
    """Return what a row holds now, for storing once other stores may have changed it."""
    if isinstance(value, TableRow) and value.is_keyed:
        return b.pairs(value)
    if isinstance(value, TableRow) and value.is_listed:
        return collect(b, value.form.kind, Unordered(value) if value.form.kind == "set" else value)
    value = spread(b, value)
    if isinstance(value, Group):
        return replace(value, parts=tuple(snapshot(b, part) for part in value.parts))
    return value


def spread(b: Builder, items: Value) -> Value:
    """Return some items as they stand now. Rows among them are still those on the table."""
    if isinstance(items, TableRow) and not items.is_listed:
        return Group("list", tuple(item(b, items, Static(n)) for n in range(items.shape[0])))
    return collect(b, "list", items) if isinstance(items, Deferred | Produced) else items


def cell_of(b: Builder, row: TableRow, index: Value) -> TableRow:
    """Return the part of a row on the table that an index or a key picks."""
    if row.is_keyed:
        return entries.cell_for(b, row, index)
    if row.is_listed and row.form.kind != "list":
        b.refuse(f"a {row.form.kind} cannot be changed by an index: make the field a list")
    return row_at(b, row, place_in(b, row, index))


def store(b: Builder, target: TableRow, value: Value) -> None:
    """Write a value into a field, or into a part of one."""
    if b.purpose in ("payoff", "features"):
        b.refuse(f"{b.purpose} is not compiled if it changes the table: use a variable")
    if target.is_listed:
        _store_list(b, target, value)
    elif target.is_keyed:
        _store_entries(b, target, value)
    elif target.shape:
        _store_row(b, target, snapshot(b, value))
    else:
        _store_cell(b, target, value)
    for field in (b.game.fields[name] for name in sorted(target.fields)):
        if b.purpose == PLAY and (field.low, field.high) != (None, None):
            b.do("blame", detail=field)


def _store_cell(b: Builder, target: TableRow, value: Value) -> None:
    if is_real(value) or not (is_scalar(value) or kind_of(value) in ("tuple", "roll")):
        b.refuse(NO_FORM)
    own = domain_of(value := boxed(b, value))
    if not all(is_fixed(one.value) for one in own.symbols) and (target.form or not own.has_numbers):
        b.refuse(NO_FORM)
    if target.form is None and not own.has_numbers:
        loosen(b, target)
    if target.form and target.form | own != target.form:
        form = b.game.forms[name := _name_of(b, target)]
        is_item = isinstance(form, Sequence)
        raise Regrown(name, replace(form, items=form.items | own) if is_item else form | own)
    code = encoded(b, value, target.form) if target.form else storable(b, whole(b, value))
    _write(b, target, code)


def _store_row(b: Builder, target: TableRow, value: Value) -> None:
    if kind_of(value) not in ("list", "tuple", "roll", "mixed", "unlike", "range"):
        b.refuse(NO_FORM)
    count, size = domain_of(length(b, value)), target.shape[0]
    if not count.low <= size <= count.high or size == 0 < count.high:
        loosen(b, target)
    b.inline(prelude.fill, target, value)


def _store_entries(b: Builder, target: TableRow, value: Value) -> None:
    own, cause = b.pairs(value), Limit("this has other keys than the field: keep them as they are")
    b.check(compare(b, "eq", length(b, own), Static(len(target.keys))), cause)
    for place, key in enumerate(target.keys):
        b.check(compare(b, "eq", item(b, own.keys, Static(place)), key), cause)
        store(b, cell_of(b, target, key), item(b, own.values, Static(place)))


def _store_list(b: Builder, target: TableRow, value: Value) -> None:
    form, kind, name = target.form, kind_of(value), _name_of(b, target)
    own = collect(b, str(kind), Unordered(value) if kind == "set" else value) if kind else None
    if own and kind == "roll":
        own.type = replace(own.type, plain=getattr(getattr(value, "type", None), "plain", -1))
    # A field that starts as () may come to hold rolls.
    is_empty = form.kind == "tuple" and form.most == 0
    grown = joined(Static(()) if is_empty else form, own.type) if own else CONFLICT
    if not (own and isinstance(grown, Sequence) and grown.kind in _KINDS_KEPT):
        b.refuse(NO_FORM)
    if grown.most > form.most:
        room = room_for(grown.items, _LARGEST_SET) if kind == "set" else LONGEST_LIST
        grown = replace(grown, most=max(form.most, min(room, _LARGEST_SET)))
    if grown != form:
        raise Regrown(name, grown)
    count, before = length(b, own), length(b, target)
    cause = Limit(f"{name} has {{}} items, too many to keep: keep counts instead")
    b.check(compare(b, "le", count, Static(form.most)), cause, count)

    def write(place: Operand) -> None:
        _write(b, item_cell(b, target, place), encoded(b, item(b, own, place), form.items))

    each(b, ranged(b, ZERO, count, ONE), write)
    each(b, ranged(b, count, before, ONE), lambda at: _write(b, item_cell(b, target, at), ZERO))
    _write(b, length_cell(target), count)
    b.reshapes[name] += 1


_KINDS_KEPT = "list", "tuple", "roll", "mixed", "set"


def _write(b: Builder, cell: TableRow, code: Operand) -> None:
    b.do("store", cell.offset, cell.seat, code, detail=cell)


def loosen(b: Builder, row: TableRow) -> NoReturn:
    """Start again, with a plain field taken for one that may hold words or change its length."""
    name = _name_of(b, row)
    if name in b.game.forms or not (form := first_form(b.game.fields[name])):
        b.refuse(NO_FORM)
    raise Regrown(name, form)


def _name_of(b: Builder, row: TableRow) -> str:
    if len(row.fields) > 1:
        b.refuse("which field this changes depends on the game: name each, under an if")
    return min(row.fields)

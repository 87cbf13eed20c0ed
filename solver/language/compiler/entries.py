"""Dictionaries and counters: those that the rules make as they go, and those on the table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from oddsmith.solver.language.compiler import prelude
from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.cells import load
from oddsmith.solver.language.compiler.ir import (
    NOTHING,
    Domain,
    Limit,
    Operand,
    Sequence,
    Static,
)
from oddsmith.solver.language.compiler.scalars import (
    arithmetic,
    compare,
    extreme,
    find,
    narrowed,
    require_unlike,
)
from oddsmith.solver.language.compiler.sequences import (
    TOO_MANY,
    boxed,
    cloned,
    collect,
    each,
    item,
    length,
    parts,
    row_at,
)
from oddsmith.solver.language.compiler.values import (
    NONE,
    ONE,
    TRUE,
    ZERO,
    Group,
    Pairs,
    Series,
    TableRow,
    Value,
    as_pairs,
    domain_of,
    room_for,
)
from oddsmith.solver.language.rules.moves import MOST_MOVES

NO_KEY = "the dictionary has no key {}: add it, or use .get with a default"
_NEW_KEY = Limit("the field has no key {}: give it all its keys from the start")


def has_entries(value: Value) -> bool:
    """Say whether a value is a dictionary that is not constant."""
    return isinstance(value, Pairs) or (isinstance(value, TableRow) and value.is_keyed)


def is_dictionary(value: Value) -> bool:
    """Say whether a value is a dictionary that `pairs_of` takes."""
    return has_entries(value) or as_pairs(value) is not None


def pairs_of(b: Builder, entries: Value) -> Pairs:
    """Return any dictionary as a pair of sequences."""
    if isinstance(entries, Pairs):
        return entries
    values: Value
    if isinstance(entries, TableRow) and entries.is_keyed:
        keys, values = Group("tuple", entries.keys), replace(entries, keys=())
        kind = type(b.game.fields[min(entries.fields)].given)
        name = "dict" if kind is dict else "counter"
    elif constant := as_pairs(entries):
        name, own = constant.kind, entries.value
        keys, values = (Group("tuple", (*map(Static, part),)) for part in (own, own.values()))
    else:
        b.refuse("a compiled dictionary is a dict or a Counter, of whole numbers, words or tuples")
    return Pairs(name, collect(b, "keys", keys), collect(b, "values", values))


def copy_of(b: Builder, entries: Value, kind: str = "") -> Pairs:
    """Return a copy of a dictionary that may be changed in place."""
    own = pairs_of(b, entries)
    return Pairs(kind or own.kind, cloned(b, own.keys, "keys"), cloned(b, own.values, "values"))


def empty(b: Builder, kind: str) -> Pairs:
    """Make a dictionary with nothing in it, which may be changed in place."""
    return Pairs(kind, *(b.emit("new", Sequence(part, NOTHING, 0)) for part in ("keys", "values")))


def place_of(b: Builder, entries: Value, key: Operand) -> Operand:
    """Return the place of a key, or -1."""
    if isinstance(entries, TableRow):
        return find(b, key, entries.keys)
    kind = entries.keys.type
    require_unlike(b, kind.items, domain_of(key))
    if kind.items == NOTHING:
        return Static(-1)
    return b.emit("search", Domain(-1, kind.most - 1), entries.keys, key, detail=True)


def value_at(b: Builder, entries: Value, place: Operand) -> Value:
    """Return the value at a place that `place_of` has found."""
    if isinstance(entries, TableRow):
        return load(b, _cell_at(b, entries, place))
    return b.emit("get", entries.values.type.items, entries.values, place, detail=True)


def _cell_at(b: Builder, row: TableRow, place: Operand) -> TableRow:
    return replace(row_at(b, row, narrowed(b, place, Domain(0, len(row.keys) - 1))), keys=())


def cell_for(b: Builder, row: TableRow, key: Value) -> TableRow:
    """Return the cell for a key of a dictionary on the table."""
    place = place_of(b, row, key := boxed(b, key))
    b.check(compare(b, "le", ZERO, place), _NEW_KEY, key)
    return _cell_at(b, row, place)


def get(b: Builder, entries: Value, key: Value, default: Value = NONE, /) -> Value:
    """Write `entries.get(key, default)`."""
    place = place_of(b, entries, boxed(b, key))
    is_there = compare(b, "le", ZERO, place)
    return b.either(is_there, lambda: value_at(b, entries, place), lambda: default)


def look_up(b: Builder, entries: Value, key: Value) -> Value:
    """Write `entries[key]`."""
    if isinstance(entries, TableRow):
        return load(b, cell_for(b, entries, key))
    if entries.kind == "counter":
        return get(b, entries, key, ZERO)
    place = place_of(b, entries, key := boxed(b, key))
    b.check(compare(b, "le", ZERO, place), NO_KEY, key)
    return value_at(b, entries, place)


def put(b: Builder, own: Pairs, key: Value, value: Value) -> None:
    """Set an entry in place. This is for the work that is given to `filled`."""
    key, value = boxed(b, key), boxed(b, value)
    for items, new in (own.keys, key), (own.values, value):
        items.type = replace(items.type, items=items.type.items | domain_of(new), most=MOST_MOVES)
    place = place_of(b, own, key)

    def add() -> None:
        b.do("push", own.keys, key, detail=TOO_MANY)
        b.do("push", own.values, value, detail=TOO_MANY)

    def change() -> None:
        b.do("put", own.values, place, value, detail=True)

    b.either(compare(b, "lt", place, ZERO), add, change)


def filled(b: Builder, own: Pairs, fill: Callable[[], int]) -> Pairs:
    """Change a dictionary in place by some work, which returns how many keys it may have added."""
    most = own.keys.type.most + fill()
    most = room_for(own.keys.type.items, most)
    for items in own.keys, own.values:
        items.type = replace(items.type, most=most)
    return own


def updated(b: Builder, own: Pairs, source: Value) -> Pairs:
    """Put in the entries of a dictionary, or some pairs, in place."""
    pairs = items_of(b, source) if is_dictionary(source) else source
    return filled(b, own, lambda: each(b, pairs, lambda pair: put(b, own, *parts(b, pair, 2))))


def counted(b: Builder, own: Pairs, source: Value, sign: int = 1) -> Pairs:
    """Count some items, or add the counts of a dictionary, in place."""
    before, has_counts = own.values.type.items, is_dictionary(source)

    def count(key: Value, times: Value = ONE) -> None:
        key = boxed(b, key)
        # An earlier round of the loop may have put in any key, with any count.
        own.keys.type = replace(
            own.keys.type, items=own.keys.type.items | domain_of(key), most=MOST_MOVES
        )
        own.values.type = replace(own.values.type, items=Domain())
        put(b, own, key, arithmetic(b, "add" if sign > 0 else "sub", get(b, own, key, ZERO), times))

    def fill() -> int:
        if has_counts:
            return each(b, items_of(b, source), lambda pair: count(*pair.parts))
        most = each(b, source, count)
        if before == NOTHING and sign > 0:
            own.values.type = replace(own.values.type, items=Domain(1, most) if most else NOTHING)
        return most

    return filled(b, own, fill)


def keys_of(b: Builder, entries: Value) -> Series:
    """Write `entries.keys()`."""
    return Series(length(b, entries), lambda place: item(b, entries, place), kind="view")


def values_of(b: Builder, entries: Value) -> Series:
    """Write `entries.values()`."""
    own = replace(entries, keys=()) if isinstance(entries, TableRow) else entries.values
    return Series(length(b, entries), lambda place: item(b, own, place), kind="view")


def items_of(b: Builder, entries: Value) -> Series:
    """Write `entries.items()`."""
    entries = entries if has_entries(entries) else pairs_of(b, entries)
    keys, values = keys_of(b, entries), values_of(b, entries)
    return replace(keys, item=lambda place: Group("tuple", (keys.item(place), values.item(place))))


def most_common(b: Builder, entries: Value, count: Value = NONE, /) -> Series:
    """Write `counter.most_common(count)`."""
    own = copy_of(b, entries)
    b.inline(prelude.sort, own.keys, own.values, TRUE)
    found = items_of(b, own)
    if count != NONE:
        found = replace(
            found, length=extreme(b, "min", found.length, extreme(b, "max", count, ZERO))
        )
    return replace(found, kind="list")


METHODS: dict[str, Callable[..., Any]] = {
    "get": get,
    "keys": keys_of,
    "values": values_of,
    "items": items_of,
    "copy": lambda b, entries: pairs_of(b, entries),
    "total": lambda b, entries: b.inline(prelude.sum_of, values_of(b, entries)),
    "most_common": most_common,
}

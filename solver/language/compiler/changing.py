"""The methods and stores that change a list, a set or a dictionary in place.

Each works out what the whole becomes, which then goes back to its variable or its field.
"""

import ast
from collections.abc import Callable
from dataclasses import replace

from oddsmith.solver.language.compiler import aliasing, entries, operators, prelude, storing
from oddsmith.solver.language.compiler.builder import Builder, Key, owner_of
from oddsmith.solver.language.compiler.ir import Register, Static
from oddsmith.solver.language.compiler.library import sorted_items, written
from oddsmith.solver.language.compiler.scalars import compare
from oddsmith.solver.language.compiler.sequences import (
    TOO_MANY,
    boxed,
    cloned,
    collect,
    each,
    item,
    kind_of,
    length,
    place_in,
    ranged,
    sliced,
)
from oddsmith.solver.language.compiler.values import (
    NONE,
    ZERO,
    Group,
    TableRow,
    Value,
    as_pairs,
    domain_of,
)
from oddsmith.solver.language.rules.moves import MOST_MOVES

Changed = tuple[Value, Value]
"""What the whole becomes, and what the method returns."""
_ELSEWHERE = (
    "compiled rules change in place only a variable or a field: give this a name of its own"
)
_LAST, _MISSING = Static(-1), "what is to be taken out is not there: test with in first"


def _with_room(items: Register, value: Value, more: int) -> None:
    most = min(items.type.most + more, MOST_MOVES)
    items.type = replace(items.type, items=items.type.items | domain_of(value), most=most)


def _append(b: Builder, old: Value, value: Value, /) -> Changed:
    value = boxed(b, value)
    _with_room(new := cloned(b, old, "list"), value, 1)
    b.do("push", new, value, detail=TOO_MANY)
    return new, NONE


def _put(b: Builder, old: Value, index: Value, value: Value) -> Register:
    place, value = place_in(b, old, index), boxed(b, value)
    _with_room(new := cloned(b, old, "list"), value, 0)
    b.do("put", new, place, value)
    return new


def _insert(b: Builder, old: Value, index: Value, value: Value, /) -> Changed:
    before, after = sliced(b, old, NONE, index, NONE), sliced(b, old, index, NONE, NONE)
    return collect(b, "list", before, Group("tuple", (value,)), after), NONE


def _pop(b: Builder, old: Value, index: Value = _LAST, /) -> Changed:
    place = place_in(b, old, index)
    return b.inline(prelude.without, old, place), item(b, old, place)


def _remove(b: Builder, old: Value, value: Value, /) -> Changed:
    b.check(compare(b, "le", ZERO, place := operators.place_of(b, old, value)), _MISSING)
    return b.inline(prelude.without, old, place), NONE


def _discard(b: Builder, old: Value, value: Value, /) -> Changed:
    return b.inline(prelude.among, old, Group("tuple", (value,)), Static(False)), NONE


def _take_out(b: Builder, old: Value, value: Value, /) -> Changed:
    b.check(operators.contains(b, old, value), _MISSING)
    return _discard(b, old, value)


def _set_entry(b: Builder, old: Value, key: Value, value: Value) -> Value:
    def fill() -> int:
        entries.put(b, new, key, value)
        return 1

    return entries.filled(b, new := entries.copy_of(b, old), fill)


def _pop_entry(b: Builder, old: Value, key: Value, *default: Value) -> Changed:
    old = b.pairs(old)
    place = entries.place_of(b, old, key := boxed(b, key))
    if not default:
        b.check(compare(b, "le", ZERO, place), entries.NO_KEY, key)
    keys, values = (b.inline(prelude.without, own, place) for own in (old.keys, old.values))
    keys.type, values.type = replace(keys.type, kind="keys"), replace(values.type, kind="values")
    found = entries.get(b, old, key, *default) if default else entries.value_at(b, old, place)
    return replace(old, keys=keys, values=values), found


def _set_default(b: Builder, old: Value, key: Value, default: Value = NONE, /) -> Changed:
    found = entries.get(b, old := b.pairs(old), key, default)
    return _set_entry(b, old, key, found), found


def _count(sign: int) -> Callable[..., Changed]:
    return lambda b, old, more, /: (entries.counted(b, entries.copy_of(b, old), more, sign), NONE)


_OF_DICTIONARIES: dict[str, Callable[..., Changed]] = {
    "pop": _pop_entry,
    "setdefault": _set_default,
    "clear": lambda b, old: (entries.empty(b, b.pairs(old).kind), NONE),
    "update": lambda b, old, more, /: (entries.updated(b, entries.copy_of(b, old), more), NONE),
}
_BY_KIND: dict[str | None, dict[str, Callable[..., Changed]]] = {
    "list": {
        "append": _append,
        "extend": lambda b, old, more, /: (collect(b, "list", old, more), NONE),
        "insert": _insert,
        "pop": _pop,
        "remove": _remove,
        "clear": lambda b, old: (Static([]), NONE),
        "sort": lambda b, old, **how: (written(b, sorted_items, "sort", (old,), how), NONE),
        "reverse": lambda b, old: (collect(b, "list", sliced(b, old, NONE, NONE, _LAST)), NONE),
    },
    "set": {
        "add": lambda b, old, one, /: (operators.as_set(b, old, Group("tuple", (one,))), NONE),
        "update": lambda b, old, *more: (operators.as_set(b, old, *more), NONE),
        "discard": _discard,
        "remove": _take_out,
        "clear": lambda b, old: (Static(set()), NONE),
    },
    "dict": _OF_DICTIONARIES,
    "counter": _OF_DICTIONARIES | {"update": _count(1), "subtract": _count(-1)},
}


def _kind_of(value: Value) -> str | None:
    return own.kind if (own := as_pairs(value)) else kind_of(value)


def call(
    b: Builder,
    owner: ast.expr,
    old: Value,
    name: str,
    args: tuple[Value, ...],
    keywords: dict[str, Value],
) -> Value:
    """Write a call of one of the `CHANGING` methods on the value of an expression."""
    if isinstance(old, TableRow) and old.is_keyed:
        return _update_row(b, old, name, args)
    if isinstance(old, TableRow) and not old.is_listed and name not in ("sort", "reverse"):
        storing.loosen(b, old)
    if not (method := _BY_KIND.get(_kind_of(old), {}).get(name)):
        b.refuse(f"compiled rules cannot {name} here: make a new tuple, as in kept + (face,)")
    new, result = written(b, method, name, (old, *args), keywords)
    replace_in_place(b, owner, old, new)
    return result


def _update_row(b: Builder, row: TableRow, name: str, args: tuple[Value, ...]) -> Value:
    is_dict = type(b.game.fields[min(row.fields)].given) is dict
    if not (is_dict and name == "update" and len(args) == 1 and entries.is_dictionary(args[0])):
        b.refuse("a compiled dictionary on the table keeps its keys: set each value by its key")
    source = b.pairs(args[0])

    def put(place: Value) -> None:
        # Each key comes once, so their order makes no difference.
        key = b.emit("get", source.keys.type.items, source.keys, place, detail=True)
        storing.store(b, storing.cell_of(b, row, key), entries.value_at(b, source, place))

    each(b, ranged(b, ZERO, length(b, source), Static(1)), put)
    return NONE


def set_item(b: Builder, owner: ast.expr, old: Value, index: Value, value: Value) -> None:
    """Write `owner[index] = value`, where the owner is a variable."""
    if entries.is_dictionary(old):
        new = _set_entry(b, old, index, value)
    elif kind_of(old) == "list":
        new = _put(b, old, index, value)
    else:
        b.refuse("this has no places to set: make it a list, or declare it with length=")
    replace_in_place(b, owner, old, new, keeps_length=True)


def replace_in_place(
    b: Builder, owner: ast.expr, old: Value, new: Value, keeps_length: bool = False
) -> None:
    """Put a changed list, set or dictionary in the place of the old one."""
    if isinstance(old, TableRow):
        for name in old.fields:
            aliasing.note_change(b, name)
        storing.store(b, old, new)
        return
    key = key_of(b, owner) or b.refuse(_ELSEWHERE)
    aliasing.note_change(b, key)
    b.reshapes[key] += not keeps_length
    b.variables[key] = new


def key_of(b: Builder, node: ast.expr) -> Key | None:
    """Return the variable that an expression names, if it does."""
    frame = isinstance(node, ast.Name) and owner_of(b.frame, node.id)
    return (frame.number, node.id) if frame else None  # type: ignore[attr-defined]

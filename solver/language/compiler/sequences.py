"""Everything that has items: their number, one by its place, and loops over them."""

import ast
import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from enum import Enum
from typing import Any

from oddsmith.solver.language.compiler import prelude
from oddsmith.solver.language.compiler.builder import Builder, Frame
from oddsmith.solver.language.compiler.cells import item_cell, length_cell, load
from oddsmith.solver.language.compiler.ir import (
    MOST,
    MOST_VALUES,
    NOTHING,
    Domain,
    Limit,
    Operand,
    Register,
    Sequence,
    Static,
)
from oddsmith.solver.language.compiler.scalars import (
    arithmetic,
    compare,
    constant,
    extreme,
    find,
    narrowed,
    picked,
    tabulated,
    whole,
)
from oddsmith.solver.language.compiler.source import sets_variables
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    NONE,
    ONE,
    ZERO,
    Deferred,
    Group,
    Pairs,
    Produced,
    Series,
    TableRow,
    Unordered,
    Value,
    as_sequence,
    domain_of,
    is_scalar,
    kind_of_constant,
    type_of,
)
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.language.rules.moves import MOST_MOVES
from oddsmith.solver.language.rules.words import rising

TOO_MANY = Limit("this has more items than there is room for: use fewer, or keep counts")
_NO_ITEMS = "this needs a roll, a tuple or a row, not a single value: did you mean roll(die, n)?"
CHANGED_IN_A_LOOP = "this changes what its loop goes through: go through a copy, as in list(...)"
_LONGEST_SHORT_LOOP, _MOST_TUPLES = 10_000, 1024
_SLOTS_OF_A_SET = 8
"""CPython puts each whole number under this in the slot of that number, and so in order."""


def kind_of(value: Value) -> str | None:
    """What Python would call it, if it has items."""
    if isinstance(value, TableRow):
        return "dict" if value.is_keyed else value.form.kind if value.is_listed else "list"
    if isinstance(value, Series | Pairs):
        return value.kind
    if isinstance(value, Static):
        return kind_of_constant(value.value)
    own = value if isinstance(value, Group) else as_sequence(type_of(value))
    return own.kind if own else None


def listed(items: Any) -> Any:
    """Return a constant's items in a form that can be indexed."""
    if isinstance(items, Set):
        return sorted(items, key=rising)
    return items if isinstance(items, tuple | list | str | range) else [*items]


def require_order(b: Builder, items: Value) -> None:
    """Decline going through a set in order, unless rising order is one that CPython may take.

    That is so for small numbers, and for words, whose order changes from run to run.
    """
    if kind_of(items) != "set":
        return
    own = items.form if isinstance(items, TableRow) else as_sequence(type_of(items))
    assert own
    is_free = not own.items.has_numbers and all(_has_words(one.value) for one in own.items.symbols)
    if not (is_free or own.most < 2 or own.items.within(0, _SLOTS_OF_A_SET - 1)):
        b.refuse("this depends on the order of a set: put sorted(...) round it")


def _has_words(value: object) -> bool:
    return (
        any(map(_has_words, value)) if isinstance(value, tuple) else isinstance(value, str | Enum)
    )


def length(b: Builder, items: Value) -> Operand:
    if isinstance(items, Pairs):
        return length(b, items.keys)
    if isinstance(items, TableRow) and items.is_listed:
        return (
            load(b, length_cell(items), Domain(0, items.form.most))
            if items.form.items != NOTHING
            else ZERO
        )
    if isinstance(items, Group | TableRow):
        return Static(len(items.parts) if isinstance(items, Group) else items.shape[0])
    if isinstance(items, Series):
        return items.length
    if isinstance(items, Register) and isinstance(items.type, Sequence):
        return b.emit("length", Domain(0, items.type.most), items) if items.type.most else ZERO
    if not (is_scalar(items) and domain_of(items).symbols):
        b.refuse(_NO_ITEMS)
    return tabulated(b, len, items)


def item(b: Builder, items: Value, place: Operand) -> Value:
    """The place has been checked."""
    if isinstance(items, Series):
        return items.item(place)
    if isinstance(items, Pairs):
        return item(b, items.keys, place)
    if isinstance(items, TableRow) and items.is_keyed:
        return picked(b, place, items.keys)
    if isinstance(items, TableRow):
        row = row_at(b, items, place)
        return row if row.shape else load(b, row)
    if isinstance(items, Group):
        return _part(b, items.parts, place)
    if isinstance(items, Static):
        own = listed(items.value)
        if isinstance(place, Static):
            return Static(own[place.value])
        return picked(b, place, [*map(Static, own)])
    if isinstance(items.type, Sequence):
        return b.emit("get", items.type.items, items, place)
    return tabulated(b, lambda own, at: listed(own)[at], items, place, is_safe=True)


def _part(b: Builder, parts: tuple[Value, ...], place: Operand, first: int = 0) -> Value:
    if isinstance(place, Static) or first == len(parts) - 1:
        return parts[place.value if isinstance(place, Static) else first]
    is_this = compare(b, "eq", place, Static(first))
    found = b.either(is_this, lambda: parts[first], lambda: _part(b, parts, place, first + 1))
    if found is CONFLICT:
        b.refuse(
            "the parts of this tuple are too unlike to go through: unpack it, as in a, b = pair"
        )
    return found


def place_in(b: Builder, items: Value, index: Value) -> Operand:
    """An index as a place from 0, once it is checked."""
    count, index = length(b, items), whole(b, index)
    place, most = index, domain_of(count).high
    if domain_of(index).low < 0:
        from_the_end = arithmetic(b, "mul", count, compare(b, "lt", index, ZERO))
        place = arithmetic(b, "add", index, from_the_end)
    limit = f", as there are {most}" if isinstance(count, Static) else ""
    cause = f"the index {{}} is out of range{limit}: count from 0, and test it first"
    b.check(compare(b, "lt", place, count), cause, index)
    b.check(compare(b, "le", ZERO, place), cause, index)
    own = domain_of(place)
    if most <= 0:
        b.fail(cause, index)
    return (
        place
        if own.within(0, most - 1)
        else narrowed(b, place, Domain(max(0, own.low), min(most - 1, own.high)))
    )


def row_at(b: Builder, row: TableRow, place: Operand) -> TableRow:
    if row.seat == NONE:
        return replace(row, shape=row.shape[1:], seat=place)
    if row.is_listed:
        return item_cell(b, row, place)
    step = arithmetic(b, "mul", place, Static(math.prod(row.shape[1:])))
    return replace(row, shape=row.shape[1:], offset=arithmetic(b, "add", row.offset, step))


def ranged(b: Builder, start: Operand, stop: Operand, step: Operand) -> Series:
    size: Operand
    if isinstance(step, Static):
        b.check(Static(step.value != 0), "a range cannot have a step of 0: give another")
        low, high = (start, stop) if step.value > 0 else (stop, start)
        span, size = arithmetic(b, "sub", high, low), Static(abs(step.value))
    else:
        span, size = arithmetic(b, "sub", stop, start), step
    count = span
    if size != ONE:
        count = arithmetic(
            b, "sub", ZERO, arithmetic(b, "floordiv", arithmetic(b, "sub", ZERO, span), size)
        )
    return Series(
        extreme(b, "max", count, ZERO),
        lambda place: arithmetic(b, "add", start, arithmetic(b, "mul", place, step)),
        (start, stop, step.value) if isinstance(step, Static) else None,
    )


def sliced(b: Builder, items: Value, start: Value, stop: Value, step: Value) -> Series:
    if not isinstance(step, Static):
        b.refuse("a slice's step must be a constant: go through a range instead")
    require_order(b, items)
    count, by = length(b, items), 1 if step == NONE else whole(b, step).value  # type: ignore[union-attr]
    least, most = (ZERO, count) if by > 0 else (Static(-1), arithmetic(b, "sub", count, ONE))

    def end(given: Value, usual: Operand) -> Operand:
        if given == NONE:
            return usual
        given = whole(b, given)
        given = arithmetic(
            b, "add", given, arithmetic(b, "mul", count, compare(b, "lt", given, ZERO))
        )
        return extreme(b, "min", extreme(b, "max", given, least), most)

    first, last = (least, most) if by > 0 else (most, least)
    places = ranged(b, end(start, first), end(stop, last), Static(by))
    inside = Domain(0, max(0, domain_of(count).high - 1))
    return Series(places.length, lambda n: item(b, items, narrowed(b, places.item(n), inside)))


def each(b: Builder, items: Value, body: Callable[[Value], Any], is_unordered: bool = False) -> int:
    """Write a loop. Returns how often at most the body runs."""
    if isinstance(items, Unordered):
        return each(b, items.items, body, is_unordered=True)
    if isinstance(items, Produced):
        return items.run(body)
    if isinstance(items, Deferred) and not isinstance(items.node, ast.Lambda):
        return _generate(b, items, body, is_unordered)
    if isinstance(items, Static) and isinstance(own := items.value, range):
        items = Series(Static(len(own)), Static, (Static(own.start), Static(own.stop), own.step))
    if isinstance(items, Series) and items.bounds:
        return _count(b, items.bounds, body, is_unordered)
    is_whole = not isinstance(items, Series) or items.kind == "view"

    def visit(place: Operand) -> None:
        ops, first, mark = b.block.ops, len(b.block.ops), _mark(b)
        value, reshapes = item(b, items, place), _reshapes(b, items)
        fetches = [op for op in ops[first:] if op.name == "get"]
        body(value)
        is_free = is_unordered and mark == _mark(b)
        if reshapes != _reshapes(b, items):
            b.refuse(CHANGED_IN_A_LOOP)
        if not is_free:
            require_order(b, items)
        for op in fetches:
            op.detail = is_free and is_whole

    if not is_unordered:
        require_order(b, items)
    return _count(b, (ZERO, length(b, items), 1), visit, is_unordered)


def _mark(b: Builder) -> tuple[int, int]:
    """This stays the same while nothing happens that outlasts the code being written."""
    frames = {frame.number for frame in b.frame.callers()}
    return b.effects, sum(count for key, count in b.changes.items() if key[0] in frames)


def _reshapes(b: Builder, items: Value) -> int:
    return sum(b.reshapes[name] for name in items.fields) if isinstance(items, TableRow) else 0


def _count(
    b: Builder,
    bounds: tuple[Operand, Operand, int],
    body: Callable[[Value], Any],
    is_unordered: bool,
) -> int:
    start, stop, step = bounds
    first, last = domain_of(start), domain_of(stop)
    low, high = (first.low, last.high - 1) if step > 0 else (last.low + 1, first.high)
    if low > high:
        return 0
    most, among = (high - low) // abs(step) + 1, None
    if isinstance(start, Static) and most <= 256:
        among = tuple(range(start.value, start.value + most * step, step))
    if most == 1 and isinstance(start, Static) and isinstance(stop, Static):
        body(start)
        return 1
    counter, done = (
        Register(first | Domain(low - abs(step), min(MOST, high + abs(step))), "loop"),
        object(),
    )

    def once() -> Operand:
        goes_on, ends = b.fork(b.flag("lt", *((counter, stop) if step > 0 else (stop, counter))))
        b.follow(ends, lambda: b.leave(done))
        b.merge(goes_on)
        if b.rounds > _LONGEST_SHORT_LOOP:
            b.do("lap")
        number, mark = Register(Domain(low, high, among), "loop"), _mark(b)
        taking = b.do("count", counter, results=(number,))
        body(number)
        # Such a loop over all seats looks the same from each.
        is_whole = is_unordered and _mark(b) == mark and (start, step) == (ZERO, 1)
        taking.detail = stop.value if is_whole and isinstance(stop, Static) else None
        return b.emit("advance", counter.type, number, Static(step))

    outer, b.rounds = b.rounds, b.rounds * most
    paths = b.gathering(done, lambda: b.repeat(once, (counter, start)))
    b.rounds = outer
    b.merge(paths)
    return most


@contextlib.contextmanager
def inside(b: Builder, frame: Frame) -> Iterator[None]:
    outer, site, node, b.frame = b.frame, b.site, b.node, frame
    try:
        yield
    finally:
        b.frame, b.site, b.node = outer, site, node


def _generate(
    b: Builder, generator: Deferred, body: Callable[[Value], Any], is_unordered: bool
) -> int:
    node, frame, consumer = generator.node, generator.frame, b.frame
    assert not isinstance(node, ast.Lambda)
    counts: dict[ast.comprehension, int] = {}
    is_unordered = is_unordered and not sets_variables(node)

    def clauses(first: ast.comprehension, *rest: ast.comprehension) -> None:
        def produce() -> None:
            if rest:
                return clauses(*rest)
            if isinstance(node, ast.DictComp):
                value: Value = Group("tuple", (b.evaluate(node.key), b.evaluate(node.value)))
            else:
                value = b.evaluate(node.elt)
            with inside(b, consumer):
                body(value)
            return None

        def take(value: Value) -> None:
            b.assign(first.target, value)
            passing, failing = [b.here()], []
            for condition in first.ifs:
                if passing:
                    b.merge(passing)
                    passing, fails = b.split(condition)
                    failing += fails
            paths = b.follow(passing, produce) + failing
            own = {n.id for n in ast.walk(first.target) if isinstance(n, ast.Name)}
            for path in paths:
                for name in own:
                    path.variables.pop((frame.number, name), None)
            b.merge(paths)

        # As in Python, the first iterable is worked out in the scope outside.
        with inside(b, frame.parent if first is node.generators[0] else frame):
            items = b.evaluate(first.iter)
        counts[first] = each(b, items, take, is_unordered)

    with inside(b, frame):
        clauses(*node.generators)
    return math.prod(counts.values())


def collect(b: Builder, kind: str, *sources: Value) -> Register:
    """The items of all the sources, in a new sequence."""
    made, most = b.emit("new", Sequence(kind, NOTHING, 0)), 0

    def push(value: Value) -> None:
        value = boxed(b, value)
        made.type = Sequence(kind, made.type.items | domain_of(value), MOST_MOVES)
        b.do("push", made, value, detail=TOO_MANY)

    for source in sources:
        if isinstance(source, Group):
            for part in source.parts:
                push(part)
            most += len(source.parts)
        else:
            most += each(b, source, push)
    made.type = replace(made.type, most=min(most, MOST_MOVES))
    return made


def cloned(b: Builder, items: Value, kind: str) -> Register:
    """Return a copy of some items that may be changed in place."""
    if not (isinstance(items, Register) and isinstance(items.type, Sequence)):
        items = collect(b, kind, items)
    return b.emit("clone", Sequence(kind, items.type.items, items.type.most), items)


def boxed(b: Builder, value: Value) -> Operand:
    """Return an item as a scalar. A tuple becomes one of the constants that it can be."""
    if is_scalar(value):
        return value
    if isinstance(value, Group) and value.kind == "tuple":
        return tabulated(b, lambda *own: own, *(boxed(b, part) for part in value.parts))
    if not (isinstance(value, Register) and kind_of(value) in ("tuple", "roll")):
        b.refuse("a compiled list, set or dictionary holds whole numbers, words and tuples of them")
    faces = sorted(value.type.items.values(MOST_VALUES) or (), key=lambda one: rising(one.value))
    known = _likely_tuples(len(faces), value.type.most)
    if not (known and faces) or (len(faces) + 1) ** max(map(len, known)) >= MOST:
        b.refuse("there are too many tuples that this can be: use its sum, or a shorter one")
    base, make = len(faces) + 1, Roll if kind_of(value) == "roll" else tuple
    codes = [Static(sum((n + 1) * base**at for at, n in enumerate(own[::-1]))) for own in known]
    place = find(b, b.inline(prelude.as_digits, value, Static((*(f.value for f in faces),))), codes)
    b.check(compare(b, "le", ZERO, place), Limit("this tuple is not in rising order: sort it"))
    constants = [Static(make(faces[n].value for n in own)) for own in known]
    return picked(b, narrowed(b, place, Domain(0, len(known) - 1)), constants)


def _likely_tuples(faces: int, most: int) -> list[tuple[int, ...]]:
    """Return all tuples, or else the rising ones, or else those without twins, if they are few."""
    ways: list[Callable[[range, int], Iterable[tuple[int, ...]]]] = [
        lambda places, count: itertools.product(places, repeat=count),
        itertools.combinations_with_replacement,
        itertools.combinations,
    ]
    for way in ways:
        every = (own for count in range(most + 1) for own in way(range(faces), count))
        if len(found := [*itertools.islice(every, _MOST_TUPLES + 1)]) <= _MOST_TUPLES:
            return found
    return []


def parts(b: Builder, items: Value, count: int) -> Iterable[Value]:
    """For unpacking."""
    if isinstance(items, Deferred | Produced):
        items = collect(b, "tuple", items)
    require_order(b, items)
    found = length(b, items)
    cause = f"this has {{}} items where {count} are needed: give as many"
    b.check(compare(b, "eq", found, Static(count)), cause, found)
    if isinstance(items, Static):
        return map(Static, constant(b, listed, items.value).value)
    return [item(b, items, Static(place)) for place in range(count)]

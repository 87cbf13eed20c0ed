"""Everything that has items: their number, one by its place, and loops over them."""

import ast
import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

from oddsmith.solver.language.compiler.builder import Builder, Frame
from oddsmith.solver.language.compiler.ir import (
    MOST,
    NOTHING,
    Domain,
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
from oddsmith.solver.language.rules.declarations import LARGEST_STORED
from oddsmith.solver.language.rules.dice import rising
from oddsmith.solver.language.rules.moves import MOST_MOVES

STORED = Domain(-LARGEST_STORED, LARGEST_STORED)
TOO_MANY = f"this has more items than there is room for ({MOST_MOVES} at most): use fewer"
_NO_ITEMS = "this needs a roll, a tuple or a row, not a single value: did you mean roll(die, n)?"
_LONGEST_SHORT_LOOP = 10_000


def kind_of(value: Value) -> str | None:
    """What Python would call it, if it has items."""
    if isinstance(value, TableRow):
        return "list"
    if isinstance(value, Series):
        return "range"
    if isinstance(value, Static):
        return kind_of_constant(value.value)
    own = value if isinstance(value, Group) else as_sequence(type_of(value))
    return own.kind if own else None


def _listed(items: Any) -> Any:
    if isinstance(items, Set):
        return (
            sorted(items, key=rising) if all(isinstance(n, int | str) for n in items) else [*items]
        )
    return [*items] if isinstance(items, Mapping) or not hasattr(items, "__getitem__") else items


def length(b: Builder, items: Value) -> Operand:
    if isinstance(items, Group | TableRow):
        return Static(len(items.parts) if isinstance(items, Group) else items.shape[0])
    if isinstance(items, Series):
        return items.length
    if isinstance(items, Register) and isinstance(items.type, Sequence):
        return b.emit("length", Domain(0, items.type.most), items) if items.type.most else ZERO
    if not (is_scalar(items) and domain_of(items).symbols):
        b.fail(_NO_ITEMS)
    return tabulated(b, len, items)


def item(b: Builder, items: Value, place: Operand) -> Value:
    """The place has been checked."""
    if isinstance(items, Series):
        return items.item(place)
    if isinstance(items, TableRow):
        row = row_at(b, items, place)
        return row if row.shape else load(b, row)
    if isinstance(items, Group):
        return _part(b, items.parts, place)
    if isinstance(items, Static):
        listed = _listed(items.value)
        if isinstance(place, Static):
            return Static(listed[place.value])
        return picked(b, place, [*map(Static, listed)])
    if isinstance(items.type, Sequence):
        return b.emit("get", items.type.items, items, place)
    return tabulated(b, lambda own, at: _listed(own)[at], items, place, is_safe=True)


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
    step = arithmetic(b, "mul", place, Static(math.prod(row.shape[1:])))
    return replace(row, shape=row.shape[1:], offset=arithmetic(b, "add", row.offset, step))


def load(b: Builder, cell: TableRow, domain: Domain = STORED) -> Register:
    # Within a move, a field may leave its range for a while.
    if (
        b.purpose == "payoff"
        and len(cell.fields) == 1
        and (field := b.game.fields.get(min(cell.fields)))
    ):
        low, high = field.low, field.high
        domain = Domain(domain.low if low is None else low, domain.high if high is None else high)
    return b.emit("load", domain, cell.offset, cell.seat, detail=cell)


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
    if isinstance(items, Deferred) and not isinstance(items.node, ast.Lambda):
        return _generate(b, items, body, is_unordered)
    if isinstance(items, Static) and isinstance(own := items.value, range):
        items = Series(Static(len(own)), Static, (Static(own.start), Static(own.stop), own.step))
    if not (isinstance(items, Series) and items.bounds):
        count = length(b, items)
        return _count(b, (ZERO, count, 1), lambda place: body(item(b, items, place)), is_unordered)
    return _count(b, items.bounds, body, is_unordered)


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
        if most > _LONGEST_SHORT_LOOP:
            b.do("lap", detail=done)
        number, effects = Register(Domain(low, high, among), "loop"), b.effects
        taking = b.do("count", counter, results=(number,))
        body(number)
        # Such a loop over all seats looks the same from each.
        is_whole = is_unordered and b.effects == effects and (start, step) == (ZERO, 1)
        taking.detail = stop.value if is_whole and isinstance(stop, Static) else None
        return b.emit("advance", counter.type, number, Static(step))

    if most > _LONGEST_SHORT_LOOP:
        b.do("enter", detail=done)
    b.merge(b.gathering(done, lambda: b.repeat(once, (counter, start))))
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

        counts[first] = each(b, b.evaluate(first.iter), take, is_unordered)

    with inside(b, frame):
        clauses(*node.generators)
    return math.prod(counts.values())


def collect(b: Builder, kind: str, *sources: Value) -> Register:
    """The items of all the sources, in a new sequence."""
    made, most = b.emit("new", Sequence(kind, NOTHING, 0)), 0

    def push(value: Value) -> None:
        if not is_scalar(value):
            b.refuse(
                "a list that is made as the game goes holds whole numbers or words: keep one list "
                "for each part"
            )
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


def parts(b: Builder, items: Value, count: int) -> Iterable[Value]:
    """For unpacking."""
    if isinstance(items, Deferred):
        items = collect(b, "tuple", items)
    found = length(b, items)
    cause = f"this has {{}} items where {count} are needed: give as many"
    b.check(compare(b, "eq", found, Static(count)), cause, found)
    if isinstance(items, Static):
        return map(Static, constant(b, _listed, items.value).value)
    return [item(b, items, Static(place)) for place in range(count)]

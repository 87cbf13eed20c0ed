"""Rolls, draws, choices, events and gains.

The game pauses just before the arguments of a roll or a choice are worked out, so that a state need
not hold its options. An `anchor` marks that place, and the `ask` after it takes each move in turn.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler import prelude
from oddsmith.solver.language.compiler.builder import PLAY, Builder
from oddsmith.solver.language.compiler.cells import Regrown, load
from oddsmith.solver.language.compiler.declared import CHOICE, DRAW, FORCED, ROLL, SEAT, cell
from oddsmith.solver.language.compiler.ir import Domain, Limit, Operand, Register, Static
from oddsmith.solver.language.compiler.library import Writer, written
from oddsmith.solver.language.compiler.operators import in_rising_order
from oddsmith.solver.language.compiler.scalars import (
    arithmetic,
    compare,
    extreme,
    narrowed,
    picked,
    real,
    require_unlike,
    tabulated,
    whole,
)
from oddsmith.solver.language.compiler.sequences import collect, kind_of, length, listed
from oddsmith.solver.language.compiler.values import (
    NONE,
    ONE,
    ZERO,
    Group,
    Series,
    TableRow,
    Unordered,
    Value,
    Written,
    as_sequence,
    domain_of,
    is_fixed,
    is_real,
    is_scalar,
    type_of,
)
from oddsmith.solver.language.rules.base import (
    EMPTY_BAG,
    NO_DIE,
    NO_EVENT,
    NO_GAINS,
    NO_OPTIONS,
    TOO_MANY_OPTIONS,
    TURN_EVENT,
    event_name,
)
from oddsmith.solver.language.rules.dice import (
    MOST_DICE,
    Die,
    Face,
    most_at_once,
    ways_of,
    weighted_rolls,
)
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    EVENTS,
    FIRST_FRACTION,
    GAIN,
    LABEL,
    MOST_EVENTS,
    MOST_MOVES,
    MOST_SEATS,
    SAME_ROLL,
    WEIGHT,
)
from oddsmith.solver.language.rules.words import option_name, rising
from oddsmith.solver.language.tracebacks import Site

FRACTIONS = "gain"
"""In place of a field that has `Regrown`: a gain may be a fraction."""
_MOST_LISTED_OPTIONS = 32
_TOO_MANY_OPTIONS = f"there are {{}} options, and the limit is {MOST_MOVES:,}: choose in two steps"


@dataclass(eq=False)
class Pause:
    kind: str
    site: Site
    within: tuple[str, ...] = ()
    """The functions that are under way, the outermost first."""
    variables: list[tuple[str, Value]] = field(default_factory=list)
    rolls: tuple[tuple[Face, ...], ...] = ()
    """By label."""
    options: tuple[Static, ...] = ()
    """Those that are known to be possible, in order."""
    others: tuple[Face, ...] | None = None
    """If there can be more: () for any numbers, or else the faces of dice to keep."""
    order: int = field(default_factory=itertools.count().__next__)


def pause_here(b: Builder, kind: str) -> Any:
    own = [
        (name, value) for (frame, name), value in b.variables.items() if not b.frames[frame].is_ours
    ]
    frames = [frame for frame in b.frame.callers() if not frame.is_ours and not frame.parent]
    b.pause = Pause(kind, b.site, tuple(frame.function.__name__ for frame in reversed(frames)), own)
    anchor = b.go_on("anchor", detail=b.pause)
    kept = [
        value for name, value in own if name in b.game.remembered and isinstance(value, Register)
    ]
    if kind == CHOICE and kept:
        b.do("remember", *kept)
    return anchor


def on_turn(b: Builder) -> Operand:
    if b.game.seats == 1:
        return ZERO
    return load(b, cell(SEAT, "seat"), Domain.of(tuple(map(Static, range(b.game.seats)))))


def write_cell(b: Builder, index: int, value: Operand, field: str = "") -> None:
    b.do("store", Static(index), ZERO, value, detail=cell(index, field))


def happen(b: Builder, bits: Operand) -> None:
    write_cell(b, EVENTS, arithmetic(b, "or_", load(b, cell(EVENTS), Domain(0, 2**17)), bits))


def ask(b: Builder, count: Operand, by: Operand) -> Register:
    place = Register(Domain(0, max(0, min(domain_of(count).high, MOST_MOVES) - 1)))
    b.check(compare(b, "le", count, Static(MOST_MOVES)), _TOO_MANY_OPTIONS, count)
    side = by
    if by != Static(CHANCE) and len(b.game.teams) < b.game.players:
        side = picked(b, by, [*map(Static, b.game.sides)])
    b.go_on("ask", count, side, by, detail=b.pause, results=(place,))
    b.happened = frozenset()
    return place


def _outcome(b: Builder, label: Operand, ways: Operand) -> None:
    write_cell(b, LABEL, label)
    write_cell(b, WEIGHT, ways)


def offer(b: Builder, option: Operand) -> None:
    write_cell(b, LABEL, b.emit("label", Domain(0), option, detail=b.pause))


INTRINSICS: dict[str, Writer] = {"ask": ask, "outcome": _outcome, "offer": offer}
Arguments = Callable[[], tuple[tuple[Value, ...], dict[str, Value]]]


def write_move(b: Builder, name: str, arguments: Arguments) -> Value:
    if b.purpose != PLAY:
        b.refuse(f"{b.purpose} cannot {name}, as it is no part of a turn: do that in turn")
    if name in _AT_ONCE:
        return written(b, _AT_ONCE[name], name, *arguments())
    kind, prepare = _PAUSING[name]
    anchor, effects = pause_here(b, kind), b.effects
    finish = written(b, prepare, name, *arguments())
    if b.effects != effects:
        # The arguments roll or change something, which must happen only once.
        anchor.name = "jump"
        pause_here(b, kind)
    return finish()


def _decider(b: Builder, by: Value) -> Operand:
    seat, players = on_turn(b) if by == NONE else whole(b, by), b.game.players
    b.game.has_other_deciders |= by != NONE
    cause = f"{{}} is no player's seat: they count from 0 to {players - 1}; use % self.players"
    b.check(compare(b, "le", ZERO, seat), cause, seat)
    b.check(compare(b, "lt", seat, Static(players)), cause, seat)
    return (
        seat
        if domain_of(seat).within(0, players - 1)
        else narrowed(b, seat, Domain(0, players - 1))
    )


def _is_few(options: Any) -> bool:
    return not isinstance(options, range) or not options[MOST_MOVES:]


def _is_iterable(b: Builder, value: Value) -> bool:
    if not is_scalar(value):
        return not is_real(value)
    own = [one.value for one in domain_of(value).symbols]
    kinds = {isinstance(one, Iterable) and not isinstance(one, str) for one in own}
    if True in kinds and (False in kinds or domain_of(value).has_numbers):
        b.refuse("this may be one option or several: put it in a list")
    return True in kinds


def _choose(b: Builder, *given: Value, by: Value = NONE) -> Callable[[], Value]:
    options = given[0] if len(given) == 1 and _is_iterable(b, given[0]) else Group("tuple", given)
    if isinstance(options, Static) and not _is_few(options.value):
        b.refuse(TOO_MANY_OPTIONS)
    if kind_of(options) == "set" and isinstance(options, Static):
        options = Static(listed(options.value))
    elif kind_of(options) == "set":
        options = collect(b, "list", Unordered(options))
    if isinstance(options, Group) and all(isinstance(part, Static) for part in options.parts):
        options = Static(tuple(part.value for part in options.parts))
    if not (isinstance(options, Series) and options.bounds):
        is_distinct = isinstance(options, Static) and len(
            set(map(Static, options.value or ()))
        ) == len(options.value or ())
        if not (is_distinct and kind_of(options) in ("tuple", "list", "range")):
            options = b.inline(prelude.drop_twins, collect(b, "list", options))
    if isinstance(options, Register):
        options.name = "options"
    seat = _decider(b, by)

    def finish() -> Value:
        b.check(compare(b, "lt", ZERO, length(b, options)), NO_OPTIONS)
        pause, option = b.pause, b.inline(prelude.choose, options, seat)
        if is_real(option):
            b.refuse("a compiled option is no fraction: offer a whole number, and divide it")
        symbols = domain_of(option).symbols
        names = {option_name(one.value) for one in symbols if is_fixed(one.value)}
        if len(names) < len(symbols) or not all(name.strip() for name in names):
            b.refuse("these options may not all have names of their own: offer words or tuples")
        known = domain_of(option).values(_MOST_LISTED_OPTIONS)
        pause.options, pause.others = (known, None) if known else (symbols, ())
        return option

    return finish


def faces_of(b: Builder, dice: Value) -> tuple[Face, ...]:
    """All that they can show."""
    own = as_sequence(type_of(dice))
    faces = own.items.values(1000) if own else None
    if faces is None:
        b.refuse("these are not known to be dice: keep a part of what roll gave")
    return tuple(sorted((face.value for face in faces), key=rising)) or (0,)


@functools.lru_cache(maxsize=64)
def ranking(faces: tuple[Face, ...], most: int) -> tuple[Static, Static, Static]:
    """The tables for `prelude.rank`, for as many dice as have ranks that a state can hold."""
    kinds = len(faces)
    counts = [n for n in range(most + 1) if math.comb(n + kinds, kinds) < 2**31]
    fewer = tuple(math.comb(n + kinds - 1, kinds) for n in counts)
    binomials = tuple(math.comb(face + n, n + 1) for n in counts for face in range(kinds))
    return Static(faces), Static(fewer), Static(binomials)


def _keep(b: Builder, dice: Value, *, by: Value = NONE) -> Callable[[], Value]:
    if not (isinstance(dice, Register) and kind_of(dice) == "roll" and not is_scalar(dice)):
        dice = in_rising_order(b, "roll", dice)
    dice.name, seat = "dice", _decider(b, by)

    def finish() -> Value:
        pause, kept = b.pause, b.inline(prelude.keep, dice, seat)
        pause.others = faces_of(b, dice)
        offer(b, b.inline(prelude.rank, kept, *ranking(pause.others, dice.type.most)))
        return kept

    return finish


def _draw(b: Builder, row: Value) -> Callable[[], Value]:
    if not (isinstance(row, TableRow) and len(row.shape) == 1 and not (row.keys or row.form)):
        b.refuse(
            "a compiled draw takes a row of counts on the table: declare one, as in "
            "bag = shared([6, 4, 3])"
        )
    return lambda: b.inline(prelude.draw, row, Static(EMPTY_BAG))


class _Throws(NamedTuple):
    spans: dict[tuple[Die, int], range]
    """The rows for so many of a die."""
    rolls: tuple[tuple[Face, ...], ...]
    ways: Static
    faces: list[Static]
    """Those of all rows, each filled up to the longest."""


@functools.lru_cache(maxsize=64)
def _throws(dice: tuple[Die, ...], counts: range) -> _Throws:
    spans: dict[tuple[Die, int], range] = {}
    rolls: list[tuple[tuple[Face, ...], int]] = []
    for die in dice:
        for count in counts:
            first = len(rolls)
            rolls += weighted_rolls(count, ways_of(die)).items()
            spans[die, count] = range(first, len(rolls))
    padded = [(*faces, *[dice[0].faces[0]] * (counts[-1] - len(faces))) for faces, _ in rolls]
    faces, ways = zip(*rolls, strict=True)
    return _Throws(spans, faces, Static(ways), [Static(face) for row in padded for face in row])


def _roll(b: Builder, die: Value, n: Value = NONE) -> Callable[[], Value]:
    symbols = domain_of(die).symbols if is_scalar(die) else ()
    if not (dice := tuple(one.value for one in symbols if isinstance(one.value, Die))):
        b.fail(NO_DIE)
    require_unlike(b, Domain.of(tuple(Static(face) for one in dice for face in one.faces)))
    number = ONE if n == NONE else whole(b, n)
    cause = f"{{}} dice cannot be rolled: keep their number from 0 to {MOST_DICE}"
    b.check(compare(b, "le", ZERO, number), cause, number)
    b.check(compare(b, "le", number, Static(MOST_DICE)), cause, number)
    own, most = domain_of(number), min(map(most_at_once, dice))
    number = narrowed(b, number, Domain(max(0, own.low), min(MOST_DICE, own.high)))

    def batch(count: Operand) -> tuple[Operand, _Throws, int]:
        table = _throws(dice, range(domain_of(count).low, domain_of(count).high + 1))
        first = tabulated(b, lambda *key: table.spans[key].start, die, count)
        rows = tabulated(b, lambda *key: len(table.spans[key]), die, count)
        b.pause.rolls = table.rolls
        row = b.inline(prelude.throw, first, rows, table.ways)
        return narrowed(b, row, Domain(0, len(table.rolls) - 1)), table, domain_of(count).high

    def several(count: Operand) -> Register:
        row, table, width = batch(count)
        start = arithmetic(b, "mul", row, Static(width))
        faces = Series(
            count, lambda place: picked(b, arithmetic(b, "add", start, place), table.faces)
        )
        found = collect(b, "roll", faces)
        found.type = replace(found.type, least=domain_of(count).low)
        return found

    def more(count: Operand) -> Register:
        pause_here(b, ROLL)
        faces = several(extreme(b, "max", count, ONE))
        happen(b, Static(1 << SAME_ROLL))
        return faces

    def finish() -> Value:
        if n == NONE:
            row, table, _ = batch(ONE)
            return picked(b, row, table.faces)
        first = several(extreme(b, "min", number, Static(most)))
        if domain_of(number).high <= most:
            return first
        found = b.inline(prelude.throw_many, Written(more), first, number, Static(most))
        return collect(
            b, "roll", Series(number, lambda place: b.emit("get", found.type.items, found, place))
        )

    return finish


def _event(b: Builder, name: Value) -> None:
    words = domain_of(name).symbols if is_scalar(name) and not domain_of(name).has_numbers else ()
    names = [event_name(option_name(one.value)) for one in words]
    if not (names and all(names)) or "turn" in names:
        b.refuse(TURN_EVENT if "turn" in names else NO_EVENT)
    b.game.events += [one for one in dict.fromkeys(names) if one not in b.game.events]
    if len(b.game.events) > MOST_EVENTS:
        b.refuse(f"a game has up to {MOST_EVENTS - 1} events: let some share a name")
    bit = tabulated(b, lambda word: 1 << b.game.events.index(event_name(option_name(word))), name)
    if b.happened.intersection(names):
        # A move has each event only once, so a second time begins another move.
        twice = compare(b, "ne", arithmetic(b, "and_", load(b, cell(EVENTS)), bit), ZERO)
        b.either(twice, lambda: _begin_another_move(b), lambda: None)
    happen(b, bit)
    b.happened |= set(names)


def _begin_another_move(b: Builder) -> None:
    pause_here(b, FORCED)
    ask(b, ONE, Static(CHANCE))


def _gain(b: Builder, points: Value) -> None:
    goal = b.game.goal
    if goal.is_share or goal.fewest is not None:
        b.refuse(NO_GAINS)
    b.game.has_gains = True
    side: Operand = ZERO
    if len(b.game.teams) > 1:
        side = picked(b, _decider(b, NONE), [*map(Static, b.game.sides)])
    if is_real(points) and not b.game.has_fractions:
        raise Regrown(FRACTIONS, None)
    total = arithmetic(b, "floordiv", load(b, cell(GAIN)), Static(MOST_SEATS))
    if b.game.has_fractions:
        total = b.emit("gain", Domain(-FIRST_FRACTION, 2 * FIRST_FRACTION), total, real(b, points))
    else:
        total = arithmetic(b, "add", total, whole(b, points))
        cause = Limit("a gain of {} at once is too large: scale the points down")
        b.check(compare(b, "lt", total, Static(FIRST_FRACTION)), cause, total)
        b.check(compare(b, "lt", Static(-FIRST_FRACTION), total), cause, total)
    write_cell(b, GAIN, arithmetic(b, "add", arithmetic(b, "mul", total, Static(MOST_SEATS)), side))


_AT_ONCE: dict[str, Writer] = {"event": _event, "gain": _gain}
_PAUSING: dict[str, tuple[str, Writer]] = {
    "roll": (ROLL, _roll),
    "draw": (DRAW, _draw),
    "choose": (CHOICE, _choose),
    "keep": (CHOICE, _keep),
}

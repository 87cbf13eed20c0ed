"""Typed positions, for a game with no notation of its own: its fields, and the turn's variables."""

import contextlib
import functools
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from oddsmith.solver.engine.model.positions import (
    cells_of,
    fields_of,
    is_over,
    typed_field,
    variable_names,
)
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.language.compiler.declared import CHOICE, DECISION, PAUSE, ROLL, SEAT
from oddsmith.solver.language.guide.typed import TypedPosition, finished, impossible, written
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import (
    DICE,
    NUMBER,
    PAIRS,
    Variable,
    entry_in,
    is_typed_as,
    some_of,
    split_items,
)
from oddsmith.solver.language.rules.fields import LARGEST_STORED, TableField
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.words import meant, one_word, part_names, scalar
from oddsmith.solver.play.words.completing import Candidate
from oddsmith.solver.play.words.reachable import always_reset, look_through
from oddsmith.solver.play.words.rolled import after_the_roll
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, either, quote, unknown

_FIRST_MOVES = 40
OPEN, THE_ROLL = "open", "roll"


def _decisions(model: Any) -> dict[int, Stop]:
    return {n: stop for n, stop in enumerate(model.program.stops) if stop.kind == CHOICE}


@functools.lru_cache(maxsize=64)
def vocabulary(model: Any) -> tuple[dict[str, str], str]:
    """Return the meaning of each field and variable by its name, and an example."""
    meanings = {"seat": "whose turn it is, from 1"}
    for name, field in model.declared.fields.items():
        size = field.start.size // (len(field.start) if field.is_per_seat else 1)
        each = "a number" if field.start.ndim == field.is_per_seat else f"{size} numbers"
        if field.keys:
            each = f"KEY:NUMBER for any of {some_of([str(scalar(key)) for key in field.keys])}"
        if field.places:
            each += f", or the names of those that are 1, such as {field.places[0]}"
        if slots := model.program.slots.get(name):
            each = _kind_of(slots[0])
        meanings[name.lower()] = each + (" for each seat, in order" if field.is_per_seat else "")
    decisions = _decisions(model).values()
    if sheet := _sheet(model):
        example = ",".join(sheet.places[-2:])
        meanings[OPEN] = f"in place of {sheet.name.lower()}: its places that are 0, as in {example}"
    for name in variable_names(model):
        stop, held = next(
            (stop, one) for stop in decisions for one in stop.held if one.name == name
        )
        what = _kind_of(held)
        what = (
            f"{what}, of this turn"
            if held.is_named
            else f"{what} with no name in the rules, such as the count of a loop, from 0"
        )
        meanings[name] = f"{what} (line {stop.site.line})"
    if _takes_a_roll(model):
        meanings[THE_ROLL] = "the dice just rolled, as they lie"
    if any(_needs_number(model, stop) for stop in decisions):
        meanings[DECISION] = "which one is meant: " + "; ".join(
            _listed(model, stop) for stop in decisions
        )
    return meanings, _example(model)


def _sheet(model: Any) -> TableField | None:
    """Return the game's one row with names that starts empty, if `open` means nothing else."""
    fields = model.declared.fields
    rows = [one for one in fields.values() if one.places and not one.start.any()]
    is_taken = OPEN in (*map(str.lower, fields), *variable_names(model))
    return rows[0] if len(rows) == 1 and not is_taken else None


def _takes_a_roll(model: Any) -> bool:
    """Say whether the game has dice, and `roll` means nothing else."""
    is_taken = THE_ROLL in (*map(str.lower, model.declared.fields), *variable_names(model))
    return not is_taken and any(stop.kind == ROLL for stop in model.program.stops)


def _kind_of(held: Variable) -> str:
    records = [word for word in held.words if word[0] == "(" and part_names(meant(word))]
    if records and held.form == NUMBER:
        return f"({','.join(part_names(meant(records[0])))}), such as {max(records, key=len)}"
    if held.form == NUMBER:
        return either(
            [some_of(held.words)] * bool(held.words) + ["a number"] * (held.low <= held.high)
            or ["a value"]
        )
    return {DICE: "dice", PAIRS: "KEY:VALUE for each entry"}.get(held.form, "a list")


def _example(model: Any) -> str:
    """An early decision, without the fields that are as at the opening."""
    state = opening = model.opening()
    with contextlib.suppress(Faulted), model.unexplained():
        for _ in range(_FIRST_MOVES):
            found = model.expand(state[None])
            if found.movers[0] == NOBODY:
                break
            if found.movers[0] >= 0 and found.counts[0] > 1:
                usual = write(model, opening).items()
                own = (pair for pair in write(model, state).items() if pair not in usual)
                return written({"seat": 1, **dict(own)})
            state = found.after[len(found.after) // 2]
    return "seat=1"


def other_names(model: Any) -> list[str]:
    """List the further names that may be typed, though they tell nothing or nothing new."""
    return [
        DECISION,
        *(name for stop in _decisions(model).values() for name in stop.known if name != "me"),
    ]


def _number_of(model: Any, stop: Stop) -> int:
    return 1 + [one is stop for one in _decisions(model).values()].index(True)


def _listed(model: Any, stop: Stop) -> str:
    names = [model.actions[label].name for label in stop.labels]
    is_short = 0 < len(names) <= 4 and not stop.has_others
    what = either(names) if is_short else quote(stop.site.text.removesuffix(":"))
    return f"{DECISION}={_number_of(model, stop)} for {what} (line {stop.site.line})"


def _needs_number(model: Any, stop: Stop) -> bool:
    names = {held.name for held in stop.held}
    fitting = _fitting(_decisions(model), names, lambda name, known: True)
    return not names or [one is stop for one in fitting.values()] != [True]


def _fitting(
    stops: dict[int, Stop], given: set[str], agrees: Callable[[str, Any], bool]
) -> dict[int, Stop]:
    """Return the decisions that hold most of what is given, with any that lack nothing first.

    Beside one that lacks nothing, another may still be meant if it lacks just a number, such as a
    count of throws. If it lacks dice, they would have been given.
    """
    fitting = {
        n: s
        for n, s in stops.items()
        if all(name in s.known and agrees(name, s.known[name]) for name in given)
    }

    def held(stop: Stop) -> int:
        return sum(stop.known[name] is not None for name in given)

    most = max(map(held, fitting.values()), default=0)
    lacking = {n: _lacking(stop, given) for n, stop in fitting.items() if held(stop) == most}
    whole = [n for n, own in lacking.items() if not own]
    others = (n for n, own in lacking.items() if not whole or {one.form for one in own} == {NUMBER})
    return {n: fitting[n] for n in (*whole, *others)}


def _lacking(stop: Stop, given: set[str]) -> list[Variable]:
    """Return the named variables of a decision that are not given."""
    covered = {stop.known[name] for name in given}
    return [one for one in stop.held if one.is_named and one not in covered]


def write(model: Any, state: Ints) -> dict[str, object]:
    """Return one state's fields and variables, and its decision if they do not tell that."""
    fields, stop = fields_of(model, state), model.stop_at(state)
    if stop.kind == CHOICE and _needs_number(model, stop):
        fields[DECISION] = _number_of(model, stop)
    return fields


def read(model: Any, position: TypedPosition) -> Ints:
    """Return the state that a typed position names."""
    start = _table(model, position)
    if model.program.replay and position.is_checked:
        # A replayer knows only those decisions and values that it has met.
        look_through(model, start)
    given = {name for name in other_names(model) if name in position} - {DECISION}
    if THE_ROLL in position and _takes_a_roll(model):
        state = after_the_roll(model, position, _unless_over(model, start), given - {THE_ROLL})
        for name, value in () if position.played else write(model, state).items():
            position.note(name, value)
        return state
    is_under_way = bool(given) or DECISION in position or _is_mid_turn(model, position, start)
    if not (is_under_way or position.is_a_decision):
        return _unless_over(model, start)
    stops = _decisions(model)
    if DECISION in position and stops:
        number = [*stops][position.whole(DECISION, 1, 1, len(stops)) - 1]
        stops = {number: stops[number]}
    fitting = _fitting(stops, given, lambda name, known: _agrees(position, name, known))
    if not is_under_way:
        # With no variables it is the start of the turn, unless a later decision has none either.
        first = model.settled(_unless_over(model, start))[0]
        fitting = {n: stop for n, stop in stops.items() if not stop.held and n != first[PAUSE]}
        if not (fitting and any(position)):
            return start
        fitting |= {n: stop for n, stop in stops.items() if n == first[PAUSE]}
    if not fitting:
        _refuse(model, position, stops, given)
    typed = (_with_variables(model, start, number, position, given) for number in fitting)
    candidates = [Candidate(model, position, one, given, partial(write, model)) for one in typed]
    if not (is_under_way or any(one.fits_as_typed for one in candidates)):
        return start
    state = _meant(model, position, candidates, given).completed()
    for name, value in write(model, state).items():
        position.note(name, value)
    return state


def _is_mid_turn(model: Any, position: TypedPosition, table: Ints) -> bool:
    """Say whether a field has a value that it has only while a turn is under way."""
    changed = {name for stop in _decisions(model).values() for name in stop.changed}
    cells = [cell for name in sorted(changed) for cell in cells_of(model, name)]
    unusual = [cell for cell in cells if table[cell] != model.opening()[cell]]
    return position.is_checked and bool(unusual and always_reset(model, table, unusual))


def _meant(
    model: Any, position: TypedPosition, every: list[Candidate], given: set[str]
) -> Candidate:
    """Pick among some decisions. If others are possible, the position has a gap or is refused."""
    if not (possible := [one for one in every if one.is_possible]):
        name, cause = every[0].objection()
        others = [
            _listed(model, stop)
            for stop in _decisions(model).values()
            if all(one in stop.known for one in given) and stop.known.get(name or "", 0) is None
        ]
        instead = f"; or leave {name} out, and add {either(others)}" if others else ""
        raise impossible(cause + instead)
    whole = [one for one in possible if not _lacking(one.stop, given)]
    listed = either(_listed(model, one.stop) for one in possible)
    if not possible[1:]:
        return possible[0]
    if len(whole) != 1 or any(one.states is None and position.is_checked for one in possible):
        raise OddsmithError(f"this position fits several decisions: add {listed}")
    if position.is_checked:
        position.fill(DECISION, [_number_of(model, one.stop) for one in possible])
    return whole[0]


def _table(model: Any, position: TypedPosition) -> Ints:
    state = model.opening()
    state[PAUSE], state[model.declared.end :] = 0, 0
    state[SEAT] = position.whole("seat", int(state[SEAT]) + 1, 1, model.declared.seats) - 1
    for name, field in model.declared.fields.items():
        if name.lower() in position:
            cells = cells_of(model, name)
            slots, text = model.program.slots.get(name, ()), position.text(name.lower())
            state[cells] = read_field(field, slots, text, state[cells].tolist())
        if OPEN in position and (sheet := _sheet(model)) and sheet.name == name:
            filled = [1 - one for one in _ticked(field, position.text(OPEN))]
            if name.lower() in position and state[cells_of(model, name)].tolist() != filled:
                raise impossible(f"{OPEN} and {name.lower()} do not agree; give one of them")
            state[cells_of(model, name)] = filled
            if name.lower() not in position:
                position.derive(name.lower(), filled, OPEN)
        if field.start.size:
            position.note(name.lower(), typed_field(model, state, name))
    return state


def read_field(
    field: TableField, slots: Sequence[Variable], text: str, usual: list[int]
) -> Sequence[int]:
    """Read the cells of a field. A key that is left out keeps its `usual` value."""
    name = field.name.lower()
    low = -LARGEST_STORED if field.low is None else field.low
    high = LARGEST_STORED if field.high is None else field.high
    if field.places and not slots and re.search(r"[^\W\d]", text):
        return _ticked(field, text)
    if not (slots or (field.keys and ":" in text)):
        return parsing.wholes(name, text, field.start.size, low, high)
    seats = len(field.start) if field.is_per_seat else 1
    parts = [text] if seats == 1 else text.split("/") if "/" in text else split_items(text)
    if len(parts) != seats:
        raise OddsmithError(f"{name} needs a value for each of {seats} seats, with / between them")
    if slots:
        return [
            cell
            for slot, own in zip(slots, parts, strict=True)
            for cell in slot.read(own.strip(), name)
        ]
    keys = [str(scalar(key)) for key in field.keys]
    for seat, own in enumerate(parts):
        for key, number in (entry_in(entry, name) for entry in split_items(own)):
            place = next((n for n, known in enumerate(keys) if is_typed_as(known, key)), None)
            if place is None:
                raise unknown(f"key of {name}", key, keys)
            usual[seat * len(keys) + place] = parsing.whole(f"{name} for {key}", number, low, high)
    return usual


def _ticked(field: TableField, text: str) -> list[int]:
    """Return a 1 for each place of a row that is named, and a 0 for the others."""
    parts, found = text.split("/"), []
    if len(parts) != (seats := field.start.size // len(field.places)):
        raise OddsmithError(f"give those places for each of {seats} seats, with / between them")
    plain = [re.split(r"[\s_-]+", parsing.tidy(place)) for place in field.places]
    for part in parts:
        typed = [
            one.strip(" \"'") for one in part.split(",") if one.strip() not in ("", "none", "-")
        ]
        words = [re.split(r"[\s_-]+", one) for one in typed]
        for one, own in zip(typed, words, strict=True):
            if own not in plain:
                raise unknown(f"place of {field.name.lower()}", one, field.places)
        found += [int(place in words) for place in plain]
    return found


def _unless_over(model: Any, start: Ints) -> Ints:
    if is_over(model, start):
        raise finished("over() says so there")
    return start


def _agrees(position: TypedPosition, name: str, known: Any) -> bool:
    if not isinstance(known, Variable):
        return known is None or is_typed_as(one_word(known), position.text(name))
    try:
        known.read(position.text(name), name)
    except OddsmithError:
        return False
    return True


def _refuse(model: Any, position: TypedPosition, stops: dict[int, Stop], given: set[str]) -> None:
    if not stops:
        raise OddsmithError(
            f"nobody ever has a choice in {model.game.name}: ask for its odds instead"
        )
    for stop in _fitting(stops, given, lambda name, known: True).values():
        for name in sorted(given):
            if isinstance(held := stop.known[name], Variable):
                held.read(position.text(name), name)
    needs = (
        f"{_listed(model, stop)}, with {', '.join(one.name for one in stop.held) or 'no variables'}"
        for stop in stops.values()
    )
    raise impossible(
        f"no decision has {' and '.join(sorted(given))} like this; there is {'; '.join(needs)}"
    )


def _with_variables(
    model: Any, start: Ints, number: int, position: TypedPosition, given: set[str]
) -> Ints:
    stop, state, cells = model.program.stops[number], start.copy(), dict[int, int]()
    for name in sorted(given):
        if isinstance(held := stop.known[name], Variable):
            codes = dict(zip(held.cells, held.read(position.text(name), name), strict=True))
            if any(cells.setdefault(cell, code) != code for cell, code in codes.items()):
                raise impossible(f"here {name} is the same as {held.name}; give one of them")
    state[PAUSE], state[[*cells]] = number, [*cells.values()]
    return state

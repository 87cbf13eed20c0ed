"""One decision in a player's words, for a game whose guide has none of its own."""

from collections.abc import Iterator
from typing import Any

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions, cells_of, read_at
from oddsmith.solver.language.rules.words import Entries, attributes, scalar
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.play.words.usual_features import is_yes_or_no, names_of_entries, of_a_number
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import either

_SHORT_ROW = 4
_NO_NEWS = ("me", "you", "other", "opponent", "rival", "seat", "player", "moves", "options")
"""A variable with such a name only says who is who, or what can be chosen."""

_Fact = tuple[str, str]
"""A fact is a name from the rules, and its value in words."""


def decision_in_words(model: Model, state: Ints) -> str:
    """Describe a canonical decision by what the turn holds, and what has changed on the table.

    The rules' names may be any kind of word, so they label the values and make no sentence.
    """
    if own := model.guide.in_words:
        return own(Positions(model, state[:, None]))
    facts = [*_of_the_turn(model, state), *_of_the_table(model, state)]
    told = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in facts)
    for kind in kinds_of_choice(model):
        if kind.name.startswith("which ") and read_at(model, kind.select, state[:, None]).all():
            return f"{kind.name}? {told[:1].upper()}{told[1:]}".strip()
    return told or "at the start"


def turn_in_words(model: Model, state: Ints) -> str:
    """Say what the turn holds in one state, such as its dice and its total."""
    facts = _of_the_turn(model, state)
    return " ".join(f"{name.replace('_', ' ').capitalize()}: {value}." for name, value in facts)


def fields_by_seat(model: Model, state: Ints) -> list[tuple[str, list[str]]]:
    """Return each field with its values, and for a row whose places have names each of those."""
    found = []
    for name in model.declared.fields:
        values = _by_seat(model, name, state)
        is_row = isinstance(values[0], list)
        if not (places := is_row and names_of_entries(model, name, len(values[0]))):
            own = [_listed(tuple(one) if is_row else one) for one in values]
            found.append((name.replace("_", " "), own))
            continue
        words = {0: "", 1: name.replace("_", " ")} if is_yes_or_no(model, name) else {}
        for place, numbers in zip(places, zip(*values, strict=True), strict=True):
            label = str(scalar(place)) if words else f"{name}: {scalar(place)}"
            found.append((label, [words.get(number, str(number)) for number in numbers]))
    return found


def tick_lists(model: Model) -> dict[str, list[str]]:
    """Return the rows that are a yes or a no for each of some names, and that only one seat has."""
    found = {}
    for name, field in model.declared.fields.items():
        places = names_of_entries(model, name, field.start.size) if field.is_plain else ()
        if places and len(places) == field.start.size and is_yes_or_no(model, name):
            found[name.lower()] = [str(scalar(place)) for place in places]
    return found


def _of_the_turn(model: Model, state: Ints) -> Iterator[_Fact]:
    for held in model.stop_at(state).held:
        value = held.decode(state)
        if held.is_named and held.name not in _NO_NEWS and not attributes(value):
            is_flag = held.is_plain and (held.low, held.high) == (0, 1)
            yield held.name, ("yes" if value else "no") if is_flag else _listed(value)


def _of_the_table(model: Model, state: Ints) -> Iterator[_Fact]:
    opening, me = model.canonical(model.opening()[None])[0][0], model.to_act(state)
    for name, field in model.declared.fields.items():
        now, before = (_by_seat(model, name, one) for one in (state, opening))
        if now == before:
            continue
        if not field.is_per_seat:
            yield name, _value(model, name, now[0], before[0], state)
            continue
        seats = [*range(me, len(now)), *range(me)]
        own, *others = (_value(model, name, now[n], before[n], state) for n in seats)
        yield f"your {name}", own
        if others:
            whose = f"the others' {name}, in turn" if others[1:] else f"the opponent's {name}"
            yield whose, " / ".join(others)


def _by_seat(model: Model, name: str, state: Ints) -> list[Any]:
    """A field that is shared has one value, and a row of numbers is a list."""
    if slots := model.program.slots.get(name):
        return [slot.decode(state) for slot in slots]
    field, numbers = model.declared.fields[name], state[cells_of(model, name)]
    rows = numbers.reshape(len(field.start) if field.is_per_seat else 1, -1).tolist()
    return rows if field.start.ndim > field.is_per_seat else [row[0] for row in rows]


def _value(model: Model, name: str, now: Any, before: Any, state: Ints) -> str:
    if isinstance(now, list):
        return _of_a_row(model, name, now, before)
    if name not in model.program.slots:
        first = next(of_a_number(model, name, model.declared.fields[name]))
        if first.labels[2:]:
            # It holds a seat, as whoever has the crown would be kept.
            return first.labels[read_at(model, first.read, state[:, None]).item()]
    return _listed(now)


def _of_a_row(model: Model, name: str, now: list[int], before: list[int]) -> str:
    names = [str(scalar(one)) for one in names_of_entries(model, name, len(now))]
    if is_yes_or_no(model, name) and len({*before}) == 1 and (names or len(now) > _SHORT_ROW):
        places = [place for place, number in enumerate(now) if number != before[0]]
        some = either([names[n] if names else _ordinal(n + 1) for n in places] or ["none"], "and")
        some = f"the {some}" if places and not names else some
        return f"all but {some}".removesuffix(" but none") if before[0] else some
    if names:
        return ", ".join(f"{key} ({n})" for key, n in zip(names, now, strict=True) if n) or "none"
    return _listed(tuple(now))


def _listed(value: Any) -> str:
    if isinstance(value, Entries):
        value = tuple(f"{key} ({count})" for key, count in dict(value).items() if count)
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"

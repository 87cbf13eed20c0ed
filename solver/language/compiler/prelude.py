"""Built-in functions and the moves of the game, written in the language itself.

These are never run: the compiler writes them out where they are used, like a designer's own.
"""

from collections.abc import Callable
from typing import Any

from oddsmith.solver.language.compiler.ir import Limit
from oddsmith.solver.language.rules.moves import CHANCE

Function = Callable[..., Any]
MISSING = object()
NEGATIVE_POWER = Limit("a negative power is no whole number: divide with // instead")
OTHER_LENGTH = Limit("this row has another length: start the field as [], or keep its length")
TOO_MANY_DICE = Limit("these are too many dice to keep in mind: roll fewer at once")


def intrinsic(name: str) -> Any:
    """What `library` has a Python function to write."""
    return Intrinsic(name)


class Intrinsic(str):
    __slots__ = ()


in_any_order, require, ask, outcome, offer, put, shorten, as_roll, rises = map(
    intrinsic,
    ["in_any_order", "require", "ask", "outcome", "offer", "put", "shorten", "as_roll", "rises"],
)


def sum_of(items: Any, start: Any = 0) -> Any:
    for item in in_any_order(items):
        start += item
    return start


def chain_of(items: Any, start: Any) -> Any:
    for item in items:
        start = start + item
    return start


def any_of(items: Any) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    for item in in_any_order(items):  # noqa: SIM110
        if not item:
            return False
    return True


def extreme_of(items: Any, is_max: bool, key: Any, default: Any) -> Any:
    found = False
    for item in in_any_order(items) if key is None else items:
        merit = item if key is None else key(item)
        if not found or (merit > record if is_max else merit < record):  # type: ignore[has-type]  # noqa: F821
            found, best, record = True, item, merit  # noqa: F841
    if default is MISSING:
        require(found, "there is nothing to take the max or min of: give it a default=")
    return best if found or default is MISSING else default


def count_of(items: Any, wanted: Any) -> int:
    return sum_of(item == wanted for item in items)


def contains(items: Any, wanted: Any) -> bool:
    return any_of(item == wanted for item in items)


def place_of(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    return -1


def are_equal(one: Any, other: Any) -> bool:
    return len(one) == len(other) and all_of(one[n] == other[n] for n in range(len(one)))


def comes_before(one: Any, other: Any, or_equal: bool) -> bool:
    for place in range(min(len(one), len(other))):
        if one[place] != other[place]:
            return one[place] < other[place]
    return len(one) < len(other) + or_equal


def is_part_of(one: Any, other: Any, or_equal: bool) -> bool:
    return all_of(item in other for item in one) and len(one) < len(other) + or_equal


def first_of(items: Any, default: Any) -> Any:
    for item in items:
        return item
    require(default is not MISSING, "there is no next item: give next a default")
    return default


def power(base: int, exponent: int) -> int:
    require(exponent >= 0, NEGATIVE_POWER)
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


def repeated(items: Any, times: int) -> Any:
    return [item for _ in range(times) for item in items]


def sort(items: Any, keys: Any, reverse: bool) -> Any:
    """In place, and stably. The `keys` may be the items themselves, or None for faces."""
    for last in range(1, len(items)):
        for place in range(last, 0, -1):
            lower, upper = items[place - 1], items[place]
            if keys is None:
                if not rises(upper, lower):
                    break
            else:
                below, above = keys[place - 1], keys[place]
                if not (below < above if reverse else above < below):
                    break
                put(keys, place - 1, above)
                put(keys, place, below)
            put(items, place - 1, upper)
            put(items, place, lower)
    return items


def sort_entries(keys: Any, values: Any) -> None:
    """In place, by the keys."""
    for last in range(1, len(keys)):
        for place in range(last, 0, -1):
            if not rises(keys[place], keys[place - 1]):
                break
            swap(keys, place)
            swap(values, place)


def swap(items: Any, place: int) -> None:
    lower = items[place - 1]
    put(items, place - 1, items[place])
    put(items, place, lower)


def as_digits(items: Any, faces: Any) -> int:
    """Return a number that tells a tuple of some faces from any other."""
    number = 0
    for item in items:
        number = number * (len(faces) + 1) + faces.index(item) + 1
    return number


def combinations(items: Any, size: int, take: Function) -> None:
    places = [n for n in range(min(size, len(items)))]  # noqa: C416
    while size <= len(items):
        take(tuple(items[place] for place in places))
        last = size - 1
        while last >= 0 and places[last] == last + len(items) - size:
            last -= 1
        if last < 0:
            break
        first = places[last] + 1
        for place in range(last, size):
            put(places, place, first + place - last)


def without(items: Any, place: int) -> Any:
    return [items[n] for n in range(len(items)) if n != place]


def among(items: Any, others: Any, is_wanted: bool) -> Any:
    return {item for item in items if (item in others) == is_wanted}


def keys_of(items: Any, key: Function) -> Any:
    return [key(item) for item in items]


def drop_twins(items: Any) -> Any:
    """In place."""
    kept = 0
    for item in items:
        if place_of(items, item) >= kept:
            put(items, kept, item)
            kept += 1
    shorten(items, kept)
    return items


def fill(row: Any, items: Any) -> None:
    require(len(items) == len(row), OTHER_LENGTH)
    for place in range(len(row)):
        row[place] = items[place]


def choose(options: Any, by: int) -> Any:
    option = options[ask(len(options), by)]
    offer(option)
    return option


def keep(dice: Any, by: int) -> Any:
    """The option's number says, in mixed radix, how many of each face are left out."""
    options = 1
    for place, face in enumerate(dice):
        if place == 0 or face != dice[place - 1]:
            options *= dice.count(face) + 1
    number, kept, count, spare = ask(options, by), as_roll(dice), 0, 0
    for place, face in enumerate(dice):
        if place == 0 or face != dice[place - 1]:
            number, spare = divmod(number, dice.count(face) + 1)
        if spare:
            spare -= 1
        else:
            put(kept, count, face)
            count += 1
    shorten(kept, count)
    return kept


def draw(row: Any, empty: str) -> int:
    places = [place for place, count in enumerate(row) if count]
    require(len(places) > 0 and min(row) >= 0, empty)
    require(sum(row) < 2**22, "a bag holds up to four million: scale its counts down")
    place = places[ask(len(places), CHANCE)]
    outcome(place, row[place])
    row[place] -= 1
    return place


def throw(first: int, count: int, ways: Any) -> int:
    """A row of a table of rolls."""
    row = first + ask(count, CHANCE)
    outcome(row, ways[row])
    return row


def throw_many(batch: Function, first: Any, number: int, most: int) -> Any:
    dice = first
    while len(dice) < number:
        dice = dice + batch(min(most, number - len(dice)))
    return dice


def rank(dice: Any, faces: Any, fewer: Any, binomials: Any) -> int:
    """A roll's place among all rolls of some faces, in the combinatorial number system."""
    require(len(dice) < len(fewer), TOO_MANY_DICE)
    number = fewer[len(dice)]
    for place, face in enumerate(dice):
        number += binomials[place * len(faces) + faces.index(face)]
    return number


def unrank(number: int, faces: Any, fewer: Any, binomials: Any) -> Any:
    count = 0
    for smaller in fewer:
        if smaller > number:
            break
        count += 1
    number -= fewer[count - 1]
    dice, face = as_roll([faces[0] for _ in range(count - 1)]), len(faces) - 1
    for place in range(count - 2, -1, -1):
        while binomials[place * len(faces) + face] > number:
            face -= 1
        number -= binomials[place * len(faces) + face]
        put(dice, place, faces[face])
    return dice


def note_from(row: Any, first: int, with_leads: bool) -> Any:
    for place in range(len(row)):
        yield row[(place + first) % len(row)]
        if with_leads:
            yield row[first] - row[(place + first) % len(row)]


def highest_score_wins(score: Any, seat: int) -> float:
    best = max(score)
    return 1 / score.count(best) if score[seat] == best else 0


def best_team_wins(score: Any, teams: Any, team: int) -> float:
    return highest_score_wins([max(score[seat] for seat in one) for one in teams], team)

"""Reading the values that people type, for settings and positions alike."""

import functools
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from oddsmith.solver.runtime.errors import OddsmithError, either, quote

NO_LIMIT = 10**9
_YES = ("true", "yes", "on", "1")
_NO = ("false", "no", "off", "0")
_BETWEEN_ITEMS = r"\s*[,;:/]\s*|(?<=\w)[-+](?=-?\w)|(?<=\d)\s*[-+]\s+(?=-?\d)|\s+"
_NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_DIGITS = {word: str(digit) for digit, word in enumerate(_NUMBER_WORDS)}


def tidy(text: object) -> str:
    """Return text without the differences that never matter: case, outer spaces,
    look-alike signs.
    """
    return unicodedata.normalize("NFKC", str(text)).replace("−", "-").strip().casefold()


def span(low: int, high: int) -> str:
    """Say which numbers are allowed, as in 'from 1 to 6'."""
    if high >= NO_LIMIT:
        return "any number" if low <= -NO_LIMIT else f"{low} or more"
    return either(range(low, high + 1)) if high - low < 2 else f"from {low} to {high}"


def whole(name: str, value: object, low: int, high: int) -> int:
    """Read a whole number within some limits. The `name` is for the error."""
    number = _number(value)
    if number is None:
        raise OddsmithError(f"{name} must be a whole number, {span(low, high)}, not {quote(value)}")
    if not low <= number <= high:
        allowed = span(low, high) if abs(number) < NO_LIMIT else f"from {low} to {high}"
        raise OddsmithError(f"{name} must be {allowed}, not {number}")
    return number


def wholes(name: str, value: object, count: int, low: int, high: int) -> tuple[int, ...]:
    """Read so many whole numbers within some limits. The `name` is for the error."""
    listed = isinstance(value, Iterable) and not isinstance(value, str)
    parts = list(value) if listed else items(value)  # type: ignore[call-overload]
    if len(parts) != count:
        wanted = "one number" if count == 1 else f"{count} numbers with commas between them"
        raise OddsmithError(f"{name} needs {wanted}, not {quote(value)}")
    each = name if count == 1 else f"each number in {name}"
    return tuple(whole(each, part, low, high) for part in parts)


def items(text: object) -> list[str]:
    """Split a row of numbers or words, however they are parted: 2,2,5 or 2 2 5 or (2-2-5) or 14:9.

    A dash between two items parts them. One that only stands before a number is its sign.
    """
    return [*_items(str(text))]


@functools.lru_cache(maxsize=4096)
def _items(text: str) -> list[str]:
    row = tidy(text).strip("\"'").strip()
    if row[:1] + row[-1:] in ("()", "[]", "{}"):
        row = row[1:-1].strip()
    # Rows within the row.
    row = re.sub(r"\[([^\[\]]*)\]", r"\1", row).strip()
    return re.split(_BETWEEN_ITEMS, re.sub("[\u2010-\u2014]", "-", row))


def faces(text: object, sides: int) -> list[str]:
    """Split a roll as `items` does.

    Dice that cannot show two digits may also be run together, as in 225.
    """
    found = items(text)
    return list(found[0]) if len(found) == 1 and sides < 10 and found[0].isdecimal() else found


def tolerance(value: object, least: float) -> float:
    """Read a tolerance, which may be no finer than `least`."""
    try:
        number = float(tidy(value))
    except ValueError:
        number = math.nan
    if not least <= number <= 1:
        allowed = f"{least:.0e}".replace("e-0", "e-")
        raise OddsmithError(
            f"the tolerance must be a number from {allowed} to 1, not {quote(value)}"
        )
    return number


def word(name: str, value: object, words: Sequence[str]) -> str:
    """Read one of some words, whatever its case. The `name` is for the error."""
    for known in sorted(words, key=lambda known: known != value):
        if tidy(known) == tidy(value):
            return known
    raise OddsmithError(f"{name} must be {either(words)}, not {quote(value)}")


def flag(name: str, value: object) -> bool:
    """Read a yes or a no. The `name` is for the error."""
    if tidy(value) not in _YES + _NO:
        raise OddsmithError(f"{name} must be yes or no (or true or false), not {quote(value)}")
    return tidy(value) in _YES


def switch(name: str, value: object) -> bool:
    """Read a flag that is given in Python, where "no" would count as true."""
    return value is not None and flag(name, value)


def listed(names: Iterable[object] | str | None) -> list[str]:
    """Read names that may be given one by one, or with commas between them."""
    if names is None:
        return []
    items = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [name for item in items for name in str(item).split(",")]


def setting_name(text: str) -> str:
    """Return a setting's name in its usual spelling."""
    return tidy(text).replace("-", "_")


def assignments(pairs: Iterable[str]) -> dict[str, str]:
    """Read settings that are typed as KEY=VALUE. One that is given twice must agree with itself."""
    given: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise OddsmithError(f"cannot read the setting {quote(pair)}: write it as KEY=VALUE")
        earlier = given.setdefault(setting_name(key), value.strip())
        if tidy(earlier) != tidy(value):
            raise OddsmithError(
                f"{quote(key.strip())} is set to both {quote(earlier)} and {quote(value)}: keep one"
            )
    return given


def typed(value: object) -> str:
    """Write a value as a user would type it."""
    if isinstance(value, tuple | list):
        return ",".join(typed(part) for part in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(value: object) -> int | None:
    if type(value) is str and value.isascii() and value.isdecimal() and len(value) < 19:
        return int(value)
    # 2.0 is 2, but 1.000 could be a thousand.
    digits = re.fullmatch(r"([+-]?[0-9]{1,18})(\.0{0,2})?", tidy(value))
    return int(digits[1]) if digits else None


def in_digits(words: str) -> str:
    """Write number words as digits, so that 'keep two' becomes 'keep 2'."""
    return re.sub(r"\w+", lambda word: _DIGITS.get(word[0].lower(), word[0]), words)


def path(name: str, value: object) -> Path:
    """Read a path, which may begin with ~. The `name` is for the error."""
    if not isinstance(value, str | os.PathLike):
        raise OddsmithError(f"{name} must be a path, not {quote(value)}")
    # Unlike pathlib's, this leaves the name of an unknown user as it is.
    return Path(os.path.expanduser(value))  # noqa: PTH111


def words_in(action: object) -> tuple[str, ...]:
    """Split an action into words, however they are joined.

    A dash before a number is its sign, unless it joins two words.
    """
    return tuple(re.findall(r"(?<![^\s,])-\d+|\d+|[^\W\d_]+|[^\w\s,-]", tidy(action)))

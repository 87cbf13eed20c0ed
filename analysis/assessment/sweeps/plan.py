"""Reading what to vary, and making a job of each combination."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Setting, whole
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote

MOST_JOBS, HEAD_START = 10_000, "head_start"
_HEAD_START = whole(HEAD_START, 0, 0, 10**6, "for the seat that is worst off")
_RANGE = re.compile(r"(-?\d{1,9})\s*(?:\.{2,3}|[-–])\s*(-?\d{1,9})(?:\s*:\s*(\d{1,9}))?")


def has_head_start(game: DiceGame) -> bool:
    """Say whether `head_start` means giving a seat points.

    A game's own setting of that name comes first.
    """
    return all(one.name != HEAD_START for one in game.settings)


def varied_values(game: DiceGame, vary: object) -> dict[str, list[object]]:
    """Return the values of each varied setting. One that is not allowed stays, to fail as a job."""
    if isinstance(vary, str | list | tuple):
        pairs = [vary] if isinstance(vary, str) else vary
        vary = parsing.assignments(map(str, pairs))
    if not isinstance(vary, Mapping) or not vary:
        raise OddsmithError("name a setting to vary, as in --vary target=10..16")
    starts = [
        key for key in vary if parsing.setting_name(key) == HEAD_START and has_head_start(game)
    ]
    settings = game.settings.by_name(
        {key: given for key, given in vary.items() if key not in starts}
    )
    found = {name: _values(game.settings.named(name), given) for name, given in settings.items()}
    for key in starts:
        found[HEAD_START] = [*map(_HEAD_START.parse, _values(_HEAD_START, vary[key]))]
    if (jobs := math.prod(map(len, found.values()))) > MOST_JOBS:
        raise _too_many(jobs)
    return found


def combinations(varied: Mapping[str, list[object]]) -> list[dict[str, Any]]:
    """List every combination of the varied values."""
    return [
        dict(zip(varied, values, strict=True)) for values in itertools.product(*varied.values())
    ]


def _too_many(jobs: int) -> OddsmithError:
    return OddsmithError(f"that makes {jobs:,} jobs and the limit is {MOST_JOBS:,}: vary less")


def _values(setting: Setting, given: object) -> list[object]:
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(itertools.islice(given, MOST_JOBS + 1)) if listed else _split(setting, str(given))  # type: ignore[call-overload]
    if not values:
        raise OddsmithError(
            f"no values are given for {setting.name}: list some, or a range such as 1..5"
        )
    if not any(_is_allowed(setting, value) for value in values):
        setting.parse(values[0])
    tidied = [
        setting.parse(v) if _is_allowed(setting, v) and not setting.is_path(v) else v
        for v in values
    ]
    return list({parsing.typed(value): value for value in tidied}.values())


def _split(setting: Setting, text: str) -> list[object]:
    """Commas part the values; semicolons do, where a value has commas of its own."""
    if ";" in text:
        return [part.strip() for part in text.split(";") if part.strip()]
    parts = [value for part in text.split(",") if part.strip() for value in _range(part.strip())]
    is_one = _is_allowed(setting, text) and not any(_is_allowed(setting, part) for part in parts)
    return [text] if is_one else parts


def _range(text: str) -> list[object]:
    if not (span := _RANGE.fullmatch(parsing.tidy(text))):
        return [text]
    low, high, step = int(span[1]), int(span[2]), int(span[3] or 1)
    if low > high or step == 0:
        raise OddsmithError(f"the range {quote(text)} is empty: write LOW..HIGH, or LOW..HIGH:STEP")
    if len(values := range(low, high + 1, step)) > MOST_JOBS:
        raise _too_many(len(values))
    return list(values)


def _is_allowed(setting: Setting, value: object) -> bool:
    try:
        setting.parse(value)
    except OddsmithError:
        return False
    return True

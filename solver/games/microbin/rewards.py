"""The reward chart: the one we assume, or one that the user copied from the game's card."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oddsmith import OddsmithError, text

ASSUMED = "assumed"
ALL_PIPS, MOST_POINTS, MOST_PERKS = 21, 99, 5
NEGLIGIBLE = 1e-13
_SIDES = 6


class Reward(NamedTuple):
    points: int
    perks: int


class Take(NamedTuple):
    pips: int
    points: int
    rerolls: int
    cancels: int


Chart = dict[int, Reward]
"""By the fewest pips that earn it."""

_IN_THE_RULES = {0: Reward(0, 1), ALL_PIPS: Reward(5, 0)}
_ASSUMED_ROWS = "0:0:1,6:1:0,9:1:1,12:2:0,15:3:0,18:4:0,21:5:0"
_INLINE = re.compile(r"\d+:\d+:\d+(\s*,\s*\d+:\d+:\d+)*")
_BLANKS = ("", "-", "–")
_COLUMNS = {"pips": ["pip", "pips at least"], "points": ["point"], "perks": ["perk"]}


def is_path(value: object) -> bool:
    """Say whether the chart setting names a file."""
    return text.tidy(value) != ASSUMED and not _INLINE.fullmatch(text.tidy(value))


def parse(value: object) -> str:
    """Read a chart as the text of its rows, so that a result says what it rests on without the
    file.
    """
    if text.tidy(value) == ASSUMED:
        return ASSUMED
    if not is_path(value):
        parts = (part.split(":") for part in text.tidy(value).split(","))
        rows = [text.Row("chart", dict(zip(_COLUMNS, cells, strict=True))) for cells in parts]
    elif isinstance(value, str | os.PathLike) and str(value).strip():
        rows = text.read_table(Path(value), _COLUMNS)
    else:
        raise OddsmithError(f"chart must be {ASSUMED} or a CSV file, as in chart=card.csv")
    chart = _IN_THE_RULES | _checked(rows)
    if not any(reward.points for reward in chart.values()):
        raise OddsmithError("no row of the chart gives points, so nobody could win: add one")
    spelled = ",".join(
        f"{pips}:{points}:{perks}" for pips, (points, perks) in sorted(chart.items())
    )
    # The example file, not yet corrected, is still our assumption and not the card.
    if spelled == _ASSUMED_ROWS and is_path(value) and ASSUMED in text.read_text(Path(str(value))):
        return ASSUMED
    return spelled


def _checked(rows: Iterable[text.Row]) -> Chart:
    chart: Chart = {}
    for row in rows:
        with text.blamed(row.place):
            pips = _pips(row.cells["pips"])
            reward = _reward(row.cells, is_bust=pips == 0)
            if chart.setdefault(pips, reward) != reward:
                raise OddsmithError(
                    f"an earlier row gives another reward for {pips} pips: keep one"
                )
    return chart


def _pips(cell: str) -> int:
    spelled = text.tidy(cell)
    if spelled in ("x", "×", "bust"):
        return 0
    return text.whole("pips", spelled.removesuffix("+"), 0, ALL_PIPS)


def _reward(cells: dict[str, str], is_bust: bool) -> Reward:
    points = "0" if is_bust and cells["points"] in _BLANKS else cells["points"]
    perks = "0" if cells["perks"] in _BLANKS else cells["perks"]
    return Reward(
        text.whole("points", points, 0, MOST_POINTS),
        text.whole("perks", perks, 0, MOST_PERKS),
    )


def spelled_out(setting: str) -> str:
    """Return the rows of a chart as text, also if it is the assumed one."""
    return _ASSUMED_ROWS if setting == ASSUMED else setting


def chart_of(setting: str) -> Chart:
    """Return the rewards of the chart that a setting gives."""
    rows = (map(int, row.split(":")) for row in spelled_out(setting).split(","))
    return {pips: Reward(points, perks) for pips, points, perks in rows}


def perks_in_words(count: int, cancels: int) -> str:
    return "+".join(["reroll"] * (count - cancels) + ["cancel"] * cancels)


def takes(setting: str) -> dict[str, Take]:
    """Return each way to take a reward by its action's name, the highest row first."""
    return {
        f"take {pips} {perks_in_words(perks, cancels)}".strip(): Take(
            pips, points, perks - cancels, cancels
        )
        for pips, (points, perks) in sorted(chart_of(setting).items(), reverse=True)
        for cancels in range(perks + 1)
    }


def safe_lead(chart: Chart, most_rerolls: int) -> int:
    """Find the lead at which to cut off the scores, which extra turns let grow without limit.

    In the last round, a large enough lead can be overturned only by covering all six faces many
    times in a row. The rules end the game at a lead where that chance is provably NEGLIGIBLE, and
    the chance is added to the stated error.
    """
    top = chart[ALL_PIPS]
    # The chance of so many full covers in a row, by the Re-rolls held. The leader need not Force,
    # so a Cancel only ends the run.
    run, covers = [1.0] * (most_rerolls + 1), 0
    while run[most_rerolls] > NEGLIGIBLE:
        run = _one_more_cover(
            [run[min(held + top.perks, most_rerolls)] for held in range(len(run))]
        )
        covers += 1
    # With fewer covers than that, a player gains their points and those of one last turn.
    return (covers - 1) * top.points + max(reward.points for reward in chart.values()) + 1


def _one_more_cover(afterwards: list[float]) -> list[float]:
    chance = afterwards
    for covered in reversed(range(_SIDES)):
        before: list[float] = []
        for held, if_new in enumerate(chance):
            if_repeated = before[held - 1] if held else 0.0
            before.append(((_SIDES - covered) * if_new + covered * if_repeated) / _SIDES)
        chance = before
    return chance

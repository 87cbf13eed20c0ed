"""The reward chart: the one we assume, or one that the user copied from the game's card."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oddsmith.solver.reading import parsing
from oddsmith.solver.reading.user_files import Row, blamed, read_table, read_text
from oddsmith.solver.runtime.errors import OddsmithError

ASSUMED = "assumed"
ALL_PIPS, MOST_POINTS, MOST_PERKS = 21, 99, 5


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
    return parsing.tidy(value) != ASSUMED and not _INLINE.fullmatch(parsing.tidy(value))


def parse(value: object) -> str:
    """A chart as the text of its rows, so that a result says what it rests on without the file."""
    if parsing.tidy(value) == ASSUMED:
        return ASSUMED
    if not is_path(value):
        parts = (part.split(":") for part in parsing.tidy(value).split(","))
        rows = [Row("chart", dict(zip(_COLUMNS, cells, strict=True))) for cells in parts]
    elif isinstance(value, str | os.PathLike) and str(value).strip():
        rows = read_table(Path(value), _COLUMNS)
    else:
        raise OddsmithError(f"chart must be {ASSUMED} or a CSV file, as in chart=card.csv")
    chart = _IN_THE_RULES | _checked(rows)
    if not any(reward.points for reward in chart.values()):
        raise OddsmithError("no row of the chart gives points, so nobody could win: add one")
    text = ",".join(f"{pips}:{points}:{perks}" for pips, (points, perks) in sorted(chart.items()))
    # The example file, not yet corrected, is still our assumption and not the card.
    if text == _ASSUMED_ROWS and is_path(value) and ASSUMED in read_text(Path(str(value))):
        return ASSUMED
    return text


def _checked(rows: Iterable[Row]) -> Chart:
    chart: Chart = {}
    for row in rows:
        with blamed(row.place):
            pips = _pips(row.cells["pips"])
            reward = _reward(row.cells, is_bust=pips == 0)
            if chart.setdefault(pips, reward) != reward:
                raise OddsmithError(
                    f"an earlier row gives another reward for {pips} pips: keep one"
                )
    return chart


def _pips(cell: str) -> int:
    text = parsing.tidy(cell)
    if text in ("x", "×", "bust"):
        return 0
    return parsing.whole("pips", text.removesuffix("+"), 0, ALL_PIPS)


def _reward(cells: dict[str, str], is_bust: bool) -> Reward:
    points = "0" if is_bust and cells["points"] in _BLANKS else cells["points"]
    perks = "0" if cells["perks"] in _BLANKS else cells["perks"]
    return Reward(
        parsing.whole("points", points, 0, MOST_POINTS),
        parsing.whole("perks", perks, 0, MOST_PERKS),
    )


def spelled_out(setting: str) -> str:
    return _ASSUMED_ROWS if setting == ASSUMED else setting


def chart_of(setting: str) -> Chart:
    rows = (map(int, row.split(":")) for row in spelled_out(setting).split(","))
    return {pips: Reward(points, perks) for pips, points, perks in rows}


def perks_in_words(count: int, cancels: int) -> str:
    return "+".join(["reroll"] * (count - cancels) + ["cancel"] * cancels)


def takes(setting: str) -> dict[str, Take]:
    """By the action's name, the highest row first."""
    return {
        f"take {pips} {perks_in_words(perks, cancels)}".strip(): Take(
            pips, points, perks - cancels, cancels
        )
        for pips, (points, perks) in sorted(chart_of(setting).items(), reverse=True)
        for cancels in range(perks + 1)
    }

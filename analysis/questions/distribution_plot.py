"""A distribution, as a sheet."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from oddsmith.analysis.questions.odds.questions import DISTRIBUTIONS
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import (
    CHANCE,
    Answer,
    Odds,
    Question,
    plain_name,
    pooled,
    quantile,
    spelled_value,
)
from oddsmith.analysis.results.sheets import Curves, Subject
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.runtime.errors import OddsmithError, either

_SHOWN, _MOST_LABELS, _MOST_BARS = 0.9995, 12, 5000


def require_distribution(request: Request, known: Sequence[Question]) -> None:
    """Refuse to plot a question that has no distribution, as far as that can be told before the
    work.
    """
    names, asked = [one.name for one in known], plain_name(request.question)
    is_plain = not request.is_qualified and asked in names and asked not in DISTRIBUTIONS
    if is_plain or request.question is None:
        raise _no_distribution([name for name in names if name in DISTRIBUTIONS])


def _no_distribution(names: Sequence[str] = ()) -> OddsmithError:
    return OddsmithError(
        f"only a distribution can be plotted: ask {either([*names, 'for a number'])}, or leave out "
        "--out"
    )


def plotted(result: Odds, game_title: str) -> Curves:
    """Return the distribution of an answer as a sheet to draw."""
    if (chances := result.distribution) is None:
        raise _no_distribution()
    name = next(key for key in result.answers if "=" in key).partition("=")[0]
    average = result.answers.get(f"{name}-mean") or result.answers.get("mean")
    middle = result.answers.get(f"{name}-median") or result.answers.get("median")
    if middle and result.after:
        # Another move may lead to other values.
        keys = ((key, one.value) for own in result.after.values() for key, one in own.items())
        more = ((float(key.partition("=")[2]), n) for key, n in keys if "=" in key)
        every = pooled(
            (1 / len(result.after), {int(v) if v.is_integer() else v: n}) for v, n in more
        )
    else:
        every = {**chances}
    values, left_out = _across(dict(sorted(every.items())) if middle else chances, bool(middle))
    labels = values if isinstance(values, range) else [*map(spelled_value, values)]
    unit = middle.unit if middle and middle.unit != "number" else "value"
    lines = {
        label: [100 * _chance(answers, name, value) for value in values]
        for label, answers in (result.after or {name: result.answers}).items()
    }
    cells = pd.DataFrame(chances.items(), columns=[name, CHANCE])
    if middle:
        cells["cumulative"] = cells[CHANCE].cumsum()
        cells["at_least"] = cells[CHANCE][::-1].cumsum()
    for action, answers in [*result.after.items()][1:]:
        cells[f"after {action}"] = [_chance(answers, name, value) for value in chances]
    title = result.question.removesuffix(f", in {unit}")
    return Curves(
        name=name,
        title=f"The chances of {title}" if name == "answer" else title.capitalize(),
        subject=Subject(game_title, "", result.rules, WIN, result.notes),
        note=f"{_summary(result, average)} {left_out}".strip(),
        cells=cells.round(result.accuracy.decimals),
        accuracy=result.accuracy,
        panels={"Chance, in %": pd.DataFrame(lines, pd.Index(labels, name=unit.capitalize()))},
        bars=len(lines) == 1,
    )


def _chance(answers: dict[str, Answer], name: str, value: Any) -> float:
    return one.value if (one := answers.get(f"{name}={spelled_value(value)}")) else 0.0


def _across(chances: Mapping[Any, Any], is_number: bool) -> tuple[Sequence[Any], str]:
    """The values to draw, and what is said of the others."""
    if is_number and all(isinstance(value, int) for value in chances):
        low, high = quantile(chances, 1 - _SHOWN), quantile(chances, _SHOWN)
        values = range(low, high + 1, math.gcd(*(value - low for value in chances)) or 1)
        is_cut = (low, high) != (min(chances), max(chances))
        if len(values) <= _MOST_BARS:
            return values, (f"Tails of under {1 - _SHOWN:.2%} are left out." if is_cut else "")
    likeliest = sorted(chances, key=chances.__getitem__)[-_MOST_LABELS:]
    rest = (
        f"Only the {_MOST_LABELS} likeliest values are drawn."
        if len(chances) > _MOST_LABELS
        else ""
    )
    return [value for value in chances if value in likeliest], rest


def _summary(result: Odds, average: Answer | None) -> str:
    parts = [f"from {result.position or 'the opening'}"] if result.rules else []
    if players := " against ".join(dict.fromkeys(result.strategies)):
        parts.append(f"with {players} play")
    parts += [f"after {result.move}"] if result.move else []
    words = ", ".join([*parts, *([f"the mean is {average.value:.2f}"] if average else [])])
    return words and f"{words[0].upper()}{words[1:]}."

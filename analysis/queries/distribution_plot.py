"""A distribution, as a sheet."""

from collections.abc import Sequence

import pandas as pd

from oddsmith.analysis.queries.questions import DISTRIBUTIONS
from oddsmith.analysis.results.answers import Odds, Question, plain_name, quantile
from oddsmith.analysis.results.measure import distribution_table
from oddsmith.analysis.results.sheets import Curves, Subject
from oddsmith.solver.description.base import WIN
from oddsmith.solver.runtime.errors import OddsmithError, either

_SHOWN = 0.9995


def require_distribution(question: str | None, known: Sequence[Question]) -> None:
    names = [one.name for one in known if one.name in DISTRIBUTIONS]
    if plain_name(question) not in names:
        fix = f"ask {either(names)}, or leave" if names else "leave"
        raise OddsmithError(f"only a distribution can be plotted: {fix} out --out")


def plotted(result: Odds, question: str, game_title: str) -> Curves:
    assert result.distribution is not None
    name, chances = plain_name(question), result.distribution
    average = result.answers[f"{name}-mean"]
    values = range(quantile(chances, 1 - _SHOWN), quantile(chances, _SHOWN) + 1)
    across = pd.Index(values, name=average.unit.capitalize())
    players = " against ".join(dict.fromkeys(result.strategies))
    start = f"From {result.position or 'the opening'}, with {players} play"
    return Curves(
        name=name,
        title=average.meaning.removesuffix(f", in {average.unit}").capitalize(),
        subject=Subject(game_title, "", result.rules, WIN, result.notes),
        note=f"{start}, the mean is {average.value:.2f}. Tails of under {1 - _SHOWN:.2%} are left "
        "out.",
        cells=distribution_table(chances, name).round(result.accuracy.decimals),
        accuracy=result.accuracy,
        panels={
            "Chance, in %": pd.DataFrame({name: [100 * chances.get(n, 0) for n in values]}, across)
        },
        bars=True,
    )

"""The Python twins of the commands that answer questions."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from oddsmith._arguments import AnyGame, File, Number, Strategies, analyst_of, configured, consent
from oddsmith.analysis.queries import advice, rulebook
from oddsmith.analysis.results import values
from oddsmith.analysis.results.answers import Odds, Question
from oddsmith.reports.output.destinations import destination
from oddsmith.solver import games as registry
from oddsmith.solver.reading import parsing
from oddsmith.solver.store import items

if TYPE_CHECKING:
    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.queries.simulation import Simulated


def games() -> list[rulebook.GameInfo]:
    """The games that Oddsmith knows."""
    return [rulebook.game_info(game) for game in registry.every()]


def rules(game: AnyGame, *, rules: File | None = None, **settings: object) -> rulebook.Rulebook:
    """A game's rules, rulings, settings and position notation, and a house-rules template."""
    return rulebook.rulebook(*configured(game, rules, settings))


def solve(
    game: AnyGame,
    *,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> values.Solved:
    """What the game is worth to each seat under best play: `solve("halloween", players=1)`."""
    return analyst_of(game, rules, settings, tolerance, method).solve()


def advise(
    game: AnyGame,
    at: str | None = None,
    *,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> advice.Advice:
    """Every option at a position, best first: `advise("pig", at="scores=41,49 total=22")`."""
    return analyst_of(game, rules, settings, tolerance, method).advise(at or "")


def odds(
    game: AnyGame,
    question: str | None = None,
    at: str | None = None,
    *,
    strategies: Strategies = None,
    out: File | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Odds:
    """The answer to one of the game's `questions`, or its standard answers.

    `strategies` gives a name or a function for each seat, or one for all. With `out`, a
    distribution is also plotted there.
    """
    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    analyst = analyst_of(game, rules, settings, tolerance, method)
    if out is None:
        return analyst.odds(question, at or "", strategies)

    from oddsmith.analysis.queries import distribution_plot
    from oddsmith.reports.charts.chart import Chart, save_all

    distribution_plot.require_distribution(question, analyst.questions())
    place = destination(out, None, overwrite=replacing)
    result = analyst.odds(question, at or "", strategies)
    picture = Chart(distribution_plot.plotted(result, str(question), game.manual.title))
    save_all([picture], place, analyst.label)
    return replace(result, files=picture.files)


def questions(
    game: AnyGame, at: str | None = None, *, rules: File | None = None, **settings: object
) -> list[Question]:
    """What `odds` can be asked, anywhere or at a position."""
    return analyst_of(game, rules, settings).questions(str(at or ""))


def strategies(game: AnyGame, *, rules: File | None = None, **settings: object) -> dict[str, str]:
    """The names of the game's strategies, and what each does. An N stands for any number."""
    return analyst_of(game, rules, settings).strategies()


def simulate(
    game: AnyGame,
    at: str | None = None,
    *,
    strategies: Strategies = None,
    games: int | str | None = None,
    seed: int | str = 0,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Simulated:
    """Play many seeded games. The same seed gives the same result on any number of threads."""
    count = None if games is None else parsing.whole("the number of games", games, 100, 10**9)
    from oddsmith.analysis.queries.simulation import paced

    start = parsing.whole("the seed", seed, 0, 10**18 - 1)
    analyst = analyst_of(game, rules, settings, tolerance, method)
    return paced(lambda games: analyst.simulate(str(at or ""), strategies, games, start), count)


def balance(
    game: AnyGame,
    *,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Balance:
    """The game's balance measures: `balance("pig").length()["turns-mean"]`."""
    return analyst_of(game, rules, settings, tolerance, method).balance()


def cache(game: AnyGame | None = None, *, clear: bool = False) -> list[items.Entry]:
    """The stored solutions, of one game or of all. With `clear`, they are removed."""
    name = None if game is None else registry.find(game).name
    entries = [entry for entry in items.entries() if name in (None, entry.game)]
    if parsing.switch("clear", clear):
        items.remove(entries)
    return entries

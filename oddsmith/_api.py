"""The Python twins of the commands.

Settings are keywords, as values or as text. They override those in the house-rules file `rules`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis import advice, rulebook, values
from analysis.analyst import Analyst, analyst_for
from analysis.answers import Odds, Question
from analysis.display import Displayed
from analysis.method import known as known_method
from reports.outputs import CARD_FORMATS, PAPERS, destination
from solver import games as registry
from solver import store
from solver.description import house_rules, parsing
from solver.description.settings import Values
from solver.errors import OddsmithError
from solver.players import BEST_RESPONSE, Player

if TYPE_CHECKING:
    from analysis.balance import Balance
    from analysis.simulation import Simulated
    from analysis.sweeps import Sweep
    from reports.chart import Chart

File = str | os.PathLike[str]
AnyGame = File | registry.AnyGame
"""A name, a game file, or a game."""
Number = float | str
Strategy = str | Callable[..., object]
Strategies = Strategy | Sequence[Strategy] | None

_LONGEST_TITLE = 100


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
    return _analyst(game, rules, settings, tolerance, method).solve()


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
    return _analyst(game, rules, settings, tolerance, method).advise(at or "")


def odds(
    game: AnyGame,
    question: str | None = None,
    at: str | None = None,
    *,
    strategies: Strategies = None,
    out: File | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Odds:
    """The answer to one of the game's `questions`, or its standard answers.

    `strategies` gives a name or a function for each seat, or one for all. With `out`, a
    distribution is also plotted there.
    """
    analyst = _analyst(game, rules, settings, tolerance, method)
    if out is None:
        return analyst.odds(question, at or "", strategies)

    from analysis.odds import plot
    from reports.chart import Chart, save_all

    plot.require_distribution(question, analyst.questions())
    place = destination(out, None)
    result = analyst.odds(question, at or "", strategies)
    picture = Chart(plot.plotted(result, str(question), registry.find(game).manual.title))
    save_all([picture], place, analyst.label)
    return replace(result, files=tuple(picture.files))


def strategies(game: AnyGame, *, rules: File | None = None, **settings: object) -> dict[str, str]:
    """The names of the game's strategies, and what each does. An N stands for any number."""
    return _analyst(game, rules, settings).strategies()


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
    start = parsing.whole("the seed", seed, 0, 10**18 - 1)
    return _analyst(game, rules, settings, tolerance, method).simulate(
        at or "", strategies, count, start
    )


def balance(
    game: AnyGame,
    *,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Balance:
    """The game's balance measures: `balance("pig").length()["turns-mean"]`."""
    return _analyst(game, rules, settings, tolerance, method).balance()


def sweep(
    game: AnyGame,
    vary: Mapping[str, object] | Sequence[str] | str,
    measures: Iterable[str] | str | None = None,
    *,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    processes: int | str | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Sweep:
    """Measure each combination of some settings: `sweep("pig", {"target": [50, 100]})`.

    Fairness is always measured. With `out`, the table and a plot are also written there.
    """
    from analysis import sweeps
    from analysis.balance import measure_named
    from analysis.sweeps.plot import plotted
    from reports.chart import Chart, save_all

    found, chosen = configured(game, rules, settings)
    varied = sweeps.plan.varied_values(found, vary)
    for name in varied.keys() & {found.settings.named(key).name for key in settings}:
        raise OddsmithError(f"{name} is both set and varied: keep one")
    known = analyst_for(found, found.settings.read({}), tolerance, method).measure_names()
    names = list(
        dict.fromkeys(
            measure_named(name, known) for name in ["fairness", *parsing.listed(measures)]
        )
    )
    most = None if processes is None else parsing.whole("processes", processes, 1, 1024)
    place = None if out is None else destination(out, formats)
    result = sweeps.sweep(
        found, chosen, varied, names, tolerance, known_method(method), most, scheduler
    )
    if place and (sheet := plotted(result, found.manual.title)):
        picture = Chart(sheet)
        save_all([picture], place, found.name.removesuffix(".py"))
        result = replace(result, files=tuple(picture.files))
    return result


def questions(game: AnyGame, *, rules: File | None = None, **settings: object) -> list[Question]:
    """What `odds` can be asked."""
    return _analyst(game, rules, settings).questions()


def chart(
    game: AnyGame,
    *,
    at: str | None = None,
    card: bool = False,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> dict[str, Chart]:
    """The game's strategy charts, by name. With `out`, they are also written there.

    With `card` there is one, named "card", which can have a `title` and a `paper`.
    """
    analyst = _analyst(game, rules, settings, tolerance, method)
    if card and at:
        raise OddsmithError("the card covers all positions: leave out --at")
    if not card and (title or paper):
        raise OddsmithError("--title and --paper are for the pocket card: add --card")
    heading, size = checked_title(title), checked_paper(paper)
    kinds = (CARD_FORMATS, ["pdf"]) if card else ()
    place = None if out is None else destination(out, formats, *kinds)

    from reports.card import PocketCard
    from reports.chart import Chart, save_all

    charts: list[Chart] = (
        [PocketCard(analyst.card(), heading, size)]
        if card
        else [Chart(source) for source in analyst.charts(at or "")]
    )
    if not charts:
        raise OddsmithError(
            f"with these settings {analyst.game.name} has no choices to chart: try a longer game"
        )
    if place:
        save_all(charts, place, analyst.label)
    return {chart.name: chart for chart in charts}


def cache(game: AnyGame | None = None, *, clear: bool = False) -> list[store.Entry]:
    """The stored solutions, of one game or of all. With `clear`, they are removed."""
    name = None if game is None else registry.find(game).name
    entries = [entry for entry in store.entries() if name in (None, entry.game)]
    if clear:
        store.remove(entries)
    return entries


def checked_title(title: object) -> str | None:
    """On one line, and without what cannot be printed."""
    words = "".join(letter if letter.isprintable() else " " for letter in str(title or ""))
    if len(words := " ".join(words.split())) > _LONGEST_TITLE:
        raise OddsmithError(
            f"the title has {len(words)} characters: shorten it to {_LONGEST_TITLE}"
        )
    return words or None


def checked_paper(paper: object) -> str:
    return parsing.word("the paper", paper or "a4", list(PAPERS))


def _as_html(result: Any) -> str:
    from reports.notebook import as_html

    return as_html(result)


Displayed.renderer = _as_html


def _analyst(
    game: AnyGame,
    file: File | None,
    settings: Mapping[str, object],
    tolerance: object = None,
    method: object = None,
) -> Analyst:
    return analyst_for(*configured(game, file, settings), tolerance, method)


def configured(
    game: AnyGame, file: File | None, settings: Mapping[str, object]
) -> tuple[registry.AnyGame, Values]:
    found = registry.find(game)
    if not isinstance(file, str | os.PathLike | None):
        raise OddsmithError(
            "rules= takes a file's path: pass settings as keywords, as in **settings"
        )
    from_file = {} if file is None else house_rules.read(found, Path(file))
    given = {found.settings.named(key).name: value for key, value in settings.items()}
    return found, found.settings.read(from_file | given)


def table_around(analyst: Analyst, you: int, strategies: Strategies) -> list[Player]:
    """`strategies` has one for all the other seats, or one for each of them."""
    others = analyst.settings["players"] - 1
    if strategies and not others:
        raise OddsmithError("a solo game has no opponent to choose: leave out --strategy")
    players = analyst.players(strategies, others)
    if Player(BEST_RESPONSE) in players:
        raise OddsmithError(
            f"{BEST_RESPONSE} would have to know your strategy: choose another opponent"
        )
    return [*players[:you], Player("you"), *players[you:]]

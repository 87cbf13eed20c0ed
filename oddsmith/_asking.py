"""The Python twins of the commands that answer questions."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith._arguments import (
    AnyGame,
    File,
    Number,
    Strategies,
    analyst_of,
    consent,
    keyword,
)
from oddsmith._dice import with_plot
from oddsmith.analysis.questions import advice, rulebook
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results import values
from oddsmith.analysis.results.answers import Odds, Question
from oddsmith.reports.output.destinations import destination
from oddsmith.solver import games as registry
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.runtime import parsing
from oddsmith.solver.store import items

if TYPE_CHECKING:
    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.questions.simulation import Simulated


def games() -> list[rulebook.GameInfo]:
    """The games that Oddsmith knows."""
    return [rulebook.game_info(game) for game in registry.every()]


@relearning
def rules(game: AnyGame, *, rules: File | None = None, **settings: object) -> rulebook.Rulebook:
    """A game's rules, rulings, settings and position notation, and a house-rules template."""
    return analyst_of(game, rules, settings).rulebook()


@relearning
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


@relearning
def advise(
    game: AnyGame,
    at: str | None = None,
    *,
    card: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> advice.Advice:
    """Every option at a position, best first: `advise("pig", at="scores=41,49 total=22")`.

    With `card`, each option also says how often the pocket card takes it.
    """
    game = registry.find(game)
    by_card = parsing.switch("card", keyword(game, "card", card, settings))
    return analyst_of(game, rules, settings, tolerance, method).advise(at or "", by_card)


@relearning
def odds(
    game: AnyGame,
    question: str | None = None,
    at: str | None = None,
    *,
    given: str | None = None,
    within: str | None = None,
    until: str | None = None,
    after: str | Sequence[str] | None = None,
    strategies: Strategies = None,
    out: File | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Odds:
    """The answer to an expression over the game's `names`, or to one of its `questions`.

    `odds("pig", "bust[1] >= 2", within="5 rounds")`. With neither, it gives the standard answers.
    `after` is a first move, or several to compare. `strategies` gives a name or a function for
    each seat, or one for all. With `out`, a distribution is also plotted there.
    """
    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    typed = {"given": given, "within": within, "until": until, "after": after}
    *texts, moves = (keyword(game, name, value, settings) for name, value in typed.items())
    moves = moves if isinstance(moves, list | tuple) else [] if moves is None else [moves]
    question, given, within, until = (None if t is None else str(t) for t in (question, *texts))
    request = Request(question, str(at or ""), given, within, until, [*map(str, moves)])
    analyst = analyst_of(game, rules, settings, tolerance, method)
    if out is None:
        return analyst.odds(request, strategies)

    from oddsmith.analysis.questions.distribution_plot import require_distribution

    require_distribution(request, analyst.questions())
    place = destination(out, None, overwrite=replacing)
    return with_plot(analyst.odds(request, strategies), game.manual.title, place, analyst.label)


@relearning
def names(game: AnyGame, *, rules: File | None = None, **settings: object) -> dict[str, str]:
    """What an expression about the game may use. One with [n] can be asked for a seat."""
    scope = analyst_of(game, rules, settings).names()
    own = ((name, scope.names[name]) for name in scope.listed)
    return {name + ("[n]" if one.seats > 1 else ""): one.meaning for name, one in own}


@relearning
def questions(
    game: AnyGame, at: str | None = None, *, rules: File | None = None, **settings: object
) -> list[Question]:
    """What `odds` can be asked, anywhere or at a position."""
    return analyst_of(game, rules, settings).questions(str(at or ""))


@relearning
def strategies(game: AnyGame, *, rules: File | None = None, **settings: object) -> dict[str, str]:
    """The names of the game's strategies, and what each does. An N stands for any number."""
    return analyst_of(game, rules, settings).strategies()


@relearning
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
    from oddsmith.analysis.questions.simulation import paced

    start = parsing.whole("the seed", seed, 0, 10**18 - 1)
    analyst = analyst_of(game, rules, settings, tolerance, method)
    return paced(lambda games: analyst.simulate(str(at or ""), strategies, games, start), count)


@relearning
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
    if is_file_name(game):
        # What a file stored is listed even if the file no longer runs.
        name: str | None = Path(str(game)).name
    else:
        name = None if game is None else registry.find(game).name
    entries = [entry for entry in items.entries() if name in (None, entry.game)]
    if parsing.switch("clear", clear):
        items.remove(entries)
    return entries

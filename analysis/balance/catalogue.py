"""The measures of a game with nothing hidden.

A measure is a function of a `Study` that returns a `Measure`. To add one, write it in a module of
this folder, and name it in `MEASURES`. The store, sweeps and reports then have it. List its figures
in `figure_names.py`, so that `tune` finds them, and give `Balance` a method for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from oddsmith.analysis.balance import (
    Balance,
    choices,
    fairness,
    flow,
    kingmaking,
    length,
    rule_of_thumb,
    series,
    skill,
    slips,
    teams,
    tension,
)
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.planner.plan import MEASURING_MEMORY
from oddsmith.solver.play.seeded.sampler import error_of_batches
from oddsmith.solver.play.words.notation import stakes_of

_ONE_MATCH = "Each measure but the championship is about one match."
MEASURES: dict[str, Callable[[Study], Measure]] = {
    "fairness": fairness.fairness,
    "length": length.length,
    "skill": skill.skill,
    slips.NAME: slips.slips,
    "choices": choices.choices,
    "kingmaking": kingmaking.kingmaking,
    "mechanics": skill.mechanics,
    "tension": tension.tension,
    "flow": flow.flow,
    "rule-of-thumb": rule_of_thumb.rule_of_thumb,
}
_WITH_GAMES_OF_THEIR_OWN = {"fairness", "skill", slips.NAME, "mechanics", "rule-of-thumb"}
"""These play seeded games themselves, and so have intervals already. In a sampled study, the others
get their intervals from batches of the same games."""


def balance(study: Study) -> Balance:
    """Return a game's balance, whose measures are worked out when they are asked for."""
    game, settings = study.game, study.settings
    _make_room(study)
    stakes = stakes_of(game, settings)
    notes = [_ONE_MATCH] if stakes else []
    is_party = study.model.seats > 2 and study.model.goal.is_share
    measures: dict[str, Callable[[], Measure]] = {
        name: partial(_named, study, name) for name in MEASURES if name != "kingmaking" or is_party
    }
    notes += [
        *teams.team_notes(study.model.sides),
        *study.plan.sampling_notes,
        *study.plan.notes,
    ]
    if stakes:
        measures[series.NAME] = lambda: series.championship(stakes, found.measure)
    found = Balance(game, settings, measures, notes, study.stored_as, study.plan.method)
    return found


def briefly(study: Study, measure: Callable[[Study], Measure]) -> Measure:
    """Return a measure that is not in the catalogue, from the store if it is there."""
    _make_room(study)
    item = study.item(f"measure of {measure.__name__}")
    return Measure.kept(item, lambda: teams.by_team(measure(study), study.model.sides))


def _make_room(study: Study) -> None:
    for origin in study.origins:
        origin.memory = MEASURING_MEMORY


def _named(study: Study, name: str) -> Measure:
    found = MEASURES[name](study)
    if not study.is_exact and name not in _WITH_GAMES_OF_THEIR_OWN:
        found = _with_intervals(
            found, [MEASURES[name](batch) for batch in study.batches()], study.games
        )
    return teams.by_team(found if study.is_exact else found.worded(), study.model.sides)


def _with_intervals(whole: Measure, batches: Sequence[Measure], games: int) -> Measure:
    """Give each figure the 95% interval that its spread over the batches shows, by Student's t."""
    figures = {}
    for name, figure in whole.figures.items():
        by_batch = [one[name] if name in one.figures else 0 for one in batches]
        error = error_of_batches(by_batch)
        # What never happened may yet happen three times in as many games.
        least = 3 / games if is_share(figure.unit) else 0.0
        figures[name] = replace(figure, error=max(error, least))
    return replace(whole, figures=figures)

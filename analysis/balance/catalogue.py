"""The measures of a game with nothing hidden."""

from collections.abc import Callable
from functools import partial, singledispatch

from oddsmith.analysis.balance import (
    Balance,
    choices,
    fairness,
    flow,
    kingmaking,
    length,
    rule_of_thumb,
    sampled,
    series,
    skill,
    teams,
    tension,
)
from oddsmith.analysis.evaluation.base import MEASURING_MEMORY, Evaluation
from oddsmith.analysis.evaluation.sampled import SampledEvaluation
from oddsmith.analysis.results.measure import Measure

_ONE_MATCH = "Each measure but the championship is about one match."
MEASURES: dict[str, Callable[[Evaluation], Measure]] = {
    "fairness": fairness.fairness,
    "length": length.length,
    "skill": skill.skill,
    "choices": choices.choices,
    "kingmaking": kingmaking.kingmaking,
    "mechanics": skill.mechanics,
    "tension": tension.tension,
    "flow": flow.flow,
    "rule-of-thumb": rule_of_thumb.rule_of_thumb,
}
_WITH_GAMES_OF_THEIR_OWN: dict[str, Callable[[SampledEvaluation], Measure]] = {
    "fairness": fairness.fairness,
    "skill": sampled.skill,
    "mechanics": sampled.mechanics,
    "rule-of-thumb": rule_of_thumb.rule_of_thumb,
}


def balance(evaluation: Evaluation) -> Balance:
    game, settings = evaluation.game, evaluation.settings
    evaluation.plan_for(MEASURING_MEMORY)
    stakes = series.stakes_of(game, settings)
    notes = [_ONE_MATCH] if stakes else []
    is_party = evaluation.model.seats > 2 and evaluation.model.goal.is_share
    measures: dict[str, Callable[[], Measure]] = {
        name: partial(_named, evaluation, name)
        for name in MEASURES
        if name != "kingmaking" or is_party
    }
    notes += [
        *teams.team_notes(evaluation.model.sides),
        *evaluation.sampling_notes,
        *evaluation.notes,
    ]
    if stakes:
        measures[series.NAME] = lambda: series.championship(stakes, found.measure)
    found = Balance(game, settings, measures, notes, evaluation.stored_as, evaluation.method)
    return found


def briefly(evaluation: Evaluation, measure: Callable[[Evaluation], Measure]) -> Measure:
    """One that is not in the catalogue, from the store if it is there."""
    evaluation.plan_for(MEASURING_MEMORY)
    item = evaluation.item(f"measure of {measure.__name__}")
    return Measure.kept(item, lambda: teams.by_team(measure(evaluation), evaluation.model.sides))


def _named(evaluation: Evaluation, name: str) -> Measure:
    return teams.by_team(_measured(evaluation, name), evaluation.model.sides)


@singledispatch
def _measured(evaluation: Evaluation, name: str) -> Measure:
    return MEASURES[name](evaluation)


@_measured.register
def _(evaluation: SampledEvaluation, name: str) -> Measure:
    own = _WITH_GAMES_OF_THEIR_OWN.get(name, partial(sampled.with_intervals, MEASURES[name]))
    return own(evaluation).worded()

"""The measures of a game with nothing hidden."""

from collections.abc import Callable
from functools import partial

from analysis.balance import (
    Balance,
    choices,
    fairness,
    flow,
    kingmaking,
    length,
    sampled,
    skill,
    tension,
    thumb,
)
from analysis.balance.measure import Measure
from analysis.sampled import SampledSurvey
from analysis.simulation import ONE_MATCH
from analysis.survey import MEASURING_MEMORY, Survey

MEASURES: dict[str, Callable[[Survey], Measure]] = {
    "fairness": fairness.fairness,
    "length": length.length,
    "skill": skill.skill,
    "choices": choices.choices,
    "kingmaking": kingmaking.kingmaking,
    "mechanics": skill.mechanics,
    "tension": tension.tension,
    "flow": flow.flow,
    "rule-of-thumb": thumb.rule_of_thumb,
}
_WITH_GAMES_OF_THEIR_OWN: dict[str, Callable[[SampledSurvey], Measure]] = {
    "fairness": fairness.fairness,
    "skill": sampled.skill,
    "mechanics": sampled.mechanics,
    "rule-of-thumb": thumb.rule_of_thumb,
}


def balance(survey: Survey) -> Balance:
    game, settings, source = survey.game, survey.settings, survey.source
    survey.plan_for(MEASURING_MEMORY)
    notes = [ONE_MATCH] * bool(game.stakes(settings, game.position("")))
    is_party = survey.model.seats > 2 and survey.model.goal.is_share
    measures = {
        name: partial(_measured, name, survey)
        for name in MEASURES
        if name != "kingmaking" or is_party
    }
    return Balance(
        game,
        settings,
        measures,
        [*notes, *source.sampling_notes, *source.notes],
        source.variant,
    )


def _measured(name: str, survey: Survey) -> Measure:
    if not isinstance(survey, SampledSurvey):
        return MEASURES[name](survey)
    if name in _WITH_GAMES_OF_THEIR_OWN:
        return _WITH_GAMES_OF_THEIR_OWN[name](survey).worded()
    return sampled.with_intervals(MEASURES[name], survey).worded()

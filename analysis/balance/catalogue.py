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
    skill,
    teams,
    tension,
)
from oddsmith.analysis.evaluation.base import MEASURING_MEMORY, Evaluation
from oddsmith.analysis.evaluation.sampled import SampledEvaluation
from oddsmith.analysis.queries.simulation import ONE_MATCH
from oddsmith.analysis.results.measure import Measure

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
    notes = [ONE_MATCH] if game.stakes(settings, evaluation.model.position("")) else []
    is_party = evaluation.model.seats > 2 and evaluation.model.goal.is_share
    measures = {
        name: partial(_named, evaluation, name)
        for name in MEASURES
        if name != "kingmaking" or is_party
    }
    notes += [
        *teams.team_notes(evaluation.model.sides),
        *evaluation.sampling_notes,
        *evaluation.notes,
    ]
    return Balance(game, settings, measures, notes, evaluation.variant, evaluation.method)


def _named(evaluation: Evaluation, name: str) -> Measure:
    return teams.by_team(_measured(evaluation, name), evaluation.model.sides)


@singledispatch
def _measured(evaluation: Evaluation, name: str) -> Measure:
    return MEASURES[name](evaluation)


@_measured.register
def _(evaluation: SampledEvaluation, name: str) -> Measure:
    own = _WITH_GAMES_OF_THEIR_OWN.get(name, partial(sampled.with_intervals, MEASURES[name]))
    return own(evaluation).worded()

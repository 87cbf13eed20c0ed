"""The measures of a game with nothing hidden."""

from functools import partial

from analysis.balance import Balance, choices, fairness, flow, length, skill, tension, thumb
from analysis.simulation import ONE_MATCH
from analysis.survey import MEASURING_MEMORY, Survey


def balance(survey: Survey) -> Balance:
    game, settings = survey.game, survey.settings
    survey.plan_for(MEASURING_MEMORY)
    notes = [ONE_MATCH] * bool(game.stakes(settings, game.position("")))
    measures = {
        "fairness": fairness.fairness,
        "length": length.length,
        "skill": skill.skill,
        "choices": choices.choices,
        "mechanics": skill.mechanics,
        "tension": tension.tension,
        "flow": flow.flow,
        "rule-of-thumb": thumb.rule_of_thumb,
    }
    bound = {name: partial(measure, survey) for name, measure in measures.items()}
    return Balance(game.name, settings, bound, [*notes, *game.caveats(settings)])

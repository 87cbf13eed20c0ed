"""A rule of thumb for a game with secrets, with what it costs and what one who knows it gains."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oddsmith.analysis.balance.rule_of_thumb import report_rule
from oddsmith.analysis.charts.cards.lines import candidates
from oddsmith.analysis.charts.cards.rules import Rule
from oddsmith.analysis.charts.cards.situations import Situations, mixed
from oddsmith.analysis.charts.cards.wording import in_words
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.secrets.balance.decisions import met_by, visits_of
from oddsmith.analysis.secrets.charts.cells import gathered
from oddsmith.analysis.secrets.charts.costs import Costs, costs_of, exploited_for, span_of
from oddsmith.analysis.secrets.charts.kinds import (
    features_of,
    habits_at,
    read,
    selected,
    usual_kinds,
)
from oddsmith.analysis.secrets.facts import Positions
from oddsmith.analysis.secrets.strategies import best_play
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, Policy
from oddsmith.solver.secrets.solution import fetch

_ROUNDS, _TRIED_PER_ROUND, _MOST_STAGES = 2, 3, 60
_PER_CONDITION = 5e-5
"""What a condition must save, as a part of the gap between the best result and the worst."""


def rule_of_thumb(model: SecretModel) -> Measure:
    """Measure the best short rule that a search finds."""
    choices = [*model.guide.choices] or usual_kinds(words_of(model))
    tried: dict[Rule, Costs] = {}
    equilibrium = best_play(model)
    policy, visits, kinds = equilibrium, visits_of(model), list[Situations]()
    for _ in range(_ROUNDS):
        fresh = [
            one.situations
            for one in gathered(
                words_of(model),
                choices,
                met_by(model, policy, equilibrium, visits, _MOST_STAGES),
                equilibrium,
            )
        ]
        fresh = [replace(one, losses=one.losses / model.states.players) for one in fresh]
        kinds = (
            [mixed(pair, [0.5, 1]) for pair in zip(kinds, fresh, strict=True)] if kinds else fresh
        )
        for rule in candidates(kinds, _PER_CONDITION * span_of(model))[:_TRIED_PER_ROUND]:
            tried[rule] = tried.get(rule) or costs_of(model, _policy(model, choices, rule))
        best = min(tried, key=lambda rule: tried[rule].lost.mean())
        policy = _policy(model, choices, best)
    goal, accuracy = model.goal, fetch(model).accuracy
    measure = report_rule(in_words(kinds, best), tried[best].lost, goal, None, accuracy)
    if (gain := exploited_for(model, tried[best].strategy)) is None:
        return measure
    meaning = "gained over an even result by a best response to the rule, over both seats"
    return replace(
        measure, figures=measure.figures | {"best-response": answer(gain, meaning, goal.unit)}
    )


def _policy(model: SecretModel, choices: Sequence[Choice], rule: Rule) -> Policy:
    def policy(paths: Paths) -> Floats:
        p = Positions(words_of(model), paths)
        found = np.full(p.shape, -1).ravel()
        for choice, part in zip(choices, rule, strict=True):
            if (is_its := selected(choice, p)).any():
                places = habits_at(choice, p)
                features = features_of(choice)
                seen = np.array([read(one, p) for one in features]).reshape(-1, len(found))
                own = seen, places >= 0, np.zeros(0), np.ones(len(found))
                habits = Situations("", "", [], features, *own).followed(part)
                found = np.where(
                    is_its, np.take_along_axis(places, habits[None].astype(int), 0)[0], found
                )
        return p.as_shares(found)

    return policy

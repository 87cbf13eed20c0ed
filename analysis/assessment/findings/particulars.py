"""The measures behind a game's own topics and variants."""

import contextlib
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings.budget import Budget
from oddsmith.analysis.assessment.sweeps.matchups import twins
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.topics import Starts
from oddsmith.solver.language.guide.typed import TypedPosition
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.play.strategies.players import APPROXIMATE, OPTIMAL
from oddsmith.solver.play.words.notation import state_at, typed_position
from oddsmith.solver.runtime.accuracy import of_a_difference, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import part


def variants(analyst: Analyst, budget: Budget) -> Measure | None:
    """Return seat 1's value under each variant that differs from the rules in hand."""
    rows, accuracies, notes = [], [], []
    own = analyst.balance().fairness()
    declared = [
        one
        for one in analyst.game.variants(analyst.settings)
        if all(analyst.settings[name] == value for name, value in one.within.items())
    ]
    for number, variant in enumerate(declared):
        if all(analyst.settings[name] == value for name, value in variant.changes.items()):
            continue
        try:
            with part(number, len(declared)):
                after = budget.tried(analyst.under(variant.changes), lambda one: one.seat_values())
        except OddsmithError as error:
            notes.append(f"Left out: {variant.about}, since {error}.")
            continue
        if not after:
            continue
        rows.append(
            {
                "variant": variant.about,
                "settings": spelled(variant.changes),
                "kind": "ruling" if variant.is_ruling else "variant",
                "before": own["seat-1"],
                "after": after["seat-1"],
                "change": after["seat-1"] - own["seat-1"],
                "spread": after["spread"] if "spread" in after.figures else np.nan,
            }
        )
        accuracies.append(of_a_difference(own.accuracy, after.accuracy))
    if not rows:
        return None
    table, unit = pd.DataFrame(rows), own.figures["seat-1"].unit
    units = dict.fromkeys(["before", "after", "change", "spread"], unit)
    question = "What do other rulings and variants change?"
    return Measure(question, {}, {"variants": table}, weakest(accuracies), units, tuple(notes))


class Swapped(NamedTuple):
    """This is the game with the sides' picks the other way round."""

    settings: tuple[str, str]
    seats: Measure


def swapped(analyst: Analyst, budget: Budget) -> Swapped | None:
    """If two settings look like each side's character, and they differ, try them swapped."""
    own = analyst.settings
    for one, other in ((a.name, b.name) for a, b in twins([*analyst.game.settings])):
        if own[one] != own[other] and own["players"] > 1:
            with contextlib.suppress(OddsmithError):
                turned = analyst.under({one: own[other], other: own[one]})
                seats = budget.tried(turned, lambda game: game.seat_values())
                return Swapped((one, other), seats) if seats else None
    return None


def starts(study: Study, asked: Starts) -> Measure:
    """Measure the first seat's value from some typed positions."""
    game, unit = study.game, study.model.goal.unit
    positions = [typed_position(study.model, text) for text in asked.positions.values()]

    def start_at(position: TypedPosition, model: Model) -> Ints:
        return state_at(model, position)

    found = [study.worth(partial(start_at, position)) for position in positions]
    values, accuracies = np.array([one.values[0] for one in found]), [one.accuracy for one in found]
    for place, position in enumerate(positions):
        if stakes := game.guide.stakes(study.settings, position):
            values[place] = stakes.worth(0, values[place])
    table = pd.DataFrame(
        {"start": list(asked.positions), "seat-1": values, "change": values - values[0]}
    )
    units = dict.fromkeys(["seat-1", "change"], unit)
    return Measure("", {}, {"starts": table}, of_a_difference(*[weakest(accuracies)] * 2), units)


def duel(skill: Measure, strategy: str) -> Measure:
    """Pick out how one strategy does against best play."""
    duels, unit = skill.tables["head to head"], skill.units["result"]
    table = duels[(duels["strategy"] == strategy) & duels["against"].isin([OPTIMAL, APPROXIMATE])]
    result, seats = table["result"].item(), len(table.filter(regex="^(seat|team)-").columns)
    figures = {
        "result": answer(result, f"for {strategy} against best play", unit),
        "cost": answer(1 / seats - result, "against an even share", unit),
    }
    tables = {"duel": table.reset_index(drop=True)}
    return Measure("", figures, tables, skill.accuracy, skill.units, skill.notes).worded()


def uptake(choices: Measure, words: list[str]) -> Measure:
    """Pick out how often best play takes the actions that begin with some words."""
    options = choices.tables["options"]
    table = options[[action.split()[0] in words for action in options["action"]]]
    return Measure(
        "", {}, {"uptake": table.reset_index(drop=True)}, choices.accuracy, choices.units
    )

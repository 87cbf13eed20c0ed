"""The pocket card: the lines and tables that lose least for a page, and what playing so costs."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.analysis.charts.cards import printed
from oddsmith.analysis.charts.cards.improving import Tryouts
from oddsmith.analysis.charts.cards.page import filled_page
from oddsmith.analysis.charts.cards.pars import pars_for, with_pars
from oddsmith.analysis.charts.cards.printed import Card, Section
from oddsmith.analysis.charts.cards.shortest import best_rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.study import Study
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.store.passes import kept

_ROUNDS = 2
_OF_THE_RULES_COST, _PRICES = 0.001, (0.0015, 0.01)
"""What a line of print must save: a part of the rule's cost, within so many percentage points."""
_IF_SAMPLED = 4
_BLUNDER = 10
"""A mistake of so many percentage points counts double."""
_HOW = "For each kind of choice, follow the first line that applies and can be done."


def card(study: Study) -> Card:
    """Return a game's card, from the store if it is there."""
    game, settings = study.game, study.settings
    plain, accuracy = kept(study.item("card"), lambda: _search(study))
    about = study.setups[0].about if len(study.setups) == 1 else ""
    subject = Subject(game.manual.title, about, settings, study.model.goal, study.plan.notes)
    sections = [*map(Section.from_plain, plain["sections"])]
    grids = [one.grid for section in sections for one in section.entries if one.grid]
    how = _HOW + (
        " At a blank cell, read on." if any("" in row for one in grids for row in one.cells) else ""
    )
    return Card(
        subject, game.manual.credit, how, sections, plain["example"], plain["costs"], accuracy
    )


def _search(study: Study) -> tuple[dict[str, Any], Accuracy]:
    rule, _, costs, accuracy = best_rule(study)
    decisions = partial(with_pars, pars_for(study.varied_decisions[0]))
    tryouts, point = Tryouts(study, decisions), study.point
    # So the card is never dearer than the rule of thumb.
    tryouts.tried[rule] = costs, accuracy
    price = np.clip(_OF_THE_RULES_COST * costs.mean(), *np.multiply(_PRICES, point))
    # A sample of games would be fitted in its accidents.
    price *= 1 if tryouts.is_exact else _IF_SAMPLED
    # A rule's few lines would only be in the way of the tables.
    rule = tuple(part._replace(lines=()) for part in rule)
    for left in reversed(range(_ROUNDS if tryouts.is_exact else 1)):
        rule, price = filled_page([_wary(kind, point) for kind in tryouts.kinds], rule, price)
        if rule in tryouts.tried:
            break
        tryouts.play(rule, follows=left > 0)
    costs, accuracy = tryouts.tried[rule := tryouts.best]
    parts = zip(tryouts.kinds, rule, decisions(study.model), strict=True)
    sections = [
        asdict(printed.section(kind, part, one.note)) for kind, part, one in parts if len(kind)
    ]
    example = printed.example(tryouts.kinds, rule)
    return {"sections": sections, "example": example, "costs": costs.tolist()}, accuracy


def _wary(kind: Situations, point: float) -> Situations:
    sizes = kind.losses / kind.often / (point or 1)
    return replace(kind, losses=kind.losses * (1 + np.minimum(sizes / _BLUNDER, 1)))

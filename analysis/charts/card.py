"""The pocket card: the lines and tables that lose least in its form, and what playing so costs."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.analysis.charts.cards import rules, sections
from oddsmith.analysis.charts.cards.improving import (
    DecisionsOf,
    met_by_best_play,
    met_with_slips,
    taken_in,
)
from oddsmith.analysis.charts.cards.page import Terms, filled_card
from oddsmith.analysis.charts.cards.pars import Pars, pars_for, with_pars
from oddsmith.analysis.charts.cards.playing import (
    SURE_WIN,
    Attention,
    gives_up_a_sure_win,
    strategy_of,
)
from oddsmith.analysis.charts.cards.printed import Blunders, Card
from oddsmith.analysis.charts.cards.rules import Rule
from oddsmith.analysis.charts.points import point_of
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.guide.sections import Section
from oddsmith.solver.play.graphs.origin import Result
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.words.choices import kinds_on_the_card
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.store.passes import kept

_FIRST_PRICE, _LEAST_PRICE = 0.003, 0.0004
"""What a row of a table must save, in percentage points."""
_OF_THE_LOSS, _IF_SAMPLED = 0.0006, 3
"""After a first try, the price is this part of what the card loses."""
_BLUNDER = 5
"""A mistake that costs more than so many percentage points is a blunder."""
_FOR_A_BLUNDER, _MOST_TIMES, _FOR_A_SURE_WIN = 2, 8, 0.5
_ROUNDS, _FEW_STATES = 2, 3_000_000
_ANYWHERE = 0.002


def card(study: Study) -> Card:
    """Return a game's card, from the store if it is there."""
    game, (plain, accuracy) = study.game, _stored(study)
    about = study.setups[0].about if len(study.setups) == 1 else ""
    subject = Subject(game.manual.title, about, study.settings, study.model.goal, study.plan.notes)
    printed = [*map(Section.from_plain, plain["sections"])]
    how = "Follow the first line that fits." * any(one.lines[1:] for one in printed)
    how += " Skip one that you cannot carry out." * bool(how and not game.guide.card)
    chance, size, margin = plain["blunders"]
    blunders = Blunders(chance, size, Accuracy(**margin))
    costs, example = plain["costs"], plain["example"]
    return Card(subject, game.manual.credit, how, printed, example, costs, accuracy, blunders)


def card_strategy(study: Study) -> Callable[[Board], Ints]:
    """Return a function that gives the choices of a game's card on any board."""
    plain, _ = _stored(study)
    return _choosing(rules.from_plain(plain["rule"]), _decisions_with(plain["pars"]))


def _choosing(rule: Rule, decisions: DecisionsOf) -> Callable[[Board], Ints]:
    return lambda board: strategy_of(rule, board, decisions(board.model))


def _stored(study: Study) -> tuple[dict[str, Any], Accuracy]:
    return kept(study.item("card"), lambda: _search(study))


def _decisions_with(pars: Sequence[Pars]) -> Callable[[Model], list[Choice]]:
    @functools.cache
    def decisions(model: Model) -> list[Choice]:
        found = [*map(partial(with_pars, model), kinds_on_the_card(model), pars)]
        more = {"make a move that is sure to win": SURE_WIN} if model.goal.is_share else {}
        return [replace(one, habits={**one.habits, **more}) for one in found]

    return decisions


def _search(study: Study) -> tuple[dict[str, Any], Accuracy]:
    pars, point = pars_for(study.varied_decisions[0]), point_of(study) or 1
    decisions, size = _decisions_with(pars), _rounded(_BLUNDER * point)
    attention = Attention(partial(_felt, size, study.model.goal.is_share), _ANYWHERE, True)
    kinds, choices = met_by_best_play(study, decisions, attention), decisions(study.model)
    terms = Terms(point, _FIRST_PRICE * point, study.game.guide.card is not None)
    rule = filled_card(kinds, choices, terms, None)
    tried: dict[Rule, tuple[Result, Result]] = {}
    for _ in range(_ROUNDS if 0 < study.states_to_visit < _FEW_STATES else 1):
        if study.is_exact:
            kinds = taken_in(kinds, met_with_slips(study, decisions, attention, rule))
        lost = sum(kind.lost(part).sum() for kind, part in zip(kinds, rule, strict=True))
        price = max(_LEAST_PRICE * point, _OF_THE_LOSS * lost)
        # A sample of games would be fitted in its accidents.
        price *= 1 if study.is_exact else _IF_SAMPLED
        rule = filled_card(kinds, choices, terms._replace(price=price), rule)
        tried[rule] = study.trial(_choosing(rule, decisions), size)
    rule = min(tried, key=lambda one: _demerit(*tried[one], size))
    costs, blunders = tried[rule]
    parts = [one for one in zip(kinds, rule, choices, strict=True) if len(one[0])]
    found = {
        "rule": rule,
        "pars": pars,
        "sections": [asdict(sections.section(*one)) for one in parts],
        "example": sections.example(kinds, rule),
        "costs": np.maximum(costs.values, 0).tolist(),
        "blunders": (float(blunders.values[0]), size, asdict(study.accuracy([blunders.accuracy]))),
    }
    return found, study.accuracy([costs.accuracy])


def _demerit(costs: Result, blunders: Result, size: float) -> float:
    return round(float(costs.values.mean() + size * blunders.values[0]), 12)


def _rounded(size: float) -> float:
    """Return the nearest of 1, 2 and 5 times a power of ten."""
    power = math.floor(math.log10(size))
    return min(
        (float(f"{n}e{power}") for n in (1, 2, 5, 10)), key=lambda n: abs(math.log(n / size))
    )


def _felt(blunder: float, is_for_a_win: bool, options: Options) -> Floats:
    """A large mistake counts many times over, and so does giving up a sure win."""
    loss = options.loss
    times = 1 + np.minimum(loss / blunder, _MOST_TIMES) + _FOR_A_BLUNDER * (loss > blunder)
    return loss * times + (_FOR_A_SURE_WIN * gives_up_a_sure_win(options) if is_for_a_win else 0)

"""A rule of thumb for betting, with what it costs and what a best response wins against it."""

from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith.analysis.balance.rule_of_thumb import report_rule
from oddsmith.analysis.charts.cards.lines import candidates
from oddsmith.analysis.charts.cards.rules import Rule
from oddsmith.analysis.charts.cards.situations import Situations, distinct
from oddsmith.analysis.charts.cards.wording import in_words
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.seven_skulls.mistakes import meetings
from oddsmith.analysis.seven_skulls.profiles import built, first_seats_coins, may_drop
from oddsmith.solver.games.seven_skulls.slang import HAND_TERMS, is_common_dog
from oddsmith.solver.language.guide.parts import Feature
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.betting import COINS, Deal
from oddsmith.solver.secrets.hands import Strategy
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.solution import Equilibrium

_ROUNDS, _TRIED_PER_ROUND, _PER_CONDITION = 2, 3, 1e-3
_FACING, _OPENING, _PAYING = range(3)
_PUBLIC_FEATURES = [("you are second", "you are first"), ("the amount to call", "")]
_WHEN = ("facing a bet or raise", "with nothing to call", "before the roll")
# Each habit's words and the place of its option; -1 is the last.
_HABITS = (
    {"call": 1, "drop": 0, "raise the most": -1},
    {"check": 0, "bet the least": 1, "bet the most": -1},
    {"pay": 1, "drop": 0},
)


def _kind(public: PublicState) -> int:
    return _PAYING if not public.stage.rolled else _FACING if may_drop(public) else _OPENING


def _dice_features(deal: Deal, rolled: bool) -> dict[tuple[str, ...], Any]:
    """By each one's words, opposite and phrase."""
    high, low = deal.hands.T
    if not rolled:
        return {
            ("your higher die",): high,
            ("the sum of your dice",): high + low,
            ("you have an ettin", "you have no ettin"): high == low,
        }
    top, middle = deal.rolls[:, :1], deal.rolls[:, 1:2]
    return {
        ("your higher die",): high,
        ("your lower die",): low,
        ("", "", "you have {} di(c)e above the middle common die"): 1 * (high > middle)
        + (low > middle),
        ("", "", "you have {} di(c)e above all the common dice"): 1 * (high > top) + (low > top),
        ("you have a dog", "you have no dog"): HAND_TERMS["dog"].test(deal),
        ("the common dice are a dog", "the common dice are no dog"): is_common_dog(deal)[:, None],
    }


def _public_features(public: PublicState) -> list[int]:
    return [public.mover, public.stage.to_call * public.stage.rolled]


class _Search:
    def __init__(self, solved: Equilibrium) -> None:
        self.solved, self.deal, self.hand = solved, solved.model.deal, solved.model.hand()
        self.columns: dict[PublicState, Ints] = {}
        """For each roll and hand at a public state, its situation among those of that kind."""
        self.kinds = [self._situations(kind) for kind in range(len(_WHEN))]

    def _situations(self, kind: int) -> Situations:
        shape = self.deal.scores.shape[kind == _PAYING :]
        dice = _dice_features(self.deal, kind != _PAYING)
        values = np.array([np.broadcast_to(feature, shape).ravel() for feature in dice.values()])
        first, which = distinct(values)
        names = [*dice, *_PUBLIC_FEATURES]
        seen = [np.empty((len(names), 0), np.int64)]
        is_open = [np.empty((len(_HABITS[kind]), 0), np.bool_)]
        for public in self.hand.public_states:
            if public.after and _kind(public) == kind:
                self.columns[public] = which.reshape(shape) + len(first) * (len(seen) - 1)
                fixed = np.outer(_public_features(public), np.ones(len(first), np.int64))
                seen.append(np.vstack([values[:, first], fixed]))
                can = [
                    place >= 0 or kind != _FACING or len(public.after) > 2
                    for place in _HABITS[kind].values()
                ]
                is_open.append(np.outer(can, np.ones(len(first), np.bool_)))
        features, able = [Feature(words, str, *rest) for words, *rest in names], np.hstack(is_open)
        arrays = np.hstack(seen), able, np.zeros(able.shape), np.ones(able.shape[1])
        return Situations("", _WHEN[kind], list(_HABITS[kind]), features, *arrays)

    def strategy(self, rule: Rule) -> Strategy:
        habits = [k.followed(part) for part, k in zip(rule, self.kinds, strict=True)]

        def place_at(public: PublicState) -> Ints:
            places = np.array(list(_HABITS[_kind(public)].values())) % len(public.after)
            return places[habits[_kind(public)][self.columns[public]]]

        return built(self.hand, place_at)

    def losses(self, own: Strategy) -> list[Floats]:
        """What each habit loses against the equilibrium, where `own` leads, over both seats."""
        totals = [np.zeros(kind.is_open.shape) for kind in self.kinds]
        for seat in range(2):
            for public, met in meetings(self.solved, own, seat).items():
                places = _HABITS[_kind(public)].values()
                for total, place in zip(totals[_kind(public)], places, strict=True):
                    np.add.at(total, self.columns[public], met.lost[place] * met.mine / 2)
        return totals


def costs(solved: Equilibrium, strategy: Strategy) -> Floats:
    """What each seat loses by it against the equilibrium."""
    best, first, hand = solved.strategy, solved.values[0], solved.model.hand()
    as_first, as_second = (
        first_seats_coins(hand, *pair) for pair in ((strategy, best), (best, strategy))
    )
    return np.array([first - as_first, as_second - first])


def exploited_for(solved: Equilibrium, strategy: Strategy) -> float:
    hand = solved.model.hand()
    return sum(hand.best_response(seat, strategy, hand.coins) for seat in range(2)) / 2


def _best_rule(search: _Search) -> Rule:
    tried: dict[Rule, Floats] = {}
    strategy, losses = search.solved.strategy, [np.zeros(())] * len(search.kinds)
    for _ in range(_ROUNDS):
        losses = [old / 2 + new for old, new in zip(losses, search.losses(strategy), strict=True)]
        kinds = [
            replace(kind, losses=lost * kind.is_open, often=lost.max(axis=0, initial=0))
            for kind, lost in zip(search.kinds, losses, strict=True)
        ]
        found = candidates(kinds, _PER_CONDITION)[:_TRIED_PER_ROUND]
        tried |= {
            rule: costs(search.solved, search.strategy(rule)) for rule in found if rule not in tried
        }
        best = min(tried, key=lambda rule: tried[rule].mean())
        strategy = search.strategy(best)
    return best


def rule_of_thumb(solved: Equilibrium) -> Measure:
    search = _Search(solved)
    rule = _best_rule(search)
    strategy, lines = search.strategy(rule), in_words(search.kinds, rule)
    measure = report_rule(lines, costs(solved, strategy), COINS, None, solved.accuracy)
    exploited = answer(
        exploited_for(solved, strategy),
        "won by a best response to the rule, a hand, over both seats",
        COINS.unit,
    )
    return replace(measure, figures=measure.figures | {"best-response": exploited})

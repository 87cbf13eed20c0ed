"""A betting game's balance measures. Most are of one hand, in coins."""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from oddsmith.analysis.balance import MATCH, Balance, length, skill, slips
from oddsmith.analysis.balance.figure_names import SEATS, summaries
from oddsmith.analysis.balance.uses import use_figure, use_of
from oddsmith.analysis.balance.vitals import LENGTH, SKILL, TENSION
from oddsmith.analysis.results.answers import CHANCE, Answer, answer
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.analysis.seven_skulls import profiles, rule_of_thumb
from oddsmith.analysis.seven_skulls.flow import flows, raises_stakes
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.strategies.players import RANDOM_PLAY, Player
from oddsmith.solver.runtime.accuracy import Accuracy, of_a_difference, weakest
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.secrets.betting import COINS, Stage
from oddsmith.solver.secrets.match import hands_in_a_match, totals
from oddsmith.solver.secrets.public_tree import SPLIT
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch, solve

MATCH_TOLERANCE = 1e-3
_OF_A_HAND = "All but fairness, length and slips are of one hand, played for coins."
_BLUFFS = "share of bets and raises"
_MECHANICS = {"betting": "bet", "raising": "raise"}
FIGURES = {
    SEATS: ["seat-1", "seat-2", "spread"],
    "endings": ["drop", "showdown", "split"],
    "pots": summaries("pot"),
    "bluffs": ["bluffs", "bluffs-per-hand"],
    "moves": ["decisions", *map(use_figure, _MECHANICS)],
    "skill": [f"{name}-result" for name in (RANDOM_PLAY, *profiles.NAMED)],
    "mechanics": [f"without-{name}" for name in _MECHANICS],
    "rule-of-thumb": ["cost", "cost-seat-1", "cost-seat-2", "best-response"],
    "length": summaries("hands"),
    slips.NAME: slips.names(2),
}


def balance(asked: BettingModel, tolerance: object) -> Balance:
    game, settings = asked.game, asked.settings
    own = _Measures(BettingModel(game, {**settings, "goal": "hand"}, tolerance))
    match = BettingModel(game, {**settings, "goal": "match"}, tolerance or MATCH_TOLERANCE)
    own.model.require_room(strategies=6)
    measures: dict[str, Callable[[], Measure]] = {
        "fairness": partial(_fairness, match if asked.is_match else own.model),
        "endings": own.endings,
        "pots": own.pots,
        "bluffs": own.bluffs,
        "moves": own.moves,
        "skill": own.skill,
        "mechanics": own.mechanics,
        "rule-of-thumb": lambda: rule_of_thumb.rule_of_thumb(own.solved),
    }
    notes = [_OF_A_HAND] if asked.is_match else []
    try:
        match.require_room()
        measures |= {"length": partial(_length, match), slips.NAME: partial(_slips, match)}
        if not asked.is_match:
            measures = {MATCH: partial(_fairness, match), **measures}
    except TooLarge:
        if asked.is_match:
            raise
        notes.append("The whole match is left out, as it does not fit the memory.")
    return Balance(game, settings, measures, notes, f" to {own.model.tolerance}, {match.tolerance}")


def vitals(found: Balance) -> Measure:
    """A hand's length is its decisions, and it is tense if it comes to a showdown."""
    seats, moves, ladder, endings = map(found.measure, ["fairness", "moves", "skill", "endings"])
    figures = (
        seats.figures
        | moves.figures
        | {
            LENGTH: replace(moves.figures["decisions"], meaning="a hand's length"),
            SKILL: answer(
                -ladder[f"{RANDOM_PLAY}-result"], "what playing at random costs", COINS.unit
            ),
            TENSION: answer(1 - endings["drop"], "showdowns", CHANCE),
        }
    )
    return Measure("", figures, {}, weakest([seats.accuracy, ladder.accuracy]))


class _Measures:
    def __init__(self, model: BettingModel) -> None:
        self.model = model

    @cached_property
    def solved(self) -> Equilibrium:
        return fetch(self.model)[0]

    def endings(self) -> Measure:
        rows = dict.fromkeys(itertools.product(("before", "after"), (1, 2)), 0.0)
        won = split = 0.0
        for public, chances in self.model.hand().endings(self.solved.strategy).items():
            if public.stage.dropped is None:
                won, split = won + chances.sum() - chances[SPLIT], split + chances[SPLIT]
            else:
                rows["after" if public.stage.rolled else "before", public.stage.dropped + 1] += (
                    chances.sum()
                )
        figures = {
            "drop": answer(sum(rows.values()), "someone drops", CHANCE),
            "showdown": answer(won, "a showdown has a winner", CHANCE),
            "split": answer(split, "a showdown splits the pot", CHANCE),
        }
        drops = [
            (f"seat {seat} drops {when} the roll", chance) for (when, seat), chance in rows.items()
        ]
        table = pd.DataFrame(
            [*drops, ("showdown", won), ("split", split)], columns=["ending", CHANCE]
        )
        question, tables = "How does a hand end?", {"endings": table}
        return Measure(question, figures, tables, self.solved.accuracy, DISTRIBUTION_UNITS)

    def pots(self) -> Measure:
        pots: dict[int, float] = Counter()  # type: ignore[assignment]
        for public, chances in self.model.hand().endings(self.solved.strategy).items():
            if chances.any():
                pots[sum(public.stage.paid)] += chances.sum()
        figures = distribution_figures(
            pots, "pot", "the pot, with any bet that is not called", COINS.unit
        )
        tables = {"pots": distribution_table(pots, "pot")}
        return Measure(
            "How large are the pots?", figures, tables, self.solved.accuracy, DISTRIBUTION_UNITS
        )

    def bluffs(self) -> Measure:
        deal = self.model.deal
        made = {key: np.zeros(2) for key in itertools.product((1, 2), ("bet", "raise"))}
        for flow in flows(self.model.hand(), self.solved.strategy):
            taken = flow.frequencies * flow.chance(deal)
            key = flow.public.mover + 1, "raise" if profiles.may_drop(flow.public) else "bet"
            made[key] += taken[raises_stakes(flow.public)].sum(), taken[flow.bluffs(deal)].sum()
        rows = [
            (*key, every, bluffs, bluffs / every) for key, (every, bluffs) in made.items() if every
        ]
        table = pd.DataFrame(
            rows, columns=["seat", "action", "per hand", "bluffs per hand", "bluffs"]
        )
        every, bluffs = np.sum(list(made.values()), axis=0)
        meaning = "made with under 50% equity against the other's hands"
        figures = {
            "bluffs": answer(bluffs / (every or 1), meaning, _BLUFFS),
            "bluffs-per-hand": answer(bluffs, "by both players", "bluffs"),
        }
        question, tables = "How often is a bet a bluff?", {"bluffs": table}
        return Measure(question, figures, tables, self.solved.accuracy, {"bluffs": _BLUFFS})

    def moves(self) -> Measure:
        hand, strategy = self.model.hand(), self.solved.strategy
        ended = {public: chances.sum() for public, chances in hand.endings(strategy).items()}
        reached = {
            public: sum(ended.get(end, 0) for end in public.below())
            for public in hand.public_states
        }
        rows = [
            (action, reached[public], reached[after])
            for public in hand.public_states
            for action, after in public.after.items()
        ]
        table = pd.DataFrame(rows, columns=["action", "open per game", "taken per game"])
        table = table.groupby("action", as_index=False).sum().query("`open per game` > 0")
        table["use"] = table["taken per game"] / table["open per game"]
        # By name, with raise10 after raise9.
        table = table.sort_values(
            "action",
            key=lambda names: names.str.replace(r"(?<=\D)(\d)$", r"0\1", regex=True),
            ignore_index=True,
        )
        figures = {
            "decisions": answer(
                table["taken per game"].sum(), "in a hand, by both players", "decisions"
            )
        }
        for name, word in _MECHANICS.items():
            own = [
                (public, [a for a in public.after if a.startswith(word)])
                for public in hand.public_states
            ]
            taken = sum(reached[public.after[action]] for public, some in own for action in some)
            figures |= use_of(name, taken, sum(reached[public] for public, some in own if some))
        question, tables = "Which moves are used?", {"options": table}
        return Measure(question, figures, tables, self.solved.accuracy, {"use": CHANCE})

    def skill(self) -> Measure:
        model, about = self.model, skill.rungs(profiles.NAMED)
        own = {name: profiles.strategies_of(model, Player(name))[model.coins] for name in about}
        first = {
            (one, other): profiles.first_seats_coins(model.hand(), own[one], own[other])
            for one, other in itertools.permutations(about, 2)
        }
        by_seat = {
            (one, other): np.array([got, -first[other, one]]) for (one, other), got in first.items()
        }
        return skill.ladder(about, by_seat, {}, COINS, self.solved.accuracy)

    def mechanics(self) -> Measure:
        losses, accuracies = {}, [self.solved.accuracy]
        for name, action in _MECHANICS.items():
            without = [self._without(action, seat) for seat in range(2)]
            losses[name] = np.array(
                [self.solved.values[n] - one.values[n] for n, one in enumerate(without)]
            )
            accuracies += [one.accuracy for one in without]
        return skill.worths(
            losses, 2, COINS, of_a_difference(self.solved.accuracy, weakest(accuracies))
        )

    def _without(self, action: str, seat: int) -> Equilibrium:
        model = self.model

        def options(settings: Values, limit: int, stage: Stage) -> dict[str, Stage]:
            every = model.game.options(settings, limit, stage).items()
            return {
                a: after for a, after in every if stage.mover != seat or not a.startswith(action)
            }

        return solve(
            BettingModel(replace(model.game, options=options), model.settings, model.tolerance)
        )


def _fairness(model: BettingModel) -> Measure:
    solved, unit = fetch(model, [])[0], model.goal.unit
    first, second = solved.values
    figures = {
        "seat-1": answer(first, f"{unit} for going first", unit),
        "seat-2": answer(second, f"{unit} for going second", unit),
        "spread": answer(abs(first - second), "the better seat's worth, less the other's", unit),
    }
    table = pd.DataFrame({"seat": [1, 2], "worth": [first, second]})
    question = "Is the match fair?" if model.is_match else "Is one hand fair?"
    return Measure(question, figures, {"seats": table}, solved.accuracy, {"worth": unit})


def _length(match: BettingModel) -> Measure:
    solved, _ = fetch(match)
    outcomes = {n: match.hand(n).outcomes(solved.strategies[n]) for n in match.all_coins}
    chances, average = hands_in_a_match(outcomes, match.coins)
    figures = distribution_figures(chances, "hands", "hands in a match", "hands", average)
    tables = {"hands": distribution_table(chances, "hands")}
    return Measure(length.QUESTION, figures, tables, solved.accuracy, DISTRIBUTION_UNITS)


def _slips(match: BettingModel) -> Measure:
    def length(player: Player) -> tuple[Answer, Accuracy]:
        own = profiles.strategies_of(match, player)
        outcomes = profiles.outcomes(match, own, own)
        hands = totals((outcomes, outcomes), per_hand=1, prize=0)[0, match.coins]
        meaning = "a match's length, on average"
        return answer(hands, meaning, "hands"), profiles.accuracy_of(match, [player])

    return slips.measure_of(partial(profiles.met, match), length, match.goal)

"""The moments of a hand of betting, or of a match, in which the players take turns to be first."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Unshown
from oddsmith.analysis.questions.advice import Advice, MixedOption
from oddsmith.analysis.seven_skulls.advice import advise
from oddsmith.analysis.seven_skulls.profiles import strategy_in
from oddsmith.solver.games.seven_skulls.slang import name_hand, spell
from oddsmith.solver.language.guide.typed import by_seat, written
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import counted
from oddsmith.solver.runtime.parsing import typed
from oddsmith.solver.secrets.hands import frequencies
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON
from oddsmith.solver.secrets.solution import BettingModel, fetch


class _Hand(NamedTuple):
    """So far. Players keep their numbers, whichever is first."""

    stacks: tuple[int, int]
    first: int = 0
    dealt: tuple[int | None, ...] = ()
    """The first player's dice first."""
    roll: int | None = None
    history: tuple[str, ...] = ()


class _Table:
    def __init__(self, model: BettingModel) -> None:
        self.model = model
        self.seated = functools.cache(self._seated)

    def _seated(self, coins: tuple[int, int]) -> BettingModel:
        whole = self.model
        return BettingModel(whole.game, {**whole.settings, "coins": coins}, whole.tolerance)


def opening(model: BettingModel) -> BettingMoment:
    model.require_room()
    return BettingMoment(_Table(model), _Hand(model.settings["coins"]))


class BettingMoment:
    unspoken: str | None = None

    def __init__(
        self, table: _Table, hand: _Hand, news: Sequence[str] = (), over: bool = False
    ) -> None:
        self._table, self._hand, self._deal, self.news = table, hand, table.model.deal, news
        self.begins_turn, self.is_secret = True, len(hand.dealt) < 2
        self.mover, self.dice, self.verb = NOBODY, 0, "roll"
        self.options: Sequence[str] = []
        self.actor: int | None = None
        if over:
            return
        self._model = table.seated((hand.stacks[hand.first], hand.stacks[1 - hand.first]))
        self._spot = self._model.hand().root
        for move in hand.history:
            self._spot = self._spot.after[move]
        if self.is_secret or (self._spot.stage.rolled and hand.roll is None):
            self.mover, self.dice = CHANCE, self._throws[0].shape[1]
            self.actor = hand.first ^ len(hand.dealt) if self.is_secret else None
        elif self._spot.after:
            self.mover = self.actor = hand.first ^ self._spot.mover
            self.options = list(self._spot.after)

    @property
    def is_open(self) -> bool:
        return not self._hand.dealt

    @property
    def goal(self) -> Goal:
        return self._table.model.goal

    @property
    def accuracy(self) -> Accuracy:
        return fetch(self._table.model, [])[0].accuracy

    @property
    def _throws(self) -> tuple[Ints, Ints]:
        deal = self._deal
        return (deal.hands, deal.hand_ways) if self.is_secret else (deal.rolls, deal.roll_ways)

    def _next(self, hand: _Hand) -> BettingMoment:
        moment = BettingMoment(self._table, hand)
        return moment._settled() if moment.mover == NOBODY else moment

    def _settled(self) -> BettingMoment:
        hand, news, result = self._hand, [], WON
        if self._spot.stage.dropped is None:
            one, other = hand.dealt
            if one is None or other is None:
                raise Unshown("a showdown shows both hands: give the dice in place of the ?")
            lead = self._deal.scores[hand.roll, one] - self._deal.scores[hand.roll, other]
            result = WON if lead > 0 else LOST if lead < 0 else SPLIT
            news = [
                f"Seat {(hand.first ^ place) + 1} shows {name_hand(self._deal, dice, hand.roll)}."
                for place, dice in enumerate([one, other])
            ]
        gain = self._spot.gains(0)[result] * (1 - 2 * hand.first)
        stacks = hand.stacks[0] + gain, hand.stacks[1] - gain
        taken = f"Seat {1 + (gain < 0)} wins {counted(abs(gain), 'coin')}."
        news.append(taken if gain else "The pot is split.")
        over = not self._table.model.is_match or 0 in stacks
        return BettingMoment(self._table, _Hand(stacks, 1 - hand.first), news, over)

    def after(self, action: str) -> BettingMoment:
        return self._next(self._hand._replace(history=(*self._hand.history, action)))

    def after_roll(self, faces: Faces) -> BettingMoment | None:
        hand, throws, dice = (
            self._hand,
            self._throws[0].tolist(),
            sorted(faces, key=rising, reverse=True),
        )
        if dice not in throws and not (self.is_secret and faces == UNSEEN):
            return None
        place = throws.index(dice) if dice else None
        if self.is_secret:
            return self._next(hand._replace(dealt=(*hand.dealt, place)))
        return self._next(hand._replace(roll=place))

    def throw(self, dice: Random) -> Faces:
        throws, ways = self._throws
        return tuple(dice.choices(throws.tolist(), ways.tolist())[0])

    def pick(self, player: Player, whim: Random) -> str:
        if player == Player(OPTIMAL):
            advice = self.advice()
            assert advice
            often = {o.action: o.frequency for o in advice.options if isinstance(o, MixedOption)}
            return whim.choices(self.options, [often[action] for action in self.options])[0]
        hand, public, roll = self._model.hand(), self._spot, self._hand.roll
        strategy = strategy_in(self._model, self._model.coins, player)
        weights = (
            strategy.before[public.rows]
            if roll is None
            else hand.blocks.by_roll(strategy.after, public.rows)[:, roll]
        )
        return whim.choices(
            self.options, frequencies(weights)[:, self._hand.dealt[public.mover]].tolist()
        )[0]

    def board(self) -> str:
        hand = self._hand
        if self.mover < 0:
            return f"Coins {by_seat(hand.stacks)}."
        stage, own = self._spot.stage, hand.dealt[self._spot.mover]
        held = "" if own is None else f" You hold {name_hand(self._deal, own, hand.roll)}."
        common = "" if hand.roll is None else f" Common dice {spell(self._deal.rolls[hand.roll])}."
        left = [coins - stage.paid[hand.first ^ n] for n, coins in enumerate(hand.stacks)]
        owed = f", {stage.to_call} to call" if stage.to_call > 0 else ""
        return f"Coins {by_seat(left)}. Pot {sum(stage.paid)}{owed}.{common}{held}"

    def advice(self, with_reasons: bool = False) -> Advice | None:
        hand, own = self._hand, self._hand.dealt[self._spot.mover]
        if own is None:
            return None
        fields: dict[str, object] = {"hand": self._deal.hands[own].tolist()}
        if hand.roll is not None:
            fields["common"] = self._deal.rolls[hand.roll].tolist()
        return advise(self._model, written(fields | {"history": typed(hand.history)}))

    def values(self) -> Floats | None:
        hand, model = self._hand, self._table.model
        if not self.is_open:
            return None
        if self.mover == NOBODY:
            stacks = np.array(hand.stacks, np.float64)
            return np.sign(stacks) if model.is_match else stacks - model.settings["coins"]
        return np.roll(fetch(self._model, [])[0].values, hand.first)

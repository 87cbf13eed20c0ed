"""The named questions about the rest of the game, whose passes are stored."""

import itertools
from collections.abc import Sequence
from fractions import Fraction

from oddsmith.analysis.evaluation.base import AnyOutlook, Evaluation
from oddsmith.analysis.evaluation.method import EXACT
from oddsmith.analysis.queries.odds.inquiry import Inquiry, first_choice
from oddsmith.analysis.queries.odds.names import events_of
from oddsmith.analysis.queries.odds.questions import DISTRIBUTIONS, SPANS, TIMES, about_number
from oddsmith.analysis.results.answers import (
    CHANCE,
    Answer,
    Number,
    answer,
    by_value,
    mean,
    pooled,
    quantile,
)
from oddsmith.analysis.results.values import possible
from oddsmith.solver.description.base import WIN
from oddsmith.solver.description.model import Move
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.policies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import ESTIMATED
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

ENDLESS = "endless"
Part = tuple[Number, AnyOutlook, list[Move]]
"""With its weight, and the moves that were made to get there."""


def ask(inquiry: Inquiry, question: str, value: int | None = None) -> bool:
    """Answer a question about the goal, an event or a distribution, and say whether that worked.

    It does not where a mean depends on what lies beyond the place where the solve was cut off.
    """
    starts, made, answerings = [], [], list[_Answering]()
    for start in inquiry.situation.starts:
        model, state, moves = start.table, start.state, []
        if move := inquiry.action and first_choice(model, state)[1].get(inquiry.action):
            state, moves = move.state, [*model.settled(state, past_choices=True)[1], move]
        starts.append((start.setup, state))
        made.append(moves)
    line_up = inquiry.line_up
    evaluation = line_up.evaluation(is_whole=set(line_up.players) != {Player(OPTIMAL)})

    def answers_from(outlooks: Sequence[tuple[Number, AnyOutlook]]) -> dict[str, Answer]:
        parts = [(*one, moves) for one, moves in zip(outlooks, itertools.cycle(made))]
        answerings.append(answering := _Answering(inquiry, evaluation, parts))
        if question in DISTRIBUTIONS:
            answering.distribution(question, value)
        elif question in events_of(inquiry.model):
            answering.event(question)
        else:
            answering.shares(question)
        return answering.answers

    answers, accuracy = evaluation.answers(starts, line_up.players, answers_from)
    is_goal = question not in (*DISTRIBUTIONS, *events_of(inquiry.model))
    if accuracy == ESTIMATED and evaluation.method == EXACT and not is_goal:
        return False
    inquiry.answers |= answers
    inquiry.distribution, inquiry.is_played = answerings[0].chances, True
    if question in DISTRIBUTIONS:
        inquiry.question = answers[f"{question}-mean"].meaning
    inquiry.accuracies.append(accuracy)
    inquiry.notes += [
        *answerings[0].notes,
        *(() if accuracy.is_proven else evaluation.sampling_notes),
    ]
    return True


class _Answering:
    def __init__(self, inquiry: Inquiry, evaluation: Evaluation, parts: Sequence[Part]) -> None:
        self._inquiry, self._evaluation, self._parts = inquiry, evaluation, parts
        self._model, self._player = inquiry.model, inquiry.situation.player
        self._seat = self._model.sides[self._player]
        self.answers: dict[str, Answer] = {}
        self.chances: dict[int, float] | None = None
        self.notes: list[str] = []

    def _add(self, name: str, value: Number, meaning: str, unit: str = CHANCE) -> None:
        if unit == CHANCE and isinstance(value, float):
            value = possible(value, WIN)
        self.answers[name] = answer(value, meaning, unit)

    def _add_endless(self, chance: Number) -> None:
        if chance > 0:
            self._add(ENDLESS, chance, "the game never ends, and nobody wins")
            how = "can never finish" if chance > 1 - 1e-9 else "may never finish"
            self.notes.append(f"With these strategies the game {how}.")

    def _times(self, event: int | None, moves: list[Move]) -> int:
        return sum(event is not None and self._model.events[event] in one.events for one in moves)

    def _earned(self, seat: int, moves: list[Move]) -> int:
        gains = sum(int(move.gains[seat]) for move in moves)
        return gains + self._times(self._model.goal.fewest, moves)

    def shares(self, name: str) -> None:
        model, situation, goal = self._model, self._inquiry.situation, self._model.goal
        if situation.stakes and set(self._inquiry.line_up.players) != {Player(OPTIMAL)}:
            raise OddsmithError(
                "a championship is worked out only for best play: leave out --strategy"
            )
        parts = [(chance, *one.shares(), moves) for chance, one, moves in in_parts(self._parts)]
        values = pooled(
            (chance, {seat: own + self._earned(seat, moves) for seat, own in enumerate(shares)})
            for chance, shares, _, moves in parts
        )
        endless = sum(chance * endless for chance, _, endless, _ in parts)
        if situation.stakes and situation.is_given:
            values = {seat: situation.stakes.worth(seat, value) for seat, value in values.items()}
        elif situation.stakes:
            values = dict(enumerate(self._evaluation.game_values().values))
            self.notes.append("This is the average over who starts the first match.")
        if goal.is_share:
            wins = "wins with their team" if model.seats < len(model.sides) else "wins"
            is_to_act = all(
                one.table.to_act(one.state) == self._player and not one.did
                for one in situation.starts
            )
            who = f"seat {self._player + 1}{', who is to act,' * is_to_act}"
            self._add(name, values[self._seat], f"{who} {wins}")
            for seat, value in enumerate(model.by_player([*values.values()]), 1):
                self._add(f"seat-{seat}", value, f"seat {seat} {wins}; a shared win counts in part")
        elif not (endless and goal.fewest is not None):
            self._add(name, values[self._seat], f"{goal.unit}, on average", goal.unit)
        self._add_endless(endless)

    def event(self, name: str) -> None:
        number, parts = self._model.events.index(name), []
        for weight, outlook, moves in in_parts(self._parts):
            (chance, count, endless), times = outlook.in_game(number), self._times(number, moves)
            parts.append(
                (weight, dict(enumerate([chance**0 if times else chance, count + times, endless])))
            )
        chance, count, never = pooled(parts).values()
        self._add(f"{name}-game", chance, f"{events_of(self._model)[name]} {SPANS['game']}")
        if not never:
            self._add(f"{name}-game-count", count, f"how often, on average, {SPANS['game']}", TIMES)
        self._add_endless(never)

    def distribution(self, name: str, value: int | None) -> None:
        def read(outlook: AnyOutlook, moves: list[Move]) -> dict[int, Number]:
            if name == "turns-left":
                found, shift = outlook.turns_left(), self._times(END_OF_TURN, moves)
            elif self._model.traits.standing:
                found, shift = outlook.final_margins(self._seat), 0
            else:
                found, shift = outlook.final_points(self._seat), self._earned(self._seat, moves)
            return {number + shift: chance for number, chance in found.items()}

        parts = ((chance, read(*rest)) for chance, *rest in in_parts(self._parts))  # type: ignore[arg-type]
        chances = pooled(parts)
        self.chances = {number: float(chances[number]) for number in sorted(chances)}
        about, unit = about_number(self._model, name, self._player)
        self._add(f"{name}-mean", mean(chances), about, unit)
        for label, share in ("median", 0.5), ("95th", 0.95):
            most = Fraction(quantile(chances, share))
            self._add(f"{name}-{label}", most, f"at most this, {share:.0%} of the time", unit)
        asked = {} if value is None else {value: 0 * sum(chances.values())}
        self.answers |= by_value(name, dict(sorted((asked | chances).items())))

"""Odds questions about a game with nothing hidden."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fractions import Fraction

from oddsmith.analysis.evaluation.base import AnyOutlook, Evaluation
from oddsmith.analysis.queries.advice import start_of
from oddsmith.analysis.queries.questions import (
    DISTRIBUTIONS,
    SPANS,
    events_of,
    question_named,
    questions,
)
from oddsmith.analysis.results.answers import (
    CHANCE,
    Answer,
    Number,
    Odds,
    answer,
    mean,
    pooled,
    quantile,
)
from oddsmith.analysis.results.values import possible
from oddsmith.solver.description.base import WIN, Stakes
from oddsmith.solver.policies.players import OPTIMAL, Player
from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

ENDLESS = "endless"
_TIMES = "times"


def odds(evaluation: Evaluation, question: str | None, at: str, players: Sequence[Player]) -> Odds:
    game, settings, position = evaluation.game, evaluation.settings, evaluation.model.position(at)
    names = [one.name for one in questions(game, settings)]
    asked, value = None, None
    if question is not None:
        asked, value = question_named(question, names, settings["players"])
    state, answerings = start_of(game, settings, position, bool(at.strip())), list[_Answering]()

    def ask(outlooks: Sequence[tuple[Number, AnyOutlook]]) -> dict[str, Answer]:
        answerings.append(answering := _Answering(evaluation, position, state, players, outlooks))
        answering.ask(asked, names[0])
        if value is not None:
            answering.answers.setdefault(f"{asked}={value}", answer(0.0, ""))
        return answering.answers

    answers, accuracy = evaluation.answers(state, players, ask)
    answering, sampling = answerings[0], () if accuracy.is_proven else evaluation.sampling_notes
    return Odds(
        game=game.name,
        rules=dict(settings),
        position=position.understood() if at.strip() else "",
        about="",
        answers=answers,
        accuracy=accuracy,
        notes=(*dict.fromkeys(answering.notes), *sampling, *evaluation.notes),
        strategies=tuple(map(evaluation.name_of, players)),
        distribution=answering.chances,
        method=evaluation.method,
    )


class _Answering:
    """Gathers answers, each averaged over the set-ups that can be drawn."""

    def __init__(
        self,
        evaluation: Evaluation,
        position: Position,
        state: Ints | None,
        players: Sequence[Player],
        outlooks: Sequence[tuple[Number, AnyOutlook]],
    ) -> None:
        self.evaluation, self.game, self.position = evaluation, evaluation.game, position
        self.stakes: Stakes | None = self.game.stakes(evaluation.settings, position)
        self.given, self.outlooks, self.model = state is not None, outlooks, outlooks[0][1].model
        self.player = self.model.to_act(self.model.opening() if state is None else state)
        self.seat = self.model.sides[self.player]
        self.optimal = set(players) == {Player(OPTIMAL)}
        self.answers: dict[str, Answer] = {}
        self.chances: dict[int, float] | None = None
        self.notes = [] if state is None else self.model.remarks_on(state)

    def ask(self, question: str | None, goal: str) -> None:
        if question in (None, goal):
            self.shares(goal)
        if question is None:
            for event in events_of(self.model):
                self.event(event, ["roll", "turn"], counts=False)
        elif question in DISTRIBUTIONS:
            self.chances = self.distribution(question)
        elif question in events_of(self.model):
            self.event(question, list(SPANS))
        elif question != goal:
            event, _, span = question.rpartition("-")
            self.event(event, [span])
        if not self.answers:
            raise OddsmithError(
                "no roll is left in this turn: ask about the turn, or the next position"
            )

    def _add(self, name: str, value: Number, meaning: str, unit: str = CHANCE) -> None:
        if unit == CHANCE and isinstance(value, float):
            value = possible(value, WIN)
        self.answers[name] = answer(value, meaning, unit)

    def _add_endless(self, chance: Number) -> None:
        if chance > 0:
            self._add(ENDLESS, chance, "the game never ends, and nobody wins")
            how = "can never finish" if chance > 1 - 1e-9 else "may never finish"
            self.notes.append(f"With these strategies the game {how}.")

    def shares(self, name: str) -> None:
        if self.stakes and not self.optimal:
            raise OddsmithError(
                "a championship is worked out only for best play: leave out --strategy"
            )
        parts = [(chance, outlook.shares()) for chance, outlook in in_parts(self.outlooks)]
        values = pooled((chance, dict(enumerate(shares))) for chance, (shares, _) in parts)
        endless = sum(chance * endless for chance, (_, endless) in parts)
        if self.stakes and self.given:
            values = {seat: self.stakes.worth(seat, value) for seat, value in values.items()}
        elif self.stakes:
            values = dict(enumerate(self.evaluation.game_values().values))
        goal = self.model.goal
        if goal.is_share:
            wins = "wins with their team" if self.model.seats < len(self.model.sides) else "wins"
            self._add(name, values[self.seat], f"seat {self.player + 1}, who is to act, {wins}")
            for seat, value in enumerate(self.model.by_player([*values.values()]), 1):
                self._add(f"seat-{seat}", value, f"seat {seat} {wins}; a shared win counts in part")
        elif not (endless and goal.fewest is not None):
            self._add(name, values[self.seat], f"{goal.unit}, on average", goal.unit)
        self._add_endless(endless)

    def event(self, name: str, spans: Sequence[str], counts: bool = True) -> None:
        number, meaning = self.model.events.index(name), events_of(self.model)[name]
        for span in spans:
            read = operator.methodcaller(f"in_{span}", number)
            parts = [(chance, read(outlook)) for chance, outlook in in_parts(self.outlooks)]
            if any(found is None for _, found in parts):
                continue
            chance, count, *endless = pooled((c, dict(enumerate(one))) for c, one in parts).values()
            self._add(f"{name}-{span}", chance, f"{meaning} {SPANS[span]}")
            if counts and not any(endless):
                how_often = f"how often, on average, {SPANS[span]}"
                self._add(f"{name}-{span}-count", count, how_often, _TIMES)
            self._add_endless(sum(endless))
            if span == "game":
                self._note_match()
        if action := self.outlooks[0][1].rolls_anyway:
            self.notes.append(
                f"The player would not roll again. Next-roll answers are for {action!r}."
            )

    def _note_match(self) -> None:
        if self.stakes:
            self.notes.append("The rest of the game is the rest of this match.")

    def distribution(self, name: str) -> dict[int, float]:
        def read(outlook: AnyOutlook) -> dict[int, Number]:
            if name == "turn-score":
                return {gain + earned: chance for gain, chance in outlook.turn_scores().items()}
            if name == "turns-left":
                return outlook.turns_left()
            return (outlook.final_margins if standing else outlook.final_points)(self.seat)

        standing = self.model.traits.standing
        earned = standing.earned(self.position) if standing else 0
        unit = "turns" if name == "turns-left" else (standing or self.model.goal).unit
        parts = ((chance, read(outlook)) for chance, outlook in in_parts(self.outlooks))
        chances = dict(sorted(pooled(parts).items()))
        about = DISTRIBUTIONS[name]
        if name == "margin":
            lead = f"seat {self.player + 1}'s {about.removeprefix('the ')}"
            about = lead if self.model.goal.is_share else "the final score"
        self._add(f"{name}-mean", mean(chances), f"{about}, in {unit}", unit)
        for label, share in ("median", 0.5), ("95th", 0.95):
            most = Fraction(quantile(chances, share))
            self._add(f"{name}-{label}", most, f"at most this, {share:.0%} of the time", unit)
        for value, chance in chances.items():
            self._add(f"{name}={value}", chance, "")
        if name != "turn-score":
            self._note_match()
        return {value: float(chance) for value, chance in chances.items()}

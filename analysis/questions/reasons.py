"""What each option leads to, in a line."""

from dataclasses import replace

import numpy as np

from oddsmith.analysis.questions.advice import Advice, Option
from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.model.model import Model, Move
from oddsmith.solver.engine.model.standing import has_standing, standings
from oddsmith.solver.language.guide.typed import by_seat
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.spans.counting import DICE_ROLLED, EVENT, TO_A_DECISION, Counter, Tally
from oddsmith.solver.play.spans.layers import followed
from oddsmith.solver.play.spans.product import product
from oddsmith.solver.play.spans.unfolding import unfolded
from oddsmith.solver.play.spans.walk import Walk
from oddsmith.solver.play.strategies.choosers import AsAsked
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.play.words.narration import made_by
from oddsmith.solver.play.words.notation import typed_position, write_position
from oddsmith.solver.play.words.readables import faces_in
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import either, singular

_MOST_EVENTS, _WORTH_SAYING = 3, 0.1
_MOST_MOVES, _MOST_DICE = 1e6, 200


def with_reasons(advice: Advice, table: Model, evaluator: Evaluator, state: Ints) -> Advice:
    """Return advice with a line for each option that says what it leads to."""
    reasons = _Reasons(table, evaluator, state, advice.position)
    options = tuple(map(reasons.given, advice.options))
    return replace(advice, options=options, notes=(*reasons.notes[:1], *advice.notes))


class _Reasons:
    def __init__(self, model: Model, evaluator: Evaluator, state: Ints, position: str) -> None:
        self._model, self._state, (mover, moves) = model, state, model.moves(state)
        self._actions = [model.actions[move.label].name for move in moves if mover >= 0]
        players = [Player(OPTIMAL)] * len(model.sides)
        self._choose = AsAsked(model, players, lambda: evaluator, remembers=True)
        typed = typed_position(model, position)
        self._seen = {name: typed.text(name) for name in typed}
        self.notes: list[str] = []

    def given(self, option: Option) -> Option:
        model, bust = self._model, self._model.guide.bust
        made = made_by(model, self._state, option.action) if self._actions else []
        made += model.settled(made[-1].state, past_choices=True)[1] if made else []
        chances, dice = self._up_to_a_decision(option.action)
        likeliest = sorted(chances, key=lambda name: (name != bust, -chances[name]))
        least = _WORTH_SAYING * (len(chances) > _MOST_EVENTS)
        risks = [
            name if chances[name] == 1 else f"{name} {_percent(chances[name])}"
            for name in likeliest
            if name != option.action
            and (chances[name] > least or (name == bust and (chances[name] or not _ends(made))))
        ]
        reason = "; ".join(
            filter(None, [self._next(option, made, dice), ", ".join(risks[:_MOST_EVENTS])])
        )
        return replace(option, reason=reason, bust=chances.get(bust))

    def _up_to_a_decision(self, action: str) -> tuple[dict[str, float], set[int]]:
        """Return each event's chance, and how many dice may be rolled, if that is soon found.

        That takes in all that is rolled before a player next decides, and what is then decided
        before the dice are picked up again.
        """
        model, names = self._model, self._model.events[1:]
        first = self._actions.index(action) if self._actions[1:] else None
        walk = Walk(model, self._state, TO_A_DECISION, first)
        events = (Counter(EVENT, number, cap=1) for number in range(1, len(model.events)))
        tally = Tally(TO_A_DECISION, (Counter(DICE_ROLLED, cap=_MOST_DICE), *events))
        if not (chain := unfolded(walk, self._choose, _MOST_MOVES)):
            return {}, set()
        small = product(chain, tally)
        if not (endings := small.endings if small else followed(chain, tally)):
            return {}, set()
        sums = endings.chances @ endings.counts[:, 2:].astype(endings.chances.dtype)
        return dict(zip(names, map(float, sums), strict=True)), {*endings.counts[:, 1].tolist()}

    def _next(self, option: Option, made: list[Move], dice: set[int]) -> str:
        model, state = self._model, made[-1].state if made else self._state
        mover, moves = model.moves(state)
        gains = sum(move.gains.sum() for move in made)
        told = [_gained(gains, model.goal.unit)] if gains else []
        if mover == NOBODY or _ends(made):
            scores = standings(model, state[:, None])[:, 0] if has_standing(model) else None
            at = "" if scores is None or scores.max() < 0 else f" at {by_seat(scores)}"
            told.append(f"ends the {'game' if mover == NOBODY else 'turn'}{at}")
        elif mover == CHANCE and faces_in(model) and 0 < min(dice, default=0) < _MOST_DICE:
            more = ", and maybe more" if len(dice) > 1 else ""
            told.append(f"rolls {min(dice)} {'die' if min(dice) == 1 else 'dice'}{more}")
        elif mover == CHANCE:
            told.append("goes on by chance")
        else:
            actions = [model.actions[move.label].name for move in moves]
            return ", ".join([*told, self._choice(option, state, actions)])
        return either(told, "and")

    def _choice(self, option: Option, state: Ints, actions: list[str]) -> str:
        model = self._model
        seat = model.to_act(state)
        best = actions[self._choose(state[None], np.array([seat]))[0]]
        if seat == model.to_act(self._state):
            return f"then {best}"
        self.notes.append(
            f"After {option.action}, seat {seat + 1} has a say, and should choose {best}. For its "
            f'options, ask --at "{write_position(model, state, self._seen)}".'
        )
        return f"seat {seat + 1} then chooses {best}"


def _gained(gains: float, unit: str) -> str:
    unit = singular(unit) if abs(gains) == 1 else unit
    return f"{'gains' if gains > 0 else 'loses'} {abs(gains):.10g} {unit}"


def _ends(made: list[Move]) -> bool:
    return any("turn" in move.events for move in made)


def _percent(chance: float) -> str:
    return f"{100 * chance:.3g}%"

"""What stopping would score, which is what `hold-at-N` goes by."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.solver.engine.generator.contract import random_games
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import has_standing, standings
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN, EVENTS, LABEL, NOBODY
from oddsmith.solver.play.words.readables import Readable, columns_by_name, readables
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.parsing import words_in

_STOPPING = {"hold", "stop", "bank", "stand", "stick", "stay", "cash", "quit", "end"}
_GAMES, _MOVES, _MOST_FORCED = 64, 200, 32

Stake = Callable[[Ints, Ints], Ints]
"""From some decisions and the moves that stop at them, both as rows, to what each scores."""
_Score = Callable[[Ints], Any]
"""From states as rows to each seat's score in them."""


def stops(model: Model) -> list[int]:
    """Return the labels of the actions that end a turn by choice."""
    names = [*map(words_in, model.actions.named)]
    found = [label for label, words in enumerate(names) if words[:1] and words[0] in _STOPPING]
    return found or ([1 - names.index(("roll",))] if len(names) == 2 and ("roll",) in names else [])


@functools.lru_cache(maxsize=8)
def stake_of(model: Model) -> Stake | None:
    """Return the way to tell what stopping would score, or None if it scores nothing.

    That is what it gains, and adds to the payoff or the standing. In a game with none of these, it
    is what it does to the one field that it changes by varying amounts. Where points are added as
    they are rolled, it is what the turn has earned, if a variable tells that.
    """
    if not (labels := stops(model)):
        return None
    played = [*itertools.islice(random_games(model, _GAMES), _MOVES)]
    states = np.vstack(played)
    decisions = states[model.expand(states, room=0).movers >= 0]
    found = model.expand(decisions)
    is_stop = np.isin(found.after[:, LABEL], labels)

    stopping = decisions[found.owner[is_stop]], found.after[is_stop]

    def as_stakes(scores: list[_Score]) -> Iterator[Stake]:
        for score in scores:
            if len(np.unique(added := _added(model, score, 1, *stopping))) > 1:
                # In a race down to 0, what is scored is taken off.
                sign = -1 if added.max() <= 0 and model.goal.is_share else 1
                yield functools.partial(_added, model, score, sign)

    kinds = [*_scores(model)]
    for scores in kinds:
        if stakes := [*as_stakes(scores)]:
            return None if stakes[1:] else stakes[0]
    for score in itertools.chain(*kinds):
        earned = _earned(model, score, played)[model.expand(states, room=0).movers >= 0]
        for stake in _by_a_variable(model, score):
            told = stake(*stopping)
            if told.any() and np.array_equal(told, earned[found.owner[is_stop]]):
                return stake
    return None


def _scores(model: Model) -> Iterator[list[_Score]]:
    """Yield all that may be the score, the likeliest kind first."""

    if not model.goal.is_share and model.goal.fewest is None:
        yield [lambda states: model.paid_if_over(states).T]
    if has_standing(model):
        yield [lambda states: standings(model, states.T)]
    if model.goal.is_share or model.goal.fewest is not None:
        yield [
            functools.partial(_by_side, model, field.cells)
            for field in readables(model).values()
            if field.blank is None
            and len(field.cells) == (field.seats or 1)
            and _is_number(model, field)
        ]


def _is_number(model: Model, field: Readable) -> bool:
    return all(field.cells[0] not in slots[0].cells for slots in model.program.slots.values())


def _by_side(model: Model, cells: Sequence[int], states: Ints) -> Ints:
    by_player = np.resize(cells, len(model.sides))
    return states[:, by_player[[*map(model.sides.index, range(model.seats))]]].T


def _added(model: Model, score: _Score, sign: int, decisions: Ints, after: Ints) -> Ints:
    """Follow each move through what comes by itself, up to the end of the turn."""
    after, gained = after.copy(), model.gains_in(after)
    going = np.arange(len(after))
    for _ in range(_MOST_FORCED):
        going = going[after[going, EVENTS] >> END_OF_TURN & 1 == 0]
        found = model.expand(after[going], room=0)
        if len(going := going[(found.counts == 1) & (found.movers >= CHANCE)]) == 0:
            break
        after[going] = model.expand(after[going]).after
        gained[going] += model.gains_in(after[going])
    added = gained.T + (score(after) - score(decisions))[: model.seats]
    return sign * added[model.expand(decisions, room=0).movers, np.arange(len(after))]


def _on_turn(model: Model, by_side: Ints, states: Ints) -> Ints:
    """Pick each state's number for the seat on turn. A scripted seat gets the last player's."""
    sides = np.take(model.sides, states[:, SEAT], mode="clip")
    return by_side[sides, np.arange(len(states))]


def _earned(model: Model, score: _Score, played: Sequence[Ints]) -> Ints:
    """Return what the turn has scored so far, in each state of some games in order."""
    found, base = list[Any](), np.zeros(len(played[0]))
    for states in played:
        now = _on_turn(model, score(states), states)
        base -= model.gains_in(states).sum(axis=1)
        begins = (states[:, EVENTS] >> END_OF_TURN & 1 == 1) | (not found)
        base[begins] = now[begins]
        found.append(now - base)
        base = base[model.expand(states, room=0).movers != NOBODY]
    return np.concatenate(found)


def _by_a_variable(model: Model, score: _Score) -> Iterator[Stake]:
    """Yield each number of a turn as its total so far, and as the score that it began with."""

    def total(name: str, decisions: Ints, after: Ints) -> Ints:
        return columns_by_name(model, decisions.T)[name]

    def since(name: str, decisions: Ints, after: Ints) -> Ints:
        return _on_turn(model, score(decisions), decisions) - total(name, decisions, after)

    for name, values in columns_by_name(model, model.opening()[:, None]).items():
        if np.shape(values) == (1,) and values.dtype.kind == "i":
            yield from (functools.partial(way, name) for way in (total, since))

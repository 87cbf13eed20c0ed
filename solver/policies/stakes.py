"""What stopping would score, which is what `hold-at-N` goes by."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import CHANCE, END_OF_TURN, EVENTS, LABEL, NOBODY, gains_in
from oddsmith.solver.generator.contract import random_games
from oddsmith.solver.reading.parsing import words_in
from oddsmith.solver.runtime.arrays import Ints

_STOPPING = {"hold", "stop", "bank", "stand", "stick", "stay", "cash", "quit", "end"}
_GAMES, _MOVES, _MOST_FORCED = 64, 200, 32

Stake = Callable[[Ints, Ints], Ints]
"""From some decisions and the moves that stop at them, both as rows, to what each scores."""
_Score = Callable[[Ints], Ints]
"""From states as rows to each seat's score in them."""


def stops(model: Model) -> list[int]:
    """Return the labels of the actions that end a turn by choice."""
    names = [*map(words_in, model.action_names())]
    found = [label for label, words in enumerate(names) if words[:1] and words[0] in _STOPPING]
    return found or ([1 - names.index(("roll",))] if len(names) == 2 and ("roll",) in names else [])


@functools.lru_cache(maxsize=8)
def stake_of(model: Model) -> Stake | None:
    """Return the way to tell what stopping would score, or None if it scores nothing.

    That is what it gains and adds to the standing. In a game with neither, it is what it adds to
    the one field that it raises by varying amounts. Where points are added as they are rolled, it
    is what the turn has earned, if a variable tells that.
    """
    if not (labels := stops(model)):
        return None
    played = [*itertools.islice(random_games(model, _GAMES), _MOVES)]
    states = np.vstack(played)
    decisions = states[model.expand(states, room=0).movers >= 0]
    found = model.expand(decisions)
    is_stop = np.isin(found.after[:, LABEL], labels)

    def is_scored(score: _Score) -> bool:
        added = _added(model, score, decisions[found.owner[is_stop]], found.after[is_stop])
        return len(np.unique(added)) > 1 and added.mean() > 0

    every = [*_scores(model)]
    if scores := [*filter(is_scored, every)]:
        return None if scores[1:] else functools.partial(_added, model, scores[0])
    for score in every:
        earned = _earned(model, score, played)[model.expand(states, room=0).movers >= 0]
        stopping = found.owner[is_stop]
        for stake in _by_a_variable(model, score):
            told = stake(decisions[stopping], found.after[is_stop])
            if told.any() and np.array_equal(told, earned[stopping]):
                return stake
    return None


def _scores(model: Model) -> Iterator[_Score]:
    """Yield all that may be the score."""
    if standing := model.traits.standing:
        yield lambda states: standing.read(model.rules, states.T)
    elif model.has_gains:
        yield lambda states: np.zeros((model.seats, len(states)), np.int64)
    else:
        for field in model.readables().values():
            if field.blank is None and len(field.cells) == (field.seats or 1):
                cells = np.resize(field.cells, len(model.sides))
                by_side = cells[[*map(model.sides.index, range(model.seats))]]
                yield lambda states, cells=by_side: states[:, cells].T  # type: ignore[misc]


def _added(model: Model, score: _Score, decisions: Ints, after: Ints) -> Ints:
    """Follow each move through what comes by itself, up to the end of the turn."""
    after, gained = after.copy(), gains_in(after, model.seats)
    going = np.arange(len(after))
    for _ in range(_MOST_FORCED):
        going = going[after[going, EVENTS] >> END_OF_TURN & 1 == 0]
        found = model.expand(after[going], room=0)
        if len(going := going[(found.counts == 1) & (found.movers >= CHANCE)]) == 0:
            break
        after[going] = model.expand(after[going]).after
        gained[going] += gains_in(after[going], model.seats)
    added = gained.T + (score(after) - score(decisions))[: model.seats]
    return added[model.expand(decisions, room=0).movers, np.arange(len(after))]


def _on_turn(model: Model, by_side: Ints, states: Ints) -> Ints:
    """Pick each state's number for the seat on turn. A scripted seat gets the last player's."""
    sides = np.take(model.sides, model.seats_on_turn(states), mode="clip")
    return by_side[sides, np.arange(len(states))]


def _earned(model: Model, score: _Score, played: Sequence[Ints]) -> Ints:
    """Return what the turn has scored so far, in each state of some games in order."""
    found, base = list[Ints](), np.zeros(len(played[0]), np.int64)
    for states in played:
        now = _on_turn(model, score(states), states)
        base -= gains_in(states, model.seats).sum(axis=1)
        begins = (states[:, EVENTS] >> END_OF_TURN & 1 == 1) | (not found)
        base[begins] = now[begins]
        found.append(now - base)
        base = base[model.expand(states, room=0).movers != NOBODY]
    return np.concatenate(found)


def _by_a_variable(model: Model, score: _Score) -> Iterator[Stake]:
    """Yield each number of a turn as its total so far, and as the score that it began with."""

    def total(name: str, decisions: Ints, after: Ints) -> Ints:
        return model.by_name(decisions.T)[name]

    def since(name: str, decisions: Ints, after: Ints) -> Ints:
        return _on_turn(model, score(decisions), decisions) - total(name, decisions, after)

    for name, values in model.by_name(model.opening()[:, None]).items():
        if np.shape(values) == (1,) and values.dtype.kind == "i":
            yield from (functools.partial(way, name) for way in (total, since))

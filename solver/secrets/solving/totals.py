"""Checking that a game with secrets can end, and that its payoffs always add up to the same."""

import functools
import math
from collections.abc import Callable, Sequence

from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.secrets.rules.moves import Tally
from oddsmith.solver.secrets.rules.states import States

_ROUNDING = 1e-9


def constant_totals(states: States, results_of: Callable[[Tally], Sequence[float]]) -> list[float]:
    """Return for each state what the players' results add up to, from there on."""
    gained = functools.cache(lambda tally: sum(results_of(tally)))
    ends, totals = {end: end for end in states.payoffs}, [math.nan] * len(states)
    for end, paid in states.payoffs.items():
        _require_shares(states, end, paid)
        totals[end] = sum(paid)
    for known in (waiting := [*ends]):
        for state in (one for one in states.sources[known] if one not in ends):
            effect = states.effects[state][states.targets[state].index(known)]
            ends[state], totals[state] = ends[known], gained(effect.tally) + totals[known]
            waiting.append(state)
    for state in (one for one in range(len(states)) if one not in ends):
        raise GameFault(f"the game can never end from {_table(states, state)}: check over()")
    for state, targets in enumerate(states.targets if states.players == 2 else ()):
        for target, effect in zip(targets, states.effects[state], strict=True):
            other = gained(effect.tally) + totals[target]
            if abs(other - totals[state]) > _ROUNDING * max(1, abs(other)):
                raise GameFault(
                    "with secrets, the two payoffs must always add up to the same, but they add up "
                    f"to {totals[state]:g} on a way to {_table(states, ends[state])} and to "
                    f"{other:g} on one to {_table(states, ends[target])}: let one seat lose what "
                    "the other wins"
                )
    return totals


def _require_shares(states: States, end: int, paid: Sequence[float]) -> None:
    is_share = states.reader.declared.goal.is_share
    if not math.isfinite(sum(paid)) or (is_share and (min(paid) < 0 or sum(paid) > 1 + _ROUNDING)):
        raise GameFault(
            f"the payoffs at {_table(states, end)} are {' and '.join(f'{n:g}' for n in paid)}: "
            'give shares from 0 to 1 that add up to at most 1, or play for Goal("points")'
        )


def _table(states: States, state: int) -> str:
    return f'"{written(states.typed_fields(state))}"'

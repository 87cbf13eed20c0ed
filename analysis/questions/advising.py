"""Advice on a typed position, over all that it leaves open."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oddsmith.analysis.questions.advice import Advice, Option, advice_at
from oddsmith.analysis.questions.reasons import with_reasons
from oddsmith.analysis.questions.situation import Situation, Start
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

_FEW_STARTS = 6


def advise(plan: Plan, situation: Situation, card: Player | None = None) -> Advice:
    """Value each option at a typed position, and in each case that it leaves open.

    The `card` is a player whose choice is marked.
    """
    found = _over_draws(plan, situation, card)
    cases = {
        label: (found if one is situation else _over_draws(plan, one, card)).options
        for label, one in situation.cases.items()
    }
    return replace(
        found,
        rules=dict(situation.settings),
        notes=(*dict.fromkeys([*situation.notes, *found.notes]),),
        assumed=situation.assumed,
        cases=cases or found.cases,
    )


def _over_draws(plan: Plan, situation: Situation, card: Player | None) -> Advice:
    """Only draws under which the same player has the same options can be averaged."""
    starts, is_few = situation.starts, len(situation.starts) <= _FEW_STARTS
    is_waiting = any(start.player != start.table.to_act(start.state) for start in starts)
    is_waiting &= not any(start.did for start in starts)
    each = [_at(plan, situation, start, is_waiting) for start in in_parts(starts)]
    if card:
        each = [_marked(one, plan, start, card) for one, start in zip(each, starts, strict=True)]
    if len(each) == 1:
        return each[0]
    groups: dict[object, list[int]] = {}
    for number, one in enumerate(each):
        key = one.seat, frozenset(option.action for option in one.options)
        groups.setdefault(key, []).append(number)

    def merit(group: list[int]) -> tuple[bool, float]:
        return len(each[group[0]].options) > 1, sum(float(starts[n].setup.chance) for n in group)

    own = max(groups.values(), key=merit)
    weights = [float(starts[n].setup.chance) for n in own]
    found, notes = _averaged([each[n] for n in own], weights), []
    if len(groups) > 1:
        which = situation.drawn_in(*(starts[n] for n in own)) or f"{sum(weights):.0%} of the draws"
        notes.append(f"Only with {which} are these the options, so the average is over those.")
    losses = [
        next(o.loss for o in each[n].options if o.action == found.options[0].action) for n in own
    ]
    if any(losses):
        share = np.average(np.array(losses) > 0, weights=weights)
        notes.append(f"Under {share:.0%} of those draws, another option is better.")
    labels = [situation.drawn_in(start) for start in starts]
    is_named = is_few and all(labels) and len(set(labels)) == len(labels)
    cases = {label: one.options for label, one in zip(labels, each, strict=True) if is_named}
    return replace(found, notes=(*notes, *found.notes), cases=cases)


def _marked(advice: Advice, plan: Plan, start: Start, card: Player) -> Advice:
    # Plain advice should not wait for this import.
    from oddsmith.solver.play.play import Play

    table, taken = start.table, advice.options[0].action
    if advice.options[1:]:
        state = table.settled(start.state)[0]
        play = Play(plan, start.origin, [card] * len(table.sides), table=table)
        taken = table.actions[table.moves(state)[1][play.choice_at(state)].label].name
    options = (replace(one, card=float(one.action == taken)) for one in advice.options)
    return replace(advice, options=tuple(options))


def _averaged(parts: Sequence[Advice], weights: Sequence[float]) -> Advice:
    options = []
    for first in parts[0].options:
        own = [next(one for one in part.options if one.action == first.action) for part in parts]
        value, loss = np.average([(one.value, one.loss) for one in own], 0, weights).tolist()
        busts = [one.bust for one in own if one.bust is not None]
        bust = float(np.average(busts, weights=weights)) if len(busts) == len(own) else None
        reason = first.reason if len({one.reason for one in own}) == 1 else ""
        reason = reason or "depends on the draw" + (f"; bust {bust:.0%} on average" if bust else "")
        cards = [one.card for one in own if one.card is not None]
        card = float(np.average(cards, weights=weights).round(12)) if cards else None
        options.append(Option(first.action, value, loss, reason=reason, bust=bust, card=card))
    options.sort(key=lambda one: one.loss)
    return replace(
        parts[0],
        about=parts[0].about if len({part.about for part in parts}) == 1 else "",
        options=tuple(replace(one, loss=one.loss - options[0].loss) for one in options),
        accuracy=weakest(part.accuracy for part in parts),
        notes=tuple(note for note in parts[0].notes if all(note in part.notes for part in parts)),
    )


def _at(plan: Plan, situation: Situation, start: Start, is_waiting: bool) -> Advice:
    """The player `is_waiting` if it is not yet known who starts."""
    table, evaluator = start.table, plan.adviser(start.origin.model)
    state = table.settled(start.state)[0]
    is_player = state[SEAT] < len(table.sides)
    is_open = table.moves(state)[0] >= 0 or (is_player and table.chance_at(state))
    known = plan, table, evaluator, state, situation.understood, situation.stakes
    if start.did or is_waiting or (table.chance_at(state) and not is_open):
        found = advice_at(*known, onlooker=start.player)
        next_one = f'For what follows, ask --at "{write_position(table, state)}".'
        is_typable = table.guide.notation or table.moves(state)[0] >= 0
        notes = (
            [next_one]
            if start.did and is_open and is_typable and start.draws[0].faces_as is None
            else []
        )
        return replace(found, about=start.did, notes=(*notes, *found.notes))
    if not is_open:
        raise OddsmithError(
            "no player has a choice at this position: give the roll that follows, or another "
            "position in a player's turn"
        )
    return with_reasons(advice_at(*known), table, plan.evaluator(start.origin.model), state)

"""What a game with secrets is worth, and how to play one position of it."""

from collections import Counter
from dataclasses import replace

import numpy as np

from oddsmith.analysis.questions.advice import Advice, MixedOption
from oddsmith.analysis.results.values import Solved, possible
from oddsmith.analysis.secrets.asking.positions import Asked
from oddsmith.analysis.secrets.strategies import open_decisions
from oddsmith.analysis.secrets.words import POT, Words, words_of
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.consulting import (
    SURPRISING,
    Decision,
    Reading,
    consult,
    followed,
)
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Policy, by_table
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import Equilibrium, fetch
from oddsmith.solver.secrets.trees.nodes import LOST

_WORTH_SAYING, _MOST_REPLIES = 0.005, 3
_NEVER_HERE = "Best play never gets here with what you hold; the advice makes the best of it."
_NEVER_LED_HERE = (
    "The other's best play never leads here. The mix keeps that from paying, and the values take "
    "the other to have got here at random."
)


def game_values(model: SecretModel) -> Solved:
    """Return what each seat gets by best play."""
    solved, goal = fetch(model, []), model.goal
    return Solved(
        game=model.game.name,
        rules=dict(model.settings),
        values=tuple(possible(value, goal) for value in solved.results()),
        unit=goal.unit,
        accuracy=solved.accuracy,
        worst_position=None,
        setups=(),
        states=model.decisions,
        seconds=solved.seconds,
        stored=solved.is_stored,
        notes=tuple(model.caveats),
    )


def decision_at(solved: Equilibrium, spot: Spot) -> Decision:
    """Return the decision at any spot, whether or not anything is hidden there."""
    if spot.stage:
        return consult(solved, spot)
    network, edges = solved.network, solved.network.edges_of(spot.vertex)
    values = network.result(
        spot.mover, network.worth(solved.values, edges), network.totals[spot.state]
    )
    paths = open_decisions(network)[spot.vertex]
    reading = Reading(paths, np.zeros(0), [np.ones(1, np.bool_)] * 2, (), solved.accuracy)
    return Decision(reading, solved.strategy.chances[edges][:, None], values[:, None])


def advise(model: SecretModel, asked: Asked, card: Policy | None = None) -> Advice:
    """Value each option, from nothing but what its seat knows. Say what a `card` would do."""
    (spot, holding), words, goal = asked, words_of(model), model.goal
    solved = fetch(model, [spot.stage] if spot.stage else [])
    decision, sign = decision_at(solved, spot), model.network.sign
    reading, values = decision.reading, decision.values[:, holding]
    others, options = _others(reading, holding), []
    for place in np.flatnonzero(~np.isnan(values)).tolist():
        loss = round(float(np.nanmax(sign * values) - sign * values[place]), 12)
        own = spot.actions[place], possible(values[place], goal), loss * (loss > 1e-11)
        replies = _replies(spot, reading, place, others) if spot.stage else ""
        reason = "; ".join(filter(None, [_pot_after(model, spot, place), replies]))
        options.append(
            MixedOption(*own, float(decision.frequencies[place, holding]), reason=reason)
        )
        if card:
            options[-1] = replace(options[-1], card=float(card(reading.paths)[0, place, holding]))
    held = spot.holdings[spot.mover][holding]
    notes = surprise_notes(spot, reading) + [_NEVER_HERE] * (
        not reading.is_held[spot.mover][holding]
    )
    notes += [_NEVER_LED_HERE] * (not reading.is_held[1 - spot.mover].any())
    about = [f"You hold {words.holding_in_words(spot, spot.mover, holding)}."] if held else []
    if reading.paths.node.under:
        behind = reading.paths.showdowns(spot.mover)[0, holding, LOST]
        about.append(f"The other's dice are better {behind:.0%} of the time.")
    return Advice(
        game=model.game.name,
        rules=dict(model.settings),
        position=words.position(spot, holding),
        about=" ".join(about),
        seat=spot.mover + 1,
        options=tuple(sorted(options, key=lambda option: (option.loss, -option.frequency))),
        unit=goal.unit,
        accuracy=reading.accuracy,
        notes=(*notes, *model.caveats),
        likely=_likely(words, spot, others),
    )


def _others(reading: Reading, holding: int) -> Floats:
    """Return the chance of each of the other seat's holdings, given the mover's own."""
    node = reading.paths.node
    mass = node.mass[:, holding] if node.mover else node.mass[holding]
    weights = mass * reading.paths.ranges[1 - node.mover][0]
    return weights / weights.sum()


def _likely(words: Words, spot: Spot, others: Floats) -> dict[str, float]:
    found = Counter[str]()
    for held, chance in zip(spot.holdings[1 - spot.mover], others.tolist(), strict=True):
        found[words.spoken(held) or "nothing"] += chance
    is_news = [*found] != ["nothing"]
    return {name: chance for name, chance in found.most_common() if chance > 1e-9 and is_news}


def _pot_after(model: SecretModel, spot: Spot, place: int) -> str:
    """Say how large an action makes the pot, if the guide can tell that from the history."""
    term = model.guide.secrets.terms(model.rules).get(POT)
    if not term or term.parameters != ("history",):
        return ""
    before, after = (
        term.read(one) for one in (spot.history, (*spot.history, (spot.mover, spot.actions[place])))
    )
    return f"the pot is then {after}" if after != before else ""


def _replies(spot: Spot, reading: Reading, place: int, others: Floats) -> str:
    """Say how the other seat answers an open choice at once."""
    paths, seat = reading.paths, spot.mover
    edges = [edge for edge in paths.node.edges if edge.action == place]
    if len(edges) != 1 or any(edges[0].descents):
        return ""
    paths.shares = by_table(reading.table)(paths)
    after = followed(paths, edges[0], spot.board)
    if after.node.mover == 1 - seat:
        replies = by_table(reading.table)(after)[0] @ others
        order = [n for n in np.argsort(-replies)[:_MOST_REPLIES] if replies[n] >= _WORTH_SAYING]
        return "the other answers " + ", ".join(
            f"{after.node.actions[n]} ({replies[n]:.0%})" for n in order
        )
    return ""


def surprise_notes(spot: Spot, reading: Reading) -> list[str]:
    """Say which open choices best play hardly ever makes."""
    return [
        f"Best play makes move {number + 1}, {spot.history[number][1]}, under {SURPRISING:.0%} of "
        "the time. It is read as coming from the holdings for which it is least of a mistake."
        for number in reading.surprises
    ]

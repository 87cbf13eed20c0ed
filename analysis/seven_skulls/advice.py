"""What a hand or a match is worth, and how to play a position in it."""

from collections.abc import Sequence
from dataclasses import replace

from oddsmith.analysis.questions.advice import Advice, MixedOption
from oddsmith.analysis.results.values import Solved, possible
from oddsmith.solver.games.seven_skulls import notation
from oddsmith.solver.games.seven_skulls.notation import Known
from oddsmith.solver.games.seven_skulls.slang import name_hand
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.hands import frequencies
from oddsmith.solver.secrets.resolving import SURPRISING, Reading, consult
from oddsmith.solver.secrets.solution import BettingModel, fetch


def game_values(model: BettingModel) -> Solved:
    solved, stored = fetch(model, rolls=[])
    return Solved(
        game=model.game.name,
        rules=dict(model.settings),
        values=solved.values,
        unit=model.goal.unit,
        accuracy=solved.accuracy,
        worst_position=None,
        setups=(),
        states=solved.states,
        seconds=solved.seconds,
        stored=stored,
        notes=(),
    )


def advise(model: BettingModel, at: str, card: bool = False) -> Advice:
    """Value each option, and with `card` say how often the pocket card takes it."""
    position = model.game.position(at)
    known = notation.read(model.game, model.settings, position, in_play=True)
    if known.stage.mover == NOBODY:
        raise OddsmithError("with a stack of 1 coin nobody has a choice: try odds instead")
    if "against" in position:
        raise OddsmithError("the other hand is hidden: leave out against=, which is for odds")
    if (hand := known.the(known.hand)) is None:
        raise OddsmithError('advice needs the two dice of the player to act, as in --at "hand=2,1"')
    roll = known.roll if known.stage.rolled else None
    solved, _ = fetch(model, None if roll is None else [roll])
    decision = consult(solved, known.history, roll)
    reading, values = decision.reading, decision.values[:, hand]
    options, mix = [], decision.frequencies[:, hand]
    for action, value, often in zip(reading.public.after, values, mix, strict=True):
        loss = round(float(values.max() - value), 12)
        reason = _reason(model, reading, action, roll, hand)
        own = action, possible(value, model.goal), loss, float(often)
        options.append(MixedOption(*own, reason=reason))
    if card:
        from oddsmith.analysis.seven_skulls.card import taken_by_the_card

        shares = taken_by_the_card(model, reading.public, roll, hand).tolist()
        options = [replace(one, card=share) for one, share in zip(options, shares, strict=True)]
    notes = surprise_notes(known.history, reading)
    if not reading.ranges[known.stage.mover, hand]:
        notes.append("Best play never gets here with this hand; the advice makes the best of it.")
    return Advice(
        game=model.game.name,
        rules=dict(model.settings),
        position=position.understood(),
        about=about(model.deal, known),
        seat=known.stage.mover + 1,
        options=tuple(sorted(options, key=lambda option: (option.loss, -option.frequency))),
        unit=model.goal.unit,
        accuracy=reading.accuracy,
        notes=tuple(notes),
    )


def _reason(model: BettingModel, reading: Reading, action: str, roll: int | None, hand: int) -> str:
    public, after = reading.public, reading.public.after[action]
    me, pot, theirs = public.mover, sum(after.stage.paid), reading.ranges[1 - public.mover]
    if after.stage.dropped is not None:
        return f"gives up a pot of {pot}"
    paid = after.stage.paid[me] - public.stage.paid[me]
    told = f"puts in {paid}, for a pot of {pot}" if paid else f"leaves the pot at {pot}"
    if roll is None or reading.table is None:
        return told
    if "drop" in after.after:
        replies = frequencies(reading.table[after.rows, model.hand().blocks.entry[roll]])
        return f"{told}; the other drops {replies[0] @ theirs:.0%}"
    scores = model.deal.scores[roll]
    return f"{told}; the other's dice are better {(scores > scores[hand]) @ theirs:.0%}"


def about(deal: Deal, known: Known) -> str:
    holders = ("You hold", known.the(known.hand)), ("The other holds", known.the(known.against))
    return " ".join(
        f"{who} {name_hand(deal, hand, known.roll)}." for who, hand in holders if hand is not None
    )


def surprise_notes(history: Sequence[str], reading: Reading) -> list[str]:
    return [
        f"Best play makes move {number + 1}, {history[number]}, under {SURPRISING:.0%} of the "
        "time. It is read as coming from the hands for which it is least of a mistake."
        for number in reading.surprises
    ]

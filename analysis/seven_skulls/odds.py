"""The chances of a hand: exact counts over the dice, or weighed by what the betting has shown."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.analysis.results.answers import CHANCE, Odds, Question, answer, plain_name
from oddsmith.analysis.seven_skulls import profiles
from oddsmith.analysis.seven_skulls.advice import about, surprise_notes
from oddsmith.solver.cfr.equities import equity_of, showdowns
from oddsmith.solver.cfr.public_tree import LOST, SPLIT, WON
from oddsmith.solver.cfr.resolving import read_moves
from oddsmith.solver.cfr.solution import BettingModel, fetch
from oddsmith.solver.description.betting import Deal
from oddsmith.solver.games.seven_skulls import notation, rules
from oddsmith.solver.games.seven_skulls.slang import HAND_TERMS, is_common_dog, sides_of
from oddsmith.solver.policies.players import OPTIMAL, Player
from oddsmith.solver.reading.position import impossible
from oddsmith.solver.runtime.accuracy import EXACT, TOLERANCE
from oddsmith.solver.runtime.arrays import Flags
from oddsmith.solver.runtime.errors import OddsmithError, unknown

POT, VALUE = "share of the pot", "value"
_SHOWDOWN = {
    "win": "your score is the better one",
    "split": "the scores are equal",
    "lose": "your score is the worse one",
    "equity": "win plus half of split",
}


def worse_dogs(deal: Deal) -> Flags:
    """Where a triple scores less than the three highest dice would."""
    return deal.scores < rules.deal(sides_of(deal), triples_count=False).scores


def costly_dogs(deal: Deal) -> Flags:
    """Where a hand has a triple, and would take more of the pot if nobody's triples counted."""
    plain = rules.deal(sides_of(deal), triples_count=False)
    with_dogs, without = (equity_of(showdowns(d, deal.hand_ways)) for d in (deal, plain))
    return HAND_TERMS["dog"].test(deal) & (with_dogs < without)


_EVENTS: dict[str, tuple[str, Callable[[Deal], Any]]] = {
    **{key: (f"you have {term.meaning}", term.test) for key, term in HAND_TERMS.items()},
    "common-dog": ("the common dice are three of a kind", lambda d: is_common_dog(d)[:, None]),
    "worse-dog": ("your dog scores less than your three highest dice would", worse_dogs),
    "costly-dog": ("you have a dog, but more equity if no dogs counted", costly_dogs),
}


def questions() -> list[Question]:
    meanings = _SHOWDOWN | {name: meaning for name, (meaning, _) in _EVENTS.items()}
    meanings[VALUE] = "the coins that each seat gains; with goal=match, its chance"
    return [Question(name, meaning) for name, meaning in meanings.items()]


def questions_at(model: BettingModel, at: str) -> list[Question]:
    """The value of the game is only for the opening."""
    notation.read(model.game, model.settings, model.game.position(at), in_play=False)
    return [one for one in questions() if one.name != VALUE]


def _value(model: BettingModel, at: str, players: Sequence[Player]) -> Odds:
    if at.strip():
        raise OddsmithError(
            f"strategies and {VALUE!r} are worked out from the opening: leave out --at"
        )
    values, accuracy = profiles.results(model, players)
    unit = CHANCE if model.is_match else model.goal.unit
    meaning = "takes all the coins" if model.is_match else "gains this many coins a hand"
    answers = {
        f"seat-{n + 1}": answer(value, f"seat {n + 1} {meaning}", unit)
        for n, value in enumerate(values)
    }
    answers = {VALUE: answers["seat-1"], **answers}
    notes = []
    if model.is_match and (endless := 1 - sum(values)) > TOLERANCE:
        answers["endless"] = answer(endless, "the match never ends, and nobody wins")
        notes.append("With these strategies the match may never finish.")
    names = tuple(player.name for player in players)
    return Odds(
        model.game.name, dict(model.settings), "", "", answers, accuracy, tuple(notes), names
    )


def odds(model: BettingModel, question: str | None, at: str, players: Sequence[Player]) -> Odds:
    named = set(players) != {Player(OPTIMAL)}
    if plain_name(question) == VALUE or (named and question is None):
        return _value(model, at, players)
    asked = list(_SHOWDOWN) if question is None else [plain_name(question)]
    if asked[0] not in _SHOWDOWN | _EVENTS:
        raise unknown("question", str(question), (one.name for one in questions()))
    if named:
        raise OddsmithError(f"{asked[0]} is about the dice, not about strategies: ask {VALUE!r}")
    game, deal, position = model.game, model.deal, model.game.position(at)
    known = notation.read(game, model.settings, position, in_play=False)
    weights = [deal.hand_ways * hands for hands in (known.hand, known.against)]
    hidden = [known.the(hands) is None for hands in (known.hand, known.against)]
    accuracy, notes = EXACT, []
    if known.history and any(hidden):
        roll = known.roll if known.stage.rolled else None
        solved, _ = fetch(model, [] if roll is None else [roll])
        reading, me = read_moves(solved, known.history, roll), known.stage.mover
        for side, seat in enumerate((me, 1 - me)):
            weights[side] = (
                reading.ranges[seat] * (weights[side] > 0) if hidden[side] else weights[side]
            )
        accuracy = reading.accuracy
        notes = [
            "Hidden dice are weighed by how often the equilibrium plays this history with them. "
            "Leave out history= for the odds of the dice alone.",
            *surprise_notes(known.history, reading),
        ]

    if model.is_match:
        notes.append(f"This is about one showdown. For the chance in the match, ask {VALUE!r}.")

    mine = deal.roll_ways[:, None] * known.common[:, None] * weights[0]
    counts = mine[..., None] * showdowns(deal, weights[1])
    if not counts.any():
        raise impossible("the equilibrium never plays that history with such dice, so leave it out")

    def share(part: Any, whole: Any = 1) -> float | Fraction:
        if counts.dtype.kind == "f":
            return float(part / (whole * counts.sum()))
        return Fraction(int(part), whole * int(counts.sum()))

    won, split, lost = (counts[..., result].sum() for result in (WON, SPLIT, LOST))
    values = {"win": share(won), "split": share(split), "lose": share(lost)}
    values["equity"] = share(2 * won + split, 2)
    if asked[0] in _EVENTS:
        values[asked[0]] = share((counts.sum(axis=2) * _EVENTS[asked[0]][1](deal)).sum())
    meanings = {one.name: one.meaning for one in questions()}
    return Odds(
        game=game.name,
        rules=dict(model.settings),
        position=position.understood(),
        about=about(deal, known),
        answers={
            name: answer(values[name], meanings[name], POT if name == "equity" else CHANCE)
            for name in asked
        },
        accuracy=accuracy,
        notes=tuple(notes),
    )

"""The names that an expression about a hand may use, and their values."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.questions.expressions import values
from oddsmith.analysis.questions.expressions.scope import Each, Key, Name, Scope, identifier
from oddsmith.solver.games.seven_skulls import rules
from oddsmith.solver.games.seven_skulls.slang import HAND_TERMS, is_common_dog, sides_of
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import unknown
from oddsmith.solver.runtime.parsing import words_in
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.equities import equity_of, showdowns
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON, PublicState
from oddsmith.solver.secrets.solution import BettingModel

HAND, AGAINST, COMMON, SCORE = "hand", "against", "common", "score"
SHOWDOWN = {
    "win": "your score is the better one",
    "split": "the scores are equal",
    "lose": "your score is the worse one",
    "equity": "win plus half of split",
}
FAMILIES = "drop", "pay", "check", "bet", "call", "raise"
_IN_PLAY = {
    "pot": "the coins in it",
    "over": "whether the hand has ended",
    "showdown": "whether it has, with the dice shown",
}
_BY_SEAT = {"share": "that seat's part of the pot", "points": "the coins that it gains"}


def worse_dogs(deal: Deal) -> Flags:
    """Where a triple scores less than the three highest dice would."""
    return deal.scores < rules.deal(sides_of(deal), triples_count=False).scores


def costly_dogs(deal: Deal) -> Flags:
    """Where a hand has a triple, and would take more of the pot if nobody's triples counted."""
    plain = rules.deal(sides_of(deal), triples_count=False)
    with_dogs, without = (equity_of(showdowns(d, deal.hand_ways)) for d in (deal, plain))
    return HAND_TERMS["dog"].test(deal) & (with_dogs < without)


EVENTS: dict[str, tuple[str, Callable[[Deal], Any]]] = {
    **{key: (f"you have {term.meaning}", term.test) for key, term in HAND_TERMS.items()},
    "common-dog": ("the common dice are three of a kind", lambda d: is_common_dog(d)[:, None]),
    "worse-dog": ("your dog scores less than your three highest dice would", worse_dogs),
    "costly-dog": ("you have a dog, but more equity if no dogs counted", costly_dogs),
}


class Moves(NamedTuple):
    """An action, or all that begin with a word."""

    words: tuple[str, ...]
    is_moves: bool = True
    is_counted: bool = True
    """These tell it from a folded row's source."""

    def has(self, action: str) -> bool:
        return words_in(action)[: len(self.words)] == self.words


class Line(NamedTuple):
    """How play goes on from a position."""

    end: PublicState
    moves: tuple[tuple[int, str], ...]
    """With their seats."""


def scope_of(model: BettingModel) -> Scope:
    sizes = range(1, min(*model.settings["coins"], 100) - 1)
    actions = [*FAMILIES, *(f"{word}{size}" for word in ("bet", "raise") for size in sizes)]
    moves = {
        one: Name(Moves(words_in(one)), f"how often {one} is chosen", 2, True) for one in actions
    }
    moves["fold"] = moves["drop"]
    names = {
        HAND: Name(HAND, "your two dice, in rising order", is_folded=True),
        AGAINST: Name(AGAINST, "the other player's", is_folded=True),
        COMMON: Name(COMMON, "the common dice, even if a drop comes first", is_folded=True),
        SCORE: Name(SCORE, "your three scoring dice", is_folded=True),
        **{
            name: Name(name, meaning, is_share=True, may_be_fraction=name == "equity")
            for name, meaning in SHOWDOWN.items()
        },
        "win": Name(
            "win",
            f"{SHOWDOWN['win']}; win[1], whether seat 1 takes any of the pot",
            2,
            is_share=True,
        ),
        **{identifier(name): Name(name, one[0], 2, is_share=True) for name, one in EVENTS.items()},
        **{name: Name(name, meaning, is_share=name != "pot") for name, meaning in _IN_PLAY.items()},
        **{name: Name(name, meaning, 2) for name, meaning in _BY_SEAT.items()},
    }

    def counted(text: str) -> Name:
        if found := Scope(moves).find("".join(words_in(text))):
            return found
        raise unknown("action", text, FAMILIES)

    others = {"tie": names["split"], "coins": names["points"]}
    return Scope(names | moves | others, {"count": counted}, (), [*names, *FAMILIES])


def is_played(key: Key) -> bool:
    source, seat = key
    return (
        isinstance(source, Moves)
        or source in (*_IN_PLAY, *_BY_SEAT)
        or (source == "win" and seat is not None)
    )


def side_of(key: Key, me: int) -> int | None:
    """For what is read from one hand and the common dice: 0 for yours, and 1 for the other."""
    source, seat = key
    source = source[0] if isinstance(source, tuple) else source
    if source in EVENTS:
        return int(seat not in (None, me))
    return int(source == AGAINST) if source in (HAND, AGAINST, COMMON, SCORE) else None


def of_dice(deal: Deal, source: Hashable) -> tuple[Sequence[Any], Ints]:
    """Its values, and which of them each roll and hand has."""
    row, how = source if isinstance(source, tuple) else (source, None)
    if row in EVENTS:
        return [False, True], np.broadcast_to(EVENTS[row][1](deal) * 1, deal.scores.shape)
    if row == SCORE:
        scores, which = np.unique(deal.scores, return_inverse=True)
        throws, which = [*map(rules.score_dice, scores.tolist())], which.reshape(deal.scores.shape)
    else:
        throws = (deal.rolls if row == COMMON else deal.hands).tolist()
        which = np.indices(deal.scores.shape)[int(row != COMMON)]
    found: dict[Any, int] = {}
    numbers = [
        found.setdefault(_folded(values.Dice(sorted(one)), how), len(found)) for one in throws
    ]
    return [*found], np.array(numbers)[which]


def _folded(dice: values.Dice, how: Any) -> Any:
    if how is None:
        return dice
    if isinstance(how, Each):
        return sum(map(how.of, dice))
    return values.FUNCTIONS[how](dice) if how in values.FUNCTIONS else dice.count(how)


def of_play(key: Key, line: Line | None, result: int, me: int) -> Any:
    """The `result` is yours, if the dice are shown."""
    source, seat = key
    if not (line and is_played(key)):
        equity = Fraction(LOST - result, 2)
        return {"win": result == WON, "split": result == SPLIT, "lose": result == LOST}.get(
            str(source), equity
        )
    stage, is_over = line.end.stage, not line.end.after
    if isinstance(source, Moves):
        return sum(source.has(action) and seat in (None, by) for by, action in line.moves)
    if source in _IN_PLAY:
        is_shown = is_over and stage.dropped is None
        return {"pot": sum(stage.paid), "over": is_over, "showdown": is_shown}[str(source)]
    seat = me if seat is None else seat
    gain = line.end.gains(seat)[result if seat == me else LOST - result]
    if source == "points":
        return gain if is_over else -stage.paid[seat]
    share = Fraction(int(np.sign(gain)) + 1, 2) * is_over
    return share > 0 if source == "win" else share

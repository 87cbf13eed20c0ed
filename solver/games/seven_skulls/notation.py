"""Reading a position: `hand=12,6 common=11,10,9 history=pay,pay,check,bet2`."""

import itertools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.solver.games.seven_skulls.slang import DIE_WORDS, HAND_TERMS, is_common_dog, sides_of
from oddsmith.solver.language.guide.typed import TypedPosition, impossible
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import OddsmithError, either, quote, unknown
from oddsmith.solver.secrets.betting import BettingGame, Deal, Stage

TO_THE_ROLL: tuple[str, ...] = ("pay", "pay")


@dataclass(frozen=True)
class Known:
    """What a position says. Slang and omitted fields leave several dice possible."""

    hand: Flags
    """`hand[roll, hand]`, for the player to act."""
    against: Flags
    common: Flags
    history: tuple[str, ...]
    stage: Stage

    @property
    def roll(self) -> int | None:
        """The common roll, if only one is possible."""
        return _only(self.common)

    def the(self, hands: Flags) -> int | None:
        """The one hand that `hand` or `against` leaves possible, if there is only one."""
        return _only(hands[self.common].any(axis=0))


def _only(possible: Any) -> int | None:
    return int(possible.argmax()) if possible.sum() == 1 else None


def read(game: BettingGame, settings: Values, position: TypedPosition, in_play: bool) -> Known:
    """With `in_play`, the position is one at the table: common dice mean that both have paid."""
    deal = game.deal(settings)
    hand, against = (_hands(deal, position, field) for field in ("hand", "against"))
    common = _rolls(deal, position)
    if not (common & hand.any(axis=1) & against.any(axis=1)).any():
        raise impossible("no dice fit all that it says, so leave something out")
    limit = min(settings["coins"])
    implied = TO_THE_ROLL if in_play and "common" in position and limit > 1 else ()
    history, stage = _history(game, settings, limit, position, implied)
    known = Known(hand, against, common, history, stage)
    if in_play and "common" in position and not stage.rolled:
        raise impossible("the common dice are rolled only after history=pay,pay")
    if known.roll is None and len(history) + in_play > len(TO_THE_ROLL):
        also = ", and your own two with hand=" if in_play and "hand" not in position else ""
        raise OddsmithError(
            f"the betting depends on the common dice: give all three with common={also}"
        )
    return known


def _hands(deal: Deal, position: TypedPosition, field: str) -> Flags:
    words = _words(position, field)
    if len(words) == 1 and words[0] in HAND_TERMS:
        fits = HAND_TERMS[words[0]].test(deal)
    else:
        fits = _matching(deal.hands, sides_of(deal), field, words, list(HAND_TERMS))
    return np.broadcast_to(fits, deal.scores.shape)


def _rolls(deal: Deal, position: TypedPosition) -> Flags:
    words = _words(position, "common")
    if words in (["dog"], ["big-dog"]):
        return is_common_dog(deal)
    if words in (["goblin"], ["dragon"]):
        words = [*words, "any", "any"]
    return _matching(deal.rolls, sides_of(deal), "common", words, ["dog", "dragon", "goblin"])


def _words(position: TypedPosition, field: str) -> list[str]:
    """The dice of a field. People part them with commas, dashes or spaces."""
    if field not in position:
        return position.note(field, None) or []
    text = re.sub(r"^big[\s_-]*", "big_", position.text(field).strip("\"'"))
    words = [word.replace("_", "-") for word in parsing.items(text)]
    return position.note(field, words)


def _matching(throws: Ints, sides: int, field: str, words: list[str], slang: list[str]) -> Flags:
    """The throws in which each word, a face or a kind of die, has a die of its own."""
    dice = throws.shape[1]
    if words in ([], ["any"], ["goblins"], ["dragons"]):
        words = [words[0].removesuffix("s") if words else "any"] * dice
    if len(words) == 1 and words[0][:1].isalpha():
        raise unknown(f"slang for {field}", words[0], slang)
    if len(words) != dice:
        raise OddsmithError(
            f"{field} needs {dice} dice with commas between them, not {quote(','.join(words))}"
        )

    def fitting(word: str) -> Flags:
        if word in DIE_WORDS:
            return DIE_WORDS[word](throws, sides)
        return throws == parsing.whole(f"each die in {field}", word, 1, sides)

    fits = np.array([fitting(word) for word in words])
    orders = itertools.permutations(range(dice))
    return np.any([fits[range(dice), :, order].all(axis=0) for order in orders], axis=0)


def _history(
    game: BettingGame,
    settings: Values,
    limit: int,
    position: TypedPosition,
    implied: tuple[str, ...],
) -> tuple[tuple[str, ...], Stage]:
    text = re.sub(r"(bet|raise)[\s-]+(?=\d)", r"\1", position.text("history").strip("\"'"))
    typed = [move.replace("fold", "drop") for move in parsing.items(text) if move.strip("-")]
    history, stage = tuple(typed) or implied, game.opening(limit)
    for number, move in enumerate(history, 1):
        if stage.mover == NOBODY:
            legal = "the hand is over by then, so no move is"
        elif move not in (options := game.options(settings, limit, stage)):
            legal = f"seat {stage.mover + 1} may {either(options)}"
            if "common" in position and not stage.rolled:
                legal += ", as a history begins with pay,pay"
        else:
            stage = options[move]
            continue
        raise OddsmithError(f"move {number} of the history, {quote(move)}, is not legal: {legal}")
    position.note("history", history or None)
    if history and stage.mover == NOBODY:
        raise OddsmithError("the hand is over after that history: give a position before its end")
    return history, stage

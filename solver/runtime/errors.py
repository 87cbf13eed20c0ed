"""The errors a user can cause. Each message is one line: the cause, then the fix."""

import difflib
import re
from collections.abc import Iterable

LONGEST_QUOTE = 60


class OddsmithError(ValueError):
    """Bad input. The message names the cause and the fix."""


class GameFault(OddsmithError):
    """A game's description breaks the contract with the engine."""


class Explained(GameFault):
    """A fault whose message already has its line and its position."""


class TooLarge(OddsmithError):
    """The job does not fit this machine or the engine's limits."""


def quote(text: object) -> str:
    """Return a user's words, made safe to repeat within one line."""
    words = str(text)
    return repr(words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + "...")


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in '1 token' or '2 tokens'."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def singular(unit: str) -> str:
    """Write a unit as it goes with the number 1, as 'point' for 'points'."""
    return re.sub(r"s\b", "", unit, count=1)


def either(choices: Iterable[object], word: str = "or") -> str:
    """Join some choices, as in 'a, b or c'."""
    *others, last = (str(choice) for choice in choices)
    return f"{', '.join(others)} {word} {last}" if others else last


def unknown(what: str, name: str, known: Iterable[str], short: bool = False) -> OddsmithError:
    """Make the error for a name that is not among `known`, with the nearest one suggested.

    A `short` list leaves out the names that only add a word to an earlier one.
    """
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}? Choose" if nearest else "choose"
    listed = [n for n in names if not (short and n.rpartition("-")[0] in names)]
    return OddsmithError(f"unknown {what} {quote(name)}: {hint} from {either(listed)}")

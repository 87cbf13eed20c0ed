"""Who sits at the table: strategies by name, or the user's own functions."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from oddsmith.solver.play.strategies import one_line
from oddsmith.solver.runtime.errors import OddsmithError, counted, quote, unknown
from oddsmith.solver.runtime.parsing import tidy

OPTIMAL, RANDOM_PLAY, BEST_RESPONSE = "optimal", "random", "best-response"
APPROXIMATE, SLIP, GO_FOR_IT = "approximate", "slip-N", "go-for-it"
GENERAL = {
    OPTIMAL: "best play, against others who play best",
    RANDOM_PLAY: "picks any option, each as likely as the next",
    BEST_RESPONSE: "best play against the other seats' strategies",
    SLIP: "plays best, except that N times in 100 it takes any open option at random",
}
ABOUT = GENERAL | {APPROXIMATE: "strong play by fitted values, which is not proven best"}
FOR_ODDS = {GO_FOR_IT: "makes the chance or the mean that is asked for as large as it can be"}


@dataclass(frozen=True)
class Player:
    """A player is a strategy by name, a user's function, or a function that gives choices."""

    name: str
    function: Callable[..., Any] | None = None
    """The user's own."""
    choose: Callable[[Any], Any] | None = None
    """It gives a choice for each node of a board, for a strategy that has no name of its own."""


def profile_of(
    given: object, seats: int, names: Sequence[str], others: Sequence[str] = ()
) -> list[Player]:
    """Return one player for each seat, from names or functions. One alone plays every seat.

    The `others` are known too, but are too many to list.
    """
    items = [] if given is None else given if isinstance(given, list | tuple) else [given]
    if isinstance(given, Mapping | Set):
        raise OddsmithError("strategies go in seat order: give them as a list")
    players = []
    for item in items:
        if callable(item):
            players.append(Player(getattr(item, "__name__", "your function"), item))
        else:
            players += [Player(_known(part, names, others)) for part in one_line.split(str(item))]
    if len(players) not in (0, 1, seats):
        raise OddsmithError(
            f"{len(players)} strategies were given for {counted(seats, 'seat')}: name one "
            "for each seat, or one for all"
        )
    players = players if len(players) == seats else (players or [Player(OPTIMAL)]) * seats
    if players.count(Player(BEST_RESPONSE)) > 1:
        raise OddsmithError(
            f"only one seat can play {BEST_RESPONSE}: name a strategy for each of the others"
        )
    return players


def _known(typed: str, names: Sequence[str], others: Sequence[str]) -> str:
    if one_line.is_one(typed):
        return one_line.read(typed).text
    name = re.sub(r"[\s_+]+", "-", tidy(typed))
    if name == GO_FOR_IT and name not in (*names, *others):
        raise OddsmithError(
            f"{GO_FOR_IT} is for an odds question, in a game with nothing hidden: choose another"
        )
    if name.endswith("-n") and name[:-1] + "N" in (SLIP, *names):
        raise OddsmithError(f"the N in {name[:-1]}N stands for a number: try {name[:-1]}10")
    if re.fullmatch(r"slip(-?[\d.,%-]+)?", name) and name not in names:
        if family_of(name)[0] != SLIP or family_of(name)[1] > 100:
            raise OddsmithError(
                f"the N in {SLIP} is a whole number of times in 100: try slip-10, not "
                f"{quote(typed)}"
            )
    elif name not in (*GENERAL, *others) and family_of(name)[0] not in names:
        if family_of(name)[0] == "hold-at-N":
            raise OddsmithError(
                "hold-at-N needs an action such as hold or stop, and a position that tells what it "
                "would score: this game has none, so write the strategy as a function or in a Guide"
            )
        alike = difflib.get_close_matches(name, others, n=1)
        raise unknown("strategy", typed, dict.fromkeys([*GENERAL, *names, *alike]))
    return name


def family_of(name: str) -> tuple[str, int]:
    """Split a name such as 'hold-at-20' into 'hold-at-N' and 20."""
    numbered = re.fullmatch(r"(.*-)([0-9]{1,6})", name)
    return (numbered[1] + "N", int(numbered[2])) if numbered else (name, 0)


def slipping(times: int) -> Player:
    """Return the player who slips so many times in 100."""
    return Player(SLIP.replace("N", str(times)))


def slips_of(player: Player) -> int | None:
    """Return how many times in 100 a player slips, if it is that kind of player."""
    family, number = family_of(player.name)
    return number if family == SLIP and not (player.function or player.choose) else None


def rests_on_best_play(player: Player) -> bool:
    """Say whether a player plays best, with or without slips."""
    return player == Player(OPTIMAL) or slips_of(player) is not None

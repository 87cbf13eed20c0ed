"""The championship for two, as the stakes of the match in hand.

The winner of a match gets 3 points and the loser always 2, so all that a player can want from a
match is to win it. A match yet to start is an even chance on any ring, because its starter is drawn
at random. The rest is a short sum over the matches that can still be played.
"""

from oddsmith.solver.description.base import Stakes
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games.saebel.rules import ENOUGH, VICTORY_POINTS
from oddsmith.solver.reading.position import Position, finished, impossible

WINNER, LOSER = VICTORY_POINTS[:2]


def stakes(values: Values, position: Position) -> Stakes | None:
    if not values["championship"]:
        if "points" in position:
            raise impossible("points belong to a championship; add --set championship=true")
        return None
    if values["players"] != 2:
        return None
    first, second = position.wholes("points", [0, 0], 0, 99)
    if _decided(first, second):
        raise finished(f"a player leads alone with {ENOUGH} or more points")
    seats = [(first, second), (second, first)]
    return Stakes(
        lost=[_chance(mine + LOSER, theirs + WINNER) for mine, theirs in seats],
        won=[_chance(mine + WINNER, theirs + LOSER) for mine, theirs in seats],
        matches=_matches(first, second),
        title=lambda match: _chance(first, second, match),
    )


def _decided(mine: int, theirs: int) -> bool:
    return max(mine, theirs) >= ENOUGH and mine != theirs


def _chance(mine: int, theirs: int, match: float = 0.5) -> float:
    """Of becoming champion, between two matches."""
    if _decided(mine, theirs):
        return float(mine > theirs)
    won, lost = (mine + WINNER, theirs + LOSER), (mine + LOSER, theirs + WINNER)
    return match * _chance(*won, match) + (1 - match) * _chance(*lost, match)


def _matches(mine: int, theirs: int) -> dict[int, float]:
    if _decided(mine, theirs):
        return {0: 1.0}
    found: dict[int, float] = {}
    for after in (mine + WINNER, theirs + LOSER), (mine + LOSER, theirs + WINNER):
        for count, chance in _matches(*after).items():
            found[count + 1] = found.get(count + 1, 0) + chance / 2
    return found

"""The ring of seven coasters, and the classes of rings that play alike."""

import functools
import itertools
import re
from typing import NamedTuple

from oddsmith import RANDOM, Die, OddsmithError, text

NO_RING = "none"
EXAMPLE = "1,2,skull,5,saber,3,4"
_COASTERS = ("1", "2", "3", "4", "5", "skull", "saber")
_SPELLINGS = {
    **dict.fromkeys(["sabre", "säbel", "saebel", "sabel"], "saber"),
    **dict.fromkeys(["schädel", "schaedel", "schadel"], "skull"),
}


class Island(NamedTuple):
    limit: int
    by_saber: bool
    number: int


def parse(value: object) -> str:
    """Read a ring as the user typed it, and return it in the usual spelling."""
    ring = text.tidy(text.as_typed(value))
    if ring in (RANDOM, NO_RING):
        return ring
    coasters = [_SPELLINGS.get(word, word) for word in re.findall(r"[^\s,;-]+", ring)]
    for coaster in [*coasters, *_COASTERS]:
        if coaster not in _COASTERS:
            problem = f"has {text.quote(coaster)}"
        elif coasters.count(coaster) != 1:
            problem = f"{'repeats' if coaster in coasters else 'lacks'} {coaster}"
        else:
            continue
        raise OddsmithError(
            f"the ring {problem}: list 1 to 5, skull and saber once each as they lie, as in "
            f"{EXAMPLE}, or say {RANDOM} or {NO_RING}"
        )
    return ",".join(coasters)


def coasters(ring: str) -> list[str]:
    """List a ring's coasters as they lie, if there is a ring."""
    return [] if ring in (NO_RING, RANDOM) else ring.title().split(",")


def islands(ring: str) -> list[Island]:
    """Return islands 1 to 5 in the order that states list them, which all rings of a
    class share.
    """
    coasters = [] if ring == NO_RING else ring.split(",")
    pairs = set(zip(coasters, coasters[1:] + coasters[:1], strict=True))

    def borders(number: int, coaster: str) -> bool:
        return (str(number), coaster) in pairs or (coaster, str(number)) in pairs

    return sorted(
        Island(number if borders(number, "skull") else 1, borders(number, "saber"), number)
        for number in range(1, 6)
    )


def shape(ring: str) -> tuple[tuple[int, bool], ...]:
    """Return all that matters about a ring."""
    return tuple((island.limit, island.by_saber) for island in islands(ring))


class Layout(NamedTuple):
    """This is what the rules need of a ring, by each island's place in a state."""

    limits: tuple[int, ...]
    by_saber: tuple[bool, ...]
    is_like_previous: tuple[bool, ...]
    places: tuple[int, ...]
    """For each face of the die."""


def layout(ring: str) -> Layout:
    """Return what the rules need to know of a ring."""
    limits, by_saber, numbers = zip(*islands(ring), strict=True)
    alike = (False, *(one == other for one, other in itertools.pairwise(shape(ring))))
    return Layout(limits, by_saber, alike, tuple((*numbers, 6).index(face) for face in range(1, 7)))


@functools.cache
def classes() -> dict[tuple[tuple[int, bool], ...], list[str]]:
    """Return every ring, read from the Skull, by its shape. Each comes once in either direction."""
    found: dict[tuple[tuple[int, bool], ...], list[str]] = {}
    for rest in itertools.permutations(c for c in _COASTERS if c != "skull"):
        ring = ",".join(("skull", *rest))
        found.setdefault(shape(ring), []).append(ring)
    return dict(sorted(found.items()))


def every() -> list[str]:
    """List every ring. The example stands first, in place of its own reading from the Skull."""
    before, after = EXAMPLE.split(",skull,")
    return [
        EXAMPLE,
        *(
            ring
            for alike in classes().values()
            for ring in alike
            if ring != f"skull,{after},{before}"
        ),
    ]


BY_CLASS = Die(number for number, alike in enumerate(classes().values(), 1) for _ in alike)
"""Draws a ring, and gives its class."""


def in_words(ring: str) -> str:
    """Return the class of a ring that is read from the Skull."""
    _, right, *_, left = ring.split(",")
    low, high = sorted([left, right])
    if high == "saber":
        return f"Skull between {low} and the Saber"
    both = [limit for limit, by_saber in shape(ring) if by_saber and limit > 1]
    saber = f"by {both[0]}" if both else f"not by {high}" if low == "1" else "by neither"
    return f"Skull between {low} and {high}, Saber {saber}"


def renumbering(ring: str) -> str:
    """Say how to read another ring of the same class as this one."""
    small = [one for one in islands(ring) if one.limit == 1]
    calls = [
        f"{where} the Saber, call them {text.either(numbers, 'and')}"
        for by_saber, where in ((True, "next to"), (False, "away from"))
        if (numbers := [one.number for one in small if one.by_saber == by_saber])
    ]
    return (
        "If your ring differs from the picture, renumber the islands that have room for just one "
        f"token, in any order: {'; '.join(calls)}."
    )

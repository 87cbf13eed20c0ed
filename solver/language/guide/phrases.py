"""What a player sees, as the player would say it."""

import re

from oddsmith.solver.language.guide.parts import Feature
from oddsmith.solver.runtime.errors import either

LEAD = "your lead"
"""A feature whose words begin so is told as leading and trailing."""
UNLESS = "unless "


def is_a_lead(feature: Feature) -> bool:
    """Say whether a feature is told as leading and trailing."""
    return feature.words.startswith(LEAD)


def has_cases(feature: Feature) -> bool:
    """Say whether a feature's values are told in words, and not as numbers."""
    return bool(feature.opposite or feature.labels)


def exactly(feature: Feature, value: int) -> str:
    """Say that a feature has one value."""
    return between(feature, value, value)


def between(feature: Feature, low: int | None, high: int | None) -> str:
    """Say that a feature lies between two bounds, of which either may be None.

    The clause may begin with UNLESS.
    """
    if feature.opposite:
        return feature.words if low else feature.opposite
    if feature.labels:
        return of_amount(feature, either(feature.labels[low : None if high is None else high + 1]))
    if is_a_lead(feature):
        return _of_a_lead(low, high) + feature.words.removeprefix(LEAD).removeprefix(" in score")
    if low == high:
        none = "none" if "{} of the" in feature.phrase else "no"
        amount = none if low == 0 and "{} " in feature.phrase else f"{low}"
    elif low is None or high is None:
        amount = f"at most {high}" if low is None else f"at least {low}"
    else:
        amount = f"from {low} to {high}"
    return of_amount(feature, amount, (low if high is None else high) == 1)


def of_amount(feature: Feature, amount: str, is_one: bool = False) -> str:
    """Say that a feature has an amount, which is given in words."""
    if not feature.phrase:
        has_article = re.match(r"(your|the|their|how|what)\b", feature.words)
        subject = feature.words if has_article else f"the {feature.words}"
        return amount if feature.labels else f"{subject} is {amount}"
    return re.sub(r"\((e?s|c)\)", "" if is_one else r"\1", feature.phrase.replace("{}", amount))


def _of_a_lead(low: int | None, high: int | None) -> str:
    if low is None or high is None:
        bound, (more, less) = (
            (low, ("lead", "trail")) if high is None else (-high, ("trail", "lead"))
        )
        side, other = ("ahead", "behind") if high is None else ("behind", "ahead")
        assert bound is not None
        if bound < 0:
            return f"{UNLESS}you {less} by more than {-bound}"
        named = {0: f"you are not {other}", 1: f"you are {side}"}
        return named.get(bound, f"you {more} by at least {bound}")
    if low == high == 0:
        return "you are level"
    if low <= 0 <= high:
        ends = f"{-low} behind" if low else "level", f"{high} ahead" if high else "level"
        return f"you are from {ends[0]} to {ends[1]}"
    amounts = " to ".join(map(str, sorted({abs(low), abs(high)})))
    return f"you {'lead' if low > 0 else 'trail'} by {amounts}"

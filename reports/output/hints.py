"""Advice in one line, in a player's words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from oddsmith.analysis.questions.advice import NO_CHOICE
from oddsmith.analysis.results.answers import is_share
from oddsmith.reports.output.numbers import amount
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.runtime.errors import either

if TYPE_CHECKING:
    from oddsmith.analysis.questions.advice import Advice, Option

_VERBS = {"bank", "draw", "hold", "keep", "pass", "reroll", "roll", "set", "shut", "stop", "take"}
_VERBS |= {"bet", "bid", "call", "check", "drop", "fold", "raise"}
_WORTH_MIXING, _MOST_PLACES, _MOST_EQUALS = 0.005, 9, 3


def hint(advice: Advice, spoken: Callable[[str], str], places: int = 0) -> str:
    """Say what to do and what it gets, as in 'Keep your skull: you win 44%, against 32%.'"""
    best, taken = advice.options[0], mixed(advice)
    worse = next((one for one in advice.options if one.loss and one not in taken), None)
    places = places_for(advice, [best, *filter(None, [worse])], places)
    own, *other = (figure(advice, one.value, places) for one in filter(None, [best, worse]))
    verb = "you win" if is_share(advice.unit) else "you can expect"
    result = f"{verb} {own}{'' if is_share(advice.unit) else f' {advice.unit}'}"
    result += "".join(f", against {one}" for one in other)
    if best.action == NO_CHOICE:
        return f"There is no choice: {result}."
    if taken[1:]:
        shares = (f"{spoken(one.action)} ({frequency_of(one):.0%})" for one in taken)
        return f"Mix {either(shares, 'and')}: {result}."
    first = (taken or [best])[0]
    order = "probably " * (advice.accuracy.kind == "estimated") + _order(advice, first, spoken)
    equals = [spoken(one.action) for one in advice.options if not one.loss and one is not first]
    few = equals if len(equals) <= _MOST_EQUALS else [*equals[:_MOST_EQUALS], "others"]
    as_good = f" As good: {either(few, 'and')}." if equals and not taken else ""
    return f"{order[:1].upper()}{order[1:]}: {result}.{as_good}"


def frequency_of(option: Option) -> float:
    """Return how often best play takes an option, in a game with secrets."""
    return getattr(option, "frequency", 0)


def mixed(advice: Advice) -> list[Option]:
    """Return the options that best play takes in a game with secrets, the most often first."""
    used = (one for one in advice.options if frequency_of(one) > _WORTH_MIXING)
    return sorted(used, key=lambda one: -frequency_of(one))


def figure(advice: Advice, value: float, places: int) -> str:
    """Write an option's value."""
    return amount(value, advice.unit, advice.accuracy, places)


def places_for(advice: Advice, options: Sequence[Option], least: int) -> int:
    """Return the fewest decimals that tell options apart, and a long shot from no chance."""
    least = max(least, not is_share(advice.unit))
    limits = (0, 1) if is_share(advice.unit) else ()
    digits = advice.accuracy.decimals
    values = {round(value, digits) for value in (*limits, *(one.value for one in options))}
    for places in range(least, _MOST_PLACES):
        if len({figure(advice, value, places) for value in values}) == len(values):
            return places
    return _MOST_PLACES


def _order(advice: Advice, option: Option, spoken: Callable[[str], str]) -> str:
    """A designer's options may be nouns or numbers."""
    is_verb = not is_file_name(advice.game) or option.action.split(" ")[0] in _VERBS
    return spoken(option.action) if is_verb else f"choose {spoken(option.action)}"

"""Words for a number of the rules, from the kind of word that its name is."""

import re
from collections.abc import Callable
from typing import Any

from oddsmith.solver.language.guide.parts import Feature, Reading

ADJECTIVE = re.compile(
    r".{2,}(ed|ing|ful|able|ive)|fresh|first|last|final|soft|open|safe|ready|free|full|done|out"
    r"|hot|alive|dead|kept|held|spent|taken|shut|lost|lucky|empty|stuck"
)
PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Obscure(Feature):
    """Such a feature tells a player little, as a bare place in a row does."""


class Sum(Feature):
    """Such a feature adds a number of the turn to a score. It suits a line, but not an axis."""


def is_obscure(feature: Feature) -> bool:
    """Say whether a feature is to be used only where plainer ones will not do."""
    return isinstance(feature, Obscure)


def as_a_count(words: str, read: Reading, has: str = "you have") -> Feature:
    """Make a number, with words that suit the kind of word that its name is."""
    if ADJECTIVE.fullmatch(words):
        return Feature(
            words, read, phrase=f"the number {words} is {{}}", title=f"the number {words}"
        )
    plural = re.fullmatch(r"([a-z ]+[^su])s", words)
    unit = f"{plural[1]}(s)" if plural else "di(c)e" if words == "dice" else ""
    return Feature(words, read, phrase=f"{has} {{}} {unit}" if unit else "")


def as_a_flag(words: str, name: str, read: Reading, has: str = "you have") -> Feature:
    """Make a yes or a no, with words that suit the kind of word that its name is."""
    *first, last = name.split() or [name]
    if first[:1] == ["is"] or ADJECTIVE.fullmatch(last):
        subject = "it" if first[:1] in ([], ["is"]) else " ".join(first)
        subject = subject if subject == "it" or subject[0] == "“" else f"the {subject}"
        state = name.removeprefix("is ") if subject == "it" else last
        labels = f"{subject} is not {state}", f"{subject} is {state}"
    else:
        thing = name.removeprefix("has ")
        article = "an" if thing[0] in "aeiou" else "a"
        labels = f"{has} no {thing}", f"{has} {article} {thing}"
    return Feature(words, lambda p: read(p) > 0, labels=labels)


def as_an_entry(words: str, key: object, read: Callable[[Any], Any]) -> Feature:
    """Make the count of one thing in a row, a list or a dictionary."""
    joint = " " if ADJECTIVE.fullmatch(words) else " in "
    title = f"{key}{'s' * isinstance(key, int)}{joint}{words}"
    return Feature(f"{words} for {key}", read, phrase=f"the count of {title} is {{}}", title=title)


def by_place(words: str, place: int, read: Callable[[Any], Any]) -> Feature:
    """Make an entry of a row that has no name but its place."""
    title = f"the {PLACES[place] if place < len(PLACES) else f'{place + 1}th'} number in {words}"
    return Obscure(f"{words}[{place}]", read, phrase=f"{title} is {{}}", title=title)

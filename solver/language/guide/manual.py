"""A game in words."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Manual:
    """The game in words."""

    title: str
    summary: str = ""
    credit: str = ""
    rules: str = ""
    """In Markdown."""
    rulings: Sequence[str] = ()
    actions: str = ""
    """The actions in words, where a list of their names would not do."""
    aliases: Sequence[str] = ()


def manual_from(stem: str, doc: str) -> Manual:
    """Make a manual from a file's name and its docstring: 'Title: a summary', and then
    the rules.
    """
    first, _, rest = inspect.cleandoc(doc).partition("\n\n")
    title, colon, summary = " ".join(first.lstrip("# ").split()).partition(": ")
    if not colon:
        title, summary = stem.replace("_", " ").replace("-", " ").title(), title
    return Manual(title, summary[:1].upper() + summary[1:], rules=rest or first)


def as_spoken(action: str) -> str:
    """Return an action's name as a player would say it."""
    return re.sub(r"(?<=[a-z]{3})(?=\d+$)", " ", action).replace("_", " ")

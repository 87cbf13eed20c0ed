"""A task from a page: its form, and the game and the settings that it is about."""

import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.solver import games
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import RANDOM, Setting, Values
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.parsing import typed

SETTING = "set."
"""The name of a setting's control begins so."""
_LONGEST_LIST, _ANALYSTS_KEPT = 12, 3
_analysts: dict[tuple[DiceGame, str], Analyst] = {}


class Control(NamedTuple):
    """This is one thing that a form asks for."""

    name: str
    label: str
    about: str
    value: str
    choices: list[str] | None = None
    is_number: bool = False
    is_fixed: bool = False
    is_of_the_table: bool = False
    """Whether each real game must say it, as it must the number of players."""


@dataclass
class Task:
    """Only the `form` comes from the browser."""

    game: str
    view: str
    form: str
    folder: str
    """Where to write pages that the server is to serve."""
    root: str
    memory: Any

    @functools.cached_property
    def fields(self) -> Mapping[str, list[str]]:
        return parse_qs(self.form, keep_blank_values=True)

    def text(self, name: str) -> str:
        """Return the last value of a field, which is that of the button if one has its name."""
        return self.fields.get(name, [""])[-1].strip()

    @functools.cached_property
    def found(self) -> DiceGame:
        return games.find(self.game)

    @functools.cached_property
    def given(self) -> dict[str, str]:
        """These are the settings in the form that are not as usual."""
        names = (name for name in self.fields if name.startswith(SETTING) and self.text(name))
        own = {self.found.settings.named(n.removeprefix(SETTING)): self.text(n) for n in names}
        return {one.name: text for one, text in own.items() if text != typed(one.default)}

    @functools.cached_property
    def settings(self) -> Values:
        for name, text in self.given.items():
            if _may_be_a_file(self.found.settings.named(name), text):
                raise OddsmithError(
                    f"a page cannot name a file, as that {name} might: use the command line for it"
                )
        return self.found.settings.read(self.given)

    def in_the_address(self) -> dict[str, str]:
        """Return the changed settings as the fields of an address."""
        return {SETTING + name: text for name, text in self.given.items()}

    def controls(self) -> list[Control]:
        """Return a control for each setting that can be changed."""
        own = (one for one in self.found.settings if len(one.values[:2]) != 1)
        return [_control(one, self.given.get(one.name, typed(one.default))) for one in own]


def _may_be_a_file(setting: Setting, text: str) -> bool:
    """Rules may open whatever their own reader is given, without saying that it is a path."""
    looks_so = re.search(r"[/\\~:\0]|\.[^\d\s]", text) or os.path.lexists(text)
    return not setting.values and bool(looks_so or setting.is_path(text))


def _control(setting: Setting, value: str) -> Control:
    values = setting.values or setting.pool()
    listed = (
        [*dict.fromkeys(map(typed, values))]
        if len(values[: _LONGEST_LIST + 1]) <= _LONGEST_LIST
        else []
    )
    choices = listed and [RANDOM] * bool(setting.example) + listed
    is_number = isinstance(setting.values, range) and not setting.example
    about = setting.about + f", as in {setting.example}" * bool(setting.example and not choices)
    is_own = setting.name == "players" or bool(setting.example)
    label, is_fixed = setting.name.replace("_", " "), setting.is_path("a.csv")
    return Control(
        SETTING + setting.name, label, about, value, choices or None, is_number, is_fixed, is_own
    )


def analyst_of(game: DiceGame, settings: Values) -> Analyst:
    """Return an analyst: if possible one that was used before, and has its solution at hand."""
    key = game, repr(settings)
    _analysts[key] = found = _analysts.pop(key, None) or analyst_for(game, settings)
    for old in [*_analysts][:-_ANALYSTS_KEPT]:
        del _analysts[old]
    return found


def forget_analysts() -> None:
    """Drop the analysts, whose programs are out of date."""
    _analysts.clear()

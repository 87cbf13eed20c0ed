"""The settings that a class of rules declares, and what is worked out from them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from oddsmith.solver.language.rules import settings
from oddsmith.solver.language.rules.moves import MOST_SEATS
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.parsing import NO_LIMIT


class Formula:
    """Something that the settings decide. In the body of a class, `target + 5` is one."""

    def __init__(self, under: Callable[[Any], Any]) -> None:
        self.under = under

    def __bool__(self) -> bool:
        raise GameFault(
            "a setting has no value yet in the body of a class: write lambda self: and then "
            "what you mean, with self.NAME for the setting"
        )

    __index__ = __bool__


def _formulas(operation: Callable[[Any, Any], Any]) -> Iterable[Callable[[Any, Any], Formula]]:
    def formula(left: Any, right: Any) -> Formula:
        return Formula(lambda rules: operation(resolved(left, rules), resolved(right, rules)))

    return formula, lambda right, left: formula(left, right)


for _name in ("add", "sub", "mul", "floordiv"):
    for _side, _method in zip(("", "r"), _formulas(getattr(operator, _name)), strict=True):
        setattr(Formula, f"__{_side}{_name}__", _method)


def resolved(given: Any, rules: Any) -> Any:
    """Work out a value that may be given as a setting, or as a function of the rules."""
    if isinstance(given, Formula):
        return given.under(rules)
    if type(given) in (list, tuple):
        return type(given)(resolved(part, rules) for part in given)
    if type(given) is dict:
        return {key: resolved(part, rules) for key, part in given.items()}
    return given(rules) if callable(given) else given


@dataclass(eq=False)
class DeclaredSetting(Formula):
    """This is a setting as a class of rules declares it."""

    default: Any
    about: str
    low: int | None
    high: int | None
    words: Sequence[str]
    name: str | None
    drawn: Sequence[Any]
    read: Callable[[object], Any] | None
    allowed: str
    is_path: Callable[[object], bool]
    attribute: str = ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute

    def under(self, rules: Any) -> Any:
        return getattr(rules, self.attribute)

    def described(self) -> settings.Setting:
        name, default, about = self.name or self.attribute.lower(), self.default, self.about
        least, most = (1, MOST_SEATS) if name == "players" else (-NO_LIMIT, NO_LIMIT)
        low, high = (
            least if self.low is None else self.low,
            most if self.high is None else self.high,
        )
        if self.read:
            own = settings.Setting(
                name, default, about, self.allowed, self.read, is_path=self.is_path
            )
        elif self.words:
            own = settings.word(name, default, self.words, about)
        elif isinstance(default, bool):
            own = settings.flag(name, default, about)
        elif self.drawn and all(isinstance(one, str) for one in self.drawn):
            own = settings.word(name, default, [*dict.fromkeys(self.drawn)], about)
        elif self.drawn:
            own = settings.whole(name, default, min(self.drawn), max(self.drawn), about)
        elif isinstance(default, Integral):
            own = settings.whole(name, int(default), low, high, about)
        elif isinstance(default, tuple | list):
            own = settings.wholes(name, tuple(default), low, high, about)
        else:
            raise GameFault(
                f"the setting {name} cannot start as {default!r}: give a whole number, a bool, or "
                "a word with words=(...)"
            )
        return settings.drawn(own, self.drawn) if self.drawn else own


def setting(
    default: Any,
    about: str = "",
    low: int | None = None,
    high: int | None = None,
    *,
    words: Sequence[str] = (),
    name: str | None = None,
    drawn: Sequence[Any] = (),
    read: Callable[[object], Any] | None = None,
    allowed: str = "",
    is_path: Callable[[object], bool] = lambda typed: False,
) -> Any:
    """Something that users may change: a whole number, several, a flag, or one of some `words`.

    One that is `drawn` from some values before play has the default "random". For any other kind
    of value, `read` takes what a user typed, and `allowed` says what that may be. If that
    `is_path`, a house-rules file gives it relative to itself.
    """
    return DeclaredSetting(default, about, low, high, words, name, drawn, read, allowed, is_path)

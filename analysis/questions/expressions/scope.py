"""The names that an expression may use."""

import difflib
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oddsmith.solver.runtime.errors import OddsmithError, either, quote
from oddsmith.solver.runtime.parsing import tidy

Key = tuple[Hashable, int | None]
"""A name's source, and the seat from 0 if one is given."""
_MOST_LISTED = 24


class Name(NamedTuple):
    """This says what one name in an expression reads, and what kind of value that is."""

    source: Hashable
    meaning: str
    seats: int = 0
    """If it may be asked for one seat."""
    grows: bool = False
    """Whether it is a count, which need be followed only as far as it makes a difference."""
    is_folded: bool = False
    """For a row: whether its sum and the like can be had without it, as `(source, how)`."""
    is_share: bool = False
    """Whether it is always from 0 to 1."""
    may_be_fraction: bool = False


class Each(NamedTuple):
    """This stands for the sum of a function of each item of a row, as the `how` of a folded row."""

    of: Callable[[Any], Any]


@dataclass(frozen=True)
class Scope:
    """A scope has all the names that an expression can use."""

    names: Mapping[str, Name]
    """As they are written in an expression."""
    quoted: Mapping[str, Callable[[str], Name]] = field(default_factory=dict)
    """The functions that take a name in quotes."""
    words: Collection[str] = ()
    """Those that a die or a variable can show."""
    listed: Collection[str] = ()
    """The names to offer, if some are only other ways to write these."""

    def find(self, name: str) -> Name | None:
        """A plural will do for a name, and the other way round."""
        forms = name, name.removesuffix("s"), name.removesuffix("es"), name + "s"
        return next((self.names[form] for form in forms if form in self.names), None)

    def unknown(self, name: str, others: Collection[str] = ()) -> OddsmithError:
        nearest = difflib.get_close_matches(name, [*self.names, *others], n=3, cutoff=0.6)
        offered = [*(self.listed or self.names)]
        hint = f"did you mean {either(map(repr, nearest))}? The names are" if nearest else "use"
        rest = ["those that --list shows"] if len(offered) > _MOST_LISTED else []
        return OddsmithError(
            f"unknown name {quote(name)}: {hint} {either([*offered[:_MOST_LISTED], *rest])}"
        )


def identifier(name: object) -> str:
    """Return a name as it is written in an expression."""
    return re.sub(r"\W+", "_", tidy(name)).strip("_")

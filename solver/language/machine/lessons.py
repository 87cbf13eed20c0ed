"""What running a game's rules has shown about how its program must be built."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from oddsmith.solver.language.tracebacks import Site
from oddsmith.solver.runtime.errors import GameFault

Given = ParamSpec("Given")
Found = TypeVar("Found")
_MOST_LESSONS = 20


@dataclass(frozen=True)
class Lessons:
    """With none, the rules are compiled."""

    declined: tuple[tuple[Site, str], ...] = ()
    """The lines that keep the rules from being compiled, each with its cause and its fix."""
    may_turn_seats: bool = True
    """Whether a symmetry that is found may be used. The rest is for the replayer."""
    loose: tuple[str, ...] = ()
    """The fields that start as whole numbers and come to hold more, and undeclared ones."""
    events: tuple[str, ...] = ()
    variables: int = 0
    """The most that a pause holds."""
    has_fractions: bool = False
    has_recursion: bool = False
    merges: bool = True
    """Whether pauses that look alike are one state."""
    reads_the_outside: bool = False
    """Whether the rules read a file or the environment, so that no result can be kept."""

    def how_to_compile(self) -> str:
        """Say for each line that was declined why, and how to write it."""
        files = {site.file for site, _ in self.declined}
        lines = [
            f"({site if files - {site.file} else f'line {site.line}'}) {cause}"
            for site, cause in sorted(self.declined)
        ]
        return "; ".join(lines)


class Learned(GameFault):
    """A program has met something that it was not built for, so it must be built again."""

    def __init__(self, **lessons: Any) -> None:
        super().__init__("the rules do more than was foreseen, which is now known: ask again")
        self.lessons = lessons


def relearning(function: Callable[Given, Found]) -> Callable[Given, Found]:
    """Make a function start again whenever a game's program has had to be built anew."""

    @functools.wraps(function)
    def again(*args: Given.args, **keywords: Given.kwargs) -> Found:
        for _ in range(_MOST_LESSONS):
            with contextlib.suppress(Learned):
                return function(*args, **keywords)
        return function(*args, **keywords)

    return again

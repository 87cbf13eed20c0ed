"""What every game has, whichever engine solves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oddsmith.solver.language.guide.manual import Manual
from oddsmith.solver.language.guide.parts import Guide
from oddsmith.solver.language.guide.topics import Topic, Variant
from oddsmith.solver.language.rules.settings import Settings, Values
from oddsmith.solver.runtime.jit.fingerprint import Fingerprint
from oddsmith.solver.runtime.parsing import tidy


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseGame:
    """A game's name, words and settings."""

    name: str
    manual: Manual
    settings: Settings
    guide: Guide
    file: str = ""
    """Where a user's game is written."""
    source: Fingerprint | None = None
    """The store knows a user's game by this hash of all that it is made of, and a built-in game by
    its name."""

    @property
    def address(self) -> str:
        """The name or the file by which a command calls it."""
        return self.file or self.name

    def configured(self, settings: Values) -> Any:
        """Return what the functions of its guide get as `game`."""
        return settings

    def caveats(self, settings: Values) -> Sequence[str]:
        """Return what every result under these settings has to say."""
        return self.guide.caveats(self.configured(settings))

    def variants(self, settings: Values) -> Sequence[Variant]:
        """Return the other ways to play that a report compares with these settings."""
        variants = self.guide.variants
        return variants(self.configured(settings)) if callable(variants) else variants

    def topics(self, settings: Values) -> Sequence[Topic]:
        """Return the sections of a report that are particular to this game."""
        return self.guide.topics(self.configured(settings))

    def answers_to(self, name: object) -> bool:
        """Say whether someone who types this name means this game."""

        def plain(words: object) -> str:
            return tidy(words).replace("-", " ").replace("_", " ")

        if self.file:
            name = Path(str(name).replace("\\", "/")).name
        return plain(name) in map(plain, (self.name, self.manual.title, *self.manual.aliases))

"""The game that a class of rules describes."""

import contextlib
import dataclasses
import functools
import inspect
import itertools
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from oddsmith.solver.language.guide.draws import Setup
from oddsmith.solver.language.guide.manual import Manual, manual_from
from oddsmith.solver.language.guide.parts import Guide
from oddsmith.solver.language.guide.topics import Topic, Variant
from oddsmith.solver.language.rules.base import (
    Rules,
    configured,
    declared,
    goal_of,
    settings_of,
    table_of,
    teams_of,
)
from oddsmith.solver.language.rules.settings import RANDOM, Setting, Settings, Values, spelled
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.jit.fingerprint import Fingerprint, fingerprint, is_ours
from oddsmith.solver.runtime.parsing import tidy


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class DiceGame:
    """A game is a class of rules, with its name, words and settings."""

    name: str
    manual: Manual
    settings: Settings
    guide: Guide
    file: str = ""
    """Where a user's game is written."""
    source: Fingerprint | None = None
    """The store knows a user's game by this hash of all that it is made of, and a built-in game by
    its name."""
    kind: type[Rules]
    key: str
    """With the settings and a state's layout, this names a solution in the store."""
    code: Fingerprint
    """A hash of all that its class can get at."""
    _openings: dict[str, tuple[Values, str]] = dataclasses.field(default_factory=dict)
    """For the settings that are in use: a hash of how the game is laid out."""

    def configured(self, settings: Values) -> Rules:
        """Return the rules under some settings, which a guide's functions get as `game`."""
        return configured(self.kind, settings)

    @property
    def address(self) -> str:
        """The name or the file by which a command calls it."""
        return self.file or self.name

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

    @property
    def has_features(self) -> bool:
        """Whether the rules say what a fit should look at, and so are meant for large tables."""
        return inspect.isfunction(getattr(self.kind, "features", None))

    def left_to_a_draw(self, settings: Values) -> list[Setting]:
        """Return the settings that are drawn before play, and that the user has not fixed."""
        return [one for one in self.settings if one.example and settings[one.name] == RANDOM]

    def with_every_draw(self, settings: Values) -> Values:
        """Return the settings with all that can be drawn left open."""
        return {**settings, **{one.name: RANDOM for one in self.settings if one.example}}

    def setups(self, settings: Values) -> Sequence[Setup]:
        """Return the set-ups to solve. There are several if something is left to a draw."""
        if self.guide.setups:
            return self.guide.setups(settings)
        pools = {one.name: one.pool() for one in self.left_to_a_draw(settings)}
        draws, found = Counter(itertools.product(*pools.values())), []
        for draw, ways in draws.items():
            drawn = dict(zip(pools, draw, strict=True))
            chance, words = Fraction(ways, draws.total()), spelled(drawn)
            found.append(Setup({**settings, **drawn}, chance, re.sub(r"\W+", "-", words), words))
        return found

    def note_use(self, settings: Values) -> None:
        """Remember how a user's game is laid out under some settings, which a file may decide."""
        self._openings[spelled(settings)] = settings, (found := self.opening_key(settings))
        if found != self.opening_key(settings):
            raise GameFault(f"{self.name} starts otherwise each time: roll for that in setup(self)")

    def note_outside_reads(self) -> None:
        """Remember that the rules read files or the environment, so that this is never reused."""
        self._openings[""] = {}, ""

    def opening_key(self, settings: Values) -> str:
        """Return a hash of the fields' starts, the goal, the teams and any cached property."""
        rules = self.configured(settings)
        fields = [(one.given, one.low, one.high) for one in table_of(rules)]
        for name in declared(self.kind, functools.cached_property):
            # One that fails here reads the table, and so is no constant.
            with contextlib.suppress(Exception):
                getattr(rules, name)
        facts = fields, goal_of(rules), teams_of(rules), vars(rules)
        return fingerprint(facts, is_whole=True).digest

    def stands_for(self, other: "DiceGame") -> bool:
        """Say whether what has been worked out for this game holds for one that was just read."""
        is_same = self.code.is_complete and (self.code, self.file) == (other.code, other.file)
        openings = self._openings.values()
        return is_same and all(key and other.opening_key(own) == key for own, key in openings)

    def refreshed(self) -> "DiceGame":
        """Return a user's game made again, if anything that it reads has changed since."""
        if not self.source:
            return self
        again = game_of(self.kind, file=self.file)
        return self if self.stands_for(again) else again


def described(kind: type[Rules]) -> DiceGame:
    """Return the same game each time, for as long as nothing that the class reads has changed."""
    known = vars(kind).get("__game__")
    kind.__game__ = found = known.refreshed() if known else game_of(kind)  # type: ignore[attr-defined]
    return found


def game_of(kind: type[Rules], name: str = "", version: int = 1, file: str = "") -> DiceGame:
    """Make the game of a class of rules. Only a built-in game has a `name` and a `version`."""
    if kind.__init__ is not Rules.__init__:
        raise GameFault(
            f"{kind.__name__} has an __init__, which rules cannot: declare fields, and prepare "
            "them in setup(self)"
        )
    guides, own_classes = declared(kind, Guide), kind.__mro__[: kind.__mro__.index(Rules)]
    guide: Guide = [Guide(), *guides.values()][-1]
    members = (one for base in kind.__mro__ for one in vars(base).values())
    method = next((one for one in members if inspect.isfunction(one) and not is_ours(one)), None)
    file = file or getattr(sys.modules.get(kind.__module__), "__file__", "")
    file = file or (method.__code__.co_filename if method else kind.__name__)
    docs = [*(vars(base).get("__doc__") for base in own_classes)]
    docs += [method.__globals__.get("__doc__")] if method else []
    manual = guide.manual or manual_from(Path(file).stem, next(filter(None, docs), ""))
    rules = [
        {
            name: member
            for name, member in vars(base).items()
            if name not in guides and (name[:2] != "__" or inspect.isfunction(member))
        }
        for base in kind.__mro__
        if not (is_ours(base) or base is object)
    ]
    return DiceGame(
        kind=kind,
        guide=guide,
        name=name or Path(file).name,
        manual=manual,
        settings=settings_of(kind),
        file="" if name or not os.path.isfile(file) else file,  # noqa: PTH113
        source=None if name else fingerprint((kind, manual)),
        key=f"{name} {version}" if name else fingerprint((rules, guide.remember)).key(),
        code=Fingerprint(name, True) if name else fingerprint((kind, manual), is_whole=True),
    )

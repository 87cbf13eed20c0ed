"""The game that a class of rules describes."""

import dataclasses
import hashlib
import inspect
import itertools
import os
import re
import sys
import threading
import weakref
from collections import Counter, deque
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from oddsmith.solver.compiled.inside import turn_of
from oddsmith.solver.compiled.model import CompiledModel
from oddsmith.solver.compiled.running import Built, kept
from oddsmith.solver.compiled.traits import layout_of
from oddsmith.solver.compiler.declared import Declared
from oddsmith.solver.description.base import Setup, manual_from
from oddsmith.solver.description.model import DiceGame, Turn
from oddsmith.solver.description.settings import RANDOM, Settings, Values, spelled
from oddsmith.solver.jit.compiling import stopped_clock
from oddsmith.solver.jit.fingerprint import (
    Fingerprint,
    fingerprint,
    home_of,
    is_ours,
    package_fingerprint,
)
from oddsmith.solver.jit.numba_internals import platform
from oddsmith.solver.machine.program import Program, TurnProgram
from oddsmith.solver.rules.base import Rules, configured, declared, settings_of
from oddsmith.solver.rules.guide import Guide
from oddsmith.solver.runtime.errors import GameFault

_MODELS_AT_HAND = 64


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class RulesGame(DiceGame):
    kind: type[Rules]
    guide: Guide
    key: str
    """What its solutions depend on, besides the settings."""
    code: Fingerprint
    """What its programs depend on."""
    _models: Any = dataclasses.field(default_factory=weakref.WeakValueDictionary, init=False)
    _latest: Any = dataclasses.field(
        default_factory=lambda: deque(maxlen=_MODELS_AT_HAND), init=False
    )
    _lock: Any = dataclasses.field(default_factory=threading.Lock, init=False)

    def model(self, settings: Values) -> CompiledModel:
        """There is only one for the same settings, since its keys depend on what it has met."""
        with self._lock:
            if not (found := self._models.get(name := spelled(settings))):
                found = self._models[name] = CompiledModel(self, settings)
                self._latest.append(found)
            return found

    def refreshed(self) -> "RulesGame":
        if not self.edition:
            return self
        again = game_of(self.kind, file=self.file)
        return (
            self
            if self.code.is_complete and (again.code, again.edition) == (self.code, self.edition)
            else again
        )

    def program(self, model: CompiledModel) -> Program:
        """Set-ups that are averaged over must label their actions and events alike."""
        actions, events = [*model.marks], [*self.guide.events]
        if not actions and any(setting.example for setting in self.settings):
            drawn = {**model.settings, **{s.name: RANDOM for s in self.settings if s.example}}
            for program in (
                self._program(setup.settings, [], events) for setup in self.setups(drawn)
            ):
                actions, events = (
                    [*dict.fromkeys([*actions, *program.actions])],
                    [*dict.fromkeys([*events, *program.events])],
                )
        return self._program(model.settings, actions, events)

    def _program(self, settings: Values, actions: Sequence[str], events: Sequence[str]) -> Program:
        def built() -> Program:
            from oddsmith.solver.machine.building import build

            return build(
                Declared(configured(self.kind, settings), events, self.guide.remember), actions
            )

        return self._kept(built, spelled(settings), actions, events)

    def turn(self, model: CompiledModel) -> Turn | None:
        def built() -> TurnProgram | None:
            from oddsmith.solver.machine.building import build_turn

            try:
                return build_turn(
                    Declared(model.configured, model.events, ()), model.program.actions
                )
            except GameFault:
                # An exit would have to remember what a state cannot hold.
                return None

        facts = "turn", spelled(model.settings), model.program.actions, model.events
        program = self._kept(built, *facts) if model.program.outer[0] else None
        return turn_of(model, program) if program else None

    def _kept(self, build: Callable[[], Built], *facts: object) -> Built:
        # A program names the files of its lines, so another installation's is not this one's.
        tools = package_fingerprint("solver"), home_of("solver"), platform(), sys.version
        text = repr((self.code.digest, self.guide.remember, facts, tools))
        key = hashlib.sha256(text.encode()).hexdigest()[:24]
        with stopped_clock():
            return kept(key if self.code.is_complete else None, build)


def described(kind: type[Rules]) -> RulesGame:
    """The same game each time, for as long as nothing that the class reads has changed."""
    known = vars(kind).get("__game__")
    kind.__game__ = found = known.refreshed() if known else game_of(kind)  # type: ignore[attr-defined]
    return found


def game_of(kind: type[Rules], name: str = "", file: str = "") -> RulesGame:
    """A built-in game has a `name`, and is known by that and its guide's version."""
    if kind.__init__ is not Rules.__init__:
        raise GameFault(
            f"{kind.__name__} has an __init__, which rules cannot: declare fields, and prepare "
            "them in setup(self)"
        )
    guides, settings = declared(kind, Guide), settings_of(kind)
    guide: Guide = [Guide(), *guides.values()][-1]
    functions = [
        one
        for base in kind.__mro__
        for one in vars(base).values()
        if inspect.isfunction(one) and not is_ours(one)
    ]
    scope = vars(sys.modules.get(kind.__module__, sys))
    file = (
        file
        or scope.get("__file__")
        or (functions[0].__code__.co_filename if functions else kind.__name__)
    )
    parts = [
        {
            k: v
            for k, v in vars(base).items()
            if k not in guides and (k[:2] != "__" or inspect.isfunction(v))
        }
        for base in kind.__mro__
        if not (is_ours(base) or base is object)
    ]
    doc = next(
        (
            own
            for base in kind.__mro__[: kind.__mro__.index(Rules)]
            if (own := vars(base).get("__doc__"))
        ),
        None,
    )
    manual = guide.manual or manual_from(
        Path(file).stem, doc or (functions and functions[0].__globals__.get("__doc__")) or ""
    )

    def under(function: Callable[[Any], Any]) -> Callable[[Values], Any]:
        return lambda values: function(configured(kind, values))

    def layouts(function: Any) -> Any:
        return function and (
            lambda model: [layout_of(model, one) for one in function(model.configured)]
        )

    return RulesGame(
        kind=kind,
        guide=guide,
        name=name or Path(file).name,
        manual=manual,
        settings=settings,
        version=guide.version,
        file="" if name or not os.path.isfile(file) else file,  # noqa: PTH113
        edition=None if name else fingerprint((kind, manual)),
        key=f"{name} {guide.version}" if name else fingerprint((parts, guide.remember)).key(),
        code=Fingerprint(name, True) if name else fingerprint(parts, as_compiled=True),
        has_features=inspect.isfunction(getattr(kind, "features", None)),
        setups=guide.setups or (lambda values: _each_draw(settings, values)),
        caveats=under(guide.caveats),
        variants=under(guide.variants)
        if callable(guide.variants)
        else lambda values: guide.variants,  # type: ignore[arg-type, return-value]
        topics=under(guide.topics),
        charts=layouts(guide.charts),
        pooled_charts=layouts(guide.pooled_charts),
        views=lambda model: guide.views(model.configured),
        spoken=guide.spoken,
        circle=guide.circle,
        is_series=guide.is_series,
        stakes=guide.stakes,
        later_settings=guide.first_release.lacks if guide.first_release else (),
        relabelled=guide.relabelled,
    )


def _each_draw(settings: Settings, values: Values) -> list[Setup]:
    pools = {
        one.name: list(one.pool()) for one in settings if values[one.name] == RANDOM and one.example
    }
    draws = Counter(itertools.product(*pools.values()))
    found = [
        (dict(zip(pools, draw, strict=True)), Fraction(ways, draws.total()))
        for draw, ways in draws.items()
    ]
    return [
        Setup({**values, **own}, chance, re.sub(r"\W+", "-", spelled(own)), spelled(own))
        for own, chance in found
    ]

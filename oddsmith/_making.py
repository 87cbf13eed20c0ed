"""The Python twins of `new` and `check`."""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from random import Random

from oddsmith._arguments import AnyGame, File, analyst_of, configured
from oddsmith.analysis.questions import checking
from oddsmith.reports.output.destinations import write_new
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.language.rules.playtest import Playtest, played_by_script
from oddsmith.solver.language.rules.settings import RANDOM
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError


def new(name: File) -> Path:
    """Write a working game to start from, as NAME.py."""
    path = Path(str(parsing.path("the name", name)).removesuffix(".py") + ".py")
    if not (title := " ".join(re.findall(r"[^\W_]+", path.name.removesuffix(".py"))).title()):
        raise OddsmithError("a game needs a name, such as my_game")
    text = (files("oddsmith") / "_starter.py").read_text(encoding="utf-8")
    return write_new(path, text.replace("Starter", title), fix="choose another name or folder")


@relearning
def check(game: AnyGame, *, rules: File | None = None, **settings: object) -> checking.Checked:
    """Try a game against all that Oddsmith relies on. The first fault is raised."""
    return analyst_of(game, rules, settings).check()


def playtest(
    game: AnyGame,
    script: Iterable[object] = (),
    /,
    *,
    seed: int | None = None,
    rules: File | None = None,
    **settings: object,
) -> Playtest:
    """Run a class of rules as plain Python, so that `print` and a debugger work in it.

    The `script` gives the first rolls and choices, and the rest are random.
    """
    found, chosen = configured(game, rules, settings)
    draw = Random(seed)
    drawn = {s.name: draw.choice(s.pool()) for s in found.settings if chosen[s.name] == RANDOM}
    return played_by_script(found.kind, {**chosen, **drawn}, script, seed)

"""The Python twins of `new` and `check`."""

import re
from importlib.resources import files
from pathlib import Path

from oddsmith._arguments import AnyGame, File, analyst_of
from oddsmith.analysis.queries import checking
from oddsmith.reports.output.destinations import write_new
from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.errors import OddsmithError


def new(name: File) -> Path:
    """Write a working game to start from, as NAME.py."""
    path = Path(str(parsing.path("the name", name)).removesuffix(".py") + ".py")
    if not (title := " ".join(re.findall(r"[^\W_]+", path.name.removesuffix(".py"))).title()):
        raise OddsmithError("a game needs a name, such as my_game")
    text = (files("oddsmith") / "_starter.py").read_text(encoding="utf-8")
    return write_new(path, text.replace("Starter", title), fix="choose another name or folder")


def check(game: AnyGame, *, rules: File | None = None, **settings: object) -> checking.Checked:
    """Try a game against all that Oddsmith relies on. The first fault is raised."""
    return analyst_of(game, rules, settings).check()

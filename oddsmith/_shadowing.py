"""Noticing when a user's own module hides one of ours, whose names are common ones."""

import importlib.util
from pathlib import Path


def hidden_package() -> str | None:
    """One line that says which package is hidden and by what, if any is."""
    home = Path(__file__).resolve().parent.parent
    for name in ("solver", "analysis", "reports"):
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() != home / name / "__init__.py":
            culprit = Path(spec.origin.removesuffix("__init__.py"))
            return f"{culprit} hides Oddsmith's own '{name}' package: rename or move it"
    return None

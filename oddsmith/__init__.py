"""Oddsmith solves dice games.

>>> import oddsmith
>>> round(oddsmith.solve("pig").values[0], 4)
0.5306

`__init__.pyi` lists the public interface. Its names load on first use, so importing is quick.
The folders `solver`, `analysis` and `reports` beside this one are installed as its subpackages.
"""

import ast
import importlib
from pathlib import Path
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    one.name: str(line.module)
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for one in line.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
    importlib.import_module("oddsmith._notebook")
    value = globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Printing results. What does that is imported late, since most of it is slow to load."""

import contextlib
import dataclasses
import importlib
import json
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def working() -> Iterator[None]:
    from oddsmith.reports.terminal.progress import shown

    with shown():
        yield


def terminal(module: str = "answers") -> Any:
    return importlib.import_module(f"oddsmith.reports.terminal.{module}")


def print_json(result: object) -> None:
    def plain(value: Any) -> Any:
        if not dataclasses.is_dataclass(value):
            return str(value)
        optional = [one.name for one in dataclasses.fields(value) if "if asked" in one.metadata]
        return {k: one for k, one in vars(value).items() if one is not None or k not in optional}

    print(json.dumps(result, default=plain, indent=2))

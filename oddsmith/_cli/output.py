"""Printing results. What does that is imported late, since most of it is slow to load."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def working() -> Iterator[None]:
    from oddsmith.reports.terminal.progress import shown

    with shown():
        yield


def terminal() -> Any:

    return terminal


def measures_printer() -> Any:
    from oddsmith.reports.terminal import measures

    return measures


def print_json(result: object) -> None:
    def plain(value: Any) -> Any:
        return vars(value) if dataclasses.is_dataclass(value) else str(value)

    print(json.dumps(result, default=plain, indent=2))

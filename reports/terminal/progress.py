"""Showing long work on standard error: a bar on a terminal, and an occasional line elsewhere."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from oddsmith.solver.runtime.progress import COMPILING, listening

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 5.0


@contextlib.contextmanager
def shown() -> Iterator[None]:
    """Show the progress of any work that is done meanwhile."""
    display = _Display()
    try:
        with listening(display.update):
            yield
    finally:
        if display.bar:
            display.bar.stop()


class _Display:
    def __init__(self) -> None:
        self.bar: Progress | None = None
        self._has_compiled = False
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (
            _QUIET_SECONDS if self._terminal else _SECONDS_BETWEEN_LINES
        )

    def update(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() < self._due:
            return
        count = f"{done / total:.0%}" if total else f"{done:,}" if done else ""
        if not self._terminal:
            if stage.startswith(COMPILING):
                if self._has_compiled:
                    return
                self._has_compiled = True
            with contextlib.suppress(OSError):
                print(f"{stage}... {count}".rstrip(), file=sys.stderr, flush=True)
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            return
        self.bar = self.bar or _start_bar()
        (task,) = self.bar.tasks
        # Rich's update cannot set a total back to unknown.
        task.total, task.finished_time = total, None
        self.bar.update(task.id, description=stage, completed=done, count=count)


def _start_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.table import Column

    bar = Progress(
        TextColumn("{task.description:<27}", markup=False, table_column=Column(no_wrap=True)),
        BarColumn(bar_width=20),
        TextColumn("{task.fields[count]:>11}"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None, count="")
    bar.start()
    return bar

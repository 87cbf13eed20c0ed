"""A process that does the work of the pages. It reads tasks and writes answers, a line for each."""

import json
import logging
import os
import signal
import sys
import time
import traceback
from typing import Any, TextIO

from oddsmith._app.views import ask, design, table
from oddsmith._app.views.tasks import Task, forget_analysts
from oddsmith.solver.language.game_files import fault_in_any
from oddsmith.solver.language.machine.lessons import Learned, relearning
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import listening

VIEWS = {
    "table": table.view,
    "ask": ask.view,
    "dice": ask.plain_dice,
    "design": design.view,
    "pages": design.pages,
}
_SECONDS_BETWEEN_REPORTS = 0.2


@relearning
def _view(task: Task) -> dict[str, Any]:
    try:
        return VIEWS[task.view](task)
    except Learned:
        forget_analysts()
        raise


def answer_to(task: Task) -> dict[str, Any]:
    """Return a view, or the problem that keeps it from being shown."""
    try:
        return _view(task)
    except OddsmithError as error:
        problem = str(error)
    except MemoryError:
        problem = "out of memory: choose fewer players or smaller numbers"
    except Exception as error:
        if not (fault := fault_in_any(error)):
            traceback.print_exc()
        problem = str(fault or "Oddsmith itself has failed here: its terminal shows the details")
    return design.failed(task, problem) if task.view == "design" else {"problem": problem}


class _Channel:
    def __init__(self, lines: TextIO) -> None:
        self._lines, self._due = lines, 0.0

    def send(self, message: dict[str, Any]) -> None:
        try:
            print(json.dumps(message), file=self._lines, flush=True)
        except OSError:
            # The server is gone.
            os._exit(0)

    def report(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.send({"stage": stage, "share": done / total if total else None})


def main() -> None:
    """Answer tasks until the server stops sending them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("oddsmith").addHandler(logging.NullHandler())
    # A game's own `print` and `input` must not get in among the messages.
    tasks, channel = os.fdopen(os.dup(0)), _Channel(os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    with listening(channel.report):
        for line in tasks:
            channel.send(answer_to(Task(**json.loads(line))))
    os._exit(0)


if __name__ == "__main__":
    main()

"""Running a command: notices, errors and the exit status."""

import contextlib
import gc
import logging
import os
import sys
from typing import Any, NoReturn

import typer

from oddsmith._cli.app import app
from oddsmith._shadowing import hidden_package

BAD_INPUT, INTERRUPTED = 2, 130


class _Notices(logging.Handler):
    """Says each thing once, though it may hold for dozens of solutions."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (notice := record.getMessage()) not in self._said:
            self._said.add(notice)
            # Looked up each time, because a progress bar takes over standard error while it runs.
            print(f"oddsmith: {notice}", file=sys.stderr)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    if problem := hidden_package():
        return _refuse(problem)
    from solver.errors import OddsmithError

    try:
        return app(arguments, prog_name="oddsmith", standalone_mode=False) or 0
    except OddsmithError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("out of memory: choose fewer players or smaller numbers")
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except typer.TyperException as error:
        return _refuse(_usage_problem(error))
    except Exception as error:
        from solver.description.game_files import fault_in_any

        if fault := fault_in_any(error):
            return _refuse(str(fault))
        raise


def _usage_problem(error: Any) -> str:
    message = error.format_message().rstrip(".")
    if "extra argument" in message:
        return f"{message}: put a position in quotes after --at, and each setting after --set"
    command = getattr(getattr(error, "ctx", None), "command_path", "oddsmith")
    return f"{message} (see '{command} --help')"


def _refuse(problem: str) -> int:
    print("oddsmith: " + " ".join(problem.splitlines()), file=sys.stderr)
    return BAD_INPUT


def main() -> NoReturn:
    # Importing Numba makes many objects and no garbage; collecting less often starts up faster.
    gc.set_threshold(100_000)
    logging.getLogger("oddsmith").addHandler(_Notices())
    logging.getLogger("oddsmith").setLevel(logging.INFO)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    if status == INTERRUPTED:
        print("oddsmith: stopped; the stored solutions are unharmed.", file=sys.stderr)
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.flush()
    sys.stderr.flush()
    # Skip the interpreter's tear-down: with LLVM loaded it is slow, and after Ctrl-C the compiler
    # may still be running on another thread.
    os._exit(status)

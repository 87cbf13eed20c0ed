"""Running a command: notices, errors and the exit status."""

import contextlib
import logging
import os
import sys
from typing import Any, NoReturn

import typer

from oddsmith._cli.app import app
from oddsmith._cli.serving import with_a_host
from oddsmith.solver.runtime.memory import collect_seldom

BAD_INPUT, INTERRUPTED, READER_GONE = 2, 130, 141


class _Notices(logging.Handler):
    """Says each thing once, though it may hold for dozens of solutions."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (notice := record.getMessage()) not in self._said:
            self._said.add(notice)
            # Looked up each time, because a progress bar takes over standard error while it runs.
            _say(notice)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    from oddsmith.solver.runtime.errors import OddsmithError

    arguments = with_a_host(arguments)
    try:
        _refuse_repeats(command_line := typer.main.get_command(app), arguments)
        status = command_line(arguments, prog_name="oddsmith", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except OddsmithError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("out of memory: choose fewer players or smaller numbers")
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except typer.TyperException as error:
        return _refuse(_usage_problem(error))
    except Exception as error:
        from oddsmith.solver.language.game_files import fault_in_any

        if fault := fault_in_any(error):
            return _refuse(str(fault))
        if isinstance(error, BrokenPipeError):
            return READER_GONE
        if isinstance(error, OSError):
            what = repr(error.filename) if error.filename else "the output"
            fix = "make room there, or choose another place"
            return _refuse(f"cannot write {what} ({error.strerror or error}): {fix}")
        raise


def _refuse_repeats(command_line: Any, arguments: list[str]) -> None:
    """Of an option that takes one value, the parser would keep the last and say nothing."""
    from oddsmith.solver.runtime.errors import OddsmithError, quote

    commands = command_line.commands
    params = commands[arguments[0]].params if arguments and arguments[0] in commands else ()
    options = {
        flag: one for one in params for flag in one.opts if flag.startswith("-") and not one.is_flag
    }
    given: dict[str, str] = {}
    for argument in (rest := iter(arguments)):
        flag, equals, value = argument.partition("=")
        if option := options.get(flag):
            value = value if equals else next(rest, "")
            if not option.multiple and (first := given.setdefault(option.name, value)) != value:
                raise OddsmithError(
                    f"{flag} is given twice, as {quote(first)} and {quote(value)}: keep one"
                )


def _usage_problem(error: Any) -> str:
    message = error.format_message().rstrip(".")
    if "extra argument" in message:
        return (
            f"{message}: put an expression in quotes, a position in quotes after --at, commas "
            "between the names in a list, and each setting after --set"
        )
    command = getattr(getattr(error, "ctx", None), "command_path", "oddsmith")
    return f"{message} (see '{command} --help')"


def _refuse(problem: str) -> int:
    _say(" ".join(problem.splitlines()))
    return BAD_INPUT


def _say(words: str) -> None:
    with contextlib.suppress(OSError):
        print(f"oddsmith: {words}", file=sys.stderr, flush=True)


def main() -> NoReturn:
    collect_seldom()
    logging.getLogger("oddsmith").addHandler(_Notices())
    logging.getLogger("oddsmith").setLevel(logging.INFO)
    closed = [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:
        # This also keeps a file that is opened later from getting the stream's number.
        setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: PTH123, SIM115
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    if "stdout" in closed:
        status = _refuse("standard output is closed: send it to a file, or to /dev/null")
    elif (status := run(sys.argv[1:])) == INTERRUPTED:
        _say("stopped; the stored solutions are unharmed.")
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # Skip the interpreter's tear-down: with LLVM loaded it is slow, and after Ctrl-C the compiler
    # may still be running on another thread.
    os._exit(status)

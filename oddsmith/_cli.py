"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import contextlib
import dataclasses
import gc
import json
import logging
import os
import sys
from collections.abc import Iterator
from typing import Annotated, Any, NoReturn

import typer

import oddsmith
from oddsmith._shadowing import hidden_package

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

GameName = Annotated[str, typer.Argument(metavar="GAME", help="A name from 'oddsmith games'.")]
Players = Annotated[str | None, typer.Option(metavar="N", help="The number of players.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
]
HouseRules = Annotated[
    str | None,
    typer.Option("--rules", metavar="FILE", help="House rules in TOML; --set overrides them."),
]
Tolerance = Annotated[
    str | None,
    typer.Option(
        metavar="ERROR", help="How near an equilibrium betting must be. By default, 1e-4."
    ),
]
At = Annotated[
    str,
    typer.Option(
        metavar="POSITION",
        help="In quotes; 'oddsmith rules GAME' explains it. By default, the opening.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Solve dice games: win chances, advice and optimal-play charts."""
    if version or context.invoked_subcommand is None:
        print(f"oddsmith {oddsmith.__version__}" if version else context.get_help())
        raise typer.Exit


@app.command()
def games(as_json: AsJson = False) -> None:
    """List the games."""
    infos = oddsmith.games()
    _print_json({"games": infos}) if as_json else _terminal().games(infos)


@app.command()
def rules(
    game: GameName,
    template: Annotated[
        bool, typer.Option("--template", help="Give a commented house-rules file instead.")
    ] = False,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write that template to a new file.")
    ] = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Show a game's rules, settings and position notation."""
    from reports.outputs import write_new

    if out is not None and not template:
        raise oddsmith.OddsmithError("--out is for a house-rules file: add --template")
    book = oddsmith.rules(game, **_settings(game, players, changes, file))
    written = [] if out is None else [write_new(out, book.template)]
    if as_json:
        _print_json(book)
    elif written:
        _terminal().written(written)
    elif template:
        # TOML is UTF-8, whatever the terminal's encoding.
        sys.stdout.buffer.write(book.template.encode())
    else:
        _terminal().rules(book)


@app.command()
def solve(
    game: GameName,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Find each seat's chance under best play."""
    with _working():
        result = oddsmith.solve(
            game, tolerance=tolerance, **_settings(game, players, changes, file)
        )
    _print_json(result) if as_json else _terminal().solved(result)


@app.command()
def advise(
    game: GameName,
    at: At = "",
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Show every option at a position, and what each loses."""
    with _working():
        result = oddsmith.advise(
            game, at, tolerance=tolerance, **_settings(game, players, changes, file)
        )
    _print_json(result) if as_json else _terminal().advice(result)


@app.command()
def odds(
    game: GameName,
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="By default, the standard answers.")
    ] = None,
    at: At = "",
    listing: Annotated[bool, typer.Option("--list", help="Show what can be asked.")] = False,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Give the chances at a position."""
    settings = _settings(game, players, changes, file)
    if listing:
        listed = oddsmith.questions(game, **settings)
        _print_json({"questions": listed}) if as_json else _terminal().questions(listed)
        return
    with _working():
        result = oddsmith.odds(game, question, at, tolerance=tolerance, **settings)
    _print_json(result) if as_json else _terminal().odds(result)


@app.command()
def chart(
    game: GameName,
    at: Annotated[
        str,
        typer.Option(
            metavar="POSITION",
            help="For a betting game: the common roll to chart, and any history.",
            show_default=False,
        ),
    ] = "",
    tolerance: Tolerance = None,
    out: Annotated[
        str, typer.Option(metavar="PATH", help="A folder, or a file name such as pig.pdf.")
    ] = "out",
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", metavar="LIST", help="Any of png,svg,pdf,csv,md. By default, all."
        ),
    ] = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Write charts and tables of optimal play."""
    with _working():
        settings = _settings(game, players, changes, file)
        settings |= {"at": at, "out": out, "formats": formats, "tolerance": tolerance}
        charts = oddsmith.chart(game, **settings).values()
    if as_json:
        keys = ("name", "title", "files", "cost", "accuracy", "notes")
        _print_json({"charts": [{key: getattr(one, key) for key in keys} for one in charts]})
    else:
        notes = dict.fromkeys(note for one in charts for note in one.notes)
        _terminal().written((path for one in charts for path in one.files), notes)


@app.command()
def cache(
    action: Annotated[str, typer.Argument(metavar="[list|clear]", show_default=False)] = "list",
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="Only this game.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="The same as 'clear'.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the stored solutions, or clear them."""
    from solver.description.parsing import tidy, word
    from solver.files import store_folder

    if game is None and tidy(action) not in ("list", "clear"):
        action, game = "list", action
    clear |= word("the action", action, ["list", "clear"]) == "clear"
    entries = oddsmith.cache(game, clear=clear)
    if as_json:
        _print_json({"folder": store_folder(), "solutions": entries, "cleared": clear})
    else:
        _terminal().cache(store_folder(), entries, clear)


def _settings(
    game: str, players: str | None, changes: list[str] | None, file: str | None
) -> dict[str, Any]:
    """Keywords for a twin. Names are checked here, so that none is taken for another argument."""
    from solver.description.parsing import assignments
    from solver.games import find

    pairs = [*(changes or []), *([f"players={players}"] if players is not None else [])]
    settings = find(game).settings
    return {settings.named(key).name: text for key, text in assignments(pairs).items()} | {
        "rules": file
    }


@contextlib.contextmanager
def _working() -> Iterator[None]:
    from reports.progress import shown

    with shown():
        yield


def _terminal() -> Any:
    from reports import terminal

    return terminal


def _print_json(result: object) -> None:
    def plain(value: Any) -> Any:
        return vars(value) if dataclasses.is_dataclass(value) else str(value)

    print(json.dumps(result, default=plain, indent=2))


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

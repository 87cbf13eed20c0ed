"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

import oddsmith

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
Strategies = Annotated[
    list[str] | None,
    typer.Option(
        "--strategy",
        metavar="NAME",
        help="One for each seat, or one for all; see 'odds GAME --list'. By default, optimal.",
    ),
]
Measures = Annotated[
    list[str] | None,
    typer.Option("--measure", metavar="NAME", help="Such as length or skill. May be repeated."),
]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="LIST", help="Any of png,svg,pdf,csv,md. By default, all."),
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
    strategies: Strategies = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "--plot", metavar="PATH", help="Plot a distribution there."),
    ] = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Give the chances at a position."""
    settings = _settings(game, players, changes, file)
    if listing:
        listed = {
            "questions": oddsmith.questions(game, **settings),
            "strategies": oddsmith.strategies(game, **settings),
        }
        _print_json(listed) if as_json else _terminal().questions(**listed)
        return
    with _working():
        result = oddsmith.odds(
            game, question, at, strategies=strategies, out=out, tolerance=tolerance, **settings
        )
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
    formats: Formats = None,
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
def simulate(
    game: GameName,
    at: At = "",
    strategies: Strategies = None,
    count: Annotated[
        str, typer.Option("--games", metavar="N", help="How many to play.")
    ] = "100000",
    seed: Annotated[
        str, typer.Option(metavar="N", help="The same seed plays the same games.")
    ] = "0",
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Play many games, as a cross-check."""
    with _working():
        settings = _settings(game, players, changes, file) | {"tolerance": tolerance}
        result = oddsmith.simulate(
            game, at, strategies=strategies, games=count, seed=seed, **settings
        )
    _print_json(result) if as_json else _measures().simulated(result)


@app.command()
def report(
    game: GameName,
    measures: Measures = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Measure a game's balance, and find its rule of thumb."""
    from solver.description.parsing import listed

    balance = oddsmith.balance(game, tolerance=tolerance, **_settings(game, players, changes, file))
    names = list(dict.fromkeys(map(balance.known, listed(measures) or balance.names)))
    found = {}
    for name in names:
        with _working():
            found[name] = balance.measure(name)
        if not as_json:
            _measures().measure(
                balance, name, found[name], first=len(found) == 1, last=len(found) == len(names)
            )
    if as_json:
        plain = {name: measure.plain() for name, measure in found.items()}
        _print_json({"game": balance.game, "rules": balance.rules, "measures": plain})


@app.command()
def sweep(
    game: GameName,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUES", help="Such as target=10..16 or rounds=1,3,5. May be repeated."
        ),
    ] = None,
    measures: Measures = None,
    out: Annotated[str, typer.Option(metavar="PATH", help="A folder, or a file name.")] = "out",
    formats: Formats = None,
    processes: Annotated[
        str | None,
        typer.Option(metavar="N", help="At most so many at once. By default, one a core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Measure balance over many settings, and name the fairest."""
    with _working():
        settings = _settings(game, players, changes, file) | {"tolerance": tolerance}
        settings |= {"out": out, "formats": formats, "processes": processes, "scheduler": scheduler}
        result = oddsmith.sweep(game, vary or [], measures, **settings)
    if as_json:
        rows = result.table.astype(object).where(result.table.notna(), None).to_dict("records")
        _print_json(vars(result) | {"table": rows})
    else:
        _measures().sweep(result)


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


def _measures() -> Any:
    from reports import measures

    return measures


def _print_json(result: object) -> None:
    def plain(value: Any) -> Any:
        return vars(value) if dataclasses.is_dataclass(value) else str(value)

    print(json.dumps(result, default=plain, indent=2))

"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

import oddsmith
from oddsmith._options import (
    AsJson,
    At,
    Changes,
    Formats,
    GameName,
    HouseRules,
    Measures,
    Method,
    Paper,
    Players,
    Strategies,
    Title,
    Tolerance,
)

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Solve dice games: win chances, advice, optimal-play charts and balance reports."""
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
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Find each seat's chance under best play."""
    with _working():
        result = oddsmith.solve(
            game, method=method, tolerance=tolerance, **_settings(game, players, changes, file)
        )
    _print_json(result) if as_json else _terminal().solved(result)


@app.command()
def advise(
    game: GameName,
    at: At = "",
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Show every option at a position, and what each loses."""
    with _working():
        result = oddsmith.advise(
            game, at, method=method, tolerance=tolerance, **_settings(game, players, changes, file)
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
    method: Method = None,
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
            game,
            question,
            at,
            strategies=strategies,
            out=out,
            method=method,
            tolerance=tolerance,
            **settings,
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
    card: Annotated[
        bool,
        typer.Option("--card", help="One pocket card instead: a PDF, or with --format also html."),
    ] = False,
    title: Title = None,
    paper: Paper = None,
    method: Method = None,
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
        settings |= {
            "at": at,
            "out": out,
            "formats": formats,
            "method": method,
            "tolerance": tolerance,
        }
        charts = oddsmith.chart(game, card=card, title=title, paper=paper, **settings).values()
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
        str | None,
        typer.Option("--games", metavar="N", help="By default 100000, or 5000 in a large game."),
    ] = None,
    seed: Annotated[
        str, typer.Option(metavar="N", help="The same seed plays the same games.")
    ] = "0",
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Play many games, as a cross-check."""
    with _working():
        settings = _settings(game, players, changes, file) | {
            "method": method,
            "tolerance": tolerance,
        }
        result = oddsmith.simulate(
            game, at, strategies=strategies, games=count, seed=seed, **settings
        )
    _print_json(result) if as_json else _measures().simulated(result)


@app.command()
def report(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GAME...", help="One gets a report, and several a site.", show_default=False
        ),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Write a site for all the games.")] = False,
    against: Annotated[
        str | None, typer.Option(metavar="FILE", help="Compare with these house rules.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Add the sections that take long.")] = False,
    out: Annotated[
        str | None, typer.Option(metavar="PATH", help="A folder, or a file name. By default, out.")
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="LIST", help="Any of html,pdf,md. By default, html."),
    ] = None,
    title: Title = None,
    paper: Paper = None,
    measures: Annotated[
        list[str] | None,
        typer.Option(
            "--measure",
            metavar="NAME",
            help="Only print this measure, such as length, or all. May be repeated.",
        ),
    ] = None,
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Write a balance report, or a site for several games."""
    if bool(names) == every:
        raise oddsmith.OddsmithError("name one or more games, or else give --all")
    is_site = not names or len(names) > 1
    if is_site and (against is not None or measures):
        raise oddsmith.OddsmithError("--against and --measure are for one game: name just that one")
    settings = _settings(names[0] if names else None, players, changes, file)
    settings |= {"method": method, "tolerance": tolerance}
    if names and measures:
        if any([against, full, out, formats, title, paper]):
            raise oddsmith.OddsmithError("--measure only prints: leave it out to write a report")
        _print_measures(oddsmith.balance(names[0], **settings), measures, as_json)
        return
    settings |= {
        "out": "out" if out is None else out,
        "formats": formats,
        "full": full,
        "title": title,
        "paper": paper,
    }
    if is_site:
        with _working():
            files = oddsmith.site(names, **settings)
        _print_json({"index": files[0], "files": files}) if as_json else _terminal().written(
            files[:1]
        )
        return
    assert names
    with _working():
        result = oddsmith.report(names[0], against=against, **settings)
    if as_json:
        plain = {
            key: getattr(result, key) for key in ("game", "rules", "findings", "notes", "files")
        }
        _print_json(
            plain | {"measures": {name: one.plain() for name, one in result.measures.items()}}
        )
    else:
        _terminal().report(result)


def _print_measures(balance: "oddsmith.Balance", asked: list[str], as_json: bool) -> None:
    from solver.description.parsing import listed, tidy

    wanted = balance.names if "all" in map(tidy, listed(asked)) else listed(asked)
    names, found = list(dict.fromkeys(map(balance.known, wanted))), {}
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
def play(
    game: GameName,
    seat: Annotated[str, typer.Option(metavar="N", help="Your seat.")] = "1",
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="Your opponents'; see 'odds GAME --list'. By default, optimal.",
        ),
    ] = None,
    seed: Annotated[
        str | None, typer.Option(metavar="N", help="The same seed and moves give the same game.")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "--save", metavar="FILE", help="Keep the record in this new file."),
    ] = None,
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
) -> None:
    """Play a game here, with hints on request."""
    from reports import coach

    settings = _settings(game, players, changes, file) | {"method": method, "tolerance": tolerance}
    result = oddsmith.play(game, seat=seat, strategies=strategies, seed=seed, out=out, **settings)
    print()
    coach.review(result)


@app.command()
def review(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A record from 'play', or typed.")],
    game: Annotated[
        str | None, typer.Option(metavar="FILE", help="For a game of your own: its file.")
    ] = None,
    method: Method = None,
    tolerance: Tolerance = None,
    as_json: AsJson = False,
) -> None:
    """List a game's mistakes, and split its result into luck and error."""
    from reports import coach

    with _working():
        result = oddsmith.review(file, game=game, method=method, tolerance=tolerance)
    _print_json(result) if as_json else coach.review(result)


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
    method: Method = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Measure balance over many settings, and name the fairest."""
    with _working():
        settings = _settings(game, players, changes, file) | {
            "method": method,
            "tolerance": tolerance,
        }
        settings |= {"out": out, "formats": formats, "processes": processes, "scheduler": scheduler}
        result = oddsmith.sweep(game, vary or [], measures, **settings)
    if as_json:
        rows = result.table.astype(object).where(result.table.notna(), None).to_dict("records")
        _print_json(vars(result) | {"table": rows})
    else:
        _measures().sweep(result)


@app.command()
def export(
    game: GameName,
    kind: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="csv, drn or efg. By default, csv."),
    ] = None,
    out: Annotated[str, typer.Option(metavar="PATH", help="A folder, or a file name.")] = "out",
    seat: Annotated[
        str | None, typer.Option(metavar="N", help="For drn: who decides. By default, 1.")
    ] = None,
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy", metavar="NAME", help="For drn: the other seats'. By default, optimal."
        ),
    ] = None,
    tolerance: Tolerance = None,
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Write the game for Storm or Gambit, or its strategy as a table."""
    with _working():
        settings = _settings(game, players, changes, file) | {"tolerance": tolerance}
        path = oddsmith.export(game, kind, out=out, seat=seat, strategies=strategies, **settings)
    _print_json({"files": [path]}) if as_json else _terminal().written([path])


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The file will be NAME.py.")],
    as_json: AsJson = False,
) -> None:
    """Write a working game to start from."""
    path = oddsmith.new(name)
    _print_json({"files": [path]}) if as_json else print(
        f"Wrote {path}. Try: oddsmith check {path}"
    )


@app.command()
def check(
    game: Annotated[str, typer.Argument(metavar="FILE", help="A game file. It is run as code.")],
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Look for faults in a game of your own."""
    with _working():
        result = oddsmith.check(game, **_settings(game, players, changes, file))
    _print_json(result) if as_json else _terminal().checked(result)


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
    game: str | None, players: str | None, changes: list[str] | None, file: str | None
) -> dict[str, Any]:
    """Keywords for a twin. Names are checked here, so that none is taken for another argument."""
    from solver.description.parsing import assignments
    from solver.games import every, find

    pairs = [*(changes or []), *([f"players={players}"] if players is not None else [])]
    settings = (find(game) if game else every()[0]).settings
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

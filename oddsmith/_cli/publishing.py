"""The commands that write files."""

from typing import Annotated, Any

import typer

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    Formats,
    Full,
    GameName,
    Keywords,
    PageFormats,
    Paper,
    Text,
    Texts,
    Title,
    as_options,
    position,
    takes,
    with_settings,
)
from oddsmith._cli.output import print_json, terminal, working


@with_settings("overwrite", "method", "tolerance")
def chart(
    settings: Keywords,
    game: GameName,
    at: Annotated[
        Texts, takes("POSITION", "For a betting game: the common roll to chart, and any history.")
    ] = None,
    card: Annotated[
        bool,
        typer.Option("--card", help="One pocket card instead: a PDF, or with --format also html."),
    ] = False,
    rows: Annotated[Text, takes("NAME", "What the rows go by, such as total.")] = None,
    columns: Annotated[Text, takes("NAME", "What the columns go by.")] = None,
    title: Title = None,
    paper: Paper = None,
    out: Annotated[str, takes("PATH", "A folder, or a file name such as pig.pdf.")] = "out",
    formats: Formats = None,
    as_json: AsJson = False,
) -> None:
    """Write charts and tables of optimal play."""
    with working():
        settings |= {"card": card, "title": title, "paper": paper}
        axes = {"rows": rows, "columns": columns}
        settings |= as_options(**{name: one for name, one in axes.items() if one is not None})
        found = oddsmith.chart(game, position(at), out=out, formats=formats, **settings)
    charts = found.values()
    if as_json:
        keys: tuple[str, ...] = ("name", "title", "files", "cost", "accuracy", "notes", "method")
        keys += ("blunders", "blunder_size", "exploited") if card else ()
        listed = [{key: getattr(one, key) for key in keys} for one in charts]
        print_json({"charts": listed, "withheld": found.withheld, "method": found.method})
    else:
        costs = filter(None, (one.costs_in_words for one in charts))
        notes = dict.fromkeys(
            [*costs, *(note for one in charts for note in one.notes), *found.withheld]
        )
        terminal("frame").written((path for one in charts for path in one.files), notes)


@with_settings("overwrite", "method", "tolerance")
def report(
    settings: Keywords,
    names: Annotated[
        Texts,
        typer.Argument(
            metavar="GAME...", help="One gets a report, and several a site.", show_default=False
        ),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Write a site for all the games.")] = False,
    against: Annotated[
        Text, takes("FILE", "Compare with this game file, or these house rules.")
    ] = None,
    full: Full = False,
    out: Annotated[Text, takes("PATH", "A folder, or a file name. By default, out.")] = None,
    formats: PageFormats = None,
    title: Title = None,
    paper: Paper = None,
    measures: Annotated[
        Texts,
        takes(
            "NAME", "Only print this measure, such as length, or all. May be repeated.", "--measure"
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a balance report, or a site for several games."""
    if bool(names) == every:
        raise oddsmith.OddsmithError("name one or more games, or else give --all")
    is_site = not names or len(names) > 1
    if is_site and (against is not None or measures):
        raise oddsmith.OddsmithError("--against and --measure are for one game: name just that one")
    if names and measures:
        if any([against, full, out, formats, title, paper, settings.pop("overwrite").value]):
            raise oddsmith.OddsmithError("--measure only prints: leave it out to write a report")
        _print_measures(oddsmith.balance(names[0], **settings), measures, as_json)
        return
    settings |= {"out": "out" if out is None else out, "formats": formats}
    settings |= {"full": full, "title": title, "paper": paper}
    if names and not is_site:
        _write_report(names[0], against, settings, as_json)
        return
    with working():
        files = oddsmith.site(names, **settings)
    if as_json:
        print_json({"index": files[0], "files": files, "method": files.method})  # type: ignore[attr-defined]
    else:
        terminal("frame").written(files[:1])


def _write_report(game: str, against: str | None, settings: dict[str, Any], as_json: bool) -> None:
    with working():
        result = oddsmith.report(game, against=against, **settings)
    if as_json:
        keys = ("game", "rules", "verdict", "findings", "prescriptions", "notes", "files", "method")
        measures = {name: one.plain() for name, one in result.measures.items()}
        more = {"card_cost": result.card.cost, "measures": measures}
        print_json({key: getattr(result, key) for key in keys} | more)
    else:
        terminal("publications").report(result)


def _print_measures(balance: "oddsmith.Balance", asked: list[str], as_json: bool) -> None:
    from oddsmith.analysis.balance import measures_named

    names, found = measures_named(asked, balance.names), {}
    for name in names:
        with working():
            found[name] = balance.measure(name)
        if not as_json:
            first, last = len(found) == 1, len(found) == len(names)
            terminal("measures").measure(balance, name, found[name], first, last)
    if as_json:
        plain = {name: measure.plain() for name, measure in found.items()}
        about = {"game": balance.game, "rules": balance.rules, "method": balance.method}
        print_json(about | {"measures": plain})


@with_settings("overwrite", "tolerance")
def export(
    settings: Keywords,
    game: GameName,
    kind: Annotated[Text, takes("NAME", "csv, drn or efg. By default, csv.", "--format")] = None,
    out: Annotated[str, takes("PATH", "A folder, or a file name.")] = "out",
    seat: Annotated[Text, takes("N", "For drn: who decides. By default, 1.")] = None,
    strategies: Annotated[
        Texts, takes("NAME", "For drn: the other seats'. By default, optimal.", "--strategy")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the game for Storm or Gambit, or its strategy as a table."""
    with working():
        path = oddsmith.export(game, kind, out=out, seat=seat, strategies=strategies, **settings)
    print_json({"files": [path], "method": "exact"}) if as_json else terminal("frame").written(
        [path]
    )

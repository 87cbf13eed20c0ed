"""The commands that answer questions."""

import sys
from typing import Annotated, Any

import typer

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    At,
    GameName,
    Keywords,
    Overwrite,
    Strategies,
    Text,
    Texts,
    as_options,
    position,
    takes,
    with_settings,
)
from oddsmith._cli.output import print_json, terminal, working

Given = Annotated[Text, takes("EXPRESSION", "Count only the outcomes in which this holds.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show all digits, options and settings.")]
Plot = Annotated[Text, takes("PATH", "Plot a distribution there.", "--out", "--plot")]


def games(as_json: AsJson = False) -> None:
    """List the games."""
    infos = oddsmith.games()
    print_json({"games": infos}) if as_json else terminal().games(infos)


@with_settings()
def rules(
    settings: Keywords,
    game: GameName,
    template: Annotated[
        bool, typer.Option("--template", help="Give a commented house-rules file instead.")
    ] = False,
    out: Annotated[Text, takes("FILE", "Write that template to a new file.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Show a game's rules, settings and position notation."""
    from oddsmith.reports.output.destinations import write_new

    if out is not None and not template:
        raise oddsmith.OddsmithError("--out is for a house-rules file: add --template")
    book = oddsmith.rules(game, **settings)
    written = [] if out is None else [write_new(out, book.template, overwrite)]
    if as_json:
        print_json(vars(book) | {"files": written})
    elif written:
        terminal("frame").written(written)
    elif template:
        # TOML is UTF-8, whatever the terminal's encoding.
        sys.stdout.buffer.write(book.template.encode())
    else:
        terminal().rules(book)


@with_settings("method", "tolerance")
def solve(
    settings: Keywords, game: GameName, verbose: Verbose = False, as_json: AsJson = False
) -> None:
    """Find each seat's chance under best play."""
    with working():
        result = oddsmith.solve(found := _found(game), **settings)
    print_json(result) if as_json else terminal().solved(result, _manner(found, verbose))


@with_settings("method", "tolerance")
def advise(
    settings: Keywords,
    game: GameName,
    at: At = None,
    card: Annotated[
        bool, typer.Option("--card", help="Show what the pocket card says, too.")
    ] = False,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Show the best options at a position, and what each loses."""
    with working():
        result = oddsmith.advise(
            found := _found(game), position(at), **settings, **as_options(card=card)
        )
    print_json(result) if as_json else terminal().advice(result, _manner(found, verbose))


@with_settings("overwrite", "method", "tolerance")
def odds(
    settings: Keywords,
    game: GameName,
    question: Annotated[
        Text,
        typer.Argument(
            metavar="[QUESTION]",
            help='A name or an expression, as in "bust[1] >= 2". By default, the standard answers.',
        ),
    ] = None,
    at: At = None,
    given: Given = None,
    within: Annotated[
        Text, takes("SPAN", 'Look only so far: "3 turns", "2 rounds", "1 roll".')
    ] = None,
    until: Annotated[Text, takes("EVENT", "Look only as far as this event or action.")] = None,
    after: Annotated[
        Texts, takes("ACTION", "Make this move first. Repeat it to compare moves.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show what can be asked.")] = False,
    strategies: Strategies = None,
    out: Plot = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Give the chances at a position."""
    if listing:
        from oddsmith._arguments import analyst_of

        if question or out or strategies or given or within or until or after:
            raise oddsmith.OddsmithError("--list answers nothing: leave it out to ask a question")
        settings = {
            k: v for k, v in settings.items() if k not in ("overwrite", "method", "tolerance")
        }
        listed = {
            "questions": oddsmith.questions(game, position(at), **settings),
            "names": oddsmith.names(game, **settings),
            "strategies": analyst_of(game, settings.pop("rules"), settings).strategies_for_odds(),
        }
        print_json(listed) if as_json else terminal("odds").questions(**listed)
        return
    settings |= as_options(given=given, within=within, until=until, after=after)
    with working():
        result = oddsmith.odds(
            found := _found(game),
            question,
            position(at),
            strategies=strategies,
            out=out,
            **settings,
        )
    print_json(result) if as_json else terminal("odds").odds(result, _manner(found, verbose))


def dice(
    pool: Annotated[str, typer.Argument(metavar="DICE", help="As in 3d6, d20+2, 4d6kh3 or 2d6!.")],
    expression: Annotated[
        Text, typer.Argument(metavar="[EXPRESSION]", help="Over dice and total. By default, total.")
    ] = None,
    given: Given = None,
    out: Plot = None,
    overwrite: Overwrite = False,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Give the chances of plain dice, with no game."""
    result = oddsmith.dice(pool, expression, given=given, out=out, overwrite=overwrite)
    print_json(result) if as_json else terminal("odds").odds(
        result, terminal("frame").Manner(verbose)
    )


@with_settings("method", "tolerance")
def simulate(
    settings: Keywords,
    game: GameName,
    at: At = None,
    strategies: Strategies = None,
    count: Annotated[
        Text, takes("N", "By default 100000, or 5000 in a large game.", "--games")
    ] = None,
    seed: Annotated[str, takes("N", "The same seed plays the same games.")] = "0",
    as_json: AsJson = False,
) -> None:
    """Play many games, as a cross-check."""
    with working():
        result = oddsmith.simulate(
            game, position(at), strategies=strategies, games=count, seed=seed, **settings
        )
    print_json(result) if as_json else terminal("measures").simulated(result)


def cache(
    action: Annotated[Text, typer.Argument(metavar="[list|clear]")] = None,
    game: Annotated[Text, typer.Argument(metavar="[GAME]", help="Only this game.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="The same as 'clear'.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the stored solutions, or clear them."""
    from oddsmith.solver.runtime.files import store_folder
    from oddsmith.solver.runtime.parsing import tidy, word

    if game is None and tidy(action) not in ("list", "clear"):
        action, game = None, action
    if clear and tidy(action) == "list":
        raise oddsmith.OddsmithError("'list' and --clear say two things: keep one")
    clear |= word("the action", action or "list", ["list", "clear"]) == "clear"
    entries = oddsmith.cache(game, clear=clear)
    if as_json:
        print_json({"folder": store_folder(), "solutions": entries, "cleared": clear})
    else:
        terminal().cache(store_folder(), entries, clear)


def _found(game: str) -> Any:
    from oddsmith.solver.games import find

    return find(game)


def _manner(game: Any, is_verbose: bool) -> Any:
    return terminal("frame").Manner.of(game, is_verbose)

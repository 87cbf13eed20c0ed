"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli import asking, coaching, comparing, making, publishing, serving, varying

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


for command in (
    *(asking.games, asking.rules, asking.solve, asking.advise, asking.odds, asking.dice),
    *(
        asking.simulate,
        publishing.chart,
        publishing.report,
        comparing.compare,
        comparing.matchups,
        varying.sweep,
        varying.tune,
        publishing.export,
    ),
    *(coaching.play, coaching.review, serving.serve, making.new, making.check, asking.cache),
):
    app.command()(command)

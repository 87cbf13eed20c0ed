"""Lines and tables on standard output."""

from collections.abc import Container, Iterable, Sequence

from rich.console import Console
from rich.table import Table

_FEW_NUMBERS = 5


def print_notes(notes: Iterable[str]) -> None:
    """Print each note on a line of its own."""
    for note in notes:
        print_line(f"Note: {note}")


def terminal() -> Console:
    """Return a console on standard output that takes no text for markup."""
    return Console(markup=False, highlight=False, emoji=False)


def print_line(text: str) -> None:
    """Print a line without breaking it."""
    terminal().print(text, soft_wrap=True)


def print_table(
    header: list[str],
    rows: Iterable[Sequence[str]],
    numbers: Container[int] = (),
    is_first: bool = True,
) -> None:
    """Print a table, with its columns of `numbers` flush right."""
    table, rows = Table(box=None, padding=(0, 1), header_style="dim"), [*rows]
    for place, title in enumerate(header):
        justify = "right" if place in numbers else "left"
        table.add_column(title, justify=justify, no_wrap=place == 0, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*row)
    console = terminal()
    if is_first:
        console.print()
    # A number that is broken across lines reads as two, so such a table may be too wide instead.
    figures = (row[place] for row in rows for place in range(len(row)) if place in numbers)
    least = len(header) * (2 + max(map(len, figures), default=0))
    if (
        sum(place in numbers for place in range(len(header))) > _FEW_NUMBERS
        and least > console.width
    ):
        table.width = least
    console.print(table, crop=False)
    console.print()

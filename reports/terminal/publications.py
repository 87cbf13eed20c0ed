"""Reports, comparisons and match-ups as text for the terminal."""

from oddsmith.reports.balance.comparison import Comparison
from oddsmith.reports.balance.matchups import Matchups
from oddsmith.reports.balance.publication import Publication
from oddsmith.reports.balance.report import Report
from oddsmith.reports.terminal.console import print_line, print_notes, print_table
from oddsmith.reports.terminal.frame import written


def report(result: Report) -> None:
    """Print a report's verdict and findings, and where it was written."""
    print_line(result.verdict)
    _findings(result)
    if result.card.table.size:
        print_line(f"The pocket card: {result.card.costs_in_words}")
    _ending(result)


def comparison(result: Comparison) -> None:
    """Print what changed between two versions."""
    print_line(f"From {result.before} to {result.after}:")
    _findings(result)
    print_line(f"Accuracy of a change: {result.accuracy}.")
    _ending(result)


def matchups(result: Matchups) -> None:
    """Print each pick against each, the best first."""
    _findings(result)
    print_line("\nWhat each row gets against each column, averaged over who starts:")
    header, rows = result.in_rows()
    print_table(header, rows, numbers=range(1, len(header)))
    print_line(f"Accuracy: {result.accuracy}.")
    _ending(result)


def _findings(result: Publication) -> None:
    for finding in result.findings:
        print_line(f"- {finding}")


def _ending(result: Publication) -> None:
    print_notes(result.notes)
    print_line("")
    pictures = (".png",) if any(path.suffix == ".md" for path in result.files) else ()
    written([path for path in result.files if path.suffix not in (".csv", *pictures)])
    if result.tables:
        print_line("The tables are beside it as CSV.")

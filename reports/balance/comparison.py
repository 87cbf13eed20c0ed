"""The page that compares two versions of a game."""

from collections.abc import Sequence

from oddsmith.analysis.assessment.findings.comparison import Compared
from oddsmith.reports.balance import changes
from oddsmith.reports.balance.publication import Enclosures, Order, Publication
from oddsmith.reports.document import Heading, Paragraph
from oddsmith.solver.play.planner.plan import method_notes


class Comparison(Publication):
    """The result of `compare`."""

    def __init__(
        self, compared: Compared, title: str, order: Order, arguments: Sequence[str]
    ) -> None:
        """The `arguments` are those with which a command would make it again."""
        self._order, self._arguments, enclosures = order, arguments, Enclosures()
        self.before, self.after = compared.names
        self.figures = compared.figures
        """By name, each has its value `before` and `after`, and its `change` and `error`."""
        self.table, self.accuracy, self.method = compared.table, compared.accuracy, compared.method
        found = changes.findings(compared)
        self.verdict, self.findings = found[0][0], tuple(" ".join(one) for one in found)
        self.notes, self._caveats = (*method_notes(self.method), *compared.notes), compared.notes
        self.title = order.title or title
        self._subtitle = f"What changes from {self.before} to {self.after}"
        self._blocks = [
            *(Paragraph(note, "notice") for note in self.notes),
            Heading("What changed"),
            *changes.blocks(compared, enclosures, ""),
        ]
        self.tables = enclosures.tables

    def __repr__(self) -> str:
        return f"<Comparison of {self.before} and {self.after}: {self.verdict}>"

    def _command(self) -> list[str]:
        return ["compare", *self._arguments]

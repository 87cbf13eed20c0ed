"""The balance report."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.findings import Assessment
from oddsmith.reports.balance.compose import Composition, notices
from oddsmith.reports.balance.publication import Order, Publication
from oddsmith.reports.charts.card import PocketCard
from oddsmith.solver.language.game_files import in_a_command
from oddsmith.solver.language.rules.settings import as_options


class Report(Publication):
    """The result of `report`."""

    def __init__(self, assessment: Assessment, order: Order) -> None:
        self.card = PocketCard(assessment.card, paper=order.paper)
        """This is the pocket card whose cost the report gives."""
        self._assessment, self._order = assessment, order
        composed = Composition(assessment)
        self.game, self.rules = assessment.book.game, dict(assessment.settings)
        self.method, self.title = assessment.method, order.title or assessment.book.title
        self.verdict = composed.verdict
        self.prescriptions = tuple(one.plain() for one in assessment.prescriptions)
        """For each fault: the change that was found, and the figures before and after."""
        self.findings = tuple(" ".join(finding).strip() for finding in composed.findings)
        self.measures, self.tables = assessment.measures, composed.enclosures.tables
        self.notes = tuple(notices(assessment))
        self._blocks, self._caveats = composed.blocks, assessment.book.notes
        about = [
            "Balance report",
            order.title and assessment.book.title,
            "solo" if self.rules["players"] == 1 else f"{self.rules['players']} players",
            assessment.changed.keys() - {"players"} and "with changed settings",
        ]
        self._subtitle = " · ".join(str(part) for part in about if part)

    def __repr__(self) -> str:
        return f"<Report on {self.game}: {self.findings[0]}>"

    def _command(self) -> list[str]:
        against = self._assessment.against
        options = ["--against", against.names[1]] if against else []
        return ["report", in_a_command(self.game), *as_options(self._assessment.changed), *options]

    def _other_files(self, stem: str) -> Iterator[tuple[str, bytes]]:
        if self._assessment.card.sections:
            yield f"{stem}-card.html", self.card.web_page({})
            yield f"{stem}-card.pdf", self.card.pdf()

"""One game's pages of the site. A job and its outcome are plain data, for a worker process."""

from collections.abc import Iterator
from pathlib import Path

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.analysis.assessment.findings import Assessment, assessment
from oddsmith.analysis.assessment.jobs.parcels import unpacked
from oddsmith.analysis.assessment.jobs.workers import Job, Outcome, outcome_of
from oddsmith.reports.balance.publication import Order
from oddsmith.reports.balance.report import Report
from oddsmith.reports.output.destinations import draft
from oddsmith.reports.site import explorer, index


def build(job: Job) -> Outcome:
    """Make one game's pages, and return the `files` that were drafted and its `summary` for the
    index.
    """
    return outcome_of(_drafted, job)


def _drafted(job: Job) -> Outcome:
    game, order = unpacked(job["game"]), Order(**job["order"])
    analyst = analyst_for(game, game.settings.read(job["settings"]), order.tolerance, order.method)
    if isinstance(analyst, DiceAnalyst):
        # This stores it now, from graphs that the report shares at first and then lets go of.
        analyst.explorer()
    found = assessment(analyst, order.full)
    report, folder = Report(found, order), index.folder_of(game)
    pages = _pages(analyst, found, report, order, job["formats"])
    files = draft(Path(job["drafts"]), ((f"{folder}/{name}", page) for name, page in pages))
    names = [Path(name).name for name in files]
    return {"files": files, "summary": index.summary(found, report, names)}


def _pages(
    analyst: Analyst, found: Assessment, report: Report, order: Order, formats: list[str]
) -> Iterator[tuple[str, bytes]]:
    card, (tables, accuracy) = report.card, analyst.explorer()
    links = {"All games": f"../{index.NAME}", **index.PAGES}
    if not tables:
        del links["Explorer"]
    yield from report.contents(
        "report", list(dict.fromkeys(["html", *formats])), links | {"Report": ""}
    )
    yield "card.pdf", card.pdf()
    yield "card.html", card.web_page(links | {"Card": ""})
    if tables:
        yield from explorer.files(found.book, tables, accuracy, links | {"Explorer": ""})

"""Results as HTML, for a notebook."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.sweeps import Sweep
from oddsmith.analysis.assessment.tuning import Tuned
from oddsmith.analysis.coach.review import Review
from oddsmith.analysis.questions.advice import Advice
from oddsmith.analysis.questions.simulation import Simulated
from oddsmith.analysis.results.answers import Odds
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.results.values import Solved
from oddsmith.reports.balance.publication import Publication
from oddsmith.reports.balance.report import Report
from oddsmith.reports.balance.tables import readable
from oddsmith.reports.document import Items, Paragraph, Span, Table, html
from oddsmith.reports.output.numbers import figure, with_interval
from oddsmith.reports.terminal import answers, coach, frame, odds, tuning
from oddsmith.solver.language.rules.settings import spelled

Result = Solved | Advice | Odds | Simulated | Sweep | Tuned | Review | Measure | Publication
_LONGEST_TABLE, _IN_FULL = 40, frame.Manner(is_verbose=True)


def as_html(result: Result) -> str:
    """Return a result as a piece of HTML."""
    blocks: list[Paragraph | Items | Table] = []
    if isinstance(result, Solved | Advice | Odds | Simulated | Sweep | Tuned | Review | Report):
        at = getattr(result, "position", "")
        settings = f" {spelled(result.rules)}" + (f" at {at}" if at else "")
        blocks.append(Paragraph([Span(result.game, "strong"), settings]))
    if isinstance(result, Advice | Odds):
        blocks += map(Paragraph, filter(None, [frame.assumptions(result), result.about]))
    blocks += _body(result)
    if accuracy := getattr(result, "accuracy", None):
        blocks.append(Paragraph(f"Accuracy: {accuracy}."))
    blocks += map(Paragraph, result.notes)
    return html.rendered("notebook.html", blocks=blocks)


def _body(result: Result) -> Iterator[Paragraph | Items | Table]:
    match result:
        case Solved() | Simulated():
            rows = [
                [str(seat), with_interval(value, result.unit, result.accuracy)]
                for seat, value in enumerate(result.values, 1)
            ]
            yield Table(["seat", result.unit], rows)
        case Advice():
            yield Paragraph([Span(answers.verdict(result, _IN_FULL), "strong")])
            yield Table(*answers.option_rows(result, _IN_FULL))
            if result.cases:
                yield Table(*answers.case_rows(result, _IN_FULL))
        case Odds():
            yield from map(Paragraph, odds.premises(result))
            yield from (Table(header, rows) for header, rows, _ in odds.tables(result, False))
        case Measure():
            yield Paragraph([Span(result.question, "strong")])
            figures = result.figures.items()
            rows = [[name, figure(one, result.accuracy), one.meaning] for name, one in figures]
            yield Table(["figure", "", ""], rows)
            if 0 < len(result.table) <= _LONGEST_TABLE:
                yield readable(result.table, result.units, result.accuracy, finely=True)
        case Sweep() if result.accuracy:
            yield readable(result.brief, result.units, result.accuracy, finely=True)
        case Tuned():
            yield Paragraph([Span(tuning.verdict(result), "strong")])
            yield from map(Paragraph, result.hardly_matter.values())
            yield Table(*tuning.trial_rows(result))
        case Review():
            yield Paragraph([Span(coach.verdict(result), "strong")])
            yield from (Table(*table) for table in coach.review_tables(result))
        case Publication():
            yield Paragraph([Span(result.verdict, "strong")])
            yield Items(result.findings, "numbered")

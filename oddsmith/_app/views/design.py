"""The designer's desk: a game's main figures beside those of its last version, and its pages."""

import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import oddsmith
from oddsmith._app.views.tasks import Task, analyst_of
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.balance.vitals import LENGTH
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings
from oddsmith.reports.document import Span, Table
from oddsmith.reports.document.html import rendered
from oddsmith.reports.output.numbers import accuracy_of, number, size_of
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.language.rules.settings import as_told, spelled
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.user_files import read_source

Version = dict[str, Any]
"""This holds the verdict on one version of a game and its figures, in a form fit for JSON."""
_LINES_AROUND = 3
_GAPS = {"spread": "The gap between the seats", "skill": "What playing at random costs"}
_TOO_LARGE = "This game is too large to go through at each save, so only its fairness is here."


def view(task: Task) -> dict[str, Any]:
    """Measure a game, and set it beside the last version that had other rules or settings."""
    version = _measured(analyst_of(task.found, task.settings))
    last, earlier = task.memory or (None, None)
    before = earlier if last and last["key"] == version["key"] else last
    page = rendered(
        "app-design.html",
        **_around(task),
        controls=task.controls(),
        version=version,
        before=before,
        table=_side_by_side(version, before),
    )
    return {"html": page, "address": urlencode(task.in_the_address()), "memory": [version, before]}


def failed(task: Task, problem: str) -> dict[str, Any]:
    """Show a fault with the lines of the file around it, and the last version that had none."""
    try:
        controls = task.controls()
    except OddsmithError:
        controls = []
    last = task.memory and task.memory[0]
    values = _around(task) | {"problem": problem, "lines": _lines_at(task.game, problem)}
    table = last and _side_by_side(last, None, "last version that worked")
    # Settings stay in the address while the file cannot be read.
    kept = {
        name: task.text(name) for name in task.fields if name.startswith("set.") and not controls
    }
    own = {"controls": controls, "version": None, "before": last, "table": table, "kept": kept}
    return {"html": rendered("app-design.html", **values | own)}


def pages(task: Task) -> dict[str, Any]:
    """Write the report or the pocket card, and show the links to it."""
    folder, is_card = Path(task.folder, secrets.token_hex(6)), task.text("page") == "card"
    # In capitals, no setting can be taken for an option.
    own: dict[str, Any] = {name.upper(): value for name, value in task.settings.items()}
    if is_card:
        oddsmith.chart(task.found, card=True, out=folder, formats=["html", "pdf"], **own)
    else:
        oddsmith.report(task.found, out=folder, **own)
    endings = {"-card.html": "Open the card", "-card.pdf": "The card as a PDF, to print"}
    links = {
        words: f"{task.root}pages/{folder.name}/{quote(path.name)}"
        for ending, words in (endings if is_card else {"-report.html": "Open the report"}).items()
        for path in folder.glob(f"*{ending}")
    }
    return {"html": rendered("app-pages.html", links=links)}


def _around(task: Task) -> dict[str, Any]:
    return {
        "file": Path(task.game).name * is_file_name(task.game),
        "problem": "",
        "lines": [],
        "kept": {},
    }


def _measured(analyst: Analyst) -> Version:
    is_whole = analyst.can_compare() and not analyst.is_slow()
    measure = (analyst.vitals() if is_whole else analyst.seat_values()).worded()
    verdict, numbers = map(measure.accuracy.worded, readings.favoured(measure))
    if LENGTH in measure:
        numbers += f" A {measure.span} takes {readings.said(measure, LENGTH)} on average."
    game = analyst.game
    return {
        "key": f"{game.code.digest} {spelled(analyst.settings)}",
        "settings": as_told(spelled(game.settings.changed(analyst.settings))),
        "verdict": verdict,
        "numbers": numbers.strip(),
        "figures": dict(_figure(measure, name) for name in measure),
        "small": [f"Accuracy: {measure.accuracy}.", *analyst.notes, *[_TOO_LARGE] * (not is_whole)],
    }


def _figure(measure: Measure, name: str) -> tuple[str, str]:
    """Return a figure's label, which has its unit, and its value."""
    one, unit = measure.figures[name], measure.figures[name].unit
    accuracy, label = accuracy_of(one, measure.accuracy), _GAPS.get(name, one.meaning)
    if re.fullmatch(r"(seat|team)-\d+", name):
        label = f"what {name.replace('-', ' ')} gets"
    if name in _GAPS and is_share(unit):
        return f"{label}, in percentage points", size_of(one.value, unit, accuracy)
    label += "" if is_share(unit) or unit in label else f", in {unit}"
    return capital(label), number(one.value, unit, accuracy)


def _side_by_side(version: Version, before: Version | None, title: str = "now") -> Table:
    now, old = version["figures"], before["figures"] if before else {}
    rows = []
    for label in dict.fromkeys([*now, *old]):
        own = Span(
            now.get(label, ""), "strong" if before and now.get(label) != old.get(label) else ""
        )
        rows.append([label, [own], *([old.get(label, "")] if before else [])])
    return Table(["", title, *["before"] * bool(before)], rows, [1, 2])


def _lines_at(file: str, problem: str) -> list[tuple[int, str, bool]]:
    """Return the lines around the one that a problem names, each with whether it is that one."""
    found = re.search(rf"{re.escape(Path(file).name)}, line (\d+)", problem)
    if not (found and is_file_name(file) and Path(file).expanduser().is_file()):
        return []
    lines, faulty = read_source(Path(file).expanduser()).splitlines(), int(found[1])
    return [
        (place, line, place == faulty)
        for place, line in enumerate(lines, 1)
        if abs(place - faulty) <= _LINES_AROUND
    ]

"""The balance report, in each of its formats."""

import csv
import html
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

import oddsmith
from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.balance.catalogue import MEASURES
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.document import Table, pdf
from oddsmith.reports.output.destinations import Destination, write_all
from tests.conftest import ROOT
from tests.support.helpers import shown_in

SMALL = ["pig", "--set", "target=12"]
HOSTILE = "=1+1 <script>alert(1)</script> $x^$ <b>&amp; *a* [b](c)"


def letters(text):
    return re.sub(r"[\W_]", "", text)


def files_in(folder):
    return {path.name: path.read_bytes() for path in shown_in(Path(folder))}


def test_the_formats_say_the_same_and_their_command_makes_the_same_bytes(cli, tmp_path):
    status, out, _ = cli(
        "report", *SMALL, "--out", tmp_path / "a", "--format", "html,pdf,md", "--json"
    )
    page = (tmp_path / "a/pig-report.html").read_text()
    texts = [
        html.unescape(re.sub("<[^>]*>", "", page)),
        "".join(one.extract_text() for one in PdfReader(tmp_path / "a/pig-report.pdf").pages),
        (tmp_path / "a/pig-report.md").read_text(),
    ]
    headings = [html.unescape(one) for one in re.findall("<h2[^>]*>(.*?)</h2>", page)]
    assert status == 0 and len(headings) > 10 and headings[0] == "Findings"
    for words in [*json.loads(out)["findings"], *headings, "Todd Neller", oddsmith.__version__]:
        assert all(letters(words) in letters(text) for text in texts), words
    assert not re.search(r'src(set)?="(?!data:)', page)
    beside = {*files_in(tmp_path / "a")}
    linked = {*re.findall(r'href="(?!data:|#)(.*?)"', page)}
    assert linked == {name for name in beside if name.endswith((".csv", "card.html"))}

    for text in texts:
        command = re.findall("oddsmith (report .*)", text)[-1]
        assert cli(*shlex.split(command), "--out", tmp_path / "b")[0] == 0
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {"target": 2}),
        ("pig", {"target": 12, "players": 1}),
        pytest.param("halloween", {"rounds": 1, "target": 3, "players": 3}, marks=pytest.mark.slow),
        ("halloween", {"rounds": 1, "pay": (0, 0, 0), "under": 0, "over": 0}),
        ("skulduggery", {"target": 2, "spirit": 5, "players": 1}),
        ("saebel", {"tokens": 1, "ring": "none", "championship": True}),
        ("seven-skulls", {"coins": 1, "sides": 2}),
        ("seven-skulls", {"coins": 2, "sides": 2, "goal": "match"}),
    ],
    ids=str,
)
@pytest.mark.usefixtures("brief_fits")
def test_the_first_finding_follows_the_numbers(game, settings, tmp_path):
    report = oddsmith.report(game, **settings)
    judged = {"goal": "match"} if game == "seven-skulls" else {}
    values, first = oddsmith.solve(game, **settings | judged).values, report.findings[0]
    spread = max(values) - min(values)
    if len(values) == 1:
        assert f"{values[0]:.1%}" in first or f"{values[0]:.2f}" in first
    elif "championship" in settings:
        assert any("one match" in note for note in report.measures["fairness"].notes)
    elif spread < 1e-3:
        assert first.startswith("No seat is favoured")
    else:
        assert re.search(rf"(favours|edge for) seat {values.index(max(values)) + 1}\.", first)
        assert f"is {verdicts.FAIRNESS['share of the win'](spread)}," in first
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(report.findings))


def test_a_verdict_changes_at_its_stated_limit():
    scale = verdicts.FAIRNESS["share of the win"]
    assert [scale(gap) for gap in (0.0199, 0.02, 0.1)] == ["fair", "slightly uneven", "very uneven"]


@pytest.mark.usefixtures("brief_fits")
@pytest.mark.slow
def test_a_dead_option_is_named():
    report = oddsmith.report("halloween", rounds=1, target=4, pay=(9, 0, 0))
    assert any("dead" in line and "three dice" in line for line in report.findings)


def test_against_says_what_the_change_did(tmp_path):
    (tmp_path / "house.toml").write_text("target = 20\n")
    report = oddsmith.report("pig", target=12, against=tmp_path / "house.toml")
    before, after = (oddsmith.solve("pig", target=n).values[0] for n in (12, 20))
    assert after < before and report.findings[0].startswith("With house.toml the game is fairer.")
    assert f"from {before:.1%} to {after:.1%}" in report.findings[0]
    row = report.tables["against-comparison"].set_index("figure").loc["seat-1"]
    assert row["change"] == pytest.approx(after - before, abs=1e-8)


def test_a_users_text_stays_text(cli, tmp_path):
    rules = tmp_path / "=SUM(A1) $a_$ <i>.toml"
    rules.write_text("target = 20\n")
    options = "--title", HOSTILE, "--against", rules, "--format", "html,pdf,md"
    assert cli("report", *SMALL, *options, "--out", tmp_path)[0] == 0
    page = (tmp_path / "pig-report.html").read_text()
    assert (
        f"<h1>{html.escape(HOSTILE)}</h1>" in page and "<script" not in page and "<i>" not in page
    )
    text = " ".join(PdfReader(tmp_path / "pig-report.pdf").pages[0].extract_text().split())
    assert HOSTILE in text and rules.name in text
    assert r"\<script" in (tmp_path / "pig-report.md").read_text().splitlines()[0]
    with (tmp_path / "pig-report-against-comparison.csv").open() as table:
        assert {row["against"] for row in csv.DictReader(table)} == {f"'{rules.name}"}


def test_a_failed_run_leaves_the_earlier_output_whole(tmp_path):
    (tmp_path / "first").write_text("old")
    (tmp_path / "mine").write_text("the user's")

    def failing():
        yield "first", b"new"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_all(Destination(tmp_path, (), None, overwrite=True), failing())
    (tmp_path / "last").mkdir()
    with pytest.raises(oddsmith.OddsmithError, match="cannot write"):
        write_all(
            Destination(tmp_path, (), None, overwrite=True),
            [("first", b"new"), ("second", b"new"), ("last", b"new")],
        )
    (tmp_path / "last").rmdir()
    assert files_in(tmp_path) == {"first": b"old", "mine": b"the user's"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("report", "--all"),
        ("report pig --all", "--all"),
        ("report pig halloween --against house.toml", "one game"),
        ("report pig --against missing.toml", "missing.toml"),
        ("report pig --format png", "html"),
        ("report pig --paper a3", "letter"),
        ("report pig --measure length --full", "only prints"),
        ("report --all --out site.html", "folder"),
        ("report --all --set rounds=2", "skulduggery"),
        ("chart pig --title Mine", "--card"),
    ],
)
def test_bad_input(cli, arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, error = cli(*arguments.split())
    assert (status, out, error.count("\n")) == (2, "", 1) and words in error


def test_results_show_in_a_notebook():
    small = {"game": "pig", "target": 12}
    advice = oddsmith.advise(at="total=5", **small)
    for result, words in [
        (oddsmith.solve(**small), f"{oddsmith.solve(**small).values[0]:.5%}"[:-2]),
        (advice, f"{advice.options[0].action.capitalize()}: you win"),
        (oddsmith.odds(question="bust-roll", **small), "1/6"),
        (oddsmith.balance(**small).skill(), "hold-at-20"),
        (oddsmith.simulate(games=100, **small), "simulated"),
        (oddsmith.report(**small), "favours seat 1"),
    ]:
        assert words in result._repr_html_()
    assert oddsmith.chart(**small)["hold"]._repr_png_().startswith(b"\x89PNG")


def test_charts_and_plots_accept_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert oddsmith.chart("pig", target=12)["hold"].figure(left) is figure
    assert oddsmith.plot(oddsmith.balance("pig", target=12).length(), right) is figure
    assert "When to hold" in [text.get_text() for text in left.texts] and right.patches


def test_the_example_script_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples/tour.py"))
    assert (tmp_path / "tour.png").stat().st_size > 10_000


def test_a_pdf_takes_a_table_with_an_empty_column():
    pdf._register_fonts()
    assert pdf._table(Table(["Seat", ""], [["1", ""]], [1]), 400).wrap(400, 700)[1] < 100


def test_a_new_measure_needs_only_its_place_in_the_catalogue(monkeypatch, empty_store, tmp_path):
    def busts(evaluation):
        mean = evaluation.average(lambda mdp: evaluation.chain(mdp).count(1))
        figures = {"busts": answer(mean, "turns that are wiped out, on average", "turns")}
        return Measure("How often does it go wrong?", figures, {}, evaluation.accuracy())

    monkeypatch.setitem(MEASURES, "busts", busts)
    report = oddsmith.report("pig", players=1, target=10, out=tmp_path, formats="md")
    count = oddsmith.odds("pig", "bust", players=1, target=10).answers["bust-game-count"].value
    assert report.measures["busts"]["busts"] == pytest.approx(count, abs=1e-9)
    assert "Turns that are wiped out, on average: 0." in report.files[0].read_text()

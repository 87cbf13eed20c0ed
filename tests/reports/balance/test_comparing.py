"""Two versions of a game, and each character against each."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.assessment.sweeps import matchups, running
from tests.support.helpers import forbid_solving

JOUST = """
from oddsmith import Die, Rules, per_seat, setting

KNIGHTS = {"steady": Die([2, 3]), "wild": Die([0, 0, 4, 6]), "<tired>": Die([1, 2])}


class Joust(Rules):
    first = setting("steady", "the knight who starts", words=tuple(KNIGHTS))
    second = setting("wild", "the other knight", words=tuple(KNIGHTS))
    target = setting(5, "points to win", low=1)
    banner = setting(0, "of the tent", low=0, high=1)
    score = per_seat()

    def turn(self, me):
        die = KNIGHTS[self.second if me else self.first]
        points = self.roll(die)
        self.score[me] += self.roll(die) if self.choose("keep", "again") == "again" else points

    def over(self):
        return max(self.score) >= self.target
"""
KNIGHTS = ["steady", "wild", "<tired>"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        running, "run_locally", lambda work, jobs, *_: ((n, work(job)) for n, job in jobs.items())
    )
    Path("joust.py").write_text(JOUST)
    Path("v2").mkdir()
    Path("v2/joust.py").write_text(JOUST.replace("setting(5,", "setting(7,"))
    Path("short.toml").write_text('game = "pig"\ntarget = 45\n')
    Path("long.toml").write_text("target = 55\n")


def as_json(cli, command):
    status, out, error = cli(*shlex.split(command), "--json")
    assert status == 0, error
    return json.loads(out)


@pytest.mark.parametrize(
    "versions",
    [
        "short.toml long.toml",
        "pig long.toml --set target=45",
        "short.toml pig --set target=55",
    ],
)
def test_house_rules_are_compared_by_the_measures_names(cli, versions):
    found = as_json(cli, f"compare {versions}")
    before, after = (oddsmith.balance("pig", target=n) for n in (45, 55))
    for measure, name in (
        ("fairness", "spread"),
        ("length", "turns-mean"),
        ("choices", "use-holding"),
    ):
        figure = found["figures"][name]
        assert figure["before"] == pytest.approx(before.measure(measure)[name])
        assert figure["after"] == pytest.approx(after.measure(measure)[name])
        assert figure["beyond_error"] and figure["error"] < 1e-6
    openings = [
        "With",
        "It is longer",
        "Skill counts for more",
        "It is more tense",
        "Holding",
        "Rolling",
    ]
    assert all(map(str.startswith, found["findings"], openings)) and len(found["findings"]) == 6
    assert "play to 55 points, not 45" in Path(found["files"][0]).read_text()


def test_two_files_of_one_name_are_told_apart_and_the_page_makes_itself_again(cli):
    found = as_json(cli, "compare joust.py v2/joust.py --format md")
    assert (found["before"], found["after"]) == ("joust.py", "v2/joust.py")
    assert found["figures"]["seat-1"]["after"] == pytest.approx(
        oddsmith.solve("v2/joust.py").values[0]
    )
    page = Path(found["files"][0]).read_text()
    again = as_json(cli, page.rpartition("    oddsmith ")[2] + " --out again")
    assert Path(again["files"][0]).read_text() == page


def test_a_change_that_changes_nothing_is_within_the_error():
    Path("banner.toml").write_text("banner = 1\n")
    found = oddsmith.compare("joust.py", "banner.toml")
    assert all("within the error." in line for line in found.findings)
    assert not any(one.beyond_error for one in found.figures.values())
    assert "same game" in oddsmith.compare("joust.py", "joust.py").verdict


def test_a_report_can_be_set_against_a_game_file():
    report = oddsmith.report("joust.py", against="v2/joust.py")
    after = oddsmith.solve("v2/joust.py").values[0]
    assert (
        report.findings[0].startswith("With v2/joust.py") and f"{after:.1%}" in report.findings[0]
    )


@pytest.mark.parametrize("between", ["first,second", "Second, first"])
def test_match_ups_are_averaged_over_who_starts(cli, between):
    found = as_json(cli, f"matchups joust.py --between '{between}'")
    for one in KNIGHTS:
        for other in KNIGHTS:
            starting = oddsmith.solve("joust.py", first=one, second=other).values[0]
            replying = oddsmith.solve("joust.py", first=other, second=one).values[1]
            assert found["shares"][one][other] == pytest.approx((starting + replying) / 2)
    assert [*found["ranking"]][-1] == "<tired>" and "<tired>" in found["never_worth_picking"]
    page, *others = map(Path, found["files"])
    assert "&lt;tired&gt;" in page.read_text() and "<tired>" not in page.read_text()
    assert sorted(path.suffix for path in others) == [".csv", ".csv", ".png"]


def test_a_pick_is_worth_making_if_it_answers_anything():
    def never(leads):
        shares = 0.5 + np.array(leads) - np.transpose(leads)
        return matchups._better_picks(shares, 1e-9)

    assert never([[0, 0.3, 0], [0, 0, 0.01], [0.02, 0, 0]]) == [[], [], []]
    assert never([[0, 0, 0.1], [0, 0, 0.1], [0, 0, 0]]) == [[], [], [0]]
    # The fourth is never the worst reply, but loses a little to each of a circle of three.
    circle = [[0, 0.3, 0, 0.01], [0, 0, 0.3, 0.01], [0.3, 0, 0, 0.01], [0, 0, 0, 0]]
    assert never(circle) == [[], [], [], [0, 1, 2]]


def test_a_sweep_does_not_call_a_weak_pick_in_the_strong_seat_fair():
    found = oddsmith.sweep("joust.py", {"first": KNIGHTS, "second": KNIGHTS})
    spreads = found.table.set_index(["first", "second"])["spread"]
    worse = {pair: max(spread, spreads[pair[::-1]]) for pair, spread in spreads.items()}
    assert worse[tuple(found.fairest.values())] == min(worse.values()) > spreads.min()


def test_tune_can_want_even_match_ups_and_says_what_hardly_matters():
    found = oddsmith.tune("joust.py", {"target": [2, 5], "banner": [0, 1]}, between="first,second")
    lopsided = {
        n: oddsmith.matchups("joust.py", "first,second", target=n).figures["lopsided"]
        for n in (2, 5)
    }
    assert found.best.rules["target"] == min(lopsided, key=lopsided.get)
    assert found.best.measures["lopsided"] == pytest.approx(min(lopsided.values()))
    assert [*found.hardly_matter] == ["banner"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("compare pig seven-skulls", "share no measure"),
        ("report pig --against seven-skulls", "share no measure"),
        ("compare long.toml long.toml", "--game"),
        ("compare pig missing.toml", "missing.toml"),
        ("compare pig missing.py", "missing.py"),
        ("compare pig pog", "did you mean"),
        ("compare halloween short.toml", "these rules are for"),
        ("compare pig long.toml --set rounds=2", "unknown setting"),
        ("compare pig target=20", "TOML"),
        ("tune joust.py --vary target=4,5 --minimize lopsided", "--between"),
        ("matchups joust.py", "--between first,second"),
        ("matchups joust.py --between first", "two different"),
        ("matchups joust.py --between first,first", "two different"),
        ("matchups joust.py --between first,secnd", "did you mean 'second'"),
        ("matchups joust.py --between first,target", "to pick from"),
        ("matchups joust.py --between first,banner", "same picks"),
        ("matchups joust.py --between first,second --set first=wild", "do not set"),
        ("matchups halloween --players 3 --between over,under", "two sides"),
        ("tune joust.py --between first,second --vary first=wild,steady", "do not set or vary"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, monkeypatch, empty_store, command, words):
    forbid_solving(monkeypatch)
    status, out, error = cli(*command.split())
    assert (status, out, error.count("\n")) == (2, "", 1) and words in error


def test_a_report_on_two_characters_says_so():
    report = oddsmith.report("joust.py")
    turned = oddsmith.solve("joust.py", first="wild", second="steady").values[0]
    assert "with steady against wild" in report.verdict.lower()
    assert f"swapped, seat 1 gets {turned:.1%}" in report.findings[2]
    assert not any("first=" in one for one in report.tables["sensitivity-steps"]["settings"])


def test_versions_for_other_numbers_of_players_compare_only_what_they_can():
    Path("alone.toml").write_text("players = 1\n")
    found = oddsmith.compare("pig", "alone.toml", target=12)
    assert "has 1 seat, not 2 seats" in found.verdict
    assert not any(line.startswith("Skill") or "tense" in line for line in found.findings)


def test_a_want_that_lacks_its_percent_sign_is_refused():
    with pytest.raises(oddsmith.OddsmithError, match="spread < 2%"):
        oddsmith.tune("joust.py", {"target": [4, 5]}, "spread < 2")

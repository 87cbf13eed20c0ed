import json

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import oddsmith
from tests.support.helpers import shown_in

CASES = [
    ("pig", {}),
    ("pig", {"players": 1}),
    ("pig", {"target": 7}),
    ("halloween", {}),
    ("halloween", {"players": 1}),
    ("halloween", {"rounds": 4, "target": 21, "pay": "3,8,20"}),
    ("halloween", {"players": 3, "rounds": 1}),
    ("skulduggery", {"spirit": 5}),
    ("skulduggery", {"spirit": 1, "players": 1, "bust": "turn", "target": 9, "points": "1,3,6"}),
    ("skulduggery", {"spirit": 1, "players": 3, "target": 5, "points": "1,2,4"}),
    ("saebel", {"ring": "1,2,skull,5,saber,3,4"}),
    pytest.param("saebel", {"tokens": 2}, marks=pytest.mark.slow),
    ("saebel", {"tokens": 2, "players": 3, "ring": "1,2,skull,5,saber,3,4"}),
    ("microbin", {"target": 3, "reroll_max": 1, "cancel_max": 1}),
    ("seven-skulls", {}),
    ("seven-skulls", {"sides": 2, "coins": 1}),
    ("seven-skulls", {"sides": 20, "coins": 3, "at": "common=3,2,1", "tolerance": 0.01}),
    ("seven-skulls", {"sides": 4, "coins": "2,5", "goal": "match"}),
    ("seven-skulls", {"sides": 4, "max_bet": 8, "at": "common=2,2,2 history=pay,pay,bet1,raise1"}),
]


@pytest.mark.parametrize(("game", "settings"), CASES, ids=str)
def test_a_chart_fits_its_page_and_says_what_it_is(game, settings):
    for chart in oddsmith.chart(game, **settings).values():
        figure = chart.figure()
        short, long = sorted(figure.get_size_inches())
        assert short <= 8.27 + 1e-6 and long <= 11 + 1e-6
        renderer = FigureCanvasAgg(figure).get_renderer()
        texts = [text for text in figure.axes[0].texts if text.get_text()]
        boxes = [text.get_window_extent(renderer) for text in texts]
        for place, box in enumerate(boxes):
            assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), texts[place]
            assert not any(box.padded(-1).overlaps(other) for other in boxes[:place]), texts[place]
        for words in (" ".join(text.get_text() for text in texts), chart.markdown()):
            for part in (chart.title, "Settings: players=", f"Accuracy: {chart.accuracy}"):
                assert part in words
            assert all(note in words for note in chart.notes)
            assert ("close:" in words) == ("close" in chart.table)
            assert ("Following this chart costs" in words) == (chart.cost is not None)


def test_halloween_cells_are_what_advise_says():
    charts = oddsmith.chart("halloween")
    assert list(charts) == ["first-player", "second-player", "last-turn"]
    for cell in charts["second-player"].table.sample(60, random_state=0).itertuples():
        at = f"round={cell.round} seat=2 scores=0,{cell.lead} total={cell.total} pumpkins=0"
        best, second, *_ = oddsmith.advise("halloween", at=at).options
        assert (cell.action, cell.margin) == (best.action, pytest.approx(second.loss, abs=1e-9))
        assert cell.close == (second.loss < 0.002)
    for cell in charts["last-turn"].table.sample(20, random_state=0).itertuples():
        at = f"round=3 seat=2 scores={cell.need - 1},0 total={cell.total} pumpkins=0"
        assert cell.action == oddsmith.advise("halloween", at=at).options[0].action


def test_impossible_cells_are_left_out():
    table = oddsmith.chart("halloween")["first-player"].table
    assert table.query("round == 1 and total <= 1")["lead"].tolist() == [0, 2]


def test_the_pig_chart_does_not_hide_where_rolling_resumes():
    chart = oddsmith.chart("pig")["hold"]
    table = chart.table.set_index(["score", "opponent"])
    assert table.loc[(41, 49), ["threshold", "except_at"]].tolist() == [22, "27, 57 up"]
    assert table.loc[(0, 0), ["threshold", "except_at"]].tolist() == [21, ""]
    assert pd.isna(table.loc[(80, 0), "threshold"])
    assert "21 (22–26, 59+)" in chart.markdown()


def test_a_merged_cell_is_nearly_right_everywhere_unless_it_says_it_depends():
    charts = oddsmith.chart("skulduggery")
    assert len(charts) == 6
    chart = charts["shatter-theirs-high-spirit"]
    assert 0 < chart.cost < 0.001
    assert chart.table["depends"].any()
    for cell in chart.table.query("not depends").sample(80, random_state=0).itertuples():
        roll = ",".join((["6"] * cell.spirit_dice + ["1", "2"])[:3])
        coin = "out" if cell.coin_out else "in"
        at = f"scores={cell.opponent},{cell.score} coin={coin} roll={roll} decider=2"
        options = oddsmith.advise("skulduggery", at=at, spirit=6).options
        assert {option.action: option.loss for option in options}[cell.action] < 0.002


def test_banish_cells_are_what_advise_says():
    chart = oddsmith.chart("skulduggery", spirit=2, players=1)["banish-low-spirit"]
    assert chart.cost is None
    for cell in chart.table.query("score > 11 and opponent < 4").itertuples():
        at = f"scores={cell.score},{cell.opponent} skulls=1,{cell.opposing_skulls} coin=out"
        advice = oddsmith.advise("skulduggery", at=at, spirit=2, players=1)
        assert advice.options[0].action == cell.action


def test_every_format_is_written_and_the_same_each_time(cli, tmp_path):
    def write(folder):
        out = cli("chart", "halloween", "--players", 1, "--out", tmp_path / folder, "--json")[1]
        assert len(json.loads(out)["charts"][0]["files"]) == 5
        return {path.suffix: path.read_bytes() for path in shown_in(tmp_path / folder)}

    files = write("first")
    assert files == write("second")
    starts = {
        ".png": b"\x89PNG",
        ".pdf": b"%PDF",
        ".svg": b"<?xml",
        ".md": b"# How",
        ".csv": b"total",
    }
    assert all(files[suffix].startswith(start) for suffix, start in starts.items())
    table = pd.read_csv(tmp_path / "first" / "halloween-solo-dice.csv")
    assert table["action"].str[-1].tolist() == list("333332211111p")


def test_out_may_name_a_file(cli, tmp_path):
    cli("chart", "halloween", "--players", 1, "--out", tmp_path / "solo.csv")
    cli("chart", "halloween", "--out", tmp_path / "two.md")
    names = ["solo.csv", "two-first-player.md", "two-last-turn.md", "two-second-player.md"]
    assert sorted(path.name for path in shown_in(tmp_path)) == names


def test_a_game_without_choices_has_no_chart():
    with pytest.raises(oddsmith.OddsmithError, match="no choices to chart"):
        oddsmith.chart("pig", target=2)


def test_a_chart_saves_itself_in_the_format_that_its_path_ends_in(tmp_path):
    chart = oddsmith.chart("halloween", players=1)["dice"]
    assert chart.save(tmp_path / "dice.md").read_text(encoding="utf-8") == chart.markdown()
    with pytest.raises(oddsmith.OddsmithError, match="unknown format"):
        chart.save(tmp_path / "dice.gif")

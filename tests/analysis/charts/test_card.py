"""The pocket card."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.charts.cards.pars import with_pars
from oddsmith.analysis.seven_skulls.rule_of_thumb import costs, exploited_for
from oddsmith.solver.games import find
from oddsmith.solver.games.seven_skulls.rules import score_dice
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.play.words.notation import read_position
from oddsmith.solver.secrets.solution import fetch
from tests.analysis.charts.card_reader import sections_of, span_of, strategy_by

EXAMPLES = Path(oddsmith.__file__).parents[1] / "examples"
RING = "1,2,skull,5,saber,3,4"


def analyst_of(game, **settings):
    return analyst_for(find(game), find(game).settings.read(settings))


def long(*case):
    return pytest.param(*case, marks=pytest.mark.long)


def is_one_page_in_large_type(card, paper=(8.27, 11.69)):
    figure = card.figure()
    texts = [one for one in figure.axes[0].texts if one.get_text()]
    boxes = np.array([one.get_window_extent().extents for one in texts]) / figure.dpi
    assert figure.get_size_inches() == pytest.approx(paper, abs=0.01)
    assert min(one.get_fontsize() for one in texts) > 7.999
    assert (boxes[:, :2] > 0.3).all() and (boxes[:, 2:] < np.subtract(paper, 0.3)).all()
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    assert (shared > [0.005, 0.03]).all(axis=2).sum() == len(boxes)


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_it_is_one_grey_page_with_its_cost(paper, points, tmp_path):
    (card,) = oddsmith.chart("halloween", card=True, paper=paper, out=tmp_path).values()
    (page,) = PdfReader(card.files[0]).pages
    assert (round(page.mediabox.width), round(page.mediabox.height)) == points
    assert f"costs {100 * card.cost:.2g} percentage points" in page.extract_text()
    card.figure().savefig(tmp_path / "card.raw", dpi=40)
    pixels = np.fromfile(tmp_path / "card.raw", np.uint8).reshape(-1, 4)[:, :3]
    assert np.ptp(pixels, axis=1).max() == 0


@pytest.mark.parametrize(
    ("game", "settings", "most"),
    [
        ("halloween", {}, 0.002),
        ("pig", {"target": 70}, 0.002),
        ("skulduggery", {"spirit": 1}, 0.002),
        long("pig", {}, 0.002),
        long("skulduggery", {}, 0.002),
        long("saebel", {"ring": RING}, 0.002),
        long("saebel", {"ring": "skull,5,1,saber,2,3,4"}, 0.002),
        long("microbin", {}, 0.03),
        pytest.param(str(EXAMPLES / "farkle.py"), {}, 0.01, marks=pytest.mark.slow),
        pytest.param(str(EXAMPLES / "zombie_dice.py"), {}, 0.01, marks=pytest.mark.slow),
    ],
)
def test_the_cost_is_that_of_following_what_is_printed(game, settings, most):
    card = oddsmith.chart(game, card=True, paper="letter", **settings)["card"]
    text, study = card.markdown(), analyst_of(game, **settings).study
    lost, _ = study.cost(lambda one: strategy_by(text, one.graph, kinds_of_choice(one.model)))
    assert 1e-5 < card.cost < most and card.cost == pytest.approx(lost.mean(), abs=2e-9)
    assert card.cost <= oddsmith.balance(game, **settings).rule_of_thumb()["cost"] + 1e-9
    assert "## Example" in text and not re.search(r"or less|is -\d", text)
    is_one_page_in_large_type(card, (8.5, 11))


@pytest.mark.long
def test_microbins_card_hides_no_common_blunder():
    text, mdp = (
        oddsmith.chart("microbin", card=True)["card"].markdown(),
        analyst_of("microbin").study.decisions[0],
    )
    strategy, model = strategy_by(text, mdp.graph, kinds_of_choice(mdp.model)), mdp.model
    for seat in (
        "seat=1 scores=0,2 rerolls=0,2 cancels=0,2",
        "seat=2 scores=2,0 rerolls=2,0 cancels=2,0",
    ):
        state = read_position(model, f"{seat} covered=1,2,3,4,6")
        node = mdp.graph.locator.nodes_of(model.canonical(state[None])[0])
        assert mdp.options(node).loss[strategy[node[0]]] < 0.01
    often = mdp.played(strategy, True)[1]
    common = np.flatnonzero((often > 1e-3) & mdp.graph.is_decision)
    options = mdp.options(common)
    assert len(common) > 100 and options.loss[options.starts + strategy[common]].max() < 0.03


@pytest.mark.slow
def test_yatzys_card_costs_what_it_says():
    game = str(EXAMPLES / "yatzy.py")
    card, study = oddsmith.chart(game, card=True)["card"], analyst_of(game).study
    text, (keep, _) = card.markdown(), kinds_of_choice(study.model)
    pars = dict(
        re.findall(r"([a-z ]+) (\d+)[,.] ?", sections_of(text)["Which box"][0].partition(": ")[2])
    )
    pars = [int(pars[name]) for name in study.model.actions.named]
    decisions = [keep, with_pars([(), pars], study.model)[1]]
    lost, accuracy = study.cost(lambda one: strategy_by(text, one.graph, decisions))
    assert card.cost == pytest.approx(lost[0], abs=accuracy.margin) and card.cost < 30
    is_one_page_in_large_type(card)


@pytest.mark.parametrize(
    "settings", [{"sides": 5, "coins": 7}, pytest.param({}, marks=pytest.mark.long)]
)
def test_a_betting_card_costs_and_gives_away_what_it_says(settings):
    card = oddsmith.chart("seven-skulls", card=True, paper="letter", **settings)["card"]
    sections, model = sections_of(card.markdown()), analyst_of("seven-skulls", **settings).model
    hand, deal = model.hand(), model.deal

    def cell(line, *values):
        def fits(label, value):
            if isinstance(value, str):
                return label == value
            return span_of(label)[0] <= value <= span_of(label)[1]

        (mark,) = (
            mark
            for labels, mark in line[3].items()
            if all(map(fits, " / ".join(labels).split(" / "), values))
        )
        return mark

    def grade(common, own, score):
        lowest, (_, plain, other) = score_dice(score)[0], sections["The grade of your hand"][1]
        dice = [*common, *own]
        if len({*common}) == 1:
            return "tie"
        if max(map(dice.count, dice)) < 3 and lowest == common[1]:
            return cell(plain, own[0], common[1])
        return cell(other, lowest, common[1])

    rolls, hands = deal.rolls.tolist(), deal.hands.tolist()
    grades = [
        [grade(roll, own, deal.scores[n, m]) for m, own in enumerate(hands)]
        for n, roll in enumerate(rolls)
    ]
    names, which = np.unique(grades, return_inverse=True)
    strategy = hand.blank_strategy(np.float32)
    for public in (one for one in hand.public_states if one.after):
        place, moves, to_call = (
            ["first", "second"][public.mover],
            [*public.after],
            public.stage.to_call,
        )
        if not public.stage.rolled:
            (line,) = sections["Before the roll"][1]
            marks = [cell(line, place, high) if line[3] else "P" for high, _ in hands]
            pays = np.array(
                [
                    m == "P" or (m != "D" and own[1] >= int(m))
                    for m, own in zip(marks, hands, strict=True)
                ]
            )
            strategy.before[public.rows] = ~pays, pays
            continue
        title, column = (
            ("Facing a raise", [to_call])
            if min(public.stage.paid) > 2
            else ("Facing a bet", [place, to_call])
        )
        title, column = (title, column) if to_call else ("With nothing to call", [place])
        meant = {
            "K": "check",
            "L": "bet1",
            "M": moves[-1],
            "D": "drop",
            "C": "call",
            "R": moves[-1],
        }
        chances = np.zeros((len(moves), len(names)))
        for number, name in enumerate(names):
            mark = cell(sections[title][1][0], str(name), *column)
            faces = int(mark[1:2] or 6)
            chances[moves.index(meant[mark[0]]), number] += faces / 6
            chances[moves.index(meant[mark[-1]]), number] += 1 - faces / 6
        hand.blocks.put(strategy.after, public.rows, chances[:, which.reshape(deal.scores.shape)])
    solved = fetch(model)[0]
    won = float(re.search(r"can win ([\d.]+) coins", card.markdown())[1])
    assert card.cost == pytest.approx(costs(solved, strategy).mean(), abs=1e-6)
    assert won == pytest.approx(exploited_for(solved, strategy), abs=0.005) and won < 0.3
    is_one_page_in_large_type(card, (8.5, 11))


@pytest.mark.parametrize(
    ("words", "phrase", "low", "high", "said"),
    [
        ("your lead", "", -28, None, "unless you trail by more than 28"),
        ("your lead", "", None, 4, "unless you lead by more than 4"),
        ("your lead on a stop", "", None, -3, "you trail by at least 3 on a stop"),
        ("your lead", "", 0, None, "you are not behind"),
        ("your lead", "", -5, -2, "you trail by 2 to 5"),
        ("your perks", "you hold {} perk(s)", 0, 0, "you hold no perks"),
        ("your perks", "you hold {} perk(s)", 1, None, "you hold at least 1 perk"),
    ],
)
def test_conditions_are_in_a_players_words(words, phrase, low, high, said):
    feature = replace(oddsmith.Feature(words, len), phrase=phrase)
    assert phrases.between(feature, low, high) == said


def test_a_users_chart_holds_at_a_total_unless_its_axes_are_named(tmp_path, cli):
    game = str(oddsmith.new(tmp_path / "mine"))
    usual = oddsmith.chart(game, target=40)["play"]
    assert "threshold" in usual.table and "numbers are for total" in usual.markdown()
    asked = oddsmith.chart(game, target=40, rows="total", columns="lead_in_score")["play"]
    assert [*asked.table][:3] == ["total", "your_lead_in_score", "action"]
    assert usual.cost < 0.001
    status, _, error = cli("chart", game, "--rows", "totl", "--out", tmp_path)
    assert status == 2 and "total" in error and len(error.splitlines()) == 1

"""The pocket card."""

import functools
import io
import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.charts.cards.pars import with_pars
from oddsmith.analysis.secrets.charts.costs import costs_of, exploited_for
from oddsmith.reports.charts.card_colours import colours_of
from oddsmith.solver.games import find
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.words.choices import kinds_on_the_card
from oddsmith.solver.play.words.notation import write_position
from tests.analysis.charts.card_reader import giving_up, is_within, sections_of, strategy_by
from tests.conftest import ROOT
from tests.support.secret_games import dice_of
from tests.support.skulls_oracle import score

EXAMPLES, GAMES = ROOT / "examples", ROOT / "tests/support/games"
RING = "skull,4,1,2,saber,3,5"
CRYPTIC = r"is (at \w+ )?-\d|\| (no|yes) \||option listed|the your|\w\[\d|ind N|always do not"


def analyst_of(game, **settings):
    return analyst_for(find(game), find(game).settings.read(settings))


def long(*case):
    return pytest.param(*case, marks=pytest.mark.long)


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def sizes_on(page):
    """The size of the type of each piece of text, which must lie within the margins."""
    found = []

    def note(text, to_page, to_text, _, size):
        x, y = np.array([to_text[4], to_text[5], 1]) @ np.reshape(to_page, (3, 2))
        if text.strip():
            assert 30 < x < page.mediabox.width - 30 and 28 < y < page.mediabox.height - 30
            found.append(size)

    page.extract_text(visitor_text=note)
    return found


def is_in_the_form(card, sides=1, players_type=9):
    pages = PdfReader(io.BytesIO(card.pdf())).pages
    assert len(pages) == sides
    for sizes in map(sizes_on, pages):
        assert min(sizes) >= 8 and np.median(sizes) >= players_type
    assert not re.findall(f".*(?:{CRYPTIC}).*", card.markdown().partition("\n> ")[0])
    for section in sections_of(card.markdown()).values():
        assert len(section.lines) <= 3 and len(section.panels) <= 6


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_it_is_one_page_with_its_cost(paper, points, tmp_path):
    (card,) = oddsmith.chart("halloween", card=True, paper=paper, out=tmp_path).values()
    (page,) = PdfReader(card.files[0]).pages
    assert (round(page.mediabox.width), round(page.mediabox.height)) == points
    text = " ".join(page.extract_text().split())
    assert f"costs {100 * card.cost:.2g} percentage points" in text
    assert "a mistake of over 5 percentage points in under 0.01% of games" in text


@pytest.mark.parametrize("count", range(2, 7))
def test_its_colours_differ_in_grey(count):
    section = oddsmith.chart("halloween", card=True)["card"]._card.sections[0]
    section = replace(section, panels=(), legend={str(n): str(n) for n in range(count)})
    fills = [[*bytes.fromhex(fill[1:])] for fill, _ in colours_of(section, [section]).values()]
    assert (np.diff(np.dot(fills, [0.299, 0.587, 0.114])) < -25).all()


def test_a_title_stays_text(tmp_path):
    title = '#panic("x") *a* $b$ <c> \\'
    card = oddsmith.chart("pig", card=True, target=8, title=title)["card"]
    assert title in PdfReader(io.BytesIO(card.pdf())).pages[0].extract_text()


@pytest.mark.parametrize(
    ("game", "settings", "most", "most_blunders"),
    [
        ("halloween", {}, 0.003, 0.01),
        ("pig", {"target": 40}, 0.005, 0.01),
        ("skulduggery", {"spirit": 1}, 0.003, 0.01),
        (str(GAMES / "duel.py"), {}, 0.015, 0.01),
        (str(GAMES / "frogs.py"), {}, 0.015, 0.1),
        long("pig", {}, 0.002, 0.01),
        long("skulduggery", {}, 0.003, 0.01),
        long("saebel", {"ring": RING}, 0.003, 0.01),
        long("microbin", {}, 0.04, 0.055),
        long(str(GAMES / "market.py"), {}, 0.015, 0.01),
        slow("saebel", {"ring": "skull,5,1,saber,2,3,4"}, 0.003, 0.01),
        slow(str(EXAMPLES / "farkle.py"), {}, 0.015, 0.02),
        slow(str(EXAMPLES / "zombie_dice.py"), {}, 0.015, 0.05),
    ],
)
def test_what_is_printed_costs_what_it_says_everywhere(game, settings, most, most_blunders):
    card = oddsmith.chart(game, card=True, paper="letter", **settings)["card"]
    text, study, given_up = card.markdown(), analyst_of(game, **settings).study, []

    def as_printed(board):
        strategy = strategy_by(text, board, kinds_on_the_card(board.model))
        for nodes in decisions_in(board.graph):
            gives_up, starts = giving_up(board.options(nodes))
            given_up.extend(nodes[gives_up[starts + strategy[nodes]]])
        return strategy

    lost, blunders = study.trial(as_printed, 0.05)
    assert card.cost < most and card.cost == pytest.approx(lost.values.mean(), abs=2e-9)
    assert card.blunders < most_blunders and card.blunders == pytest.approx(blunders.values[0])
    assert not given_up and (game.endswith(".py") or "sure to win" not in text)
    is_in_the_form(card, sides=1 + (game == "microbin"), players_type=8.5)


@pytest.mark.parametrize(
    ("game", "settings"), [("saebel", {"ring": RING, "tokens": 3}), ("skulduggery", {"spirit": 5})]
)
def test_advice_marks_what_is_printed(game, settings):
    text, study = (
        oddsmith.chart(game, card=True, **settings)["card"].markdown(),
        analyst_of(game, **settings).study,
    )
    (mdp,) = study.decisions
    strategy = strategy_by(text, mdp, kinds_on_the_card(mdp.model))
    nodes = np.flatnonzero(mdp.graph.is_decision)
    options = mdp.options(nodes)
    losses = options.loss[options.starts + strategy[nodes]]
    for place in [*np.argsort(-losses)[:8], *range(0, len(nodes), len(nodes) // 12)]:
        state = mdp.graph.states(nodes[[place]])[:, 0].copy()
        at = write_position(study.as_played(mdp.setup), state)
        advice = oddsmith.advise(game, at, card=True, **settings)
        (taken,) = (one for one in advice.options if one.card)
        assert taken.card == 1 and taken.loss == pytest.approx(losses[place], abs=1e-8), at


LAST_TURN = "seat=2 scores=15,14"


@pytest.mark.parametrize(
    ("game", "settings", "at", "action"),
    [
        long("microbin", {}, f"{LAST_TURN} rerolls=0,0 cancels=0,0 covered=5,6", "stop"),
        long("microbin", {}, f"{LAST_TURN} rerolls=1,0 cancels=1,1 covered=1,2,6", "stop"),
        long("seven-skulls", {}, "hand=12,12 common=3,2,1 history=pay,pay,bet3", "raise5"),
        long("saebel", {"ring": RING}, "hands=aaaa,b islands=-,b,-,-,- placed=yes", "roll"),
        long("pig", {}, "scores=48,15 total=24", "hold"),
    ],
)
def test_it_does_not_blunder_where_a_simple_table_might(game, settings, at, action):
    options = oddsmith.advise(game, at, card=True, **settings).options
    assert [one.action for one in options if one.card] == [action]


def test_the_commands_show_the_card(cli, tmp_path):
    asked = "advise pig --set target=20 --at total=8"
    assert "The card says: roll." in cli(*asked.split(), "--card")[1]
    options = json.loads(cli(*asked.split(), "--card", "--json")[1])["options"]
    assert {one["action"]: one["card"] for one in options} == {"roll": 1, "hold": 0}
    assert "card" not in cli(*asked.split())[1]
    (card,) = json.loads(cli("chart", "halloween", "--card", "--out", tmp_path, "--json")[1])[
        "charts"
    ]
    assert (card["blunders"], card["blunder_size"]) == (0, 0.05)


def test_a_line_speaks_of_what_an_option_does():
    card = oddsmith.chart(str(GAMES / "frogs.py"), card=True)["card"]
    assert "take the frog that leads to “capture”" in card.markdown() and card.cost < 0.015


def test_a_guide_can_lay_a_card_out(tmp_path):
    def card_of(habit):
        choice = (
            'Choice("go on?", lambda p: True, {"hold": "hold", "roll": "roll"}, rows="score", '
            'along="total", aid=[("face", 1), ("pays", 0)], '
            f'lines=[(Feature("you are on 9", lambda p: p.total == 9, "you are not"), "{habit}")])'
        )
        game = tmp_path / f"by_{habit}.py"
        game.write_text(
            (EXAMPLES / "pig.py").read_text()
            + "\n    from oddsmith import Guide\n"
            + f"    guide = Guide(card=lambda game: [{choice}])\n"
            + "from oddsmith import Choice, Feature\n"
        )
        return oddsmith.chart(game, card=True, target=70)["card"]

    section = sections_of(card_of("hold").markdown())["Go on?"]
    assert section.lines == ["If you are on 9: hold"] and section.threshold
    assert "Your score" in section.panels[0].axes and section.aid == [["face", "1"], ["pays", "0"]]
    with pytest.raises(oddsmith.OddsmithError, match=r"unknown habit.*hold"):
        card_of("hlod")


def test_blackjack_comes_out_as_basic_strategy():
    game = str(GAMES / "blackjack.py")
    chart = oddsmith.chart(game)["play"].table.set_index(["ace", "total", "up"])["action"]
    usual = {(11, 6): "double", (9, 7): "hit", (12, 2): "hit", (13, 4): "stand", (16, 9): "hit"}
    assert {place: chart[0, *place] for place in usual} == usual and chart[1, 6, 6] == "double"
    card = oddsmith.chart(game, card=True)["card"]
    hard, soft = sections_of(card.markdown())["Stand, hit or double"].panels
    assert (hard.heading, soft.heading) == ("If you have no ace", "If you have an ace")
    for (total, up), action in usual.items():
        (mark,) = (
            m for (a, b), m in hard.cells.items() if is_within(a, total) and is_within(b, up)
        )
        assert hard.axes == ("Total", "Up") and mark[0] == action[0].upper()
    is_in_the_form(card)


PARITY = """
from oddsmith import Feature, Goal, Guide, Rules, d4, shared

class Parity(Rules):
    players, goal, done = 1, Goal("points"), shared()
    GUIDE

    def turn(self, me):
        self.done = 1
        a, b, c, d, e = self.roll(d4), self.roll(d4), self.roll(d4), self.roll(d4), self.roll(d4)
        call = self.choose("even", "odd")
        self.gain((call == "odd") == (a + b + c + d + e) % 2)

    def over(self):
        return self.done
"""


def test_a_chart_that_would_mislead_is_withheld_with_the_line_that_mends_it(cli, tmp_path):
    (game := tmp_path / "parity.py").write_text(PARITY.replace("GUIDE", ""))
    status, printed, _ = cli("chart", game, "--out", tmp_path, "--json")
    result = json.loads(printed)
    assert status == 0 and not result["charts"] and not [*tmp_path.glob("*.png")]
    line = re.search(r"would cost 0.5 points .*(guide = Guide.*)", result["withheld"][0])[1]
    game.write_text(PARITY.replace("GUIDE", line.replace("...", "p.a + p.b + p.c + p.d + p.e")))
    mended = oddsmith.chart(game)
    assert not mended.withheld and not mended["play"].cost


@pytest.mark.slow
def test_yatzys_card_costs_what_it_says():
    game = str(EXAMPLES / "yatzy.py")
    card, study = oddsmith.chart(game, card=True)["card"], analyst_of(game).study
    text, (keep, box) = card.markdown(), kinds_on_the_card(study.model)
    names, numbers = (row[1:] for row in sections_of(text)["Which box"].aid)
    box = with_pars(study.model, box, dict(zip(names, map(int, numbers), strict=True)))
    lost, accuracy = study.cost(lambda board: strategy_by(text, board, [keep, box]))
    assert card.cost == pytest.approx(lost[0], abs=accuracy.margin) and card.cost < 30
    is_in_the_form(card, players_type=8)


def cell_of(panel, row, column):
    known = vars(panel).setdefault("known", {})

    def fits(label, value):
        return label == value if isinstance(value, str) else is_within(label, value)

    if (row, column) not in known:
        marks = (m for (a, b), m in panel.cells.items() if fits(a, row) and fits(b, column))
        (known[row, column],) = marks
    return known[row, column]


def grade_by(section, common, own):
    (top, middle, _), dice = common, [*common, *own]
    dog = max(dice, key=dice.count) if max(map(dice.count, dice)) > 2 else None
    dogs, above, others = section.panels
    if len({*common}) == 1 or dog == top:
        return "tie" if len({*common}) == 1 else "9"
    if dog:
        return cell_of(
            dogs, "the middle common die" if dog == middle else "only the lowest one", dog
        )
    if own[1] > middle:
        return cell_of(above, "match" if top == middle else "differ", own[1])
    return cell_of(others, middle, own[0])


def cell_for(sections, moves, grade):
    seat, stakes = len(moves) % 2, [2, 2]
    for number, move in enumerate(moves[2:]):
        if size := move.lstrip("abcdefghijklmnopqrstuvwxyz"):
            stakes[number % 2] = max(stakes) + int(size)
    to_call = max(stakes) - min(stakes)
    if not to_call:
        return cell_of(sections["With nothing to call"].panels[0], grade, ["first", "second"][seat])
    if min(stakes) > 2:
        return cell_of(sections["Facing a raise"].panels[0], grade, to_call)
    return cell_of(sections["Facing the first bet"].panels[seat], grade, to_call)


@pytest.mark.parametrize(
    "settings", [{"sides": 5, "coins": 7}, pytest.param({}, marks=pytest.mark.long)]
)
def test_a_betting_card_costs_and_gives_away_what_it_says(settings):
    card = oddsmith.chart("seven-skulls", card=True, paper="letter", **settings)["card"]
    sections, model = sections_of(card.markdown()), analyst_of("seven-skulls", **settings).model

    @functools.cache
    def graded(roll, hand):
        return grade_by(sections["Grade your hand"], [*roll[::-1]], [*hand[::-1]])

    @functools.cache
    def chances_for(actions, moves, grade):
        meant = {"bet 1": "bet1", "bet 3": actions[-1], "raise": actions[-1]}
        marks = [meant.get(mark, mark) for mark in cell_for(sections, moves, grade).split("/")]
        return [marks.count(action) / len(marks) for action in actions]

    @functools.cache
    def strength(roll, hand):
        others = itertools.product(range(1, model.settings["sides"] + 1), repeat=2)
        own = score(hand + roll)
        return np.mean([(own > (one := score(o + roll))) + (own == one) / 2 for o in others])

    def by_the_card(paths):
        node = paths.node
        hands = [dice_of(held) for held in node.holdings[node.mover]]
        if not node.under:
            place, panel = ["first", "second"][node.mover], next(iter(sections.values())).panels[0]
            marks = [(cell_of(panel, place, high), low) for low, high in hands]
            pays = [mark == "P" or (mark != "D" and low >= int(mark)) for mark, low in marks]
            return np.array([[np.logical_not(pays), pays]], float)
        found = []
        for board, history in zip(paths.board, paths.history, strict=True):
            roll = dice_of(node.under.sights[board])
            moves = tuple(move for _, move in paths.histories[history])
            found.append([chances_for(node.actions, moves, graded(roll, own)) for own in hands])
            for own, chances in zip(hands, found[-1], strict=True):
                assert node.actions[0] != "drop" or not chances[0] or strength(roll, own) < 0.9
        return np.swapaxes(found, 1, 2)

    costs = costs_of(model, by_the_card)
    assert card.cost == pytest.approx(costs.lost.mean(), abs=1e-6)
    assert card.exploited == pytest.approx(exploited_for(model, costs.strategy), abs=1e-6)
    assert f"can gain {card.exploited:.2g} coins" in card.markdown() and card.exploited < 0.3
    assert card.blunders < 0.01 and "A dog is three of a kind" in card.markdown()
    for panel in (*sections["Facing the first bet"].panels, *sections["Facing a raise"].panels):
        for to_call in {column for _, column in panel.cells}:
            cells = (panel.cells.get((grade, to_call)) for grade in "987654321")
            marks = [cell.split("/") for cell in cells if cell]
            for better, worse in itertools.combinations(marks, 2):
                assert better.count("drop") / len(better) + worse.count("call") / len(worse) <= 1
    is_in_the_form(card, sides=2, players_type=8.5)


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

"""Analyses on the graphs that tables share, against the same with every state listed."""

import weakref
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.balance.catalogue import MEASURES
from oddsmith.analysis.balance.rough_vitals import rough_vitals
from oddsmith.analysis.balance.vitals import vitals
from oddsmith.solver import games
from oddsmith.solver.engine.exact import solving
from oddsmith.solver.engine.exact.lookahead import chances_at, look_ahead
from oddsmith.solver.engine.generator.contract import random_games
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.planner import plan
from oddsmith.solver.play.planner.graphs import Graphs
from oddsmith.solver.play.shared import chain as tiled_chain
from oddsmith.solver.play.shared import forward
from oddsmith.solver.play.shared.decisions import SharedDecisions
from oddsmith.solver.play.shared.evaluator import TiledEvaluator
from oddsmith.solver.runtime.memory import uncollected
from tests.conftest import ROOT
from tests.solver.engine.exact.test_by_turn import SHEET
from tests.support.programs import small_program

MICROBIN = {"target": 3, "reroll_max": 1, "cancel_max": 1}
KEEPING = """\
from oddsmith import Goal, Rules, d4, shared

class Keeping(Rules):
    players, goal = 1, Goal("points")
    banked, round = shared(), shared()

    def turn(self, me):
        kept = self.keep(self.roll(d4, 2))
        total = sum(kept + self.roll(d4, 2 - len(kept)))
        if total > 5 and self.choose(1074, 50) == 50:
            self.event("bold")
            total = 3 * self.roll(d4) - 2
        self.gain(total - 4)
        self.banked = (self.banked + total) % 3
        self.round += 1

    def over(self):
        return self.round == 3

    def payoff(self, seat):
        return 5 * self.banked
"""


@pytest.fixture(autouse=True)
def every_turn_is_shared(empty_store, monkeypatch):
    monkeypatch.setattr(solving, "_large_turn", lambda model: turn_of(model))


@pytest.fixture
def both_ways(monkeypatch):
    def run(work):
        tiled = work()
        with monkeypatch.context() as patch:
            patch.setattr(solving, "_large_turn", lambda model: None)
            oddsmith.cache(clear=True)
            listed = work()
        oddsmith.cache(clear=True)
        return tiled, listed

    return run


@pytest.fixture
def game(request, tmp_path):
    name, settings = request.param
    if "\n" in name:
        (tmp_path / "game.py").write_text(name)
        name = tmp_path / "game.py"
    return str(name), settings


def study_of(name, settings):
    found = games.find(name)
    return analyst_for(found, found.settings.read(settings)).study


def on(*cases, slow=()):
    names = [case[0].rpartition("/")[2].partition("(Rules")[0].split()[-1] for case in cases]
    marked = [pytest.param(one, marks=[pytest.mark.slow] * (one[0] in slow)) for one in cases]
    return pytest.mark.parametrize("game", marked, ids=names, indirect=True)


LISTABLE = [
    ("pig", {"target": 20}),
    ("microbin", MICROBIN),
    (str(ROOT / "examples" / "farkle.py"), {"target": 300}),
    (KEEPING, {}),
]


def figures(measure):
    return {name: one.value for name, one in measure.figures.items()}


def same_tables(one, other):
    # A distribution ends at the first row that no longer matters, which rounding may move.
    rows = min(len(one), len(other))
    assert abs(len(one) - len(other)) <= ("cumulative" in one)
    pd.testing.assert_frame_equal(one[:rows], other[:rows], atol=1e-9, rtol=0)


@on(*LISTABLE, slow=["microbin"])
def test_every_measure_is_the_same(game, both_ways, monkeypatch):
    monkeypatch.setattr("oddsmith.solver.play.strategies.pieces.PIECE", 2**12)

    def measured():
        study = study_of(*game)
        names = MEASURES.keys() - {"kingmaking"}
        return type(study.decisions[0]), {name: MEASURES[name](study) for name in names}

    (form, tiled), (other_form, listed) = both_ways(measured)
    assert (form, other_form) == (SharedDecisions, ListedDecisions)
    for name, theirs in listed.items():
        assert figures(tiled[name]) == pytest.approx(figures(theirs), abs=1e-9)
        assert tiled[name].accuracy == theirs.accuracy
        for title in theirs.tables.keys() - {"mistakes"}:
            same_tables(tiled[name].tables[title], theirs.tables[title])
    same_tables(
        *(one["choices"].tables["mistakes"][["cost", "per game"]] for one in (tiled, listed))
    )


TO_WIN_ALONE = """\
from oddsmith import Rules, d6, shared

class Alone(Rules):
    players = 1
    banked, round = shared(), shared()

    def turn(self, me):
        total = self.roll(d6)
        if self.choose("stop", "roll") == "roll":
            total = (total + self.roll(d6)) % 8
        self.banked += total
        self.round += 1

    def over(self):
        return self.round == 5

    def payoff(self, seat):
        return self.banked >= 22
"""


NO_CHOICES = TO_WIN_ALONE.replace('self.choose("stop", "roll") == "roll"', "total < 3")


@on(*LISTABLE, (TO_WIN_ALONE, {}), (NO_CHOICES, {}), slow=["microbin"])
def test_seeded_vitals_are_as_near_to_the_exact_ones_as_they_say(game):
    rough, exact = rough_vitals(study_of(*game)), vitals(study_of(*game))
    assert [*rough] == [*exact] and {"length", "skill"} <= rough.errors.keys()
    assert "seat-1" not in rough.errors
    for name in exact:
        error = rough.errors.get(name, 0)
        # Twice the 95% interval is four standard deviations.
        assert abs(rough[name] - exact[name]) <= 2 * error
        assert error < 0.02 * max(1, abs(exact["seat-1"]), exact[name])


def test_games_too_long_to_play_many_of_are_gone_through_exactly(monkeypatch):
    monkeypatch.setattr("oddsmith.solver.play.shared.seeded._MOVES", 50_000)
    assert rough_vitals(study_of("pig", {"target": 20})).errors == {}


def test_a_study_is_freed_as_soon_as_it_is_dropped():
    study = study_of("pig", {"target": 20})
    vitals(study)
    graph = weakref.ref(study.decisions[0].graph)
    with uncollected():
        del study
        assert graph() is None


def test_lengths_by_a_counter_are_those_by_a_timeline(monkeypatch):
    found = []
    for few in 0, 10**9:
        monkeypatch.setattr(tiled_chain, "_FEW_NODES", few)
        found.append(MEASURES["length"](study_of("pig", {"target": 20})))
    for title in "turns", "rolls":
        same_tables(*(one.tables[title] for one in found))


@on(*LISTABLE[:2], slow=["microbin"])
def test_charts_and_cards_are_the_same(game, both_ways, monkeypatch):
    if game[0] == "microbin":
        # The search draws its slips by node number, and the two graphs number their nodes unalike.
        monkeypatch.setattr("oddsmith.analysis.charts.cards.improving._SLIPS", 0)

    def drawn():
        found = games.find(game[0])
        analyst = analyst_for(found, found.settings.read(game[1]))
        return analyst.charts(""), analyst.card()

    (charts, card), (their_charts, their_card) = both_ways(drawn)
    for one, other in zip(charts, their_charts, strict=True):
        same_tables(one.cells, other.cells)
        assert one.cost == pytest.approx(other.cost, abs=1e-9)
    assert card.sections == their_card.sections
    assert card.costs == pytest.approx(their_card.costs, abs=1e-9)


@pytest.mark.parametrize(
    ("game", "at", "strategies"),
    [
        (LISTABLE[0], "seat=2 scores=5,8 total=4", "hold-at-6,random"),
        (LISTABLE[0], "seat=2 scores=1,1 total=2", None),
        (LISTABLE[0], "seat=2 scores=5,8", "best-response,hold-at-6"),
        (LISTABLE[1], "seat=2 scores=1,0 covered=2,5 roll=5", "no-perks,optimal"),
        (("halloween", {"rounds": 2}), "seat=2 scores=9,0 total=3 pumpkins=2", None),
    ],
    indirect=["game"],
)
def test_odds_from_a_position_are_the_same(game, at, strategies, both_ways):
    event = "beyond-game" if game[0] == "halloween" else "bust-game"

    def answers():
        found = [
            oddsmith.odds(game[0], question, at, strategies=strategies, **game[1])
            for question in ("win", event, "margin", "turns-left")
        ]
        return {name: one.value for odds in found for name, one in odds.answers.items()}

    tiled, listed = both_ways(answers)
    for name in tiled.keys() | listed.keys():
        assert tiled.get(name, 0) == pytest.approx(listed.get(name, 0), abs=1e-9), name


@pytest.mark.parametrize(
    ("game", "at", "strategies"),
    [
        (LISTABLE[1], "", "random,optimal"),
        (LISTABLE[1], "scores=1,0 covered=2,3", "hold-at-12"),
        (LISTABLE[0], "scores=0,19 total=4", "hold-at-9"),
    ],
    indirect=["game"],
)
def test_the_same_seed_plays_the_same_games(game, at, strategies, both_ways):
    def played():
        found = oddsmith.simulate(game[0], at=at, strategies=strategies, games=2000, **game[1])
        return found.values, found.events

    tiled, listed = both_ways(played)
    assert tiled == listed


def test_strategies_that_never_end_the_game_are_handed_to_the_whole_graph(tmp_path, both_ways):
    (path := tmp_path / "game.py").write_text(
        "from oddsmith import Rules, d4, per_seat\n"
        "class Idle(Rules):\n"
        "    score = per_seat()\n"
        "    def turn(self, me):\n"
        "        face = self.roll(d4)\n"
        "        self.score[me] += face * (self.choose('waste', 'take') == 'take')\n"
        "    def over(self):\n"
        "        return max(self.score) >= 6\n"
    )
    tiled, listed = both_ways(lambda: oddsmith.balance(path).skill())
    same_tables(tiled.tables["head to head"], listed.tables["head to head"])
    assert oddsmith.odds(path, "win", strategies="always-first")["endless"] == 1


def final_scores(path):
    """By going through every game of best play, in fractions."""
    study = study_of(str(path), {})
    model, solution, known = study.model, study.origins[0].solution, {}

    def onward(state):
        if (name := state.tobytes()) not in known:
            mover, moves = model.moves(state)
            if mover >= 0 and len(moves) > 1:
                graph, policy = look_ahead(solution, state[None])
                moves = [moves[policy.choice[graph.roots[0]]]]
            found = {} if moves else {int(model.payoffs(state[None])[0, 0]): Fraction(1)}
            for move in moves:
                share = Fraction(move.weight, sum(one.weight for one in moves))
                for points, chance in onward(move.state).items():
                    total = points + int(move.gains[0])
                    found[total] = found.get(total, 0) + share * chance
            known[name] = found
        return known[name]

    return onward(model.opening())


@on((SHEET.replace("length=4", "length=3").replace("range(4)", "range(3)"), {}), (KEEPING, {}))
def test_the_final_score_has_its_exact_distribution(game, both_ways, monkeypatch):
    monkeypatch.setattr(forward, "_SLOTS_AT_ONCE", 500)
    expected = {points: float(chance) for points, chance in final_scores(game[0]).items()}
    for found in both_ways(lambda: oddsmith.odds(game[0], "margin")):
        assert found.distribution == pytest.approx(expected, rel=1e-12)
        assert found.accuracy.kind == "exact"


@on((SHEET, {}), *LISTABLE[:2], (small_program(5), {}))
def test_positions_in_play_have_the_values_of_a_lookahead(game):
    origin = study_of(*game).origins[0]
    states = np.vstack([*random_games(origin.model, 8)])
    found = TiledEvaluator(origin.solution, Graphs(origin).shared).values(states)
    assert found == pytest.approx(chances_at(origin.solution, states), abs=1e-10)


@on((SHEET, {}))
def test_a_game_for_points_that_is_too_large_to_go_through_is_sampled(game, monkeypatch):
    exact = oddsmith.balance(game[0]).skill()
    monkeypatch.setattr(plan, "_MOST_LISTED", 0)
    sampled = oddsmith.balance(game[0]).skill()
    assert sampled.accuracy.kind == "simulated"
    assert figures(sampled) == pytest.approx(figures(exact), abs=2 * sampled.accuracy.margin)
    assert sampled["optimal-result"] == pytest.approx(exact["optimal-result"], abs=1e-9)
    assert oddsmith.odds(game[0], "margin").accuracy.kind == "exact"


@pytest.mark.long
def test_yatzy_has_a_distribution_with_its_published_mean():
    found = oddsmith.odds(ROOT / "examples" / "yatzy.py", "margin")
    assert found["margin-mean"] == pytest.approx(248.4399893779, abs=1e-9)
    assert max(found.distribution) == 374

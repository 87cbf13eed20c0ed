from fractions import Fraction

import numpy as np
import pytest

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.engine.generator.contract import random_games
from oddsmith.solver.engine.model.checking import check_program
from oddsmith.solver.engine.model.symmetry import check_symmetry
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.words.notation import write_position
from tests.support.helpers import model_of, play, read_typed

RING = "1,2,skull,5,saber,3,4"


def after(position, face, *actions, ring=RING):
    """The position that follows a roll, and then some actions."""
    model = model_of("saebel", ring=ring)
    state, events = play(model, read_typed(model, position)[0], "roll", face, *actions)
    return "won" if model.moves(state)[0] == NOBODY else write_position(model, state), events


class TestTheRulebooksExamples:
    def test_an_empty_island_takes_a_token(self):
        position, _ = after("round=2", 2, "place a", ring="none")
        assert position == "seat=1 hands=aaaaa,bbbbbb islands=-,a,-,-,- six=- round=2 placed=yes"

    def test_a_full_island_ends_the_turn(self):
        position, _ = after("hands=aaa,bbb islands=-,b,-,-,-", 2, ring="1,2,3,skull,saber,4,5")
        assert position == "seat=2 hands=aaab,bbb islands=-,-,-,-,- six=aaabb round=2"

    def test_the_skull_raises_its_neighbours_limits(self):
        ring = "1,2,skull,5,3,saber,4"
        assert "islands=-,ab,-" in after("hands=aa,b islands=-,b,-,-,-", 2, "place a", ring=ring)[0]
        assert "hands=aaab,b" in after("hands=aa,b islands=-,ab,-,-,-", 2, ring=ring)[0]
        position, _ = after("hands=a,b islands=-,-,-,-,aabbb", 5, ring=ring)
        assert position == "seat=2 hands=aaabbb,b islands=-,-,-,-,- six=aaabb round=2"

    def test_the_saber_raids_island_6(self):
        position, events = after("hands=a,b islands=-,-,-,b,-", 4, ring="4,saber,skull,1,2,3,5")
        assert position == "seat=2 hands=abbbbb,b islands=-,-,-,-,- six=aaaaa round=2"
        assert "raid" in events

    def test_an_island_beside_both_raids_both_colours(self):
        position, _ = after("hands=a,b islands=-,ab,-,-,-", 2, ring="skull,2,saber,1,3,4,5")
        assert position == "seat=2 hands=aaaaaabbbbb,b islands=-,-,-,-,- six=- round=2"


def test_the_first_round_is_one_roll_each():
    first, _ = after("", 6, "place a")
    assert first == "seat=2 hands=aaaaa,bbbbbb islands=-,-,-,-,- six=a round=1"
    second, _ = after(first, 6, "place b")
    assert second == "seat=1 hands=aaaaa,bbbbb islands=-,-,-,-,- six=ab round=2"
    assert "placed=yes" in after(second, 6, "place a")[0]


def test_the_last_token_wins_at_once():
    assert after("hands=b,a", 6, "place b")[0] == "won"


@pytest.mark.parametrize("name", ["Säbel", "Sa\u0308bel", "sabel", "SAEBEL", "Säbel & Schädel"])
def test_its_names(name):
    assert games.find(name).name == "saebel"


def test_the_rings_fall_into_31_classes():
    game = games.find("saebel")
    setups = game.setups(game.settings.read({}))
    assert len({setup.about for setup in setups}) == len(setups) == 31
    assert sum(setup.chance for setup in setups) == 1
    assert min(setup.chance for setup in setups) == Fraction(6, 360)


def test_a_random_ring_is_the_average_over_every_ring():
    def value(ring):
        return oddsmith.solve("saebel", tokens=2, ring=ring).values[0]

    every = [ring for members in rings.classes().values() for ring in members]
    assert len(set(every)) == 720
    assert value("random") == pytest.approx(sum(map(value, every)) / 720, abs=1e-12)


def test_rings_of_a_class_share_a_solution_and_keep_their_own_numbers(empty_store):
    def ask(ring, at):
        return oddsmith.advise("saebel", at=at, ring=ring, tokens=4).options

    original = ask(RING, "hands=ab,ab islands=-,-,a,-,b roll=4")
    for same in ("4,3,saber,5,skull,2,1", "Skull, 5, Saber, 3, 4, 1, 2", "5 schädel 2 1 4 3 säbel"):
        assert ask(same, "hands=ab,ab islands=-,-,a,-,b roll=4") == original
    assert ask("3,2,skull,5,saber,4,1", "hands=ab,ab islands=-,-,-,a,b roll=1") == original
    assert ask(RING, "hands=ab,ab islands=-,-,-,a,b roll=1") != original
    assert len(oddsmith.cache()) == 1


def test_advice_names_the_users_own_colours():
    def values(at):
        return {o.action: o.value for o in oddsmith.advise("saebel", at=at, ring=RING).options}

    one = values("seat=1 hands=aab,bbb islands=a,-,-,b,- six=aaab roll=3")
    swapped = values("seat=2 hands=aaa,abb islands=b,-,-,a,- six=abbb roll=3")
    assert one["place a"] != one["place b"]
    assert (one["place a"], one["place b"]) == (swapped["place b"], swapped["place a"])


class TestTheChampionship:
    SMALL = {"ring": RING, "tokens": 3}  # noqa: RUF012

    def test_a_drawn_starter_makes_it_even(self):
        match = oddsmith.solve("saebel", **self.SMALL).values[0]
        result = oddsmith.solve("saebel", championship=True, **self.SMALL)
        assert result.values == pytest.approx([0.5, 0.5], abs=1e-9)
        assert result.setups[0].values[0] == pytest.approx(0.25 + match / 2)

    def test_either_seat_may_start_a_match(self):
        def value(at):
            advice = oddsmith.advise(
                "saebel", at=f"{at} points=5,5", championship=True, **self.SMALL
            )
            return advice.options[0].value

        assert value("seat=2") == value("seat=2 round=1") == value("seat=1")
        assert value("seat=1 round=1 hands=aaa,bb") == value("seat=2 round=1 hands=aa,bbb")

    @pytest.mark.parametrize(
        ("points", "lost", "won"),
        [("0,0", 0.25, 0.75), ("2,3", 0.5, 1), ("3,2", 0, 0.5), ("5,5", 0, 1), ("0,5", 1, 1)],
    )
    def test_advice_is_for_the_title(self, points, lost, won):
        at = "seat=2 hands=ab,ab islands=a,-,-,b,- placed=yes"
        match = oddsmith.advise("saebel", at=at, **self.SMALL).options
        title = oddsmith.advise(
            "saebel", at=f"{at} points={points}", championship=True, **self.SMALL
        )
        for one, other in zip(match, title.options, strict=True):
            assert (other.action, other.loss) == (
                one.action,
                pytest.approx(one.loss * (won - lost)),
            )
            assert other.value == pytest.approx(lost + one.value * (won - lost))


@pytest.mark.slow
def test_the_chart_for_any_ring_counts_full_islands_by_each_rings_limits():
    charts = oddsmith.chart("saebel", tokens=4)
    any_ring, overview = charts["any-ring"], charts["rings"].table
    assert set(any_ring.table.query("full_islands < 2")["action"]) == {"roll"}
    assert 0 < any_ring.cost < 0.002
    assert len(overview) == 31
    average = overview["chance_drawn"] @ overview["first_player"]
    assert average == pytest.approx(oddsmith.solve("saebel", tokens=4).values[0], abs=1e-7)


def test_the_explorer_says_how_to_renumber_a_ring():
    told = rings.renumbering("skull,4,1,2,saber,3,5")
    assert "next to the Saber, call them 2 and 3; away from the Saber, call them 1." in told


@pytest.mark.long
def test_every_ring_is_compiled_as_python_plays_it():
    game = games.find("saebel")
    for setup in game.setups(game.settings.read({})):
        model = model_of("saebel", **setup.settings)
        check_program(model, None)
        check_symmetry(model, np.vstack([*random_games(model, 20)]))

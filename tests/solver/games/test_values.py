"""Values computed from the rules by separate programs, or published."""

from fractions import Fraction

import pytest

import oddsmith


@pytest.mark.parametrize(
    ("game", "settings", "value", "kind", "states"),
    [
        ("pig", {}, "0.530592725", "bounded", 961_488),
        ("pig", {"players": 1}, "12.545232352", "bounded", 9_713),
        ("halloween", {}, "0.476474059742", "exact", 54_476),
        ("skulduggery", {"spirit": 1}, "0.509810422573", "bounded", 16_995),
        ("skulduggery", {"spirit": 4}, "0.509679070024", "bounded", 16_981),
        ("skulduggery", {"spirit": 1, "advanced": True}, "0.509301784553", "bounded", 16_995),
        ("skulduggery", {"spirit": 1, "players": 1}, "0.439843660770", "bounded", 62_593),
        ("saebel", {"ring": "none", "tokens": 4}, "0.601790134279", "bounded", 1_198),
        ("saebel", {"ring": "1,2,skull,5,saber,3,4"}, "0.599294155434", "bounded", 254_338),
        pytest.param(
            "microbin", {}, "0.462342037843", "bounded", 32_769_804, marks=pytest.mark.long
        ),
    ],
)
def test_the_first_seats_value(game, settings, value, kind, states):
    result = oddsmith.solve(game, **settings)
    last_digit = 10.0 ** -len(value.partition(".")[2])
    assert result.values[0] == pytest.approx(float(value), abs=last_digit)
    assert (result.accuracy.kind, result.states) == (kind, states)
    assert result.accuracy.error <= 1e-9


def test_one_turn_of_halloween_dice():
    value = oddsmith.solve("halloween", players=1, rounds=1).values[0]
    assert abs(Fraction(value) - Fraction(6259159171, 725594112)) < 1e-13
    best = [
        oddsmith.advise("halloween", at=f"total={total}", players=1, rounds=1).options[0].action
        for total in range(13)
    ]
    assert best == [f"roll {dice}" for dice in "333332211111"] + ["stop"]


def test_a_random_spirit_is_the_average_of_low_and_high():
    result = oddsmith.solve("skulduggery")
    assert result.values[0] == pytest.approx((0.509810422573 + 0.509679070024) / 2, abs=1e-11)
    assert result.rules["spirit"] == "random"


def test_pig_against_hold_at_20():
    """The first two are Neller and Presser's (2004)."""

    def first_wins(*strategies):
        return oddsmith.odds("pig", "win", strategies=strategies).answers["seat-1"].value

    assert first_wins("best-response", "hold-at-20") == pytest.approx(0.5874, abs=5e-5)
    assert first_wins("hold-at-20", "best-response") == pytest.approx(0.4776, abs=5e-5)
    assert first_wins("optimal", "hold-at-20") == pytest.approx(0.571498, abs=5e-7)
    assert first_wins("hold-at-20", "optimal") == pytest.approx(0.491658, abs=5e-7)


@pytest.mark.long
def test_halloween_dice_for_three():
    result = oddsmith.solve("halloween", players=3)
    assert result.values == pytest.approx([0.311921376, 0.331949058, 0.356129566], abs=1e-8)


@pytest.mark.long
def test_skulduggery_for_three():
    result = oddsmith.solve("skulduggery", players=3, spirit=1)
    assert result.values == pytest.approx([0.337633, 0.336190, 0.326177], abs=1e-5)
    assert result.accuracy.kind == "equilibrium"
    assert result.accuracy.error <= 1e-6 < result.worst_position.error


@pytest.mark.long
def test_saebel_for_three():
    result = oddsmith.solve("saebel", players=3, tokens=3, ring="1,skull,saber,2,3,4,5")
    assert result.values == pytest.approx([0.520448, 0.300245, 0.179307], abs=1e-5)

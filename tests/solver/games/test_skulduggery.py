import pytest

import oddsmith
from oddsmith.solver.language.rules.moves import NOBODY
from tests.support.helpers import fields_in, model_of, play, read_typed


class Table:
    """Plays on from a position. A number rolls those faces; a word answers a chance to shatter."""

    def __init__(self, position, *steps, spirit=2, **settings):
        self.model = model_of("skulduggery", spirit=spirit, **settings)
        steps = [
            part for step in steps for part in (("roll", step) if type(step) is int else [step])
        ]
        self.state, self.events = play(self.model, read_typed(self.model, position)[0], *steps)
        at = fields_in(self.model, self.state)
        self.scores, self.skulls = at["score"][:, 0].tolist(), at["skulls"][:, 0].tolist()
        self.coin_out, self.next = bool(at["coin_out"][0]), (at["roller"][0] + 1, at["dice"][0])

    @property
    def shares(self):
        assert self.model.moves(self.state)[0] == NOBODY
        return self.model.payoffs(self.state[None])[0].tolist()


class TestTheRulebooksExamples:
    def test_two_spirit_dice_then_one_then_none(self):
        table = Table("skulls=0,0", 225, 246, 135)
        assert (table.scores, table.next) == ([6, 0], (2, 3))

    def test_an_opponent_shatters_one_of_two(self):
        table = Table("", 225, "pass", "shatter")
        assert (table.scores, table.skulls, table.next) == ([1, 0], [1, 0], (1, 2))

    def test_a_lone_spirit_die_is_shattered(self):
        table = Table("", 246, "pass", "shatter")
        assert (table.scores, table.next) == ([0, 0], (2, 3))

    def test_a_scored_spirit_triple_leaves_the_coin_out(self):
        assert Table("", 444).coin_out
        table = Table("", 444, 222, "pass", "pass")
        assert (table.coin_out, table.scores) == (True, [0, 10])

    def test_a_high_straight_with_a_spirit_die(self):
        table = Table("scores=7,7 skulls=0,0", 456, spirit=5)
        assert (table.scores, table.next) == ([7, 6], (1, 3))

    def test_a_low_straight_with_a_spirit_die(self):
        assert Table("scores=3,3 skulls=0,0", 123).scores == [5, 4]

    def test_a_shattered_straight_keeps_its_point(self):
        table = Table("scores=2,6", 123, "pass", "shatter", spirit=3)
        assert (table.scores, table.next) == ([3, 6], (2, 3))

    def test_a_bust(self):
        table = Table("scores=11,0 skulls=0,0", 225)
        assert (table.scores, table.next) == ([11, 0], (2, 3))
        assert "bust" in table.events

    def test_shattering_your_own_die_to_win(self):
        assert Table("scores=14,0", 225, "shatter", "pass").shares == [1, 0]

    def test_both_shatter_a_spirit_triple(self):
        table = Table("scores=10,0", 222, "shatter", "shatter")
        assert (table.scores, table.next) == ([11, 0], (1, 1))

    def test_three_on_14(self):
        position = "scores=14,14,14"
        assert Table(position, 123, "pass", "pass", "pass", players=3).shares == [0, 0.5, 0.5]
        assert Table(position, 123, "shatter", players=3).shares == [1 / 3] * 3


class TestRulings:
    def test_a_bust_takes_the_roll_or_the_turn(self):
        assert Table("scores=6,0 skulls=0,0", 225, 225).scores == [11, 0]
        assert Table("scores=6,0 skulls=0,0", 225, 225, bust="turn").scores == [6, 0]

    def test_a_bust_goes_back_to_where_the_turn_began_which_is_never_higher(self):
        assert Table("scores=11,0 skulls=0,0 start=9", 225, bust="turn").scores == [9, 0]
        with pytest.raises(oddsmith.OddsmithError, match="start can be 0 to 11"):
            Table("scores=11,0 skulls=0,0 start=12", 225, bust="turn")

    def test_a_reclaimed_skull_can_be_spent_at_once_and_moves_no_coin(self):
        table = Table("scores=10,0 skulls=0,0", 222, "shatter")
        assert table.shares == [1, 0]
        assert (Table("skulls=0,0", 444).skulls, Table("skulls=0,0", 444).coin_out) == (
            [1, 0],
            False,
        )

    def test_no_score_goes_below_0(self):
        assert Table("", 456).scores == [0, 0]

    def test_scores_move_clockwise_and_skulls_stay(self):
        table = Table("scores=1,2,3 skulls=1,0,0 coin=out", 444, players=3)
        assert (table.scores, table.skulls, table.coin_out) == ([3, 1, 2], [1, 0, 0], False)

    def test_banishing_costs_the_skull(self):
        table = Table("coin=out", "banish")
        assert (table.skulls, table.coin_out) == ([0, 1], False)

    @pytest.mark.parametrize(
        ("score", "roll", "event"), [(3, 44, True), (3, 22, False), (11, 22, True), (3, 45, False)]
    )
    def test_pairs_in_advanced_mode(self, score, roll, event):
        position = f"scores={score},0 skulls=0,0 dice=2"
        table = Table(position, roll, advanced=True)
        assert (table.coin_out, table.skulls) == (event, [0, 0])
        assert not Table(position, roll).coin_out


class TestTheSpectre:
    @pytest.mark.parametrize(
        ("position", "roll", "shatters"),
        [
            ("scores=0,0", 225, True),
            ("scores=0,0", 246, False),
            ("scores=14,0", 246, True),
            ("scores=11,0", 225, False),
            ("scores=1,0 first=no", 246, True),
            ("scores=1,0 first=no", 222, False),
            ("scores=1,0 skulls=1,3 dice=2 struck=yes", 24, False),
        ],
    )
    def test_on_your_roll(self, position, roll, shatters):
        assert Table(position, roll, players=1).skulls[1] == 3 - shatters

    def test_it_reclaims_all_three_skulls_or_none(self):
        assert Table("seat=2 skulls=1,0", 444, players=1).skulls == [1, 3]
        assert Table("seat=2 skulls=1,1", 444, players=1).skulls == [1, 1]

    def test_it_shatters_only_to_save_itself(self):
        assert Table("seat=2 scores=0,11 skulls=0,3", 225, players=1).scores == [0, 12]
        table = Table("seat=2 scores=0,11 skulls=0,3", 222, players=1)
        assert (table.scores, table.skulls) == ([0, 11], [0, 3])

    def test_without_skulls_it_swaps_and_leaves_its_dice_unscored(self):
        table = Table("seat=2 scores=9,2 skulls=1,0 coin=out", 225, players=1)
        assert (table.scores, table.coin_out, table.next) == ([2, 9], False, (1, 3))

    def test_it_banishes_when_ahead(self):
        ahead = "seat=2 scores=1,5 coin=out"
        assert Table(ahead, 135, players=1).coin_out
        assert not Table(ahead, 135, players=1, spectre_banish="any").coin_out
        assert Table(f"{ahead} first=no", 135, players=1).skulls == [1, 2]
        assert Table("seat=2 scores=5,5 coin=out first=no", 135, players=1).coin_out


class TestAdvice:
    def ask(self, at, spirit=2, **settings):
        return oddsmith.advise("skulduggery", at=at, spirit=spirit, **settings)

    def test_on_your_own_shatter(self):
        best, other = self.ask("seat=1 scores=14,9 skulls=1,0 coin=in dice=3 roll=2,2,5").options
        assert (best.action, best.value, best.loss) == ("shatter", pytest.approx(1, abs=1e-9), 0)
        assert other.loss == pytest.approx(1 - other.value)

    def test_on_an_opponents_shatter(self):
        advice = self.ask("scores=14,9 roll=2,4,6 decider=2")
        assert advice.seat == 2
        assert [option.action for option in advice.options] == ["shatter", "pass"]
        assert advice.options[1].value == pytest.approx(0, abs=1e-9)
        assert self.ask("scores=14,9 skulls=0,1 roll=2,4,6").seat == 2

    def test_after_the_roller_has_shattered(self):
        spent = self.ask("scores=14,9 roll=2,2,5 decider=2 shattered=1")
        same = self.ask("scores=14,9 skulls=0,1 dice=2 roll=2,5")
        assert spent.options == same.options

    def test_on_banishing(self):
        assert self.ask("scores=14,0 coin=out").options[0].action == "banish"
        assert self.ask("scores=0,14 coin=out").options[0].action == "roll"
        assert len(self.ask("scores=14,0 coin=out first=no").options) == 1

    def test_on_the_spectres_roll(self):
        advice = self.ask("seat=2 scores=3,14 roll=2,4,6", players=1)
        assert (advice.seat, advice.options[0].action) == (1, "shatter")

    def test_struck_may_describe_the_first_roll_itself(self):
        at = "scores=9,5 roll=2,2,5"
        assert self.ask(f"{at} struck=yes", players=1).options == self.ask(at, players=1).options

    def test_spirit_numbers_of_one_class_share_a_solution(self, empty_store):
        assert self.ask("roll=1,1,5", spirit=1).options == self.ask("roll=3,5,3", spirit=3).options
        assert len(oddsmith.cache()) == 1

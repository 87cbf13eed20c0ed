"""A change of settings, in the words of the rules."""

import pytest

from oddsmith import Guide, OddsmithError, Rules, per_seat, setting
from oddsmith.analysis.assessment.findings.levers import levers
from oddsmith.solver import games
from oddsmith.solver.language.changes import change_in_words


class Orchard(Rules):
    fruit = setting(4, "on each tree; the box has 10")
    target = setting(12, "Points to win.")
    stroll = setting(0, "what a walk gains")
    ladder_price = setting(1)
    raven = setting(False, "the raven may eat twice")
    baskets = setting(2)
    crows = setting(2)
    score = per_seat()

    guide = Guide(changes={"baskets": "carry {new} basket(s), not {old}", "crows": "{many} crows"})

    def turn(self, me):
        self.score[me] += 1

    def over(self):
        return max(self.score) > 1


def told(game, **changes):
    game = games.find(game)
    return change_in_words(game, game.settings.read({}), changes)


@pytest.mark.parametrize(
    ("game", "changes", "words"),
    [
        ("skulduggery", {"banish_price": 0}, "make banishing free"),
        ("halloween", {"over": 1}, "lose 1 pumpkin for each pip over, not 2"),
        ("halloween", {"pay": (2, 6, 9)}, "pay 6 pumpkins for rolling two dice, not 5"),
        (Orchard, {"fruit": 5}, "change the fruit on each tree from 4 to 5"),
        (Orchard, {"target": 9}, "change the points to win from 12 to 9"),
        (Orchard, {"stroll": 2, "target": 12}, "change what a walk gains from 0 to 2"),
        (Orchard, {"ladder_price": 0}, "change the ladder price from 1 to 0"),
        (Orchard, {"raven": True}, "play with “the raven may eat twice”"),
        (Orchard, {"baskets": 1}, "carry 1 basket, not 2"),
    ],
)
def test_a_change_is_an_order(game, changes, words):
    assert told(game, **changes) == words


@pytest.mark.parametrize("game", games.every(), ids=lambda game: game.name)
def test_a_built_in_game_has_words_of_its_own_for_every_step(game):
    assert {*game.guide.changes} == {one.name for one in game.settings} - {"players"}
    orders = [told(game, **lever.at(1)) for lever in levers(game, game.settings.read({}))]
    assert len({*orders}) == len(orders) and not any({*"_={("} & {*order} for order in orders)


def test_wording_that_cannot_be_filled_in_is_refused():
    with pytest.raises(OddsmithError, match="in braces"):
        told(Orchard, crows=3)

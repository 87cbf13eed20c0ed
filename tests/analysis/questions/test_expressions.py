"""Any question, by each of the ways in which it can be answered."""

import json
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import stormpy

import oddsmith
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from tests.analysis.questions.test_odds import POSITIONS, SMALL
from tests.conftest import ROOT
from tests.support.helpers import forbid_solving, model_of, read_typed
from tests.support.playtest import Playtest

EARLY = str(ROOT / "tests/support/games/early.py")
FUTURE = "oddsmith.solver.play.planner.routes"
CASES = {
    "pig": ("bust", "hold"),
    "halloween": ("beyond", "roll 2"),
    "skulduggery": ("straight", "pass"),
    "saebel": ("take", "stop"),
    "microbin": ("repeat", "roll"),
    EARLY: ("behind", "stop"),
}


def by_hand(model, state, event, action, turns):
    """Over so many turns: seat 1's events up to 2, whether seat 2 acts so, and who has won."""
    look, ended = Playtest(model).look, Counter()
    going = Counter({(state.tobytes(), 0, 0, 0): 1.0})
    while sum(going.values()) > 1e-13:
        following = Counter()
        for (packed, events, acted, played), chance in going.items():
            mover, moves, best, *_ = look(packed)
            state = np.frombuffer(packed, np.int32).copy()
            if mover == NOBODY or played == turns:
                ended[events, acted, mover == NOBODY and model.payoffs(state[None])[0, 0] > 0] += (
                    chance
                )
                continue
            moves = moves if mover == CHANCE else [moves[best]]
            for move in moves:
                own = event in move.events and state[SEAT] == 0
                acts = mover == 1 and model.actions[move.label].name == action
                key = min(2, events + own), acted or acts, played + ("turn" in move.events)
                following[move.state.tobytes(), *key] += (
                    chance * move.weight / sum(m.weight for m in moves)
                )
        going = following
    return ended


@pytest.mark.parametrize("game", CASES, ids=lambda game: game.rpartition("/")[2])
def test_every_way_of_answering_agrees_with_play_by_hand(game, monkeypatch):
    (event, action), settings, at = CASES[game], SMALL.get(game, {}), POSITIONS.get(game, "")
    model = model_of(game, **settings)
    ended = by_hand(model, read_typed(model, at)[0], event, action, 3)
    questions = {
        f"{event}[1] >= 2 or win[1]": lambda events, acted, won: events > 1 or won,
        f'{event}[1] == 1 and count("{action}")[2]': lambda events, acted, won: (
            events == 1 and acted
        ),
    }
    changes = [
        {},
        {"SMALL": 0},
        {"SMALL": 0, "_IN_A_TURN": 0},
        {"_BY_TABLE": 0, "_MOST_LISTED_STATES": 0},
    ]
    for change in changes:
        for name, value in change.items():
            monkeypatch.setattr(f"{FUTURE}.{name}", value)
        monkeypatch.setattr(f"{FUTURE}._MOVES_TO_SAMPLE", 1e5)
        for text, holds in questions.items():
            found = oddsmith.odds(game, text, at, within="3 turns", **settings)
            is_sampled = change is changes[-1]
            assert (found.accuracy.kind == "simulated") == is_sampled
            margin = 2 * found.accuracy.error if is_sampled else 1e-11
            expected = sum(chance for outcome, chance in ended.items() if holds(*outcome))
            assert found["answer"] == pytest.approx(expected, abs=margin)


@pytest.mark.parametrize("game", CASES, ids=lambda game: game.rpartition("/")[2])
def test_the_games_graph_and_its_own_step_agree_on_the_whole_game(game, monkeypatch):
    (event, _), settings, at = CASES[game], SMALL.get(game, {}), POSITIONS.get(game, "")
    asked = [
        (f"{event}[2] >= 2 and win[1]", {}),
        ("rolls[1] > 5 and turns[2] < 4", {"given": "margin[2] > 0"}),
        (f"{event} + seat", {"within": "2 rounds", "until": f"{event}[1]"}),
    ]

    def answers():
        found = (oddsmith.odds(game, text, at, **more, **settings) for text, more in asked)
        return [next(iter(one.answers.values())).value for one in found]

    monkeypatch.setattr(f"{FUTURE}.SMALL", 0)
    with monkeypatch.context() as patch:
        patch.setattr(f"{FUTURE}._IN_A_TURN", 0)
        on_the_graph = answers()
    monkeypatch.setattr(f"{FUTURE}.can_count", lambda *_: False)
    assert on_the_graph == pytest.approx(answers(), abs=1e-9)


def test_shared_turns_carry_a_counter_from_a_first_move(monkeypatch):
    def answers():
        found = oddsmith.odds("pig", "bust[1] + win[2]", "scores=70,80 total=25", after="all")
        return [one[name].value for one in found.after.values() for name in ("mean", "answer=1")]

    shared = answers()
    monkeypatch.setattr(f"{FUTURE}.can_count", lambda *_: False)
    assert shared == pytest.approx(answers(), abs=1e-9)


def by_storm(path, action, query):
    """On the exported model with one action kept, each use of which is a reward."""
    head, *states = re.split(r"^state ", path.read_text(), flags=re.MULTILINE)
    text = re.sub(r"(@nr_choices\n)\d+", rf"\g<1>{len(states)}", head).replace(
        "value\n", "value uses\n"
    )
    for state in states:
        title, *choices = state.split("\taction ")
        chosen = [one for one in choices if one.startswith(action) and choices[1:]]
        (choice,) = chosen or choices
        label = " last" * choice.startswith("end") + " won" * choice.startswith("end [1.0]")
        text += f"state {title.strip()}{label}\n\taction " + choice.replace(
            "]", f", {len(chosen)}]"
        )
    path.write_text(text)
    model, finely = stormpy.build_model_from_drn(str(path)), stormpy.Environment()
    finely.solver().min_max().precision = stormpy.Rational("1/100000000000")
    (asked,) = stormpy.parse_properties(query)
    result = stormpy.model_checking(model, asked, only_initial_states=True, environment=finely)
    return result.get_value(model.initial_states[0])


@pytest.mark.parametrize(
    ("question", "action", "query"),
    [
        ("win[1] and hold[1] <= 4", "hold", 'Pmax=? [F{"uses"}<=4 "won"]'),
        ("roll[1] < 6", "roll", 'Pmax=? [F{"uses"}<=5 "last"]'),
        ("roll[1]", "roll", 'R{"uses"}max=? [F "last"]'),
    ],
)
def test_storm_gets_our_answer(question, action, query, tmp_path):
    path = oddsmith.export("pig", "drn", out=tmp_path, target=18)
    ours = oddsmith.odds("pig", question, strategies=[f"always-{action}", "optimal"], target=18)
    assert next(iter(ours.answers.values())).value == pytest.approx(
        by_storm(path, action, query), abs=1e-8
    )


def exactly(game, *arguments, name="answer", **options):
    return Fraction(oddsmith.odds(game, *arguments, **options).answers[name].fraction)


def test_questions_about_the_dice_need_no_solve(empty_store, monkeypatch):
    forbid_solving(monkeypatch)
    roll = {"within": "next roll"}
    assert exactly("skulduggery", "dice.count(spirit) >= 2", players=4, **roll) == Fraction(2, 27)
    assert exactly("skulduggery", "straight-roll", name="straight-roll") == Fraction(1, 18)
    assert exactly("halloween", "sum(dice) > 13", after="roll three dice", **roll) == Fraction(
        35, 216
    )
    assert exactly("microbin", "repeat-roll", "covered=1,3,6", name="repeat-roll") == Fraction(1, 2)
    assert exactly("seven-skulls", "max(hand) > max(common)") == Fraction(
        sum((n * n - (n - 1) ** 2) * (n - 1) ** 3 for n in range(1, 13)), 12**5
    )
    # Island 2 has room only where it lies by the Skull, which is on one ring in three.
    full = "hands=5,6 islands=0,1,0,0,0 round=2"
    assert exactly("saebel", "take", full, given="dice == 2", **roll) == Fraction(2, 3)
    assert exactly("saebel", "take", full, given="dice != 2", **roll) == 0


def test_fields_are_as_the_table_stands_and_variables_while_they_last():
    at, roll = "round=2 seat=2 scores=17,8 dice=1,2", {"after": "roll 1", "within": "1 roll"}
    assert exactly("halloween", "scores[1] == 17 and score[2] == 15", at, **roll) == 1
    result = oddsmith.odds("pig", "total", "total=4", within="1 roll")
    assert result.distribution == pytest.approx(dict.fromkeys([0, 6, 7, 8, 9, 10], 1 / 6))
    assert "16.7% of the outcomes" in result.notes[-1]


def test_a_sum_of_dice_lasts_to_the_end_of_its_turn():
    assert exactly("halloween", "total == 13", after="roll 3", within="1 roll") == Fraction(21, 216)
    assert exactly("halloween", "(total > 13) == beyond", "dice=4,4", rounds=1) == 1
    with pytest.raises(oddsmith.OddsmithError, match="gone by then"):
        oddsmith.odds("pig", "total >= 20", until="hold", target=300, strategies="hold-at-5")


def test_a_span_may_end_where_a_condition_first_holds():
    # Whoever first has any points has the first turn without a 1.
    ends = {"until": "max(score) > 0", "strategies": "always-hold", "target": 25}
    assert oddsmith.odds("pig", "score[1] > 0", **ends)["answer"] == pytest.approx(6 / 7, abs=1e-9)
    assert exactly("pig", "rolls == 0", "scores=3,0", **ends) == 1


def test_a_throw_in_several_rolls_is_pointed_out():
    assert (
        "more dice can follow"
        in oddsmith.odds(str(ROOT / "examples/zombie_dice.py"), "len(dice)", within="1 roll").notes[
            0
        ]
    )


def test_a_named_question_is_a_short_form():
    def ask(question, **options):
        return oddsmith.odds("halloween", question, rounds=2, **options)

    margin = ask("margin=0")
    assert margin["margin=0"] == pytest.approx(ask("tie")["answer"], abs=1e-12)
    assert margin.answers["margin=0"].at_least == pytest.approx(ask("win[1]")["answer"], abs=1e-12)
    assert ask("win")["win"] == pytest.approx(ask("share[1]")["mean"], abs=1e-12)
    both = ask("win", given="beyond[1]")
    assert both["answer"] * both["given"] == pytest.approx(
        ask("win and beyond[1]")["answer"], abs=1e-12
    )
    assert ask("beyond-turn")["beyond-turn"] == ask("beyond", within="1 turn")["answer"]


@pytest.mark.parametrize("game", SMALL)
def test_the_odds_after_each_move_are_the_advice(game):
    at, settings = POSITIONS[game], SMALL[game]
    advice, event = oddsmith.advise(game, at, **settings), CASES[game][0]
    after = oddsmith.odds(game, "win", at, after="all", **settings).after
    assert {action: one["win"].value for action, one in after.items()} == pytest.approx(
        {option.action: option.value for option in advice.options}, abs=1e-9
    )
    worst = {"after": advice.options[-1].action, **settings}
    for named, text in (f"{event}-game-count", event), ("turns-left-mean", "turns"):
        expression = oddsmith.odds(game, f"{text} + 0", at, **worst)["mean"]
        assert oddsmith.odds(game, named, at, **worst)[named] == pytest.approx(expression, abs=1e-7)


def test_an_answer_names_the_move_that_it_assumes(cli):
    result = oddsmith.odds("pig", "bust-turn", "total=40")
    assert (result.move, result["bust-turn"]) == ("hold", 0)
    assert result.after["roll"]["bust-turn"].fraction == "1/6"
    text = cli("odds", "pig", "bust-turn", "--at", "total=40")[1]
    assert "assumes the move hold" in text and "after roll" in text and "scores=0,0" in text
    small = SMALL["microbin"] | {"at": "covered=1,3,6"}
    assert oddsmith.odds("microbin", "bust-roll", **small)["repeat-roll"] == 0.5
    all_six = oddsmith.odds("microbin", "all-six-turn", **small)
    assert all_six["all-six-turn"] == 0 < [*all_six.after.values()][1]["all-six-turn"].value


def test_one_value_is_shown_and_not_its_band(cli):
    rows = [line.split() for line in cli("odds", "pig", "margin=23", "--verbose")[1].splitlines()]
    one = json.loads(cli("odds", "pig", "margin=23", "--json")[1])["answers"]["margin=23"]
    assert ["23", f"{one['value']:.7%}", f"{one['at_least']:.3%}", f"{one['at_most']:.3%}"] in [
        row[:4] for row in rows
    ]
    assert one["at_least"] + one["at_most"] - one["value"] == pytest.approx(1, abs=1e-9)


def test_every_game_has_strategies_that_lean():
    def values(strategy):
        return oddsmith.odds(EARLY, "win", strategies=[strategy, "optimal"])["win"]

    assert values("never-roll") == values("always-stop") == values("hold-at-1") < values("optimal")
    assert values("hold-at-4") == values("always-roll") != values("hold-at-3")
    lean = {"strategies": ["never-force", "optimal"], **SMALL["microbin"]}
    assert oddsmith.odds("microbin", "force[1] > 0", **lean)["answer"] == 0
    assert oddsmith.odds("microbin", "force[1] > 0", **SMALL["microbin"])["answer"] > 0


def test_a_setting_keeps_its_keyword():
    class Named(oddsmith.Rules):
        players, after = 1, oddsmith.setting(2, "sides")
        score = oddsmith.per_seat()

        def turn(self, me):
            self.score[me] = self.roll(oddsmith.Die(self.after))

        def over(self):
            return self.score[0] > 0

        def payoff(self, seat):
            return self.score[0] == 1

    assert oddsmith.odds(Named, "win", after=4)["win"] == 0.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bsut > 1"], "did you mean 'bust'"),
        (["bust-rol"], "did you mean 'bust-roll'"),
        (["bust-turn > 0"], 'write bust, and add --within "1 turn"'),
        (["bust[0]"], "seats count from 1"),
        (["bust", "--given", "bust < 0"], "cannot happen"),
        (["total > 3"], "lasts only for a turn"),
        (["win", "--within", "3"], "turns, rounds or rolls"),
        (["win", "--within", "0 turns"], "number of turns must be"),
        (["win", "--until", "bsut"], "did you mean 'bust'"),
        (["win", "--until", "bust[1] > 1"], "takes an event, an action or"),
        (["bust-turn", "--within", "2 turns"], "a span of its own"),
        (["win", "--after", "fold", "--at", "total=4"], "give hold or roll"),
        (["__import__('os').system('true')"], "cannot be part of a question"),
    ],
)
def test_a_bad_question_gets_one_line(arguments, message, cli):
    status, out, error = cli("odds", "pig", *arguments, "--set", "target=25")
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error

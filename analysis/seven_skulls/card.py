"""The pocket card of a betting game: when to pay, a hand's grade, and how to bet each grade."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import compress
from typing import Any

import numpy as np

from oddsmith.analysis.charts.cards.printed import Blunders, Card, Panel, Section
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.seven_skulls import mixing
from oddsmith.analysis.seven_skulls.grading import GRADES, grading, in_steps
from oddsmith.analysis.seven_skulls.mistakes import chance_of_a_mistake
from oddsmith.analysis.seven_skulls.mixing import COIN, Spot
from oddsmith.analysis.seven_skulls.profiles import may_drop, strengths
from oddsmith.analysis.seven_skulls.rule_of_thumb import costs, exploited_for
from oddsmith.solver.games.seven_skulls.rules import SECOND_COIN
from oddsmith.solver.games.seven_skulls.slang import spell
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.betting import COINS, Deal
from oddsmith.solver.secrets.hands import Hand, frequencies
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch
from oddsmith.solver.store.passes import kept, pass_item

_ONE_HAND = "The card is for one hand, played for coins."
_BLUNDER = 1
"""A mistake that costs more than so many coins is a blunder."""
_NEARLY_SURE = 0.9
"""The card never drops a hand that has this much equity."""
_ANSWERS = {
    "drop": "give up the pot",
    "call": "pay what is asked",
    "raise": "by {most} times what you call, or all that you may",
}
_TOSS = "Where a cell has two moves, toss a coin in secret: heads for the left one."

_COLUMNS = 12
"""The bets take 2 columns with nothing to call, 3 for each seat facing a bet, and 4 for a raise."""
_FACING_A_BET, _FACING_A_RAISE = 2, 8


def spot_at(public: PublicState) -> Spot:
    """Return the card's column for a public state after the roll, and its actions there."""
    last, to_call = len(public.after) - 1, public.stage.to_call
    if not may_drop(public):
        return Spot(public.mover, (0, min(1, last), last))
    if min(public.stage.paid) == SECOND_COIN:
        return Spot(_FACING_A_BET + 3 * public.mover + min(to_call, 3) - 1, (0, 1, last))
    return Spot(_FACING_A_RAISE + int(np.searchsorted([2, 3, 5], to_call, "right")), (0, 1, last))


def card(asked: BettingModel) -> Card:
    """Return the card for one hand, from the store if it is there."""
    game, (plain, accuracy) = asked.game, _stored(asked)
    settings, notes = {**asked.settings, "goal": "hand"}, [_ONE_HAND] if asked.is_match else []
    return Card(
        Subject(game.manual.title, "", settings, COINS, notes),
        game.manual.credit,
        "",
        [*map(Section.from_plain, plain["sections"])],
        plain["example"],
        plain["costs"],
        accuracy,
        Blunders(plain["blunders"], _BLUNDER, accuracy),
        plain["exploited"],
    )


def taken_by_the_card(
    model: BettingModel, public: PublicState, roll: int | None, hand: int
) -> Floats:
    """Return how often the card takes each option at a public state."""
    plain, _ = _stored(model)
    if roll is None:
        return np.eye(2)[int(plain["pays"][public.mover][hand])]
    mixes = mixing.by_option(public, spot_at(public), np.array(plain["faces"]) / COIN)
    return mixes[:, grading(model.deal)[0][roll, hand]]


def _stored(asked: BettingModel) -> tuple[dict[str, Any], Accuracy]:
    settings = {**asked.settings, "goal": "hand"}
    model = BettingModel(asked.game, settings, asked.tolerance)
    item = pass_item(asked.game, settings, f"card to {model.tolerance}")
    return kept(item, lambda: _search(fetch(model)[0]))


def _search(solved: Equilibrium) -> tuple[dict[str, Any], Accuracy]:
    hand, example = solved.model.hand(), ""
    (before, sections), (grades, of_grades) = _paying(solved), grading(hand.deal)
    faces: Ints = np.zeros((mixing.ACTIONS, _COLUMNS, len(GRADES)), np.int64)
    # With no betting in this hand, the card checks and calls in any other.
    faces[0, :_FACING_A_BET], faces[1, _FACING_A_BET:] = COIN, COIN
    if any(public.after and public.stage.rolled for public in hand.public_states):
        is_allowed = np.ones(faces.shape, np.bool_)
        is_allowed[0, _FACING_A_BET:, grades[strengths(hand.deal)[1] >= _NEARLY_SURE]] = False
        # Where the pot is sure to be split, there is nothing to gain and no need to drop.
        is_allowed[:, :, -1] = faces[:, :, -1] > 0
        can_drop = is_allowed[0] & (np.arange(_COLUMNS) >= _FACING_A_BET)[:, None]
        faces = _plainly(
            hand, mixing.mixes_for(hand, spot_at, grades, before, is_allowed, can_drop)
        )
        bets = [*_betting(hand, faces, np.unique(grades), solved.model.settings["max_bet"])]
        sections += [of_grades, *bets]
        example = _example(hand.deal, grades, bets[0].panels[0])
    strategy = mixing.strategy_of(hand, faces / COIN, spot_at, grades, before)
    found = {
        "sections": [*map(asdict, sections)],
        "example": example,
        "faces": faces.tolist(),
        "pays": before[1::2].tolist(),
        "costs": costs(solved, strategy).tolist(),
        "exploited": exploited_for(solved, strategy),
        "blunders": chance_of_a_mistake(solved, strategy, _BLUNDER),
    }
    return found, solved.accuracy


def _plainly(hand: Hand, faces: Ints) -> Ints:
    """Where the boldest action is never more than the middle one, it goes by that name."""
    spots = [spot_at(one) for one in hand.round.public_states if one.after]
    is_alike = np.ones(faces.shape[1], np.bool_)
    is_alike[[one.column for one in spots if one.places[2] > one.places[1]]] = False
    moved = faces[2] * is_alike[:, None]
    return np.array([faces[0], faces[1] + moved, faces[2] - moved])


def _paying(solved: Equilibrium) -> tuple[Floats, list[Section]]:
    """For each higher die, find the least lower die that agrees best with the equilibrium."""
    hand = solved.model.hand()
    (high, low), before, rows = hand.deal.hands.T, hand.blank_before(), []
    title, labels, column = in_steps("Your higher die", high, int(high.max()))
    for public in hand.early:
        leaning = (frequencies(solved.strategy.before[public.rows])[1] - 0.5) * hand.deal.hand_ways
        bounds = np.arange(1, high.max() + 2)
        least = bounds[
            np.argmax([np.bincount(column, leaning * (low >= n)) for n in bounds], axis=0)
        ]
        pays = low >= least[column]
        before[public.rows] = ~pays, pays
        some = np.bincount(column, pays) > 0
        rows.append(np.where(some, np.where(least == 1, "P", least.astype(str)), "D").tolist())
    name = "Before the common dice: pay the second coin?"
    if not before[::2].any():
        return before, [Section(name, last="Always: pay.")] * bool(rows)
    legend = {m: w for m, w in (("D", "always drop"), ("P", "always pay")) if m in np.ravel(rows)}
    lead = "Pay if your lower die is at least the number in the table. If not, drop."
    panel = Panel("", ("You go", ["first", "second"]), (title, labels), rows, "Pay at (lower die)")
    return before, [Section(name, lead=lead, panels=[panel], legend=legend)]


def _betting(hand: Hand, faces: Ints, grades: Ints, most: int) -> Iterator[Section]:
    met = {spot_at(one).column for one in hand.round.public_states if one.after}
    openings = {
        "check": "pay nothing",
        "bet 1": "one coin",
        f"bet {most}": "or all that you may",
    }
    answers = {mark: words.format(most=most) for mark, words in _ANSWERS.items()}

    def panel(heading: str, first: int, title: str, labels: Sequence[str]) -> Iterator[Panel]:
        marks = [*_ANSWERS] if first else ["check", "bet 1", f"bet {most}"]
        if columns := {n: label for n, label in enumerate(labels, first) if n in met}:
            cells = [
                ["/".join(compress(marks, faces[:, n, grade])) for n in columns] for grade in grades
            ]
            rows = "Your grade", [GRADES[grade] for grade in grades]
            yield Panel(heading, rows, (title, [*columns.values()]), cells)

    call, bets = "Coins to call", ["1", "2", "3+" if most > 3 else "3"]
    tables = {
        "With nothing to call": [*panel("", 0, "You go", ["first", "second"])],
        "Facing the first bet": [
            *panel("If you go first, and checked", _FACING_A_BET, call, bets),
            *panel("If you go second", _FACING_A_BET + len(bets), call, bets),
        ],
        "Facing a raise": [*panel("", _FACING_A_RAISE, call, ["1", "2", "3–4", "5+"])],
    }
    for number, (title, panels) in enumerate(tables.items()):
        if panels:
            legend = answers if number else openings
            note = _TOSS + " Some weak hands bluff on purpose." * (not number)
            yield Section(title, note, panels=panels, legend=legend, is_overleaf=True)


def _example(deal: Deal, grades: Ints, opening: Panel) -> str:
    """The first player opens with a common hand, if it can be in a cell that needs the coin."""
    cells = dict(zip(opening.rows[1], (row[0] for row in opening.cells), strict=True))
    is_mixed = np.array(["/" in cells.get(grade, "") for grade in GRADES])
    ways = np.outer(deal.roll_ways, deal.hand_ways) * (deal.hands[:, 1] < deal.rolls[:, 1:2])
    weight = ways * (0.01 + is_mixed[grades]) * strengths(deal)[0]
    roll, hand = np.unravel_index(weight.argmax(), weight.shape)
    grade = GRADES[grades[roll, hand]]
    heads, _, tails = cells[grade].partition("/")
    return (
        f"You go first and hold {spell(deal.hands[hand])}, and the common dice are "
        f"{spell(deal.rolls[roll])}. That is grade {grade}. With nothing to call, the back of the "
        f"card says to {heads}{f' on heads, and to {tails} on tails' * bool(tails)}."
    )

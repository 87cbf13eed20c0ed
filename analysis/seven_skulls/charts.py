"""Charts of equilibrium play, and the set of all the game's charts."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from oddsmith.analysis.results.sheets import Curves, Heat, Shares, Sheet, Subject
from oddsmith.analysis.seven_skulls import equity_charts
from oddsmith.analysis.seven_skulls.equity_charts import by_score, dice_grid, hand_columns, on_roll
from oddsmith.analysis.seven_skulls.flow import bluffs, flows
from oddsmith.analysis.seven_skulls.profiles import strengths
from oddsmith.solver.games.seven_skulls import notation
from oddsmith.solver.games.seven_skulls.notation import TO_THE_ROLL
from oddsmith.solver.games.seven_skulls.slang import sides_of
from oddsmith.solver.language.guide.manual import as_spoken
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.equities import equity_of, showdowns
from oddsmith.solver.secrets.match import by_role
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.resolving import SURPRISING, consult
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch

_SEATS = ("First player", "Second player")
_MOST_PANELS = 8
_STRENGTH_BANDS = np.array([0, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95])
_FREQUENCY_DECIMALS = 4
_READING = (
    "A bar is split by how often to take each action. A bluff is a bet or raise with a hand that "
    "is behind those the other may hold by then."
)


def sheets(model: BettingModel, at: str) -> list[Sheet]:
    game, deal = model.game, model.deal
    position = game.position(at)
    if "hand" in position or "against" in position:
        raise OddsmithError("charts show every hand: give only common= and history= with --at")
    roll, history = _example_roll(deal), TO_THE_ROLL
    if "common" in position or "history" in position:
        known = notation.read(game, model.settings, position, in_play="history" in position)
        if known.roll is None:
            raise OddsmithError("a chart is for one common roll: give all three dice with common=")
        roll, history = known.roll, known.history or history
    solved, _ = fetch(model)
    subject = Subject(game.manual.title, "", model.settings, model.goal, ())
    found: list[Sheet] = [
        equity_charts.equity_grid(subject, deal),
        equity_charts.head_to_head(subject, deal),
        equity_charts.ranking(subject, deal, roll),
    ]
    if model.hand().root.after:
        found.append(_pay_or_drop(subject, solved))
    if model.hand().round.root.after:
        found += [_betting(subject, solved, roll, history), _by_strength(subject, solved)]
    if model.is_match:
        found.append(_match(subject, solved))
    return found


def _example_roll(deal: Deal) -> int:
    """11-7-5, or the like on other dice: a roll that tells many hands apart."""
    dice = np.maximum(1, np.array([11, 7, 5]) * sides_of(deal) // 12)
    return deal.rolls.tolist().index(dice.tolist())


def _pay_or_drop(subject: Subject, solved: Equilibrium) -> Heat:
    deal, tables = solved.model.deal, []
    for seat in range(2):
        decision = consult(solved, TO_THE_ROLL[:seat], None)
        drop, pay = decision.values.round(solved.accuracy.decimals)
        often = decision.frequencies[1]
        columns = {"pay": often.round(_FREQUENCY_DECIMALS), "value_pay": pay, "value_drop": drop}
        tables.append(hand_columns(deal).assign(seat=seat + 1, **columns))
    headings = _SEATS[0], f"{_SEATS[1]}, once the first has paid"
    return Heat(
        name="pay",
        title="Pay or drop",
        subject=subject,
        note="Whether to pay the second coin. A number says how often to pay with that hand.",
        cells=pd.concat(tables, ignore_index=True),
        accuracy=solved.accuracy,
        panels={h: dice_grid(deal, t["pay"]) for h, t in zip(headings, tables, strict=True)},
        meaning="pay",
        ends=("drop", "pay"),
    )


def _decisions(public: PublicState, history: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The histories of the decisions from `public` on, the shortest first."""
    waiting = [(public, history)]
    for public, history in waiting:
        yield history
        waiting += [
            (child, (*history, move)) for move, child in public.after.items() if child.after
        ]


def _heading(public: PublicState, moves: Sequence[str]) -> str:
    """`moves` are those since the first decision of the chart."""
    moves = [*map(as_spoken, moves)]
    lines = [", ".join(moves[start : start + 2]) for start in range(0, len(moves), 2)]
    words = "after\n" + ",\n".join(lines) if moves else "to act"
    return f"{_SEATS[public.mover].split()[0]},\n{words}"


def _averaged(shares: Floats, weights: Floats, group: Ints, public: PublicState) -> pd.DataFrame:
    """The weighted mean of each action's share within each group; NaN for one of no weight."""
    sums = [np.bincount(group.ravel(), (share * weights).ravel()) for share in shares]
    totals = np.bincount(group.ravel(), weights.ravel())
    return pd.DataFrame(np.transpose(sums), columns=list(public.after)).div(totals, axis=0)


def _betting(subject: Subject, solved: Equilibrium, roll: int, start: tuple[str, ...]) -> Shares:
    deal, first = solved.model.deal, solved.model.hand().root
    for move in start:
        first = first.after[move]
    groups, labels = by_score(deal, roll)
    group = len(groups) - 1 - np.unique(deal.scores[roll], return_inverse=True)[1]
    panels, bluffing, tables, accuracies = {}, {}, [], []
    for history in itertools.islice(_decisions(first, start), _MOST_PANELS):
        decision = consult(solved, history, roll)
        reading, often = decision.reading, decision.frequencies
        public, held = reading.public, reading.ranges[reading.public.mover]
        bluff = bluffs(public, equity_of(showdowns(deal, reading.ranges[1 - public.mover])[roll]))
        heading = _heading(public, history[len(start) :]) + (" *" if reading.surprises else "")
        panels[heading] = _averaged(often, held, group, public)
        bluffing[heading] = _averaged(often * bluff, held, group, public)
        accuracies.append(reading.accuracy)
        tables += [
            hand_columns(deal, roll).assign(
                history=",".join(history),
                seat=public.mover + 1,
                gets_here=held > 0,
                action=action,
                frequency=often[place].round(_FREQUENCY_DECIMALS),
                value=decision.values[place].round(reading.accuracy.decimals),
                bluff=bluff[place] & (often[place] > 0),
            )
            for place, action in enumerate(public.after)
        ]
    note = f"{_READING} No bar means that best play never gets there with those dice."
    if start != TO_THE_ROLL:
        note = f"After {', '.join(start)}. {note}"
    if any(heading.endswith("*") for heading in panels):
        note += f" * After a move that best play makes under {SURPRISING:.0%} of the time."
    return Shares(
        name="betting",
        title="How to bet on one roll",
        subject=on_roll(subject, deal, roll),
        note=note,
        cells=pd.concat(tables, ignore_index=True),
        accuracy=weakest(accuracies),
        labels=labels,
        panels=panels,
        bluffs=bluffing,
    )


def _by_strength(subject: Subject, solved: Equilibrium) -> Shares:
    deal, hand = solved.model.deal, solved.model.hand()
    strength = strengths(deal)[1]
    band = np.searchsorted(_STRENGTH_BANDS / 100, strength, side="right")
    present, group = np.unique(-band, return_inverse=True)
    edges = [(_STRENGTH_BANDS[n - 1], [*_STRENGTH_BANDS, 100][n]) for n in -present]
    bands = pd.DataFrame(edges, columns=["strength_from", "strength_to"])
    dealt = np.bincount(group.ravel(), np.outer(deal.roll_ways, deal.hand_ways).ravel())
    panels, bluffing, tables = {}, {}, []
    for flow in itertools.islice(flows(hand, solved.strategy), _MOST_PANELS):
        heading, chance = _heading(flow.public, flow.history), flow.chance(deal)
        panels[heading] = _averaged(flow.frequencies, chance, group, flow.public)
        bluffing[heading] = _averaged(
            flow.frequencies * flow.bluffs(deal), chance, group, flow.public
        )
        tables += [
            bands.assign(
                history=",".join((*TO_THE_ROLL, *flow.history)),
                seat=flow.public.mover + 1,
                action=action,
                frequency=panels[heading][action],
                bluff=bluffing[heading][action],
            )
            for action in flow.public.after
        ]
    labels = {
        "strength": [f"{low}–{high}%" for low, high in edges],
        "dealt": [f"{share:.1%}" for share in dealt / dealt.sum()],
    }
    return Shares(
        name="by-strength",
        title="How to bet, by the strength of your hand",
        subject=subject,
        note="Strength is your share of the pot against a random hand, once the common dice are "
        f"rolled. All rolls are pooled, by how often play gets to each. {_READING}",
        cells=pd.concat(tables, ignore_index=True).dropna().round(_FREQUENCY_DECIMALS),
        accuracy=solved.accuracy,
        labels=pd.DataFrame(labels),
        panels=panels,
        bluffs=bluffing,
    )


def _match(subject: Subject, solved: Equilibrium) -> Curves:
    total = solved.model.total
    coins = pd.RangeIndex(total + 1, name=f"Your coins, of the {total} on the table")
    chances = pd.DataFrame(by_role(solved.first_player).T, coins, ["first", "second"])
    lines = 100 * chances.add_prefix("you are ").add_suffix(" in the next hand")
    return Curves(
        name="chance",
        title="The chance of taking all the coins",
        subject=subject,
        note="If neither seat had an edge, your chance would be your share of the coins. The "
        "lower plot shows how far it is from that.",
        cells=chances.round(solved.accuracy.decimals).reset_index(names="coins"),
        accuracy=solved.accuracy,
        panels={
            "Your chance, in %": lines,
            "Above your share of the coins, in points": lines.sub(100 * coins / total, axis=0),
        },
    )

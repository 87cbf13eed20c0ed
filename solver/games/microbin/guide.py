"""How Microbin is typed, told, charted and reported. None of it changes a value."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from oddsmith import (
    Axis,
    Dial,
    Guide,
    Layout,
    Manual,
    Notation,
    Setup,
    Spoken,
    Strategy,
    TypedPosition,
    Variant,
    View,
    text,
    topics,
)

from . import rewards, rules
from .choices import CHOICES, COUNT, SUMS, card, may_stop, perks, repeats
from .rules import ALL_FACES, FACES, FORCE_PRICE, PIPS, STARTING_PERKS, bit

CAVEAT = (
    "This rests on an assumed reward chart, as we do not have the game's card. Copy the real one "
    "into a CSV file with the columns pips,points,perks, and pass it with --set chart=card.csv."
)


_ROWS = "\n".join(
    f"| {pips} | {points} | {perks} | {'assumed' if 0 < pips < rewards.ALL_PIPS else 'rules'} |"
    for pips, (points, perks) in rewards.chart_of(rewards.ASSUMED).items()
)


MANUAL = Manual(
    title="Microbin",
    summary="Cover faces of one die without repeating one, and spend perks to bend your luck.",
    credit="Designed by Michael and Lisa Eskue (version 1.5, 2017).",
    rules=f"""\
Everyone starts with no points and two of each **perk**: Re-roll (you can hold 3) and Cancel (2).

On your turn, roll the die, look at it, and do one of these:

- **Accept** it. A new face is covered, and you **stop** or **roll** again. A face that is already
  covered is a **bust**: you take the chart's first row, and your turn ends.
- Spend a **Re-roll** to throw it again.
- Spend a **Cancel** to ignore it and stop.

When you stop, each opponent in turn may pay any two perks to **Force** you to roll again. If none
does, add up the faces and **take** any row that the sum reaches, choosing the kind of its perks.
Covering all six faces stops you at once, and the last row also gives you another turn.

| pips at least | points | perks | source |
| --- | --- | --- | --- |
{_ROWS}

Once someone has 15 points, the round is played to its end. The highest score wins; a tie goes to
the most perks, and then to the later seat.
""",
    rulings=[
        "The rules give the limit on Cancels both as 2 and as 3. We take 2; see `cancel_max`.",
        "A perk can be spent on any roll: a good one, a forced one, or the result of a Re-roll "
        "(unless `reroll_final=true`). A Cancel is a stop, and earns a reward.",
        "A player who stops may take the bust row, so a stop always earns something.",
        "A perk gained above its limit is lost.",
        "Force is paid with any two perks, and can be used at each stop, but not after a bust or "
        "six covered faces. A Cancel that it overrides stays spent.",
        "The extra turn is played even at 15 or more, so scores have no upper limit.",
    ],
    actions="stop, roll; accept, reroll, cancel; allow, force reroll+cancel and the like; take 12, "
    "take 9 cancel and the like (the row's pips, then the perks chosen)",
)


# Positions, as they are typed and told.


HIGHEST_SCORE = 999


def faces(covered: int) -> list[int]:
    return [face for face in FACES if covered & bit(face)]


_LOWEST = np.array([min(faces(covered), default=0) for covered in range(ALL_FACES + 1)])


def face_rolled(p: Any) -> Any:
    """One repeat busts like another, so the lowest covered face stands for all."""
    return np.where(p.new_face, p.new_face, _LOWEST[p.covered])


def read(opening: Any, typed: TypedPosition) -> Any:
    table, covered = _table(opening, typed), _covered(typed)
    asked = [name for name in ("stopped", "reward") if name in typed and typed.flag(name, True)]
    face = typed.whole("roll", 0, 1, len(FACES)) if "roll" in typed else 0
    rerolled = "rerolled" in typed and typed.flag("rerolled", False)
    if rerolled and not face:
        raise text.impossible("rerolled=yes describes a roll, so give roll= as well")
    if "decider" in typed and asked != ["stopped"]:
        raise text.impossible("decider names who may Force, so say stopped=yes as well")
    if len(asked) + bool(face) > 1:
        raise text.impossible("ask one thing at a time, with roll=, stopped=yes or reward=yes")
    if covered == ALL_FACES and face:
        raise text.impossible("covering all six faces stops the turn at once; leave out roll")
    if covered == ALL_FACES and asked != ["reward"]:
        typed.remarks.append(
            "Covering all six faces stops the turn at once, so the reward is next."
        )
        asked = ["reward"]
    if asked == ["stopped"] and "decider" not in typed and not _able_to_force(table):
        typed.remarks.append("Nobody can Force here, so the reward is next.")
        asked = ["reward"]
    if face:
        return table.rolling("cover_faces", covered=covered, is_final=rerolled).after([face])
    if asked == ["reward"]:
        return table.deciding("take_reward", reached=table.row_reached[PIPS[covered]])
    if asked:
        payer = _payer(table, typed)
        passed = (payer - table.seat - 1) % table.players
        return table.deciding("is_forced", covered=covered, payer=payer, passed=passed)
    return table.deciding("cover_faces", covered=covered) if covered else table


def _table(opening: Any, typed: TypedPosition) -> Any:
    seats, target = opening.players, opening.target
    roller = typed.whole("seat", 1, 1, seats) - 1
    scores = typed.wholes("scores", [0] * seats, 0, HIGHEST_SCORE)
    for seat in range(roller + 1, seats):
        if scores[seat] >= target:
            raise text.finished(f"the round in which seat {seat + 1} reached {target} has ended")
    rerolls = typed.wholes("rerolls", opening.rerolls.tolist(), 0, opening.reroll_max)
    cancels = typed.wholes("cancels", opening.cancels.tolist(), 0, opening.cancel_max)
    return opening.starting(seat=roller, score=scores, rerolls=rerolls, cancels=cancels)


def _covered(typed: TypedPosition) -> int:
    covered = 0
    for face in typed.faces("covered", len(FACES)):
        if covered & bit(face):
            raise text.impossible(f"covered lists {face} twice; a repeated face is roll={face}")
        covered |= bit(face)
    if not covered:
        typed.note("covered", "-")
    return covered


def _others(p: Any) -> list[int]:
    return [int(p.seat + place) % p.players for place in range(1, p.players)]


def _able_to_force(p: Any) -> list[int]:
    perks = p.rerolls + p.cancels
    return [seat for seat in _others(p) if p.force and perks[seat] >= FORCE_PRICE]


def _payer(p: Any, typed: TypedPosition) -> int:
    if not p.force:
        raise text.impossible("with force=false nobody answers a stop; say reward=yes")
    others, able = _others(p), _able_to_force(p)
    payer = typed.whole("decider", (able or others)[0] + 1, 1, p.players) - 1
    if payer not in others:
        raise text.impossible(
            f"only the roller's opponent may Force; say decider={(able or others)[0] + 1}"
        )
    if payer not in able:
        instead = f"decider={able[0] + 1}" if able else "reward=yes"
        if "rerolls" not in typed and "cancels" not in typed:
            instead = f"what is held, with rerolls= and cancels=, or {instead}"
        raise text.impossible(f"seat {payer + 1} lacks the two perks to Force; say {instead}")
    return payer


def write(p: Any) -> dict[str, object]:
    # The state keeps only the row that was reached, so any faces with that sum will do.
    covered = PIPS.index(p.reached) if p.within("take_reward") else p.covered
    fields: dict[str, object] = {
        "seat": p.seat + 1,
        "scores": (p.score - min(0, p.score.min())).tolist(),
        "rerolls": p.rerolls.tolist(),
        "cancels": p.cancels.tolist(),
        "covered": faces(covered) or "-",
    }
    if p.within("answer_roll"):
        fields["roll"] = face_rolled(p)
    if p.within("is_forced") and p.players > 2:
        fields["decider"] = p.decider + 1
    flags = {
        "rerolled": p.is_final,
        "stopped": p.within("is_forced"),
        "reward": p.within("take_reward"),
    }
    return fields | {name: "yes" for name, holds in flags.items() if holds}


NOTATION = Notation(
    fields={
        "seat": "the roller, from 1",
        "scores": "in seat order",
        "rerolls": "the Re-rolls held, in seat order",
        "cancels": "the Cancels held, in seat order",
        "covered": "the faces covered in this turn; by itself, it asks whether to roll on",
        "roll": "the face just rolled, to ask whether to spend a perk",
        "rerolled": "yes, if that roll came from a Re-roll",
        "stopped": "yes, to ask whether an opponent should Force",
        "decider": "who may Force; by default the first who can pay",
        "reward": "yes, to ask which row to take; after a bust, leave out covered",
    },
    example="seat=1 scores=9,12 rerolls=2,1 cancels=0,2 covered=2,5,6 roll=5",
    read=read,
    write=write,
    stand_ins=["roll", "covered"],
)


def board(p: Any) -> str:
    covered = faces(p.covered)
    turn = (
        f"Covered {' '.join(map(str, covered))} = {sum(covered)}." if covered else "None covered."
    )
    if p.within("take_reward"):
        rows = (
            f"{pips} gives {row.points}"
            for pips, row in rewards.chart_of(p.chart).items()
            if pips <= p.reached
        )
        turn = f"Points by row: {', '.join(rows)}."
    return (
        f"Scores {text.by_seat(p.score)}. Re-rolls {text.by_seat(p.rerolls)}. "
        f"Cancels {text.by_seat(p.cancels)}. {turn}"
    )


_NEWS = {
    "repeat": "That is a repeat.",
    "bust": "Bust: only the first row is left to take.",
    "all-six": "All six faces are covered.",
    "forced": "The roller must go on.",
}


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    yield from (words for event, words in _NEWS.items() if event in events)
    if "turn" in events and after.seat == p.seat and not after.is_over():
        yield "That earns another turn."


def fields(p: Any) -> dict[str, Any]:
    """Give the position in the words that strategy functions and exports use."""
    return {
        **{
            name: getattr(p, name)
            for name in ("score", "seat", "rerolls", "cancels", "passed", "reached")
        },
        "rerolled": p.is_final,
        "covered": p.covered,
        "face": face_rolled(p) * p.within("answer_roll"),
    }


def actions(game: rules.Microbin) -> dict[str, str]:
    plain = {
        name: name[0].upper() for name in ("stop", "roll", "accept", "reroll", "cancel", "allow")
    }
    forces = {name: "R" * (rules.FORCE_PRICE - n) + "C" * n for n, name in enumerate(rules.FORCES)}
    takes = sorted(game.takes.items(), key=lambda pair: pair[1].pips)
    return (
        plain
        | forces
        | {name: f"{one.pips}{'R' * one.rerolls}{'C' * one.cancels}" for name, one in takes}
    )


def spoken(action: str) -> str:
    verb, *rest = re.split("[ +]", action)
    perks = [
        text.counted(count, name).replace("1 ", "a ", count == 1)
        for word, name in (("reroll", "Re-roll"), ("cancel", "Cancel"))
        if (count := rest.count(word))
    ]
    if verb == "take":
        return f"take row {rest[0]}" + (f", with {' and '.join(perks)}" if perks else "")
    plain = {"reroll": "Re-roll", "cancel": "Cancel", "allow": "let them stop"}
    return f"Force with {' and '.join(perks)}" if verb == "force" else plain.get(action, action)


# What people look at, and how they play.


EVENTS = {
    "bust": "a repeated face is accepted",
    "reroll": "a Re-roll is spent",
    "cancel": "a Cancel is spent",
    "forced": "the roller is Forced",
    "all-six": "all six faces are covered",
    "repeat": "the die shows a covered face",
}


def hold_at(p: Any, pips: int, spends: bool) -> dict[str, Any]:
    stops, saves = SUMS[p.covered] >= pips, repeats(p) & spends
    return {"stop": stops, "roll": True, "reroll": saves, "cancel": saves}


def in_words(p: Any) -> str:
    you, covered = p.decider, p.covered.item()
    lead = text.lead_in_words((p.of_seat(p.score, you) - p.of_best_other(p.score, you)).item())
    turn = f"{text.counted(COUNT[covered], 'face')} covered for {SUMS[covered]} pips"
    if p.within("take_reward").item():
        turn = f"row {p.reached.item()} reached"
    elif p.within("is_forced").item():
        turn = f"the roller stops with {turn}"
    elif p.within("answer_roll").item():
        turn += f", and a {p.new_face.item() or 'repeat'} rolled"
    return f"{lead}, with {text.counted(perks(p, you).item(), 'perk')}; {turn}"


def head_start(p: Any, seat: int) -> bool:
    p.score[seat] += 1
    return p.score[seat] < p.target


STRATEGIES = {
    "no-perks": Strategy(
        "stops on a sum of 12 or more, takes the highest row, and never spends a perk",
        lambda p, _: hold_at(p, 12, spends=False),
    ),
    "hold-at-N": Strategy(
        "stops on a sum of N or more, takes the highest row, and answers a repeat with a "
        "Re-roll or else a Cancel",
        lambda p, pips: hold_at(p, pips, spends=True),
        usual=lambda game: [12],
    ),
}


# The charts.


def _covered_axis(label: str, steps: Sequence[int], together: int = 0) -> Axis:
    """How many faces are covered, and the highest of `steps` that their sum reaches.

    Up to `together` faces share one value.
    """
    reached = np.array(steps)[np.searchsorted(steps, SUMS, side="right") - 1]
    codes = np.where(together >= COUNT, 0, 100 * COUNT + reached)
    values = np.unique(codes[len(FACES) > COUNT]).tolist()

    def word(code: int) -> str:
        count, sums = code // 100, SUMS[codes == code]
        pips = "–".join(map(str, sorted({sums.min(), sums.max()})))
        return (
            f"{count} face{'s' * (count > 1)}, sum {pips}" if count else f"up to {together} faces"
        )

    words = [word(code) for code in values]
    return Axis("covered", label, lambda p: codes[p.covered], values, words, coded=True)


def _perks_held(game: rules.Microbin) -> Axis:
    rerolls, cancels = range(game.reroll_max + 1), range(game.cancel_max + 1)
    return Axis(
        "perks",
        "Your perks: Re-rolls, then Cancels",
        lambda p: p.of_seat(10 * p.rerolls + p.cancels, p.seat),
        [10 * held + others for held in rerolls for others in cancels],
        [f"{held}R {others}C" for held in rerolls for others in cancels],
        coded=True,
    )


def charts(game: rules.Microbin) -> list[Layout]:
    target, chart = game.target, rewards.chart_of(game.chart)
    near = max(1, target - max(reward.points for reward in chart.values()))
    two = game.players == 2

    def top(p: Any) -> Any:
        return p.score.max(axis=0)

    stage = Axis(
        "stage",
        "",
        lambda p: top(p) >= near,
        [0, 1],
        [f"{'both' if two else 'all'} scores under {near}", f"someone on {near} or more"],
        coded=True,
    )
    standing = Axis(
        "standing",
        "",
        lambda p: p.of_seat(p.score, p.decider) == top(p),
        [0, 1],
        ["you are behind", "you are not behind"],
        coded=True,
    )
    purse = Axis(
        "purse",
        "",
        lambda p: np.minimum(p.of_seat(p.rerolls, p.decider), FORCE_PRICE),
        [2, 1, 0],
        ["two Re-rolls", "a Re-roll and a Cancel", "Cancels only"],
        coded=True,
    )
    perks, every_sum = _perks_held(game), range(rewards.ALL_PIPS + 1)

    def at(is_there: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda p: is_there(p) & (top(p) < target)

    def note(merged: str) -> str:
        return f"Once someone has {target}, ask advise instead. Merged: the seats, {merged}."

    usual = note("the exact scores, and " + ("your opponent's perks" if two else "others' perks"))
    return [
        Layout(
            name="stop-or-roll",
            title="Stop, or roll on?",
            note=usual,
            select=at(may_stop),
            panels=[standing],
            across=2,
            rows=_covered_axis("Covered so far", every_sum),
            columns=perks,
        ),
        Layout(
            name="perks",
            title="When to spend which perk",
            note=f"For a roll that would bust you. {usual}",
            select=at(repeats),
            panels=[stage],
            across=2,
            rows=_covered_axis("Covered so far", every_sum),
            columns=perks,
        ),
        Layout(
            name="force",
            title="When to Force, and what to pay with",
            note="Take the first row of panels that you can pay for, and the side that says where "
            "you stand. " + note("your exact score, and all other perks"),
            select=at(lambda p: p.within("is_forced")),
            panels=[purse, standing],
            across=2,
            rows=_covered_axis("What the roller has covered", sorted(chart), together=2),
            columns=Axis(
                "roller",
                "The roller's score",
                lambda p: p.of_seat(p.score, p.seat),
                range(target),
                every=math.ceil(target / 30),
            ),
        ),
        Layout(
            name="reward",
            title="Which reward to take",
            note="A cell gives the row's pips, then R for each Re-roll and C for each Cancel to "
            f"choose. {usual}",
            select=at(lambda p: p.within("take_reward")),
            panels=[stage],
            rows=Axis("reached", "The highest row you reach", lambda p: p.reached, sorted(chart)),
            columns=perks,
        ),
    ]


# The explorer.


Pair = tuple[int, int]


def views(game: rules.Microbin) -> list[View]:
    limits = game.reroll_max, game.cancel_max
    usual = min(STARTING_PERKS, limits[0]), min(STARTING_PERKS, limits[1])
    held = [(r, c) for r in range(limits[0] + 1) for c in range(limits[1] + 1)]
    in_words = {
        f"{text.counted(r, 'Re-roll')}, {text.counted(c, 'Cancel')}": (r, c) for r, c in held
    }
    perks = Dial.worded(
        "Your Re-rolls and Cancels", {f"{r}R {c}C": (r, c) for r, c in held}, held.index(usual)
    )
    most = max(reward.points for reward in rewards.chart_of(game.chart).values())
    scores = Dial.spread(0, game.target - 1 + most, 20)
    dials = [
        Dial("Your seat", range(1, game.players + 1)),
        Dial("Your score", scores),
        Dial("Their score", scores),
        Dial.worded("Their perks", in_words, held.index(usual)),
    ]
    sets = sorted(map(faces, range(1, ALL_FACES)), key=lambda some: (len(some), sum(some), some))
    words = {f"{' '.join(map(str, some))} = {sum(some)}": some for some in sets}
    covered = Dial.worded("Faces covered", words)
    by_sum = {sum(some): some for some in map(faces, range(ALL_FACES + 1))}
    reached = {str(pips): by_sum[pips] for pips in sorted(rewards.chart_of(game.chart))}

    def table(seat: int, yours: int, theirs: int, others: Pair, some: list[int], own: Pair) -> str:
        pairs = {
            "scores": (yours, theirs),
            "rerolls": (own[0], others[0]),
            "cancels": (own[1], others[1]),
        }
        places = range(1, game.players + 1)
        fields = (
            f"{name}={text.as_typed([pair[n != seat] for n in places])}"
            for name, pair in pairs.items()
        )
        return f"{' '.join(fields)} covered={text.as_typed(some) or '-'}"

    def view(title: str, rows: Dial, asks: str, you_roll: bool = True) -> View:
        def position(seat: int, *rest: Any) -> str | None:
            if not (you_roll or (game.force and sum(rest[-1]) >= FORCE_PRICE)):
                return None
            roller = seat if you_roll else (seat - 2) % game.players + 1
            return f"seat={roller} {table(seat, *rest)} {asks.format(*rest[-2])}"

        note = f"Scores over {scores[-1]} are left out."
        note += " So is a stop with no face covered." * (not you_roll)
        note += " All opponents stand alike." * (game.players > 2)
        return View(title, note, dials, rows, perks, position, is_separable=True)

    return [
        view("Stop, or roll on?", covered, ""),
        view("A roll that would bust you", covered, "roll={}"),
        view("Force their roll?", covered, "stopped=yes", you_roll=False),
        view("Which reward to take", Dial.worded("The highest row reached", reached), "reward=yes"),
    ]


# The report.


_PLAUSIBLE = {
    "steep": "0:0:1,8:1:0,12:1:1,15:2:0,18:3:0,20:4:0,21:5:0",
    "generous": "0:0:1,4:1:0,7:1:1,10:2:0,13:3:0,16:4:0,21:5:0",
    "rich in perks": "0:0:1,6:0:2,9:1:1,12:2:1,15:3:1,18:4:0,21:5:0",
    "without perks": "0:0:1,5:1:0,9:2:0,13:3:0,17:4:0,21:5:0",
    "coarse": "0:0:1,7:1:0,14:3:0,21:5:0",
}
"""Each keeps the two rows that the rules give, and rises from one to the other."""


CHANGES: dict[str, Any] = {
    "chart": lambda *_: "use another reward chart",
    "cancel_max": "let a player hold {new} Cancel(s), not {old}",
    "reroll_max": "let a player hold {new} Re-roll(s), not {old}",
    "reroll_final": lambda new, _: (
        "make the result of a Re-roll final" if new else "allow a perk on the result of a Re-roll"
    ),
    "force": lambda new, _: "play with Force" if new else "play without Force",
    "target": "play to {new} point(s), not {old}",
    "first_rerolls": lambda new, _: f"give the first player {text.counted(new, 'extra Re-roll')}",
}


def variants(game: rules.Microbin) -> list[Variant]:
    return [
        Variant("a player can hold 3 Cancels", {"cancel_max": 3}, True),
        Variant("a player can hold 2 Cancels", {"cancel_max": 2}, True),
        Variant("the result of a Re-roll must be accepted", {"reroll_final": True}, True),
        Variant("a perk may be spent on the result of a Re-roll", {"reroll_final": False}, True),
        Variant("no Force", {"force": False}),
        Variant("with Force", {"force": True}),
    ]


def report_topics(game: rules.Microbin) -> list[topics.Topic]:
    starts, others = {"The usual start": ""}, game.players - 1
    for perk, field in ("Re-roll", "reroll"), ("Cancel", "cancel"):
        if usual := min(STARTING_PERKS, getattr(game, f"{field}_max")):
            starts[f"One {perk} fewer"] = f"{field}s={usual - 1}" + f",{usual}" * others
    if game.target > 1:
        starts["One point more"] = "scores=1" + ",0" * others
    card = topics.Topic(
        "Without the game's card",
        "The rules give only the first and last rows of the reward chart. So the game was also "
        "solved with other plausible charts, each written as pips:points:perks.",
        [topics.Assumption("chart", {name: {"chart": rows} for name, rows in _PLAUSIBLE.items()})],
    )
    return [
        *([card] if game.chart == rewards.ASSUMED else []),
        topics.Topic(
            "The perks",
            "A perk can be priced by taking one from the first player before the game begins.",
            [topics.Starts(starts), topics.Uptake(["reroll", "cancel", "force"])],
        ),
        topics.Topic(
            "The reward rows",
            "A player who stops may take any row that the sum reaches, and so give up points for "
            "perks. Each action is named by its row's pips and the perks chosen.",
            [topics.Uptake(["take"])],
        ),
    ]


# What the solver is told.


def setups(values: Mapping[str, Any]) -> list[Setup]:
    """A file with the assumed rows plays like the assumed chart."""
    same = values["chart"] == rewards.spelled_out(rewards.ASSUMED)
    return [Setup({**values, "chart": rewards.ASSUMED} if same else values)]


def size(game: rules.Microbin) -> float:
    chart = rewards.chart_of(game.chart)
    perks = ((game.reroll_max + 1) * (game.cancel_max + 1)) ** game.players
    step = math.gcd(*(reward.points for reward in chart.values()))
    scores = game.target // step + 1
    # Extra turns take the scores far beyond the target, if they earn points.
    extra = min(1, chart[rewards.ALL_PIPS].points / step / 5)
    return (
        530
        * (perks - 0.6)
        * (scores + 5 * extra) ** 2
        * (scores + 39 * extra) ** (game.players - 2)
    )


class Microbin(rules.Microbin):
    guide = Guide(
        manual=MANUAL,
        events=EVENTS,
        actions=actions,
        head_start=head_start,
        strategies=STRATEGIES,
        choices=CHOICES,
        mechanics={"Re-roll": ["reroll"], "Cancel": ["cancel"], "Force": rules.FORCES},
        card=card,
        charts=charts,
        views=views,
        spoken=spoken,
        variants=variants,
        changes=CHANGES,
        topics=report_topics,
        caveats=lambda game: [CAVEAT] if game.chart == rewards.ASSUMED else [],
        notation=NOTATION,
        fields=fields,
        board=board,
        causes={"bust": "repeat"},
        names={
            "score": Spoken("score", "points"),
            "rerolls": Spoken("rerolls", "the Re-rolls held"),
            "cancels": Spoken("cancels", "the Cancels held"),
            "covered": Spoken("covered", "the turn's faces", lambda n: (*faces(n),)),
        },
        in_words=in_words,
        commentary=commentary,
        unspoken=["roll", "accept", "allow"],
        size=size,
        repeats=True,
        canonical_actions={},
        cut_error=lambda game: rewards.NEGLIGIBLE * (game.players - 1),
        setups=setups,
    )


GAME = Microbin

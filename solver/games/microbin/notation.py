"""Typed positions of Microbin."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from oddsmith import Notation
from oddsmith.solver.games.microbin.rewards import chart_of
from oddsmith.solver.games.microbin.rules import ALL_FACES, FACES, FORCE_PRICE, PIPS, bit
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible

HIGHEST_SCORE = 999


def faces(covered: int) -> list[int]:
    return [face for face in FACES if covered & bit(face)]


_LOWEST = np.array([min(faces(covered), default=0) for covered in range(ALL_FACES + 1)])


def face_rolled(p: Any) -> Any:
    """One repeat busts like another, so the lowest covered face stands for all."""
    return np.where(p.new_face, p.new_face, _LOWEST[p.covered])


def read(opening: Any, typed: Position) -> Any:
    table, covered = _table(opening, typed), _covered(typed)
    asked = [name for name in ("stopped", "reward") if name in typed and typed.flag(name, True)]
    face = typed.whole("roll", 0, 1, len(FACES)) if "roll" in typed else 0
    rerolled = "rerolled" in typed and typed.flag("rerolled", False)
    if rerolled and not face:
        raise impossible("rerolled=yes describes a roll, so give roll= as well")
    if "decider" in typed and asked != ["stopped"]:
        raise impossible("decider names who may Force, so say stopped=yes as well")
    if len(asked) + bool(face) > 1:
        raise impossible("ask one thing at a time, with roll=, stopped=yes or reward=yes")
    if covered == ALL_FACES and face:
        raise impossible("covering all six faces stops the turn at once; leave out roll")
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


def _table(opening: Any, typed: Position) -> Any:
    seats, target = opening.players, opening.target
    roller = typed.whole("seat", 1, 1, seats) - 1
    scores = typed.wholes("scores", [0] * seats, 0, HIGHEST_SCORE)
    for seat in range(roller + 1, seats):
        if scores[seat] >= target:
            raise finished(f"the round in which seat {seat + 1} reached {target} has ended")
    rerolls = typed.wholes("rerolls", opening.rerolls.tolist(), 0, opening.reroll_max)
    cancels = typed.wholes("cancels", opening.cancels.tolist(), 0, opening.cancel_max)
    return opening.starting(seat=roller, score=scores, rerolls=rerolls, cancels=cancels)


def _covered(typed: Position) -> int:
    covered = 0
    for face in typed.faces("covered", len(FACES)):
        if covered & bit(face):
            raise impossible(f"covered lists {face} twice; a repeated face is roll={face}")
        covered |= bit(face)
    if not covered:
        typed.note("covered", "-")
    return covered


def _others(p: Any) -> list[int]:
    return [int(p.seat + place) % p.players for place in range(1, p.players)]


def _able_to_force(p: Any) -> list[int]:
    perks = p.rerolls + p.cancels
    return [seat for seat in _others(p) if p.force and perks[seat] >= FORCE_PRICE]


def _payer(p: Any, typed: Position) -> int:
    if not p.force:
        raise impossible("with force=false nobody answers a stop; say reward=yes")
    others, able = _others(p), _able_to_force(p)
    payer = typed.whole("decider", (able or others)[0] + 1, 1, p.players) - 1
    if payer not in others:
        raise impossible(
            f"only the roller's opponent may Force; say decider={(able or others)[0] + 1}"
        )
    if payer not in able:
        instead = f"decider={able[0] + 1}" if able else "reward=yes"
        if "rerolls" not in typed and "cancels" not in typed:
            instead = f"what is held, with rerolls= and cancels=, or {instead}"
        raise impossible(f"seat {payer + 1} lacks the two perks to Force; say {instead}")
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
            for pips, row in chart_of(p.chart).items()
            if pips <= p.reached
        )
        turn = f"Points by row: {', '.join(rows)}."
    return (
        f"Scores {by_seat(p.score)}. Re-rolls {by_seat(p.rerolls)}. Cancels {by_seat(p.cancels)}. "
        f"{turn}"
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

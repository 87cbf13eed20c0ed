"""Typed positions of Microbin."""

from oddsmith.solver.description.model import Model, Notation, Talk, by_seat
from oddsmith.solver.games.microbin import rules as r
from oddsmith.solver.games.microbin.rewards import chart_of
from oddsmith.solver.reading.position import Position, finished, impossible
from oddsmith.solver.runtime.arrays import Ints


def read(model: Model, position: Position) -> Ints:
    s = _between_rolls(model, position)
    asked = [
        name for name in ("stopped", "reward") if name in position and position.flag(name, True)
    ]
    face = position.whole("roll", 0, 1, r.FACES) if "roll" in position else 0
    rerolled = "rerolled" in position and position.flag("rerolled", False)
    if rerolled and not face:
        raise impossible("rerolled=yes describes a roll, so give roll= as well")
    if "decider" in position and asked != ["stopped"]:
        raise impossible("decider names who may Force, so say stopped=yes as well")
    if len(asked) + bool(face) > 1:
        raise impossible("ask one thing at a time, with roll=, stopped=yes or reward=yes")
    if s[r.COVERED] == r.ALL_FACES and asked != ["reward"]:
        raise impossible("covering all six faces stops the turn at once; say reward=yes")

    if face:
        s[r.PHASE], s[r.FACE] = r.ROLLED, face
        s[r.REROLLED] = rerolled and model.settings["reroll_final"]
    elif asked:
        s[r.PHASE], s[r.PASSED] = r.STOPPED, model.seats - 2
        if asked == ["reward"]:
            return model.follow(s, r.ALLOW).state
        _ask_about_force(model, position, s)
    return s


def _between_rolls(model: Model, position: Position) -> Ints:
    s, seats, limits = model.opening(), model.seats, model.settings
    s[r.SEAT] = position.whole("seat", 1, 1, seats) - 1
    most = r.HIGHEST_TYPED_SCORE
    scores = s[r.SCORE :][:seats] = position.wholes("scores", [0] * seats, 0, most)
    for seat in range(s[r.SEAT] + 1, seats):
        if scores[seat] >= limits["target"]:
            raise finished(
                f"the round in which seat {seat + 1} reached {limits['target']} has ended"
            )
    for name, field, limit in (
        ("rerolls", r.REROLLS, "reroll_max"),
        ("cancels", r.CANCELS, "cancel_max"),
    ):
        s[field:][:seats] = position.wholes(name, s[field:][:seats].tolist(), 0, limits[limit])
    for face in position.faces("covered", r.FACES):
        if face in faces(s[r.COVERED]):
            raise impossible(f"covered lists {face} twice; a repeated face is roll={face}")
        s[r.COVERED] |= 1 << (face - 1)
    if not s[r.COVERED]:
        position.note("covered", "-")
    return s


def _ask_about_force(model: Model, position: Position, s: Ints) -> None:
    if not model.settings["force"]:
        raise impossible("with force=false nobody answers a stop; say reward=yes")
    others = [(s[r.SEAT] + place) % model.seats for place in range(1, model.seats)]
    able = [seat for seat in others if s[r.REROLLS + seat] + s[r.CANCELS + seat] >= r.FORCE_PRICE]
    payer = position.whole("decider", (able or others)[0] + 1, 1, model.seats) - 1
    if payer not in others:
        raise impossible(
            f"only the roller's opponent may Force; say decider={(able or others)[0] + 1}"
        )
    if payer not in able:
        instead = f"decider={able[0] + 1}" if able else "reward=yes"
        if "rerolls" not in position and "cancels" not in position:
            instead = f"what is held, with rerolls= and cancels=, or {instead}"
        raise impossible(f"seat {payer + 1} lacks the two perks to Force; say {instead}")
    s[r.PASSED] = others.index(payer)


def faces(covered: int) -> list[int]:
    return [face for face in range(1, r.FACES + 1) if covered >> (face - 1) & 1]


def write(model: Model, s: Ints) -> dict[str, object]:
    scores = s[r.SCORE :][: model.seats]
    covered = faces(s[r.COVERED])
    if s[r.PHASE] == r.REWARD:
        # The state keeps only the row that was reached, so any faces with that sum will do.
        every = map(faces, range(r.ALL_FACES + 1))
        covered = next(some for some in every if sum(some) == s[r.REACHED])
    fields: dict[str, object] = {
        "seat": s[r.SEAT] + 1,
        "scores": (scores - min(0, scores.min())).tolist(),
        "rerolls": s[r.REROLLS :][: model.seats].tolist(),
        "cancels": s[r.CANCELS :][: model.seats].tolist(),
        "covered": covered or "-",
    }
    if s[r.PHASE] == r.ROLLED:
        fields["roll"] = s[r.FACE]
    if s[r.PHASE] == r.STOPPED and model.seats > 2:
        fields["decider"] = model.moves(s)[0] + 1
    flags = {
        "rerolled": s[r.REROLLED],
        "stopped": s[r.PHASE] == r.STOPPED,
        "reward": s[r.PHASE] == r.REWARD,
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
)


def _board(model: Model, s: Ints) -> str:
    scores, rerolls, cancels = (
        by_seat(s[field:][: model.seats]) for field in (r.SCORE, r.REROLLS, r.CANCELS)
    )
    covered = faces(s[r.COVERED])
    turn = (
        f"Covered {' '.join(map(str, covered))} = {sum(covered)}." if covered else "None covered."
    )
    if s[r.PHASE] == r.REWARD:
        rows = chart_of(model.settings["chart"]).items()
        turn = (
            "Points by row: "
            + ", ".join(
                f"{pips} gives {reward.points}" for pips, reward in rows if pips <= s[r.REACHED]
            )
            + "."
        )
    return f"Scores {scores}. Re-rolls {rerolls}. Cancels {cancels}. {turn}"


TALK = Talk(unspoken=[r.ROLL, r.ACCEPT, r.ALLOW], board=_board)

"""The explorer's views of Microbin."""

from typing import Any

from oddsmith.solver.description.presentation.views import Dial, View, spread, worded
from oddsmith.solver.games.microbin import rewards
from oddsmith.solver.games.microbin.notation import faces
from oddsmith.solver.games.microbin.rules import ALL_FACES, FORCE_PRICE, STARTING_PERKS, Microbin
from oddsmith.solver.reading.parsing import typed
from oddsmith.solver.runtime.errors import counted

Pair = tuple[int, int]


def views(game: Microbin) -> list[View]:
    limits = game.reroll_max, game.cancel_max
    usual = min(STARTING_PERKS, limits[0]), min(STARTING_PERKS, limits[1])
    held = [(r, c) for r in range(limits[0] + 1) for c in range(limits[1] + 1)]
    in_words = {f"{counted(r, 'Re-roll')}, {counted(c, 'Cancel')}": (r, c) for r, c in held}
    perks = worded(
        "Your Re-rolls and Cancels", {f"{r}R {c}C": (r, c) for r, c in held}, held.index(usual)
    )
    most = max(reward.points for reward in rewards.chart_of(game.chart).values())
    scores = spread(0, game.target - 1 + most, 20)
    dials = [
        Dial("Your seat", range(1, game.players + 1)),
        Dial("Your score", scores),
        Dial("Their score", scores),
        worded("Their perks", in_words, held.index(usual)),
    ]
    # One set of faces for each number of them and each sum.
    sets = {(len(some), sum(some)): some for some in map(faces, range(1, ALL_FACES))}
    words = {f"{' '.join(map(str, sets[key]))} = {key[1]}": sets[key] for key in sorted(sets)}
    covered = worded("Faces covered", {w: some for w, some in words.items() if len(some) > 1})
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
            f"{name}={typed([pair[n != seat] for n in places])}" for name, pair in pairs.items()
        )
        return f"{' '.join(fields)} covered={typed(some) or '-'}"

    def view(title: str, rows: Dial, asks: str, you_roll: bool = True) -> View:
        def position(seat: int, *rest: Any) -> str | None:
            if not (you_roll or (game.force and sum(rest[-1]) >= FORCE_PRICE)):
                return None
            roller = seat if you_roll else (seat - 2) % game.players + 1
            return f"seat={roller} {table(seat, *rest)} {asks.format(*rest[-2])}"

        note = "Faces of the same number and sum share a row, which is for those that it shows. "
        note = note * (rows is covered) + "All opponents stand alike." * (game.players > 2)
        return View(title, note.strip(), dials, rows, perks, position, is_separable=True)

    return [
        view("Stop, or roll on?", covered, ""),
        view("A roll that would bust you", covered, "roll={}"),
        view("Force their roll?", covered, "stopped=yes", you_roll=False),
        view("Which reward to take", worded("The highest row reached", reached), "reward=yes"),
    ]

"""The explorer's views of Microbin."""

from oddsmith.solver.description.presentation.views import Dial, View, spread, worded
from oddsmith.solver.games.microbin import rewards
from oddsmith.solver.games.microbin.notation import faces
from oddsmith.solver.games.microbin.rules import ALL_FACES, STARTING_PERKS, Microbin
from oddsmith.solver.reading.parsing import typed

Pair = tuple[int, int]


def views(game: Microbin) -> list[View]:
    limits = game.reroll_max, game.cancel_max
    usual = tuple(min(STARTING_PERKS, limit) for limit in limits)
    held = [(r, c) for r in range(limits[0] + 1) for c in range(limits[1] + 1)]
    perks = worded("Your Re-rolls and Cancels", {f"{r}R {c}C": (r, c) for r, c in held})
    scores = spread(0, game.target - 1, 8)
    dials = [
        Dial("Your seat", range(1, game.players + 1)),
        Dial("Your score", scores),
        Dial("Their score", scores),
    ]
    # One set of faces for each number of them and each sum.
    sets = {(len(some), sum(some)): some for some in map(faces, range(1, ALL_FACES))}
    words = {f"{' '.join(map(str, sets[key]))} = {key[1]}": sets[key] for key in sorted(sets)}
    covered = worded("Faces covered", {w: some for w, some in words.items() if len(some) > 1})
    by_sum = {sum(some): some for some in map(faces, range(ALL_FACES + 1))}
    reached = {str(pips): by_sum[pips] for pips in sorted(rewards.chart_of(game.chart))}

    def table(seat: int, yours: int, theirs: int, some: list[int], own: Pair) -> str:
        pairs = {
            "scores": (yours, theirs),
            "rerolls": (own[0], usual[0]),
            "cancels": (own[1], usual[1]),
        }
        places = range(1, game.players + 1)
        fields = (
            f"{name}={typed([pair[n != seat] for n in places])}" for name, pair in pairs.items()
        )
        return f"{' '.join(fields)} covered={typed(some) or '-'}"

    def view(title: str, rows: Dial, asks: str, you_roll: bool = True) -> View:
        def position(seat: int, yours: int, theirs: int, some: list[int], own: Pair) -> str:
            roller = seat if you_roll else (seat - 2) % game.players + 1
            return f"seat={roller} {table(seat, yours, theirs, some, own)} {asks.format(*some)}"

        note = f"Each opponent holds {usual[0]} Re-rolls and {usual[1]} Cancels."
        return View(title, note, dials, rows, perks, position)

    return [
        view("Stop, or roll on?", covered, ""),
        view("A roll that would bust you", covered, "roll={}"),
        view("Force their roll?", covered, "stopped=yes", you_roll=False),
        view("Which reward to take", worded("The highest row reached", reached), "reward=yes"),
    ]

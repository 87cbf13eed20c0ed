"""Microbin, by Michael and Lisa Eskue."""

import math

from oddsmith.solver.description.base import Manual, Setup
from oddsmith.solver.description.game import Game
from oddsmith.solver.description.presentation.layouts import Action
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games.microbin import rewards, rules, tail
from oddsmith.solver.games.microbin.charts import card, charts
from oddsmith.solver.games.microbin.features import features
from oddsmith.solver.games.microbin.notation import NOTATION, TALK
from oddsmith.solver.games.microbin.topics import topics, variants
from oddsmith.solver.games.microbin.traits import TRAITS
from oddsmith.solver.games.microbin.views import views
from oddsmith.solver.runtime.arrays import Ints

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


def _perks(count: int, cancels: int) -> str:
    return "+".join(["reroll"] * (count - cancels) + ["cancel"] * cancels)


def actions(r: Ints) -> list[Action]:
    price = rules.FORCE_PRICE
    forces = [
        Action(f"force {_perks(price, cancels)}", "R" * (price - cancels) + "C" * cancels)
        for cancels in range(price + 1)
    ]
    takes = [
        Action(
            f"take {pips} {_perks(perks, cancels)}".strip(),
            f"{pips}{'R' * (perks - cancels)}{'C' * cancels}",
        )
        for pips, perks in enumerate(r[rules.PERKS : rules.CANCEL_MAX].tolist())
        for cancels in range(rules.TAKES)
    ]
    plain = [
        Action(name, name[0].upper()) for name in ("stop", "roll", "accept", "reroll", "cancel")
    ]
    return [*plain, Action("allow", "A"), *forces, *takes]


def setups(values: Values) -> list[Setup]:
    """A file with the assumed rows plays like the assumed chart."""
    same = values["chart"] == rewards.spelled_out(rewards.ASSUMED)
    return [Setup({**values, "chart": rewards.ASSUMED} if same else values)]


def size(r: Ints) -> float:
    players, steps = int(r[rules.PLAYERS]), r[rules.POINTS : rules.PERKS]
    perks = int((r[rules.REROLL_MAX] + 1) * (r[rules.CANCEL_MAX] + 1)) ** players
    step = math.gcd(*steps[steps > 0].tolist())
    scores = int(r[rules.TARGET]) // step + 1
    # Extra turns take the scores far beyond the target, if they earn points.
    extra = min(1, int(steps[-1]) / step / 5)
    return 530 * (perks - 0.6) * (scores + 5 * extra) ** 2 * (scores + 39 * extra) ** (players - 2)


GAME = Game(
    name="microbin",
    manual=MANUAL,
    settings=rules.settings,
    fields=rules.fields,
    opening=rules.opening,
    step=rules.step,
    payoff=rules.payoff,
    is_checkpoint=rules.is_checkpoint,
    fold=rules.canonicalise,
    actions=actions,
    events=rules.EVENT_NAMES,
    notation=NOTATION,
    setups=setups,
    size=size,
    features=features,
    traits=TRAITS,
    charts=charts,
    card=card,
    views=views,
    variants=variants,
    topics=topics,
    talk=TALK,
    cut_error=lambda r: tail.NEGLIGIBLE * int(r[rules.PLAYERS] - 1),
    caveats=lambda values: [CAVEAT] if values["chart"] == rewards.ASSUMED else [],
)

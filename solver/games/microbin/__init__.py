"""Microbin, by Michael and Lisa Eskue."""

import math
import re

from oddsmith import Guide, Manual
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games.microbin import notation, released, rewards, rules, tail, traits
from oddsmith.solver.games.microbin.charts import charts
from oddsmith.solver.games.microbin.topics import topics, variants
from oddsmith.solver.games.microbin.views import views
from oddsmith.solver.runtime.errors import counted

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
        counted(count, name).replace("1 ", "a ", count == 1)
        for word, name in (("reroll", "Re-roll"), ("cancel", "Cancel"))
        if (count := rest.count(word))
    ]
    if verb == "take":
        return f"take row {rest[0]}" + (f", with {' and '.join(perks)}" if perks else "")
    plain = {"reroll": "Re-roll", "cancel": "Cancel", "allow": "let them stop"}
    return f"Force with {' and '.join(perks)}" if verb == "force" else plain.get(action, action)


def setups(values: Values) -> list[Setup]:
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
        events=traits.EVENTS,
        actions=actions,
        head_start=traits.head_start,
        strategies=traits.STRATEGIES,
        choices=traits.CHOICES,
        mechanics={"Re-roll": ["reroll"], "Cancel": ["cancel"], "Force": rules.FORCES},
        charts=charts,
        views=views,
        spoken=spoken,
        variants=variants,
        topics=topics,
        caveats=lambda game: [CAVEAT] if game.chart == rewards.ASSUMED else [],
        notation=notation.NOTATION,
        fields=released.fields,
        board=notation.board,
        causes={"bust": "repeat"},
        names={
            "score": Spoken("score", "points"),
            "rerolls": Spoken("rerolls", "the Re-rolls held"),
            "cancels": Spoken("cancels", "the Cancels held"),
            "covered": Spoken("covered", "the turn's faces", lambda n: (*notation.faces(n),)),
        },
        in_words=traits.in_words,
        commentary=notation.commentary,
        unspoken=["roll", "accept", "allow"],
        size=size,
        cut_error=lambda game: tail.NEGLIGIBLE * (game.players - 1),
        setups=setups,
        first_release=released.FIRST_RELEASE,
    )


GAME = Microbin

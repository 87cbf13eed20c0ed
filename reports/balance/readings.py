"""What each measure says, in sentences that follow from its numbers under any settings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from oddsmith.analysis.assessment.findings import judgements, verdicts
from oddsmith.analysis.balance.sensible import CLOSE, OBVIOUS, TRAPS
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance.words import WITH_INTERVALS, listing, quoted
from oddsmith.reports.output.numbers import accuracy_of, gap, number, with_unit
from oddsmith.solver.language.rules.dice import keep_name
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.play.strategies.players import RANDOM_PLAY
from oddsmith.solver.play.words.choices import BY_PLACE
from oddsmith.solver.runtime.accuracy import EXACT, simulated
from oddsmith.solver.runtime.errors import either

Finding = tuple[str, str]
"""A finding is a verdict, and the numbers behind it."""

_TABLE_SIZES = (
    f"{WITH_INTERVALS} Where the method is approximate, it "
    "is for strong play that is not proven best. “Random” is the share of one random player at "
    "the table: the further below an even share, the more skill counts."
)


def said(measure: Measure, figure: str) -> str:
    one = measure.figures[figure]
    return with_unit(one.value, one.unit, accuracy_of(one, measure.accuracy))


def gap_of(measure: Measure, figure: str) -> str:
    one = measure.figures[figure]
    return gap(one.value, one.unit, accuracy_of(one, measure.accuracy))


def tension_in_words(meaning: str) -> str:
    """Return what a game's figure for tension is, as it stands in a sentence."""
    return meaning if meaning.startswith("the ") else f"the share of {meaning}"


def from_to(first: str, last: str) -> str:
    """Join two amounts, and say their unit only once."""
    if (unit := first.partition(" ")[2]) and last.endswith(unit.removesuffix("s") + "s"):
        first = first.removesuffix(f" {unit}")
    return f"from {first} to {last}"


def side_of(fairness: Measure) -> str:
    """What is compared."""
    return "team" if "team-1" in fairness.figures else "seat"


def seats_of(fairness: Measure) -> dict[str, float]:
    """Or the teams, if there are any."""
    return {
        name.replace("-", " "): one.value
        for name, one in fairness.figures.items()
        if name.startswith(f"{side_of(fairness)}-")
    }


def favoured(fairness: Measure) -> Finding:
    """A verdict, and the numbers behind it."""
    unit, seats, accuracy = fairness.figures["seat-1"].unit, seats_of(fairness), fairness.accuracy
    side, value = side_of(fairness), said(fairness, "seat-1")
    if len(seats) == 1 and is_share(unit):
        who = "With best play, the players together win" if side == "team" else "Best play wins"
        return f"{who} {value} of games.", ""
    if len(seats) == 1:
        how = "together" if side == "team" else "alone"
        return f"Played {how}, best play averages {value} a game.", ""
    best, worst = max(seats, key=seats.__getitem__), min(seats, key=seats.__getitem__)
    if not judgements.is_uneven(fairness):
        return f"No {side} is favoured.", f"The {side}s are worth the same, as far as can be told."
    scale = verdicts.scale_for(verdicts.FAIRNESS, fairness.figures)
    edge = "and favours" if scale.rank(fairness["spread"]) else "with a slight edge for"
    verdict = f"The {fairness.span} is {judgements.evenness(fairness)}, {edge} {best}."
    most, least = (with_unit(seats[seat], unit, accuracy) for seat in (best, worst))
    if unit != WIN.unit and fairness.span != "hand":
        return verdict, f"With best play {best} averages {most} and {worst} {least}."
    wide = f"a gap of {gap_of(fairness, 'spread')}"
    if not is_share(unit):
        return (
            f"In a single hand, {best} has the edge.",
            f"With best play it wins {most} a hand from {worst}, {wide}. That is why the players "
            "take turns to be first.",
        )
    shares = f"{best} takes {most} of the wins and {worst} takes {least}"
    return verdict, f"With best play {shares}, {wide}."


def skill_counts(skill: Measure) -> Finding:
    edge, unit = judgements.edge_of(skill), skill.units["result"]
    best, blind = (with_unit(value, unit, skill.accuracy) for value in (edge.best, edge.blind))
    best = "over 99.9%" if best == "100.0%" and edge.best < 1 else best
    told = {
        WIN.unit: f"wins {best} of games over all seats, where {blind} would be even",
    }.get(
        unit,
        f"wins {best} a hand"
        if skill.span == "hand"
        else f"averages {best}, and random play {blind}",
    )
    solo = f"Best play gets {best} and random play {blind}."
    numbers = solo if edge.is_solo else f"Against random play, best play {told}."
    return f"Skill {edge.verdict}.", numbers


def choices_matter(choices: Measure) -> Finding:
    if not choices["decisions"]:
        return "There are no choices to make.", "The dice alone decide."
    close, obvious, traps = (said(choices, name) for name in (CLOSE, OBVIOUS, TRAPS))
    return (
        f"{capital(verdicts.CHOICES(choices[CLOSE] + choices[TRAPS]))}.",
        f"For a player who follows the rule of thumb, {obvious} of decisions are obvious, {close} "
        f"are close calls and {traps} are traps.",
    )


def dead_options(options: pd.DataFrame) -> Finding:
    # A designer cannot take away one way to keep dice.
    has_keeps = keep_name(()) in {*options["action"]}
    others = options[~options["action"].str.startswith("keep ")] if has_keeps else options
    dead, rare = map(sorted, judgements.dead_and_rare(others))
    limit = f"{verdicts.USE.limits[0]:.0%}"
    never = dead and (
        f"{listing(map(quoted, dead))} {'are' if dead[1:] else 'is'} never better than "
        "the other options, in any position that best play meets. "
    )
    seldom = rare and (
        f"Best play takes {listing(map(quoted, rare))} under {limit} of the times it could."
    )
    if dead or rare:
        count = len(dead or rare)
        verdict = f"{count} options are" if count > 1 else "One option is"
        return (
            f"{verdict} {'dead' if dead else 'nearly dead'}.",
            f"{never or ''}{seldom or ''}".strip(),
        )
    apart = "Ways to keep dice apart, best" if has_keeps else "Best"
    return (
        "No option is dead.",
        f"{apart} play takes each in at least {limit} of the times it could.",
    )


def is_fixed(measure: Measure, name: str) -> bool:
    """Whether a number is the same in every game."""
    return name in measure.tables and len(measure.tables[name]) == 1


def _spread_of(measure: Measure, name: str, opening: str) -> str:
    if is_fixed(measure, name):
        return f"{opening} {said(measure, f'{name}-median')}, always."
    return (
        f"{opening} {said(measure, f'{name}-mean')} on average: half the time "
        f"{measure[f'{name}-median']:.0f} "
        f"or fewer, and 19 times in 20 no more than {measure[f'{name}-95th']:.0f}."
    )


def _length(measure: Measure) -> list[str]:
    if "hands" in measure.tables:
        return [_spread_of(measure, "hands", "A match lasts")]
    openings = {"turns": "Counting all players, a game lasts", "rolls": "It takes"}
    return [_spread_of(measure, name, openings[name]) for name in measure.tables]


def _skill(measure: Measure) -> list[str]:
    ladder, unit = measure.table, measure.units["result"]
    # What the first or the last option gets says nothing of the game, only of how it is written.
    others = [judgements.top_of(measure), RANDOM_PLAY, *BY_PLACE]
    simple = ladder[~ladder["strategy"].isin(others)]
    lines = list(skill_counts(measure))
    for name in simple["strategy"].tail(1):
        against = " against best play" if "result" not in ladder else ""
        result = with_unit(measure[f"{name}-result"], unit, measure.accuracy)
        lines.append(f"The best of the simple strategies, {quoted(name)}, gets {result}{against}.")
    return lines


def _choices(measure: Measure) -> list[str]:
    lines = list(choices_matter(measure))
    if measure["decisions"]:
        lines += [
            f"A close call is one {measure.figures[CLOSE].meaning}, and a trap one "
            f"{measure.figures[TRAPS].meaning}. A game has {said(measure, 'decisions')} in all.",
            "An option's use is the share of its chances in which it is the best, leaving out "
            "those where nothing makes a difference. Two options can both be best.",
            *dead_options(measure.table),
        ]
    return lines


def _mechanics(measure: Measure) -> list[str]:
    losses = [
        f"{gap(row['loss'], measure.units['loss'], measure.accuracy)} without {row['mechanic']}"
        for row in measure.table.to_dict("records")
    ]
    return losses and [f"One player who has to do without a mechanic loses {listing(losses)}."]


def comebacks(measure: Measure) -> Finding:
    return (
        f"{capital(verdicts.COMEBACKS(measure['comebacks']))}.",
        f"In {said(measure, 'comebacks')} of games the winner was behind after some round, and "
        f"the lead changes {number(measure['lead-changes'], '', measure.accuracy)} times on "
        "average.",
    )


def _tension(measure: Measure) -> list[str]:
    lines = list(comebacks(measure)) if "comebacks" in measure.figures else []
    if "decided" in measure.tables:
        lines.append(
            f"It takes {number(measure['decided-mean'], '', measure.accuracy)} "
            f"{measure.figures['decided-mean'].meaning}."
        )
    return lines or ["These are the game's events, and how often they happen."]


def kingmaking(measure: Measure) -> Finding:
    return (
        f"{capital(verdicts.KINGMAKING(measure['kingmaking-game']))}.",
        f"{said(measure, 'kingmaking-game')} of games have a decision "
        f"{measure.figures['kingmaking'].meaning}. "
        f"That is {said(measure, 'kingmaking')} of all decisions.",
    )


def fairest_table(sizes: Measure) -> Finding:
    rows, unit = sizes.table.to_dict("records"), sizes.units["spread"]
    fairest, worst = (pick(rows, key=lambda row: row["spread"]) for pick in (min, max))

    def told(row: dict[Any, Any]) -> str:
        error = 2 * row["seats error"]
        about = gap(row["spread"], unit, simulated(error) if error else EXACT)
        return f"{about} with {row['players']}" + (", by simulation" if error else "")

    level = [row["players"] for row in judgements.fairest_tables(sizes)]
    if worst["players"] in level:
        return (
            "The number of players hardly changes its fairness.",
            f"The gap between the seats is {told(fairest)}.",
        )
    counts = either(level)
    return (
        f"The seats are closest with {counts} players.",
        f"The gap is {told(fairest)}, and {told(worst)}.",
    )


def _flow(measure: Measure) -> list[str]:
    return [
        f"A turn has {said(measure, 'rolls-per-turn')} on average. The table has each step of a "
        "turn, and the chance of each thing that comes next."
    ]


def rule_costs(measure: Measure) -> list[str]:
    lines = [f"Against best play it costs {gap_of(measure, 'cost')} a {measure.span}."]
    if "best-response" in measure.figures:
        gain = gap_of(measure, "best-response")
        lines.append(f"An opponent who knows the rule can gain {gain} a {measure.span} from it.")
    return lines


def _rule(measure: Measure) -> list[str]:
    return ["This is the best short rule that a search found.", *rule_costs(measure)]


def _endings(measure: Measure) -> list[str]:
    drop, shown, split = (said(measure, name) for name in ("drop", "showdown", "split"))
    return [
        f"Someone drops in {drop} of hands. {shown} are won at a showdown, and {split} are split."
    ]


def bluffing(measure: Measure) -> Finding:
    """Say how often best play bluffs, and how often it leaves a choice to chance."""
    mixed = f"It leaves {said(measure, 'mixed')} of its decisions to chance, to be hard to read."
    if not measure["bluffs"]:
        is_mixed = measure["mixed"] > 0
        return (
            "Best play never bluffs.",
            mixed if is_mixed else "Nor does it leave a choice to chance.",
        )
    what = measure.figures["bluffs"].unit.removeprefix("share of ")
    often = said(measure, f"bluffs-per-{measure.span}")
    return (
        f"{said(measure, 'bluffs')} of best play's {what} are bluffs.",
        f"That makes {often} a {measure.span}. {mixed}",
    )


def secrets_worth(measure: Measure) -> Finding:
    """Say what changes if the game is played face up."""
    usual = with_unit(measure.table["seat-1"][0], measure.units["seat-1"], measure.accuracy)
    numbers = (
        f"Played face up, seat 1 would get {said(measure, 'face-up')}, against {usual} as it is."
    )
    losses = [
        f"seat {n} would lose {gap_of(measure, name)}"
        for n in (1, 2)
        if (name := f"secrets-seat-{n}") in measure
    ]
    numbers += f" With only its own secrets face up, {listing(losses)}." if losses else ""
    if abs(measure["secrets"]) <= 2 * measure.accuracy.margin + 1e-9:
        return "Playing face up would not change what either seat gets.", numbers
    size = gap(abs(measure["secrets"]), measure.units["seat-1"], measure.accuracy)
    return (
        f"The secrets are worth {size} to seat 1."
        if measure["secrets"] > 0
        else f"Seat 1 loses {size} by the secrets.",
        numbers,
    )


def _draw(fairness: Measure) -> list[str]:
    shares, unit = fairness.table.set_index("set-up")["seat-1"], fairness.units["seat-1"]
    width = shares.max() - shares.min()
    low, high = (number(one, unit, fairness.accuracy) for one in (shares.min(), shares.max()))
    return [
        f"The draw {verdicts.CHANGE[unit](width)}.",
        f"Seat 1's share runs from {low} ({shares.idxmin()}) to {high} ({shares.idxmax()}).",
    ]


def _duel(measure: Measure) -> list[str]:
    name = quoted(measure.table["strategy"][0])
    return [
        f"Against best play, {name} takes {said(measure, 'result')} of the wins, which is "
        f"{gap_of(measure, 'cost')} short of an even share."
    ]


def moved(change: float, unit: str, measure: Measure) -> str:
    return f"{'up' if change > 0 else 'down'} by {gap(change, unit, measure.accuracy)}"


def _starts(measure: Measure) -> list[str]:
    (norm, value, _), *others = measure.table.itertuples(index=False)
    unit = measure.units["seat-1"]
    changes = (f"{start}: {moved(change, unit, measure)}." for start, _, change in others)
    return [f"{norm} gives seat 1 {with_unit(value, unit, measure.accuracy)}.", *changes]


def _uptake(measure: Measure) -> list[str]:
    taken = measure.table.set_index("action")["taken per game"]
    action, often = quoted(str(taken.idxmax())), number(taken.max(), "", measure.accuracy)
    return [f"Best play takes {action} most: {often} times a game.", *dead_options(measure.table)]


def rulings_matter(variants: Measure) -> Finding | None:
    rulings, unit = variants.table[variants.table["kind"] == "ruling"], variants.units["change"]
    if not len(rulings):
        return None
    largest = max(rulings.to_dict("records"), key=lambda row: abs(row["change"]))
    about, change = quoted(largest["variant"]), largest["change"]
    size = verdicts.in_unit(verdicts.CHANGE, unit, largest["before"])(abs(change))
    return (
        f"Reading the rules otherwise {size}.",
        f"The largest effect is from {about}, which moves seat 1 {moved(change, unit, variants)}.",
    )


def _variants(measure: Measure) -> list[str]:
    lines = rulings_matter(measure) or [
        "None of this game's rulings has a second reading that can be set, so these are variants."
    ]
    return [*lines, "Each row is a new solve, and has what seat 1 gets."]


def _sensitivity(measure: Measure) -> list[str]:
    table = measure.table.set_index("in words")
    lines = ["The table shows what happens when one setting moves by one step."]
    lines += ["All of this is about a single hand."] * (measure.span == "hand")
    words = {"spread": "the gap between the seats", "seat-1": "the result", "length": "the length"}
    for name in (name for name in words if name in measure):
        most = str(table[name].abs().idxmax())
        change, unit = table[name][most], measure.figures[name].unit
        error = table.loc[most].get(f"{name} error")
        own = replace(measure, accuracy=simulated(error)) if error else measure
        if abs(change) > 2 * own.accuracy.margin + 1e-9:
            how = moved(change, unit, own) + ", by simulation" * bool(error)
            lines.append(f"{capital(words[name])} moves most if you {most}: {how}.")
    if "tension" in measure:
        tension = tension_in_words(measure.figures["tension"].meaning)
        lines.append(f"Skill is what a player loses by playing at random. Tension is {tension}.")
    return lines


def championship(measure: Measure) -> list[str]:
    return [
        f"Whoever starts the first match is champion {said(measure, 'title-first-starter')} of the "
        "time.",
        f"A championship has {said(measure, 'matches-mean')} and "
        f"{said(measure, 'title-turns-mean')} on average, and in "
        f"{said(measure, 'title-from-behind')} the champion lost the first match.",
    ]


_READINGS: dict[str, Callable[[Measure], list[str]]] = {
    "fairness": lambda measure: [*favoured(measure)],
    "match": lambda measure: [*favoured(measure)],
    "slips": lambda _: [],
    "length": _length,
    "skill": _skill,
    "choices": _choices,
    "kingmaking": lambda measure: [*kingmaking(measure)],
    "players": lambda measure: [*fairest_table(measure), _TABLE_SIZES],
    "mechanics": _mechanics,
    "tension": _tension,
    "flow": _flow,
    "rule-of-thumb": _rule,
    "endings": _endings,
    "pots": lambda measure: [
        _spread_of(measure, "pot", "With any bet that is not called, the pot holds")
    ],
    "bluffs": lambda measure: [*bluffing(measure)],
    "secrets": lambda measure: [*secrets_worth(measure)],
    "moves": lambda measure: [
        f"A {measure.span} has {said(measure, 'decisions')}.",
        *dead_options(measure.table),
    ],
    "sensitivity": _sensitivity,
    "alternatives": lambda _: [],
    "championship": lambda measure: [
        *championship(measure),
        "The table has what each strategy wins against best play.",
    ],
    "draw": _draw,
    "duel": _duel,
    "starts": _starts,
    "uptake": _uptake,
    "variants": _variants,
}


def reading_of(kind: str, measure: Measure) -> list[str]:
    """A measure with no reading of its own has its figures listed."""
    if kind in _READINGS:
        return _READINGS[kind](measure)
    return [
        f"{capital(one.meaning)}: {said(measure, name)}." for name, one in measure.figures.items()
    ]

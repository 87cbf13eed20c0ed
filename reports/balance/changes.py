"""What changed between two versions of a game, in sentences and in a table."""

import re
from collections.abc import Iterator

from oddsmith.analysis.assessment.findings.comparison import Change, Compared
from oddsmith.analysis.assessment.findings.judgements import evenness, is_uneven, matters
from oddsmith.analysis.balance import MATCH, slips
from oddsmith.analysis.balance.uses import USE, mechanic_of
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import figures, readings
from oddsmith.reports.balance.publication import Enclosures
from oddsmith.reports.balance.readings import Finding
from oddsmith.reports.document import Block, Items, Paragraph, Span, Table, Text
from oddsmith.reports.output.numbers import number, size_of
from oddsmith.solver.runtime.errors import counted

_LABELS = {
    "spread": "the gap between the seats",
    "turns-mean": "the average length",
    "hands-mean": "the average length",
    "rolls-mean": "the rolls in a game",
    "decisions": "the number of decisions",
    "random-result": "what a random player gets",
    slips.BETTER: "what a careful player gets against casual ones",
    slips.figure_of(slips.CASUAL, "spread"): "the gap between casual players",
    "comebacks": "the share of wins from behind",
    "lead-changes": "the changes of lead in a game",
    "decided-mean": "the time until the result is all but settled",
    "kingmaking-game": "the share of games with a kingmaker",
    "bluffs": "the share of bluffs",
    "secrets": "what the secrets are worth to seat 1",
    "showdown": "the share of hands won at a showdown",
}
"""These figures are worth a row on the page, as are the seats, the events and the mechanics."""
_ASPECTS = [
    (
        ["turns-mean", "hands-mean", "rolls-mean"],
        "It is shorter",
        "It is longer",
        "It is about as long",
    ),
    (
        ["random-result"],
        "Skill counts for less",
        "Skill counts for more",
        "Skill counts about the same",
    ),
    (
        ["comebacks", "decided-mean", "showdown"],
        "It is less tense",
        "It is more tense",
        "It is about as tense",
    ),
]
"""Each has the figures that may show it, and its words for less, more and the same."""


def label(compared: Compared, name: str) -> str:
    """Return a figure's name in a designer's words, or nothing if it is left to the CSV file."""
    one, own = compared.figures[name], _own_name(compared, name)
    where = " in the match" if one.measure == MATCH else ""
    where = " in one hand" if one.measure == "fairness" and MATCH in compared.measures else where
    if own.startswith(USE):
        return f"the use of {mechanic_of(_having(compared, name), own)}"
    if own.startswith("without-"):
        return "the cost of doing without " + one.meaning.rpartition("do without ")[2]
    if re.fullmatch(r"(seat|team)-\d", own):
        return f"what {own.replace('-', ' ')} gets{where}"
    if one.measure == "tension" and own.endswith("-game"):
        event = one.meaning.removesuffix(" in a game")
        return f"games with any “{event}”" if own == f"{event}-game" else f"games in which {event}"
    return _LABELS[own] + where if own in _LABELS else ""


def _own_name(compared: Compared, name: str) -> str:
    one = compared.figures[name]
    known = {figure for side in compared.measures[one.measure] for figure in side}
    names = name, name.removeprefix(f"{one.measure}-"), name.removesuffix(f"-{one.unit}")
    return next(own for own in names if own in known)


def _having(compared: Compared, name: str) -> Measure:
    one = compared.figures[name]
    return compared.measures[one.measure][one.after is not None]


def _is_a_gap(name: str) -> bool:
    return name.endswith("spread") or name.startswith("without-")


def _moved(compared: Compared, name: str, subject: str = "") -> str:
    """Say how a figure that both versions have goes from one to the other."""
    own, say = _own_name(compared, name), readings.gap_of if _is_a_gap(name) else readings.said
    before, after = (say(side, own) for side in compared.measures[compared.figures[name].measure])
    how = f"stays at {before}" if before == after else f"goes {readings.from_to(before, after)}"
    return f"{subject or label(compared, name)} {how}"


def _certainty(one: Change, moved: str = "") -> str:
    if not one.beyond_error:
        return "Any change is within the error."
    if "stays at" in moved:
        return "The change is too small to show here, but more than the error."
    return "The change is more than the error."


def findings(compared: Compared) -> list[Finding]:
    """Say what changed for fairness, length, skill, tension and each mechanic."""
    if compared.is_same:
        first, second = compared.names
        return [(f"{second} is the same game as {first}.", "There is nothing to compare.")]
    found = [_fairness(compared), *_aspects(compared), *_mechanics(compared)]
    return [(compared.accuracy.worded(a), compared.accuracy.worded(b)) for a, b in found]


def _are_alike(compared: Compared) -> bool:
    """Say whether both versions have as many sides, which play for the same thing."""
    before, after = compared.measures["fairness"]
    has_same_seats = readings.seats_of(before).keys() == readings.seats_of(after).keys()
    return has_same_seats and compared.figures["seat-1"].change is not None


def _standing(before: Measure, after: Measure) -> str:
    """Say what the verdict on the second version is, and whether the edge has changed sides."""
    seats = [readings.seats_of(one) for one in (before, after)]
    old, new = (max(one, key=one.__getitem__) for one in seats)
    has_turned = old != new and is_uneven(before) and is_uneven(after)
    when = "still" if evenness(before) == evenness(after) else "now"
    return f"It is {when} {evenness(after)}" + (
        f", and the edge has gone to {new}." if has_turned else "."
    )


def _fairness(compared: Compared) -> Finding:
    measure, name = MATCH if MATCH in compared.measures else "fairness", compared.names[1]
    (before, after), start = compared.measures[measure], f"{MATCH}-" if measure == MATCH else ""
    first, spread = compared.figures[f"{start}seat-1"], compared.figures.get(f"{start}spread")
    if not _are_alike(compared):
        sides = [
            counted(len(readings.seats_of(one)), readings.side_of(one)) for one in (after, before)
        ]
        units = [one.figures["seat-1"].unit for one in (after, before)]
        how = (
            "has {}, not {}".format(*sides)
            if sides[0] != sides[1]
            else "is played for {}, not {}".format(*units)
        )
        verdict = f"With {name} the game {how}, so fairness, skill and tension cannot be compared."
        return verdict, " ".join(readings.favoured(after)).strip()
    if not spread:
        values = readings.from_to(*(readings.said(side, "seat-1") for side in (before, after)))
        return f"With {name} best play goes {values}.", _certainty(first)
    assert spread.change is not None
    effect = "less fair" if spread.change > 0 else "fairer"
    is_felt = matters(abs(spread.change), first.unit, before["seat-1"], compared.accuracy)
    effect = effect if spread.beyond_error and is_felt else "about as fair"
    moves = [_moved(compared, start + figure) for figure in ("spread", "seat-1")]
    return (
        f"With {name} the game is {effect}.",
        f"{capital(', and '.join(moves))}. {_certainty(spread, moves[0])} "
        f"{_standing(before, after)}",
    )


def _aspects(compared: Compared) -> Iterator[Finding]:
    both = {name: one for name, one in compared.figures.items() if one.change is not None}
    for names, less, more, same in _ASPECTS if _are_alike(compared) else _ASPECTS[:1]:
        for name in [name for name in names if name in both][:1]:
            change = _in_skill(compared) if name == "random-result" else both[name].change
            is_shown = "stays at" not in (moved := _moved(compared, name))
            is_clear = both[name].beyond_error and is_shown and change
            is_blurred = name == "random-result" and _have_other_options(compared)
            note = " The options differ, and random play takes each alike." if is_blurred else ""
            verdict = (more if change > 0 else less) if change and is_clear else same
            yield f"{verdict}.", f"{capital(moved)}. {_certainty(both[name], moved)}{note}"


def _have_other_options(compared: Compared) -> bool:
    return any(
        name.startswith(USE) and one.change is None for name, one in compared.figures.items()
    )


def _in_skill(compared: Compared) -> float:
    """Return how much more it costs to play at random. Best play may get more or less, too."""

    def cost(skill: Measure) -> float:
        results = skill.table.set_index("strategy").iloc[:, 0]
        return float(abs(results.iloc[-1] - results["random"]))

    before, after = map(cost, compared.measures["skill"])
    return after - before


def _mechanics(compared: Compared) -> Iterator[Finding]:
    for name, use in compared.figures.items():
        if not name.startswith(USE):
            continue
        mechanic = mechanic_of(having := _having(compared, name), name)
        if use.change is None:
            where = compared.names[use.after is not None]
            used = f"Best play takes it in {readings.said(having, name)} of the times it could."
            yield f"{capital(mechanic)} is a choice only with {where}.", used
            continue
        worth = f"without-{name.removeprefix(USE)}"
        moves = [_moved(compared, name, "its use")]
        if worth in compared.figures and compared.figures[worth].change is not None:
            moves.append(_moved(compared, worth, "the cost of doing without it"))
        how = "more" if use.change > 0 else "less"
        how = how if use.beyond_error and "stays at" not in moves[0] else "about as much"
        yield (
            f"{capital(mechanic)} is used {how}.",
            f"{capital(', and '.join(moves))}. {_certainty(use, moves[0])}",
        )


def side_by_side(compared: Compared) -> Table:
    """Return the main figures of both versions as a table."""
    rows: list[list[Text]] = []
    for name, one in compared.figures.items():
        if not (words := label(compared, name)):
            continue
        write = size_of if _is_a_gap(name) else number
        both = zip((one.before, one.after), compared.measures[one.measure], strict=True)
        cells = ["–" if n is None else write(n, one.unit, side.accuracy) for n, side in both]
        change = ""
        if one.change is not None:
            change = size_of(one.change, one.unit, compared.accuracy, signed=True)
            change = change if one.beyond_error else "within the error"
        unit = ", in % points" if _is_a_gap(name) else ""
        unit = unit if is_share(one.unit) else "" if one.unit in words else f", in {one.unit}"
        rows.append([compared.accuracy.worded(capital(words)) + unit, *cells, change])
    first, second = compared.names
    return Table(
        ["Figure", first if "." in first else capital(first), second, "Change"], rows, [1, 2, 3]
    )


def blocks(compared: Compared, enclosures: Enclosures, prefix: str) -> Iterator[Block]:
    """Yield all that a page shows of a comparison."""
    # A topic of the game's own says for itself what it is about.
    if compared.changes and prefix in ("", "against"):
        yield Paragraph(f"To get the settings of {compared.names[1]}, {compared.changes}.")
    yield Items([[Span(verdict, "strong"), f" {why}"] for verdict, why in findings(compared)])
    if compared.is_same:
        return
    for plot in figures.side_by_side(compared):
        yield enclosures.picture(plot, prefix)
    yield side_by_side(compared)
    note = "A change in a percentage is in percentage points."
    yield Paragraph(f"{note} Accuracy of a change: {compared.accuracy}.", "small")
    table = compared.table.round(compared.accuracy.decimals).assign(against=compared.names[1])
    enclosures.enclose(table, enclosures.name(prefix, "comparison"), "every figure")
    yield from enclosures.links()

"""What a report says of players who slip."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.findings import Assessment, verdicts
from oddsmith.analysis.balance import slips
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings
from oddsmith.reports.balance.readings import Finding, gap_of, said
from oddsmith.reports.document import Table, Text
from oddsmith.reports.output.numbers import number, size_of

_PLAYERS = {slips.CAREFUL: "careful", slips.CASUAL: "casual"}
WHO = (
    f"A careful player takes any open option at random {slips.CAREFUL} times in 100, and a casual "
    f"one {slips.CASUAL} times. Otherwise they play as well as can be."
)


def finding(assessment: Assessment) -> Finding:
    """Say whether the verdict on fairness holds for players who slip, and what skill is worth."""
    found, fairness = assessment.measures[slips.NAME], assessment.fairness
    casual = {name: slips.figure_of(slips.CASUAL, name) for name in ("spread", "length")}
    slip = f"takes a random option {slips.CASUAL} times in 100"
    if slips.BETTER not in found:
        result = said(found, f"slip-{slips.CASUAL}-{readings.side_of(fairness)}-1")
        return f"A player who {slip} gets {result}.", f"Best play gets {said(fairness, 'seat-1')}."
    whole = fairness.span
    otherwise = next(_other_verdicts(found, fairness), None)
    even = 1 / len(readings.seats_of(fairness))
    is_to_win = is_share(found.figures[slips.BETTER].unit)
    return (
        otherwise or "The verdict on fairness holds for players who make mistakes.",
        f"If everyone {slip}, the gap is {gap_of(found, casual['spread'])} and a {whole} lasts "
        f"{said(found, casual['length'])}. Against such play, one who does so only "
        f"{slips.CAREFUL} times in 100 {'wins' if is_to_win else 'averages'} "
        + said(found, slips.BETTER)
        + " over all seats"
        + (f", where {even:.1%} would be even." if is_to_win else "."),
    )


def _other_verdicts(found: Measure, fairness: Measure) -> Iterator[str]:
    side = readings.side_of(fairness)
    scale = verdicts.scale_for(verdicts.FAIRNESS, fairness.figures)
    usual, seats = scale.rank(fairness["spread"]), readings.seats_of(fairness)
    rows = found.table.filter(like=f"{side}-").to_dict("records")
    for (times, players), row in reversed([*zip(_PLAYERS.items(), rows, strict=True)]):
        spread = found.figures[slips.figure_of(times, "spread")]
        low, high = (scale.rank(spread.value + sign * (spread.error or 0)) for sign in (-1, 1))
        best = str(max(row, key=row.__getitem__)).replace("-", " ")
        is_turned = usual and low and best != max(seats, key=seats.__getitem__)
        if is_turned or not low <= usual <= high:
            whose = f", and favours {best}" if scale.rank(spread.value) else ""
            whole = fairness.span
            yield f"Between {players} players the {whole} is {scale(spread.value)}{whose}."


def side_by_side(assessment: Assessment) -> Table:
    """Return the main figures for best play and for each kind of player who slips."""
    found, fairness = assessment.measures[slips.NAME], assessment.fairness
    side, length = readings.side_of(fairness), assessment.measures["length"]
    counted, unit = next(iter(length.tables)), fairness.figures["seat-1"].unit
    sources = [(fairness, f"{side}-1", "spread", length, f"{counted}-mean")]
    for times in _PLAYERS:
        first, spread, long = (slips.figure_of(times, n) for n in (f"{side}-1", "spread", "length"))
        sources.append((found, first, spread, found, long))
    names = [
        fairness.accuracy.worded("Best play"),
        *(one.capitalize() for one in _PLAYERS.values()),
    ]
    rows: list[list[Text]] = [
        [
            name,
            number(seats[first], unit, seats.accuracy),
            *([size_of(seats[spread], unit, seats.accuracy)] if spread in seats else []),
            said(lengths, long),
        ]
        for name, (seats, first, spread, lengths, long) in zip(names, sources, strict=True)
    ]
    gap = [f"Gap, in {'% points' if is_share(unit) else unit}"] if "spread" in fairness else []
    header = ["Players", f"{side.capitalize()} 1 gets", *gap, "Length"]
    return Table(header, rows, range(1, len(header)))

"""Which figures show each kind of measure."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd

from oddsmith.analysis.assessment.findings.comparison import Compared
from oddsmith.analysis.assessment.findings.judgements import top_of, uptake_of
from oddsmith.analysis.balance import MATCH
from oddsmith.analysis.balance.sensible import CLOSE, OBVIOUS, TRAPS
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import CHANCE, is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import tables
from oddsmith.reports.balance.readings import is_fixed, seats_of, side_of
from oddsmith.reports.output.numbers import number, size_of
from oddsmith.reports.pictures.plots import Bars, Plot, histogram
from oddsmith.solver.runtime.accuracy import EXACT

_MOST_ACTIONS = 30


def _bars(
    title: str,
    values: "pd.Series[float]",
    unit: str,
    measure: Measure,
    base: float = 0,
    marked: Iterable[int] = (),
) -> list[Plot]:
    texts = [number(value, unit, measure.accuracy) for value in values]
    labels = [capital(str(label)) for label in values.index]
    bars = Bars(title, labels, values.tolist(), texts, base, "even" if base else "", list(marked))
    return [bars] if labels else []


def _changes(
    title: str, values: "pd.Series[float]", unit: str, measure: Measure, signed: bool = True
) -> list[Plot]:
    texts = [size_of(value, unit, measure.accuracy, signed) for value in values]
    title += f", in {'percentage points' if is_share(unit) else unit}"
    labels = [capital(str(label)) for label in values.index]
    return [Bars(title, labels, values.tolist(), texts)] if labels else []


def _even(unit: str, seats: int) -> float:
    return 1 / seats if is_share(unit) and seats > 1 else 0


def _fairness(measure: Measure) -> list[Plot]:
    seats, unit = pd.Series(seats_of(measure)), measure.figures["seat-1"].unit
    if len(seats) == 1 and side_of(measure) == "team":
        seats.index = pd.Index(["all together"])
    return _bars(f"{capital(unit)} with best play", seats, unit, measure, _even(unit, len(seats)))


def _spread(measure: Measure, name: str, title: str) -> list[Plot]:
    return (
        [histogram(title, {"": measure.tables[name]})] if len(measure.tables.get(name, ())) else []
    )


def _length(measure: Measure) -> list[Plot]:
    name = next((one for one in measure.tables if not is_fixed(measure, one)), None)
    return _spread(measure, name, f"The chance of each number of {name}") if name else []


def _skill(measure: Measure) -> list[Plot]:
    results, unit = measure.table.set_index("strategy").iloc[::-1, 0], measure.units["result"]
    title = capital(unit) + (" against best play" if results.name != "result" else "")
    return _bars(
        title, results, unit, measure, marked=[results.index.tolist().index(top_of(measure))]
    )


def _uptake(measure: Measure) -> list[Plot]:
    title = "How often an action is right, when it is open and the choice matters"
    table = measure.table
    if len(table) > _MOST_ACTIONS:
        title += f": the {_MOST_ACTIONS} that it takes most"
        table = table.nlargest(_MOST_ACTIONS, "taken per game").sort_index()
    return _bars(title, uptake_of(table), CHANCE, measure)


def _choices(measure: Measure) -> list[Plot]:
    kinds = {"close calls": CLOSE, "obvious": OBVIOUS, "traps": TRAPS}
    shares = pd.Series({words: measure[name] for words, name in kinds.items() if name in measure})
    title = "The decisions of a player who follows the rule of thumb"
    return [*_uptake(measure), *_bars(title, shares[: 3 * bool(shares.sum())], CHANCE, measure)]


def _tension(measure: Measure) -> list[Plot]:
    events = measure.tables["events"].set_index("meaning")[CHANCE]
    return [
        *_spread(measure, "decided", "The turn on which the result is all but settled"),
        *_bars("The chance that it happens in a game", events, CHANCE, measure),
    ]


def _flow(measure: Measure) -> list[Plot]:
    steps = tables.steps_in_words(measure)
    chances = steps["probability"].set_axis(steps["from"] + " → " + steps["to"])
    return _bars("What follows each step of a turn", chances, CHANCE, measure)


def _sensitivity(measure: Measure) -> list[Plot]:
    name, first = next(iter(measure.figures.items()))
    title = f"The change in {'the gap between the seats' if name == 'spread' else 'the result'}"
    return _changes(title, measure.table.set_index("in words")[name], first.unit, measure)


def _championship(measure: Measure) -> list[Plot]:
    return _spread(measure, "turns", "The chance of each number of turns in a championship")


def _rule(measure: Measure) -> list[Plot]:
    seats = {
        name[5:].replace("-", " "): one.value
        for name, one in measure.figures.items()
        if name.startswith("cost-")
    }
    costs = pd.Series(seats or {"a game": measure["cost"]})
    return _changes(
        "What the rule costs", costs, measure.figures["cost"].unit, measure, signed=False
    )


def _bluffs(measure: Measure) -> list[Plot]:
    rows = measure.table.to_dict("records")
    names = [
        f"seat {one['seat']}" + (f", {one['action']}s" if "action" in one else "") for one in rows
    ]
    shares = measure.table["bluffs"].set_axis(names)
    return _bars("The share that are bluffs", shares, CHANCE, measure) if rows else []


def _duel(measure: Measure) -> list[Plot]:
    shares = measure.table.filter(regex="^(seat|team)-").iloc[0]
    seats = shares.rename(lambda name: "in " + name.replace("-", " "))
    title = f"What {measure.table['strategy'][0]} wins against best play"
    unit = measure.units["result"]
    return _bars(title, seats, unit, measure, _even(unit, len(seats)))


def _kingmaking(measure: Measure) -> list[Plot]:
    shares = pd.Series(
        {"games with any": measure["kingmaking-game"], "decisions": measure["kingmaking"]}
    )
    return _bars("How often a choice is a kingmaker's", shares, CHANCE, measure)


def _table_sizes(measure: Measure) -> list[Plot]:
    table, unit = measure.table, measure.units["spread"]
    played = table["seats error"] > 0
    labels = [
        f"{n} players" + " (simulated)" * one
        for n, one in zip(table["players"], played, strict=True)
    ]

    def text(value: float) -> str:
        return size_of(value, unit, EXACT)

    # A gap is between two seats, each with its interval.
    texts = [
        text(spread) + (f" ± {text(2 * error)}" if error > 0 else "")
        for spread, error in zip(table["spread"], table["seats error"], strict=True)
    ]
    title = f"Best seat minus worst, in {'percentage points' if is_share(unit) else unit}"
    return [
        Bars(title, labels, table["spread"].tolist(), texts, marked=played[played].index.tolist())
    ]


def _by_row(
    title: str, column: str, first: int = 0, signed: bool = True
) -> Callable[[Measure], list[Plot]]:
    def plots(measure: Measure) -> list[Plot]:
        values = measure.table.set_index(measure.table.columns[0])[column][first:]
        return _changes(title, values, measure.units[column], measure, signed)

    return plots


_FIGURES: dict[str, Callable[[Measure], list[Plot]]] = {
    "fairness": _fairness,
    "match": _fairness,
    "length": _length,
    "skill": _skill,
    "choices": _choices,
    "kingmaking": _kingmaking,
    "players": _table_sizes,
    "mechanics": _by_row("What is lost without it", "loss", signed=False),
    "tension": _tension,
    "flow": _flow,
    "sensitivity": _sensitivity,
    "championship": _championship,
    "rule-of-thumb": _rule,
    "endings": lambda m: _bars("How hands end", m.table.set_index("ending")[CHANCE], CHANCE, m),
    "pots": lambda m: _spread(m, "pots", "The chance of each size of pot, in coins"),
    "bluffs": _bluffs,
    "moves": _uptake,
    "duel": _duel,
    "starts": _by_row("The change for seat 1", "change", first=1),
    "uptake": _uptake,
    "variants": _by_row("The change for seat 1", "change"),
}


def plots_of(kind: str, measure: Measure) -> list[Plot]:
    return _FIGURES[kind](measure) if kind in _FIGURES else []


def side_by_side(compared: Compared) -> list[Plot]:
    names = compared.names
    before, after = compared.measures.get(MATCH) or compared.measures["fairness"]
    unit, plots = before.figures["seat-1"].unit, list[Plot]()
    if unit == after.figures["seat-1"].unit:
        rows = sorted(
            (seat, side, value)
            for side, one in enumerate((before, after))
            for seat, value in seats_of(one).items()
        )
        values = pd.Series({f"{seat}, {names[side]}": value for seat, side, value in rows})
        counts = {len(seats_of(one)) for one in (before, after)}
        base = _even(unit, min(counts)) * (len(counts) == 1)
        marked = [n for n, row in enumerate(rows) if row[1]]
        plots += _bars(f"{capital(unit)} with best play", values, unit, after, base, marked)
    lengths = dict(
        zip(names, (one.table for one in compared.measures.get("length", ())), strict=False)
    )
    counted = {table.columns[0] for table in lengths.values()}
    if len(counted) == 1 and any(len(table) > 1 for table in lengths.values()):
        plots.append(histogram(f"The chance of each number of {counted.pop()}", lengths))
    return [replace(plot, title=compared.accuracy.worded(plot.title)) for plot in plots]

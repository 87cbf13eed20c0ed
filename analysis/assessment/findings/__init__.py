"""Everything that a balance report says, gathered and put in order."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

from oddsmith.analysis.analysts.base import Analyst, Drawable
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.analysis.assessment.findings import particulars, table_sizes
from oddsmith.analysis.assessment.findings.budget import Budget
from oddsmith.analysis.assessment.findings.comparison import Compared, Version, compare
from oddsmith.analysis.assessment.findings.faults import UNFAIR, faults_in
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.assessment.findings.prescriptions import Prescription, prescribe
from oddsmith.analysis.assessment.findings.robustness import Robustness, robustness
from oddsmith.analysis.assessment.findings.sensitivity import sensitivity
from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.balance import MATCH, series, slips
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, ROLLS
from oddsmith.analysis.charts.cards.printed import Card
from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.questions.rulebook import Rulebook
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.changes import change_in_words
from oddsmith.solver.language.guide import topics
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.play.strategies.players import slipping
from oddsmith.solver.play.words.notation import stakes_of
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.progress import labelled

VARIANTS, SETTINGS = "variants", "sensitivity"
OWN = "these rules"


@dataclass(frozen=True)
class Exhibit:
    """A measure, and the kind that says how to read it."""

    kind: str
    measure: Measure


Evidence: TypeAlias = "Exhibit | Compared | Drawable"


@dataclass(frozen=True)
class Section:
    title: str
    about: str
    evidence: Sequence[Evidence]


@dataclass
class Assessment:
    """This is all that a game's report says, before it is put into words."""

    book: Rulebook
    settings: Values
    changed: Values
    """The settings that differ from their defaults."""
    changed_in_words: str
    measures: dict[str, Measure]
    charts: dict[str, Drawable]
    sample: Values
    """If one set-up stands for all in the measures after fairness: the setting that gives it."""
    notes: Sequence[str]
    """What holds for all the measures."""
    left_out: list[str]
    """The measures and topics that only a full report has."""
    method: str
    spoken: Callable[[str], str]
    change_in_words: Callable[[Values], str]
    card: Card
    topics: list[Section] = field(default_factory=list)
    moved: set[str] = field(default_factory=set)
    """The measures and charts that a topic shows."""
    tables: Measure | None = None
    """By the number of players."""
    variants: Measure | None = None
    against: Compared | None = None
    swapped: particulars.Swapped | None = None
    too_large: list[str] = field(default_factory=list)
    """These changes were not tried, for want of time. Each is in the rules' words."""
    prescriptions: list[Prescription] = field(default_factory=list)
    sensitivity: Measure | None = None
    robustness: Robustness | None = None

    @property
    def fairness(self) -> Measure:
        """This is the fairness that is judged: that of the match, where hands make one."""
        return self.measures.get(MATCH) or self.measures["fairness"]


def assessment(analyst: Analyst, full: bool, against: Version | None = None) -> Assessment:
    """Gather all that a game's report says, with what changes in a version to set it `against`."""
    game, settings, measurements = analyst.game, analyst.settings, Measurements(analyst, full)
    found = Assessment(
        book=analyst.rulebook(),
        settings=settings,
        changed=game.settings.changed(settings),
        changed_in_words=change_in_words(game, game.settings.read({}), settings),
        # The charts come first: in betting they need the finer solution, which then serves all.
        charts=measurements.charts,
        measures={name: measurements.measure(name) for name in measurements.names},
        sample=measurements.sample,
        notes=analyst.balance().notes,
        left_out=list(measurements.skipped),
        method=analyst.method,
        spoken=game.guide.spoken,
        change_in_words=analyst.change_in_words,
        card=analyst.card(),
    )
    # This still needs the graphs of the game itself, which make way for those of the trials.
    found.tables = table_sizes.table_sizes(measurements)
    trials = Trials(measurements) if measurements.has_trials else None
    found.sensitivity = sensitivity(trials) if trials else None
    found.prescriptions = [*_prescriptions(found, analyst, trials)]
    budget = measurements.budget()
    for topic in game.topics(settings):
        for part in topic.parts:
            if isinstance(part, topics.Assumption) and trials:
                found.robustness = robustness(part, trials, found.prescriptions)
        shown = (_shown(part, topic, measurements, found, budget) for part in topic.parts)
        if evidence := [*itertools.chain(*shown)]:
            found.topics.append(Section(topic.title, topic.about, evidence))
    if not trials:
        found.left_out.append(SETTINGS)
    if not measurements.has_time:
        found.left_out.append(VARIANTS)
    else:
        found.variants = particulars.variants(analyst, measurements.budget())
        found.swapped = particulars.swapped(analyst, measurements.budget())
    if against:
        found.against = compare(measurements, OWN, against)
    found.too_large = [*map(analyst.change_in_words, measurements.too_large)]
    return found


def _prescriptions(
    found: Assessment, analyst: Analyst, trials: Trials | None
) -> Iterator[Prescription]:
    usual = _as_it_is(found)
    for fault in faults_in(usual.figures):
        if fault.kind == UNFAIR and found.fairness.span == "hand":
            # Players take turns to be first, so one hand need not be fair.
            continue
        # The trials are of single hands, which say little about a match's fairness.
        is_match = fault.kind == UNFAIR and MATCH in found.measures
        one = prescribe(fault, usual, found.fairness, None if is_match else trials)
        if fault.kind == UNFAIR and one.helps and slips.NAME in found.measures:
            one = replace(one, with_slips=_gap_with_slips(one, analyst))
        # Its graphs must make way for the next search.
        one = replace(one, measured_on=None)
        yield one


def _gap_with_slips(change: Prescription, analyst: Analyst) -> float:
    changed = change.measured_on or change.applied_to(analyst)
    with labelled("trying the change with players who slip"):
        values, _ = changed.met(*[slipping(slips.CASUAL)] * 2)
    return max(values) - min(values)


def _as_it_is(found: Assessment) -> Measure:
    """The figures in which a fault can show."""
    measures, fairness = found.measures, found.fairness
    options = measures.get("choices") or measures["moves"]
    figures = fairness.figures | {n: f for n, f in options.figures.items() if n.startswith(USE)}
    if (length := measures.get("length")) and "rolls-mean" in length:
        figures[ROLLS] = length.figures["rolls-mean"]
        figures[LENGTH] = length.figures.get("turns-mean", figures[ROLLS])
    if DECISIONS in options:
        figures[DECISIONS] = options.figures[DECISIONS]
    return Measure(
        "", figures, {}, weakest([fairness.accuracy, options.accuracy]), span=fairness.span
    )


def _shown(
    part: topics.Part,
    topic: topics.Topic,
    measurements: Measurements,
    found: Assessment,
    budget: Budget,
) -> Iterator[Evidence]:
    analyst = measurements.analyst
    match part:
        case topics.Shown(name) if name in found.measures:
            found.moved.add(name)
            yield Exhibit(name, found.measures[name])
        case topics.Shown(name) if name in found.charts:
            found.moved.add(name)
            yield found.charts[name]
        case topics.Draw() if len(found.measures["fairness"].table) > 1:
            yield Exhibit("draw", found.measures["fairness"])
            overviews = [chart for chart in found.charts.values() if isinstance(chart, Overview)]
            found.moved.update(chart.name for chart in overviews)
            yield from overviews
        case topics.Duel(strategy) if "skill" in found.measures:
            yield Exhibit("duel", particulars.duel(found.measures["skill"], strategy))
        case topics.Uptake(words):
            uptake = particulars.uptake(found.measures["choices"], list(words))
            if len(uptake.table) > 0:
                yield (Exhibit("uptake", uptake))
        case topics.Starts(changes=changes):
            if starts := budget.tried(analyst.under(changes), partial(_starts, part)):
                yield Exhibit("starts", starts)
        case topics.Comparison(name, changes, names) if measurements.has_time:
            compared = budget.tried(
                analyst.under(changes),
                lambda other: compare(measurements, OWN, Version(name, other), names),
            )
            yield from [compared] if compared else []
        case topics.Mode(changes) if MATCH in found.measures:
            # The match is solved in any case, for the verdict.
            yield from _mode(part, analyst.under(changes))
        case topics.Mode(changes):
            yield from budget.tried(analyst.under(changes), partial(_mode, part)) or []
        case topics.Assumption() if found.robustness:
            yield Exhibit("alternatives", found.robustness.table)
        case topics.Series() if series.NAME in found.measures:
            found.moved.add(series.NAME)
            yield Exhibit(series.NAME, found.measures[series.NAME])
        case topics.Series(changes) if "skill" in found.measures:
            played = analyst.under(changes)
            assert isinstance(played, DiceAnalyst)
            stakes = stakes_of(played.game, played.settings)
            assert stakes
            yield Exhibit(series.NAME, series.championship(stakes, found.measures.__getitem__))
        case topics.Duel() | topics.Comparison() | topics.Assumption():
            found.left_out.append(topic.title)


def _starts(asked: topics.Starts, analyst: Analyst) -> Measure:
    assert isinstance(analyst, DiceAnalyst)
    item = analyst.study.item(f"values at {spelled(asked.positions)}")
    return Measure.kept(item, lambda: particulars.starts(analyst.study, asked))


def _mode(mode: topics.Mode, analyst: Analyst) -> list[Evidence]:
    charts = [one for one in analyst.charts("") if not mode.charts or one.name in mode.charts]
    return [*(Exhibit(name, analyst.balance().measure(name)) for name in mode.measures), *charts]

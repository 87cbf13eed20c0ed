"""Everything that a balance report says, gathered and put in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from oddsmith.analysis.analysts.base import Analyst, Drawable
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.analysis.assessment.findings import particulars, table_sizes
from oddsmith.analysis.assessment.findings.comparison import Compared, compare
from oddsmith.analysis.assessment.findings.faults import faults_in
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.assessment.findings.prescriptions import Prescription, prescribe
from oddsmith.analysis.assessment.findings.robustness import Robustness, robustness
from oddsmith.analysis.assessment.findings.sensitivity import sensitivity
from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.balance import series
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, ROLLS
from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.questions.rulebook import Rulebook, rulebook
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.guide import topics
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.play.words.notation import stakes_of
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.errors import TooLarge

VARIANTS, SETTINGS = "variants", "sensitivity"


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
    topics: list[Section] = field(default_factory=list)
    moved: set[str] = field(default_factory=set)
    """The measures and charts that a topic shows."""
    tables: Measure | None = None
    """By the number of players."""
    variants: Measure | None = None
    against: Compared | None = None
    has_trials: bool = False
    """Whether there was time to try other settings."""
    trial_notes: Sequence[str] = ()
    prescriptions: list[Prescription] = field(default_factory=list)
    sensitivity: Measure | None = None
    robustness: Robustness | None = None


def assessment(
    analyst: Analyst, full: bool, against: tuple[str, Values] | None = None
) -> Assessment:
    """Gather all that a game's report says.

    `against` has the name of other rules, and their settings.
    """
    game, settings, measurements = analyst.game, analyst.settings, Measurements(analyst, full)
    found = Assessment(
        book=rulebook(game, settings),
        settings=settings,
        changed=game.settings.changed(settings),
        # The charts come first: in betting they need the finer solution, which then serves all.
        charts=measurements.charts,
        measures={name: measurements.measure(name) for name in measurements.names},
        sample={k: v for k, v in measurements.typical.settings.items() if v != settings[k]},
        notes=analyst.balance().notes,
        left_out=list(measurements.skipped),
        method=analyst.method,
        spoken=game.guide.spoken,
    )
    trials = Trials(measurements) if measurements.has_trials else None
    usual, fairness = _as_it_is(found.measures), found.measures["fairness"]
    faults = faults_in(usual.figures)
    found.has_trials, found.sensitivity = bool(trials), sensitivity(trials) if trials else None
    found.trial_notes = trials.notes if trials else ()
    found.prescriptions = [prescribe(fault, usual, fairness, trials) for fault in faults]
    for topic in game.topics(settings):
        for part in topic.parts:
            if isinstance(part, topics.Assumption) and trials:
                found.robustness = robustness(part, trials, found.prescriptions)
        if evidence := [
            one for part in topic.parts for one in _shown(part, topic, measurements, found)
        ]:
            found.topics.append(Section(topic.title, topic.about, evidence))
    if not trials:
        found.left_out.append(SETTINGS)
    found.tables = table_sizes.table_sizes(measurements)
    if not measurements.has_time:
        found.left_out.append(VARIANTS)
    else:
        found.variants = particulars.variants(analyst)
    if against:
        found.against = compare(measurements, against[1], against[0])
    return found


def _as_it_is(measures: dict[str, Measure]) -> Measure:
    """The figures in which a fault can show."""
    fairness, options = measures["fairness"], measures.get("choices") or measures["moves"]
    figures = fairness.figures | {n: f for n, f in options.figures.items() if n.startswith(USE)}
    if (length := measures.get("length")) and "rolls-mean" in length:
        figures[ROLLS] = length.figures["rolls-mean"]
        figures[LENGTH] = length.figures.get("turns-mean", figures[ROLLS])
    if DECISIONS in options:
        figures[DECISIONS] = options.figures[DECISIONS]
    return Measure("", figures, {}, weakest([fairness.accuracy, options.accuracy]))


def _shown(
    part: topics.Part, topic: topics.Topic, measurements: Measurements, found: Assessment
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
        case topics.Starts(positions, changes):
            other = analyst.under(changes)
            assert isinstance(other, DiceAnalyst)
            item = other.study.item(f"values at {spelled(positions)}")
            yield Exhibit(
                "starts", Measure.kept(item, lambda: particulars.starts(other.study, part))
            )
        case topics.Comparison(name, changes, names) if measurements.has_time:
            yield compare(measurements, changes, name, names)
        case topics.Mode():
            yield from _mode(part, topic, measurements, found)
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


def _mode(
    mode: topics.Mode, topic: topics.Topic, measurements: Measurements, found: Assessment
) -> list[Evidence]:
    try:
        other = measurements.analyst.under(mode.changes)
        if other.is_slow() and not measurements.full:
            found.left_out.append(topic.title)
            return []
        charts = [one for one in other.charts("") if not mode.charts or one.name in mode.charts]
        return [*(Exhibit(name, other.balance().measure(name)) for name in mode.measures), *charts]
    except TooLarge:
        if measurements.full:
            raise
        found.left_out.append(topic.title)
        return []

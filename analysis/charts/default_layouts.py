"""The charts of a game that declares none, with one for each kind of decision."""

import re
from collections.abc import Sequence
from dataclasses import replace

from oddsmith.analysis.charts.cards.improving import met_by_best_play
from oddsmith.analysis.charts.cards.rules import NONE
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.charts.default_axes import Chosen, chosen_axes
from oddsmith.analysis.charts.points import point_of
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.language.guide.layouts import Axis, Layout
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.words.choices import features_of, kinds_of_choice
from oddsmith.solver.play.words.preferences import Explained
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.errors import OddsmithError, unknown
from oddsmith.solver.runtime.parsing import tidy
from oddsmith.solver.store.passes import kept

_TAKEN = ("action", "margin", "close", "depends", "note", "threshold", "except_at")
"""By the other columns of a chart's table."""
Asked = tuple[str | None, str | None]
"""The names of the features for the rows and the columns."""


def default_layouts(study: Study, model: Model, asked: Asked) -> list[Layout]:
    """Lay out a chart for each kind of decision that comes up. Declared axes are for the first."""
    declared = study.game.guide.axes
    wanted, has_own = (
        _wanted(kinds_of_choice(study.model), asked),
        bool(declared) and not any(asked),
    )

    def kinds_of(model: Model) -> list[Choice]:
        kinds = [*kinds_of_choice(model)]
        if has_own and kinds:
            kinds[0] = replace(kinds[0], features=features_of(model, declared))
        return kinds

    kinds = kinds_of(model)

    def search() -> tuple[list[Chosen | None], Accuracy]:
        met = met_by_best_play(study, kinds_of)
        return [
            chosen_axes(one, kind, study, None if has_own and not number else own)
            if len(one) and one.features
            else None
            for number, (one, kind, own) in enumerate(zip(met, kinds, wanted, strict=True))
        ], EXACT

    chosen, _ = kept(study.item(f"axes of its charts {asked}"), search)
    layouts = [
        _layout(kind, Chosen(*own), point_of(study))
        for kind, own in zip(kinds, chosen, strict=True)
        if own
    ]
    if len(layouts) == 1:
        return [replace(layouts[0], name="play")]
    return layouts


def _wanted(kinds: Sequence[Choice], asked: Asked) -> list[list[int]]:
    """By kind of decision, the features that are asked for, where it has them."""

    def plain(words: str) -> str:
        return re.sub(r"^(your|the) ", "", tidy(words).replace("_", " ").replace("-", " "))

    names = [[plain(one.words) for one in kind.features] for kind in kinds]
    down, across = wanted = [plain(name or "") for name in asked]
    for name, own in zip(asked, wanted, strict=True):
        if name is not None and not any(own in some for some in names):
            raise unknown("axis", own, dict.fromkeys(one for some in names for one in some))
    if down and down == across:
        raise OddsmithError(f"the rows and the columns are both {down}: choose two things")
    return [[some.index(one) if one in some else NONE for one in wanted] for some in names]


def _layout(kind: Choice, chosen: Chosen, point: float) -> Layout:
    def axis(number: int, *steps: int) -> Axis:
        feature, values = kind.features[number], range(*steps)
        name = "_".join(feature.words.split())
        column = name + ("_" if name in _TAKEN else "")
        own = Axis(column, capital(feature.title or feature.words), feature.read, values)
        cases = [phrases.exactly(feature, n) for n in values] if phrases.has_cases(feature) else ()
        return replace(own.in_steps(values), words=cases)

    def panel(number: int, *steps: int) -> Axis:
        cuts = range(*steps)[1:]
        spans = zip([None, *cuts], [*(cut - 1 for cut in cuts), None], strict=True)
        words = [phrases.between(kind.features[number], *span) for span in spans if cuts]
        return replace(axis(number, *steps), words=words)

    def named(words: str) -> str:
        return own if isinstance(own := kind.habits[words], str) else words

    columns, *rows = (axis(*one) for one in chosen.axes[:2])
    panels = [panel(*one) for one in chosen.axes[2:]]
    notes = ["Values beyond an edge count as the edge. All else about the position is merged."]
    if along := axis(*chosen.along) if chosen.along else None:
        feature = kind.features[chosen.along[0]]
        notes.insert(0, f"The numbers are for {feature.title or feature.words}.")
    if chosen.habits[1:]:
        notes.append(f"Where you cannot do as a cell says: {chosen.habits[0]}.")
    explained = (kind.habits[one] for one in chosen.habits)
    notes += dict.fromkeys(one.note for one in explained if isinstance(one, Explained))
    return Layout(
        "-".join(re.findall(r"\w+", kind.name.lower())),
        capital(kind.name),
        " ".join(notes),
        kind.select,
        columns,
        next(iter(rows), None),
        panels,
        across=min(2, len(panels[-1].values)) if panels else 1,
        cells="threshold" if along else "action",
        along=along,
        close=0.2 * point,
        is_reversed=chosen.is_reversed,
        is_rough=True,
        habits={named(words): kind.habits[words] for words in chosen.habits},
    )

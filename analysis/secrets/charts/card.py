"""The pocket card of a game with secrets, whose cells may leave a choice to a coin or a die."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from oddsmith.analysis.charts.cards.printed import Blunders, Card
from oddsmith.analysis.charts.cards.rules import Scale
from oddsmith.analysis.charts.cards.sections import side_of
from oddsmith.analysis.charts.cards.wording import capital, marks_of
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.secrets.balance.decisions import met_by, visits_of
from oddsmith.analysis.secrets.charts.cells import Grid, gathered, grid_of
from oddsmith.analysis.secrets.charts.costs import (
    chance_of_a_mistake,
    costs_of,
    exploited_for,
    span_of,
)
from oddsmith.analysis.secrets.charts.kinds import usual_kinds
from oddsmith.analysis.secrets.charts.mixing import Cells, mixes_for
from oddsmith.analysis.secrets.strategies import best_play, policy_of
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.guide.sections import NO_SIDE, Panel, Section, Side
from oddsmith.solver.play.strategies.players import slipping
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Policy, at_random
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.store.passes import kept, pass_item

_SLIPS, _MOST_STAGES, _LONGEST_MARK, _LONGEST_STRIP, _LONGEST_LEGEND = 2, 200, 5, 8, 6
_WIDEST_STRIP = 64
"""In characters."""
_ASTRAY = 0.5
_BLUNDER = 0.05
"""As a part of the gap between the best result and the worst."""
_COIN = "Where a cell has two moves, toss a coin in secret: heads for the left one."
_DIE = (
    "Where a cell has several moves, roll a die in secret. The moves share its faces equally, from "
    "1 on the left to 6 on the right."
)


def card(asked: SecretModel) -> Card:
    """Return the card, from the store if it is there. That of a match is for one hand."""
    model, game = asked.one_hand, asked.game
    (plain, accuracy), goal = _stored(model), model.goal
    notes = [f"The card is for one hand, played for {goal.unit}."] * (model is not asked)
    return Card(
        Subject(game.manual.title, "", model.settings, goal, [*notes, *model.caveats]),
        game.manual.credit,
        plain["how"],
        [*map(Section.from_plain, plain["sections"])],
        plain["example"],
        plain["costs"],
        accuracy,
        Blunders(plain["blunders"][0], plain["blunders"][1], accuracy),
        plain["exploited"],
        "hand" if game.guide.secrets.match else "game",
    )


def card_policy(asked: SecretModel) -> Policy:
    """Return how the card plays."""
    plain, _ = _stored(asked.one_hand)
    choices = [one for one in _parts(asked) if isinstance(one, Choice)]
    data = gathered(words_of(asked), choices, [], at_random)
    grids = [
        Grid(
            choices[number],
            data[number],
            tuple(Scale(feature, (*cuts,)) for feature, cuts in scales),
        )
        for number, scales in plain["grids"]
    ]
    return Cells(asked, grids).policy(np.array(plain["mixes"]))


def _stored(model: SecretModel) -> tuple[dict[str, Any], Accuracy]:
    return kept(
        pass_item(model.game, model.settings, f"card to {model.tolerance}"), lambda: _search(model)
    )


def _parts(model: SecretModel) -> Sequence[Choice | Section]:
    own = model.guide.card(model.rules) if model.guide.card else model.guide.choices
    return own or usual_kinds(words_of(model))


def _search(model: SecretModel) -> tuple[dict[str, Any], Accuracy]:
    parts, accuracy = _parts(model), fetch(model).accuracy
    choices, loose = (
        [one for one in parts if isinstance(one, Choice)],
        policy_of(model, slipping(_SLIPS)),
    )
    # A card and an opponent who knows it come to tables that best play keeps away from.
    visits = visits_of(model) + _ASTRAY * model.network.visits(model.network.even)
    met = met_by(model, loose, loose, visits, _MOST_STAGES)
    data = gathered(words_of(model), choices, met, best_play(model))
    numbers = [n for n, own in enumerate(data) if len(own.situations)]
    cells = Cells(model, [grid_of(choices[n], data[n]) for n in numbers])
    fixed = cells.joined([_thresholds(grid) for grid in cells.grids])
    # A card that is laid out by hand keeps to the coin.
    mixes = (
        mixes_for(cells, fixed, visits, (1, 2) if model.guide.card else (1, 2, 3, 6))
        if numbers
        else fixed
    )
    sections = {
        id(grid.choice): _section(grid, cells.of(n, mixes)) for n, grid in enumerate(cells.grids)
    }
    costs, size = costs_of(model, policy := cells.policy(mixes)), _round(_BLUNDER * span_of(model))
    marks = {
        cell.count("/")
        for one in sections.values()
        for panel in one.panels
        for row in panel.cells
        for cell in row
    }
    how = _DIE if marks - {0, 1} else _COIN * (1 in marks)
    printed = [one if isinstance(one, Section) else sections.get(id(one)) for one in parts]
    return {
        "how": how,
        "sections": [asdict(one) for one in printed if one],
        "example": _example(cells, mixes, how == _COIN),
        "grids": [(number, grid.scales) for number, grid in zip(numbers, cells.grids, strict=True)],
        "mixes": mixes.tolist(),
        "costs": costs.lost.tolist(),
        "exploited": exploited_for(model, costs.strategy),
        "blunders": (chance_of_a_mistake(model, policy, costs, size), size),
    }, accuracy


def _round(size: float) -> float:
    return float(f"{size:.1g}")


def _thresholds(grid: Grid) -> Floats:
    """For a table of numbers, find in each cell the threshold that agrees best with best play."""
    found = np.zeros((len(grid.choice.habits), grid.size))
    if grid.scales[3:]:
        leaning = (grid.summed(grid.data.mixes)[1] - grid.often / 2).reshape(-1, grid.shape[3])
        above = np.pad(leaning[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
        found[1] = (np.arange(grid.shape[3]) >= above.round(12).argmax(axis=1)[:, None]).ravel()
        found[0] = 1 - found[1]
    return found


def _marks(grid: Grid, mixes: Floats) -> dict[str, str]:
    """Return each habit's words by its mark. A guide may give both, as in 'drop: give up'."""
    habits = [re.sub("^choose ", "", one) for one in grid.choice.habits]
    plain = [one.partition(": ")[0] for one in habits]
    is_crowded = any(_cell(plain, mix).count("/") > 2 for mix in mixes.T)
    is_short = all(len(one) <= _LONGEST_MARK and "/" not in one for one in plain)
    is_kept = is_short and not (is_crowded and all(map(str.isalpha, plain)))
    marks = plain if is_kept and len({*plain}) == len(plain) else marks_of(plain)
    return {mark: one.partition(": ")[2] or one for mark, one in zip(marks, habits, strict=True)}


def _side(grid: Grid, scale: Scale) -> Side:
    """A feature that has words for its cases names only those that come up in these decisions."""
    own = grid.data.situations
    title, labels = side_of(own, scale)
    if scale.cuts and (cases := own.features[scale.feature].labels):
        steps, seen = scale.steps_of(own.seen), own.seen[scale.feature]
        labels = [
            either(cases[n] for n in np.unique(seen[steps == step])) for step in range(scale.size)
        ]
    return title, labels


def _cell(marks: Sequence[str], mix: Floats) -> str:
    faces = next(n for n in (1, 2, 3, 6) if np.allclose(mix * n, np.rint(mix * n)))
    return "/".join(np.repeat(marks, np.rint(mix * faces).astype(int)))


def _section(grid: Grid, mixes: Floats) -> Section:
    choice, own = grid.choice, grid.data.situations
    legend, is_met = _marks(grid, mixes), grid.often.reshape(grid.shape) > 0
    marks, names = [*legend], [one.partition(": ")[0] for one in choice.habits]
    texts = np.array([_cell(marks, mix) for mix in mixes.T], object).reshape(grid.shape)
    section = Section(capital(choice.name), choice.note, is_overleaf=choice.is_overleaf)
    if len({*texts[is_met]}) == 1 and "/" not in (only := texts[is_met][0]):
        return replace(section, last=f"Always: {names[marks.index(only)]}.")
    corner = ""
    if grid.scales[3:]:
        along, marks = own.features[grid.scales[3].feature], marks_of(names)
        texts, is_met = _as_thresholds(grid, mixes, is_met, marks), np.asarray(is_met.any(axis=3))
        lead = (
            f"{capital(names[1])} if {along.words} is at least the number in the table. "
            f"If not, {names[0]}."
        )
        corner = (
            f"{capital(names[1])} at ({re.sub('^(the|your) ', '', along.title or along.words)})"
        )
        section, legend = (
            replace(section, lead=lead),
            {m: f"always {n}" for m, n in zip(marks, names, strict=True)},
        )
    used = {mark for text in texts[is_met] for mark in text.split("/")}
    legend = {mark: words for mark, words in legend.items() if mark in used}
    if len(legend) > _LONGEST_LEGEND:
        legend = {
            mark: words
            for mark, words in legend.items()
            if mark[:1].isalpha() or not words.endswith(mark)
        }
    if ((mixes > 0) & (grid.summed((~own.is_open).astype(float)) > 0)).any():
        section = replace(
            section, last=f"If that cannot be done: {names[0]}, or else the first option."
        )
    return replace(
        section, panels=_panels(grid, np.where(is_met, texts, ""), corner), legend=legend
    )


def _as_thresholds(grid: Grid, mixes: Floats, is_met: Any, marks: Sequence[str]) -> Any:
    own, along = grid.data.situations, grid.scales[3]
    values, is_bold = [own.seen[along.feature].min(), *along.cuts], mixes[1].reshape(grid.shape) > 0

    def text(bold: Any, met: Any) -> str:
        is_mixed = (bold & met).any() and (~bold & met).any()
        return str(values[bold.argmax()]) if is_mixed else marks[int((bold & met).any())]

    rows = (one.reshape(-1, grid.shape[3]) for one in (is_bold, is_met))
    return np.array([*map(text, *rows)], object).reshape(grid.shape[:3])


def _panels(grid: Grid, texts: Any, corner: str) -> list[Panel]:
    (title, headings), rows, columns = (_side(grid, one) for one in grid.scales[:3])
    found = []
    for heading, cells in zip(headings, texts, strict=True):
        down, across = ((cells != "").any(axis=axis) for axis in (1, 0))
        sides = [
            (name, np.compress(used, labels).tolist())
            for (name, labels), used in ((rows, down), (columns, across))
        ]
        own = cells[down][:, across]
        is_narrow = len(own) * max(map(len, own.flat), default=0) <= _WIDEST_STRIP
        if columns == NO_SIDE and len(own) <= _LONGEST_STRIP and is_narrow:
            sides, own = sides[::-1], own.T
        is_a_case = bool(title) and heading[:1].isalpha() and " " in heading
        words = capital(heading) if is_a_case else f"{title}: {heading}" if title else ""
        found += [Panel(words, sides[0], sides[1], own.tolist(), corner)] if own.size else []
    return found


def _example(cells: Cells, mixes: Floats, has_coin: bool) -> str:
    """Work through the most usual cell that is left to chance, or else any."""
    often = cells.joined(
        [grid.often[None] * (len(grid.scales) == 3 and grid.size > 1) for grid in cells.grids]
    )[0]
    if not often.any():
        return ""
    cell = int((often * np.where(mixes.max(axis=0) < 1, 1, 1e-6)).argmax())
    grid = cells.grids[number := int(np.searchsorted(cells.firsts, cell, "right")) - 1]
    steps, mix = (
        np.unravel_index(cell - cells.firsts[number], grid.shape),
        mixes[: len(grid.choice.habits), cell],
    )
    sides = (_side(grid, scale) for scale in grid.scales)
    facts = [
        f"{title}: {labels[step]}"
        for (title, labels), step in zip(sides, steps, strict=True)
        if title
    ]
    names, what = [one.partition(": ")[0] for one in grid.choice.habits], []
    for habit in np.flatnonzero(mix).tolist():
        first, last = (round(6 * mix[:end].sum()) for end in (habit, habit + 1))
        faces = "–".join(map(str, dict.fromkeys([first + 1, last])))
        way = ("tails" if first else "heads") if has_coin else faces
        what.append(names[habit] + f" on {way}" * bool(mix[habit] < 1))
    text = _cell([*_marks(grid, cells.of(number, mixes))], mix)
    return (
        f"{capital(grid.choice.name)}. {'. '.join(facts)}. "
        f"The table has {text}, so {', '.join(what)}."
    )

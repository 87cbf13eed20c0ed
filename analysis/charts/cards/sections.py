"""A rule's parts as the sections of a card, and an example of their use."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from oddsmith.analysis.charts.cards.playing import SURE_WIN
from oddsmith.analysis.charts.cards.rules import ALWAYS, NEVER, NONE, Line, Part, Rule, Scale
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.wording import capital, clause, marks_of
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.guide.sections import NO_SIDE, Panel, Section, Side
from oddsmith.solver.play.words.preferences import Explained

SURE_WIN_LINE = "If a move is sure to win the game: make it."
_LONGEST_STRIP, _FEW_VALUES = 10, 3


def section(kind: Situations, part: Part, choice: Choice) -> Section:
    """Put one part of a rule into words."""
    habits, marks = [*choice.habits.values()], _marks(kind, part)
    lines = [
        SURE_WIN_LINE if habits[line.habit] is SURE_WIN else _sentence(kind, line)
        for line in part.lines
    ]
    left = kind.left_by(part.lines)
    lead, last, legend = "", "", {mark: kind.habits[n] for n, mark in marks.items()}
    if threshold := next(
        (one for one in part.panels if one.table and one.table.along != NONE), None
    ):
        assert threshold.table
        feature, below = kind.features[threshold.table.along], kind.habits[threshold.table.below]
        is_counted = "{} " in feature.phrase
        reaches = phrases.of_amount(
            feature, "at least " + ("as many" if is_counted else "the number")
        )
        reaches += " as the table says" if is_counted else " in the table"
        lead = f"{kind.habits[threshold.habit]} if {reaches}. If not, {below}."
        legend = {mark: f"always {words}" for mark, words in legend.items()}
    elif part.panels and lines:
        lead = "look it up."
    if not part.panels:
        last = f"{'Otherwise' if lines else 'Always'}: {kind.habits[part.otherwise]}."
    elif len(left.left_by(part.panels)):
        last = f"If that cannot be done: {kind.habits[part.otherwise]}."
    used = (habits[n] for n in np.unique(kind.followed(part)))
    explained = [one for one in used if isinstance(one, Explained)]
    aid = choice.aid or next((one.aid for one in explained if one.aid), ())
    return Section(
        capital(kind.name),
        " ".join(filter(None, [choice.note, *_sentences_of(one.note for one in explained)])),
        lines,
        f"Otherwise, {lead}" if lines and lead else capital(lead),
        [_panel(kind, left, line, marks) for line in part.panels],
        legend,
        last,
        [[str(cell) for cell in row] for row in aid],
        choice.is_overleaf,
    )


def _sentences_of(notes: Iterable[str]) -> Iterable[str]:
    return dict.fromkeys(one for note in notes for one in re.split(r"(?<=\.) ", note))


def _sentence(kind: Situations, line: Line) -> str:
    start = clause(kind, line.conditions) or "whenever you can"
    return f"{capital(start)}: {kind.habits[line.habit]}."


def _habits_in(line: Line) -> Iterator[int]:
    """Yield the habit of each cell that names one."""
    if table := line.table:
        ends = {ALWAYS: line.habit, NEVER: table.below}
        for cell in np.ravel(table.cells).tolist():
            if table.along == NONE or cell in ends:
                yield ends.get(cell, cell)


def _marks(kind: Situations, part: Part) -> dict[int, str]:
    used = sorted({habit for line in part.panels for habit in _habits_in(line)})
    has_numbers = any(line.table and line.table.along != NONE for line in part.panels)
    return dict(zip(used, marks_of([kind.habits[n] for n in used], not has_numbers), strict=True))


def _panel(kind: Situations, left: Situations, line: Line, marks: dict[int, str]) -> Panel:
    """Its labels go by the situations that are `left` by the lines before it."""
    heading = capital(clause(kind, line.conditions))
    if not (table := line.table):
        return Panel(heading, words=f"{kind.habits[line.habit]}.")
    corner = ""
    if table.along != NONE:
        marks = {ALWAYS: marks.get(line.habit, ""), NEVER: marks.get(table.below, "")}
        action = re.split(r",| \(", kind.habits[line.habit])[0]
        along = kind.features[table.along]
        unit = re.sub(r"^(the|your) ", "", along.title or along.words)
        corner = f"{action if heading else capital(action)} at ({unit})"
    cells = [[marks.get(cell, _signed(cell)) for cell in row] for row in table.cells]
    own = left.only(np.flatnonzero(line.says(left.seen, len(left)) != NONE))
    rows, columns = side_of(own, table.rows), side_of(own, table.columns)
    if columns == NO_SIDE and len(cells) <= _LONGEST_STRIP:
        rows, columns, cells = columns, rows, [[row[0] for row in cells]]
    return Panel(heading, rows, columns, cells, corner)


def _signed(number: object) -> str:
    return str(number).replace("-", "−")


def side_of(kind: Situations, scale: Scale) -> Side:
    """Return the title of a table's rows or columns, and each one's label."""
    if not scale.cuts:
        return NO_SIDE
    feature, seen = kind.features[scale.feature], kind.seen[scale.feature]
    # Where points go in fifties, a row ends 50 short of the next.
    unit = int(np.gcd.reduce(np.append(seen, scale.cuts))) if len({*seen}) > _FEW_VALUES else 1
    lows: list[int | None] = [None, *scale.cuts]
    highs: list[int | None] = [*(cut - unit for cut in scale.cuts), None]
    title = capital(feature.title or feature.words)
    if phrases.has_cases(feature):
        return title, [phrases.between(feature, *span) for span in zip(lows, highs, strict=True)]
    if phrases.is_a_lead(feature):
        return title, [*map(_of_a_lead, lows, highs)]

    least, most = kind.ends_of(scale.feature)
    least = highs[0] if highs[0] == seen.min() else least
    lows[0], highs[-1] = least, most if most == lows[-1] else None
    return title, [*map(_of_an_amount, lows, highs)]


def _of_an_amount(low: int | None, high: int | None) -> str:
    if low is None or high is None:
        return f"≤{_signed(high)}" if low is None else f"{_signed(low)}+"
    return (" to " if low < 0 else "–").join(map(_signed, dict.fromkeys([low, high])))


def _of_a_lead(low: int | None, high: int | None) -> str:
    def one(lead: int) -> str:
        return f"{abs(lead)} {'ahead' if lead > 0 else 'behind'}" if lead else "level"

    if low is None or high is None:
        bound, way = (high, -1) if low is None else (low, 1)
        assert bound is not None
        if bound * way > 0:
            return one(bound).replace(" ", "+ ")
        return f"{one(bound)} or {'better' if way > 0 else 'worse'}"
    if low * high < 0 or low == high:
        return " to ".join(dict.fromkeys([one(low), one(high)]))
    return f"{_of_an_amount(*sorted([abs(low), abs(high)]))} {one(low or high).split()[1]}"


def example(kinds: Sequence[Situations], rule: Rule) -> str:
    """Work through a common position that the first table settles, if there is one."""
    for whole, part in zip(kinds, rule, strict=True):
        left = whole.left_by(part.lines)
        tabled = [one for one in part.panels if one.table and (left.decided_by(one) != NONE).any()]
        if not tabled:
            continue
        line = max(tabled, key=lambda one: round(left.often @ (left.decided_by(one) != NONE), 9))
        table = line.table
        assert table
        scales = [one for one in (table.rows, table.columns) if one.cuts]
        named = [*(one.feature for one in line.conditions), *(one.feature for one in scales)]
        read = [n for n in dict.fromkeys([*named, table.along]) if n != NONE]
        weight = left.often * (left.decided_by(line) != NONE)
        # It should show an inner cell, a number that is just reached, and no number twice.
        for scale in scales:
            weight = weight * np.where(scale.steps_of(left.seen) > 0, 1, 0.01)
        if table.along != NONE:
            weight = weight * np.where(table.cells_at(left.seen) == left.seen[table.along], 1, 1e-6)
        for first, second in itertools.combinations(left.seen[read], 2):
            weight = weight * np.where(first == second, 0.001, 1)
        one = left.only(np.array([(weight / weight.max()).round(9).argmax()]))
        facts = [phrases.exactly(one.features[n], int(one.seen[n, 0])) for n in read]
        cell, habit = np.ravel(table.cells_at(one.seen))[0], int(line.says(one.seen, 1)[0])
        is_number = table.along != NONE and cell not in (ALWAYS, NEVER)
        mark = _signed(cell) if is_number else _marks(whole, part)[habit]
        return f"{capital('; '.join(facts))}. The table has {mark}, so {one.habits[habit]}."
    return ""

"""The words around a chart, which its picture and its Markdown share."""

import itertools
import re
from collections.abc import Iterator

import pandas as pd

from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.analysis.results.sheets import Heat, Sheet, Subject
from oddsmith.reports.output.numbers import difference
from oddsmith.solver.language.guide.layouts import Action, Axis
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import Accuracy

INDIFFERENT = "="
_SHORT_LEGEND = 4


def overview_title(overview: Overview) -> str:
    """Return the title of an overview."""
    return f"The first player's chance, by {overview.drawn}"


def subtitle(subject: Subject) -> str:
    """Return the line under a chart's title: the game, the players and the set-up."""
    players = subject.rules.get("players")
    table = "solo" if players == 1 else players and f"{players} players"
    parts = [subject.game_title, table, subject.setup]
    return " · ".join(filter(None, parts))


def close_call(table: StrategyTable) -> str:
    """Say what makes a call close in a chart."""
    rival = "one off" if table.layout.cells == "threshold" else "the next best"
    return f"close: {rival} loses under {difference(table.layout.close, table.subject.goal.unit)}"


def blank(table: StrategyTable) -> str:
    """Return what an empty cell means."""
    return f"{'impossible' if table.accuracy.is_proven else 'not met in play'}, or no choice"


def notes(table: StrategyTable) -> list[str]:
    """Return the notes on how to read a chart."""
    layout = table.layout
    lines = [layout.note]
    if layout.cells == "loss":
        lines.append(f"A number below 0 is what that action loses, in {table.subject.goal.unit}.")
    if any(axis.every > 1 for axis in (layout.rows, layout.columns) if axis):
        lines.append("The CSV table also has the values in between.")
    if table.cost is not None:
        cost = difference(table.cost, table.subject.goal.unit)
        seat = "best play" + (
            ", in the seat it suits least" if table.subject.rules["players"] > 1 else ""
        )
        if not table.accuracy.is_proven:
            error = difference(table.accuracy.margin, table.subject.goal.unit).split()[0]
            cost = cost.replace(" ", f" ± {error} ", 1)
            seat = "strong play, averaged over the seats"
        lines.append(
            "Where merged positions differ, a cell shows the action that loses least over real "
            f"play. Following this chart costs {cost} a game against {seat}."
        )
    return [" ".join(lines), *table.subject.caveats]


def why_withheld(table: StrategyTable) -> str:
    """Say why a chart is not shown, and how a guide could mend it."""
    cost, layout = difference(table.cost or 0, table.subject.goal.unit), table.layout
    names = [
        f'"{one.name.replace("_", " ").strip()}"' for one in (layout.rows, layout.columns) if one
    ]
    features = ", ".join(['Feature("what else matters", lambda p: ...)', *names])
    return (
        f"The chart “{layout.title}” is withheld, since following it would cost {cost} a game. "
        "Try the card (--card), or say in the rules what a player should look at: "
        f"guide = Guide(features=[{features}])"
    )


def small_print(subject: Subject, accuracy: Accuracy) -> list[str]:
    """Return the lines that give a chart's settings and accuracy."""
    return [f"Settings: {spelled(subject.rules) or 'none'}", f"Accuracy: {accuracy}"]


def shown(table: StrategyTable, axis: Axis) -> list[int]:
    """Return the values of an axis that a picture has room for, without any empty ones at
    the ends.
    """
    present = set(table.cells[axis.name])
    low, high = min(present), max(present)
    inside = [v for v in axis.values if (v in present if axis.coded else low <= v <= high)]
    return [value for value in inside if value % axis.every == 0] or inside[:1]


def panels(table: StrategyTable) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each panel's heading and cells, in reading order. A panel may be empty."""
    axes, cells = table.layout.panels, table.cells
    for values in itertools.product(*(axis.values for axis in axes)):
        inside = (cells[[axis.name for axis in axes]] == list(values)).all(axis=1)
        words = [axis.word(value) for axis, value in zip(axes, values, strict=True)]
        heading = ", ".join(words)
        yield heading[:1].upper() + heading[1:], cells[inside]


def marks(table: StrategyTable, cells: pd.DataFrame) -> "pd.Series[str]":
    """Return what each cell says."""
    if table.layout.cells == "threshold":
        return cells["threshold"].astype("string").fillna(bold_action(table)[1])
    letters = cells["action"].map({name: action.mark for name, action in table.actions.items()})
    return letters.mask(
        (cells.filter(like="loss_").max(axis=1) == 0) & cells["margin"].notna(), INDIFFERENT
    )


def share_mark(sheet: Heat, share: float) -> str:
    """Return a percentage, or the initial of the action that is always taken."""
    if not sheet.ends:
        return f"{100 * share:.1f}"
    percent = round(100 * share)
    return str(percent) if 0 < percent < 100 else sheet.ends[percent > 0][0].upper()


def listed_actions(table: StrategyTable) -> dict[str, Action]:
    """Return the actions for a legend: all, unless that would be many that no cell shows."""
    if len(table.actions) <= _SHORT_LEGEND:
        return table.actions
    shown = set(table.cells["action"])
    return {name: action for name, action in table.actions.items() if name in shown}


def bold_action(table: StrategyTable) -> tuple[str, str]:
    """Return the name and mark of the action that a threshold chart takes below the threshold."""
    action = list(table.actions.values())[-1]
    return action.name, action.mark


def exceptions(spans: str) -> str:
    """Shorten the totals at which a threshold does not hold."""
    return spans.replace(" to ", "–").replace(" up", "+")


def overview_rows(overview: Overview) -> list[list[str]]:
    """Return the header and the rows of an overview's table."""
    header = ["class", f"one such {overview.drawn}", "drawn", "wins"]
    return [header] + [
        [about, example.replace(",", " "), f"{chance:.1%}", f"{value:.2%}"]
        for about, example, chance, value in overview.cells.itertuples(index=False)
    ]


def overview_note(overview: Overview) -> str:
    """Return the note under an overview."""
    fair = 1 / overview.subject.rules["players"]
    return (
        f"Each {overview.drawn} of a class plays alike. Over all that can be drawn, the first "
        f"player wins {overview.average:.2%} of games; a fair share would be {fair:.0%}."
    )


def alternative(source: StrategyTable | Overview | Sheet, title: str) -> str:
    """Return a chart in words, for a reader who cannot see it."""
    if isinstance(source, StrategyTable):
        layout, cells = source.layout, source.cells
        axes = " and ".join(axis.label.lower() for axis in (layout.rows, layout.columns) if axis)
        counts = cells["action"].value_counts().items() if "action" in cells else ()
        shares = ", ".join(f"{action} in {count / len(cells):.0%}" for action, count in counts)
        about = f"A grid by {axes}. {layout.note}" + (
            f" Of its cells, best is {shares}." if shares else ""
        )
    else:
        about = overview_note(source) if isinstance(source, Overview) else source.note
    return f"{title} ({subtitle(source.subject)}). {about} Its CSV table has every number."


def slug(words: str) -> str:
    """Turn some words into part of a file's name."""
    return "-".join(re.findall(r"[a-z0-9]+", words.lower()))

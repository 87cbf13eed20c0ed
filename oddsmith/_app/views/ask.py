"""Asking about any position: what each option is worth, and the odds of anything."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

import oddsmith
from oddsmith._app.views.tasks import Control, Task, analyst_of
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.questions.advice import Advice
from oddsmith.analysis.questions.distribution_plot import plotted
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import Odds
from oddsmith.reports.document import Block, Command, Fold, Paragraph, Picture, Span, Table
from oddsmith.reports.document.html import rendered
from oddsmith.reports.pictures.plots import Lines
from oddsmith.reports.terminal import answers, odds
from oddsmith.reports.terminal.frame import Manner, assumptions
from oddsmith.solver.language.guide.typed import split_at_names, written
from oddsmith.solver.play.words.usual_notation import OPEN
from oddsmith.solver.runtime.errors import OddsmithError

_FIELD = "at."
"""The name of the control for a field of the position begins so."""
_QUALIFIERS = ("given", "within", "until", "after", "strategy")
_MOST_EXAMPLES, _MOST_BOXES = 6, 6
_DICE_EXAMPLES = [
    ("2d6", ""),
    ("3d6", "total >= 15"),
    ("5d6", "dice.count(6) >= 2"),
    ("4d6kh3", ""),
    ("2d20", "max(dice)"),
]


class Field(NamedTuple):
    """This is one field of a position, as a box for each of its numbers or a tick for each name."""

    name: str
    about: str
    values: Sequence[str]
    usual: Sequence[str]
    ticks: Sequence[str] = ()


def view(task: Task) -> dict[str, Any]:
    """Show the controls for a position, with the answer to whatever the form asks."""
    analyst = analyst_of(task.found, task.settings)
    at, show = _position(task, analyst), task.text("show") or "odds" * bool(task.text("question"))
    if example := task.text("example"):
        show = "odds"
    asked = {name: task.text(name) for name in ("question", *_QUALIFIERS)}
    asked["question"] = example or asked["question"]
    work = {
        "options": lambda: _options(task, analyst, at),
        "odds": lambda: _odds(task, analyst, at, asked),
    }
    blocks, problem = _attempted(work[show]) if show in work else ([], "")
    meanings, position, _ = analyst.vocabulary()
    scope = analyst.names()
    strategies = [one for one in analyst.strategies_for_odds() if one.islower()]
    page = rendered(
        "app-ask.html",
        fields=[*_fields(analyst, meanings, at)],
        position=urlencode({"at": position, **task.in_the_address(), "show": "options"}),
        controls=task.controls(),
        is_changed=bool(task.given),
        asked=asked,
        is_qualified=any(asked[name] for name in _QUALIFIERS),
        strategy=Control(
            "strategy", "strategy", "how all seats play", asked["strategy"], ["", *strategies]
        ),
        names={
            name + "[1]" * (scope.names[name].seats > 1): scope.names[name].meaning
            for name in scope.listed
        },
        examples=analyst.questions()[:_MOST_EXAMPLES],
        show=show,
        blocks=blocks,
        problem=problem,
    )
    fields = {"at": at, **(asked if show == "odds" else {}), **task.in_the_address(), "show": show}
    return {"html": page, "address": urlencode({name: one for name, one in fields.items() if one})}


def plain_dice(task: Task) -> dict[str, Any]:
    """Show the chances of dice with no game."""
    asked = {name: task.text(name) for name in ("dice", "question", "given")}
    dice, question, given = asked.values()

    def answer() -> list[Block]:
        result = oddsmith.dice(dice, question or None, given=given or None)
        return _answered(
            result, ["dice", dice, *[question] * bool(question), *["--given", given] * bool(given)]
        )

    blocks, problem = _attempted(answer) if dice else ([], "")
    examples = {
        " ".join(pair).strip(): urlencode({"dice": pair[0], "question": pair[1]})
        for pair in _DICE_EXAMPLES
    }
    page = rendered("app-dice.html", asked=asked, examples=examples, blocks=blocks, problem=problem)
    return {"html": page, "address": urlencode({name: one for name, one in asked.items() if one})}


def _attempted(work: Callable[[], list[Block]]) -> tuple[list[Block], str]:
    """A question that is refused stays in its form, beside the reason."""
    try:
        return work(), ""
    except OddsmithError as error:
        return [], str(error)


def _position(task: Task, analyst: Analyst) -> str:
    """Return the position in the address, or else the one that the controls make."""
    if "at" in task.fields:
        return task.text("at")
    usual, ticks, found = analyst.opening_fields(), analyst.tick_lists(), {}
    for name in (one.removeprefix(_FIELD) for one in task.fields if one.startswith(_FIELD)):
        given = [one.strip() for one in task.fields[_FIELD + name]]
        if name in ticks:
            given = [str(int(str(place) in given)) for place in range(len(ticks[name]))]
        elif len(each := usual.get(name, "").split(",")) == len(given) and any(given):
            given = [own or other for own, other in zip(given, each, strict=True)]
        if any(given) and not (name in ticks and ",".join(given) == usual.get(name)):
            found[name] = ",".join(given)
    return written(found)


def _fields(analyst: Analyst, meanings: Mapping[str, str], at: str) -> Iterator[Field]:
    _, pairs = split_at_names(at)
    given = {name.lower(): text.strip() for name, text in pairs}
    usual, ticks = analyst.opening_fields(), analyst.tick_lists()
    for name in dict.fromkeys([*meanings, *given]):
        text, opening = given.get(name, ""), usual.get(name, "")
        about = re.sub(r" \(line \d+\)", "", meanings.get(name, ""))
        each, own = opening.split(","), text.split(",") if text else []
        is_numbers = all(re.fullmatch(r"-?\d+", one) for one in (*each, *own))
        is_row = is_numbers and len(own) in (0, len(each))
        is_needless = analyst.settings["players"] == 1 if name == "seat" else name == OPEN and ticks
        if is_needless and not text and name not in ticks:
            continue
        if is_row and name in ticks:
            yield Field(name, "", own or each, each, ticks[name])
        elif is_row and len(each) <= _MOST_BOXES:
            yield Field(name, about, own or [""] * len(each), each)
        else:
            yield Field(name, about, [text], [opening])


def _arguments(task: Task, command: str, at: str, *more: str) -> list[str]:
    settings = (part for name, text in task.given.items() for part in ("--set", f"{name}={text}"))
    return [command, task.game, *more, *["--at", at] * bool(at), *settings]


def _options(task: Task, analyst: Analyst, at: str) -> list[Block]:
    advice, manner = analyst.advise(at), Manner.of(analyst.game)
    header, rows = answers.option_rows(advice, manner)
    blocks: list[Block] = [Paragraph([Span(answers.verdict(advice, manner), "strong")])]
    blocks += [Paragraph(advice.about)] * bool(advice.about)
    blocks.append(Table(header, rows, range(1, header.index("loss") + 1)))
    blocks += [Paragraph(answers.likely(advice.likely))] if advice.likely else []
    blocks += [Table(*answers.case_rows(advice, manner), [2])] if advice.cases else []
    return [
        *blocks,
        Paragraph(_small_print(advice), "small"),
        _command(_arguments(task, "advise", at)),
    ]


def _odds(task: Task, analyst: Analyst, at: str, asked: Mapping[str, str]) -> list[Block]:
    question, given, within, until, after, strategy = (one or None for one in asked.values())
    if strategy and strategy not in analyst.strategies_for_odds():
        raise OddsmithError("a page takes a strategy by its name: choose one from the list")
    result = analyst.odds(
        Request(question, at, given, within, until, [*filter(None, [after])]), strategy
    )
    options = (part for name in _QUALIFIERS if asked[name] for part in (f"--{name}", asked[name]))
    return _answered(result, [*_arguments(task, "odds", at, *filter(None, [question])), *options])


def _answered(result: Odds, arguments: Sequence[str]) -> list[Block]:
    blocks: list[Block] = [Paragraph([Span(odds.lead(result), "strong")])]
    blocks += map(Paragraph, filter(None, [result.about, *odds.premises(result)]))
    if result.distribution is not None:
        plot = _plot(result)
        blocks.append(Picture("odds", plot.in_words(), plot.figure, plot.for_a_phone))
    tables = [
        Table(header, rows, [*numbers]) for header, rows, numbers in odds.tables(result, True)
    ]
    blocks += [Fold("All the figures", tables)] if result.distribution is not None else tables
    words = _small_print(result).replace("--strategy", "Strategy")
    return [*blocks, Paragraph(words, "small"), _command(arguments)]


def _small_print(result: Advice | Odds) -> str:
    """Say what an answer assumes and how accurate it is, and add its notes."""
    assumed = [f"{assumptions(result)}."] if result.assumed else []
    return " ".join([*assumed, f"Accuracy: {result.accuracy}.", *result.notes]).strip()


def _plot(result: Odds) -> Lines:
    """Plot the chance of each value of an answer."""
    chances = next(iter(plotted(result, "").panels.values())) / 100
    return Lines(
        "The chance of each value", chances.rename_axis(None), bars=len(chances.columns) == 1
    )


def _command(arguments: Sequence[str]) -> Command:
    return Command(shlex.join(["oddsmith", *arguments]))

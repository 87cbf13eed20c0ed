"""Charts of equilibrium play: how often to take each action, by what you hold or by the table."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.results.sheets import Curves, Shares, Sheet, Subject
from oddsmith.analysis.secrets.asking.advice import decision_at
from oddsmith.analysis.secrets.asking.positions import Position
from oddsmith.analysis.secrets.balance.bluffs import AT_A_SHOWDOWN, ELSEWHERE, bluffs_at
from oddsmith.analysis.secrets.charts import showdowns
from oddsmith.analysis.secrets.charts.holdings import by_score, holding_columns
from oddsmith.analysis.secrets.charts.showdowns import (
    BARS,
    FREQUENCY_DECIMALS,
    MOST_PANELS,
    averaged,
    heading_of,
)
from oddsmith.analysis.secrets.charts.usual_spots import Usual, turns_of, usual_spots
from oddsmith.analysis.secrets.facts import deal_of
from oddsmith.analysis.secrets.words import AGAINST, Words, history_as_typed
from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.errors import OddsmithError, either
from oddsmith.solver.secrets.consulting import SURPRISING
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import Equilibrium, fetch

_MOST_TABLES, _MOST_ROWS, _LOOKED_AT, _PANELS_BY_TABLE = 4, 60, 400, 6


def sheets(model: SecretModel, at: str) -> list[Sheet]:
    """Return a game's charts; or with a position, those from there on."""
    position = Position(model, at.strip() or model.guide.secrets.charted(model.rules))
    words = position.words
    if own := [name for name in position.patterns if words.seats_with(name) or name == AGAINST]:
        raise OddsmithError(f"charts show every holding: leave {either(own, 'and')} out of --at")
    for name in (name for name, one in position.patterns.items() if one.is_slang):
        raise OddsmithError(f"a chart is for one roll: give {name} exactly")
    start = position.start(is_played=True)
    model, words = position.model, position.words
    solved, goal = fetch(model), model.goal
    subject = Subject(
        model.game.manual.title,
        "",
        model.settings,
        goal,
        model.caveats,
        model.guide.spoken,
    )
    turns = [start] if at.strip() else turns_of(model)
    stage = next(iter(solved.network.stages.values()), None) if not start.stage else start.stage
    if stage and deal_of(stage):
        start = start if start.stage else showdowns.first_stage(start)
        on_board = showdowns.on_a_board(start)
        found = [*showdowns.sheets(words, subject, solved, start, on_board)]
        every = [*itertools.islice(_every_decision(solved, on_board), MOST_PANELS)]
        found[4:4] = (
            [_by_holding(words, subject, solved, "betting", on_board, every)] if every else []
        )
        return [*found, *_by_standing(words, subject, solved)]
    found = []
    for turn in turns[:_MOST_TABLES]:
        usual = itertools.islice(usual_spots(solved, turn), _LOOKED_AT)
        if some := [one for one in usual if _goes_by_holding(one)][:MOST_PANELS]:
            some.sort(
                key=lambda one: (
                    len(one.spot.history),
                    [words.actions.index(a) for _, a in one.spot.history],
                )
            )
            found.append(
                _by_holding(
                    words,
                    subject,
                    solved,
                    f"play-{len(found) + 1}" if found else "play",
                    turn,
                    some,
                )
            )
    return [
        *found,
        *_by_table(words, subject, solved, turns),
        *_by_standing(words, subject, solved),
    ]


def _goes_by_holding(usual: Usual) -> bool:
    """Say whether the mover holds a secret, in a game that is not yet decided."""
    spot, values = usual.spot, usual.decision.values
    return bool(spot.holdings[spot.mover][1:] and np.nanmax(values) - np.nanmin(values) > 1e-9)


def _every_decision(solved: Equilibrium, start: Spot) -> Iterator[Usual]:
    """Yield the decisions from a spot on, the shortest histories first."""
    for spot in (waiting := [start]):
        if spot.actions:
            yield Usual(spot, decision_at(solved, spot), 1)
        waiting += spot.following()


def _rows(words: Words, some: Sequence[Usual]) -> tuple[pd.DataFrame, list[Any]]:
    """Return the rows' words, and for each decision each holding's row."""
    first = some[0].spot
    if first.node and first.node.under:
        pairs = [by_score(words, first.node, seat, first.board) for seat in range(2)]
        if pairs[0][1].equals(pairs[1][1]):
            return pairs[0][1], [pairs[one.spot.mover][0] for one in some]
    held = [one.spot.holdings[one.spot.mover] for one in some]
    keys = {
        words.spoken(one): rising(tuple(sight.value for sight in one))
        for own in held
        for one in own
    }
    labels = sorted(keys, key=lambda label: (len(label), keys[label]))
    rows = [np.array([labels.index(words.spoken(one)) for one in own]) for own in held]
    return pd.DataFrame({"you hold": labels}), rows


def _by_holding(
    words: Words,
    subject: Subject,
    solved: Equilibrium,
    name: str,
    start: Spot,
    some: Sequence[Usual],
) -> Shares:
    labels, rows = _rows(words, some)
    panels: dict[str, Any] = {}
    bluffing, tables = {}, []
    for (spot, decision, _), own in zip(some, rows, strict=True):
        reading, often, seat = decision.reading, decision.frequencies, spot.mover
        assert spot.node
        merits = solved.network.sign * decision.values[None]
        bluff = bluffs_at(solved, reading.paths, often[None], merits)[0]
        held = reading.paths.likelihood(seat)[0] * reading.is_held[seat]
        heading = heading_of(words, spot, start) + " *" * bool(reading.surprises)
        heading += " " * sum(one.rstrip() == heading for one in panels)
        panels[heading], bluffing[heading] = (
            averaged(shares, held, own, spot.actions).reindex(labels.index)
            for shares in (often, often * bluff)
        )
        columns = holding_columns(words, spot.node, seat, spot.board if spot.node.under else None)
        columns = columns.assign(
            history=history_as_typed(spot.history), seat=seat + 1, gets_here=held > 0
        )
        for place, action in enumerate(spot.actions):
            numbers = {
                "frequency": often[place].round(FREQUENCY_DECIMALS),
                "value": decision.values[place].round(reading.accuracy.decimals),
            }
            tables.append(
                columns.assign(
                    action=action, **numbers, bluff=bluff[place] & (often[place] > 0)
                ).dropna()
            )
    is_betting, has_bluffs = (
        name == "betting",
        any((one > 0.005).any(axis=None) for one in bluffing.values()),
    )
    notes = [BARS, *[AT_A_SHOWDOWN if is_betting else ELSEWHERE] * (has_bluffs or is_betting)]
    notes.append("No bar means that best play never gets there with that holding.")
    notes += ["These are the decisions that come up most."] * (
        not is_betting and len(some) == MOST_PANELS
    )
    notes += [f"* After a move that best play makes under {SURPRISING:.0%} of the time."] * any(
        "*" in one for one in panels
    )
    where = words.table_at(start.table) | {
        n: words.spoken([one]) for n, one in words.named(start.shown).items()
    }
    setup = written(where).replace(
        "=", " "
    ) + f", after {history_as_typed(start.history).replace(',', ', ')}" * bool(start.history)
    return Shares(
        name=name,
        title="How to bet on one roll" if is_betting else "How to play, by what you hold",
        subject=replace(subject, setup=setup.strip(", ")),
        note=" ".join(notes),
        cells=pd.concat(tables, ignore_index=True),
        accuracy=weakest(one.decision.reading.accuracy for one in some),
        labels=labels,
        panels=panels,
        bluffs=bluffing if has_bluffs or is_betting else {},
        actions=words.actions,
    )


def _by_table(
    words: Words, subject: Subject, solved: Equilibrium, turns: Sequence[Spot]
) -> list[Shares]:
    """Chart the decisions at which a seat holds no secret, with a row for each table."""
    panels = defaultdict[str, dict[str, dict[str, float]]](dict)
    rows, cells = dict[str, dict[str, Any]](), []
    for turn in turns[:_LOOKED_AT]:
        for spot, decision, _ in itertools.islice(usual_spots(solved, turn), _MOST_ROWS):
            if spot.holdings[spot.mover][1:] or spot.holdings[spot.mover][0]:
                continue
            fields = words.states.typed_fields(spot.table if spot.stage else spot.state)
            fields |= {"turn of": f"seat {words.states.seat_at(spot.state) + 1}"}
            fields |= (
                {}
                if spot.stage
                else {
                    n: str(v)
                    for n, v in words.fields_at(spot, 0).items()
                    if n not in ("seat", "history")
                }
            )
            row, heading = written(fields), heading_of(words, spot, turn if spot.stage else spot)
            is_shown = (row in rows or len(rows) < _MOST_ROWS) and (
                heading in panels or len(panels) < _PANELS_BY_TABLE
            )
            often, values = decision.frequencies[:, 0], decision.values[:, 0]
            if is_shown:
                rows[row], panels[heading][row] = (
                    fields,
                    dict(zip(spot.actions, often, strict=True)),
                )
            own = zip(
                spot.actions,
                often.round(FREQUENCY_DECIMALS),
                values.round(solved.accuracy.decimals),
                strict=True,
            )
            cells += [(words.position(spot, 0), spot.mover + 1, *one) for one in own]
    if not rows:
        return []
    order = sorted(
        rows,
        key=lambda row: [
            (len(str(v)), str(v)) for one in rows[row].values() for v in str(one).split(",")
        ],
    )
    labels = (
        pd.DataFrame([rows[row] for row in order])
        .fillna("")
        .astype(str)
        .map(lambda text: text.replace(",", " : "))
    )
    is_thinned = len({one[0] for one in cells}) > sum(map(len, panels.values()))
    sheet = Shares(
        name="tables",
        title="How to play, by the table",
        subject=subject,
        note=BARS
        + " These are the tables and decisions that come up most; the CSV table has more."
        * is_thinned,
        cells=pd.DataFrame(cells, columns=["position", "seat", "action", "frequency", "value"]),
        accuracy=solved.accuracy,
        labels=labels.loc[:, (labels.nunique() > 1) | (np.arange(labels.shape[1]) == 0)],
        panels={
            heading: pd.DataFrame([own.get(row, {}) for row in order])
            for heading, own in panels.items()
        },
        actions=words.actions,
    )
    return [sheet]


def _by_standing(words: Words, subject: Subject, solved: Equilibrium) -> list[Curves]:
    """Chart the chance of winning, where the table is one number that the seats divide."""
    network, states = solved.network, words.states
    tables = [state for state in network.state_of if states.begins_turn(state)]
    fields = [[*states.fields_at(state).values()] for state in tables]
    is_divided = all(
        len(own) == 1 and isinstance(own[0], list) and [*map(type, own[0])] == [int, int]
        for own in fields
    )
    if not (
        network.goal.is_share
        and tables[2:]
        and is_divided
        and len({sum(own[0]) for own in fields}) == 1
    ):
        return []
    total, unit, chances = (
        sum(fields[0][0]),
        words.model.guide.unit,
        defaultdict[int, dict[str, float]](dict),
    )
    for state, (own,) in zip(tables, fields, strict=True):
        for seat, chance in enumerate(solved.results(network.vertex_of[state])):
            chances[own[seat]]["first" if seat == states.seat_at(state) else "second"] = chance
    for state in (one for one in states.payoffs if one in network.vertex_of):
        (own,) = states.fields_at(state).values()
        chances |= {
            own[seat]: dict.fromkeys(["first", "second"], paid)
            for seat, paid in enumerate(states.payoffs[state])
        }
    table = (
        pd.DataFrame(chances)
        .T.sort_index()[["first", "second"]]
        .rename_axis(f"Your {unit}, of the {total} on the table")
    )
    lines = 100 * table.add_prefix("you are ").add_suffix(" in the next hand")
    curves = Curves(
        name="chance",
        title=f"The chance of winning, by the {unit} that you hold",
        subject=subject,
        note=f"If neither seat had an edge, your chance would be your share of the {unit}. "
        "The lower plot shows how far it is from that.",
        cells=table.round(solved.accuracy.decimals).reset_index(names=unit),
        accuracy=solved.accuracy,
        panels={
            "Your chance, in %": lines,
            f"Above your share of the {unit}, in points": lines.sub(
                100 * table.index / (total or 1), axis=0
            ),
        },
    )
    return [curves]

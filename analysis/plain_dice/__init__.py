"""Questions about plain dice, with no game."""

import re
from typing import Any

from oddsmith.analysis.expressions.scope import Key, Name, Scope
from oddsmith.analysis.expressions.tabulating import Asked, Table, Tabulated
from oddsmith.analysis.expressions.values import Dice
from oddsmith.analysis.plain_dice.notation import pool_of
from oddsmith.analysis.plain_dice.pools import DICE, TOTAL, table_of
from oddsmith.analysis.results.answers import Odds

_SCOPE = Scope(
    {
        TOTAL: Name(TOTAL, "the sum, with signs and constants"),
        DICE: Name(DICE, "the dice that are kept, in rising order", is_folded=True),
    }
)


def odds_of(dice: object, expression: object, given: object) -> Odds:
    if re.fullmatch(r"\s*-?\d+\s*", str(expression)):
        expression = f"{TOTAL} == {expression}"
    pool, asked = pool_of(dice), Asked(_SCOPE, given, TOTAL if expression is None else expression)
    sources = [source for source, _ in asked.caps]

    def read(row: tuple[Any, ...]) -> dict[Key, Any]:
        return {
            key: Dice(value) if key[0] == DICE else value + pool.constant * (key[0] == TOTAL)
            for key, value in zip(asked.caps, row, strict=True)
        }

    rows = table_of(pool, sources)
    table = Table({}, rows.left_out, rows.noise)
    table.add((asked.verdict(read(row)), chance) for row, chance in rows.chances.items())
    found = Tabulated(asked, table)
    condition = f", given {asked.given.text}" if asked.given else ""
    answers = found.answers(meaning := asked.expressions[0].text + condition) | found.condition()
    is_signed = pool.constant or any(term.sign < 0 for term in pool.terms)
    note = f"sum(dice) adds up just the faces. For {pool.text} as a whole, write {TOTAL}."
    return Odds(
        game=pool.text,
        rules={},
        position="",
        about="",
        answers=answers,
        accuracy=found.accuracy(answers.values()),
        notes=(note,) if is_signed and (DICE, "sum") in sources else (),
        distribution=None if found.is_chance else found.floats(),
        question=meaning * (not found.is_chance),
    )

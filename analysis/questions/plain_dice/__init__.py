"""Questions about plain dice, with no game."""

import contextlib
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from oddsmith.analysis.questions.expressions.scope import Name, Scope
from oddsmith.analysis.questions.expressions.tabulating import Asked, Table, Tabulated, finest
from oddsmith.analysis.questions.expressions.values import Dice
from oddsmith.analysis.questions.plain_dice import counting
from oddsmith.analysis.questions.plain_dice.counting import Counting, TooMany, explosion_chance
from oddsmith.analysis.questions.plain_dice.folds import DICE, TOTAL, Reading
from oddsmith.analysis.questions.plain_dice.notation import pool_of
from oddsmith.analysis.questions.plain_dice.pools import Pool, in_words
from oddsmith.analysis.questions.plain_dice.summing import summed
from oddsmith.analysis.questions.plain_dice.throwing import thrown
from oddsmith.analysis.results.answers import Odds
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.runtime.accuracy import TOLERANCE

_SCOPE = Scope(
    {
        TOTAL: Name(TOTAL, "the sum, with signs and constants"),
        DICE: Name(DICE, "the dice that are kept, in rising order", is_folded=True),
    }
)
_RARITIES = 1e-15, 1e-20, 1e-30, 1e-50, 1e-100, 1e-280
"""Outcomes rarer than the first are left out, unless the question turns on them; and so on."""
_WORTH_FRACTIONS = 3e5
"""A sum that takes more steps than this is worked out in floating point."""


def odds_of(dice: object, expression: object, given: object) -> Odds:
    """Answer a question about some dice, which by default is about their total."""
    if re.fullmatch(r"\s*-?\d+\s*", str(expression)):
        expression = f"{TOTAL} == {expression}"
    pool, asked = pool_of(dice), Asked(_SCOPE, given, TOTAL if expression is None else expression)
    found = finest(asked, _tables(pool, asked), _is_fine_enough)
    condition = f", given {asked.given.text}" if asked.given else ""
    meaning = asked.expressions[0].text + condition
    answers, accuracy, notes = found.finished(found.answers(meaning) | found.condition())
    if not pool.is_plain_sum and ((DICE, "sum"), None) in asked.caps:
        notes += (f"sum(dice) adds up just the faces. For {pool.text} as a whole, write {TOTAL}.",)
    return Odds(
        game=pool.text,
        rules={},
        position="",
        about=in_words(pool),
        answers=answers,
        accuracy=accuracy,
        notes=notes,
        distribution=None if found.is_chance else found.floats(),
        question=meaning * (not found.is_chance),
    )


def _is_fine_enough(found: Tabulated) -> bool:
    """A small chance must be right in its first digits too, and so is never given as 0."""
    if found.is_chance:
        return found.doubt <= TOLERANCE / 2 * found.chances().get(1, 0)
    return (found.error_of_mean(0) if found.is_number else found.doubt) <= TOLERANCE


def _tables(pool: Pool, asked: Asked) -> Iterator[Table]:
    """Yield ever finer tables while they can be counted, or else one of seeded throws."""
    sources, left_out = [source for source, _ in asked.caps], None
    with contextlib.suppress(TooMany):
        for rarer in _RARITIES:
            chances, finer, explosions = _counted(pool, sources, rarer)
            if left_out is not None and finer >= left_out:
                break
            left_out = finer
            yield _table(
                pool, asked, chances, left_out=left_out, scales=[partial(_scale, pool, explosions)]
            )
    if left_out is None:
        counts = thrown(pool, sources)
        throws = counts.total()
        chances = {reading: count / throws for reading, count in counts.items()}
        yield _table(pool, asked, chances, noise=1 / throws)


def _counted(
    pool: Pool, sources: Sequence[Hashable], rarer: float
) -> tuple[Mapping[Reading, Number], float, int]:
    """Return each reading's chance, the chance that is left out, and the explosions followed."""
    is_sum = sources == [TOTAL] or (sources == [(DICE, "sum")] and not pool.repeats)
    if is_sum and not all(term.cuts for term in pool.terms):
        with contextlib.suppress(TooMany):
            return _in_whole_numbers(pool, Counting(sources, rarer, _WORTH_FRACTIONS))
        with contextlib.suppress(TooMany):
            return summed(pool, sources[0], rarer, counting.MOST_STEPS)
    return _in_whole_numbers(pool, Counting(sources, rarer, counting.MOST_STEPS))


def _in_whole_numbers(pool: Pool, count: Counting) -> tuple[dict[Reading, Number], float, int]:
    ways = count.of_pool(pool)
    total = sum(ways.values())
    chances: dict[Reading, Number] = {
        reading: own / total if count.left_out else Fraction(own, total)
        for reading, own in ways.items()
    }
    return chances, count.left_out, count.explosions


def _scale(pool: Pool, explosions: int) -> float:
    """Return the most that the total or the dice can come to, on average, after many explosions."""
    found = float(abs(pool.constant))
    for term in pool.terms:
        rolls = term.dice * (2 + explosions if term.exploding else 1) / (1 - explosion_chance(term))
        found += rolls * max(1, abs(term.factor)) * (1 + max(map(abs, term.faces)))
    return (1 + found) * (pool.repeats or 1)


def _table(pool: Pool, asked: Asked, chances: Mapping[Reading, Number], **doubts: Any) -> Table:
    constant, table = pool.constant * (pool.repeats or 1), Table(**doubts)
    for reading, chance in chances.items():
        read = dict(zip(asked.caps, reading, strict=True))
        if (DICE, None) in read:
            read[DICE, None] = Dice(read[DICE, None])
        if (TOTAL, None) in read:
            read[TOTAL, None] += constant
        table.add([(asked.verdict(read), chance)])
    return table

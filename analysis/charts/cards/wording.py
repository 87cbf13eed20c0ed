"""A rule in a player's words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from oddsmith.analysis.charts.cards.rules import Condition, Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.runtime.errors import either

_FILLER = re.compile(
    r"the|a|all|any|from|that|with|your?|of|on|or|else|what|and|take|choose|every|can|leaves|comes|in"
)
_NUMBERS = {"one": "1", "two": "2", "three": "3"}


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def in_words(kinds: Sequence[Situations], rule: Rule) -> list[str]:
    """For a rule of plain lines, as one list."""
    lines = []
    for kind, part in zip(kinds, rule, strict=True):
        for line in part.lines:
            start = ", ".join(filter(None, [kind.when, clause(kind, line.conditions)]))
            lines.append(f"{capital(start or 'whenever you can')}: {kind.habits[line.habit]}.")
    usual = dict.fromkeys(
        kind.habits[part.otherwise] for kind, part in zip(kinds, rule, strict=True) if len(kind)
    )
    plain = usual and not any(" " in habit for habit in usual)
    last = either(usual) if plain else "; ".join(usual) or "there is no choice to make"
    return [*lines, f"{'Otherwise' if lines else 'Always'}: {last}."]


def clause(kind: Situations, conditions: Sequence[Condition]) -> str:
    """'if A and B', 'if A, unless B', or nothing."""
    told = []
    for feature in dict.fromkeys(one.feature for one in conditions):
        own = [one for one in conditions if one.feature == feature]
        low = max((one.bound for one in own if one.at_least), default=None)
        high = min((one.bound for one in own if not one.at_least), default=None)
        if high is not None:
            high -= high % max(1, int(np.gcd.reduce(kind.seen[feature])))
        if not phrases.is_a_lead(kind.features[feature]):
            # "At most 1" is just 1, if nothing is less.
            least, most = kind.ends_of(feature)
            low = high if low is None and high == least else low
            high = low if high is None and low == most else high
        told.append(phrases.between(kind.features[feature], low, high))
    ifs = " and ".join(one for one in told if not one.startswith(phrases.UNLESS))
    unless = " or ".join(
        one[len(phrases.UNLESS) :] for one in told if one.startswith(phrases.UNLESS)
    )
    return ", ".join(filter(None, [ifs and f"if {ifs}", unless and phrases.UNLESS + unless]))


def marks_of(habits: Sequence[str], may_be_digits: bool = True) -> list[str]:
    """Return a letter or two for each habit, from the words in which they differ."""
    plain = (re.sub(r"^take the .+? that ", "", habit.lower()) for habit in habits)
    split = [re.findall(r"[^\W_][\w-]*", habit) for habit in plain]
    for _ in range(2):
        while len(split) > 1 and all(words[1:] and words[0] == split[0][0] for words in split):
            split = [words[1:] for words in split]
        split = [
            [one for one in own if not _FILLER.fullmatch(one)] or own or ["?"] for own in split
        ]
    initials = Counter(words[0][0] for words in split)

    def choices(words: list[str]) -> Iterator[str]:
        numbers = (
            _NUMBERS.get(word, word) for word in words if word in _NUMBERS or word.isdecimal()
        )
        number, first = next(numbers, ""), words[0][0].upper()
        is_a_number = may_be_digits and "but" not in words and len(words) < 4
        yield from [number[:2]] if number and is_a_number else []
        first = first if may_be_digits or not first.isdecimal() else "N"
        yield from [first] if initials[words[0][0]] == 1 or not words[1:] else []
        yield from (first + word[0] for word in words[:0:-1])
        yield from (
            first + words[0][1:2],
            *(chr(65 + n % 26) + str(n // 26 or "") for n in range(260)),
        )

    marks: list[str] = []
    for words in split:
        marks.append(next(mark for mark in choices(words) if mark not in marks))
    return marks

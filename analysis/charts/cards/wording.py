"""A rule in a player's words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from oddsmith.analysis.charts.cards.rules import Condition, Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.runtime.errors import either

_FILLERS = {"the", "that", "with", "you", "of", "on", "or", "else", "what"}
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
        is_count = not kind.features[feature].words.startswith(phrases.LEAD)
        if is_count and high == kind.seen[feature].min() == 0:
            low = high
        told.append(phrases.between(kind.features[feature], low, high))
    ifs = " and ".join(one for one in told if not one.startswith(phrases.UNLESS))
    unless = " or ".join(
        one[len(phrases.UNLESS) :] for one in told if one.startswith(phrases.UNLESS)
    )
    return ", ".join(filter(None, [ifs and f"if {ifs}", unless and phrases.UNLESS + unless]))


def marks_of(habits: Sequence[str], may_be_digits: bool = True) -> list[str]:
    """A letter or two for each, from the words in which they differ."""
    split = [re.findall(r"[^\W_][\w-]*", habit.lower()) for habit in habits]
    split = [[word for word in words if word not in _FILLERS] or words or ["?"] for words in split]
    while len(split) > 1 and all(words[1:] and words[0] == split[0][0] for words in split):
        split = [words[1:] for words in split]

    def choices(words: list[str]) -> list[str]:
        number = next((_NUMBERS.get(w, w) for w in words if w in _NUMBERS or w.isdecimal()), "")
        first = words[0][0].upper()
        pairs = (first + word[0].upper() for word in words[:0:-1])
        found = [number[:2], first, *pairs, words[0][:2].capitalize()]
        return [one for one in found if one and (may_be_digits or not one.isdecimal())]

    every = [*map(choices, split)]
    times, marks = Counter(mark for own in every for mark in set(own)), list[str]()
    for own in every:
        spare = (chr(65 + n % 26) + str(n // 26 or "") for n in range(260))
        options = [*(mark for mark in own if times[mark] == 1), *own, *spare]
        marks.append(next(mark for mark in options if mark not in marks))
    return marks

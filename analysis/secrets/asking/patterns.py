"""Telling whether what a user typed means some dice, some value or some actions."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from oddsmith.analysis.secrets.words import Words
from oddsmith.solver.language.machine.variables import is_typed_as
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.language.rules.words import NOTHING, spelled_out
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown
from oddsmith.solver.secrets.rules.moves import Sight

ANY = "any"
_IN_ORDER = ("tuple",), ("list",)
"""The identity of a row that is no roll begins with one of these."""
Token = tuple[str, bool]
"""A word or a number of a history, and whether a slash after it ends an action."""


def tokens_of(text: str, synonyms: Mapping[str, str]) -> list[str]:
    """Split actions into their words and numbers, however those are joined."""
    items = re.split(r"[\s,;/]+", parsing.tidy(text).strip("\"'()[]"))
    found = (re.findall(r"(?<!\w)-\d+|\d+|[^\W\d_]+", item) or [item] for item in items if item)
    return [synonyms.get(token, token) for own in found for token in own]


def history_of(text: str, synonyms: Mapping[str, str]) -> list[Token]:
    """Read the open choices. Slashes are needed only where commas could be read in two ways."""
    parts = [] if parsing.tidy(text) in (NOTHING, "none") else re.split("[/;]", text)
    each = (tokens_of(part, synonyms) for part in parts)
    return [
        (token, bool(parts[1:]) and n == len(own)) for own in each for n, token in enumerate(own, 1)
    ]


def length_as(action: str, tokens: Sequence[Token]) -> int:
    """Return how many of some tokens an action takes up, or 0 if they begin otherwise."""
    own = tokens_of(action, {})
    words, ends = [word for word, _ in tokens[: len(own)]], [end for _, end in tokens[: len(own)]]
    is_cut = any(ends[:-1]) or (any(end for _, end in tokens) and not any(ends[-1:]))
    return len(own) * (words == own and not is_cut)


def means(text: str, value: Any) -> bool:
    """Say whether some text is a value, as that is shown. A row may be in any order."""
    if not isinstance(value, tuple):
        return tokens_of(text, {}) == tokens_of(spelled_out(value), {}) or (
            isinstance(value, str) and is_typed_as(value, text)
        )
    own, typed = sorted(tokens_of(spelled_out(value), {})), tokens_of(text, {})
    return own in (sorted(typed), sorted("".join(typed))) or (not value and typed == ["none"])


class Pattern:
    """This is what a position says of one sight: its value, or slang that several values fit."""

    def __init__(self, words: Words, name: str, base: str, text: str) -> None:
        """`base` is the name by which the guide knows the sight, if that is not the typed one."""
        secrets, rules = words.model.guide.secrets, words.model.rules
        self._text, self._faces = text, {ANY: lambda _: True, **secrets.faces(rules)}
        self._items = parsing.items(text)
        word, every = re.sub(r"\W+", "_", text.strip("\"'")), secrets.terms(rules)
        reads = {name: [*one.parameters] for name, one in every.items()}
        terms = {name: one for name, one in every.items() if base in reads[name]}
        self.term = next((one for one in (f"{base}_{word}", word) if one in terms), None)
        """The guide's term that must hold, if that is what was typed."""
        self._test = terms[self.term].read if self.term and reads[self.term] == [base] else None
        self.is_slang = bool(self.term) or any(map(self._face_test, self._items))
        example = words.examples.get(base)
        if example and isinstance(example.identity, Roll) and not self.term:
            self._check(words, name, example.name, [*terms, *self._faces])

    def _face_test(self, word: str) -> Callable[[Any], bool] | None:
        return self._faces.get(word) or self._faces.get(word.removesuffix("s"))

    def _check(self, words: Words, name: str, base: str, slang: Sequence[str]) -> None:
        """Say what is wrong with dice that the rules never roll."""
        pauses = (
            one for one in {*words.states.pauses} if one.sights and one.sights[0].name == base
        )
        rolls = [
            sight.value for one in pauses for sight in one.sights if isinstance(sight.value, tuple)
        ]
        faces, counts = {face for roll in rolls for face in roll}, sorted({*map(len, rolls)})
        # Where a face can have two digits, "12" must not be taken for a one and a two.
        is_run_together = self._text.isdigit() and 1 not in counts
        is_ambiguous = is_run_together and any(len(str(face)) > 1 for face in faces)
        if not is_ambiguous and any(map(self._fits, rolls)):
            return
        if len(self._items) == 1 and self._text[:1].isalpha() and slang[1:]:
            raise unknown(f"slang for {name}", self._text, [one.replace("_", "-") for one in slang])
        if len(self._items) not in counts:
            dice = " or ".join(map(str, counts))
            raise OddsmithError(
                f"{name} needs {dice} "
                f"{'die' if counts == [1] else 'dice with commas between them'}, "
                f"not {quote(self._text)}"
            )
        for item in (one for one in self._items if not self._face_test(one)):
            if all(isinstance(face, int) for face in faces):
                parsing.whole(f"each die in {name}", item, min(faces), max(faces))

    def fits(self, sight: Sight) -> bool:
        """Say whether a sight fits. None fits a term that reads other sights too."""
        if self._test:
            return bool(self._test(sight.value))
        if sight.action and tokens_of(self._text, {}) == tokens_of(sight.action, {}):
            return True
        is_in_order = type(sight.identity) is tuple and sight.identity[:1] in _IN_ORDER
        if is_in_order and not self.is_slang:
            return tokens_of(self._text, {}) == tokens_of(spelled_out(sight.value), {})
        return self._fits(sight.value)

    def _fits(self, value: Any) -> bool:
        if not self.is_slang:
            return means(self._text, value)
        dice, items = value if isinstance(value, tuple) else (value,), self._items
        if len(items) == 1:
            items = (
                items * len(dice) if items[0] not in self._faces else items + [ANY] * len(dice[1:])
            )

        def is_it(word: str, face: Any) -> bool:
            return test(face) if (test := self._face_test(word)) else means(word, face)

        orders = {*itertools.permutations(dice)} if len(items) == len(dice) else ()
        return any(all(map(is_it, items, order)) for order in orders)

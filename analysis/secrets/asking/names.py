"""The names that a question about a game with secrets may use, and their values in one turn."""

import functools
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.analysis.questions.expressions import values
from oddsmith.analysis.questions.expressions.scope import Each, Key, Name, Scope, identifier
from oddsmith.analysis.secrets.asking.patterns import Pattern, tokens_of
from oddsmith.analysis.secrets.words import AGAINST, HISTORY, SEAT, Words, families, without_number
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.runtime.errors import unknown
from oddsmith.solver.secrets.playing.paths import History
from oddsmith.solver.secrets.rules.moves import Sights

SEEN, TERM, DICE, FITS, FIELD, EVENT, ACTION, RESULT = range(8)
"""The kinds of source. The first four are read in the position's own turn."""
WIN, POINTS, OVER, WINNER, SCORE, TURN = "win", "points", "over", "winner", "score", "turn"
OF_THE_DICE = {
    WIN: "your score is the better one",
    "split": "the scores are equal",
    "lose": "your score is the worse one",
    "equity": "win plus half of split",
}
NOT_SEEN, LEAD = "none", "the lead"


class Source(NamedTuple):
    """This is what a name reads. Its third part tells it from a folded row's pair."""

    kind: int
    name: Any
    is_source: bool = True


class Story(NamedTuple):
    """This is what has happened in one turn, as far as a question reads it."""

    shown: Sights = ()
    held: tuple[Sights, Sights] = ((), ())
    history: History = ()
    lead: int | None = None
    """1, 0 or -1, as seat 0's dice are better, equal or worse, whether they are shown or not."""
    is_shown: bool = False
    is_over: bool = False
    scores: tuple[Any, Any] = (None, None)


def source_of(key: Key) -> Source:
    """Return a key's source, whether or not it is folded."""
    source: Any = key[0]
    return source if isinstance(source, Source) else source[0]


def scope_of(words: Words) -> Scope:
    """Return all the names of a game."""
    states, secrets, seats = words.states, words.model.guide.secrets, words.states.players
    names: dict[str, Name] = {}
    for name, field in states.reader.declared.fields.items():
        names[name.lower()] = Name(
            Source(FIELD, name.lower()), "that field", seats * field.is_per_seat
        )
    shared = {AGAINST: words.examples[words.name_of(words.shared, True)]} if words.shared else {}
    for name, sight in (words.examples | shared).items():
        meaning = (
            f"the other seat's {words.shared}"
            if name == AGAINST
            else f"that {words.verbs.get(sight.name, 'shown value')}, in this turn"
        )
        is_dice = isinstance(sight.identity, Roll)
        is_by_seat = len(words.seats_with(name)) == 2 and not is_dice
        names[name] = Name(Source(SEEN, name), meaning, seats * is_by_seat, is_folded=is_dice)
    names[WIN] = Name(
        Source(RESULT, WIN),
        "the share of the win, or whether a seat ends up ahead",
        seats,
        is_share=True,
        may_be_fraction=True,
    )
    names[POINTS] = Name(Source(RESULT, POINTS), "a seat's result", seats, may_be_fraction=True)
    names[OVER] = Name(Source(RESULT, OVER), "whether the game has ended", is_share=True)
    if words.has_showdown:
        names.setdefault(SCORE, Name(Source(DICE, SCORE), "your score", is_folded=True))
        names["showdown"] = Name(
            Source(DICE, "showdown"), "whether the dice are shown", is_share=True
        )
        for name, meaning in OF_THE_DICE.items():
            names[name] = Name(
                Source(DICE, name),
                meaning,
                seats * (name == WIN),
                is_share=True,
                may_be_fraction=name == "equity",
            )
    for event in events_of(words):
        own = Name(
            Source(EVENT, event),
            words.model.guide.events.get(event, "how often it happens"),
            seats,
            True,
        )
        names.setdefault("turns" if event == TURN else identifier(event), own)
    groups = {**{one: [one] for one in words.actions}, **families(words.actions)}
    actions = {
        name: Name(Source(ACTION, (*own,)), f"how often {name} is chosen", seats, True)
        for name, own in groups.items()
    }
    for name, term in secrets.terms(words.model.rules).items():
        is_own = any(one == SEAT or words.seats_with(one) for one in term.parameters)
        names[name] = Name(Source(TERM, name), term.meaning, seats * is_own, may_be_fraction=True)
    listed = [*names, *map(identifier, families(words.actions))]
    names = {identifier(name): one for name, one in actions.items() if name[:1].isalpha()} | names
    names |= {word: names[own] for word, own in secrets.synonyms.items() if own in names}

    def counted(text: str) -> Name:
        for name, own in [*actions.items(), *((n, one) for n, one in names.items() if one.grows)]:
            if tokens_of(name, {}) == tokens_of(text, secrets.synonyms):
                return own
        raise unknown("action", text, [*families(words.actions)] or words.actions)

    said = (sight.value for one in {*states.pauses} for sight in one.sights)
    known = {
        word
        for one in said
        for word in (one if isinstance(one, tuple) else [one])
        if isinstance(word, str)
    }
    return Scope(names, {"count": counted}, {NOT_SEEN, *known}, [*dict.fromkeys(listed)])


def events_of(words: Words) -> list[str]:
    """Return the game's events, with the end of a turn first."""
    met = (event for tally in {*words.network.tallies} for event in tally.events)
    return [*dict.fromkeys([*words.states.reader.declared.events, *sorted(met)])]


class Reading:
    """This reads the names of one turn, for the seat whose position it is."""

    def __init__(self, words: Words, me: int, patterns: dict[str, Pattern]) -> None:
        self._words, self.me, self._patterns = words, me, patterns
        self._terms = words.model.guide.secrets.terms(words.model.rules)
        self._named = functools.lru_cache(4096)(words.named)

    def seat_of(self, key: Key) -> int:
        """Return the seat whose view a key takes."""
        source, seat = source_of(key), self.me if key[1] is None else key[1]
        if source.kind in (SEEN, FITS):
            owners = self._words.seats_with(source.name)
            return (
                1 - self.me if source.name == AGAINST else owners[0] if len(owners) == 1 else seat
            )
        return seat

    def needs(self, key: Key) -> set[str]:
        """Return the sights that a key reads, and whether it reads the history or the winner."""
        kind, name, _ = source_of(key)
        if kind == FITS and (term := self._patterns[name].term):
            kind, name = TERM, term
        if kind == TERM:
            return {*self._terms[name].parameters} - {SEAT, "showdown"}
        if kind == DICE:
            is_played = name == "showdown" or (name == WIN and key[1] is not None)
            return {WINNER, HISTORY} if is_played else {SCORE if name == SCORE else LEAD}
        return {self._words.name_of(self._words.shared or "", True) if name == AGAINST else name}

    def is_played(self, key: Key) -> bool:
        """Say whether a key depends on the choices that are yet to come, whatever the rules."""
        return source_of(key).kind > FITS or bool(self.needs(key) & {HISTORY, WINNER})

    def has_seen(self, key: Key, story: Story) -> bool:
        """Say whether a story has all the sights that a key reads."""
        return self.needs(key) <= self._named(story.shown, story.held[self.seat_of(key)]).keys()

    def bases(self, keys: Any) -> set[str]:
        """Return the names that the rules give to the sights that some keys read."""
        names = {without_number(name) for key in keys for name in self.needs(key)}
        return names | {name.removeprefix("my_") for name in names}

    def value(self, key: Key, story: Story) -> Any:
        """Return what a key reads in a story."""
        (kind, name, _), seat = source_of(key), self.seat_of(key)
        if kind == FITS and (term := self._patterns[name].term):
            return bool(self._term(term, seat, story))
        if kind == TERM:
            return self._term(name, seat, story)
        if kind == DICE and name == WIN and key[1] is not None:
            return _takes_any(seat, story)
        if kind == DICE and name != SCORE:
            return _of_the_dice(name, seat, story)
        if kind == DICE:
            found = story.scores[seat]
        else:
            sight = self._named(story.shown, story.held[seat]).get(next(iter(self.needs(key))))
            if kind == FITS:
                return bool(sight and self._patterns[name].fits(sight))
            found = sight.value if sight else () if key[0] != source_of(key) else NOT_SEEN
        return _folded(values.Dice(found), key[0]) if isinstance(found, tuple) else found

    def _term(self, name: str, seat: int, story: Story) -> Any:
        term, seen = self._terms[name], self._named(story.shown, story.held[seat])
        winner = None if not (story.is_shown and story.lead) else int(story.lead < 0)
        known = {SEAT: seat, HISTORY: story.history, WINNER: winner, "showdown": story.is_shown}
        return term.read(*(seen[n].value if n in seen else known.get(n) for n in term.parameters))


def _takes_any(seat: int, story: Story) -> bool:
    """A hand that ends with no showdown is lost by whoever chose last."""
    if story.is_shown:
        return not _of_the_dice("lose", seat, story)
    return story.is_over and bool(story.history) and story.history[-1][0] != seat


def _of_the_dice(name: str, seat: int, story: Story) -> Any:
    lead = (story.lead or 0) * (1 - 2 * seat)
    found = {WIN: lead > 0, "split": lead == 0, "lose": lead < 0, "showdown": story.is_shown}
    return found.get(name, Fraction(lead + 1, 2))


def _folded(dice: values.Dice, source: Any) -> Any:
    if isinstance(source, Source):
        return dice
    how = source[1]
    if isinstance(how, Each):
        return sum(map(how.of, dice))
    return values.FUNCTIONS[how](dice) if how in values.FUNCTIONS else dice.count(how)

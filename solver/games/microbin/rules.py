"""The rules of Microbin, version 1.5. The faces that are covered are a bit each."""

from collections.abc import Iterator
from functools import cached_property

from oddsmith import Rules, d6, per_seat, setting, shared

from . import rewards
from .rewards import ALL_PIPS, Take, perks_in_words

FACES, STARTING_PERKS, FORCE_PRICE = range(1, 7), 2, 2
ALL_FACES = 2 ** len(FACES) - 1
FORCES = tuple(
    f"force {perks_in_words(FORCE_PRICE, cancels)}" for cancels in range(FORCE_PRICE + 1)
)
"""By the Cancels among the perks that are paid."""


def bit(face: int) -> int:
    return 1 << (face - 1)


PIPS = tuple(sum(face for face in FACES if covered & bit(face)) for covered in range(ALL_FACES + 1))


class Microbin(Rules):
    """Players cover the faces of one die without repeating one, and spend perks."""

    players = setting(2, "the last seat has the last turn", low=2, high=4)
    chart = setting(
        rewards.ASSUMED,
        "the reward chart; copy the real one from the game's card",
        read=rewards.parse,
        allowed=f"{rewards.ASSUMED}, or a CSV file with the columns pips,points,perks",
        is_path=rewards.is_path,
    )
    cancel_max = setting(2, "the most Cancels that a player can hold", low=0, high=6)
    reroll_max = setting(3, "the most Re-rolls that a player can hold", low=0, high=6)
    reroll_final = setting(False, "the result of a Re-roll must be accepted")
    force = setting(True, "opponents may Force another roll")
    target = setting(15, "the score that makes this round the last", low=1, high=200)
    first_rerolls = setting(0, "extra Re-rolls that seat 1 starts with", low=0, high=4)

    score = per_seat()
    rerolls = per_seat(lambda self: min(STARTING_PERKS, self.reroll_max))
    cancels = per_seat(lambda self: min(STARTING_PERKS, self.cancel_max))
    finished = shared()

    @cached_property
    def takes(self) -> dict[str, Take]:
        """Each way to take a row of the chart, the highest row first."""
        return rewards.takes(self.chart)

    @cached_property
    def row_reached(self) -> list[int]:
        """By the sum of the faces."""
        rows = rewards.chart_of(self.chart)
        return [max(row for row in rows if row <= pips) for pips in range(ALL_PIPS + 1)]

    def setup(self) -> None:
        self.rerolls[0] = min(self.rerolls[0] + self.first_rerolls, self.reroll_max)

    def turn(self, me: int) -> int | None:
        reached = self.row_reached[self.cover_faces(me)]
        has_another = self.take_reward(me, reached) == ALL_PIPS
        self.finished = self.is_last_turn(me, has_another)
        return me if has_another else None

    def over(self) -> bool:
        return self.finished

    def cover_faces(self, me: int) -> int:
        """Returns their sum, or 0 after a bust."""
        covered, is_final = 0, False
        while True:
            face = self.roll(d6)
            new_face = 0 if covered & bit(face) else face
            if not new_face:
                self.event("repeat")
            answer, is_final = self.answer_roll(me, is_final), False
            if answer == "reroll":
                is_final = self.reroll_final
                continue
            if answer == "accept":
                if not new_face:
                    self.event("bust")
                    return 0
                covered |= bit(new_face)
                if covered == ALL_FACES:
                    self.event("all-six")
                    return ALL_PIPS
                if self.choose("stop", "roll") == "roll":
                    continue
            if not self.is_forced(me):
                return PIPS[covered]

    def answer_roll(self, me: int, is_final: bool) -> str:
        answer = self.choose(self.ways_to_answer(me, is_final))
        if answer == "reroll":
            self.event("reroll")
            self.rerolls[me] -= 1
        elif answer == "cancel":
            self.event("cancel")
            self.cancels[me] -= 1
        return answer

    def ways_to_answer(self, me: int, is_final: bool) -> list[str]:
        ways = ["accept"]
        if self.rerolls[me] and not is_final:
            ways += ["reroll"]
        if self.cancels[me] and not is_final:
            ways += ["cancel"]
        return ways

    def is_forced(self, me: int) -> bool:
        for passed in range(self.players - 1 if self.force else 0):
            payer = (me + 1 + passed) % self.players
            if self.perks(payer) < FORCE_PRICE:
                continue
            action = self.choose("allow", *self.ways_to_force(payer), by=payer)
            if action != "allow":
                self.event("forced")
                self.cancels[payer] -= FORCES.index(action)
                self.rerolls[payer] -= FORCE_PRICE - FORCES.index(action)
                return True
        return False

    def ways_to_force(self, payer: int) -> list[str]:
        return [
            action
            for cancels, action in enumerate(FORCES)
            if cancels <= self.cancels[payer] and FORCE_PRICE - cancels <= self.rerolls[payer]
        ]

    def take_reward(self, me: int, reached: int) -> int:
        """Returns the pips of the row that is taken."""
        take = self.takes[
            self.choose(name for name in self.takes if self.takes[name].pips <= reached)
        ]
        self.score[me] += take.points
        self.rerolls[me] = min(self.rerolls[me] + take.rerolls, self.reroll_max)
        self.cancels[me] = min(self.cancels[me] + take.cancels, self.cancel_max)
        return take.pips

    def is_last_turn(self, me: int, has_another: bool) -> bool:
        """An extra turn is left unplayed only where it cannot matter: see `safe_lead`."""
        if max(self.score) < self.target:
            return False
        second, first = sorted(self.score)[-2:]
        ends_round = me == self.players - 1 and (not has_another or self.score[me] > second)
        return ends_round or first - second >= self.safe_lead

    def perks(self, seat: int) -> int:
        return self.rerolls[seat] + self.cancels[seat]

    def payoff(self, seat: int) -> bool:
        """The highest score wins, then the most perks, then the later seat."""
        return seat == max(
            range(self.players), key=lambda one: (self.score[one], self.perks(one), one)
        )

    # The rest only helps the solver.

    @cached_property
    def safe_lead(self) -> int:
        return rewards.safe_lead(rewards.chart_of(self.chart), self.reroll_max)

    @cached_property
    def most_points(self) -> list[int]:
        """By the sum of the faces."""
        takes = self.takes.values()
        return [
            max(one.points for one in takes if one.pips <= pips) for pips in range(ALL_PIPS + 1)
        ]

    def canonical(self) -> None:
        """In the last round only the leads matter."""
        if (beyond := max(self.score) - self.target) > 0:
            for seat in range(self.players):
                self.score[seat] -= beyond

    def features(self, covered: int, is_final: int) -> Iterator[int]:
        me = self.seat
        others = [(me + place) % self.players for place in range(1, self.players)]
        for seat in me, *others:
            yield from (
                max(-1, self.score[seat]),
                self.rerolls[seat],
                self.cancels[seat],
                self.perks(seat),
            )
        yield from (covered & bit(face) > 0 for face in FACES)
        points = self.most_points[PIPS[covered]]
        best_other = max(-self.target, max(self.score[seat] for seat in others))
        yield from (covered.bit_count(), PIPS[covered], points, self.score[me] + points, best_other)
        for gain in 0, points:
            yield max(-20, min(20, self.score[me] + gain - best_other))
        yield sum(self.perks(seat) >= FORCE_PRICE for seat in others)
        yield from (is_final, me)

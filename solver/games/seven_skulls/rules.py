"""Seven Skulls: what five dice score, and how a hand goes."""

from oddsmith import WIN, Die, Goal, Rules, per_seat, setting, text

ANTE, SECOND_COIN, _MOST_COINS = 1, 2, 10**6
Dice = tuple[int, ...]


def score(hand: Dice, common: Dice) -> Dice:
    """Return the three dice that count, the lowest first, as that is how they are compared."""
    lowest, second, middle, fourth, highest = sorted((*hand, *common))
    if lowest == middle or second == fourth or middle == highest:
        return middle + 1, middle + 1, middle + 1
    return middle, fourth, highest


def _stacks(typed: object) -> tuple[int, ...]:
    count = len(typed) if isinstance(typed, list | tuple) else len(text.faces(typed, _MOST_COINS))
    stacks = text.wholes("coins", typed, min(max(count, 1), 2), 1, _MOST_COINS)
    return stacks[0], stacks[-1]


class SevenSkulls(Rules):
    """A turn is one hand, in which the seat on turn goes first."""

    players = setting(2, "it is a game for two", low=2, high=2)
    coins = setting(
        (10, 10),
        "each player's stack; or the first player's, then the other's",
        read=_stacks,
        allowed="one number or two, from 1 up",
    )
    aim = setting(
        "hand",
        "play for the most coins from one hand, or to take them all",
        words=("hand", "match"),
        name="goal",
    )
    sides = setting(12, "faces on each die", low=2, high=30)
    max_bet = setting(3, "the largest bet, and the most times the last bet to raise by", 1, 20)
    stack = per_seat()

    def goal(self) -> Goal:
        return WIN if self.aim == "match" else Goal("coins")

    def setup(self) -> None:
        self.stack[0], self.stack[1] = self.coins

    def turn(self, me: int) -> None:
        skull, limit = Die(self.sides), min(self.stack)
        for seat in me, 1 - me:
            _hand = self.roll(skull, 2, seen_by=seat)
        for seat in (me, 1 - me) if limit > ANTE else ():
            if self.choose("drop", "pay", by=seat) == "drop":
                return self.lose(seat, ANTE)
        _common = self.roll(skull, 3)
        stake, dropped = self.betting(me, min(limit, SECOND_COIN), limit)
        winner = self.showdown(score) if dropped is None else 1 - dropped
        return None if winner is None else self.lose(1 - winner, stake)

    def betting(self, me: int, stake: int, limit: int) -> tuple[int, int | None]:
        """Play the round of betting. Return what both have put in, and who dropped if any."""
        speaker, to_call = me, 0
        while stake < limit:
            sizes = (n * (to_call or 1) for n in range(1, self.max_bet + 1))
            word, room = "raise" if to_call else "bet", limit - stake - to_call
            bolder = {f"{word}{min(size, room)}": min(size, room) for size in sizes if room}
            action = self.choose(*(["drop", "call"] if to_call else ["check"]), *bolder, by=speaker)
            if action == "drop":
                return stake, speaker
            stake += to_call
            if action == "call" or (action == "check" and speaker != me):
                break
            speaker, to_call = 1 - speaker, bolder.get(action, 0)
        return stake, None

    def lose(self, seat: int, coins: int) -> None:
        """Pass some coins from a seat to the other."""
        self.stack[seat] -= coins
        self.stack[1 - seat] += coins

    def over(self) -> bool:
        return self.aim == "hand" or 0 in self.stack

    def payoff(self, seat: int) -> int:
        return self.stack[seat] > 0 if self.aim == "match" else self.stack[seat] - self.coins[seat]

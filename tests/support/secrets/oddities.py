"""Small games, each of which hides something in a way of its own."""

from oddsmith import Die, Goal, Rules, d4, d6, per_seat, setting, shared

D2, D3 = Die(2), Die(3)


class OneTurn(Rules):
    goal = Goal("points")
    won = shared()

    def over(self):
        return True

    def payoff(self, seat):
        return -self.won if seat else self.won


class SealedBids(Rules):
    """Only the winner of each bid is told, so the cards that are left stay secret."""

    score = per_seat()

    def turn(self, me):
        cards = [[1, 2, 3], [1, 2, 4]]
        for prize in 3, 1, 2:
            bids = [self.choose(cards[seat], by=seat, secret=True) for seat in (0, 1)]
            for seat in 0, 1:
                cards[seat].remove(bids[seat])
            self.show((bids[0] > bids[1]) - (bids[0] < bids[1]))
            if bids[0] != bids[1]:
                self.score[bids[1] > bids[0]] += prize

    def over(self):
        return True


class HigherShown(OneTurn):
    """The higher die is shown from one line or another, which must not give away whose it is."""

    def turn(self, me):
        first, second = self.roll(D3, seen_by=0), self.roll(D3, seen_by=())
        if first > second:
            self.show(first, to=1)
        else:
            self.show(second, to=1)
        claim = self.choose("low", "high")
        guess = self.choose(1, 2, 3, by=1)
        self.won = (-2 if guess == first else 1) * (2 if claim == "high" else 1)


class TellingOptions(OneTurn):
    """What seat 2 may do depends on a die that it does not see."""

    def turn(self, me):
        die = self.roll(d4, seen_by=0)
        double = self.choose(False, True, secret=die > 2)
        guess = self.choose(range(1, 3) if die < 3 else range(2, 5), by=1)
        self.won = (-1 if guess == die else 1) * (1 + double)


class TellingPlace(OneTurn):
    """Where play pauses depends on a secret."""

    def turn(self, me):
        die = self.roll(d4, seen_by=0)
        if die == 4 or self.choose(False, True, secret=True):
            die = self.roll(d4, seen_by=0)
        self.won = -3 if self.choose(1, 2, 3, 4, by=1) == die else die


class SecretKeep(OneTurn):
    def turn(self, me):
        kept = self.keep(self.roll(D3, 2, seen_by=0), secret=True)
        self.show(len(kept))
        total = sum(kept + self.roll(D3, 2 - len(kept), seen_by=(0,)))
        is_right = self.choose("even", "odd", by=1) == ["even", "odd"][total % 2]
        self.won = -3 if is_right else total


class OpenFirst(OneTurn):
    """An open roll and an open choice come before the first secret."""

    def turn(self, me):
        prize = self.roll(D2)
        stake = self.choose(1, 3, by=1)
        hidden = self.choose("left", "right", secret=True)
        found = self.choose("left", "right", by=1) == hidden
        self.won = -stake if found else stake * prize * (1 + (hidden == "left"))


class Alone(Rules):
    """One player may pay to look at a face-down die."""

    players = 1
    goal = Goal("points")

    def turn(self, me):
        die = self.roll(d4, seen_by=())
        if self.choose("guess", "peek") == "peek":
            self.gain(-1)
            self.show(die > 2, to=0)
        self.gain(6 * (self.choose(1, 2, 3, 4) == die))

    def over(self):
        return True


class Rounds(Rules):
    """Rock, paper and scissors, in which a draw is played again and rock counts double."""

    target = setting(3)
    score = per_seat()

    def turn(self, me):
        moves = ["rock", "paper", "scissors"]
        first = moves.index(self.choose(moves, by=0, secret=True))
        second = moves.index(self.choose(moves, by=1, secret=True))
        if first != second:
            winner = int((second - first) % 3 == 1)
            self.score[winner] += 2 if (first, second)[winner] == 0 else 1

    def over(self):
        return max(self.score) >= self.target


class Stalling(Rules):
    """Seat 1 may put the game off for ever, which is right only if it would lose by playing."""

    goal = Goal("points")
    edge = setting(1)
    won, done = shared(), shared(False)

    def turn(self, me):
        mine = self.choose("wait", "left", "right", by=0, secret=True)
        theirs = self.choose("left", "right", by=1, secret=True)
        if mine != "wait":
            self.done, self.won = True, self.edge + (3 if mine == theirs else -3)
        return 0

    def over(self):
        return self.done

    def payoff(self, seat):
        return -self.won if seat else self.won


class BidThenPig(Rules):
    """A sealed bid of points decides who starts a game of Pig, in which nothing is hidden."""

    target = setting(8)
    score = per_seat()

    def setup(self):
        bids = [self.choose(0, 2, 4, by=seat, secret=True) for seat in (0, 1)]
        starter = int(bids[1] > bids[0])
        self.score[1 - starter] = bids[starter]
        return starter

    def turn(self, me):
        total = 0
        while (face := self.roll(d6)) != 1:
            total += face
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] = min(self.target, self.score[me] + total)
                return

    def over(self):
        return self.target in self.score


def best_two(hand, *common):
    return sorted([hand, *common])[-2:][0] * 10 + hand


class TwoRounds(OneTurn):
    """Poker with a common die before each round."""

    def turn(self, me):
        hands = [self.roll(D3, seen_by=seat) for seat in (0, 1)]
        common, stake = [], 1
        for _ in range(2):
            common.append(self.roll(D2))
            if self.choose("check", "bet") == "bet":
                if self.choose("fold", "call", by=1) == "fold":
                    self.won = stake
                    return
                stake *= 2
        first, second = (best_two(hand, *common) for hand in hands)
        self.won = stake * ((first > second) - (first < second))


class TwoRoundsShownDown(OneTurn):
    def turn(self, me):
        for seat in 0, 1:
            _hand = self.roll(D3, seen_by=seat)
        stake = 1
        for _ in range(2):
            _common = self.roll(D2)
            if self.choose("check", "bet") == "bet":
                if self.choose("fold", "call", by=1) == "fold":
                    self.won = stake
                    return
                stake *= 2
        self.won = stake * {0: 1, None: 0, 1: -1}[self.showdown(best_two)]

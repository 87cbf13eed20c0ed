"""The rules of Microbin, version 1.5."""

from oddsmith.solver.description.fields import Fields, Limit
from oddsmith.solver.description.moves import CHANCE, END_OF_TURN, NOBODY, happen, option, outcome
from oddsmith.solver.description.settings import Setting, Settings
from oddsmith.solver.games.microbin import rewards, tail
from oddsmith.solver.games.microbin.rewards import ALL_PIPS, MOST_PERKS, MOST_POINTS, NO_ROW
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints

MOST_PLAYERS, FACES, STARTING_PERKS, FORCE_PRICE = 4, 6, 2, 2
ALL_FACES = 2**FACES - 1
HIGHEST_TYPED_SCORE = 999

settings = Settings()
PLAYERS = settings.whole("players", 2, 2, MOST_PLAYERS, "the last seat has the last turn")
POINTS = settings.add(
    Setting(
        "chart",
        rewards.ASSUMED,
        "the reward chart; copy the real one from the game's card",
        f"{rewards.ASSUMED}, or a CSV file with the columns pips,points,perks",
        rewards.parse,
        rewards.encode,
        width=2 * (ALL_PIPS + 1),
        is_path=rewards.is_path,
    )
)
PERKS = POINTS + ALL_PIPS + 1
CANCEL_MAX = settings.whole("cancel_max", 2, 0, 6, "the most Cancels that a player can hold")
REROLL_MAX = settings.whole("reroll_max", 3, 0, 6, "the most Re-rolls that a player can hold")
REROLL_FINAL = settings.flag("reroll_final", False, "the result of a Re-roll must be accepted")
MAY_FORCE = settings.flag("force", True, "opponents may Force another roll")
TARGET = settings.whole("target", 15, 1, 200, "the score that makes this round the last")
SAFE_LEAD = settings.derived(tail.safe_lead)

fields = Fields()


def per_seat(name: str, high: Limit, low: Limit = 0) -> int:
    return fields.per_seat(name, room=MOST_PLAYERS, low=low, high=high)


def widest_lead(rules: Ints) -> int:
    return max(HIGHEST_TYPED_SCORE, rules[SAFE_LEAD] * (rules[PLAYERS] - 1)) + 2 * MOST_POINTS


# In the last round the canonical form keeps only the lead, which can take a score below 0.
SCORE = per_seat("score", low=lambda r: -widest_lead(r), high=widest_lead)
SEAT = fields.seat()
REROLLS = per_seat("rerolls", high=lambda rules: rules[REROLL_MAX])
CANCELS = per_seat("cancels", high=lambda rules: rules[CANCEL_MAX])
PASSED = fields.number("passed", high=lambda rules: rules[PLAYERS] - 2)  # Opponents, on Force.
REACHED = fields.number("reached", high=ALL_PIPS)
REROLLED = fields.flag("rerolled")
COVERED = fields.number("covered", high=ALL_FACES)  # A bit for each face.
PHASE = fields.number("phase", high=5)
READY, ROLLING, ROLLED, STOPPED, REWARD, OVER = range(6)
FACE = fields.number("face", high=FACES)

# FORCE + n pays with n Cancels. TAKE + pips * TAKES + n takes that row with n Cancels.
STOP, ROLL, ACCEPT, REROLL, CANCEL, ALLOW, FORCE = range(7)
TAKE, TAKES = FORCE + FORCE_PRICE + 1, MOST_PERKS + 1
EVENT_NAMES = ("turn", "bust", "reroll", "cancel", "forced", "all-six")
BUSTS, REROLLS_DIE, CANCELS_DIE, IS_FORCED, COVERS_ALL = range(1, 6)


def opening(rules: Ints, s: Ints) -> None:
    s[REROLLS : REROLLS + rules[PLAYERS]] = min(STARTING_PERKS, rules[REROLL_MAX])
    s[CANCELS : CANCELS + rules[PLAYERS]] = min(STARTING_PERKS, rules[CANCEL_MAX])


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    if s[PHASE] == OVER:
        return NOBODY
    if s[PHASE] == ROLLING:
        for face in range(1, FACES + 1):
            after = outcome(moves, s, face, 1)
            after[PHASE], after[FACE] = ROLLED, face
        return CHANCE
    if s[PHASE] == STOPPED:
        return list_forces(rules, s, moves)
    if s[PHASE] == ROLLED:
        list_answers_to_roll(rules, s, moves)
    elif s[PHASE] == REWARD:
        list_rewards(rules, s, moves)
    else:
        if s[COVERED]:
            stop(rules, option(moves, s, STOP))
        option(moves, s, ROLL)[PHASE] = ROLLING
    return s[SEAT]


@rule
def list_answers_to_roll(rules: Ints, s: Ints, moves: Ints) -> None:
    accept(rules, option(moves, s, ACCEPT))
    if s[REROLLED]:
        return
    if s[REROLLS + s[SEAT]] > 0:
        after = option(moves, s, REROLL)
        happen(after, REROLLS_DIE)
        after[REROLLS + s[SEAT]] -= 1
        after[PHASE], after[FACE], after[REROLLED] = ROLLING, 0, rules[REROLL_FINAL]
    if s[CANCELS + s[SEAT]] > 0:
        after = option(moves, s, CANCEL)
        happen(after, CANCELS_DIE)
        after[CANCELS + s[SEAT]] -= 1
        after[FACE] = 0
        stop(rules, after)


@rule
def accept(rules: Ints, s: Ints) -> None:
    repeated = is_covered(s, s[FACE])
    s[COVERED] |= 1 << (s[FACE] - 1)
    s[PHASE], s[FACE], s[REROLLED] = READY, 0, False
    if repeated:
        happen(s, BUSTS)
        s[COVERED] = 0
        add_up(rules, s)
    elif s[COVERED] == ALL_FACES:
        happen(s, COVERS_ALL)
        add_up(rules, s)


@rule
def stop(rules: Ints, s: Ints) -> None:
    offer_force(rules, s, 0)


@rule
def offer_force(rules: Ints, s: Ints, passed: int) -> None:
    """Ask the next opponent who can pay, clockwise; if none can, add up."""
    for place in range(passed, (rules[PLAYERS] - 1) * rules[MAY_FORCE]):
        s[PASSED] = place
        if perks(s, asked(rules, s)) >= FORCE_PRICE:
            s[PHASE] = STOPPED
            return
    s[PASSED] = 0
    add_up(rules, s)


@rule
def list_forces(rules: Ints, s: Ints, moves: Ints) -> int:
    offer_force(rules, option(moves, s, ALLOW), s[PASSED] + 1)
    payer = asked(rules, s)
    for cancels in range(FORCE_PRICE + 1):
        if cancels <= s[CANCELS + payer] and FORCE_PRICE - cancels <= s[REROLLS + payer]:
            after = option(moves, s, FORCE + cancels)
            happen(after, IS_FORCED)
            after[CANCELS + payer] -= cancels
            after[REROLLS + payer] -= FORCE_PRICE - cancels
            after[PHASE], after[PASSED] = ROLLING, 0
    return payer


@rule
def add_up(rules: Ints, s: Ints) -> None:
    """Clear the faces, keeping the highest row that their sum reaches."""
    pips = 0
    for face in range(1, FACES + 1):
        pips += face * is_covered(s, face)
    while rules[POINTS + pips] == NO_ROW:
        pips -= 1
    s[PHASE], s[REACHED], s[COVERED] = REWARD, pips, 0


@rule
def list_rewards(rules: Ints, s: Ints, moves: Ints) -> None:
    seat = s[SEAT]
    for pips in range(s[REACHED], -1, -1):
        if rules[POINTS + pips] == NO_ROW:
            continue
        for cancels in range(rules[PERKS + pips] + 1):
            after = option(moves, s, TAKE + pips * TAKES + cancels)
            rerolls = rules[PERKS + pips] - cancels
            after[SCORE + seat] += rules[POINTS + pips]
            after[REROLLS + seat] = min(s[REROLLS + seat] + rerolls, rules[REROLL_MAX])
            after[CANCELS + seat] = min(s[CANCELS + seat] + cancels, rules[CANCEL_MAX])
            end_turn(rules, after, pips == ALL_PIPS)


@rule
def end_turn(rules: Ints, s: Ints, another: bool) -> None:
    happen(s, END_OF_TURN)
    s[PHASE], s[REACHED] = ROLLING, 0
    first, second = top_scores(rules, s)
    is_last = s[SEAT] == rules[PLAYERS] - 1
    if first >= rules[TARGET]:
        # An extra turn is left unplayed only where it cannot matter: see `tail`.
        last_seat_is_done = is_last and (not another or s[SCORE + s[SEAT]] > second)
        if last_seat_is_done or first - second >= rules[SAFE_LEAD]:
            s[PHASE] = OVER
    if not another:
        s[SEAT] = 0 if is_last else s[SEAT] + 1


@rule
def top_scores(rules: Ints, s: Ints) -> tuple[int, int]:
    first, second = max(s[SCORE], s[SCORE + 1]), min(s[SCORE], s[SCORE + 1])
    for seat in range(2, rules[PLAYERS]):
        first, second = max(first, s[SCORE + seat]), max(second, min(first, s[SCORE + seat]))
    return first, second


@rule
def asked(rules: Ints, s: Ints) -> int:
    """Whose chance it is to Force."""
    seat = s[SEAT] + 1 + s[PASSED]
    return seat if seat < rules[PLAYERS] else seat - rules[PLAYERS]


@rule
def is_covered(s: Ints, face: int) -> bool:
    return s[COVERED] >> (face - 1) & 1 == 1


@rule
def perks(s: Ints, seat: int) -> int:
    return s[REROLLS + seat] + s[CANCELS + seat]


@rule
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    """The highest score wins, then the most perks, then the later seat."""
    for other in range(rules[PLAYERS]):
        if (s[SCORE + other], perks(s, other), other) > (s[SCORE + seat], perks(s, seat), seat):
            return 0.0
    return 1.0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    return s[PHASE] == ROLLING and s[COVERED] == 0 and not s[REROLLED]


@rule
def canonicalise(rules: Ints, s: Ints) -> int:
    """In the last round only the leads matter, and one covered face busts like another."""
    beyond = max(0, top_scores(rules, s)[0] - rules[TARGET])
    for seat in range(rules[PLAYERS]):
        s[SCORE + seat] -= beyond
    if s[PHASE] == ROLLED and is_covered(s, s[FACE]):
        s[FACE] = 1
        while not is_covered(s, s[FACE]):
            s[FACE] += 1
    return 0

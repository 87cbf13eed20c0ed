"""Solves."""

import sys
from functools import partial

import oddsmith
from benchmarks.measuring import RING, compare, medians, peak_gigabytes, solve_afresh, timed, within
from benchmarks.pig_by_hand import first_player_wins
from solver.betting.equities import hand_against_hand, showdowns
from solver.games.seven_skulls import rules as skulls


def pig() -> None:
    by_hand = partial(first_player_wins, 100, 1e-10)
    if abs(by_hand() - oddsmith.solve("pig").values[0]) > 1e-9:
        sys.exit("the engine and the program for Pig alone disagree")
    ours, yardstick = medians(partial(solve_afresh, "pig"), partial(timed, by_hand))
    compare("Pig, solved and proven", ours, yardstick, "Pig alone", 15)


def saebel() -> None:
    (seconds,) = medians(partial(solve_afresh, "saebel", ring=RING))
    within("Säbel, one ring", seconds, "s", 2)
    within("Säbel, all 31 rings (one run)", solve_afresh("saebel"), "s", 40)


def all_equities() -> None:
    """Score every hand on every roll, and count it against a random hand and against each."""
    deal = skulls.deal.__wrapped__(12)
    showdowns(deal, deal.hand_ways)
    hand_against_hand(deal)


def seven_skulls() -> None:
    (seconds,) = medians(partial(timed, all_equities))
    within("Seven Skulls, all equities", 1000 * seconds, "ms", 1000)
    within("Seven Skulls, a hand (one run)", solve_afresh("seven-skulls"), "s", 20)
    match = solve_afresh("seven-skulls", goal="match", tolerance=1e-3)
    within("Seven Skulls, a match (one run)", match, "s", 600)
    # All the memory is taken in the first steps, so a loose tolerance measures it as well.
    peak = peak_gigabytes("seven-skulls", "--set", "coins=30", "--tolerance", "0.1")
    within("Seven Skulls, 30 coins", peak, "GB", 4)


def microbin() -> None:
    # A small solve does the compiling, so that the compiler's memory is not counted.
    solve_afresh("microbin", target=1)
    peak = peak_gigabytes("microbin")
    within("Microbin (one run)", oddsmith.solve("microbin").seconds, "s", 45)
    within("Microbin, peak memory", peak, "GB", 3)
    within("Microbin, stored", oddsmith.cache("microbin")[0].bytes / 1e6, "MB", 10)

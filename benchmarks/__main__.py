"""Measure each speed beside its yardstick, taking turns so that both meet the same load.

Arguments pick some of the parts.
"""

from benchmarks import asking, peers, publishing, replaying, serving, solving, starting
from benchmarks.measuring import run_parts

PARTS = [
    peers.peers,
    starting.first_answer,
    starting.ring,
    solving.saebel,
    solving.skulduggery,
    solving.microbin,
    solving.yatzy,
    solving.ur,
    solving.sheet,
    solving.farkle,
    solving.halloween,
    solving.hand,
    solving.scaling,
    solving.seven_skulls,
    solving.liars_dice,
    peers.wild_ones,
    replaying.replayed,
    asking.answers,
    serving.served,
    asking.edits,
    asking.profiles,
    asking.counters,
    asking.balance,
    publishing.report,
    publishing.site,
]

if __name__ == "__main__":
    run_parts(PARTS, "Medians of repeated runs")

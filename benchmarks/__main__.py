"""Measure each speed target beside its yardstick, taking turns so that both meet the same load.

Arguments pick some of the parts.
"""

from benchmarks import asking, publishing, solving
from benchmarks.measuring import REPEATS, run_parts

PARTS = [
    solving.pig,
    solving.saebel,
    solving.seven_skulls,
    solving.microbin,
    asking.answers,
    asking.lineups,
    asking.balance,
    publishing.site,
]

if __name__ == "__main__":
    run_parts(PARTS, f"Medians of {REPEATS} runs")

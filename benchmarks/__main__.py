"""Measure each speed target beside its yardstick, taking turns so that both meet the same load.

Arguments pick some of the parts.
"""

import os
import sys
import tempfile

from benchmarks import asking, publishing, solving
from benchmarks.measuring import REPEATS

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


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(f"choose parts from: {' '.join(parts)}")
    print(f"Medians of {REPEATS} runs on {os.cpu_count()} cores, compiling left out.")
    with tempfile.TemporaryDirectory() as store:
        os.environ["ODDSMITH_CACHE"] = store
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()

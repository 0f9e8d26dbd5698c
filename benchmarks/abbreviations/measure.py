"""Measures the finding and expanding of abbreviations.

    python benchmarks/abbreviations/measure.py --data DATA [--counts MODEL/counts.sqlite] [PART...]

Without `--counts`, the parts that need all corpora learn them first, which takes minutes. Each test file is
split by a hash: `--errors` lists the mistakes in the study half, and nobody looks at the report half.
"""

import argparse
import tempfile
from pathlib import Path

from measure_detection import notes, sentences
from measure_expansion import clipped, harder, senses
from measure_speed import speed
from measure_table1 import table1
from setting import Setting

PARTS = {part.__name__: part for part in (speed, clipped, harder, sentences, notes, senses, table1)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--counts", type=Path, help="of all three corpus folders, after `init --empty`")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(options.data, options.counts, options.errors, Path(scratch))
        for name in options.parts or PARTS:
            PARTS[name](setting)

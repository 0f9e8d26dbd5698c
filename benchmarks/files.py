"""Time the readers: `python benchmarks/files.py --data DATA`, where DATA holds corpora/ and thesauri/."""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy_thesaurus.analysis import spell
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.thesaurus.readers import read_thesaurus


def seconds(work: Callable[[], object]) -> float:
    """Return the least CPU time of three runs."""
    times = []
    for _ in range(3):
        spell.cache_clear()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def characters(path: Path) -> int:
    return sum(len(document.text) for document in read_notes([path]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    rows = [{"id": note.id, "text": note.text} for note in read_notes([data / "corpora/medical-measure"])]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (folder / "utf-8.jsonl").write_text("".join(lines), "utf-8")
        for encoding in ("utf-8", "cp932"):
            with (folder / f"{encoding}.csv").open(
                "w", encoding=encoding, errors="replace", newline=""
            ) as file:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        for path in sorted(folder.iterdir()):
            each = seconds(partial(characters, path)) / characters(path)
            print(f"{path.name:<14}{each * 1e6:.3f} µs a character")
    for name in ("icd10", "wordnet-full"):
        print(f"{name:<14}{seconds(partial(read_thesaurus, data / 'thesauri' / name)):.1f} s")


if __name__ == "__main__":
    main()

"""Times each feature through each interface, beside its peer in the same run.

    python benchmarks/speed.py --data DIR [--only core jobs large kafka review]

Each figure is the wall-clock time of a new process with empty caches, pinned to one core (two for `jobs`).
The peers' times leave out their start-up, which favours them. It needs Linux and an idle machine.
"""

import argparse
import hashlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from spacy_thesaurus.files.notes import read_notes

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-m", "spacy_thesaurus.cli"]
#: `ja_ginza` needs 20 minutes for the whole corpus, so it reads every so many notes.
GINZA_STRIDE = 30


class Run(NamedTuple):
    seconds: float
    megabytes: float
    #: What it printed or, if that was much, its hash.
    output: bytes


def run(*arguments: object, cores: int = 1) -> Run:
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, arguments)), stdout=output, preexec_fn=lambda: os.sched_setaffinity(0, chosen)
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{arguments} failed")
        # A child's peak memory starts at its parent's size, so this process never holds a large output.
        large = output.tell() > 100_000
        output.seek(0)
        kept = hashlib.file_digest(output, "sha256").digest() if large else output.read()
        return Run(seconds, usage.ru_maxrss / 1024, kept)


def inside(task: str, *arguments: object) -> dict[str, float]:
    """Return what a task of speed_tasks.py measured in a process of its own."""
    done = run(sys.executable, HERE / "speed_tasks.py", task, *arguments)
    return json.loads(done.output) | {"process": done.seconds}


def characters(*paths: Path) -> int:
    return sum(len(note.text) for note in read_notes(paths))


def report(name: str, figure: str) -> None:
    print(f"{name:<48}{figure}", flush=True)


def new_model(work: Path, name: str, *options: object) -> Path:
    run(*COMMAND, "init", work / name, *options)
    return work / name


def median_seconds(*arguments: object) -> float:
    return statistics.median(run(*arguments).seconds for _ in range(5))


def core(data: Path, work: Path) -> None:
    notes = data / "corpora/medical-measure"
    size = characters(notes)
    ginza = inside("ginza", notes, GINZA_STRIDE)
    peer, sudachi = ginza["characters"] / ginza["pipeline"], size / inside("sudachi", notes)["seconds"]
    report("ja_ginza, nlp.pipe", f"{peer:,.0f} characters/s")
    report("bare Sudachi", f"{sudachi:,.0f} characters/s")

    def rate(name: str, seconds: float, more: str = "") -> None:
        report(name, f"{size / seconds:,.0f} characters/s, {size / seconds / peer:.0f} times ja_ginza{more}")

    learned = run(*COMMAND, "learn", notes, "--model", new_model(work, "learned"))
    rate("learn", learned.seconds, f", {size / learned.seconds / sudachi:.0%} of Sudachi")
    annotated = run(*COMMAND, "annotate", notes)
    rate("annotate, starter", annotated.seconds, f", peak {annotated.megabytes:.0f} MB")
    icd10 = new_model(work, "icd10", "--thesaurus", data / "thesauri/icd10")
    rate("annotate, icd10", run(*COMMAND, "annotate", notes, "--model", icd10).seconds)
    rate("spacy.blank('ja') with the component", inside("blank", notes)["process"])
    report("the component on top of ja_ginza", f"{ginza['component'] / ginza['pipeline']:.1%}")

    terms = work / "terms.txt"
    inside("unknown_terms", notes, icd10, terms)
    ours = run(*COMMAND, "place", "--input", terms, "--model", icd10).seconds
    theirs = inside("nearest", data / "thesauri/icd10", terms)["process"]
    count = len(terms.read_text("utf-8").splitlines())
    report(f"place, {count:,} terms on icd10", f"{ours:.1f} s; 3-gram nearest neighbour {theirs:.1f} s")

    one_note = work / "note.txt"
    one_note.write_text(random.Random(0).choice(list(read_notes([notes]))).text, "utf-8")
    report("first annotation", f"{median_seconds(*COMMAND, 'annotate', one_note):.2f} s")
    report("--help", f"{median_seconds(*COMMAND, '--help'):.2f} s")
    overhead = statistics.median(inside("entry_point")["seconds"] for _ in range(5))
    report("added to import spacy", f"{overhead * 1000:.0f} ms")


def jobs(data: Path, work: Path) -> None:
    notes = data / "corpora/medical-measure"
    for verb in ("learn", "annotate"):
        runs, outputs = [], []
        for count in (1, 2):
            model = new_model(work, f"{verb}{count}")
            runs.append(run(*COMMAND, verb, notes, "--model", model, "--jobs", count, cores=count))
            outputs.append(
                (runs[-1].output, json.loads(run(*COMMAND, "info", "--model", model).output)["model"])
            )
        same = "the same" if outputs[0] == outputs[1] else "DIFFERENT"
        report(f"{verb} --jobs 2", f"{runs[0].seconds / runs[1].seconds:.2f} times one job, {same} output")


def large(data: Path, work: Path) -> None:
    corpora = sorted((data / "corpora").iterdir())
    tenth = work / "tenth.jsonl"
    with tenth.open("w") as file:
        for index, note in enumerate(read_notes(corpora)):
            if index % 10 == 0:
                print(json.dumps({"id": note.id, "text": note.text}), file=file)
    for name, paths in (("tenth", [tenth]), ("all", corpora)):
        model = new_model(work, name, "--empty", "--thesaurus", data / "thesauri/wordnet-744")
        before = sum(file.stat().st_size for file in model.iterdir())
        learned, millions = run(*COMMAND, "learn", *paths, "--model", model), characters(*paths) / 1e6
        grown = (sum(file.stat().st_size for file in model.iterdir()) - before) / 1e6
        report(
            f"learn {millions:.1f}M characters, wordnet-744",
            f"{learned.seconds / millions:.1f} s and {grown / millions:.1f} MB of disk a million, "
            f"peak {learned.megabytes:.0f} MB",
        )
    notes = data / "corpora/medical-measure"
    report(
        "annotate with that model",
        f"peak {run(*COMMAND, 'annotate', notes, '--model', model).megabytes:.0f} MB",
    )
    one_more = inside("one_more", notes, model)
    report(
        "learn one more note and annotate it",
        "median {median:.0f} ms, 95% in {p95:.0f} ms".format(**one_more),
    )


def kafka(data: Path, work: Path) -> None:
    subprocess.run(
        [sys.executable, HERE / "kafka_stream.py", "--data", data / "corpora/medical-measure"], check=True
    )


def review(data: Path, work: Path) -> None:
    subprocess.run([sys.executable, HERE / "review.py", "--data", data], check=True)


def main() -> None:
    sections = {section.__name__: section for section in (core, jobs, large, kafka, review)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory() as work:
            sections[name](options.data, Path(work))


if __name__ == "__main__":
    main()

"""Kills, a full disk, rival writers and damaged files."""

import json
import random
import resource
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.errors import ModelError

# The real command line, with small commits, killed by itself at a chosen step of SQLite's machine.
KILLED_AT_STEP = """
import os, signal, sqlite3, sys
from spacy_thesaurus.cli import main
from spacy_thesaurus.counts import learning

learning._COMMIT_BYTES, learning._BATCH_CHARACTERS = 5_000, 1_000
left, connect = int(sys.argv.pop(1)), sqlite3.connect

def step():
    global left
    left -= 1
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def counting(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_progress_handler(step, 100)
    return db

sqlite3.connect = counting
try:
    main()
finally:
    print(-left)
"""


def made_up_notes(count, prefix="n"):
    rng = random.Random(prefix)
    words = ["".join(rng.choices("アカサタナハマラワキシチニミリ", k=6)) for _ in range(400)]
    return [
        Document("{}を投与し、{}の{}は改善した。".format(*rng.sample(words, 3)), f"{prefix}{i}")
        for i in range(count)
    ]


def write(path, notes):
    path.write_text("".join(json.dumps({"id": note.id, "text": note.text}) + "\n" for note in notes))
    return path


def assert_counts_are_the_sum_of_the_ledger(folder):
    with Model(folder) as model, model.counts.reading():
        summed = Counter(fact for _, kept in model.counts.ledger() for fact in kept.facts())
        assert summed == {f"{kind}\t{fact}": n for kind in "tscnd" for fact, n in model.counts.scan(kind)}
        return model.counts.totals().documents


@pytest.mark.parametrize("verb", ["learn", "merge"])
def test_a_kill_at_any_point_keeps_finished_batches_and_a_rerun_completes(
    small_model, command, tmp_path, verb
):
    notes, whole = made_up_notes(300), small_model()
    whole.learn(notes)
    source = write(tmp_path / "notes.jsonl", notes) if verb == "learn" else whole.path

    def run_until(step, model):
        arguments = [sys.executable, "-c", KILLED_AT_STEP, str(step), verb, source, "--model", model.path]
        return subprocess.run(arguments, capture_output=True, text=True)

    steps = int(run_until(0, small_model()).stdout)
    survivors = []
    for fifth in range(5):
        model = small_model()
        step = int(steps * (fifth + random.Random(fifth).random()) / 5)
        assert run_until(step, model).returncode == -signal.SIGKILL
        survivors.append(assert_counts_are_the_sum_of_the_ledger(model.path))
        assert Annotator(model).annotate("頭痛あり")["terms"]
        command(verb, source, "--model", model.path)
        assert model.info()["digest"] == whole.info()["digest"]
    assert any(0 < count < 300 for count in survivors) if verb == "learn" else set(survivors) <= {0, 300}


def test_a_full_disk_gives_one_message_and_loses_nothing(small_model, command, tmp_path):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    notes, model, whole = made_up_notes(2000), small_model(), small_model()
    model.learn(notes[:10])
    whole.learn(notes)
    file = write(tmp_path / "notes.jsonl", notes)
    failed = command("learn", file, "--model", model.path, check=False, preexec_fn=no_room)
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
    assert "counts.sqlite" in failed.stderr and "space" in failed.stderr
    assert assert_counts_are_the_sum_of_the_ledger(model.path) == 10
    command("learn", file, "--model", model.path)
    assert model.info()["digest"] == whole.info()["digest"]


def test_two_writers_and_many_readers_lose_nothing(small_model, command, tmp_path):
    model, whole = small_model(), small_model()
    halves = [made_up_notes(400, prefix) for prefix in "ab"]
    whole.learn(halves[0] + halves[1])
    files = [write(tmp_path / f"{i}.jsonl", half) for i, half in enumerate(halves)]
    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(command, "learn", file, "--model", model.path) for file in files]

        def read():
            annotator = Annotator(Model(model.path))
            while True:
                assert annotator.annotate("頭痛あり")["terms"][0]["node"] == "pain"
                assert_counts_are_the_sum_of_the_ledger(model.path)
                if all(writer.done() for writer in writers):
                    return

        for future in [*writers, *(pool.submit(read) for _ in range(4))]:
            future.result()
    assert model.info()["digest"] == whole.info()["digest"]


@pytest.mark.parametrize("name", ["counts.sqlite", "thesaurus.sqlite", "fit.npz"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1], None]
)
def test_a_damaged_or_missing_file_is_refused_by_name(small_model, name, damage):
    with small_model() as model:
        path = model.path / name
    path.unlink() if damage is None else path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match=name):
        Annotator(Model(path.parent)).annotate("頭痛あり")


def test_a_damaged_fit_is_mended_by_the_command_that_its_message_names(small_model, command):
    model = small_model()
    (model.path / "fit.npz").write_bytes(b"broken")
    assert "refit" in command("place", "膨疹", "--model", model.path, check=False).stderr
    command("refit", "--model", model.path)
    assert Annotator(model).place(["膨疹"])[0]["candidates"]


@pytest.mark.parametrize("name", ["counts.sqlite", "thesaurus.sqlite"])
def test_a_newer_format_is_refused(small_model, name):
    folder = small_model().path
    with closing(sqlite3.connect(folder / name)) as db:
        db.execute("PRAGMA user_version=99")
    with pytest.raises(ModelError, match=r"format 99.*Upgrade"):
        Model(folder)

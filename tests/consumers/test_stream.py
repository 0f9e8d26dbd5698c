"""What the daemons and commands do while nothing fails."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import uuid
from contextlib import suppress

import psutil
import pytest
import spacy
from kafka import KafkaProducer

from spacy_thesaurus.errors import ModelError
from spacy_thesaurus.model import Model
from spacy_thesaurus.thesaurus.tree import Node, Term, Thesaurus

from .harness import COMMAND, MARKER, wait_until

pytestmark = pytest.mark.kafka


def latest(stream, text):
    """Return the annotation of a note sent now."""
    stream.send("probe", text)
    stream.drained()
    return [annotation for annotation in stream.annotations() if annotation["id"] == "probe"][-1]


def test_a_file_sent_through_kafka_gives_what_learn_and_annotate_give(
    stream, command, tmp_path, require_tools
):
    notes = [
        {"id": f"記録{n}", "text": stream.new_text(), "患者ID": f"p{n % 3}", "ward": {"floor": n}}
        for n in range(30)
    ] + [{"text": "ｱｽﾋﾟﾘﾝ内服中。発熱なし。"}]
    file = tmp_path / "notes.jsonl"
    file.write_text("".join(json.dumps(note) + "\n" for note in notes))
    learner = start_learner(stream, interval=3600)
    assert stream.command("send", file).stderr == "Sent 31 note(s).\n"
    learner.until(lambda: learner.metric("snapshots_total"), "a snapshot")
    stream.start("frozen", "run", "--snapshots", tmp_path / "snapshots", "--until-idle").finished()

    expected = command("annotate", file, "--model", stream.blank_model).stdout.splitlines()
    assert sorted(stream.command("read").stdout.splitlines()) == sorted(expected)
    command("learn", file, "--model", stream.model("from-file"))
    with Model(learner.model) as followed, Model(stream.model("from-file")) as learned:
        learner.until(lambda: followed.info()["documents"] == 31, "the learner")
        assert dict(followed.counts.ledger()) == dict(learned.counts.ledger())
        with pytest.raises(ModelError, match="Kafka"):
            followed.forget(["記録1"])

    require_tools([] if shutil.which("kcat") else ["kcat"])
    kcat = ["kcat", "-C", "-e", "-q", "-b", stream.broker.address, "-t", stream.topic("annotations")]
    printed = subprocess.run(kcat, capture_output=True, encoding="utf-8", check=True).stdout
    assert sorted(printed.splitlines()) == sorted(expected)


def start_learner(stream, interval):
    publishing = "--snapshots", stream.folder / "snapshots", "--snapshot-interval", interval
    return stream.start("learner", "learner", "--model", stream.model("learner"), *publishing)


def test_kcat_sends_notes_and_sees_no_aborted_annotation(stream, require_tools):
    require_tools([] if shutil.which("kcat") else ["kcat"])
    daemon = stream.run().idle()
    daemon.arm("offsets-sent", signal.SIGKILL)
    kcat = ["kcat", "-b", stream.broker.address, "-q"]
    lines = "a|発熱あり。\nb|肺炎と診断された。\na|\n"
    produce = [*kcat, "-P", "-t", stream.topic("notes"), "-K", "|", "-Z", "-z", "gzip", "-H", "ward=3"]
    # A header's name in Shift_JIS, which the broker takes though the protocol forbids it.
    subprocess.run([*produce, "-H", "棟=5".encode("cp932")], input=lines.encode(), check=True)
    stream.notes |= {"a": None, "b": "肺炎と診断された。"}
    stream.assert_counts(daemon)
    assert daemon.sprung("offsets-sent")
    consume = [*kcat, "-C", "-e", "-t", stream.topic("annotations"), "-J"]
    records = list(
        map(json.loads, subprocess.run(consume, capture_output=True, check=True).stdout.splitlines())
    )
    seen = sorted((record["key"], "deleted" in json.loads(record["payload"])) for record in records)
    assert seen == [("a", False), ("a", True), ("b", False)]
    assert all(record["headers"][:4] == ["ward", "3", "\ufffd\ufffd", "5"] for record in records)


def test_bad_records_are_dead_letters_and_the_stream_goes_on(stream):
    stream.configure("annotations", {"max.message.bytes": "20000"})
    stream.send("kept", "肺炎と診断された。")
    bad = {
        "not_utf8": (b"kept", MARKER.encode("cp932")),
        "not_json": (b"kept", f'{{"text": {MARKER}}}'.encode()),
        "no_text": (b"kept", json.dumps({"remark": MARKER}).encode()),
        "too_long": (b"kept", (MARKER * 1000).encode()),
        "result_too_large": (b"kept", ("発熱あり。" * 400).encode()),
        "bad_key": (MARKER.encode("cp932"), b"x"),
        "bad_field": (b"kept", json.dumps({"text": MARKER, "patient": [MARKER]}).encode()),
        "id_without_key": (None, json.dumps({"id": "kept", "text": MARKER}).encode()),
        "id_is_not_key": (b"kept", json.dumps({"id": "other", "text": MARKER}).encode()),
    }
    sent = {
        error: stream.put(*record, headers=[("remark", MARKER.encode())]) for error, record in bad.items()
    }
    stream.send("after", "頭痛を訴えた。")
    daemon = stream.run("a", "--max-note-characters", 5000)
    stream.assert_exactly_once(daemon)  # so the bad amendments left the first counts of `kept`
    letters = map(json.loads, stream.command("read", "dead-letters").stdout.splitlines())
    assert {letter["error"]: (letter["partition"], letter["offset"]) for letter in letters} == {
        error: (future.get().partition, future.get().offset) for error, future in sent.items()
    }
    daemon.until(lambda: daemon.metric("dead_letters_total") == len(bad), "the metrics")
    assert daemon.metric("dead_letters_total", error="not_json") == 1


def test_a_note_of_the_largest_size_is_annotated_whole(stream):
    stream.send("long", ("肺炎と診断された。発熱なし。" * 15_000)[:200_000])
    stream.assert_exactly_once(stream.run())
    [annotation] = stream.annotations()
    assert annotation["terms"][-1]["end"] > 199_980


def test_aborted_notes_are_never_read_and_markers_leave_no_lag(stream):
    with KafkaProducer(bootstrap_servers=stream.broker.address, transactional_id=stream.prefix) as source:
        source.init_transactions()
        for key, end in ((b"committed", source.commit_transaction), (b"aborted", source.abort_transaction)):
            source.begin_transaction()
            source.send(stream.topic("notes"), "発熱あり。".encode(), key).get()
            end()
    stream.run_until_idle()
    assert [annotation["id"] for annotation in stream.annotations()] == ["committed"]
    status = json.loads(stream.command("status", "--model", stream.model("a")).stdout)
    assert status.items() >= {"notes_lag": 0, "contributions_lag": 0, "documents": 1, "workers": 0}.items()


def test_metrics_show_throughput_lags_and_the_model_version(stream):
    daemon = stream.run().idle()
    daemon.arm("polled", signal.SIGSTOP)
    for number in range(5):
        stream.send(f"n{number}", "発熱あり。")
    daemon.until(lambda: daemon.metric("notes_lag") == 5, "the lag of notes")
    daemon.arm("before-counts", signal.SIGSTOP)
    resume(daemon, "polled", lambda: daemon.metric("annotations_total") == 5)
    daemon.until(lambda: daemon.metric("contributions_lag") >= 5, "the lag of contributions")
    resume(daemon, "before-counts", lambda: daemon.metric("documents") == 5)
    daemon.until(lambda: daemon.metric("notes_lag") + daemon.metric("contributions_lag") == 0, "no lag")
    assert daemon.metric("characters_total") == 25
    with Model(daemon.model) as model:
        daemon.until(lambda: daemon.metric("model_info", version=model.info()["model"]), "the version")


def resume(daemon, step, done):
    pid = daemon.until(lambda: daemon.sprung(step), step)
    daemon.until(lambda: os.kill(pid, signal.SIGCONT) or done(), f"progress after {step}")


def with_new_term():
    return Thesaurus(
        [Node("new", "new"), Node("drug", "drug")], [Term.of("発熱", "new"), Term.of("モルヒネ", "drug")]
    )


def test_a_worker_takes_up_a_new_thesaurus_without_a_restart(stream):
    daemon = stream.run()
    assert latest(stream, "発熱あり。")["terms"][0]["node"] == "symptom"
    with Model(daemon.model) as model:
        model.curation.put_thesaurus(with_new_term())
    assert latest(stream, "発熱あり。")["terms"][0]["node"] == "new"
    assert daemon.metric("restarts_total") == 0


def test_frozen_workers_take_up_each_snapshot_and_outlive_a_damaged_one(stream):
    folder = stream.folder / "snapshots"
    learner = start_learner(stream, interval=0.5)
    learner.until(lambda: learner.metric("snapshots_total"), "a snapshot")
    frozen = stream.start("frozen", "run", "--snapshots", folder)
    stream.traffic(30)
    stream.assert_exactly_once(learner)
    frozen.until(lambda: frozen.metric("documents") == learner.metric("documents") > 0, "the counts")
    with Model(learner.model) as model:
        model.curation.put_thesaurus(with_new_term())
    frozen.until(lambda: latest(stream, "発熱あり。")["terms"][0]["node"] == "new", "the new thesaurus")
    learner.stop()
    newest = max(folder.glob("snapshot-*"))
    assert sorted(file.name for file in newest.iterdir()) == ["counts.sqlite", "fit.npz", "thesaurus.sqlite"]
    shutil.copytree(newest, folder / "draft")
    (folder / "draft" / "fit.npz").write_bytes(b"cut short")
    (folder / "draft").rename(folder / "snapshot-999999999")
    assert latest(stream, "発熱あり。")["terms"][0]["node"] == "new"
    assert "The worker keeps snapshot-" in frozen.said()
    assert frozen.metric("restarts_total") == 0


def test_a_deleted_note_leaves_every_file_of_the_model_within_the_erase_interval(stream):
    word = "ホゲラモチン"
    daemon = stream.run("a", "--erase-interval", 2, "--refit-interval", 0)
    for number in range(3):
        stream.send(f"n{number}", f"{word}を投与した。{word}の副作用なし。")
    stream.assert_counts(daemon)

    def traces():
        with suppress(FileNotFoundError):
            return any(word.encode() in file.read_bytes() for file in daemon.model.iterdir())
        return True

    daemon.until(lambda: daemon.metric("refits_total") and traces(), "a fit")
    stream.command("delete", "n0", "n1", "n2")
    daemon.until(lambda: not traces(), "erasure")


def test_the_daemon_the_command_line_and_the_component_give_one_answer(stream, command, example_texts):
    """The model is made from the starter. It changes under the worker, whose caches must keep up."""
    daemon = stream.start("new", "run", "--model", stream.folder / "new", "--refit-interval", 0)
    for number, text in enumerate(example_texts * 2):
        stream.send(f"n{number}", text)
    stream.send("n0", None)
    text = "\n".join(example_texts)
    daemon.until(lambda: daemon.metric("refits_total"), "a fit")

    def annotation_and_its_model():
        annotation, copy = latest(stream, text), stream.folder / f"copy-{uuid.uuid4().hex}"
        with Model(daemon.model) as model:
            model.copy_to(copy)
        with Model(copy) as model:
            info = model.info()
        settled = info["documents"] == 2 * len(example_texts) and info["model"] == annotation["model"]
        return settled and (annotation, copy)

    annotation, model = daemon.until(annotation_and_its_model, "the model to settle")
    assert annotation["terms"] and annotation["abbreviations"]
    note = json.dumps({"id": "probe", "text": text})
    assert json.loads(command("annotate", "-", "--model", model, input=note).stdout) == annotation
    nlp = spacy.blank("ja")
    nlp.add_pipe("thesaurus_placer", config={"model": str(model)})
    assert nlp(text)._.thesaurus | {"id": "probe"} == annotation


def test_a_note_without_a_key_is_deleted_by_the_id_in_its_annotation(stream):
    daemon = stream.run()
    stream.put(None, "発熱あり。".encode())
    daemon.until(lambda: daemon.metric("documents") == 1, "the note")
    stream.command("delete", stream.annotations()[0]["id"])
    stream.assert_counts(daemon)


def test_records_that_no_worker_wrote_reach_no_model(stream):
    daemon = stream.run()
    stream.traffic(10)
    for key, value in ((b"base", None), (b"0" * 32, MARKER.encode())):
        stream.producer.send(stream.topic("contributions"), value, key).get()
    stream.assert_exactly_once(daemon)
    daemon.until(lambda: daemon.metric("malformed_contributions_total") == 2, "the metric")


def test_contributions_may_have_several_partitions(stream):
    stream.admin.create_partitions({stream.topic("contributions"): 3})
    wait_until(lambda: len(stream.places("contributions")) == 3, "the partitions")
    stream.traffic(40)
    stream.assert_exactly_once(stream.run())
    assert all(stream.ends("contributions").values())


def test_send_checks_a_whole_file_before_it_sends_any_of_it(stream, tmp_path):
    file = tmp_path / "notes.jsonl"
    file.write_text(
        json.dumps({"id": 1, "text": "発熱" * 200_000}) + f'\n{{"text": "{MARKER}\n', encoding="utf-8"
    )
    assert "line 2" in stream.refusal("send", file)
    assert not any(stream.ends("notes").values())


def test_the_children_end_when_the_supervisor_is_killed(stream):
    daemon = stream.run().healthy()
    daemon.process.kill()
    successor = stream.run()
    stream.traffic(10)
    stream.assert_exactly_once(successor)
    children = set(map(int, re.findall(r"pid (\d+)", daemon.said())))
    assert len(children) == 2
    alive = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != psutil.STATUS_ZOMBIE}
    assert not children & alive


def test_the_broker_command_prints_its_address_and_stops_on_a_signal(broker):
    with subprocess.Popen([*COMMAND, "broker"], stdout=subprocess.PIPE, text=True) as trial:
        try:
            address = trial.stdout.readline().strip().removeprefix("export SPACY_THESAURUS_KAFKA_BROKERS=")
            subprocess.run([*COMMAND, "setup", "--brokers", address, "--partitions", "1"], check=True)
            # A new cluster has no group coordinator until it is first asked for one.
            status = subprocess.check_output([*COMMAND, "status", "--brokers", address])
            assert json.loads(status)["notes_lag"] == 0
        finally:
            trial.terminate()
    assert trial.returncode == 0
    host, port = address.split(":")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((host, int(port)))

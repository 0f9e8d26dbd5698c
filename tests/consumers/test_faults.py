"""After each fault, the counts are those of one `learn`, and no result is missing or doubled."""

import os
import random
import shutil
import signal
import time
from contextlib import suppress

import pytest

from .harness import wait_until

pytestmark = pytest.mark.kafka

WORKER_STEPS = [
    "polled",
    "analysed",
    "begun",
    "half-written",
    "written",
    "offsets-sent",
    "committing",
    "committed",
]
FOLLOWER_STEPS = ["before-counts", "counts-without-offsets"]
QUICK_TIMEOUTS = ("--session-timeout", 4, "--transaction-timeout", 8)


def test_a_kill_at_each_step_of_a_batch_loses_and_repeats_nothing(stream):
    daemon = stream.run().idle()
    for step in WORKER_STEPS + FOLLOWER_STEPS:
        stream.drained()
        daemon.arm(step, signal.SIGKILL)
        stream.send(step, stream.new_text())
        stream.traffic(20)
        daemon.until(lambda step=step: daemon.sprung(step), step)
    stream.assert_exactly_once(daemon)
    assert daemon.metric("restarts_total") == len(WORKER_STEPS + FOLLOWER_STEPS)
    # The kills did leave aborted records behind, so a reader of committed ones had something to skip.
    assert len(stream.read("annotations", "read_uncommitted")) > len(stream.read("annotations"))


def test_kills_at_random_moments_lose_and_repeat_nothing(stream):
    """The long run: KAFKA_TEST_KILLS=100."""
    chance = random.Random(stream.random.random())
    daemons = {name: stream.run(name, *QUICK_TIMEOUTS) for name in "ab"}
    with stream.flowing():
        for _ in range(int(os.environ.get("KAFKA_TEST_KILLS", "4"))):
            name, victim = chance.choice("ab"), chance.choice(["worker-0", "worker-0", "follower", "all"])
            daemon = daemons[name]
            if chance.random() < 0.75:  # otherwise it may still be starting, catching up or joining
                commits = daemon.healthy().metric("transactions_total")
                daemon.until(lambda d=daemon, n=commits: d.metric("transactions_total") > n, "a commit")
            time.sleep(chance.uniform(0, 1))
            if victim == "all":
                daemon.kill()
                daemons[name] = stream.run(name, *QUICK_TIMEOUTS)
            else:
                pid = daemon.pid(victim)
                os.kill(pid, signal.SIGKILL)
                daemon.until(lambda d=daemon, v=victim, old=pid: d.pid(v) != old, "a replacement")
    stream.assert_exactly_once(*daemons.values(), stream.run("late"))


def test_a_worker_paused_past_its_session_cannot_commit_what_another_has_done(stream):
    paused, other = stream.run("a", *QUICK_TIMEOUTS), stream.run("b", *QUICK_TIMEOUTS)
    for step in ("analysed", "written", "offsets-sent"):
        with stream.flowing():
            commits = paused.metric("transactions_total")
            paused.until(lambda n=commits: paused.metric("transactions_total") > n, "a commit")
            paused.arm(step, signal.SIGSTOP)
            pid = paused.until(lambda step=step: paused.sprung(step), step)
        stream.drained()  # so the other has taken over, and has done the paused batch too
        faults = paused.metric("reconnections_total")
        os.kill(pid, signal.SIGCONT)
        paused.until(lambda n=faults: paused.metric("reconnections_total") > n, "the refusal")
    stream.traffic(20)
    stream.assert_exactly_once(paused, other)


def test_the_watchdog_replaces_a_worker_that_hangs_in_a_commit(stream):
    daemon = stream.run("a", "--watchdog-timeout", 10).idle()
    daemon.arm("offsets-sent", signal.SIGSTOP)
    stream.traffic(20)
    daemon.until(lambda: "worker-0 has hung" in daemon.said(), "the watchdog")
    stream.assert_exactly_once(daemon)


@pytest.fixture
def slow_joins(broker):
    """The broker with Kafka's default delay, under which a join outlasts a poll."""

    def restart(delay_ms):
        broker.stop()
        broker.properties["group.initial.rebalance.delay.ms"] = delay_ms
        broker.start()

    restart(3000)
    yield
    restart(0)


def test_workers_join_and_leave_while_notes_arrive(slow_joins, stream):
    # With so long a session, only a clean leave lets the others take over in time.
    first = stream.run("a", "--session-timeout", 1800).healthy()
    with stream.flowing():
        second = stream.run("b", "--workers", 2, "--session-timeout", 1800)
        second.until(lambda: second.metric("annotations_total") > 10, "the new workers' share")
        first.stop()
        stream.drained()
        first = stream.run("a")
        first.until(lambda: first.metric("annotations_total") > 10, "its share again")
    stream.assert_exactly_once(first, second)


def test_sigterm_in_the_middle_of_a_batch_finishes_it_and_exits_0(stream):
    daemon = stream.run().idle()
    daemon.arm("analysed", signal.SIGSTOP)
    stream.send("only", stream.new_text())
    pid = daemon.until(lambda: daemon.sprung("analysed"), "the batch")
    os.killpg(daemon.process.pid, signal.SIGTERM)  # as systemd does
    while daemon.process.poll() is None:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)
        time.sleep(0.1)
    assert daemon.process.returncode == 0
    assert [annotation["id"] for annotation in stream.annotations()] == ["only"]
    stream.assert_exactly_once(daemon)  # the follower, too, has taken the last batch


@pytest.mark.parametrize("abruptly", [False, True])
def test_the_stream_goes_on_after_a_broker_restart(stream, abruptly):
    daemon = stream.run("a", *QUICK_TIMEOUTS).idle()
    daemon.arm("written", signal.SIGSTOP)
    stream.traffic(60)
    pid = daemon.until(lambda: daemon.sprung("written"), "an open transaction")
    stream.broker.stop(abruptly=abruptly)
    try:
        os.kill(pid, signal.SIGCONT)
        daemon.until(lambda: daemon.get("/health")[0] == 503, "ill health")
    finally:
        stream.broker.start()
        stream.reconnect()
    stream.traffic(60)
    stream.assert_exactly_once(daemon.healthy())
    assert daemon.metric("restarts_total") == 0


def cleanings(stream, role):
    return stream.broker.log.read_text().count(f"cleaned log {stream.topic(role)}-0 ")


def test_a_lost_model_is_rebuilt_from_a_topic_compacted_twice(stream):
    stream.compact_eagerly("contributions")
    stream.compact_eagerly("progress")
    stream.abandon_a_transaction("contributions")
    daemon = stream.run().healthy()
    stream.send("erased", "アミロイドーシスと診断された。")
    stream.drained()
    [erased] = stream.read("contributions")
    stream.send("erased", None)
    for _ in range(3):
        before = cleanings(stream, "contributions")
        with stream.flowing():
            wait_until(lambda n=before: cleanings(stream, "contributions") > n, "the cleaner")
            stream.drained()
        for id in list(stream.notes):  # so that whole transactions are superseded
            stream.send(id, stream.notes[id])
        stream.drained()
    with stream.flowing():
        wait_until(lambda: erased.value not in [r.value for r in stream.read("contributions")], "erasure")
    stream.assert_counts(daemon)
    daemon.stop()
    assert len(stream.read("contributions")) < len(stream.read("annotations"))
    shutil.rmtree(daemon.model)
    daemon = stream.run()
    stream.traffic(20)
    stream.assert_exactly_once(daemon)


def test_transaction_markers_that_compaction_has_emptied_are_passed_over(stream):
    def stock_client_fails_on(role):
        stream.send(f"n{len(stream.notes)}", stream.new_text())
        try:
            stream.read(role)
        except RuntimeError:
            return True

    for role in ("notes", "contributions"):
        stream.compact_eagerly(role, **{"delete.retention.ms": "0"})
        stream.abandon_a_transaction(role)
    wait_until(lambda: stock_client_fails_on("notes"), "the cleaner")
    daemon = stream.run()
    daemon.until(lambda: stock_client_fails_on("contributions"), "the cleaner")
    stream.assert_exactly_once(daemon, stream.run("fresh"))
    assert "a deletion is lost" in daemon.said()


def test_an_offset_reset_annotates_again_and_never_touches_the_counts(stream):
    stream.traffic(80)
    daemon = stream.run()
    stream.assert_exactly_once(daemon)
    assert "still has workers" in stream.refusal("reset", "--to", "earliest")
    daemon.stop()
    contributions = stream.ends("contributions")
    stream.command("reset", "--to", "earliest")
    daemon = stream.run("fresh")
    stream.assert_each_record_answered(times=2)
    # Counts change only through this topic, so they stood still at every moment.
    assert stream.ends("contributions") == contributions
    stream.send("later", stream.new_text())
    stream.assert_counts(daemon)


def test_offsets_that_kafka_has_forgotten_do_not_annotate_anything_again(stream):
    stream.traffic(30)
    stream.run_until_idle()
    stream.admin.delete_groups([stream.topic("workers")])  # as Kafka does after a week without workers
    stream.traffic(30)
    stream.assert_exactly_once(stream.run())

"""Runs real daemons on fresh topics, and checks their output with plain Kafka clients."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource
from prometheus_client.parser import text_string_to_metric_families

from spacy_thesaurus.document import Document
from spacy_thesaurus.model import Model

#: Put in every note, and looked for in every log, metric and dead letter.
MARKER = "ヒミツノシルシ"
USER, PASSWORD = "worker", "not-for-any-log"
VOCABULARY = {
    "disease": (["肺炎", "心不全", "糖尿病", "胃潰瘍", "脳梗塞", "喘息", "肝硬変"], "{}と診断された。"),
    "drug": (["アスピリン", "モルヒネ", "インスリン", "ヘパリン", "フロセミド"], "{}を投与した。"),
    "symptom": (["発熱", "咳嗽", "頭痛", "腹痛", "嘔気", "浮腫", "動悸", "下痢"], "{}を訴えた。"),
}
PARTITIONS = 4
DEADLINE_SECONDS = int(os.environ.get("KAFKA_TEST_DEADLINE", "240"))
COMMAND = [sys.executable, "-m", "spacy_thesaurus.consumers"]
FAULTY_COMMAND = [sys.executable, str(Path(__file__).with_name("faulty_daemon.py"))]


def wait_until(condition, what):
    """Return the condition's first true value."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Daemon:
    def __init__(self, stream, name, arguments, environment):
        self.model = stream.folder / name
        self.log = stream.folder / f"{name}.{len(stream.daemons)}.log"
        self.traps = self.log.with_suffix(".traps")
        self.traps.mkdir()
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*FAULTY_COMMAND, *map(str, arguments)],
                env=environment | {"TRAPS": str(self.traps)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def said(self):
        return self.log.read_text(encoding="utf-8")

    def until(self, condition, what):
        def met():
            assert self.process.poll() is None, self.said()
            return condition()

        try:
            return wait_until(met, what)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.said()}") from None

    def get(self, path):
        url = self.until(lambda: re.search(r"http://127\.0\.0\.1:\d+", self.said()), "the port")[0]
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + path) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def metric(self, name, **labels):
        page = self.get("/metrics")[1]
        assert MARKER not in page
        samples = [sample for family in text_string_to_metric_families(page) for sample in family.samples]
        return sum(
            s.value for s in samples if s.name == f"thesaurus_{name}" and labels.items() <= s.labels.items()
        )

    def healthy(self):
        self.until(lambda: self.get("/health")[0] == 200, "health")
        return self

    def idle(self):
        """Wait for the commit with which a first worker claims its offsets, so that no trap meets that."""
        self.until(lambda: self.metric("transactions_total"), "the first commit")
        return self.healthy()

    def pid(self, child):
        return int(self.until(lambda: re.findall(rf"Started {child}, pid (\d+)", self.said()), child)[-1])

    def arm(self, step, number):
        (self.traps / "draft").write_text(str(int(number)))
        (self.traps / "draft").rename(self.traps / step)

    def sprung(self, step):
        """Return the pid of the process that has reached an armed step, if any has."""
        return next((int(path.suffix[1:]) for path in self.traps.glob(f"{step}.*")), None)

    def stop(self):
        self.process.terminate()
        self.finished()

    def finished(self):
        assert self.process.wait(DEADLINE_SECONDS) == 0, self.said()
        return self

    def kill(self):
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def failure(self):
        """Return the one message with which the daemon gives up."""
        assert self.process.wait(DEADLINE_SECONDS) == 1, self.said()
        [message] = [line for line in self.said().splitlines() if line.startswith("Error: ")]
        return message


class Stream:
    def __init__(self, broker, blank_model, folder):
        self.broker, self.blank_model, self.folder = broker, blank_model, folder
        self.prefix = f"t{uuid.uuid4().hex[:8]}"
        self.random = random.Random(int(os.environ.get("KAFKA_TEST_SEED", "0")))
        self.daemons = []
        #: Each note's final text, and the future of each record sent.
        self.notes, self._sent = {}, []
        self._connect()
        settings = {
            "BROKERS": broker.address,
            "PREFIX": self.prefix,
            "METRICS_PORT": 0,
            "CONNECT_TIMEOUT": 60,
            "FOLLOW_INTERVAL": 0.1,
            "BATCH_BYTES": 4000,
        }
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("SPACY_THESAURUS_")}
        self.environment |= {f"SPACY_THESAURUS_KAFKA_{name}": str(value) for name, value in settings.items()}
        self.setup()

    def _connect(self):
        self.admin = KafkaAdminClient(bootstrap_servers=self.broker.address)
        self.producer = KafkaProducer(bootstrap_servers=self.broker.address, reconnect_backoff_max_ms=1000)

    def reconnect(self):
        self.admin.close()
        self.producer.close()
        self._connect()

    def setup(self):
        self.command("setup", "--partitions", PARTITIONS)

    def topic(self, role):
        return f"{self.prefix}.{role}"

    def command(self, *arguments, status=0, input=None, **environment):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            env=self.environment | environment,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE_SECONDS,
        )
        assert done.returncode == status, done.stderr
        assert not any(secret in done.stderr for secret in (MARKER, PASSWORD, "Traceback"))
        return done

    def refusal(self, *arguments, **options):
        """Return the one line with which a command fails."""
        [message] = self.command(*arguments, status=1, **options).stderr.splitlines()
        return message

    def model(self, name):
        if not (self.folder / name).exists():
            with Model(self.blank_model) as blank:
                blank.copy_to(self.folder / name)
        return self.folder / name

    def start(self, name, *arguments, **environment):
        self.daemons.append(Daemon(self, name, arguments, self.environment | environment))
        return self.daemons[-1]

    def run(self, name="a", *options, **environment):
        return self.start(name, "run", "--model", self.model(name), *options, **environment)

    def run_until_idle(self, name="a"):
        return self.run(name, "--until-idle").finished()

    def put(self, key, value, **options):
        """Send raw bytes to the notes topic."""
        self._sent.append(self.producer.send(self.topic("notes"), value, key, **options))
        return self._sent[-1]

    def send(self, id, text):
        """Send a note, or delete it with None."""
        self.notes[id] = text
        self.put(id.encode(), text and json.dumps({"id": id, "text": text}, ensure_ascii=False).encode())

    def new_text(self):
        sentences = [
            pattern.format(self.random.choice(words))
            for words, pattern in self.random.choices(list(VOCABULARY.values()), k=self.random.randint(1, 5))
        ]
        return "".join(sentences) + f"{MARKER}を確認した。"

    def traffic(self, records):
        """Send new notes mixed with duplicates, amendments, deletions and bad records."""
        for _ in range(records):
            kind = self.random.random() if self.notes else 0
            old = self.random.choice(list(self.notes) or [""])
            if kind < 0.6:
                self.send(f"n{len(self.notes)}", self.new_text())
            elif kind < 0.7:
                self.send(old, self.notes[old])
            elif kind < 0.85:
                self.send(old, self.new_text())
            elif kind < 0.95:
                self.send(old, None)
            else:
                self.put(old.encode(), f'{{"text": "{MARKER}'.encode())
        self.producer.flush()

    @contextmanager
    def flowing(self):
        """Keep notes arriving while the block runs."""
        done = threading.Event()

        def flow():
            while not done.wait(0.1):
                self.traffic(4)

        thread = threading.Thread(target=flow)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def configure(self, role, settings):
        self.admin.alter_configs([ConfigResource("topic", self.topic(role), settings)])

    def compact_eagerly(self, role, **settings):
        """Make the cleaner take a topic's closed segments at once, and close one at every write."""
        eager = {"segment.ms": "1", "min.cleanable.dirty.ratio": "0", "max.compaction.lag.ms": "1"}
        self.configure(role, {"cleanup.policy": "compact", **eager, **settings})

    def abandon_a_transaction(self, role):
        """Leave the kind of abort marker that the cleaner empties and keeps: a fenced producer's last."""
        options = {"bootstrap_servers": self.broker.address, "transactional_id": uuid.uuid4().hex}
        with KafkaProducer(**options) as crashed, KafkaProducer(**options) as successor:
            crashed.init_transactions()
            crashed.begin_transaction()
            crashed.send(self.topic(role), b"aborted", b"key", partition=0).get()
            successor.init_transactions()

    def places(self, role):
        [topic] = self.admin.describe_topics([self.topic(role)])
        return [TopicPartition(topic["name"], number) for number in range(len(topic["partitions"]))]

    def ends(self, role):
        def answer():
            with suppress(errors.RetriableError):
                return self.admin.list_partition_offsets(dict.fromkeys(self.places(role), OffsetSpec.LATEST))

        return {place: at.offset for place, at in wait_until(answer, "the leaders").items()}

    def read(self, role, isolation="read_committed"):
        ends, records = self.ends(role), []
        options = {"isolation_level": isolation, "auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
        with KafkaConsumer(bootstrap_servers=self.broker.address, **options) as consumer:
            consumer.assign(list(ends))
            deadline = time.monotonic() + DEADLINE_SECONDS
            while any(consumer.position(place) < end for place, end in ends.items()):
                assert time.monotonic() < deadline
                records += [record for part in consumer.poll(100).values() for record in part]
        return records

    def annotations(self):
        return [json.loads(record.value) for record in self.read("annotations")]

    def drained(self):
        """Wait until the group has committed every note."""
        self.producer.flush()
        ends, group = self.ends("notes"), self.topic("workers")

        def done():
            try:
                committed = self.admin.list_group_offsets(group)[group]
            except errors.RetriableError:  # the coordinator of a broker that has just started
                return False
            return all(
                place in committed and committed[place].offset >= end for place, end in ends.items() if end
            )

        running = [daemon for daemon in self.daemons if daemon.process.poll() is None]
        (running[-1].until if running else wait_until)(done, "the notes to be read")

    def learned_digest(self):
        """Return the digest of one `learn` over the final notes."""
        with Model(self.model(f"learned-{uuid.uuid4().hex}")) as model:
            model.learn([Document(text, id) for id, text in self.notes.items() if text is not None])
            return model.info()["digest"]

    def assert_counts(self, *daemons):
        """Once each daemon has followed the whole topic, its counts are those of the final notes."""
        self.drained()
        expected = self.learned_digest()
        ends = [end for _, end in sorted(self.ends("contributions").items())]
        for daemon in daemons:
            with Model(daemon.model) as model:

                def caught_up(model=model):
                    offsets = model.counts.get("stream", {"offsets": [0] * len(ends)})["offsets"]
                    return all(offset >= end for offset, end in zip(offsets, ends, strict=True))

                (daemon.until if daemon.process.poll() is None else wait_until)(caught_up, "the follower")
                assert model.info()["digest"] == expected
                assert model.info()["documents"] == sum(text is not None for text in self.notes.values())

    def assert_each_record_answered(self, times=1):
        self.drained()
        answered = Counter()
        for record in self.read("annotations"):
            _, partition, offset = dict(record.headers)["thesaurus-source"].decode().split(":")
            answered[int(partition), int(offset)] += 1
        for record in self.read("dead-letters"):
            assert record.key is None and not record.headers
            letter = json.loads(record.value)
            assert set(letter) == {"format", "topic", "partition", "offset", "error"}
            assert MARKER not in str(letter)
            answered[letter["partition"], letter["offset"]] += 1
        assert answered == {(sent.get().partition, sent.get().offset): times for sent in self._sent}

    def assert_exactly_once(self, *daemons):
        self.assert_counts(*daemons)
        self.assert_each_record_answered()

    def assert_logs_are_clean(self):
        for daemon in self.daemons:
            said = daemon.said()
            assert not any(secret in said for secret in (MARKER, PASSWORD, "Traceback")), said

    def close(self):
        for daemon in self.daemons:
            daemon.kill()
        self.producer.close()
        self.admin.delete_topics([name for name in self.admin.list_topics() if name.startswith(self.prefix)])
        self.admin.close()

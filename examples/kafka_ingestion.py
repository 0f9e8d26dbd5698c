"""Clinical ingestion through Kafka: a ward's notes teach the model what an unknown name stands for.

    python examples/kafka_ingestion.py              # starts a trial broker; needs Java 17 and Maven
    python examples/kafka_ingestion.py HOST:PORT    # uses yours, under new topics named example-*

The notes and the name ツバメック are made up. The hospital's side uses nothing but a Kafka client.
"""

import json
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

from kafka import KafkaConsumer, KafkaProducer
from spacy_thesaurus.consumers.broker import Broker

TERM = "ツバメック"
QUESTION = f"{TERM}について申し送りあり。"
WARD_NOTES = [
    f"尿路感染症に対して{TERM}を投与した。翌日には解熱した。",
    f"肺炎のため{TERM}の点滴静注を開始した。",
    f"血液培養の結果を見て、セフトリアキソンを{TERM}に変更した。",
    f"腎機能低下あり、{TERM}を減量した。",
    f"{TERM}の副作用と思われる皮疹が出現し、{TERM}を中止した。",
    f"起炎菌は{TERM}に感受性あり。{TERM}を継続する。",
    f"バンコマイシンと{TERM}を併用した。",
    f"退院後も{TERM}を内服する。{TERM}を7日分処方した。",
]
DAEMON = [sys.executable, "-m", "spacy_thesaurus.consumers"]  # the same as spacy-thesaurus-consumer


def main():
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        brokers = (
            sys.argv[1] if len(sys.argv) > 1 else running.enter_context(Broker(folder / "broker")).address
        )
        prefix = f"example-{uuid.uuid4().hex[:8]}"
        where = ["--brokers", brokers, "--prefix", prefix]
        model = ["--model", str(folder / "model")]

        subprocess.run([*DAEMON, "setup", "--partitions", "2", *where], check=True)
        daemon = running.enter_context(
            subprocess.Popen([*DAEMON, "run", *model, "--outside", "--metrics-port", "0", *where])
        )
        running.callback(daemon.terminate)
        notes = running.enter_context(KafkaProducer(bootstrap_servers=brokers))
        annotations = running.enter_context(
            KafkaConsumer(
                f"{prefix}.annotations",
                bootstrap_servers=brokers,
                auto_offset_reset="earliest",
                isolation_level="read_committed",  # or a crashed worker's results would be seen twice
                consumer_timeout_ms=300_000,
            )
        )

        def send(id, text):
            """Send a note, or delete it with None, and return its annotation."""
            value = text and json.dumps({"text": text, "ward": "5東"}).encode()
            notes.send(f"{prefix}.notes", key=id.encode(), value=value).get()
            return json.loads(next(annotations).value)

        def show(when):
            status = [*DAEMON, "status", "--format", "jsonl", *model, *where]
            while when != "At first" and json.loads(subprocess.check_output(status))["contributions_lag"]:
                time.sleep(0.2)
            [term] = [term for term in send("handover", QUESTION)["terms"] if term["text"] == TERM]
            best = term["candidates"][0]
            guess = f"best: {best['node']} {best['probability']:.2f}"
            print(f"{when}: {term['status']} {term['node'] or '-'} ({guess})")

        show("At first")
        for number, text in enumerate(WARD_NOTES):
            send(f"note-{number}", text)
        show(f"After {len(WARD_NOTES)} notes")
        for number in range(len(WARD_NOTES)):
            send(f"note-{number}", None)
        show("After their deletion")


if __name__ == "__main__":
    main()

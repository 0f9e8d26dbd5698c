"""The daemons' speed, latency and memory on a trial broker. Run it on a quiet machine.

    python benchmarks/kafka_stream.py --data NOTES                    # speed and latency
    python benchmarks/kafka_stream.py --data NOTES --memory 200000    # memory over so many notes

NOTES is a file or folder of notes, as `learn` takes them.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from kafka import KafkaConsumer, KafkaProducer
from prometheus_client.parser import text_string_to_metric_families
from spacy_thesaurus.consumers.broker import HOST, Broker, free_port

from spacy_thesaurus.files.notes import read_notes

LIBRARY = [sys.executable, "-m", "spacy_thesaurus.cli"]
CONSUMER = [sys.executable, "-m", "spacy_thesaurus.consumers"]
KATAKANA = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモラリルレロ"


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def family_cpu_seconds(process):
    """Return the CPU time of a process and its children, those that have ended too."""
    seconds = sum(process.cpu_times()[:4])
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            seconds += cpu_seconds(child)
    return seconds


class Daemon:
    def __init__(self, process, port, log):
        self.process, self.port, self.log = process, port, log

    def metrics(self):
        totals = Counter()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), opener.open(f"http://{HOST}:{self.port}/metrics") as response:
            for family in text_string_to_metric_families(response.read().decode()):
                for sample in family.samples:
                    totals[sample.name.removeprefix("thesaurus_")] += sample.value
        return totals

    def until(self, metric, at_least=1):
        """Return the time at which a metric reached a value."""
        while (metrics := self.metrics())[metric] < at_least:
            if self.process.poll() is not None or metrics["dead_letters_total"]:
                sys.exit(self.log.read_text())
            time.sleep(0.2)
        return time.perf_counter()

    def children(self):
        started = dict(re.findall(r"Started (\S+), pid (\d+)", self.log.read_text()))
        return {name: psutil.Process(int(pid)) for name, pid in started.items()}


class Bench:
    def __init__(self, folder, broker, texts):
        self.folder, self.broker, self.texts = folder, broker, texts
        self.characters = sum(map(len, texts))
        self.file = self.write("notes", texts)

    def write(self, name, texts):
        with (self.folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for number, text in enumerate(texts):
                print(json.dumps({"id": f"n{number}", "text": text}, ensure_ascii=False), file=file)
        return Path(file.name)

    def where(self, prefix):
        return "--brokers", self.broker.address, "--prefix", prefix

    def model(self, name):
        run(*LIBRARY, "init", self.folder / name)
        return self.folder / name

    def topics(self, prefix, file=None):
        run(*CONSUMER, "setup", *self.where(prefix))
        if file:
            run(*CONSUMER, "send", file, *self.where(prefix))

    @contextmanager
    def daemon(self, prefix, *arguments):
        port, log = free_port(), self.folder / "daemon.log"
        command = [*CONSUMER, *map(str, arguments), "--metrics-port", str(port), *self.where(prefix)]
        with log.open("wb") as output, subprocess.Popen(command, stderr=output) as process:
            try:
                yield Daemon(process, port, log)
            finally:
                process.terminate()

    def from_file(self):
        model = self.model("file")
        began, before = time.perf_counter(), family_cpu_seconds(psutil.Process())
        run(*LIBRARY, "learn", self.file, "--model", model)
        run(*LIBRARY, "annotate", self.file, "--model", model)
        return {
            "characters_per_second": self.characters / (time.perf_counter() - began),
            "characters_per_cpu_second": self.characters / (family_cpu_seconds(psutil.Process()) - before),
        }

    def backlog(self, prefix, *options):
        """Drain all the notes. `steady` runs from the first commit to the last; the other from launch."""
        self.topics(prefix, self.file)
        broker, launched = psutil.Process(self.broker.process.pid), time.perf_counter()
        with self.daemon(prefix, "run", *options) as daemon:
            first = daemon.until("annotations_total")
            early = daemon.metrics()["characters_total"]
            children, supervisor = daemon.children(), psutil.Process(daemon.process.pid)

            def spent():
                seconds = {name: cpu_seconds(process) for name, process in children.items()}
                rest = family_cpu_seconds(supervisor) - sum(seconds.values())
                return seconds | {"refits_and_supervisor": rest, "broker": cpu_seconds(broker)}

            before = spent()
            last = daemon.until("annotations_total", len(self.texts))
            cores = {name: (seconds - before[name]) / (last - first) for name, seconds in spent().items()}
            counted = daemon.until("contributions_total", len(self.texts)) if "--model" in options else last
            cpu = family_cpu_seconds(supervisor)
        if early == self.characters:
            sys.exit("The notes fit in one batch. Give at least a million characters.")
        steady = (self.characters - early) / (last - first)
        return {
            "characters_per_second": self.characters / (counted - launched),
            "characters_per_cpu_second": self.characters / cpu,
            "steady_characters_per_second": steady,
            "characters_per_worker_cpu_second": steady / sum(n for k, n in cores.items() if "worker" in k),
            **{f"cores_{name}": share for name, share in cores.items()},
        }

    def topic_bytes(self, prefix):
        """Return what each topic takes on the broker's disk, by the character of notes."""
        logs = {
            role: (self.broker.folder / "data").glob(f"{prefix}.{role}-*/*.log")
            for role in ("notes", "annotations", "contributions")
        }
        return {role: sum(f.stat().st_size for f in files) / self.characters for role, files in logs.items()}

    def following(self, prefix):
        """Rebuild a model from the contributions that are already in a topic."""
        with self.daemon(prefix, "learner", "--model", self.model("rebuilt")) as daemon:
            began = daemon.until("contributions_lag")
            seconds = daemon.until("contributions_total", len(self.texts)) - began
            cpu = cpu_seconds(daemon.children()["follower"])
        return {
            "characters_per_second": self.characters / seconds,
            "characters_per_cpu_second": self.characters / cpu,
        }

    def latency(self, characters_per_second, seconds):
        """Send notes at random moments, and time each until a reader of committed records has its result."""
        self.topics("latency")
        chance, due, at = random.Random(0), [], 0.0
        while at < seconds:
            due.append(
                at := at + chance.expovariate(characters_per_second * len(self.texts) / self.characters)
            )
        options = {"bootstrap_servers": self.broker.address, "metrics_enabled": False}
        reading = {"isolation_level": "read_committed", "auto_offset_reset": "earliest", "check_crcs": False}
        with (
            self.daemon("latency", "run", "--model", self.model("latency")) as daemon,
            KafkaProducer(linger_ms=10, **options) as notes,
            KafkaConsumer(
                "latency.annotations", consumer_timeout_ms=120_000, **options, **reading
            ) as results,
        ):
            daemon.until("healthy")
            notes.partitions_for("latency.notes")
            results.poll(1000)
            began = time.perf_counter()

            def send():
                for number, (moment, text) in enumerate(zip(due, cycle(self.texts))):
                    time.sleep(max(0, began + moment - time.perf_counter()))
                    notes.send(
                        "latency.notes",
                        json.dumps({"text": text}, ensure_ascii=False).encode(),
                        b"%d" % number,
                    )

            threading.Thread(target=send).start()
            # From when each was due, so that a sender that falls behind cannot flatter the figures.
            waits = [
                time.perf_counter() - began - due[int(record.key)] for record in islice(results, len(due))
            ]
        assert len(waits) == len(due)
        return {
            "notes": len(due),
            "median_seconds": np.median(waits),
            "p99_seconds": np.quantile(waits, 0.99),
            "share_within_1_second": np.mean(np.array(waits) <= 1),
        }

    def memory(self, count):
        """Print each process's resident megabytes as notes go by, each with a word never seen before."""
        chance = random.Random(0)
        texts = (
            f"{text}\n{''.join(chance.choices(KATAKANA, k=7))}を使用した。" for text in cycle(self.texts)
        )
        self.topics("memory", self.write("many", islice(texts, count)))
        with self.daemon("memory", "run", "--model", model := self.model("memory")) as daemon:
            began, early = daemon.until("annotations_total"), daemon.metrics()["characters_total"]
            for tenth in range(1, 11):
                seconds = daemon.until("annotations_total", count * tenth // 10) - began
                processes = daemon.children() | {"supervisor": psutil.Process(daemon.process.pid)}
                sizes = {name: process.memory_info().rss / 2**20 for name, process in processes.items()}
                sizes["counts_file"] = (model / "counts.sqlite").stat().st_size / 2**20
                metrics = daemon.metrics()
                pace = {"characters_per_second": (metrics["characters_total"] - early) / seconds}
                report(f"{count * tenth // 10} notes", sizes | pace | {"refits": metrics["refits_total"]})


def report(name, figures):
    shown = (
        f"{key} {value:,.0f}" if value >= 100 else f"{key} {value:.3g}" for key, value in figures.items()
    )
    print(f"{name}: {', '.join(shown)}", flush=True)
    return figures


def speed(bench, latency_seconds):
    rate, steady = "characters_per_second", "steady_characters_per_second"
    file = report("learn + annotate", bench.from_file())
    one = report("1 worker", bench.backlog("one", "--model", bench.model("one")))
    two = report("2 workers", bench.backlog("two", "--model", bench.model("two"), "--workers", 2))
    report("bytes a character", bench.topic_bytes("one"))
    follow = report("following", bench.following("one"))
    snapshots = ("--snapshots", bench.folder / "snapshots")
    bench.topics("frozen")
    learner = ("learner", "--model", bench.model("learner"), "--until-idle", "--metrics-port", 0)
    run(*CONSUMER, *learner, *snapshots, *bench.where("frozen"))
    frozen = report("1 frozen worker", bench.backlog("frozen", *snapshots))
    report("half load", bench.latency(one[steady] / 2, latency_seconds))
    ratios = {
        "one_worker_to_file": one[rate] / file[rate],
        "two_workers_to_one": two[steady] / one[steady],
        "following_to_one_worker": follow[rate] / one[steady],
        "following_to_one_frozen_worker": follow[rate] / frozen[steady],
    }
    report("ratios", ratios)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", required=True, type=Path)
    parser.add_argument("--notes", type=int, help="use a seeded sample of so many")
    parser.add_argument("--latency-seconds", type=float, default=30)
    parser.add_argument("--memory", type=int, metavar="NOTES")
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    texts = [document.text for document in read_notes([arguments.data])]
    texts = random.Random(0).sample(texts, min(len(texts), arguments.notes or len(texts)))
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder, "broker")) as broker:
        bench = Bench(Path(folder), broker, texts)
        report("input", {"notes": len(texts), "characters": bench.characters, "cores": os.cpu_count()})
        if arguments.memory:
            bench.memory(arguments.memory)
        else:
            speed(bench, arguments.latency_seconds)


if __name__ == "__main__":
    main()

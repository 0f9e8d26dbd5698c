"""Time the review page's requests, through HTTP, with 100,000 terms in the queue.

    python benchmarks/review.py --data DATA

The queue's terms are made up: seeded pairs of words from the thesaurus's own terms. Requests are timed
while the server still makes proposals in the background, at rest, and during a refit. Beside the clock
stands the server's CPU time during each request (Linux only), which other programs cannot inflate.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from spacy_thesaurus import Model
from spacy_thesaurus.analysis import analyse_many, spell
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.thesaurus.decisions import Decision
from spacy_thesaurus.thesaurus.readers import read_thesaurus

# Each round makes and undoes one decision, and these must not add up to a refit before the last phase.
ROUNDS = 12


def unknown_terms(thesaurus, count, rng):
    words = sorted({word for term in thesaurus.terms for word in spell(term.text).words if len(word) > 1})
    words = [word for word in words if word.isalpha() and not word.isascii()]
    terms = {}
    while len(terms) < count:
        tried = [rng.choice(words) + rng.choice(words) for _ in range(5000)]
        for text, analysis in zip(tried, analyse_many(tried), strict=True):
            whole = [mention.core.spelling.text for mention in analysis.mentions] == [text]
            if whole and spell(text).key not in thesaurus.by_key:
                terms[spell(text).key] = text
    return list(terms.values())[:count]


def build(folder, thesaurus, queued, decided):
    rng = random.Random(0)
    terms = unknown_terms(thesaurus, queued + decided, rng)
    mentions = terms + rng.choices(terms, [1 / rank for rank in range(1, len(terms) + 1)], k=len(terms))
    rng.shuffle(mentions)
    with open(folder / "notes.jsonl", "w", encoding="utf-8") as file:
        for start in range(0, len(mentions), 20):
            text = "".join(f"{term}を認めた。" for term in mentions[start : start + 20])
            print(json.dumps({"id": f"n{start}", "text": text}), file=file)
    with Model.create(folder / "model", thesaurus=thesaurus) as model:
        nodes = [term.node for term in thesaurus.terms]
        earlier = [Decision.accept(term, rng.choice(nodes)) for term in rng.sample(terms, decided)]
        model.curation.decide(earlier, "benchmark")
        model.learn(read_notes([folder / "notes.jsonl"]))


def acceptance(row):
    return {"term": row["text"], "verb": "accept", "node": row["node"]["id"]}


class Client:
    def __init__(self, url, pid):
        self.server_clock = ~pid << 3 | 2  # what clock_getcpuclockid(3) returns
        address = urlsplit(url)
        self.connection, self.prefix = HTTPConnection(address.netloc), address.path
        self.times = defaultdict(list)
        self.rng = random.Random(1)

    def ask(self, label, name, **request):
        started, used = time.perf_counter(), time.clock_gettime(self.server_clock)
        self.connection.request("POST", f"{self.prefix}api/{name}", json.dumps(request))
        answer = json.load(self.connection.getresponse())
        self.times[label].append(
            (time.perf_counter() - started, time.clock_gettime(self.server_clock) - used)
        )
        assert "error" not in answer, answer
        return answer

    def work(self):
        """Do a round of what a reviewer does, and return the rows of the first page."""
        rows = [row for row in self.ask("Page", "page")["rows"] if "node" in row]
        row, other = self.rng.sample(rows, 2)
        self.ask("Page", "page", after=(rows[-1]["documents"], rows[-1]["key"]))
        self.ask("Page, by branch", "page", branch=[*row["node"]["path"], row["node"]][0]["id"])
        self.ask("Page, by text", "page", text=row["text"][:2])
        self.ask("Tree search", "nodes", text=row["text"][:2])
        self.ask("Decision", "decide", choices=[acceptance(row)])
        self.ask("A row's details", "detail", term=other["text"])
        self.ask("Undo", "undo")
        time.sleep(0.2)
        return rows

    def progress(self):
        return self.ask("", "page", limit=0)["progress"]

    def report(self, title):
        print(f"\n| {title} | Requests | Clock ms: median, 95%, most | CPU ms: the same |\n|---|---|---|---|")
        for label, times in self.times.items():
            if label:
                clock, cpu = (
                    np.percentile(1000 * np.array(times), [50, 95, 100], axis=0).T.round().astype(int)
                )
                print(
                    f"| {label} | {len(times)} | {', '.join(map(str, clock))} | {', '.join(map(str, cpu))} |"
                )
        self.times.clear()


def measure(folder):
    command = [sys.executable, "-m", "spacy_thesaurus.cli", "review", "--model", folder / "model"]
    started = time.perf_counter()
    with subprocess.Popen([*command, folder / "notes.jsonl"], stdout=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stdout.readline().strip(), server.pid)
            while len(client.ask("", "page")["rows"]) < 50:
                time.sleep(0.1)
            loading = time.perf_counter() - started
            print(f"First page after {loading:.1f} s")
            for _ in range(ROUNDS):
                client.work()
            client.report("While proposing")
            while client.progress() < 1:
                time.sleep(1)
            statuses = ("open", "outside", "listed", "modified")
            totals = {status: client.ask("", "page", status=status)["total"] for status in statuses}
            used = time.clock_gettime(client.server_clock)
            print(
                f"\nAll proposed after {time.perf_counter() - started:.0f} s ({used:.0f} s of CPU): {totals}"
            )
            for _ in range(ROUNDS):
                rows = client.work()
            client.report("At rest")
            client.ask("Accepting a page together", "decide", choices=[acceptance(row) for row in rows])
            with Model(folder / "model") as model:
                assert model.refit_due()
                while model.refit_due():
                    client.work()
            reloaded = time.perf_counter() + 2 * loading  # a new queue costs no more than the first did
            while time.perf_counter() < reloaded:
                client.work()
            client.report("During a refit and the reload")
            undone = client.ask("Undo of what the fit has learned", "undo")["rows"][0]["text"]
            since = time.perf_counter()
            while client.ask("A row's details", "detail", term=undone).get("waiting"):
                client.ask("Page", "page")
                time.sleep(0.1)
            client.report("After an undo")
            print(f"\nIts candidates were back after {time.perf_counter() - since:.1f} s")
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="The folder that holds thesauri/.")
    parser.add_argument("--thesaurus", default="icd10")
    parser.add_argument("--terms", type=int, default=100_000)
    parser.add_argument("--decided", type=int, default=5_000, help="Decisions made before the run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        thesaurus = read_thesaurus(options.data / "thesauri" / options.thesaurus)
        build(Path(scratch), thesaurus, options.terms, options.decided)
        measure(Path(scratch))


if __name__ == "__main__":
    main()

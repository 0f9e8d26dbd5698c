"""The daemon, with a trap at each step of a batch. Its child processes import this file too.

A test arms a step by writing a signal's number to a file of that name in $TRAPS. The first process
to reach the step takes the file and sends itself the signal.
"""

import os
import threading
import time
from pathlib import Path

from kafka import KafkaProducer
from kafka.producer.sender import Sender
from kafka.producer.transaction_manager import TransactionManager
from spacy_thesaurus.consumers import cli, worker

from spacy_thesaurus.counts import CountStore


def trap(step):
    armed = Path(os.environ["TRAPS"], step)
    try:
        sprung = armed.rename(armed.with_suffix(f".{os.getpid()}"))
    except FileNotFoundError:
        return
    os.kill(os.getpid(), int(sprung.read_text()))


def surround(owner, name, *, before="none", after="none"):
    original = getattr(owner, name)

    def trapped(*arguments, **options):
        trap(before)
        result = original(*arguments, **options)
        trap(after)
        return result

    setattr(owner, name, trapped)


def send(self, topic, *arguments, original=KafkaProducer.send):
    if topic.endswith(".contributions") and Path(os.environ["TRAPS"], "half-written").exists():
        self.flush()
        trap("half-written")
    return original(self, topic, *arguments)


def begin_commit(self, original=TransactionManager.begin_commit):
    trap("offsets-sent")
    result = original(self)
    if Path(os.environ["TRAPS"], "committing").exists():
        [sender] = [thread for thread in threading.enumerate() if isinstance(thread, Sender)]
        sender.wakeup()
        time.sleep(0.002)  # lets the request leave, so that its fate is unknown
        trap("committing")
    return result


def apply(self, changes, original=CountStore.apply):
    if not changes:
        return original(self, changes)
    trap("before-counts")
    changed = original(self, changes)
    trap("counts-without-offsets")
    return changed


KafkaProducer.send = send
TransactionManager.begin_commit = begin_commit
CountStore.apply = apply
surround(worker, "outcomes", before="polled", after="analysed")
surround(KafkaProducer, "begin_transaction", after="begun")
surround(TransactionManager, "send_offsets_to_transaction", before="written")
surround(worker.TransactionalWriter, "commit", after="committed")

if __name__ == "__main__":
    cli.main()

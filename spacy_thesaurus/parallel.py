"""Batches of documents, worked on in order by one process or several."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from .document import Document

Batch = TypeVar("Batch")
Result = TypeVar("Result")
# Keeps a batch of empty or tiny notes from growing without bound.
_OVERHEAD_CHARACTERS = 20


def batches(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """Yield the documents in lists of about this many characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + _OVERHEAD_CHARACTERS
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def chunks(items: Iterable[Batch], size: int) -> Iterator[list[Batch]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def ordered_map(work: Callable[[Batch], Result], inputs: Iterable[Batch], jobs: int) -> Iterator[Result]:
    """Yield `work` of each input in order, reading only a few inputs ahead."""
    if jobs == 1:
        yield from map(work, inputs)
        return
    with ProcessPoolExecutor(jobs) as pool:
        pending: deque[Future[Result]] = deque()
        for batch in inputs:
            pending.append(pool.submit(work, batch))
            if len(pending) > 8 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

"""The parts of speed.py that run inside a Python process. Each imports only what it times."""

import json
import sys
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path


def texts(folder: str) -> list[str]:
    from spacy_thesaurus.files.notes import read_notes

    return [note.text for note in read_notes([folder])]


def timed(work: Iterable[object]) -> float:
    start = time.perf_counter()
    deque(work, maxlen=0)
    return time.perf_counter() - start


def ginza(folder: str, stride: str) -> dict[str, float]:
    import spacy

    sample, nlp = texts(folder)[:: int(stride)], spacy.load("ja_ginza")
    start = time.perf_counter()
    docs = list(nlp.pipe(sample))
    pipeline = time.perf_counter() - start
    placer = nlp.add_pipe("thesaurus_placer")
    placer(nlp.make_doc(""))  # loads the model, as spacy.load did for the rest
    return {"characters": sum(map(len, sample)), "pipeline": pipeline, "component": timed(placer.pipe(docs))}


def sudachi(folder: str) -> dict[str, float]:
    from sudachipy import Dictionary

    return {"seconds": timed(map(Dictionary().create().tokenize, texts(folder)))}


def blank(folder: str) -> dict[str, float]:
    import spacy

    nlp = spacy.blank("ja")
    nlp.add_pipe("thesaurus_placer")
    return {"seconds": timed(nlp.pipe(texts(folder)))}


def unknown_terms(folder: str, model: str, file: str) -> dict[str, float]:
    """Write 20,000 of the notes' terms that the model's thesaurus lacks."""
    from spacy_thesaurus import Model
    from spacy_thesaurus.analysis import analyse

    listed = Model(model).curation.source_thesaurus().by_key
    spellings = (mention.core.spelling for text in texts(folder)[::2] for mention in analyse(text).mentions)
    terms = list(dict.fromkeys(text for text, key, _ in spellings if key not in listed))[:20_000]
    Path(file).write_text("\n".join(terms), "utf-8")
    return {}


def nearest(thesaurus: str, file: str) -> dict[str, float]:
    """The peer of `place`: the five nearest terms by TF-IDF over character 3-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import NearestNeighbors

    listed = [
        line.split("\t")[0] for line in Path(thesaurus, "terms.tsv").read_text("utf-8").splitlines()[1:]
    ]
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    index = NearestNeighbors(n_neighbors=5, metric="cosine").fit(grams.fit_transform(listed))
    return {"terms": len(index.kneighbors(grams.transform(Path(file).read_text("utf-8").splitlines()))[1])}


def entry_point() -> dict[str, float]:
    from importlib import import_module

    import_module("spacy")
    return {"seconds": timed(map(import_module, ["spacy_thesaurus.component"]))}


def one_more(folder: str, path: str) -> dict[str, float]:
    from spacy_thesaurus import Annotator, Document, Model

    model, times = Model(path), []
    annotator = Annotator(model)
    annotator.catch_up()
    for index, text in enumerate(texts(folder)[::70]):
        start = time.perf_counter()
        model.learn([Document(text, f"one-more-{index}")])
        annotator.annotate(text)
        times.append((time.perf_counter() - start) * 1000)
    times.sort()
    return {"median": times[len(times) // 2], "p95": times[len(times) * 95 // 100]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))

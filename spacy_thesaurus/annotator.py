"""Text to annotation: the one path that every interface calls."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .abbreviations.expander import Expander
from .analysis import Analysis, analyse_many, normalise, spell
from .counts.store import Totals
from .document import Document
from .errors import InputError, LimitError
from .model import Model, model_version
from .parallel import batches
from .placement.cache import PlacementCache
from .placement.placer import METHODS, Placer
from .readings import ListedPhrases, Reading, read_terms, spelled_out

Entry = dict[str, Any]
BATCH_CHARACTERS = 50_000
MAX_TERM_INPUT = 10_000


class Annotator:
    """Annotates with a model as it stands at each call. It never writes to the model.

    Threads may share one. Results share their `candidates` lists with its cache: copy before you edit.
    With `follow=False` it keeps its thesaurus, lists and fit until `catch_up`; counts are always live.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        top: int = 5,
        outside: bool = False,
        method: str = "posterior",
        follow: bool = True,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
        if top < 1:
            raise InputError(f"top is {top}, and must be 1 or more.")
        self.model = model or Model()
        self.top, self.outside, self.method, self.follow = top, outside, method, follow
        self._fit_stamp: tuple[int, int] | None = None
        self._curated_versions: dict[str, str] = {}
        self._totals: Totals | None = None

    def catch_up(self) -> None:
        """Load the model's fit, thesaurus and lists, where they have changed."""
        model = self.model
        with model.counts.reading(), model.curation.reading():
            stamp, versions = model.fit_stamp(), model.curation.versions()
            if (stamp, versions) == (self._fit_stamp, self._curated_versions):
                return
            if stamp != self._fit_stamp:
                self._fit = model.load_fit()
            if versions != self._curated_versions:
                self._curated = model.curation.curated()
                self._phrases = ListedPhrases(self._curated.thesaurus)
            self._placer = Placer(self._fit.parts["placement"], self._curated.thesaurus, model.counts)
            self._placements = PlacementCache(self._placer, model.counts, top=self.top, method=self.method)
            self._expander = Expander(
                self._fit.parts["abbreviations"], self._curated, model.counts, top=self.top
            )
            self._fit_stamp, self._curated_versions, self._totals = stamp, versions, None

    @contextmanager
    def _current(self) -> Iterator[str]:
        """Hold one state of the model, and yield its version. The store lets in one thread at a time."""
        with self.model.counts.reading():
            if self.follow or self._fit_stamp is None:
                self.catch_up()
            if (totals := self.model.counts.totals()) != self._totals:
                self._placements.counts_changed()
                self._expander.counts_changed()
                self._totals = totals
                self._version = model_version(self._curated_versions, self._fit.header["id"], totals.digest)
            yield self._version

    def annotate(self, text: str, id: str | None = None) -> Entry:
        """Return one note's terms and abbreviations, with offsets into `text`."""
        return self.annotate_batch([Document(text, id)])[0]

    def annotate_many(self, documents: Iterable[Document]) -> Iterator[Entry]:
        """Yield one result a document, in order. It is much faster than one call a note."""
        for batch in batches(documents, BATCH_CHARACTERS):
            yield from self.annotate_batch(batch)

    def annotate_batch(self, documents: Sequence[Document], analyses: Sequence[Analysis] = ()) -> list[Entry]:
        """Return one result a document. Pass `analyses` where they are needed for learning too."""
        analyses = analyses or analyse_many([document.text for document in documents], self.model.pairs)
        with self._current() as version:
            abbreviations = self._expander.find(analyses)
            readings = [
                read_terms(*note, self._curated, self._phrases)
                for note in zip(analyses, abbreviations, strict=True)
            ]
            placements = self._placements.get({reading.text for note in readings for reading in note})
        results = []
        for document, analysis, terms, shorts in zip(
            documents, analyses, readings, abbreviations, strict=True
        ):
            result = {
                "id": document.text_hash if document.id is None else document.id,
                "model": version,
                "terms": [
                    term.entry(_located(document, analysis, term.start, term.end), placement)
                    for term in terms
                    if (placement := placements[term.text])["status"] != "outside" or self.outside
                ],
                "abbreviations": [
                    _located(document, analysis, start, end) | entry for start, end, entry in shorts
                ],
            }
            results.append(_with_fields(result, document))
        return results

    def place(self, terms: Sequence[str], *, explain: bool = False) -> list[Entry]:
        """Return a `terms` entry for each term, taken whole. `explain` adds the evidence."""
        texts = [_as_term(term) for term in terms]
        with self._current():
            listed = self._curated.thesaurus.by_key
            # The paper's rule knows nothing of expansions.
            unknown = [text for text in texts if spell(text).key not in listed and self.method == "posterior"]
            inside = dict(zip(unknown, self._expander.find_in_terms(unknown), strict=True))
            readings = [Reading(0, len(text), *spelled_out(text, 0, inside.get(text, ()))) for text in texts]
            wanted = list({reading.text for reading in readings})
            if explain:
                explained = self._placer.place(wanted, top=self.top, method=self.method, explain=True)
                placements = dict(zip(wanted, explained, strict=True))
            else:
                placements = self._placements.get(wanted)
        return [
            reading.entry({"text": term}, placements[reading.text])
            for term, reading in zip(terms, readings, strict=True)
        ]

    def expand_whole(self, terms: Sequence[str]) -> list[Entry | None]:
        """Return an `abbreviations` entry for each term that is one as a whole, and None for the others."""
        texts = [_as_term(term) for term in terms]
        with self._current():
            found = self._expander.find_in_terms(texts)
        return [
            next(({"text": term} | entry for start, end, entry in shorts if end - start == len(text)), None)
            for term, text, shorts in zip(terms, texts, found, strict=True)
        ]

    def expand(self, short: str, context: str = "") -> Entry:
        """Return an `abbreviations` entry for a short form, chosen by its sentence if one is given."""
        with self._current():
            return {"text": short} | self._expander.expand(_as_term(short), normalise(context))


def _as_term(text: str) -> str:
    if len(text) > MAX_TERM_INPUT:
        raise LimitError(
            f"A term has {len(text):,} characters, and the limit is {MAX_TERM_INPUT:,}. Is it a note?"
        )
    return normalise(text).strip()


def _located(document: Document, analysis: Analysis, start: int, end: int) -> Entry:
    start, end = analysis.original(start, end)
    return {"start": start, "end": end, "text": document.text[start:end]}


def _with_fields(result: Entry, document: Document) -> Entry:
    """Pass the note's other columns through. One that shares a name with ours gains `note_`."""
    for name, value in document.fields.items():
        while name in result:
            name = f"note_{name}"
        result[name] = value
    return result

"""The spaCy factory. spaCy imports this for every pipeline, so the annotator loads on first use."""

import io
import json
import shutil
import tempfile
import threading
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc

from .document import Document
from .errors import ModelError
from .extensions import DEFAULT_KEY, register_extensions, set_result
from .parallel import chunks

if TYPE_CHECKING:
    from .annotator import Annotator

_FORMAT = 1
_SETTINGS, _MODEL = "placer.json", "model"
_OPENING = threading.Lock()

register_extensions(DEFAULT_KEY)


@Language.factory(
    "thesaurus_placer",
    default_config={"model": None, "key": None, "top": 5, "outside": False, "method": "posterior"},
    assigns=["doc.spans", "doc._.thesaurus", "token._.thesaurus_nodes", "token._.expansions"],
)
def make_thesaurus_placer(
    nlp: Language, name: str, model: str | None, key: str | None, top: int, outside: bool, method: str
) -> "ThesaurusPlacer":
    """Results go under `key`: by default `thesaurus` for the first placer, and a later one's name."""
    taken = any(isinstance(pipe, ThesaurusPlacer) and pipe.key == DEFAULT_KEY for _, pipe in nlp.components)
    return ThesaurusPlacer(
        model, key=key or (name if taken else DEFAULT_KEY), top=top, outside=outside, method=method
    )


class ThesaurusPlacer:
    def __init__(self, model: str | None, *, key: str, **options: Any) -> None:
        self.key = key
        self._options = options
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        # A saved pipeline names a folder that may be gone; from_disk replaces it before the first use.
        self._use(None if model is None else Path(model))
        register_extensions(key)

    def _use(self, folder: Path | None) -> None:
        self._folder = None if folder is None else folder.absolute()
        self._annotator: Annotator | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_annotator": None, "_scratch": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        register_extensions(self.key)

    @property
    def annotator(self) -> "Annotator":
        """Holds the model. The component has no `model` itself: spaCy reads that name as a Thinc network."""
        with _OPENING:
            if self._annotator is None:
                from .annotator import Annotator
                from .model import Model

                self._annotator = Annotator(Model(self._folder), **self._options)
            return self._annotator

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in chunks(docs, batch_size):
            results = self.annotator.annotate_many([Document(doc.text) for doc in batch])
            for doc, result in zip(batch, results, strict=True):
                set_result(doc, self.key, result)
                yield doc

    def learn(self, notes: Iterable[str | Doc | Document], *, amend: bool = False) -> int:
        """Add notes to the model's counts, and return how many were new or changed.

        The starter is read-only, so without a model folder this learns into a private copy, which lasts
        as long as the pipeline, like any trained component's weights. Keep it with `nlp.to_disk`.
        """
        if self._folder is None:
            folder = self._scratch_folder()
            self.annotator.model.copy_to(folder)
            self._use(folder)
        given = [notes] if isinstance(notes, str | Doc | Document) else notes
        documents = (
            note if isinstance(note, Document) else Document(note.text if isinstance(note, Doc) else note)
            for note in given
        )
        return self.annotator.model.learn(
            documents if isinstance(given, Iterator) else list(documents), amend=amend
        )

    def _scratch_folder(self) -> Path:
        self._scratch = tempfile.TemporaryDirectory(prefix="spacy-thesaurus-")
        return Path(self._scratch.name) / _MODEL

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save a copy of the model, unless it is the starter, which comes with the package."""
        folder = Path(path).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / _MODEL
        if self._folder is None or self._folder.resolve() != target.resolve():
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                if self._folder is not None:
                    self.annotator.model.copy_to(Path(drafts, "new"), following=False)
                if target.exists():
                    target.rename(Path(drafts, "old"))
                if self._folder is not None:
                    Path(drafts, "new").rename(target)
        settings = {"format": _FORMAT, "key": self.key, "starter": self._folder is None}
        (folder / _SETTINGS).write_text(json.dumps(settings))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        settings = json.loads(Path(path, _SETTINGS).read_text())
        if settings["format"] > _FORMAT:
            raise ModelError(f"{path} is in a newer format. Upgrade spacy-thesaurus.")
        self.key = settings["key"]
        register_extensions(self.key)
        self._use(None if settings["starter"] else Path(path, _MODEL))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(Path(folder, "placer"))
            return Path(shutil.make_archive(f"{folder}/packed", "zip", Path(folder, "placer"))).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        folder = self._scratch_folder().parent
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.extractall(folder)
        return self.from_disk(folder)

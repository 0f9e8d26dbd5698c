"""A model folder: the counts, the curated thesaurus, and the fit derived from both."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from .analysis import Pairs, analyser_version, spelling_version
from .counts import Contribution, CountStore
from .counts.learning import Progress, commits, learn
from .counts.store import BASE
from .document import Document, ledger_keys, pseudonym
from .errors import InputError, ModelError
from .fit import Fit
from .thesaurus import Thesaurus, ThesaurusStore

STARTER = Path(__file__).parent / "starter"
COUNTS, THESAURUS, FIT = "counts.sqlite", "thesaurus.sqlite", "fit.npz"

# A refit is due when a small ledger has doubled or a large one has changed by a tenth. The steps grow
# with the ledger, so all refits together cost a fixed share of learning.
_REFIT_FACTS = 100_000
_REFIT_SHARE = 0.1


class Model:
    def __init__(self, path: str | os.PathLike[str] | None = None, *, frozen: bool = False) -> None:
        """Open a model folder, or the bundled starter. `frozen` promises that nobody writes it."""
        self.path = STARTER if path is None else Path(path)
        if not (self.path / COUNTS).is_file():
            raise ModelError(
                f"{self.path} is not a model: it has no {COUNTS}. Make one with `spacy-thesaurus init`."
            )
        self.frozen = frozen or self.path.samefile(STARTER) or not os.access(self.path, os.W_OK)
        self.counts = CountStore(self.path / COUNTS, frozen=self.frozen)
        self.curation = ThesaurusStore(self.path / THESAURUS, frozen=self.frozen)
        self.pairs: Pairs = self.counts.get("pairs")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        *,
        thesaurus: Thesaurus | None = None,
        empty: bool = False,
        pairs: Pairs = "particles",
    ) -> Self:
        """Make a model from the starter. `empty` leaves out its counts and its abbreviation list."""
        with _new_folder(Path(path)) as draft:
            # The starter's pairs come from particles, and a model never mixes the two kinds.
            with_base = not empty and pairs == "particles"
            if with_base:
                cls()._copy_files(draft)
            else:
                _create_files(draft, pairs)
            model = cls(draft)
            if thesaurus is not None or not with_base:
                model.curation.put_thesaurus(thesaurus or cls().curation.source_thesaurus())
            if not empty and not with_base:
                model.curation.put_list("starter", cls().curation.source_lists()["starter"])
            model.refit(force=not with_base)
            model.close()
        return cls(path)

    def learn(
        self,
        documents: Iterable[Document],
        *,
        amend: bool = False,
        jobs: int = 1,
        progress: Progress = lambda done, total: None,
    ) -> int:
        """Add documents, and return how many were new or changed. `amend` lets an id take a new text."""
        self._require_own_ledger()
        changed = learn(self.counts, documents, self.pairs, amend=amend, jobs=jobs, progress=progress)
        self.refit()
        return changed

    def forget(
        self, ids: Sequence[str] = (), *, patients: Sequence[str] = (), missing_ok: bool = False
    ) -> int:
        """Remove documents from every file of the model, and return how many there were."""
        self._require_own_ledger()
        with self.counts.writing():
            found = {f"id {id!r}": list(self.counts.recorded(ledger_keys(id))) for id in ids}
            for patient in patients:
                found[f"patient {patient!r}"] = self.counts.keys_of_patient(pseudonym("patient", patient))
            missing = [name for name, keys in found.items() if not keys]
            if missing and not missing_ok:
                raise InputError(
                    f"{self.path} has no note of {missing[0]} ({len(missing)} missing in all), so "
                    "nothing was forgotten. Check its spelling and prefix, or use --missing-ok."
                )
            forgotten = self.counts.apply({key: None for keys in found.values() for key in keys})
        self.refit(force=True)
        self.counts.scrub()
        self.curation.scrub()
        return forgotten

    def merge(self, others: Sequence["Model"], *, amend: bool = False) -> int:
        """Add other models' documents, all or none, and return how many were new or changed."""
        self._require_own_ledger()
        changed = 0
        with self.counts.writing():
            for other in others:
                if other.pairs != self.pairs:
                    raise InputError(
                        f"{other.path} takes its pairs from {other.pairs} and {self.path} from {self.pairs}. "
                        "The two kinds do not mix: learn its notes again instead."
                    )
                for changes in commits(other.counts.ledger()):
                    if not amend and self.counts.clashes(changes):
                        raise InputError(
                            f"{other.path} has notes whose ids stand for other texts in {self.path}. Use "
                            "--amend to take its texts, or learn them again with --id-prefix to keep both."
                        )
                    changed += self.counts.apply(changes)
                if not self.counts.recorded([BASE]):
                    self.counts.apply(other.counts.recorded([BASE]))
        self.refit()
        return changed

    def _require_own_ledger(self) -> None:
        self.require_writable()
        if self.counts.get("stream") is not None:
            raise ModelError(
                f"{self.path} follows a Kafka topic, so its counts change only through that. "
                "Send the notes, amendments or deletions to the notes topic."
            )

    def require_writable(self) -> None:
        if self.frozen:
            raise ModelError(
                f"{self.path} is read-only. Make a model of your own with `spacy-thesaurus init DIR`."
            )

    def load_fit(self, *, header_only: bool = False) -> Fit:
        return Fit.load(self.path / FIT, header_only=header_only)

    def fit_stamp(self) -> tuple[int, int]:
        """Return what changes whenever the fit is replaced. It costs one system call."""
        try:
            status = (self.path / FIT).stat()
        except FileNotFoundError:
            return 0, 0
        return status.st_ino, status.st_mtime_ns

    def _fit_basis(self) -> dict[str, Any]:
        totals = self.counts.totals()
        return {
            "thesaurus": self.curation.fit_version(),
            "spelling": spelling_version(),
            "facts": totals.facts,
            "churn": totals.churn,
        }

    def refit_due(self) -> bool:
        fitted, now = self.load_fit(header_only=True).header, self._fit_basis()
        step = min(fitted["facts"], max(_REFIT_FACTS, _REFIT_SHARE * fitted["facts"]))
        changed = now["churn"] - fitted["churn"]
        return changed >= max(step, 1) or any(fitted[part] != now[part] for part in ("thesaurus", "spelling"))

    def refit(self, *, force: bool = False, afresh: bool = False) -> bool:
        """Fit again if that is due, and return whether it was. `afresh` reuses nothing of the last fit."""
        self.require_writable()
        force = force or afresh
        if not force and not self.refit_due():
            return False
        from .abbreviations.fitting import fit_expansion
        from .placement.fitting import fit_placement

        with FileLock(self.path / "fit.lock", mode=0o600), self.counts.reading():
            if not force and not self.refit_due():  # another process has just done it
                return False
            previous = self.load_fit().parts if (self.path / FIT).exists() and not afresh else {}
            with self.curation.reading():
                basis, thesaurus = self._fit_basis(), self.curation.curated().thesaurus
            # `forget` forces a refit, which then leaves nothing of its notes in the validator.
            expansion = None if force else previous.get("abbreviations")
            parts = {
                "placement": fit_placement(thesaurus, self.counts, previous.get("placement")),
                "abbreviations": fit_expansion(thesaurus, self.counts, expansion),
            }
            Fit.of(parts, **basis).save(self.path / FIT)
        return True

    def copy_to(self, path: str | os.PathLike[str], *, following: bool = True) -> None:
        """Write a consistent copy to a new folder, which appears whole or not at all.

        With `following=False`, the copy of a model that follows Kafka is an ordinary model.
        """
        with _new_folder(Path(path)) as draft:
            self._copy_files(draft)
            if not following:
                with Model(draft) as copy:
                    copy.counts.set("stream", None)

    def _copy_files(self, folder: Path) -> None:
        self.counts.copy_to(folder / COUNTS)
        self.curation.copy_to(folder / THESAURUS)
        (folder / FIT).touch(mode=0o600)
        shutil.copyfile(self.path / FIT, folder / FIT)

    def distil(self, path: str | os.PathLike[str], *, min_documents: int) -> None:
        """Write a model without a ledger, whose base is what this one saw in enough documents."""
        documents: Counter[str] = Counter()
        occurrences: Counter[str] = Counter()
        for _, contribution in self.counts.ledger():
            facts = contribution.facts()
            occurrences.update(facts)
            documents.update(set(facts))
        kept = [fact for fact in occurrences.elements() if documents[fact] >= min_documents]
        kept += [fact for base in self.counts.recorded([BASE]).values() for fact in base.facts()]
        with _new_folder(Path(path)) as draft:
            _create_files(draft, self.pairs)
            model = Model(draft)
            model.curation.put_thesaurus(self.curation.source_thesaurus())
            for name, senses in self.curation.source_lists().items():
                model.curation.put_list(name, senses)
            model.counts.apply({BASE: Contribution.of(kept, analyser=analyser_version(self.pairs))})
            model.refit(force=True)
            model.load_fit().save(draft / FIT, compress=True)
            model.counts.scrub()
            model.curation.scrub()
            model.close()

    def check(self) -> None:
        """Read every file whole, and raise a ModelError that names one that is damaged."""
        self.counts.check()
        self.curation.check()
        self.load_fit()

    def info(self) -> dict[str, Any]:
        curated, fit_id = self.curation.curated(), self.load_fit(header_only=True).header["id"]
        with self.counts.reading():
            totals, analysers = self.counts.totals(), self.counts.analysers()
            return {
                "path": str(self.path),
                "model": model_version(self.curation.versions(), fit_id, totals.digest),
                "documents": totals.documents,
                "digest": totals.digest,
                "base_counts": bool(self.counts.recorded([BASE])),
                "counted_terms": self.counts.size("t"),
                "nodes": len(curated.thesaurus.nodes),
                "terms": len({term.text for term in curated.thesaurus.terms}),
                "abbreviations": {
                    name: len({row.short for row in rows}) for name, rows in curated.lists.items()
                },
                "decisions": len(self.curation.decisions()),
                "pairs": self.pairs,
                "analyser": analyser_version(self.pairs),
                "documents_of_other_analysers": totals.documents
                - analysers.get(analyser_version(self.pairs), 0),
                "follows_kafka": self.counts.get("stream") is not None,
                "formats": {"counts": CountStore.FORMAT, "thesaurus": ThesaurusStore.FORMAT},
                "bytes": sum((self.path / name).stat().st_size for name in (COUNTS, THESAURUS, FIT)),
            }

    def close(self) -> None:
        self.counts.close()
        self.curation.close()


def model_version(curated: dict[str, str], fit_id: str, digest: str) -> str:
    """Return the name of one state of the thesaurus, decisions, lists and fit, and then of the counts."""
    rest = blake2b(repr((sorted(curated.items()), fit_id)).encode(), digest_size=6)
    return f"{rest.hexdigest()}-{digest[:12]}"


def _create_files(folder: Path, pairs: Pairs) -> None:
    counts = CountStore.create(folder / COUNTS)
    counts.set("pairs", pairs)
    counts.close()
    ThesaurusStore.create(folder / THESAURUS).close()


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    """Yield a private draft folder, which becomes `path` if the block ends well."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ModelError(
            f"{path} already exists and is not an empty folder. Choose another name, or remove it."
        )
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder may be a mount point or the working directory, so it is filled and not replaced.
    draft = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path if path.exists() else path.parent))
    try:
        yield draft
        if draft.parent != path:
            draft.rename(path)
        else:
            for file in sorted(draft.iterdir(), key=lambda file: file.name == COUNTS):
                file.rename(path / file.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

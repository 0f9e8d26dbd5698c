"""A folder of numbered, unchanging copies of a model, which the learner writes and frozen workers read."""

import shutil
import time
from itertools import pairwise
from pathlib import Path
from typing import Self

from spacy_thesaurus.errors import SetupError
from spacy_thesaurus.model import COUNTS, FIT, THESAURUS, Model

from .settings import Settings

_PATTERN = "snapshot-" + "[0-9]" * 9


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, settings: Settings) -> Self:
        assert settings.snapshots is not None
        return cls(settings.snapshots)

    def _all(self) -> list[Path]:
        return sorted(self.folder.glob(_PATTERN))

    def newest(self) -> Path | None:
        """Return the newest that is whole. One that rsync is still copying lacks a file."""
        whole = (
            p for p in reversed(self._all()) if all((p / name).is_file() for name in (COUNTS, THESAURUS, FIT))
        )
        return next(whole, None)

    def require_newest(self) -> Path:
        if (newest := self.newest()) is None:
            raise SetupError(
                f"{self.folder} has no snapshot. Publish one with "
                f"`spacy-thesaurus-consumer learner --model DIR --snapshots {self.folder}`."
            )
        return newest

    def publish(self, model: Model) -> Path:
        """Add a copy of the model. One process at a time may do so."""
        for draft in self.folder.glob(f".{_PATTERN}.*"):  # left by a learner that was killed
            shutil.rmtree(draft)
        number = max((int(path.name.removeprefix("snapshot-")) for path in self._all()), default=0) + 1
        path = self.folder / f"snapshot-{number:09}"
        model.copy_to(path)
        return path

    def prune(self, grace_seconds: float) -> None:
        """Remove the snapshots that have had a successor for so long: they hold deleted notes' terms."""
        paths = self._all()
        for path, successor in pairwise(paths):
            if time.time() - successor.stat().st_mtime >= grace_seconds:
                shutil.rmtree(path)

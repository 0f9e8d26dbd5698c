"""Runs a command so that a fault is one message, and never shows note text."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from ..errors import ThesaurusError


def describe_crash(error: BaseException) -> str:
    """Return an unexpected error's type and place. Its own message may quote a note, so it is left out."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"unexpected {type(error).__name__} at {places}. Please report this line as a bug."


def run(command: Callable[[], object], *, young_objects: int = 200_000) -> None:
    """`young_objects` is how many objects may pile up before the collector looks for cycles among them."""
    # Parallel work is by processes, and threads that spin in BLAS only slow them down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The caches hold very many objects without cycles, which the default pace would scan over and over.
    gc.set_threshold(young_objects, 30, 100)
    try:
        command()
    except ThesaurusError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'input or output failed'}: {error.strerror}.")
    except Exception as error:
        if os.environ.get("SPACY_THESAURUS_TRACEBACK"):
            raise
        sys.exit(f"Error: {describe_crash(error)}")
    finally:
        gc.freeze()  # on its way out Python would scan them several times more, for seconds

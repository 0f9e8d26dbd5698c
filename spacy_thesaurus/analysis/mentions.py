"""What the analyser finds in a text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .spelling import Spelling

Assertion = Literal["present", "absent", "suspected"]


class Cut(NamedTuple):
    """One way to cut a term out of a noun run."""

    #: Characters from the start of the run.
    offset: int
    spelling: Spelling
    #: What this cut leaves out: the side, time, doubt or dosage form.
    modifiers: tuple[str, ...]


@dataclass(slots=True)
class Mention:
    """A noun run. Annotation takes the first of its cuts that the thesaurus lists, else the core."""

    #: Where the run starts in the normalised text.
    start: int
    #: Candidates, longest first.
    cuts: tuple[Cut, ...]
    core: Cut
    #: The cuts that enter the counts. What looks like a name has none, and is a term only where listed.
    counted: tuple[Cut, ...]
    contexts: list[str]
    assertion: Assertion = "present"

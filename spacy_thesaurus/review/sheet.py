"""The queue as a spreadsheet that goes out with proposals and comes back with decisions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..analysis import normalise, spell
from ..annotator import Entry
from ..errors import InputError
from ..files.columns import header_key
from ..files.options import FileOptions
from ..files.tables import read_records, write_table
from ..model import Model
from ..thesaurus import Thesaurus
from ..thesaurus.decisions import Decision
from ..thesaurus.store import DecisionError
from .choices import Choice, Verb
from .proposals import NEEDING_REVIEW, Finding
from .queue import Queue, Row
from .sightings import patient_counts

_HEADER = (
    *("term", "decision", "node", "text", "reviewer"),
    *("proposal", "path", "probability", "status", "documents", "patients", "alternatives", "nearest"),
)
_READ = {
    "term": ("用語",),
    "decision": ("判定",),
    "node": ("ノード",),
    "text": ("表記",),
    "reviewer": ("判定者",),
    "proposal": ("提案",),
    "path": ("パス",),
    "status": ("状態",),
}
_WORDS: dict[Verb, tuple[str, ...]] = {
    "accept": ("accept", "採用", "ok", "yes", "○", "〇"),
    "synonym": ("synonym", "同義語"),
    "new_node": ("new node", "新規ノード", "新規"),
    "boundary": ("boundary", "範囲修正", "範囲"),
    "expand": ("expand", "展開"),
    "not_abbreviation": ("not abbreviation", "略語ではない"),
    "reject": ("reject", "却下", "no", "×"),
}
_VERBS = {header_key(word): verb for verb, words in _WORDS.items() for word in words}
_TAKES = {"node": ("accept", "new_node", "boundary"), "text": ("synonym", "new_node", "boundary", "expand")}
_STEP = " > "
_BATCH = 500


class Written(NamedTuple):
    rows: int
    #: Terms left out because too few patients' notes hold them.
    withheld: int


def write_queue(model: Model, path: Path, *, min_patients: int, everything: bool = False) -> Written:
    """Write the open terms. `everything` adds those that the page also hides by default."""
    queue, patients = Queue(model), patient_counts(model.counts)
    open_rows = [row for row in queue.rows if row.open]
    shared = [row for row in open_rows if patients[row.key] >= min_patients]
    written = 0

    def cells() -> Iterator[Sequence[object]]:
        nonlocal written
        for start in range(0, len(shared), _BATCH):
            rows = shared[start : start + _BATCH]
            findings = queue.explain([row.text for row in rows])
            for row, finding in zip(rows, findings, strict=True):
                if everything or row.lapsed or finding.proposal().status in NEEDING_REVIEW:
                    written += 1
                    if finding.expansion is not None and min_patients > 1:
                        expansion = _shareable(finding.expansion, queue, patients, min_patients)
                        finding = finding._replace(expansion=expansion)
                    yield _cells(queue, row, finding, patients[row.key])

    write_table(path, _HEADER, cells())
    return Written(written, len(open_rows) - len(shared))


def _shareable(expansion: Entry, queue: Queue, patients: Counter[str], min_patients: int) -> Entry:
    """Return it without the long forms that may come from a few patients' notes."""
    return {
        "candidates": [
            candidate
            for candidate in expansion["candidates"]
            if candidate["source"] == "list"
            or queue.growth.entries(key := spell(candidate["text"]).key)
            or patients[key] >= min_patients
        ]
    }


def _cells(queue: Queue, row: Row, finding: Finding, patients: int) -> list[object]:
    placement, expansion, proposal = finding.placement, finding.expansion, finding.proposal()
    path = ""
    if expansion is not None:
        others = [f"{each['text']} ({each['probability']:.2f})" for each in expansion["candidates"][1:]]
    else:
        others = [f"{c['node']} {c['label']} ({c['probability']:.2f})" for c in placement["candidates"][1:]]
        node = queue.outline.view(proposal.best)
        path = _STEP.join(step["label"] for step in (*node["path"], node))
    nearest = [near["text"] for near in placement.get("explanation", {}).get("neighbours", [])]
    return [
        *(row.text, "", "", "", "", proposal.best, path, proposal.probability, proposal.status),
        *(row.documents, patients, "; ".join(others), "; ".join(nearest)),
    ]


def read_decisions(
    model: Model,
    path: str,
    reviewer: str,
    *,
    replace: bool = False,
    new_terms: bool = False,
    options: FileOptions | None = None,
) -> list[Decision]:
    """Store a spreadsheet's decisions, all or none, and return those that were new."""
    model.require_writable()
    decisions: list[Decision] = []
    origins: dict[str, str] = {}
    growth = model.curation.growth()
    as_exported = _proposal_mender(growth.source)
    for origin, cells in read_records(path, _READ, required=("term", "decision"), options=options):
        cells["proposal"] = as_exported(cells["proposal"], cells["path"])
        try:
            if (choice := _choice(cells)) is None:
                continue
            made = choice.decisions()
            # Excel turns 1-2 into a date and, in CP932, a rare kanji into ?, so a strange term is suspect.
            key = spell(normalise(choice.term).strip()).key
            decided = made[-1].subject in growth.standing or made[-1].subject in growth.lapsed
            if not (new_terms or decided or model.counts.lookup("t", [key])[0]):
                raise InputError("No learned note holds this term. Check its spelling, or use --new-terms.")
        except InputError as error:
            raise type(error)(f"{origin}: {error}") from None
        decisions += [decision._replace(reviewer=cells["reviewer"]) for decision in made]
        origins |= {decision.subject: origin for decision in made}
    try:
        return model.curation.decide(decisions, reviewer, replace=replace)
    except DecisionError as error:
        hint = " Use --replace to overrule it." if error.subject in growth.standing and not replace else ""
        raise InputError(f"{origins.get(error.subject, path)}: {error}{hint} Nothing was stored.") from None


def _proposal_mender(thesaurus: Thesaurus) -> Callable[[str, str], str]:
    """Return what gives a proposed id its zeros back, by the path beside it.

    Excel saves a CSV file's 007 as 7, and its 1.1000 as 1.1, which may be another node.
    """
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for id in thesaurus.nodes:
        alike[id.strip("0.")].append(id)

    def mend(proposal: str, path: str) -> str:
        ids = alike.get(proposal.strip("0."), [])
        meant = [id for id in ids if _STEP.join(node.label for node in thesaurus.path(id)) == path]
        return meant[0] if len(meant) == 1 else proposal

    return mend


def _choice(cells: dict[str, str]) -> Choice | None:
    node, text = cells["node"], cells["text"]
    if not cells["decision"]:
        if node or text:
            raise InputError("This row has a node or text, and no decision. Add one, or empty those cells.")
        return None
    verb = _VERBS.get(header_key(cells["decision"]))
    if verb is None:
        raise InputError(f"The decision is none of: {', '.join(words[0] for words in _WORDS.values())}.")
    abbreviation = cells["status"] in ("abbreviation", "listed")
    if verb == "accept" and abbreviation and not node:
        verb = "expand"
    for column in ("node", "text"):
        if cells[column] and verb not in _TAKES[column]:
            raise InputError(
                f"`{_WORDS[verb][0]}` takes no {column}. Empty that cell, or change the decision."
            )
    if verb == "expand":
        text = text or (cells["proposal"] if abbreviation else "")
    elif verb == "accept":
        node = node or cells["proposal"]
    return Choice(cells["term"], verb, node, text, abbreviation)


def write_decisions(model: Model, path: Path) -> int:
    """Write who decided what and when, and return how many rows. A rejection has no word to show."""
    with model.curation.reading():
        decisions, lapsed = model.curation.decisions(), model.curation.growth().lapsed
    rows = (
        (
            each.at,
            each.reviewer,
            each.action,
            each.text,
            each.node,
            each.target,
            "yes" if each.subject in lapsed else "",
        )
        for each in decisions
    )
    write_table(path, ("at", "reviewer", "action", "text", "node", "target", "lapsed"), rows)
    return len(decisions)

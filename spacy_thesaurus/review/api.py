"""The page's requests, and their answers as JSON."""

from bisect import bisect_right
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from ..analysis import normalise, spell
from ..annotator import Entry
from ..thesaurus.decisions import MAX_CHARACTERS, Decision
from .choices import Choice
from .outline import View
from .queue import Filter, Queue, Row, Shown
from .session import Session

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
MAX_ROWS = 200


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def answer(self, session: Session, queue: Queue) -> View:
        raise NotImplementedError


class Page(Request):
    status: Shown = "open"
    branch: str = ""
    text: Text = ""
    confidence: float = Field(0.0, ge=0, le=1)
    #: The documents and key of the last row already shown.
    after: tuple[int, str] | None = None
    limit: int = Field(50, ge=0, le=MAX_ROWS)

    def answer(self, session: Session, queue: Queue) -> View:
        wanted = Filter(self.status, self.branch, self.text, self.confidence)
        rows = queue.select(wanted)
        start = bisect_right(rows, (-self.after[0], self.after[1]), key=Row.position) if self.after else 0
        shown = rows[start : start + self.limit]
        queue.propose_briefly(shown)
        return {
            "rows": [_row(queue, row) for row in shown],
            "total": len(rows),
            "more": start + self.limit < len(rows),
            "progress": queue.progress(),
            "reviewer": session.reviewer,
            "model": queue.model.path.resolve().name,
            "learned": bool(queue.rows),
        } | _tally(session, queue)


class Detail(Request):
    term: Text

    def answer(self, session: Session, queue: Queue) -> View:
        text = normalise(self.term).strip()
        key, view = spell(text).key, queue.outline.view
        if row := queue.row_of(text):
            text = row.text
        examples = [example._asdict() for example in session.examples.of(text)] if session.examples else None
        found: View = {
            "row": row and _row(queue, row),
            "examples": examples,
            "known": [view(node) for node in dict.fromkeys(term.node for term in queue.growth.entries(key))],
        }
        nothing: View = {"nodes": [], "expansions": None, "contexts": [], "neighbours": []}
        if found["known"] or not key or (row and not row.open):
            return found | nothing
        if queue.must_wait(text):
            return found | nothing | {"waiting": True}
        (finding,) = queue.explain([text])
        placement, expansion = finding.placement, finding.expansion
        if row:
            row.proposal, row.fresh = finding.proposal(), True
            found["row"] = _row(queue, row)
        explanation = placement.get("explanation", {})
        return found | {
            "nodes": _options(queue, placement),
            "subtrees": {step["node"]: step.get("probability") for step in explanation.get("path", [])},
            "expansions": expansion and expansion["candidates"],
            "read_as": placement.get("read_as"),
            "outside": None if finding.belongs() else round(1 - placement["belongs"], 4),
            "contexts": explanation.get("contexts", []),
            "neighbours": [near | {"node": view(near["node"])} for near in explanation.get("neighbours", [])],
        }


class Children(Request):
    parent: str = ""
    including: str = ""

    def answer(self, session: Session, queue: Queue) -> View:
        return queue.outline.children(self.parent, self.including)


class Nodes(Request):
    text: Text

    def answer(self, session: Session, queue: Queue) -> View:
        return {"nodes": queue.outline.search_nodes(self.text)}


class Terms(Request):
    text: Text

    def answer(self, session: Session, queue: Queue) -> View:
        return {"terms": queue.outline.search_terms(self.text)}


class Decide(Request):
    choices: list[Choice] = Field(max_length=MAX_ROWS)

    def answer(self, session: Session, queue: Queue) -> View:
        decisions = [each for choice in self.choices for each in choice.decisions()]
        made = queue.model.curation.decide(decisions, session.reviewer)
        if step := [decision for decision in made if decision.action != "node"]:
            session.steps.append(step)
        return _changed(session, queue, decisions)


class Undo(Request):
    """Takes back the decisions on one term, whoever made them, or else this sitting's last step."""

    term: Text | None = None

    def answer(self, session: Session, queue: Queue) -> View:
        if self.term is None:
            step = session.steps[-1] if session.steps else []
            subjects = [decision.subject for decision in step if queue.growth.holds(decision)]
        else:
            row = queue.row_of(self.term)
            subjects = [row.subject, row.short_subject] if row else []
        undone = queue.model.curation.undo(subjects)
        holds = queue.model.curation.growth().holds
        session.steps = [step for step in session.steps if any(map(holds, step))]
        return _changed(session, queue, undone)


REQUESTS: dict[str, type[Request]] = {
    request.__name__.lower(): request for request in Request.__subclasses__()
}


def _tally(session: Session, queue: Queue) -> View:
    return {"decided": len(queue.growth.standing) - len(queue.growth.nodes), "undoable": len(session.steps)}


def _changed(session: Session, queue: Queue, decisions: list[Decision]) -> View:
    """Return the rows that these decisions were about, as they now stand."""
    queue.follow_decisions()
    rows = queue.rows_about(decisions)
    queue.propose_briefly(rows)
    return {"rows": [_row(queue, row) for row in rows]} | _tally(session, queue)


def _row(queue: Queue, row: Row) -> View:
    growth, proposal = queue.growth, row.proposal
    view: View = {
        "key": row.key,
        "text": row.text,
        "documents": row.documents,
        "open": row.open,
        "not_abbreviation": row.open and row.short_subject in growth.standing,
    }
    if proposal:
        view |= {"status": proposal.status, "probability": proposal.probability}
        if proposal.best:
            view |= (
                {"expansion": proposal.best}
                if proposal.is_expansion
                else {"node": queue.outline.view(proposal.best)}
            )
    if decision := queue.decision(row) or growth.lapsed.get(row.subject):
        shown: dict[str, Any] = decision._asdict()
        entries = growth.entries(decision.key) if decision.action != "expand" else []
        node = decision.node or (entries[0].node if entries else "")
        view["decision" if decision.subject in growth.standing else "lapsed"] = {
            name: shown[name] for name in ("action", "text", "target", "reviewer", "at")
        } | {"node": queue.outline.view(node) if node else None}
    return view


def _options(queue: Queue, placement: Entry) -> list[View]:
    """Return the candidates and then, unless it is the best one, the node that the model is sure of."""
    options = {each["node"]: {"probability": each["probability"]} for each in placement["candidates"]}
    if (sure := placement["node"]) not in (None, next(iter(options), None)):
        options.pop(sure, None)
        options[sure] = {"probability": placement["probability"], "broader": True}
    return [queue.outline.view(id) | option for id, option in options.items() if queue.growth.has_node(id)]

"""What a reviewer can decide, and what those decisions add to a thesaurus.

A decision spells out only words that the reviewer accepted. What was rejected or wrongly cut may be a
patient's name, so it is kept as a hash, which outlasts `forget` without holding the word.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from ..analysis import normalise, spell
from ..document import pseudonym
from ..errors import InputError, LimitError
from .tree import Node, Term, Thesaurus

Action = Literal["accept", "synonym", "boundary", "reject", "expand", "not_abbreviation", "node"]
MAX_CHARACTERS = 500


def term_subject(key: str) -> str:
    return pseudonym("term", key)


def abbreviation_subject(short: str) -> str:
    return pseudonym("abbreviation", short)


def _one_line(given: str, name: str) -> str:
    if len(given) > MAX_CHARACTERS:
        raise LimitError(
            f"The {name} is longer than {MAX_CHARACTERS} characters. Shorten it.",
            japanese=f"入力が{MAX_CHARACTERS}文字を超えています。短くしてください。",
        )
    text = " ".join(normalise(given).split())
    if not spell(text).key:
        raise InputError(f"The {name} is empty. Fill it in.", japanese="入力が空です。記入してください。")
    return text


class Decision(NamedTuple):
    """Make one with the method named after its action. The store fills in who, when and the batch."""

    action: Action
    #: The hash of the term, short form or node that it is about. A subject has at most one decision.
    subject: str
    #: The accepted term, the short form, or the new node's label.
    text: str = ""
    key: str = ""
    node: str = ""
    #: A synonym's known term, a short form's long forms (separated by `|`), or a new node's parent.
    target: str = ""
    reviewer: str = ""
    at: str = ""
    #: Decisions made in one step share this, and are undone together.
    batch: int = 0

    @classmethod
    def accept(cls, term: str, node: str) -> Self:
        term = _one_line(term, "term")
        key = spell(term).key
        return cls("accept", term_subject(key), term, key, node)

    @classmethod
    def synonym(cls, term: str, known: str) -> Self:
        """The term takes the known term's nodes, id and preferred term, in this and later versions."""
        return cls.accept(term, "")._replace(action="synonym", target=_one_line(known, "known term"))

    @classmethod
    def boundary(cls, wrong: str, right: str, node: str = "") -> Self:
        """The right term enters `node`. Without one, it must be known already."""
        cut, corrected = cls.accept(wrong, ""), cls.accept(right, node)
        if cut.key == corrected.key or not (cut.text in corrected.text or corrected.text in cut.text):
            raise InputError(
                "A corrected term must be a part of the term, or extend it. Else mark a synonym.",
                japanese="修正後の語は、元の語の一部か、元の語を含む形にしてください。別の語は同義語として登録します。",
            )
        return corrected._replace(action="boundary", subject=cut.subject)

    @classmethod
    def reject(cls, term: str) -> Self:
        return cls("reject", cls.accept(term, "").subject)

    @classmethod
    def expand(cls, short: str, longs: Iterable[str]) -> Self:
        short = _one_line(short, "short form")
        forms = dict.fromkeys(_one_line(long, "expansion") for long in longs)
        if not forms or short in forms:
            raise InputError(
                "An expansion must differ from its short form. Write it out in full.",
                japanese="正式名称が略語と同じです。省略せずに入力してください。",
            )
        return cls("expand", abbreviation_subject(short), short, spell(short).key, target="|".join(forms))

    @classmethod
    def not_abbreviation(cls, short: str) -> Self:
        return cls("not_abbreviation", abbreviation_subject(_one_line(short, "short form")))

    @classmethod
    def new_node(cls, label: str, parent: str = "") -> Self:
        """Its id comes from its label and parent, so two people who make the same node agree on it."""
        label = _one_line(label, "label")
        subject = pseudonym("node", f"{parent}\t{label}")
        return cls("node", subject, label, node=f"local-{subject[:10]}", target=parent)

    def agrees_with(self, other: "Decision") -> bool:
        """Return whether both have the same effect, whoever made them."""
        return self._replace(reviewer=other.reviewer, at=other.at, batch=other.batch) == other

    def respelled(self) -> Self:
        """Return it under the present spelling rules. A hash alone cannot be, and stays as it is."""
        if not self.key:
            return self
        key = spell(self.text).key
        about_itself = self.action in ("accept", "synonym")
        return self._replace(key=key, subject=term_subject(key) if about_itself else self.subject)


@dataclass(frozen=True)
class HashedKeys:
    """Words that can be looked up, with `in`, `get` and `[]`, but not listed."""

    subject_of: Callable[[str], str] = term_subject
    by_subject: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.by_subject)

    def __contains__(self, word: str) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> str:
        return self.by_subject[self.subject_of(word)]

    def get(self, word: str) -> str | None:
        return self.by_subject.get(self.subject_of(word)) if self.by_subject else None


class Growth:
    """What decisions add to one version of a thesaurus."""

    def __init__(self, source: Thesaurus, decisions: Iterable[Decision] = ()) -> None:
        self.source = source
        self.nodes: dict[str, Node] = {}
        self.terms: dict[str, list[Term]] = {}
        #: The decisions in force, by subject.
        self.standing: dict[str, Decision] = {}
        #: Those whose node or known term this version lacks. They wait, in case a later one has it again.
        self.lapsed: dict[str, Decision] = {}
        self._add_all(list(decisions))

    def _add_all(self, waiting: list[Decision]) -> None:
        # A decision may rest on a later one, so those that fail are tried again.
        while len(left := [decision for decision in waiting if not self._add(decision)]) < len(waiting):
            waiting = left
        self.lapsed = {decision.subject: decision for decision in waiting}

    def revised(self, removed: list[Decision], new: list[Decision]) -> "Growth":
        """Return the growth without some decisions and with others. This one stays as it is."""
        gone = {decision.subject for decision in removed}
        standing = {subject: each for subject, each in self.standing.items() if subject not in gone}
        waiting = [decision for decision in self.lapsed.values() if decision.subject not in gone] + new
        # Most steps touch words that no other decision names, and need not apply all the others again.
        keys = {decision.key for decision in (*removed, *waiting)} - {""}
        if any(decision.action == "node" for decision in removed) or any(
            each.key in keys or (each.action == "synonym" and spell(each.target).key in keys)
            for each in standing.values()
        ):
            return Growth(self.source, [*standing.values(), *waiting])
        growth = Growth(self.source)
        growth.standing, growth.nodes = standing, dict(self.nodes)
        growth.terms = {key: terms for key, terms in self.terms.items() if key not in keys}
        growth._add_all(waiting)
        return growth

    def decisions_not_in(self, other: "Growth") -> list[Decision]:
        """Return the decisions that `other` lacks, or that stand in one and have lapsed in the other."""
        pairs = ((self.standing, other.standing), (self.lapsed, other.lapsed))
        return [each for own, others in pairs for subject, each in own.items() if others.get(subject) != each]

    def holds(self, decision: Decision) -> bool:
        """Return whether this very decision is still stored, and not undone or replaced."""
        return decision in (self.standing.get(decision.subject), self.lapsed.get(decision.subject))

    def has_node(self, id: str) -> bool:
        return id in self.source.nodes or id in self.nodes

    def entries(self, key: str) -> list[Term]:
        return self.source.by_key.get(key, []) + self.terms.get(key, [])

    def _add(self, decision: Decision) -> bool:
        """Apply a decision, unless what it rests on is missing. Return whether it stands."""
        action, subject, text, key, node, target = decision[:6]
        if action == "node":
            if node not in self.source.nodes:
                if target and not self.has_node(target):
                    return False
                self.nodes[node] = Node(node, text, (target,) if target else ())
        elif action == "synonym":
            variants = self.entries(spell(target).key)
            if not variants:
                return False
            for known in [term for term in variants if term.text == target] or variants:
                self._add_term(Term(text, known.node, key, known.id, known.preferred or known.text))
        elif action in ("accept", "boundary"):
            if self.has_node(node):
                self._add_term(Term(text, node, key))
            elif action == "accept" or node or not self.entries(key):
                return False
        self.standing[subject] = decision
        return True

    def _add_term(self, term: Term) -> None:
        if not any(known.node == term.node and known.text == term.text for known in self.entries(term.key)):
            self.terms.setdefault(term.key, []).append(term)

    def _added_terms(self) -> list[Term]:
        return [term for key in sorted(self.terms) for term in sorted(self.terms[key])]

    def expansions(self) -> list[tuple[str, str]]:
        """Return the chosen pairs of short and long form."""
        chosen = [decision for decision in self.standing.values() if decision.action == "expand"]
        return [(decision.text, long) for decision in chosen for long in decision.target.split("|")]

    def hashed(self, action: Literal["reject", "not_abbreviation", "boundary"]) -> HashedKeys:
        """Return the words that met this action, each with the text that it gave them."""
        texts = {subject: each.text for subject, each in self.standing.items() if each.action == action}
        return HashedKeys(abbreviation_subject if action == "not_abbreviation" else term_subject, texts)

    def thesaurus(self) -> Thesaurus:
        """Return the source with the new nodes and terms."""
        if not self.nodes and not self.terms:
            return self.source
        nodes = [*self.source.nodes.values(), *self.nodes.values()]
        return Thesaurus(nodes, self.source.terms + self._added_terms())

    def changes(self) -> Thesaurus:
        """Return only the new terms and nodes, with the nodes above them, so that it loads by itself."""
        nodes, terms = self.source.nodes | self.nodes, self._added_terms()
        needed: set[str] = set()
        level = {term.node for term in terms} | set(self.nodes)
        while level:
            needed |= level
            level = {parent for id in level for parent in nodes[id].parents} - needed
        return Thesaurus([node for id, node in nodes.items() if id in needed], terms)


def unused_nodes(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the decisions that made a node with no reviewed term in or below it."""
    decisions = list(decisions)
    made = {decision.node: decision for decision in decisions if decision.action == "node"}
    for decision in decisions if made else ():
        node = decision.node if decision.action != "node" else ""
        while node in made:
            node = made.pop(node).target
    return list(made.values())

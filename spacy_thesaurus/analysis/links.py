"""Ties each noun to its predicate and its neighbours, by particles alone.

Japanese puts heads last, so one pass from the end of the text always knows what governs a chunk.
"""

from collections.abc import Sequence
from copy import copy

from . import lexicon
from .chunks import Chunk, Link, Role
from .cutting import Segment
from .mentions import Assertion, Cut, Mention

Placed = tuple[int, Chunk]
#: A noun's end and its verb's start, as offsets.
Pair = tuple[int, int]

# The particles of an argument that a negation or doubt applies to. In 腹部に圧痛なし, the abdomen is there.
_ASSERTED = frozenset({"が", "を", "は", "も", "では", "でも", "じゃ", "をも", "までは"})
# These may go with an adjective or なし. The others need a verb.
_OF_ANY_PREDICATE = frozenset({"が", "は", "も", "では", "でも", "じゃ", "には", "より", "にも"})
_DOUBTS_AHEAD = frozenset({"r/o", "R/O", "s/o", "S/O"})
_SHOWING = lexicon.SUSPECTING | {"示す", "思う"}
_PASSING = lexicon.OBSERVING | lexicon.DOUBTS
_SENTENCE_END = Chunk(Role.STOP)


def link(chunks: Sequence[Placed], pairs: list[Pair] | None = None) -> list[Mention]:
    """Return the mentions in order, with contexts and assertions. Noun-verb pairs are added to `pairs`."""
    mentions = []
    rest = _Rest(pairs)
    outside_brackets: list[_Rest] = []
    for placed in reversed(chunks):
        chunk = placed[1]
        role = chunk.role
        if role == Role.STOP:
            rest = _Rest(pairs, chunk.cue)
            outside_brackets.clear()
        elif role == Role.OPEN:
            rest = outside_brackets.pop() if outside_brackets else rest
            rest.mention = None
        elif role != Role.ADVERB:
            if mention := rest.prepend(placed):
                mentions.append(mention)
            if role == Role.CLOSE:
                outside_brackets.append(copy(rest))
                rest.enter_brackets()
    return mentions[::-1]


class _Rest:
    """The rest of a sentence, as the chunk before it sees it."""

    __slots__ = (
        "assertion", "cue", "final", "first", "governor", "main",
        "mention", "near", "pairs", "particle", "verb",
    )  # fmt: skip

    def __init__(self, pairs: list[Pair] | None, cue: Assertion | None = None) -> None:
        self.pairs = pairs
        # Its nearest predicate, nearest verb, nearest predicate that ends a clause, and last predicate.
        self.near: Placed | None = None
        self.verb: Placed | None = None
        self.main: Placed | None = None
        self.final: Placed | None = None
        #: The assertion that the nearest predicate has yet to give.
        self.cue = cue
        # Its first chunk, with that chunk's mention and what governs it. A chunk that is only listed
        # beside it, or that it qualifies with a value or a bracket, shares these.
        self.first = _SENTENCE_END
        self.mention: Mention | None = None
        self.governor: Placed | None = None
        self.particle = ""
        self.assertion: Assertion | None = None

    def enter_brackets(self) -> None:
        """Start a clause of its own, which keeps the assertion: `心房細動(AF)はない`."""
        self.near = self.verb = self.main = self.final = self.cue = self.governor = None
        self.first = _SENTENCE_END

    def prepend(self, placed: Placed) -> Mention | None:
        """Take in the chunk before, and return its mention if it has one."""
        start, chunk = placed
        before_absent = self.assertion == "absent"
        predicates = bool(chunk.predicate) and self._predicates(chunk)
        relation = ""
        if predicates:
            self.governor, self.particle = None, ""
            self.assertion = self.cue if self.first is _SENTENCE_END else None
        else:
            relation = self._attach(placed)
        if self.mention and chunk.predicate in _DOUBTS_AHEAD and "v:有る" not in self.mention.contexts:
            self.mention.assertion = "suspected"
        segment = chunk.segment
        mention = (
            self._mention(start, chunk, segment, segment.core, relation) if segment and segment.core else None
        )
        if predicates:
            self._govern(placed, mention, before_absent)
        self.first, self.mention = chunk, mention
        return mention

    def _predicates(self, chunk: Chunk) -> bool:
        """Return whether a possible predicate is one. Without する, the next may take it: `嘔吐なし`."""
        if chunk.tail.link != Link.BARE:
            return True
        taken = self.first.role == Role.PREDICATE
        if chunk.role == Role.PREDICATE:
            return not (
                taken and not chunk.tail.comma and self.cue and chunk.predicate in lexicon.TRANSPARENT
            )
        return self.first is _SENTENCE_END or (not taken and bool(chunk.segment and chunk.segment.predicates))

    def _attach(self, placed: Placed) -> str:
        """Find what governs a chunk. Return `の` or `&` if it is tied to the next noun instead."""
        chunk, first = placed[1], self.first
        tail = chunk.tail
        before_predicate = self.near is not None and self.near[1] is first
        if tail.link == Link.CASE or (tail.particle == "と" and before_predicate):
            self._attach_by_particle(placed)
        elif tail.link == Link.GENITIVE:
            self._attach_by_genitive()
            return "の"
        elif tail.comma and chunk.is_occasion and chunk.segment is None and tail.link == Link.BARE:
            self.governor = self.assertion = None
            self._record(placed, self.main)
        elif first is _SENTENCE_END:
            self.assertion = "suspected" if tail.doubted else self.cue or self.assertion
        elif first.role == Role.PREDICATE and not tail.comma:
            self.governor, self.particle, self.assertion = self.near, "", self.cue
            self.cue = None if chunk.segment else self.cue
        elif first.role == Role.NOUN and (tail.link == Link.AND or (tail.comma and chunk.role != Role.VALUE)):
            return "&"
        elif tail.comma or first.role not in (Role.VALUE, Role.CLOSE):
            self.governor = self.near if before_predicate and not tail.comma else None
            self.particle, self.assertion = "", None
        return ""

    def _attach_by_particle(self, placed: Placed) -> None:
        tail = placed[1].tail
        self.particle = particle = tail.particle
        if particle[-1] == "は" or (particle == "が" and tail.comma):
            self.governor = self.final if tail.comma else self.main
        elif tail.comma:
            self.governor = self.main
        else:
            self.governor = self.near if particle in _OF_ANY_PREDICATE else self.verb or self.near
        self.assertion = None
        if particle in _ASSERTED or (particle == "と" and self.cue == "suspected"):
            self.assertion = self.cue
            self.cue = self.cue if particle == "も" else None
        self._record(placed, self.governor)

    def _attach_by_genitive(self) -> None:
        head = self.mention.core.spelling.text if self.mention else self.first.predicate
        if head in lexicon.DOUBTS:
            self.assertion = "absent" if self.assertion == "absent" else "suspected"
        elif self.first.role == Role.PREDICATE:
            self.assertion, self.cue = self.cue, None
        elif head not in lexicon.TRANSPARENT:
            self.assertion = None
        self.governor = None

    def _mention(self, start: int, chunk: Chunk, segment: Segment, core: Cut, relation: str) -> Mention:
        contexts = list(chunk.contexts)
        # What is said of 改善 in 疼痛改善なし, or of the time in 骨折後はない, is not said of the term.
        if segment.time or (segment.predicates and segment.predicates[-1] not in _PASSING):
            self.assertion = None
        elif self.governor and not segment.predicates:
            predicate = self.governor[1].predicate
            contexts.append(f"v:{predicate}")
            if self.particle:
                contexts.append(f"c:{self.particle}{predicate}")
        if self.first.role == Role.VALUE and chunk.tail.link == Link.BARE:
            contexts += self.first.contexts
        if relation and (other := self.mention) and other.counted and segment.counted:
            ahead, behind = (">", "<") if relation == "の" else ("&", "&")
            contexts.append(f"{ahead}:{other.core.spelling.key}")
            other.contexts.append(f"{behind}:{core.spelling.key}")
        self.assertion = chunk.own or self.assertion
        return Mention(start, segment.cuts, core, segment.counted, contexts, self.assertion or "present")

    def _govern(self, placed: Placed, mention: Mention | None, before_absent: bool) -> None:
        """Make a predicate the nearest one."""
        chunk = placed[1]
        modifies = chunk.tail.attributive and self.first.role == Role.NOUN
        if modifies and self.mention:
            self.mention.contexts.append(f"m:{chunk.predicate}")
        self.near, self.final = placed, self.final or placed
        if chunk.is_verb:
            self.verb = placed
        if self.main is None or not modifies:
            self.main = placed
        self.cue = chunk.cue
        if modifies and not chunk.tail.negated and (passed := self._passed_back(chunk, before_absent)):
            self.cue = passed if chunk.predicate in _PASSING | _SHOWING else self.cue
            if mention and chunk.tail.verbal:
                mention.assertion = passed

    def _passed_back(self, chunk: Chunk, before_absent: bool) -> Assertion | None:
        """Return what the noun after a clause says of it: 転倒したことはない, 出血した可能性."""
        head = self.mention.core.spelling.text if self.mention else self.first.predicate
        if before_absent and (
            chunk.predicate in _SHOWING or self.first.is_occasion or head in lexicon.TRANSPARENT
        ):
            return "absent"
        return "suspected" if head in lexicon.DOUBTS else None

    def _record(self, noun: Placed, governor: Placed | None) -> None:
        """Record a noun with a verb. A verbal noun without する governs its arguments, but is no verb."""
        if self.pairs is None or governor is None:
            return
        (start, chunk), (verb_start, verb) = noun, governor
        # ことができる and ではある are auxiliaries.
        bound = (chunk.is_occasion and chunk.tail.link == Link.CASE) or chunk.tail.particle in (
            "では",
            "でも",
        )
        is_noun = not chunk.is_pronoun and chunk.role != Role.CLOSE
        is_verb = verb.is_verb and verb.tail.link == Link.PREDICATING
        if is_noun and is_verb and not (bound and verb.predicate in ("有る", "出来る", "成る")):
            self.pairs.append((start + chunk.end, verb_start + verb.head))

"""Ties each noun to its predicate and its neighbours, by particles alone.

Japanese puts heads last, so one pass from the end of the text always knows what governs a chunk.
"""

from collections.abc import Sequence

from . import lexicon
from .chunks import (
    ADVERB,
    AND,
    BARE,
    CASE,
    CLOSE,
    GENITIVE,
    NOUN,
    OPEN,
    PREDICATE,
    PREDICATING,
    STOP,
    VALUE,
    Chunk,
)
from .mentions import Assertion, Mention

Placed = tuple[int, Chunk]
#: A noun's end and its verb's start, as offsets.
Pair = tuple[int, int]

# The particles of an argument that a negation or doubt applies to. In 腹部に圧痛なし, the abdomen is there.
_ASSERTED = frozenset({"が", "を", "は", "も", "では", "でも", "じゃ", "をも", "等は", "までは", "には至"})
_SUBJECT = frozenset({"が", "は", "も", "では", "でも", "じゃ", "には", "より", "にも"})


def link(chunks: Sequence[Placed], pairs: list[Pair] | None = None) -> list[Mention]:
    """Return the mentions in order, with contexts and assertions. Noun-verb pairs are added to `pairs`."""
    mentions: list[Mention] = []
    # The nearest predicate, verb, and predicate that ends a clause; the last of the sentence.
    near: Placed | None = None
    verb: Placed | None = None
    main: Placed | None = None
    final: Placed | None = None
    #: The assertion that the nearest predicate has yet to give.
    cue: Assertion | None = None
    # The chunk just after this one, its mention, and what governs it.
    after: Chunk | None = None
    after_mention: Mention | None = None
    governor: Placed | None = None
    particle = ""
    assertion: Assertion | None = None
    outer = []

    for placed in reversed(chunks):
        start, chunk = placed
        role = chunk.role
        if role == STOP:
            near = verb = main = final = after = after_mention = governor = assertion = None
            cue = chunk.cue
            outer.clear()
            continue
        if role == ADVERB:
            continue
        if role == OPEN:
            if outer:
                near, verb, main, final, cue, after, governor, particle, assertion = outer.pop()
            after_mention = None
            continue

        tail, segment = chunk.tail, chunk.segment
        kind = tail.link
        after_role = STOP if after is None else after.role
        is_predicate = kind == PREDICATING or role == PREDICATE
        if kind == BARE and chunk.predicate and role == NOUN:
            # A bare verbal noun is a predicate, unless one follows that takes it: 嘔吐なし, 嘔吐、下痢あり。
            is_predicate = after is None or (after_role != PREDICATE and bool(segment and segment.predicates))
        if role == PREDICATE and kind == BARE and after_role == PREDICATE and not tail.comma:
            is_predicate = chunk.predicate not in lexicon.TRANSPARENT or cue is None

        neighbour = ""
        modified_absent = assertion == "absent"
        if is_predicate:
            governor, particle = None, ""
            assertion = cue if after is None else None
        elif kind == CASE or (kind == AND and tail.particle == "と" and _is_predicate(after, near)):
            particle = tail.particle
            if particle[-1] == "は" or (particle == "が" and tail.comma):
                governor = final if tail.comma else main
            elif tail.comma:
                governor = main
            else:
                governor = near if particle in _SUBJECT else verb or near
            assertion = None
            if particle in _ASSERTED or (particle == "と" and cue == "suspected"):
                assertion = cue
                cue = cue if particle == "も" else None
            if pairs is not None:
                _add_pair(pairs, placed, governor)
        elif kind == BARE and chunk.is_occasion and tail.comma and segment is None:
            governor, assertion = None, None
            if pairs is not None:
                _add_pair(pairs, placed, main)
        elif kind == GENITIVE:
            head = after.segment.core.spelling.text if after and after.segment and after.segment.core else ""
            head = head or (after.predicate if after else "")
            if head in lexicon.DOUBTS:
                assertion = assertion if assertion == "absent" else "suspected"
            elif after_role == PREDICATE:
                assertion, cue = cue, None
            elif head not in lexicon.TRANSPARENT:
                assertion = None
            governor, neighbour = None, "の"
        elif after is None:
            assertion = "suspected" if tail.doubted else cue or assertion
        elif after_role == PREDICATE and not tail.comma:
            governor, particle, assertion = near, "", cue
            cue = cue if segment is None else None
        elif after_role == NOUN and (kind == AND or (tail.comma and role != VALUE)):
            neighbour = "&"
        elif after_role not in (VALUE, CLOSE) or tail.comma:
            governor, assertion = (near if _is_predicate(after, near) and not tail.comma else None), None
            particle = ""

        mention = None
        if segment is not None and (core := segment.core) is not None:
            contexts = list(chunk.contexts)
            own = assertion
            if segment.predicates:
                # What is said of 改善 in 疼痛改善なし is not said of the pain.
                passes = segment.predicates[-1] in _PASSING and not segment.time
                own = assertion if passes else None
            elif segment.time:
                own = None
            elif governor is not None:
                predicate = governor[1].predicate
                contexts.append(f"v:{predicate}")
                if particle:
                    contexts.append(f"c:{particle}{predicate}")
            if after_role == VALUE and kind == BARE and after is not None:
                contexts += after.contexts
            if neighbour and after_mention is not None:
                before_mark, after_mark = ("<", ">") if neighbour == "の" else "&&"
                contexts.append(f"{after_mark}:{after_mention.core.spelling.key}")
                after_mention.contexts.append(f"{before_mark}:{core.spelling.key}")
            assertion = chunk.own or own
            mention = Mention(start, segment.cuts, core, segment.counted, contexts, assertion or "present")
            mentions.append(mention)

        if is_predicate and chunk.predicate:
            modifies = tail.attributive and after_role == NOUN
            if modifies and after_mention is not None:
                after_mention.contexts.append(f"m:{chunk.predicate}")
            near = placed
            verb = placed if chunk.is_verb else verb
            if main is None or not modifies:
                main = placed
            final = final or placed
            cue = chunk.cue
            if modifies and modified_absent and chunk.predicate in _SHOWING:
                cue = "absent"  # 肺炎を疑う所見なし
        after, after_mention = chunk, mention
        if role == CLOSE:
            outer.append((near, verb, main, final, cue, after, governor, particle, assertion))
            near = verb = main = final = cue = after = governor = None
    return mentions[::-1]


_SHOWING = lexicon.SUSPECTING | {"示す", "思う"}
_PASSING = lexicon.OBSERVING | lexicon.DOUBTS


def _is_predicate(chunk: Chunk | None, near: Placed | None) -> bool:
    return near is not None and near[1] is chunk


def _add_pair(pairs: list[Pair], noun: Placed, governor: Placed | None) -> None:
    """Record a noun with a verb. A verbal noun without する governs its arguments, but is no verb."""
    start, chunk = noun
    if governor is None or chunk.is_pronoun or chunk.role == CLOSE:
        return
    verb_start, verb = governor
    # ことができる and ではある are auxiliaries.
    bound = (chunk.is_occasion and chunk.tail.link == CASE) or chunk.tail.particle in ("では", "でも")
    fixed = bound and verb.predicate in ("有る", "出来る", "成る")
    if verb.is_verb and verb.tail.link == PREDICATING and not fixed:
        pairs.append((start + chunk.end, verb_start + verb.head))

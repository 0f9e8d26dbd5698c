"""Tokens to chunks: a head, and the particles and auxiliaries that tie it to what follows."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from . import lexicon
from .cutting import Segment, cut_run
from .mentions import Assertion
from .tokens import Token

_TAIL = r"(?:[xqcotnagG]|(?<=[Gx])h|(?<=G[t])h|(?<=G)e|(?<=c)k|(?<=o)(?:sG|i))*+,?"
_CHUNK = re.compile(
    rf"((?:[NVATPSUHL+]|w(?=[ehqntS]))++)(?:s|(?<=V)e(?=x))?{_TAIL}"
    rf"|(D[DUS]*+|[vwjshkie][vwj]*+|[r)]){_TAIL}|([.(b])|(m)"
)

_PREDICATE_WORDS = lexicon.ACTS | lexicon.STATES | lexicon.DOUBTS


# Plain constants, since an Enum's members are several times slower to look up.
class Role:
    """What a chunk is."""

    NOUN, PREDICATE, VALUE, OPEN, CLOSE, STOP, ADVERB = range(7)


class Link:
    """How a chunk ties to what follows."""

    BARE, CASE, GENITIVE, AND, PREDICATING = range(5)


class Tail(NamedTuple):
    link: int = Link.BARE
    #: The case or topic particle, as written: `を`, `には`, `について`.
    particle: str = ""
    comma: bool = False
    #: It starts with する, or with a copula.
    verbal: bool = False
    copular: bool = False
    negated: bool = False
    doubted: bool = False
    #: It ends in a form that can modify a noun.
    attributive: bool = False


_NO_TAIL = Tail()
_ROLES = {
    "D": Role.VALUE,
    "r": Role.NOUN,
    "(": Role.OPEN,
    ")": Role.CLOSE,
    ".": Role.STOP,
    "b": Role.ADVERB,
    "m": Role.ADVERB,
}
_OCCASIONS = frozenset({"#年", "#月", "#日", "#回", "#日間", "#年間", "#時"})


class Chunk:
    """What is known of a chunk from its own words. All its occurrences share it."""

    __slots__ = (
        "contexts",
        "cue",
        "end",
        "head",
        "is_occasion",
        "is_pronoun",
        "is_verb",
        "own",
        "predicate",
        "role",
        "segment",
        "tail",
    )

    def __init__(self, role: int, tail: Tail = _NO_TAIL, end: int = 0) -> None:
        self.role, self.tail = role, tail
        #: Where its head ends, and where its predicate starts, from the start of the tokens it came from.
        self.end, self.head = end, 0
        self.segment: Segment | None = None
        #: It can tell when or why without a particle (`術後、`, `ため、`); it is a pronoun.
        self.is_occasion = self.is_pronoun = False
        #: What it predicates of earlier chunks, and the assertion that it gives its argument.
        self.predicate, self.is_verb = "", False
        self.cue: Assertion | None = None
        #: Its term's contexts within the chunk, and its assertion if the chunk settles that.
        self.contexts: tuple[str, ...] = ()
        self.own: Assertion | None = None


# What follows 申し送り decides whether it is a noun run or a verb, so runs have a cache of their own.
_RUNS: dict[tuple[Token, ...], tuple[Chunk, ...]] = {}
_OTHERS: dict[tuple[Token, ...], tuple[Chunk, ...]] = {}
_MAX_CACHED = 1 << 14


def find_chunks(tokens: Sequence[Token], kinds: str, starts: Sequence[int]) -> list[tuple[int, Chunk]]:
    """Return each chunk in order, with the offset that its own offsets count from."""
    for cache in (_RUNS, _OTHERS):
        if len(cache) > _MAX_CACHED:
            cache.clear()
    words, found = tuple(tokens), []
    for match in _CHUNK.finditer(kinds):
        first, last = match.span()
        key, group = words[first:last], match.lastindex or 0
        cache = _RUNS if group == 1 else _OTHERS
        if (chunks := cache.get(key)) is None:
            chunks = cache[key] = _parse(key, match.end(group) - first, is_run=group == 1)
        for chunk in chunks:
            found.append((starts[first], chunk))
    return found


def _parse(words: tuple[Token, ...], head_length: int, *, is_run: bool) -> tuple[Chunk, ...]:
    head, tail = words[:head_length], _read_tail(words[head_length:], words[head_length - 1].kind)
    if is_run:
        *inner, last = cut_run(head, tail.link in (Link.BARE, Link.PREDICATING))
        return (*[_noun(segment, _NO_TAIL, None) for segment in inner], _noun(last, tail, head[-1]))
    first, size = head[0], sum([token.size for token in head])
    role = _ROLES.get(first.kind, Role.PREDICATE)
    chunk = Chunk(role, tail, size)
    chunk.is_pronoun = first.pos[0] == "代名詞"
    chunk.is_occasion = first.kind == "r" or first.lemma in _OCCASIONS
    if role == Role.PREDICATE:
        chunk.tail = tail._replace(
            link=Link.PREDICATING, attributive=tail.attributive or _modifies(words[-1])
        )
        chunk.predicate, chunk.is_verb = first.lemma, first.kind not in "je"
        chunk.cue = _cue(first.lemma, tail)
    elif role == Role.VALUE:
        chunk.contexts = (f"p:{first.lemma if first.lemma[0] == '#' else '#'}",)
    elif first.surface == "?":
        chunk.cue = "suspected"
    if role != Role.PREDICATE and tail.link == Link.PREDICATING:
        chunk.predicate = "だ"
    return (chunk,)


def _modifies(token: Token) -> bool:
    return token.pos[5].startswith(("連体", "終止"))


@lru_cache(maxsize=1 << 13)
def _read_tail(words: tuple[Token, ...], head_kind: str) -> Tail:
    comma = bool(words) and words[-1].kind == ","
    words = words[:-1] if comma else words
    if not words:
        return Tail(comma=comma)
    text, kinds = "".join([token.surface for token in words]), "".join([token.kind for token in words])
    denial = text in ("では", "でも", "じゃ")  # ではない: the ない that follows governs the noun
    verbal = kinds[0] == "s" or (kinds[0] == "x" and words[0].lemma in ("せる", "させる", "れる", "られる"))
    copular = kinds[0] == "x" and not verbal and not denial and text not in ("で", "に")
    if head_kind in "vwjshkie" or verbal or copular:
        negations = sum(token.lemma in ("ない", "無い", "ず", "ぬ") for token in words)
        return Tail(
            Link.PREDICATING,
            comma=comma,
            verbal=verbal,
            copular=copular and head_kind not in "vwjshkie",
            negated=negations % 2 == 1 and not re.search("なけれ|なくては|ないか|ないよう", text),
            doubted="かも" in text,
            attributive=not comma and _modifies(words[-1]),
        )
    if kinds[-1] == "n" or text.endswith(("による", "における", "に対する", "に関する", "という")):
        return Tail(Link.GENITIVE, text, comma)
    if kinds[-1] == "a" or text in ("と", "とか", "か"):
        return Tail(Link.AND, text, comma, doubted=text == "か")
    if kinds.strip("g"):
        return Tail(Link.CASE, text.removeprefix("など")[:6], comma, doubted="かも" in text or text == "かと")
    return Tail(comma=comma)


def _cue(predicate: str, tail: Tail) -> Assertion | None:
    """Return what a predicate asserts of its argument."""
    if predicate in lexicon.RULING_OUT:
        return "suspected" if tail.negated else "absent"
    if predicate in lexicon.SUSPECTING:
        return "absent" if tail.negated else "suspected"
    if predicate in lexicon.DENYING:
        return None if tail.negated else "absent"
    if predicate in lexicon.OBSERVING:
        return "suspected" if tail.doubted else "absent" if tail.negated else None
    return None


def _noun(segment: Segment, tail: Tail, last: Token | None) -> Chunk:
    chunk = Chunk(Role.NOUN, tail, segment.end)
    core, predicates = segment.core, segment.predicates
    if last is not None and (last.kind == "A" or last.surface.endswith("的")) and tail.particle == "に":
        chunk.role = Role.ADVERB
        return chunk
    chunk.is_occasion = last is not None and (last.kind == "T" or "副詞可能" in last.pos)
    # In chart style a verbal noun without a particle is the predicate: 抗菌薬を投与。
    acts = last is not None and last.size == segment.end - segment.start and last.surface in _PREDICATE_WORDS
    telegraphic = (
        tail.link == Link.BARE and last is not None and (last.kind in "VA" or acts or bool(predicates))
    )
    if last is not None and (tail.link == Link.PREDICATING or telegraphic):
        is_safe = bool(segment.counted) or last.kind in "VA"  # a name is never stored as a predicate
        chunk.predicate = predicates[0] if predicates else last.surface if is_safe else "だ"
        chunk.is_verb = tail.verbal or (telegraphic and last.kind == "V")
        chunk.head = segment.end - last.size
        chunk.cue = (
            _cue(chunk.predicate, tail) if core is None or core.spelling.text == chunk.predicate else None
        )
    if core is None:
        return chunk
    text = core.spelling.text
    if chunk.predicate == text and (acts or text in lexicon.PLAIN_VERBS) and not predicates:
        chunk.role = Role.PREDICATE
        return chunk
    chunk.segment = segment
    contexts = [f"v:{predicate}" for predicate in predicates[:1]]
    if segment.time:
        contexts.append(f"p:{segment.time}")
    contexts.append("p:する" if tail.verbal else "p:だ" if tail.copular else f"p:{tail.particle}")
    chunk.contexts = tuple(contexts)
    if predicates:
        chunk.own = next(filter(None, (_cue(predicate, tail) for predicate in predicates)), None)
    elif tail.negated:
        chunk.own = "absent"
    if tail.doubted and tail.link != Link.AND:
        chunk.own = "suspected"
    return chunk

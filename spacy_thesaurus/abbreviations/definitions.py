"""Definitions in a text: `心房細動(AF)`, `MI(心筋梗塞)`, `前立腺肥大(以下BPH)`, `心房細動〈AF〉`.

They enter the counts, so a change to what is found here calls for a new `analysis.analyser.RULES`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from operator import attrgetter
from typing import NamedTuple

from ..analysis import Analysis
from .clipping import covers
from .initials import support
from .latin import looks_abbreviated
from .lexicon import is_katakana
from .weights import load_weights

_LATIN = "[A-Za-z0-9α-ω][-A-Za-z0-9α-ω/&.]{1,13}"
_JAPANESE = "[A-Zァ-ー一-鿿][ァ-ー一-鿿]{1,7}"
_ENGLISH = "[A-Za-z][-A-Za-z' ]{7,70}"
_MARKER = "(?:以下|以後|略称|略語|略して|通称)[はを]?[ 、,:]{0,2}"
_CALLED = "(?: ?と(?:略す?|略記|略称|称す|表記|記載|記す|呼ぶ|呼称|いう|言う)?(?:する|る|します)?。?)?"
_BRACKETS = re.compile(r"[(〈《<\[〔【]([^()〈〉《》<>\[\]〔〕【】\n\r\t]{2,100})[)〉》>\]〕】]")
_SHORT_INSIDE = re.compile(
    rf" ?(?:(?P<english>{_ENGLISH})[,;:、] ?)?(?P<marker>{_MARKER})?"
    rf"[「『\"“]?(?P<short>{_LATIN}|{_JAPANESE})[」』\"”]?"
    rf"(?:{_CALLED}|[,;:] ?(?P<after>{_ENGLISH})) ?"
).fullmatch
_LONG_INSIDE = re.compile(
    rf" ?(?:{_ENGLISH}[,;:、] ?)?([^ ,;:、]{{2,30}})(?:[,;:、] ?{_ENGLISH})? ?"
).fullmatch
_UNBRACKETED = re.compile(rf"以下[ 、,]?「?({_LATIN}|{_JAPANESE})」?と(?:略|する|称|いう|表記|記す|呼ぶ)")
_SHORT_BEFORE = re.compile(rf"(?<![-A-Za-z0-9α-ω/&.]){_LATIN}$").search
_IS_LATIN = re.compile(_LATIN).fullmatch
_IS_JAPANESE = re.compile(_JAPANESE).fullmatch
_IS_LONG = re.compile(r"(?=.*[ぁ-鿿]{2})(?!.*[0-9]{2})[-A-Za-z0-9α-ωぁ-ー一-鿿々]{2,30}").fullmatch
# What stands beside a bracket as a heading, a time or a place, and what ends the name of a thing.
_HEADING = re.compile(
    "(?:既往|既往[症歴]|原疾患|基礎疾患|合併症|併存症|持病|主訴|診断名?|病名|所見|結果|予定|方針|指示|担当医?|主治医|家族|本人|患者"
    "|内服薬?|処方|薬剤|点滴|採血|検査|処置|手術|治療|評価|備考|その他|疑い|[時後前中期側目頃])$"
).search
_SITE = re.compile("(?:[部上下内外壁葉]|中隔)$").search
_GENERIC = frozenset(("検査", "処置", "手術", "治療", "評価"))
_NAME = re.compile(
    "(?:[症病炎癌腫瘤群術法]|がん|梗塞|不全|障害|疾患|検査|試験|細動|頻拍|出血|狭窄|損傷|骨折|肥大|塞栓|麻痺|酵素)$"
).search


class Definition(NamedTuple):
    short: str
    long: str
    #: Where its bracket opens.
    start: int = 0
    #: Whether the text says that it defines (`以下`), or spells the letters out in English.
    explicit: bool = False
    #: Whether the long form comes first. The other order is more often a remark.
    long_first: bool = False


def find_definitions(analysis: Analysis) -> list[Definition]:
    """Return the pairs that the text may define, in order. They depend on the text alone.

    A long form is always a term that the analyser found, so it holds no name, value or passage.
    """
    pairs = sorted(_pairs(analysis), key=attrgetter("start"))
    return [pair for pair in pairs if _IS_LONG(pair.long) and pair.short != pair.long]


def _pairs(analysis: Analysis) -> Iterator[Definition]:
    text = analysis.text
    for bracket in _BRACKETS.finditer(text):
        start = bracket.start()
        end = start - (text[start - 1 : start] == " ")
        if inside := _SHORT_INSIDE(text, *bracket.span(1)):
            short, explicit = inside["short"], any(inside.group("marker", "english", "after"))
            long = _term_ending(analysis, end, short)
            if (
                long
                and _names(short, long, explicit=explicit)
                and not _is_name(analysis, *inside.span("short"), long)
            ):
                yield Definition(short, long, start, explicit, long_first=True)
                continue
        if inside := _LONG_INSIDE(text, *bracket.span(1)):
            before = _SHORT_BEFORE(text, max(0, end - 14), end)
            short, long = before[0] if before else _term_ending(analysis, end), inside[1]
            if short and _spells_out(short, long) and _term_ending(analysis, inside.end(1), short) == long:
                yield Definition(short, long, start)
    if "以下" in text:
        for phrase in _UNBRACKETED.finditer(text):
            end = phrase.start() - (text[phrase.start() - 1 : phrase.start()] in "、, ")
            long = _term_ending(analysis, end, phrase[1])
            if (
                long
                and _names(phrase[1], long, explicit=True)
                and not _is_name(analysis, *phrase.span(1), long)
            ):
                yield Definition(phrase[1], long, end, explicit=True, long_first=True)


def _is_name(analysis: Analysis, start: int, end: int, long: str) -> bool:
    """Return whether a short form is a person's name. Sudachi takes many a clipping for one."""
    kinds = analysis.kinds[bisect_left(analysis.starts, start) : bisect_left(analysis.starts, end)]
    return "H" in kinds and not covers(analysis.text[start:end], long)


def _term_ending(analysis: Analysis, end: int, short: str = "") -> str:
    """Return the term that ends here, with its side if the short form has one (`左前下行枝`, `LAD`)."""
    index = bisect_left(analysis.mentions, end, key=attrgetter("start")) - 1
    if index < 0:
        return ""
    mention = analysis.mentions[index]
    cuts = [
        cut
        for cut in mention.cuts
        if mention.counted and mention.start + cut.offset + len(cut.spelling.text) == end
    ]
    side = {"L": "左", "R": "右"}.get(short[:1], short[:1])
    fitting = [cut for cut in cuts if cut.offset >= mention.core.offset or cut.spelling.text[0] == side]
    if not fitting:
        return ""
    term = fitting[0].spelling.text
    start = end - len(term)
    if len(term) == 1 and short and analysis.text[start - 1 : start] == "の":  # 生活の質
        return f"{_term_ending(analysis, start - 1)}の{term}".removeprefix("の")
    return term


def _support(short: str, long: str) -> float:
    return support(short, long, load_weights()["initials"])


def _is_heading(long: str) -> bool:
    found = _HEADING(long)
    return found is not None and (found[0] not in _GENERIC or not found.start())


def _is_clipping(short: str, long: str) -> bool:
    """Return whether the long form adds more than a qualifier, as `貧血(鉄欠乏性貧血)` does not."""
    return covers(short, long) and (
        short not in long or (long.startswith(short) and is_katakana(long[len(short) :][:1]))
    )


def _names(short: str, long: str, *, explicit: bool) -> bool:
    """Return whether `long(short)` gives the term a short name."""
    if not _IS_LATIN(short):
        shared = sum(character in long for character in short)
        return _is_clipping(short, long) or (explicit and (2 * shared > len(short) or is_katakana(short[0])))
    if explicit:
        return looks_abbreviated(short) or (short.isalpha() and len(short) <= 5)
    if not looks_abbreviated(short) or re.search("[0-9]{2}$", short.replace("-19", "")):
        return False
    if _is_heading(long) or long[-1] in "薬剤":  # `抗菌薬(CTRX)` names one of a class
        return _support(short, long) > 0.7 and not _HEADING(long[:2]) and len(long) > 2
    return True


def _spells_out(short: str, long: str) -> bool:
    """Return whether `short(long)` explains the form. Most such brackets are remarks: `AMI(前壁中隔)`."""
    if not _IS_LATIN(short):
        return bool(_IS_JAPANESE(short)) and _is_clipping(short, long)
    if not looks_abbreviated(short) or not _IS_LONG(long) or _SITE(long):
        return False
    if _is_heading(long):
        return len(long) > 3 and _support(short, long) == 1
    return (len(long) > 3 and bool(_NAME(long))) or _support(short, long) > 0.6


def outweighs(definition: Definition, listed: Iterable[str]) -> bool:
    """Return whether a definition stands, given the long forms that lists have for its short form.

    `間質性肺炎(NSIP)` gives a kind of the term, and `ASO(壊死)` a finding: lists know the letters better.
    """
    short, long = definition.short, definition.long
    likeness = {other: SequenceMatcher(None, long, other).ratio() for other in listed}
    if definition.explicit or not likeness or max(likeness.values()) >= 0.75 or not _IS_LATIN(short):
        return True
    share = _support(short, long)
    if any(other.endswith(long) for other in likeness):
        return share == 1
    if not definition.long_first and len(short) > 2:  # three letters seldom have a sense that no list knows
        return share == 1 and not all(map(is_katakana, long))
    return share > 0.5 or (share == 0.5 and bool(_NAME(long)))

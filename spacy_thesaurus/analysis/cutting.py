"""A noun run cut as a terminologist would: the term, and the side, time, doubt and predicate around it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_letters
from typing import NamedTuple

from . import lexicon
from .mentions import Cut
from .names import private_words
from .spelling import spell
from .tokens import Token

#: A longer run is a list without commas, or a passage. It is neither annotated nor counted.
MAX_TERM_CHARACTERS = 40

_BODY = "肺腎手足眼目耳肩膝腕胸頬肘脚踵腰股"
_SIDE = re.compile(
    # In these the side is part of the name: 左脚ブロック, 右心不全, 左前下行枝.
    r"(?![左右](?:脚(?:ブロック|前枝|後枝)|[室房心軸方胃]|冠状?動脈|前下行|回旋|主幹|利き)|左右(?:差|短絡|シャント))"
    rf"(?:(?:両側性?|片側性?|左右|[左右]側(?![臥腹頭胸方壁副脳])|[左右]|両(?=[{_BODY}上下大前側鼠乳頸]))(?=..|[{_BODY}]$))"
)
_ONLY_SIDE = re.compile("[左右両]+側?|片側").fullmatch
_KATAKANA_STEM = re.compile("[ァ-ー]{3}").match
_IS_TERM = re.compile(r"[^\W\d_ぁ-ゖーァ-ヺA-Za-z]|[ぁ-ゖァ-ヺA-Za-z].").search
_NOT_AFTER_TIME = frozenset({"症候群", "障害", "症", "期", "期間", "管理", "合併症"})


class Segment(NamedTuple):
    """A part of a run that holds one term at most."""

    #: Where it starts and ends, in characters from the start of the run.
    start: int
    end: int
    cuts: tuple[Cut, ...] = ()
    core: Cut | None = None
    counted: tuple[Cut, ...] = ()
    #: The words trimmed from its end that predicate something of the term, from the inside out.
    predicates: tuple[str, ...] = ()
    #: The time word trimmed from its end, if any.
    time: str = ""


@lru_cache(maxsize=1 << 14)
def cut_run(run: tuple[Token, ...], as_predicate: bool) -> tuple[Segment, ...]:
    """Return a run's segments. `as_predicate` says that no case particle follows it."""
    total = sum([token.size for token in run])
    if total > 3 * MAX_TERM_CHARACTERS:
        return (Segment(0, total),)
    segments = []
    offset = 0
    for words, is_private in _parts(run) if len(run) > 1 else [(run, run[0].kind == "H")]:
        end = offset + sum([token.size for token in words])
        if end - offset > MAX_TERM_CHARACTERS or (is_private and end - offset < 3):
            segments.append(Segment(offset, end))
        elif is_private:
            name = Cut(offset, spell("".join([token.surface for token in words])), ())
            segments.append(Segment(offset, end, (name,), name))
        else:
            segments.append(_trimmed(words, offset, end, as_predicate or end < total))
        offset = end
    return tuple(segments)


def _parts(run: tuple[Token, ...]) -> Iterator[tuple[Sequence[Token], bool]]:
    """Yield the run split around names, and after a time in its middle: `抗菌薬投与後|発熱`."""
    private = private_words(run)
    start = 0
    for index in range(1, len(run)):
        token, previous = run[index], run[index - 1]
        after_time = (
            previous.surface in lexicon.TIMES
            and index - start > 1
            and (previous.kind == "T" or (index - start > 2 and run[index - 2].kind == "V"))
            and token.kind != "S"
            and token.surface not in _NOT_AFTER_TIME
        )
        before_time = token.kind == "T" and previous.kind not in "TP" and token.surface not in lexicon.TIMES
        after_phrase = (
            previous.surface in lexicon.PHRASE_ENDS
            and previous.kind != "P"
            and token.kind != "S"
            and token.size > 1
            and (index - start == 1 or _ends_phrase(run[index - 2], previous))
        )
        new_site = previous.kind == "L" and token.surface[0] in "左右" and index + 1 < len(run)  # Xp|左肺門部
        crosses = (index in private) != (index - 1 in private)
        if after_time or before_time or after_phrase or new_site or crosses:
            yield run[start:index], start in private
            start = index
    yield run[start:], start in private


def _ends_phrase(before: Token, word: Token) -> bool:
    """Return False where the word is a position inside a name: `甲状腺上極`."""
    if word.surface == "上":
        shows = before.surface in ("画像", "所見", "心電図", "臨床", "画面", "写真")
        return shows or before.kind in "LV" or bool(_KATAKANA_STEM(before.surface))
    return True


def _trimmed(words: Sequence[Token], start: int, end: int, as_predicate: bool) -> Segment:
    text = "".join([token.surface for token in words])
    heads, first = _heads(words, text)
    tails, predicates, time = _tails(words, first, len(text), as_predicate)
    (core_start, _), (core_end, _) = heads[-1], tails[-1]
    if (
        core_end - core_start < 2
        and len(heads) > 1
        and text[core_start:core_end] not in _BODY + ascii_letters
    ):
        core_start = heads[-2][0]
        heads.pop()
    core_text = text[core_start:core_end]
    if (
        core_text in lexicon.NOT_ALONE
        or core_text.endswith("的")
        or not _IS_TERM(core_text)
        or _ONLY_SIDE(core_text)
        or all(token.kind in "TAP+" for token in words)
    ):
        return Segment(start, end, predicates=predicates, time=time)
    cuts = [
        Cut(start + cut_start, spell(text[cut_start:cut_end]), before + after)
        for cut_end, after in tails
        for cut_start, before in heads
    ]
    core = cuts[-1]
    counted = (core,) if len(heads) == 1 else (cuts[-len(heads)], core)
    if len(cuts) > 2:
        cuts.sort(key=lambda cut: -len(cut.spelling.text))
    last = words[-1].surface
    if (
        last in lexicon.DOSAGE_FORMS_OR_THINGS
        and core_end == len(text)
        and _KATAKANA_STEM(core_text[: -len(last)])
    ):
        cuts.append(Cut(core.offset, spell(core_text[: -len(last)]), (*core.modifiers, last)))
    return Segment(start, end, tuple(cuts), core, counted, predicates, time)


def _heads(words: Sequence[Token], text: str) -> tuple[list[tuple[int, tuple[str, ...]]], int]:
    """Return each place where the term may start, with the modifiers before it, and its first word."""
    heads: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    index = 0
    while (index < len(words) - 1 and words[index + 1].kind != "S") or _is_occasion(words, index):
        token = words[index]
        position, modifiers = heads[-1]
        if _is_occasion(words, index):
            trimmed = token.surface + words[index + 1].surface
            heads.append((position + len(trimmed), (*modifiers, trimmed)))
            index += 1
        elif words[index + 1].surface in lexicon.TIMES and index + 2 == len(words):
            break
        elif token.kind == "T" or token.surface in lexicon.DEGREES:
            heads.append((position + token.size, (*modifiers, token.surface)))
        elif token.surface in lexicon.EMPTY_PREFIXES or token.kind == "+":
            heads.append((position + token.size, modifiers))
        else:
            break
        index += 1
    position, modifiers = heads[-1]
    if side := _SIDE.match(text, position):
        heads.append((side.end(), (*modifiers, side[0])))
        index += len(side[0]) == words[index].size
    return heads, index


def _is_occasion(words: Sequence[Token], index: int) -> bool:
    """Return whether two words here say when the term after them holds: `労作時|呼吸困難`."""
    return (
        index + 2 < len(words)
        and (
            words[index + 1].surface == "時"
            or (words[index].kind == "V" and words[index + 1].surface in "前中後")
        )
        and words[index + 2].kind != "S"
        and words[index + 2].surface not in _NOT_AFTER_TIME
    )


def _is_product(words: Sequence[Token], dosage_form: str) -> bool:
    """Return whether a drug's name stands before a dosage form. In ツムラ抑肝散, 散 is part of the name."""
    name = "".join([token.surface for token in words])
    return bool(_KATAKANA_STEM(name)) and (dosage_form != "散" or name[-1] <= "ー")


def _tails(
    words: Sequence[Token], first: int, length: int, as_predicate: bool
) -> tuple[list[tuple[int, tuple[str, ...]]], tuple[str, ...], str]:
    """Return each place where the term may end, with the modifiers after it; then predicates and time."""
    tails: list[tuple[int, tuple[str, ...]]] = [(length, ())]
    predicates: tuple[str, ...] = ()
    time = ""
    for index in range(len(words) - 1, first, -1):
        word, previous = words[index].surface, words[index - 1]
        position, modifiers = tails[-1]
        if previous.kind == "P" or (
            index == first + 1 and previous.surface in ("自己", "経過", "定期", "緊急")
        ):
            break  # 再投与 and 経過観察 are words of their own
        if word in lexicon.TIMES:
            time, as_predicate = word, True
            modifiers = (word, *modifiers)
        elif word[-1] in "前中後" and (word[:-1] in lexicon.ACTS or word[:-1] in ("発症", "受診")):
            time, predicates = word[-1], (word[:-1], *predicates)
            modifiers = (time, *modifiers)
        elif word in lexicon.ACTS or word in lexicon.DOUBTS or (as_predicate and word in lexicon.STATES):
            predicates = (word, *predicates)
        elif word in lexicon.DOSAGE_FORMS and _is_product(words[first:index], word):
            modifiers = (word, *modifiers)
        elif word not in lexicon.FILLERS or (word in "上下" and index == first + 1 and previous.size == 1):
            break
        tails.append((position - len(word), modifiers))
    return tails, predicates, time

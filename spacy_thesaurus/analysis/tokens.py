"""Normalised text to tokens, each with a letter for its part in the grammar.

N noun      V verbal noun   A adjectival noun   T time word   P prefix   S suffix   U counter
H name      L Latin form    + joins two words   D value       r pronoun or formal noun
v verb      w verb stem that may be a noun      j adjective   s する     h ある, いる and their like
e なし, (-) k verb of a compound particle       i いう        x auxiliary
q が, を    c other case particle   o と        t は, も      n の       a や, および
G て        g other particle        b adverb    . , _ ( ) m   sentence end, comma, space, brackets, mark
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from sudachipy import Morpheme, MorphemeList

from . import lexicon
from .latin import STRETCH, UNIT, is_heading
from .sudachi import TOKENIZERS, WordCache, dictionary, pieces


class Token:
    """A word, shared by all its occurrences. It compares by identity, which makes a quick cache key."""

    __slots__ = ("is_oov", "kind", "lemma", "pos", "size", "surface")

    def __init__(
        self,
        surface: str,
        kind: str,
        lemma: str = "",
        pos: tuple[str, ...] = ("*",) * 6,
        is_oov: bool = False,
    ) -> None:
        self.surface, self.kind, self.pos, self.is_oov = surface, kind, pos, is_oov
        self.lemma = lemma if lemma and lemma != surface else surface  # one string for both
        self.size = len(surface)


_MARKS = {
    **dict.fromkeys("。.!?;→⇒•●○■□◆◇※【】", "."),
    **dict.fromkeys("、,", ","),
    **dict.fromkeys("・/", "a"),
    **dict.fromkeys("(「『[<〈《〔", "("),
    **dict.fromkeys(")」』]>〉》〕", ")"),
    **dict.fromkeys(":=", "_"),
}
_PARTICLES = {"が": "q", "を": "q", "と": "o", "の": "n"}
_CONJUNCTIONS = {
    "および",
    "及び",
    "または",
    "又は",
    "ならびに",
    "ならび",
    "並びに",
    "あるいは",
    "もしくは",
    "ないし",
}
_AUXILIARY_VERBS = {
    "有る",
    "居る",
    "おる",
    "仕舞う",
    "来る",
    "行く",
    "置く",
    "貰う",
    "下さる",
    "頂く",
    "呉れる",
}
_PARTICLE_VERBS = {
    "つい",
    "よっ",
    "より",
    "よる",
    "よれ",
    "おい",
    "おけ",
    "対し",
    "対する",
    "関し",
    "関する",
    "とっ",
}
_EXISTENCE = {
    **dict.fromkeys(("なし", "無し", "ナシ"), ("e", "無い")),
    **dict.fromkeys(("あり", "有り", "アリ"), ("h", "有る")),
}
_HAS_LETTER = re.compile(r"[ぁ-ゖァ-ヺ\u3400-\u9fff\U00020000-\U0003ffff]").search
_KATAKANA = re.compile("[ァ-ー]+").fullmatch
_KANJI = re.compile(r"[\u3400-\u9fff\U00020000-\U0003ffff]+").fullmatch
_ADDRESS = re.compile(".{2}[都道府県市区郡].{2}").search
_ENGLISH = re.compile("[A-Za-z][a-z]{2,}|of|in").fullmatch


def _noun_kind(surface: str, pos: tuple[str, ...]) -> str:
    if surface in lexicon.FORMAL_NOUNS or pos[1] == "助動詞語幹":
        return "r"
    if surface in lexicon.MORE_TIMES or (
        pos[2] == "副詞可能" and len(surface) > 1 and surface not in lexicon.NOT_TIMES
    ):
        return "T"
    if pos[1] == "数詞":
        return "P" if surface in "一二三四五六七八九十" and len(surface) == 1 else "D"  # 三尖弁, 大腿四頭筋
    if (pos[2] == "人名" and surface not in lexicon.NOT_NAMES) or (pos[2] == "地名" and _ADDRESS(surface)):
        return "H"
    return {"サ変可能": "V", "サ変形状詞可能": "V", "助数詞可能": "U"}.get(pos[2], "N")


def _verb_kind(surface: str, lemma: str, pos: tuple[str, ...]) -> str:
    if lemma in ("為る", "出来る", "致す", "為さる"):
        return "s"
    if surface in _PARTICLE_VERBS:
        return "k"
    if lemma in _AUXILIARY_VERBS:
        return "h"
    if lemma == "言う":
        return "i"
    return (
        "w"
        if pos[5].startswith(("連用形-一般", "未然形-一般"))
        and len(surface) > 1
        and surface[-1] in "みれきりえ"
        else "v"
    )


def _particle_kind(surface: str, pos: tuple[str, ...]) -> str:
    if pos[1] == "格助詞" or surface == "まで":
        return _PARTICLES.get(surface, "c")
    if pos[1] == "接続助詞" and surface in ("て", "で"):
        return "G"
    return "t" if pos[1] == "係助詞" else "a" if surface == "や" else "g"


def _kind(surface: str, lemma: str, pos: tuple[str, ...]) -> str:
    if not _HAS_LETTER(surface):
        if "\n" in surface or "\r" in surface:
            return "."
        return "_" if surface.isspace() else _MARKS.get(surface[0], "m")
    match pos[0]:
        case _ if surface in _CONJUNCTIONS:
            return "a"
        case "名詞":
            return _noun_kind(surface, pos)
        case "動詞":
            return _verb_kind(surface, lemma, pos)
        case "助詞":
            return _particle_kind(surface, pos)
        case "形容詞":
            if pos[5].startswith("語幹") and lemma != "無い":  # 浅|眠, 息苦し|さ
                return "P"
            return "e" if lemma == "無い" else "j"
        case "形状詞":
            return "x" if pos[1] == "助動詞語幹" else "A"
        case "接尾辞":
            return "x" if pos[1] in ("動詞的", "形容詞的") else "S"
        case "記号" | "補助記号" if _KATAKANA(surface) or _KANJI(surface):
            return "N"
    return {"助動詞": "x", "接頭辞": "P", "代名詞": "r", "補助記号": "m"}.get(pos[0], "b")


def _token(word: Morpheme) -> Token:
    surface, lemma, pos = word.raw_surface(), word.normalized_form(), word.part_of_speech()
    if _MASK in surface:
        return Token(surface, _MASK)
    kind, lemma = _EXISTENCE.get(surface) or (_kind(surface, lemma, pos), lemma)
    return Token(surface, kind, lemma, pos, word.is_oov())


@lru_cache(maxsize=1 << 15)
def _stretch_token(surface: str, group: str | None) -> Token:
    match group:
        case "latin" if len(surface) > 10 and sum(map(str.isdigit, surface)) > 3:
            return Token(surface, "D", "#")  # an identifier
        case "latin":
            entries = (
                dictionary().lookup(surface.lower()) if surface.istitle() and 3 < len(surface) < 30 else ()
            )
            names = [entry.part_of_speech() for entry in entries]
            if names and all(pos[2] == "人名" for pos in names):
                return Token(surface, "H", pos=names[0])
            return Token(surface, "L")
        case "value" | "grade":
            unit = UNIT.search(surface)
            return Token(surface, "D", f"#{unit[0].lower() if unit else ''}")
        case "sign":
            return Token(surface, "e", "疑う" if "±" in surface else "有る" if "+" in surface else "無い")
        case "ruled_out":
            return Token(surface, "e", "否定")
        case "ordinal" | "time":
            return Token(surface, "P" if group == "ordinal" else "T")
    return Token(surface, "." if group == "heading" else "m")


# Each Latin form or value is hidden from Sudachi behind this letter, which no dictionary word holds.
_MASK = "Ж"
_TOKENS = WordCache(_token)
_JOINERS = {surface: Token(surface, "+") for surface in " ・=-."}
_JOINABLE = re.compile("(?<=[NVH])[a_](?=[NVH])|(?<=[LH])_(?=[LH])|(?<=L)[m.](?=[NVH])")


def tokenize(texts: Sequence[str]) -> list[tuple[list[Token], str]]:
    """Return, for each normalised text, tokens that cover it exactly, and their kinds as one string."""
    masked, sudachi = [_masked(text) for text in texts], TOKENIZERS.sentences
    # Sudachi is much quicker when no other work drives its tables out of the processor's cache.
    parsed = [[sudachi.tokenize(piece) for piece in pieces(text)] for text, _ in masked]
    return [_tokens(words, hidden) for words, (_, hidden) in zip(parsed, masked, strict=True)]


def _masked(text: str) -> tuple[str, list[Token]]:
    hidden: list[Token] = []

    def mask(match: re.Match[str]) -> str:
        surface = match[0]
        heading = surface[0] in "SOAP" and is_heading(text, match.start())
        hidden.append(_stretch_token(surface, "heading" if heading else match.lastgroup))
        return _MASK

    return STRETCH.sub(mask, text), hidden


def _tokens(parsed: list[MorphemeList], hidden: list[Token]) -> tuple[list[Token], str]:
    tokens: list[Token] = []
    for words in parsed:
        tokens += _TOKENS.of(words)
    if hidden:
        tokens = _unmasked(tokens, hidden)
    kinds = "".join([token.kind for token in tokens])
    joined = [found.start() for found in _JOINABLE.finditer(kinds) if _joins(tokens, found.start())]
    if not joined:
        return tokens, kinds
    for index in joined:
        tokens[index] = _JOINERS[tokens[index].surface]
    return tokens, "".join([token.kind for token in tokens])


def _unmasked(tokens: list[Token], hidden: list[Token]) -> list[Token]:
    kinds = "".join([token.kind for token in tokens])
    whole: list[Token] = []
    done, stretches = 0, iter(hidden)
    while (index := kinds.find(_MASK, done)) >= 0:
        whole += tokens[done:index]
        # Sudachi makes one token of masks in a row, and of a stray combining mark beside them.
        for character in tokens[index].surface:
            whole.append(next(stretches) if character == _MASK else Token(character, "m"))
        done = index + 1
    return whole + tokens[done:]


def _joins(tokens: list[Token], index: int) -> bool:
    """Return whether this space or dot is inside a term (`free air`, `ギラン・バレー`), not between two."""
    before, joiner, after = tokens[index - 1 : index + 2]
    if joiner.surface == " ":
        return bool(_ENGLISH(before.surface) and _ENGLISH(after.surface))
    if joiner.surface == ".":
        return before.surface in lexicon.TITLES
    if joiner.surface == "-":
        return before.size <= 2 and bool(_KATAKANA(after.surface))  # β-ラクタム
    if joiner.surface not in _JOINERS or not (_KATAKANA(before.surface) and _KATAKANA(after.surface)):
        return False
    following = tokens[index + 2].surface if index + 2 < len(tokens) else ""
    return (
        "H" in (before.kind, after.kind)
        or after.surface in lexicon.PRODUCT_ENDINGS
        or following in ("病", "症候群", "法", "分類", "反射")
        or len(dictionary().lookup((before.surface + after.surface)[:60])) > 0
    )

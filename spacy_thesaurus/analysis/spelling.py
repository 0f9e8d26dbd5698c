"""A term's key, under which its spelling variants fold together, and its words."""

import re
from functools import lru_cache
from typing import NamedTuple

from sudachipy import Morpheme

from .sudachi import TOKENIZERS, WordCache, dictionary_version, pieces

# Glyph variants that clinical writers mix freely.
_GLYPHS = str.maketrans("頚膣囊鼡剝弯沪頰塡搔靱顚攪", "頸腟嚢鼠剥彎濾頬填掻靭顛撹", " ・=")
# Kana spellings that Sudachi leaves as they are, or reads as another word.
_KANA = {
    "がん": "癌",
    "たんぱく": "蛋白",
    "タンパク": "蛋白",
    "たん白": "蛋白",
    "びらん": "糜爛",
    "うっ血": "鬱血",
    "うっ滞": "鬱滞",
    "うつ病": "鬱病",
    "せん妄": "譫妄",
    "けいれん": "痙攣",
    "ぜんそく": "喘息",
    "ぜん息": "喘息",
    "そう痒": "掻痒",
    "瘙痒": "掻痒",
    "褥創": "褥瘡",
    "じょくそう": "褥瘡",
    "えん下": "嚥下",
}
_KANA_SPELLING = re.compile("|".join(_KANA))
_KANJI = re.compile("[\u4e00-\u9fff々]")
_KANA_WORD = re.compile("(?=.*[ぁ-ヺ])[ぁ-ー\u4e00-\u9fff]{2,}")


class Spelling(NamedTuple):
    text: str
    key: str
    #: Its shortest units as they are written: `心臓`, `カテーテル`.
    words: tuple[str, ...]


def spelling_version() -> str:
    """Return what keys depend on. Keys stored under another version are computed again."""
    return f"1/{dictionary_version()}"


def _standard_form(word: Morpheme, surface: str) -> str:
    """Return Sudachi's standard spelling of a kana word, if it keeps the word's own kanji.

    Sudachi also rewrites kanji (左脚 to 左足) and Latin words, which changes clinical meaning.
    """
    if not _KANA_WORD.fullmatch(surface) or word.part_of_speech()[0] not in ("名詞", "接尾辞"):
        return surface
    standard = word.normalized_form()
    keeps_kanji = set(_KANJI.findall(surface.translate(_GLYPHS))) <= set(standard.translate(_GLYPHS))
    return standard if keeps_kanji and not standard.isascii() else surface


def _folded(word: Morpheme) -> tuple[str, str]:
    """Return a word's part of a key, and its surface."""
    surface = word.raw_surface()
    form = _standard_form(word, surface).translate(_GLYPHS).lower().strip()
    return surface if form == surface else form, surface


_FORMS = WordCache(_folded)


@lru_cache(maxsize=1 << 15)
def spell(text: str) -> Spelling:
    """Return the key and words of a normalised term. They depend on the term alone, not its sentence."""
    if text.isascii():
        return Spelling(text, "".join(text.lower().split()), tuple(text.split()))
    words, forms, start = [], [], 0
    # A capital whose small letter is longer, as İ, stays as it is, so that offsets hold.
    lowered = lowered if len(lowered := text.lower()) == len(text) else text
    for piece in pieces(lowered):
        for form, surface in _FORMS.of(TOKENIZERS.terms.tokenize(piece, out=TOKENIZERS.term_words)):
            end = start + len(surface)
            if form:
                forms.append(form)
                # Terms share their words' strings, which saves much memory.
                words.append(surface if text.startswith(surface, start) else text[start:end])
            start = end
    key = _KANA_SPELLING.sub(lambda kana: _KANA[kana[0]], "".join(forms))
    return Spelling(text, text if key == text else key, tuple(words))

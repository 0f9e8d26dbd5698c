"""Which Latin words are abbreviations by their shape, and which are units, stages or plain English."""

import re
from pathlib import Path

_ENGLISH = frozenset(Path(__file__).with_name("english.txt").read_text("utf-8").split())
_UNIT = re.compile(
    r"[mμunpkdc]?(?:g|[lL]|m|mol|Eq|Osm|IU|U|Gy|Sv|Bq|Pa|V|W|Hz|s|sec|cal)[23]?"
    r"|(?i:[cm]m(?:Hg|H2O)|mEq|kcal|bpm|torr|ml|dl)"
    r"|cc|min|hr?s?|dB|Fr|fl|pp[mb]|rpm|atm|lb|[kKM]Hz"
).fullmatch
# Scanned notes have O for 0, and l for 1.
_QUANTITY = re.compile("[0-9Ol]+(?=[a-zμ])(.+)").fullmatch
_NUMERAL_OR_STAGE = re.compile(
    r"(?:X{0,2}(?:I[VX]|V?I{1,3}|V)|XX?)(?:[a-cA-C][12]?)?"
    r"|(?:y?[cp])?(?:T(?:[0-4][a-d]?|is|X)|[NM][0-3][a-c]?)(?:[NM][0-3Xx]?[a-c]?)*"
    r"|(?:y?[cp])[TNM]|E[1-4]V.{0,4}"
).fullmatch
_ROMAN = re.compile("(?:I[VX]|VI{0,3}|I{1,3})[a-cA-C]?").fullmatch
_GRADED = re.compile(" ?(?:[度期型群級音]|因子|誘導)").match
_GRADE = re.compile("(?i:stage|grade|class|type|nyha|ステージ|グレード|クラス|分類|第) ?$").search
_ACRONYM = re.compile(
    r"(?=(?:.*[A-ZΑ-ω]){2})(?!.*[a-z]{4})(?![A-Z]{9}).{2,14}|(?:[A-Za-z]\.){1,3}[A-Za-z]\.?"
).fullmatch
_CONTRACTION = re.compile(r"[A-Z][a-z]{1,2}|[A-Za-z][b-df-hj-np-tv-xz]{1,4}|[A-Za-z]/[A-Za-z]").fullmatch


def is_plain(form: str) -> bool:
    """Return whether this is a unit, numeral, stage or English word, unless a list spells it just so."""
    unit = quantity[1] if (quantity := _QUANTITY(form)) else form
    english = _ENGLISH.issuperset(re.split("[-/&]", form.lower()))
    return english or all(map(_UNIT, form.split("/"))) or bool(_UNIT(unit) or _NUMERAL_OR_STAGE(form))


def looks_abbreviated(form: str) -> bool:
    """Return whether a Latin form that no list holds is an abbreviation: `TPL`, `Vte`, `wk`, `N/C`."""
    return bool(_ACRONYM(form) or _CONTRACTION(form)) and not is_plain(form)


def is_numeral(text: str, start: int, end: int) -> bool:
    """Return whether a form is a Roman numeral here, as in `IV度`, whatever a list says."""
    return bool(_ROMAN(text, start, end) and (_GRADED(text, end) or _GRADE(text, max(0, start - 8), start)))


def reads_as_word(form: str) -> bool:
    """Return whether a form must not be matched in another case: `mg` is not `Mg`, nor `as` `AS`."""
    return len(form) < 2 or bool(_UNIT(form)) or (not form.isupper() and form.lower() in _ENGLISH)

"""Latin forms and values, which Sudachi cuts in the wrong places: `SpO298%` is `SpO2` and `98%`."""

import re

_LETTER = "A-Za-zÀ-ÖØ-öø-ÿΑ-Ωα-ω"
_UNIT = (
    r"(?:(?i:mmHg|cmH2O|Torr|kcal|mEq|mmol|mOsm|[mμunpk]g|[mdμu]l|[cmμn]m[23]?|m2|bpm|cc|min|sec|hr|day|IU|Gy|Fr|Hz|dB|fl)"
    r"|°C?|[%‰]|[gLlmhU])(?![A-Za-z])"
)
# These are units only right after a number.
_TIGHT_UNIT = r"(?:[TAVCPGJWEwdsyMFxγ]|Cap|cap|tab|Tab|ms|st|nd|rd|th)(?![A-Za-z])"
_COUNTER = (
    "時間|週間|日間|年間|分間|[ヶケかカヵ箇]月間?|[ヶケかカヵ箇]所|日分|回分|病日|単位"
    "|錠|包|滴|枚|本|個|回|歳|才|年生?|月|週"
    "|日(?!常|中)|時半?|分(?!泌|娩|岐|類)|秒|度|割|人|名|例|件|つ|口(?!腔|唇)|点(?!滴|眼)"
    "|倍|番|階|号室?|円|杯|食(?!事|欲|道)"
    "|袋|歩(?!行)|横指|代|万|千|億|段階?|周|往復|コース|クール|カプセル|アンプル|リットル|キロ|グラム|センチ|ミリ|メートル"
)
_AFTER_VALUE = (
    "台|程度|程|ほど|くらい|ぐらい|頃|ごろ|目|間|前後|以上|以下|以内|以降|未満|毎|ごと|おき"
    "|前(?!腕|額)|後(?!頭|腹)|時"
)
_PER = rf"(?: ?/(?:{_UNIT}|分|日|時間?|回|週|秒))"
_VALUE = (
    rf"(?:第|令和|平成|昭和|分(?<![一-龥]分))?[0-9]+(?:[.,:/~×x-][0-9]+)*"
    rf"(?: ?{_UNIT}|{_TIGHT_UNIT}|(?:{_COUNTER}){{1,2}})?{_PER}*(?:{_AFTER_VALUE}){{0,2}}"
)
# A number that is part of a name: 2型糖尿病, 第3腰椎, 12誘導心電図.
_ORDINAL = (
    r"[0-9]型|第[0-9]{1,2}(?=[一-龥])(?!病日|回|日|週|子|版)|[1-3]度(?=房室|熱傷|AV)|[0-9]{1,2}[次価](?=[一-龥ァ-ヺ])"
    r"|[0-9]{1,2}(?=誘導|トリソミー)|[1-9]点(?=杖|柵)|[357]分(?=粥)"
)
_NAMED_WITH_DIGITS = (
    r"(?i:(?:Sp|Sa|Pa|Sv|Scv|Fi|p|Et|Pet|Tc|V)?C?O2|Sp02|HCO3|NH3|(?:Hb)?A1c|CA ?19-9|CA125|CA15-3"
    r"|FEV1(?:\.0)?|COVID-?19|SARS-CoV-?2|O-?157)(?![A-Za-z])|(?:F?T[34]|B12|KL-6)(?![0-9A-Za-z.])"
)
# A number right after one of these is its value.
_MEASURE = (
    r"(?:(?i:[sdn]?BP|HR|PR|RR|BT|KT|BS|BW|BMI|JCS|GCS|NRS|VAS|MMT|RASS|NYHA|PEEP|PS|BE|CRP|WBC|RBC|Plt|Hb|Ht|Alb"
    r"|TP|BUN|Cre?|eGFR|AST|ALT|Na|Cl|pH|EF|INR|BNP|Glu|Lac|Sat|MMSE|HDS-R|POD|day|No|ID)(?=-?[0-9])"
    r"|[TPRK](?=[0-9][0-9.])|JCS(?=I))"
)
_FORM = (
    rf"(?:[A-Za-z]\.){{1,3}}[A-Za-z](?![A-Za-z])\.?|[A-Z]\. ?[a-z]{{4,}}|[A-Za-z]/[A-Za-z](?![A-Za-z])"
    rf"|(?:[0-9]{{1,2}}-(?=[A-Z]{{2}})|[23](?=D))?[{_LETTER}]+(?:(?:[-&']|[0-9]{{1,2}}(?!{_UNIT}|{_TIGHT_UNIT}))[{_LETTER}]+){{0,5}}"
    rf"(?:-?[0-9]{{1,2}}(?![0-9]|[.:/~][0-9]|{_UNIT}|{_TIGHT_UNIT}|{_COUNTER}))?"
)
_PRIVATE = (
    r"https?://[!-~]+|[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@[A-Za-z0-9.-]+|[Ѐ-ԯ]+"
    r"|(?:氏名|名前|患者名|住所|生年月日) ?: ?[^\n、。,:]{1,30}(?![^\n、。, ])"
)
_GRADE = r"(?i:grade|stage) ?(?:[0-4]|I{1,3}|IV)[a-cA-C]?(?![A-Za-z])|(?<![A-Za-z]{4})I{1,3}[-ー][0-9]{1,3}"
_KANJI_VALUE = (
    "[一二三四五六七八九十数何]{1,3}(?:回|日間?|週間|時間|[かヶカ]月|年間?|錠|歳)(?:目|前|後|中|程度)?"
)
# After these words 後 is a time. Elsewhere it starts a name, as in 後腹膜.
_AFTERWARDS = "後(?:(?<=[そこ]の後)|(?<=た後))(?![ろ半遺])"
_SIGN = r"\( ?(?:[-ー―]|[1-4]?\+{1,3}|±) ?\)|[-+±](?<=[一-龥ぁ-ヺ].)(?![^ 、,。.\n])"
# Sudachi reads 所見なし as 所 and 見なし, which loses the negation.
_NONE = "なし(?<=[所意発]見なし)"

#: Each group's name is the kind of what it matches.
STRETCH = re.compile(
    rf"(?=[0-9{_LETTER}Ѐ-ԯ(+±第令平昭分氏名患住生後否な一二三四五六七八九十数何-])"
    rf"(?:(?P<private>{_PRIVATE})|(?P<sign>{_SIGN}|{_NONE})|(?P<ordinal>{_ORDINAL})|(?P<grade>{_GRADE})"
    rf"|(?P<latin>{_NAMED_WITH_DIGITS}|{_MEASURE}|{_FORM})|(?P<value>{_VALUE}|{_KANJI_VALUE})"
    rf"|(?P<time>{_AFTERWARDS})|(?P<ruled_out>否定的))"
)
UNIT = re.compile(rf"{_UNIT}|{_COUNTER}")

_HEADING = re.compile(r"(?:[SOA](?:[/&][OAP])?|AP|SOAP|P(?![ :]*[0-9]{2}))(?:[ :.)\]>】〉「(;\t\r\n]|$)")
_OPENERS = frozenset(" \t([<【〈#*•・-")


def is_heading(text: str, start: int) -> bool:
    """Return whether a SOAP heading starts here: `S`, `O)`, `【A/P】`, but not the pulse in `P 78`."""
    if not _HEADING.match(text, start):
        return False
    before = text[max(0, start - 8) : start].replace("\r", "\n").rpartition("\n")[2]
    return _OPENERS.issuperset(before) and len(before) < 8

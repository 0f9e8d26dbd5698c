"""Whether a Japanese term can account for the letters of a Latin form: 心房 gives A, and 細動 gives F."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..analysis import spell
from .lexicon import is_katakana

_ROWS = (
    "ア:AUE イ:IEY ウ:UWV エ:EAXNMLS オ:OA カキクケコ:CKQ ガギグゲゴ:G サシスセソ:SCT ザジズゼゾ:ZJDG "
    "タチツテト:TC ダデド:D ナニヌネノン:N ハヒヘホ:HP フ:FPH バビブベボヴ:BV パピプペポ:P マミムメモ:M "
    "ヤユヨ:YU ラリルレロ:RL ワ:WV"
)
_SOUNDS = {kana: letters for row, letters in re.findall(r"(\S+):(\S+)", _ROWS) for kana in row}
_LETTERS = re.compile("^[a-z]|[A-Z]").findall


def _letters(short: str) -> list[str]:
    return [letter.upper() for letter in _LETTERS(short)]


def support(short: str, long: str, initials: dict[str, str]) -> float:
    """Return the share of the capitals that the words can give. An unknown word may give any one."""
    given: set[str] = set()
    unknown = 0
    for word in spell(long).words:
        given.update(word.upper(), initials.get(word, ""), *[_SOUNDS.get(kana, "") for kana in word])
        unknown += len(word) > 1 and word not in initials and not is_katakana(word[0])
    letters = _letters(short)
    return min(1.0, (sum(letter in given for letter in letters) + unknown) / max(1, len(letters)))


def fit_initials(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the letters that each word stands for in Latin forms, by IBM translation model 1."""
    aligned = [(_letters(short), spell(long).words) for short, long in pairs]
    chance: dict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(8):
        expected: dict[tuple[str, str], float] = defaultdict(float)
        totals: dict[str, float] = defaultdict(float)
        for letters, words in aligned:
            for letter in letters:
                total = sum(chance[word, letter] for word in words)
                for word in words:
                    expected[word, letter] += chance[word, letter] / total
                    totals[word] += chance[word, letter] / total
        chance = {(word, letter): n / totals[word] for (word, letter), n in expected.items()}
    initials: dict[str, str] = defaultdict(str)
    for (word, letter), share in sorted(chance.items()):
        if share >= 0.12 and not word.isascii():
            initials[word] += letter
    return dict(initials)

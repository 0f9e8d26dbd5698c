"""The headers that thesaurus tables carry, and the roles that they give their columns."""

import re
from typing import NamedTuple

from ...files.columns import Column, find_columns, header_key
from ...files.options import ThesaurusOptions

_HEADERS = {
    "parent": (
        "parent_id|parent|parent_code|parent_node|parents|broader|is_a|親ID|親コード|親ノードID|親ノード|親番号"
        "|親|上位ID|上位コード|上位概念|上位語|上位分類|上位"
    ),
    "node": "node_id|node|concept_id|class_id|category_id|ノードID|ノード|概念ID|分類ID|カテゴリID|id",
    "code": (
        "薬価基準収載医薬品コード|ICD10-2013|ICD10|ICD10コード|ICD10_code|ICDコード|ICD_code|ICD|分類番号"
        "|分類コード|薬効分類番号|薬効分類コード|YJコード|個別医薬品コード|ATCコード|ATC_code|ATC|code|コード"
    ),
    "path": "path|hierarchy|パス|階層|分類パス|階層パス",
    "category": "category|class|group|分類|カテゴリ|カテゴリー|分野|種別|薬効分類|大分類|大項目",
    "label": (
        "label|label_ja|pref_label|node_label|ラベル|ノード名|分類名|分類項目|カテゴリ名|項目名|name|名称|名前"
    ),
    "label_en": "label_en|name_en|english|英語|英語名|英名|英語ラベル",
    "product": "品名|販売名|商品名|製品名|brand|brand_name|product|product_name",
    "term": (
        "term|word|用語|用語名|見出し本体|見出し語|見出し|単語|語句|語|病名表記|病名|傷病名|傷病名基本名称"
        "|疾患名|症状名|薬剤名|医薬品名|薬品名|検査名|出現形|表記"
    ),
    "terms": "terms|words|用語一覧",
    "synonyms": "synonyms|synonym|aliases|alt_label|alt_labels|同義語|別名|別称|類義語",
    "term_id": "term_id|用語ID|病名管理番号|傷病名コード|病名コード|レコードID番号",
    "ingredient": "成分名|一般名|ingredient|generic_name",
    "preferred": "preferred|preferred_term|優先語|代表語|標準病名|標準名|標準表記",
    "adoption": "採択区分",
    "exchange": "病名交換用コード",
    "change": "変更区分",
}
_NAMED_LEVELS = (
    ("大分類", "中分類", "小分類", "細分類"),
    ("大項目", "中項目", "小項目", "細項目"),
    ("大カテゴリ", "中カテゴリ", "小カテゴリ"),
    ("category", "subcategory"),
    ("カテゴリ", "サブカテゴリ"),
)
# These are common words, so they are levels only all together.
_WORD_LIST_LEVELS = ["類", "部門", "中項目", "分類項目"]
_NUMBERED_LEVEL = re.compile(
    r"(?:level|lv|l|category|class|レベル|階層|分類|カテゴリー?|第)(\d{1,2})(?:階層|層|分類)?"
)

NAMES = ("term", "terms", "label", "product", "ingredient")
IDS = ("parent", "node", "code", "term_id")
PLACES = ("parent", "node", "code", "path", "category")


class Roles(NamedTuple):
    #: The position of each role's column. The levels are the roles `0`, `1`, `2` from the top.
    at: dict[str, int]
    levels: list[str]


def thesaurus_columns(options: ThesaurusOptions) -> dict[str, Column]:
    levels = {str(depth): Column((), name) for depth, name in enumerate(options.level_columns)}
    return levels | {
        role: Column(headers.split("|"), getattr(options, f"{role}_column", None))
        for role, headers in _HEADERS.items()
    }


def find_roles(header: list[str], options: ThesaurusOptions) -> Roles:
    at = find_columns(header, thesaurus_columns(options))
    if not options.level_columns:
        named = {at[role] for role in at if getattr(options, f"{role}_column", None)}
        levels = [position for position in _level_positions(header) if position not in named]
        at |= {str(depth): position for depth, position in enumerate(levels)}
    return Roles(at, sorted(filter(str.isdecimal, at), key=int))


def _level_positions(header: list[str]) -> list[int]:
    keys = [header_key(name) for name in header]
    numbered = sorted((int(m[1]), at) for at, key in enumerate(keys) if (m := _NUMBERED_LEVEL.fullmatch(key)))
    named = ([keys.index(name) for name in names if name in keys] for names in _NAMED_LEVELS)
    if set(_WORD_LIST_LEVELS) <= set(keys):
        return [keys.index(name) for name in _WORD_LIST_LEVELS]
    levels = max([[at for _, at in numbered], *named], key=len)
    return levels if len(levels) > 1 else []


def header_score(header: list[str], options: ThesaurusOptions) -> int:
    """Return how many columns are known, if some say where a row belongs and some what it is called."""
    at, levels = find_roles(header, options)
    placed, called = any(role in at for role in PLACES), any(role in at for role in NAMES)
    enough = (
        len(levels) > 1 or "path" in at or ((placed or levels) and called) or {"parent", "node"} <= set(at)
    )
    return len(set(at.values())) if enough else 0

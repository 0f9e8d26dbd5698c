"""What is particular to three published lists: MEDIS's diseases, the drug prices and NINJAL's word list."""

import re

from ...analysis import normalise
from ...files.delimited import Row
from ...files.source import warn
from .draft import Draft
from .rows import Placed, Record

# These come without a header row: the shape of a row, and the names of its first columns.
_LAYOUTS = {
    r"\d,\d{8},[^,]+,[^,]*,\d,\w{4},.*": (
        "変更区分,病名管理番号,病名表記,病名表記カナ,採択区分,病名交換用コード,ICD10-2013"
    ),
    r"\d+,\d+,\w,\w,[^,]*,[^,]*,[^,]*,\d\.\d{4},.*": (
        "レコードID番号,見出し番号,レコード種別,類,部門,中項目,分類項目,分類番号,段落番号,小段落番号,語番号,"
        "見出し,見出し本体"
    ),
    r"\d\.\d{4},[^,\d][^,]*(?:,.*)?": "分類番号,分類項目",
}
_DELETED, _SYNONYM = "1", "3"

# A product's name is its brand, then in any order its form and strength, then its maker in brackets.
_FORMS = (
    "配合|OD|口腔内崩壊|徐放|腸溶|持続性|舌下|小児用|錠|軟?カプセル|細粒|顆粒|ドライシロップ|シロップ|内用|内服"
    "|経口|懸濁|点滴|静注|筋注|皮下注|注|輸液|透析|腹膜透析|眼?軟膏|油性|外用|貼付|坐剤|坐薬|[腟膣]|点眼|点鼻"
    "|点耳|耳科用|吸入|うがい|含嗽|消毒|原末|浣腸|チュアブル|トローチ|シリンジ|クリーム|ローション|エアゾール"
)
_SHORTEST_BRAND = 3
_AFTER_BRAND = re.compile(
    rf"(?<=.{{{_SHORTEST_BRAND}}})(?:{_FORMS})|(?<=.)[「(\[〈<“]"
    r"|(?<=[^\x00-\x7f])[ -]?\d|(?<=[A-Z])[ -]?[\d.]+(?:[mμ]?g|mL|%)"
)
# These also occur inside names (リンゲル, 当帰芍薬散), so they count only at the end.
_LAST_FORM = re.compile(
    "(?:DS|ゼリー|フィルム|キット|バッグ|(?<!リン)ゲル|テープ|パップ|パッチ|スプレー|エキス"
    "|(?<=[ァ-ーA-Z])[散末液]|[ ・-])$"
)
# What notes leave off an ingredient's name.
_INGREDIENT_END = re.compile(
    r"\(遺伝子組換え\)(?:\[.*)?$|(?<=[湯散丸飲])エキス$|[一二三四五六七八九十]*水和物$"
)
# Notes leave off the salt too. Only a name in katakana stands without it: 塩化ナトリウム does not.
_SALT = re.compile(
    "([ァ-ー]{4,}?)(?:(?:塩|臭化水素|硫|硝|酢|酒石|ベシル|メシル|トシル|マレイン|フマル|コハク|リン|クエン|パモ)酸塩"
    "|ナトリウム|カリウム|カルシウム|マグネシウム)(?:水和物)?"
)


def published_header(rows: list[Row]) -> list[str]:
    """Return the column names of a published list that has none, if the first row is one of its rows."""
    first = ",".join(cell.strip() for cell in rows[0][1])
    return next((names.split(",") for shape, names in _LAYOUTS.items() if re.fullmatch(shape, first)), [])


def current_diseases(records: list[Record], name: str) -> list[Record]:
    """Return the MEDIS rows in use that have a code, each with the preferred name of its exchange code."""
    current = [(origin, row) for origin, row in records if row.get("change") != _DELETED]
    preferred = {
        row.get("exchange"): row.get("term", "") for _, row in current if row["adoption"] != _SYNONYM
    }
    for _, row in current:
        if row.get("exchange"):
            row.setdefault("preferred", preferred.get(row["exchange"], ""))
    if uncoded := [origin for origin, row in current if row.get("code") == ""]:
        warn(
            f"Left out {len(uncoded):,} names in {name} that have no ICD-10 code, the first at {uncoded[0]}."
        )
    return [(origin, row) for origin, row in current if row.get("code") != ""]


def brand_of(product: str) -> str:
    """Return the name as notes write it: `ユーロジン` for `ユーロジン１ｍｇ錠`."""
    brand = _AFTER_BRAND.split(normalise(product), maxsplit=1)[0]
    while (form := _LAST_FORM.search(brand)) and form.start() >= _SHORTEST_BRAND:
        brand = brand[: form.start()]
    return brand if len(brand) >= _SHORTEST_BRAND else ""


def add_drugs(draft: Draft, placed: list[Placed]) -> None:
    """Add each ingredient, each brand and each product, with the ingredient as their preferred term."""
    brands: dict[tuple[str, str], list[Record]] = {}
    for origin, row, node in placed:
        ingredient = normalise(row["ingredient"])
        draft.add_names([ingredient, _INGREDIENT_END.sub("", ingredient)], node, origin)
    for origin, row, node in placed:
        draft.add_term(row["product"], node, origin, id=row.get("term_id", ""), preferred=row["ingredient"])
        salt = _SALT.fullmatch(normalise(row["ingredient"]))
        for name in (brand_of(row["product"]), salt[1] if salt else ""):
            brands.setdefault((name, node), []).append((origin, row))
    for (brand, node), products in brands.items():
        # A name that covers several ingredients leads to none of them.
        ingredient, *others = {row["ingredient"] for _, row in products}
        draft.add_term(brand, node, products[0][0], preferred="" if others else ingredient)

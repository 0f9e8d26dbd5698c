import pytest

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.thesaurus.readers import read_thesaurus
from spacy_thesaurus.thesaurus.readers.masters import brand_of

PLACES = {"心不全": "疾患/循環器", "狭心症": "疾患/循環器", "肺炎": "疾患/呼吸器", "感冒": "疾患"}
SHAPES = {
    "terms in a cell": "id,parent_id,label,terms\n1,,疾患,感冒\n2,1,循環器,心不全|狭心症\n3,1,呼吸器,肺炎",
    "repeated": "id,parent,label,terms\n2,1,循環器,心不全\n1,NULL,疾患,感冒\n3,1,呼吸器,肺炎\n2,,,狭心症",
    "commas": "コード,親コード,名称,用語一覧\n1,0,疾患,感冒\n2,1,循環器,心不全、狭心症\n3,1,呼吸器,肺炎",
    "levels": "大分類,中分類,病名\n疾患,循環器,心不全\n疾患,循環器,狭心症\n疾患,呼吸器,肺炎\n疾患,,感冒",
    "merged cells": "病名一覧\n\nLevel 1,Level 2,Term\n疾患,,感冒\n,循環器,心不全\n,,狭心症\n,呼吸器,肺炎",
    "a path": "path,term\n疾患 > 循環器,心不全\n疾患 > 循環器,狭心症\n疾患>呼吸器,肺炎\n疾患,感冒",
    "slashes": "用語\t階層\n心不全\t/疾患/循環器\n狭心症\t/疾患/循環器\n肺炎\t/疾患/呼吸器\n感冒\t/疾患",
    "listed prefixes": "code,label,term\n01,疾患,感冒\n0101,循環器,心不全\n0101,,狭心症\n0102,呼吸器,肺炎",
    "dotted codes": "code,label,term\n1,疾患,感冒\n1.1,循環器,心不全\n1.1,,狭心症\n1.10,呼吸器,肺炎",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tree(load, places, shape, encoding):
    assert places(load("tree.csv", SHAPES[shape].replace("\n", "\r\n").encode(encoding))) == PLACES


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "k,up,n,w\n1,,疾患,\n2,1,循環器,心不全",
            {"node_column": "k", "parent_column": "up", "label_column": "n", "term_column": "w"},
        ),
        ("b,a,w\n循環器,疾患,心不全", {"level_columns": ("a", "b"), "term_column": "w"}),
        ("疾患,循環器,心不全", {"level_columns": ("1", "2"), "term_column": "3"}),
        (
            "where,w\n疾患・循環器,心不全",
            {"path_column": "where", "path_separator": "・", "term_column": "w"},
        ),
        (
            "c,a,b,w\n0102,疾患,循環器,心不全",
            {"code_column": "c", "code_lengths": (2, 4), "level_columns": ("a", "b"), "term_column": "w"},
        ),
    ],
)
def test_columns_can_be_named(load, places, content, options):
    assert places(load("tree.csv", content, **options)) == {"心不全": "疾患/循環器"}


def test_a_folder_keeps_ids_parents_term_ids_and_preferred_terms(write, tmp_path):
    write("nodes.tsv", "id\tparent_id\tlabel\n007\t\t薬\n7\t\t毒\n1.1000\t7\t鎮痛薬\n1.1000\t007\t鎮痛薬\n")
    write("terms.tsv", "term\tnode_id\tterm_id\tpreferred\nｶﾛﾅｰﾙ\t1.1000\t0042\tアセトアミノフェン\n")
    thesaurus = read_thesaurus(tmp_path)
    assert {id: node.parents for id, node in thesaurus.nodes.items()} == {
        "007": (),
        "7": (),
        "1.1000": ("7", "007"),
    }
    assert [(t.text, t.node, t.id, t.preferred) for t in thesaurus.terms] == [
        ("カロナール", "1.1000", "0042", "アセトアミノフェン")
    ]


def test_a_workbook_may_hold_nodes_and_terms_on_two_sheets_with_numbers_for_ids(workbook):
    nodes = [["ID", "親ID", "名称"], [(7, "000"), None, "疾患"], [(1.1, "0.0000"), (7, "000"), "循環器"]]
    path = workbook("tree.xlsx", terms=[["用語", "ノードID"], ["心不全", (1.1, "0.0000")]], nodes=nodes)
    thesaurus = read_thesaurus(path)
    assert [node.id for node in thesaurus.path("1.1000")] == ["007", "1.1000"]
    assert [term.text for term in thesaurus.terms] == ["心不全"]


def test_labels_are_the_terms_of_a_table_that_has_no_others(load, places):
    thesaurus = load("tree.csv", 'id,parent,name,synonyms\n1,,薬,\n2,1,活性型D,"1,25-D, カルシトリオール"')
    assert [(t.text, t.preferred) for t in thesaurus.terms] == [
        ("薬", ""),
        ("活性型D", "活性型D"),
        ("1,25-D", "活性型D"),
        ("カルシトリオール", "活性型D"),
    ]
    assert places(load("tree.csv", "用語,上位語\n疾患,\n肺炎,疾患")) == {"疾患": "疾患", "肺炎": "疾患/肺炎"}


def test_one_label_under_two_parents_is_two_nodes(load):
    thesaurus = load("tree.csv", "大分類,中分類,用語\n薬,その他,水\n検査,その他,視診\n薬/その他,,塩")
    assert len({term.node for term in thesaurus.terms}) == 3


def test_code_lengths_make_the_tree_and_the_whole_code_is_the_terms_id(load):
    thesaurus = load("tree.csv", "用語,コード\n心不全,010203\n感冒,01", code_lengths=(2, 4))
    assert [(t.text, t.node, t.id) for t in thesaurus.terms] == [
        ("心不全", "0102", "010203"),
        ("感冒", "01", ""),
    ]
    assert thesaurus.nodes["0102"].parents == ("01",)


def test_a_table_that_shows_no_tree_says_so(load, caplog):
    load("codes.csv", "用語,コード\n心不全,0102\n肺炎,0103")
    load("ids.csv", "id,super,label\n1,,疾患\n2,1,肺炎")
    assert "--code-lengths" in caplog.text
    assert "--parent-column" in caplog.text


def test_running_numbers_beside_a_category_are_term_ids(load):
    thesaurus = load("tree.csv", "コード,用語,分類\n001,心不全,循環器\n002,肺炎,呼吸器")
    assert [(term.node, term.id) for term in thesaurus.terms] == [("循環器", "001"), ("呼吸器", "002")]


def test_icd10_codes_hang_under_their_chapters(load):
    thesaurus = load("tree.csv", "病名,コード\n心不全,I50.9\n高血圧症,I10\n貧血,D64.9\n腫瘍,D48.9")
    assert {t.text: [node.id for node in thesaurus.path(t.node)] for t in thesaurus.terms} == {
        "心不全": ["I00-I99", "I50", "I50.9"],
        "高血圧症": ["I00-I99", "I10"],
        "貧血": ["D50-D89", "D64", "D64.9"],
        "腫瘍": ["C00-D48", "D48", "D48.9"],
    }


def test_the_medis_master_loads_without_its_header(load, caplog):
    rows = [
        "0,90000001,甲型肺炎,カナ,1,ZZ01,J189",
        "0,90000002,甲型肺臓炎,カナ,3,ZZ01,J189",
        "1,90000003,廃止病,カナ,1,ZZ02,K297",
        "0,90000004,乙型病,カナ,2,ZZ03,E109a",
        "0,90000005,未分類病,カナ,1,ZZ04,",
    ]
    text = "".join('"' + row.replace(",", '","') + '","",""\r\n' for row in rows)
    assert [(t.text, t.node, t.id, t.preferred) for t in load("nmain.txt", text.encode("cp932")).terms] == [
        ("甲型肺炎", "J189", "90000001", "甲型肺炎"),
        ("甲型肺臓炎", "J189", "90000002", "甲型肺炎"),
        ("乙型病", "E109", "90000004", "乙型病"),
    ]
    assert "line 5" in caplog.text


def test_the_word_list_loads_without_its_header_and_keeps_its_zeros(load):
    thesaurus = load("bunrui.txt", "000001,00001,A,体,自然,生命,病気,1.5720,01,01,01,熱（ねつ）,熱,ねつ,つね")
    [term] = thesaurus.terms
    assert (term.text, term.id) == ("熱", "000001")
    assert [node[:2] for node in thesaurus.path(term.node)] == [
        ("1", "体"),
        ("1.5", "自然"),
        ("1.57", "生命"),
        ("1.5720", "病気"),
    ]
    assert load("items.csv", "項目一覧\n1.5720,病気,12\n").terms[0].node == "1.5720"


def test_a_brand_in_the_price_list_leads_to_its_ingredient(load):
    thesaurus = load(
        "prices.csv",
        "区分,薬価基準収載医薬品コード,成分名,品名\n内用薬,2179999F1010,カソウジピン,テストジン錠５ｍｇ「甲」\n"
        "外用薬,2649999M1010,甲酸,マゼロン軟膏１％\n外用薬,2649998M1010,乙酸,マゼロンクリーム２％\n",
    )
    assert [(t.node, t.preferred) for t in thesaurus.lookup("テストジン")] == [("217", "カソウジピン")]
    assert thesaurus.lookup("テストジン錠5mg「甲」")[0].id == "2179999F1010"
    assert [term.preferred for term in thesaurus.lookup("マゼロン")] == [""]
    assert [node[:2] for node in thesaurus.path("217")[1:]] == [("21", "循環器官用薬"), ("217", "血管拡張剤")]


@pytest.mark.parametrize(
    ("product", "brand"),
    [
        ("アムロジンＯＤ錠２．５ｍｇ", "アムロジン"),
        ("ポララミン散１％", "ポララミン"),
        ("モーラステープ２０ｍｇ", "モーラス"),
        ("５－ＦＵ注２５０ｍｇ", "5-FU"),
        ("ビタミンＢ１２注", "ビタミンB12"),
        ("乳酸リンゲル液", "乳酸リンゲル"),
        ("当帰芍薬散エキス顆粒（医療用）", "当帰芍薬散"),
        ("生理食塩液", "生理食塩液"),
    ],
)
def test_a_brand_is_the_product_without_form_strength_and_maker(product, brand):
    assert brand_of(product) == brand


NODES = "id\tparent_id\tlabel\nI21\t\t心筋梗塞\n007\tI21\t前壁\n"
TERMS = "term\tnode_id\n梗塞\tI21\n"


@pytest.mark.parametrize(
    ("nodes", "terms", "message"),
    [
        (NODES + "x\tgone\t他\n", TERMS, r'nodes.tsv, line 4: parent "gone" is not in .*Add that node'),
        (
            NODES,
            TERMS + "壊死\tI2l\n",
            r'terms.tsv, line 3: node "I2l" is not in .*nodes.tsv. Did you mean "I21"',
        ),
        (NODES, TERMS + "壊死\t7\n", r'line 3: node "7" .* Did you mean "007"\? A spreadsheet drops zeros'),
        (NODES + "a\tb\t甲\nb\ta\t乙\n", TERMS, r'nodes.tsv, line (4: parent "b"|5: parent "a") .* cycle'),
        (NODES + "a\ta\t甲\n", TERMS, r'nodes.tsv, line 4: parent "a" of node "a" makes a cycle'),
        (NODES + "007\t\t後壁\n", TERMS, r'line 4: node "007" has another label at .*line 3'),
        (NODES + "\tI21\t無名\n", TERMS, "nodes.tsv, line 4: the node is empty"),
        (NODES, TERMS + "壊死\t\n", "terms.tsv, line 3: the node is empty"),
        (NODES + "※は暫定\n", TERMS, "nodes.tsv, line 4 has 1 cells"),
        (NODES, "term\tnode_id\n", "yields no term"),
        (NODES, "梗塞\tI21\n", "terms.tsv, line 1: no header"),
        (NODES, None, "terms.tsv does not exist"),
    ],
)
def test_a_fault_in_the_tree_names_its_file_line_and_id(write, tmp_path, nodes, terms, message):
    write("nodes.tsv", nodes)
    if terms is not None:
        write("terms.tsv", terms)
    with pytest.raises(InputError, match=message):
        read_thesaurus(tmp_path)


def test_a_code_that_lost_its_zeros_is_refused(load):
    with pytest.raises(InputError, match=r'line 4: code "1\.572" .* drops zeros'):
        load("tree.csv", "用語,分類番号\n熱,1.5721\n咳,1.5721\n病,1.572")


def test_a_list_in_which_most_codes_lost_their_zeros_is_not_taken_for_another_scheme(load):
    with pytest.raises(InputError, match=r'line 3: code "1\.572" .* drops zeros'):
        load("tree.csv", "用語,分類番号\n熱,1.5721\n病,1.572\n事,1.1\n類,1.11")


@pytest.mark.parametrize("stray", ["-", "NaN", "n/a"])
def test_a_placeholder_among_codes_does_not_become_a_class(load, stray):
    with pytest.raises(InputError, match=f'line 4: code "{stray}"'):
        load("tree.csv", f"用語,分類番号\n熱,1.5721\n咳,1.5721\n病,{stray}")


def test_a_code_that_excel_rounded_is_refused(load):
    with pytest.raises(InputError, match="line 2: a spreadsheet has rounded the id in column 2"):
        load("tree.csv", "用語,コード\n甲錠,4.98712E+12\n乙錠,4.98712E+12")


def test_a_named_column_that_is_not_there_is_refused(load):
    with pytest.raises(InputError, match='no column "official"'):
        load("tree.csv", SHAPES["levels"], preferred_column="official")


def test_an_ingredient_is_known_without_its_hydrate(load):
    thesaurus = load("prices.csv", "コード,成分名,品名\n4211002F1027,ヌポポミド三水和物,ヘモモ錠５０ｍｇ")
    assert [term.preferred for term in thesaurus.lookup("ヌポポミド")] == ["ヌポポミド三水和物"]


def test_a_name_without_its_salt_leads_to_the_ingredient_if_there_is_only_one(load):
    ingredients = ["ヌポポリン塩酸塩", "ヘモモミド硫酸塩", "ヘモモミドナトリウム", "塩化カリウム"]
    rows = [f"2171022F102{n},{name},製品{n}" for n, name in enumerate(ingredients)]
    thesaurus = load("prices.csv", "\n".join(["コード,成分名,品名", *rows]))
    found = [
        [term.preferred for term in thesaurus.lookup(name)] for name in ("ヌポポリン", "ヘモモミド", "塩化")
    ]
    assert found == [["ヌポポリン塩酸塩"], [""], []]

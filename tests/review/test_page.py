"""The page in a real Chromium, against the real command."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spacy_thesaurus import Annotator
from spacy_thesaurus.thesaurus import Node, Thesaurus
from spacy_thesaurus.thesaurus.decisions import Decision

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, model, serving, tmp_path):
    notes = tmp_path / "notes.jsonl"
    notes.write_text(json.dumps({"id": "a", "text": f"{MARKUP}過敏性肺炎を認めた。"}))
    with serving(model, notes, "--reviewer", "aoki") as url, browser.new_context(locale="en-GB") as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url)
        at(page, "過敏性肺炎")
        yield page
        assert faults == []


def at(page, term):
    expect(page.locator("#panel[aria-busy=false] h2")).to_have_text(term)


def told(page, text):
    expect(page.locator("#message")).to_contain_text(text)


def answer(page, title, text=None, *keys):
    expect(page.locator("dialog h2")).to_contain_text(title)
    if text is not None:
        page.locator("dialog > input").fill(text)
    for key in (*keys, "Enter"):
        page.keyboard.press(key)


def stored(model):
    return [(each.action, each.text, each.node or each.target) for each in model.curation.decisions()]


def test_each_kind_of_decision_is_made_from_the_keyboard(page, model):
    page.keyboard.press("Enter")
    at(page, "踵骨骨折")
    page.keyboard.press("n")
    answer(page, "A node for 踵骨骨折", "disease")
    at(page, "トブラマイシン")
    page.keyboard.press("s")
    answer(page, "means the same", "クラリス")
    at(page, "XQZ")
    page.keyboard.press("e")
    answer(page, "expansion of XQZ", "試験指標")
    at(page, "器質化肺炎")
    page.keyboard.press("b")
    answer(page, "right extent", "骨折")
    expect(page.locator("dialog .error")).to_contain_text("part of the term")
    answer(page, "right extent", "肺炎")
    at(page, "眼窩底骨折")
    page.keyboard.press("c")
    answer(page, "The parent")
    answer(page, "under Fracture", "顔面骨折")
    told(page, "眼窩底骨折: Accepted → 顔面骨折")
    new = model.curation.decisions()[-1].node
    assert stored(model) == [
        ("accept", "過敏性肺炎", "007"),
        ("accept", "踵骨骨折", "disease"),
        ("synonym", "トブラマイシン", "クラリス"),
        ("expand", "XQZ", "試験指標"),
        ("boundary", "肺炎", ""),
        ("node", "顔面骨折", new),
        ("accept", "眼窩底骨折", new),
    ]
    assert {decision.reviewer for decision in model.curation.decisions()} == {"aoki"}
    assert Annotator(model).annotate("過敏性肺炎あり。")["terms"][0]["status"] == "known"


def test_quick_keys_keep_their_order_and_a_held_key_decides_once(page, model):
    page.keyboard.press("?")
    for key in ("Escape", "x", "Enter", "x", "u"):
        page.keyboard.press(key)
    told(page, "Undone: トブラマイシン")
    at(page, "トブラマイシン")
    for _ in range(4):
        page.keyboard.down("x")
    page.keyboard.up("x")
    told(page, "トブラマイシン: Rejected")
    assert [action for action, _, _ in stored(model)] == ["reject", "accept", "reject"]

    page.reload()
    page.select_option("#status", "accepted")
    at(page, "踵骨骨折")
    expect(page.locator("#detail .note")).to_contain_text("aoki")
    page.keyboard.press("r")
    told(page, "Undone: 踵骨骨折")
    page.keyboard.press("n")
    expect(page.locator("dialog [aria-selected=true]")).to_contain_text("Fracture")
    answer(page, "A node for", None, "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowDown")
    told(page, "踵骨骨折: Accepted → Antibiotic")


def test_a_short_form_marked_as_no_abbreviation_gets_nodes_without_another_key(page):
    page.locator("#rows .term", has_text="XQZ").click()
    expect(page.locator("#detail h3").first).to_have_text("Expansions")
    page.keyboard.press("t")
    expect(page.locator("#detail h3").first).to_have_text("Nodes")
    expect(page.locator("#detail button.option").first).to_be_visible()


def test_confident_rows_of_a_branch_are_accepted_together_and_undone_together(page, model):
    page.keyboard.press("f")
    answer(page, "Filter by branch", "疾患")
    expect(page.locator("#rows .term")).to_have_text(["過敏性肺炎", "踵骨骨折", "器質化肺炎", "眼窩底骨折"])
    page.keyboard.press("g")
    page.select_option("dialog select", "0.5")
    page.locator("dialog label", has_text="器質化肺炎").get_by_role("checkbox").uncheck()
    page.get_by_role("button", name="Accept 3").click()
    told(page, "Accepted 3 terms")
    expect(page.locator("#rows .term")).to_have_text(["器質化肺炎"])
    assert [text for _, text, _ in stored(model)] == ["過敏性肺炎", "踵骨骨折", "眼窩底骨折"]
    page.keyboard.press("u")
    expect(page.locator("#rows .term")).to_have_text(["過敏性肺炎", "踵骨骨折", "器質化肺炎", "眼窩底骨折"])
    assert stored(model) == []


def test_markup_stays_text_in_both_languages_and_a_clash_is_shown(page, model, make_thesaurus):
    expect(page.locator(".example")).to_have_text(f"{MARKUP}過敏性肺炎を認めた")
    model.curation.decide([Decision.accept("過敏性肺炎", "disease")], MARKUP)
    page.keyboard.press("x")
    told(page, f"{MARKUP} decided this otherwise")
    expect(page.locator("#detail .note")).to_contain_text(f"Accepted → Disease — {MARKUP}")

    source = make_thesaurus()
    model.curation.put_thesaurus(Thesaurus([*source.nodes.values(), Node("x", MARKUP)], source.terms))
    page.get_by_role("button", name="日本語").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("用語レビュー")
    page.keyboard.press("f")
    expect(page.locator("dialog .choice")).to_have_text(["▸疾患", "▸医薬品", MARKUP])
    assert page.locator("img").count() == 0


def test_a_refusal_is_in_the_language_of_the_page(page, model):
    page.get_by_role("button", name="日本語").click()
    expect(page.locator("h1")).to_have_text("用語レビュー")
    expect(page.locator(".example")).to_contain_text("過敏性肺炎")
    model.curation.decide([Decision.accept("過敏性肺炎", "disease")], "other")
    page.keyboard.press("x")
    told(page, "別の判定をしています")

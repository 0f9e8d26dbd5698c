"""The commands, each in a process of its own."""

import csv
import io
import json
from html.parser import HTMLParser

import pytest


def results(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_model_is_made_taught_merged_and_made_to_forget(command, examples, tmp_path):
    def info(folder):
        return results(command("info", "--check", "--model", folder))[0]

    first, second = tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        command("init", folder, "--thesaurus", examples / "thesaurus", "--empty")
    empty = info(first)
    learned = command("learn", examples / "notes.jsonl", "--model", first)
    assert (learned.stdout, "6" in learned.stderr) == ("", True)
    command("merge", first, "--model", second)
    assert (info(second)["documents"], info(second)["digest"]) == (6, info(first)["digest"])
    command("forget", "n3", "n4", "n5", "n6", "--patient", "p1", "--model", second)
    assert (info(second)["documents"], info(second)["digest"]) == (0, empty["digest"])


def test_annotate_keeps_order_and_fields_with_any_number_of_jobs(command, example_texts):
    notes = [{"id": f"{i:04}", "ward": i % 3, "text": example_texts[i % 6]} for i in range(1500)]
    lines = "".join(json.dumps(note) + "\n" for note in notes)
    alone = command("annotate", "-", input=lines)
    assert [(result["id"], result["ward"]) for result in results(alone)] == [
        (n["id"], n["ward"]) for n in notes
    ]
    assert command("annotate", "-", "--jobs", "2", input=lines).stdout == alone.stdout


def test_place_and_expand_answer_each_line_of_input(command):
    placed = results(
        command("place", "--input", "-", "--top", "2", input="頭痛\n\nカテコールアミン心筋症\n頭痛\n")
    )
    assert [entry["text"] for entry in placed] == ["頭痛", "", "カテコールアミン心筋症", "頭痛"]
    assert (placed[0]["status"], len(placed[2]["candidates"]), "start" in placed[0]) == ("known", 2, False)
    expanded = results(command("expand", "--input", "-", input="Ca\tCa 8.7\nCa\t肺Caの術後\n"))
    assert [entry["expansion"] for entry in expanded] == ["カルシウム", "癌"]


def test_the_readable_views_show_text_as_text(command):
    note = json.dumps({"id": "[bold]n", "text": "\x1b[2J頭痛なし [red]"})
    shown = command("annotate", "-", "--format", "text", input=note).stdout
    assert "\x1b" not in shown
    assert all(part in shown for part in ("[bold]n", "[red]", "頭痛", "known", "absent"))
    assert "nearest" in command("place", "カテコールアミン心筋症", "--explain", "--format", "text").stdout
    assert "心臓カテーテル" in command("expand", "心カテ", "--format", "text").stdout


def test_the_page_is_self_contained_and_shows_markup_as_text(command):
    class Page(HTMLParser):
        def __init__(self):
            super().__init__()
            self.tags, self.text = set(), ""

        def handle_starttag(self, tag, attributes):
            self.tags |= {tag, *dict(attributes)}

        def handle_data(self, data):
            self.text += data

    note = {"id": "<img src=x>", "text": "<script>alert(1)</script>心カテ予定。"}
    page = Page()
    page.feed(command("annotate", "-", "--format", "html", input=json.dumps(note)).stdout)
    assert not page.tags & {"script", "img", "src", "href"}
    assert all(part in page.text for part in ("<img src=x>", "心臓カテーテル"))


def test_csv_has_a_row_for_each_mention(command):
    printed = command(
        "annotate", "-", "--format", "csv", input='{"id": "n", "text": "頭痛あり。腹痛なし。"}'
    ).stdout
    rows = csv.DictReader(io.StringIO(printed.lstrip("\ufeff")))
    assert [(row["text"], row["assertion"]) for row in rows] == [("頭痛", "present"), ("腹痛", "absent")]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["learn", "good.jsonl", "missing.jsonl"], ["missing.jsonl"]),
        (["learn", "broken.jsonl"], ["broken.jsonl", "line 2"]),
        (["learn", "good.jsonl", "clash.jsonl"], ["clash.jsonl", "line 1", "--amend", "--id-prefix"]),
        (["learn", "huge.jsonl"], ["huge.jsonl", "limit"]),
        (["forget", "nobody"], ["nobody"]),
        (["merge", "nowhere"], ["nowhere", "init"]),
        (["place"], ["--input"]),
        (["place", "頭痛", "--method", "magic"], ["magic", "maeda"]),
    ],
)
def test_bad_input_gives_one_message_and_an_unchanged_model(command, small_model, tmp_path, arguments, named):
    good = '{"id": "1", "text": "秘密の頭痛"}\n'
    (tmp_path / "good.jsonl").write_text(good, "utf-8")
    (tmp_path / "broken.jsonl").write_text(good + '{"id": "2", "text": "秘密の\n', "utf-8")
    (tmp_path / "clash.jsonl").write_text(good.replace("頭痛", "腹痛"), "utf-8")
    (tmp_path / "huge.jsonl").write_text(good.replace("頭痛", "あ" * 2_000_000), "utf-8")
    model = small_model()
    before = model.info()["model"]
    done = command(*arguments, "--model", model.path, check=False, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert [part for part in named if part not in done.stderr] == []
    assert "秘密" not in done.stderr
    assert model.info()["model"] == before


def test_init_leaves_nothing_behind_a_bad_thesaurus_and_overwrites_nothing(command, tmp_path):
    (tmp_path / "nodes.tsv").write_text("id\tparent_id\tlabel\na\tb\tA\nb\ta\tB\n")
    (tmp_path / "terms.tsv").write_text("term\tnode_id\n頭痛\ta\n", "utf-8")
    assert (
        "nodes.tsv, line" in command("init", tmp_path / "model", "--thesaurus", tmp_path, check=False).stderr
    )
    assert "already exists" in command("init", tmp_path, check=False).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["nodes.tsv", "terms.tsv"]

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from spacy_thesaurus import Document, Model
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus

NODES = [
    Node("disease", "疾患", (), "Disease"),
    Node("007", "肺炎", ("disease",), "Pneumonia"),
    Node("1.1000", "骨折", ("disease",), "Fracture"),
    Node("drug", "医薬品", (), "Drug"),
    Node("antibiotic", "抗菌薬", ("drug",), "Antibiotic"),
]
TERMS = {
    "007": "肺炎 細菌性肺炎 間質性肺炎 誤嚥性肺炎 ウイルス性肺炎 好酸球性肺炎 市中肺炎 院内肺炎",
    "1.1000": "骨折 大腿骨骨折 肋骨骨折 圧迫骨折 疲労骨折 鎖骨骨折 上腕骨骨折 骨盤骨折",
    "antibiotic": "バンコマイシン エリスロマイシン アジスロマイシン クリンダマイシン ゲンタマイシン",
}
# Each line is a sentence, and in how many notes it stands. Every note is another patient's.
SENTENCES = {
    "過敏性肺炎を認めた。": 9,
    "右踵骨骨折を認めた。": 8,
    "トブラマイシンを投与した。": 7,
    "XQZが高かった。": 6,
    "器質化肺炎を認めた。": 5,
    "眼窩底骨折を認めた。": 4,
    "バンコマイシンを投与した。": 3,
    "ゾルバキシンを投与した。": 1,
}


def _thesaurus(*, without=()):
    terms = [Term.of(text, node) for node, texts in TERMS.items() for text in texts.split()]
    terms.append(Term.of("クラリス", "antibiotic", "0042", "クラリスロマイシン"))
    nodes = [node for node in NODES if node.id not in without]
    return Thesaurus(nodes, [term for term in terms if term.node not in without])


@pytest.fixture(scope="session")
def make_thesaurus():
    return _thesaurus


@pytest.fixture(scope="session")
def review_notes():
    texts = ["".join(sentence for sentence, notes in SENTENCES.items() if n < notes) for n in range(9)]
    return [Document(text, f"n{n}", f"p{n}") for n, text in enumerate(texts)]


@pytest.fixture(scope="session")
def learned_folder(tmp_path_factory, review_notes):
    folder = tmp_path_factory.mktemp("review") / "model"
    with Model.create(folder, thesaurus=_thesaurus(), empty=True) as model:
        model.learn(review_notes)
    return folder


@pytest.fixture
def model(learned_folder, tmp_path):
    with Model(shutil.copytree(learned_folder, tmp_path / "model")) as model:
        yield model


@pytest.fixture
def files_holding():
    def names(model, word):
        forms = [word.encode(), word.encode("utf-32-le"), json.dumps(word)[1:-1].encode()]
        # Another process reads them, since closing a file here would drop SQLite's locks on it.
        read = "import sys, shutil; shutil.copyfileobj(open(sys.argv[1], 'rb'), sys.stdout.buffer)"
        contents = {
            file.name: subprocess.check_output([sys.executable, "-S", "-c", read, file])
            for file in model.path.iterdir()
        }
        return [name for name, content in contents.items() if any(form in content for form in forms)]

    return names


@pytest.fixture
def serving():
    """Run the real command, and yield its URL. It must stop cleanly, with nothing logged."""

    @contextmanager
    def serve(model, *arguments):
        command = [sys.executable, "-m", "spacy_thesaurus.cli", "review", "--model", model.path, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                assert url, server.stderr.read()
                yield url
            finally:
                server.terminate()
                messages = server.communicate(timeout=60)[1]
        assert (server.returncode, messages.splitlines()[1:]) == (0, [])

    return serve

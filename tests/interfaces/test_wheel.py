"""The built wheel holds the whole package, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_source_file_and_annotates(tmp_path, examples):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    for folder, place in (("spacy_thesaurus", "spacy_thesaurus"), ("consumers", "spacy_thesaurus/consumers")):
        files = [path.relative_to(source / folder) for path in (source / folder).rglob("*") if path.is_file()]
        assert [str(file) for file in files if not (installed / place / file).exists()] == []

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output(
            [sys.executable, "-m", "spacy_thesaurus.cli", *arguments], cwd=tmp_path, env=environment
        )

    assert json.loads(run("info"))["path"].startswith(str(installed))
    assert len(run("annotate", examples / "notes.jsonl").splitlines()) == 6

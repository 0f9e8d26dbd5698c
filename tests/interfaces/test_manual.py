"""The manual's `sh` and `python` blocks run as written, in the order of their page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$(?:\s*^```output\n(.*?)^```$)?", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_code_runs_and_prints_what_the_page_shows(page, examples, tmp_path):
    def without_figures(text):
        """Probabilities move a little with the Sudachi dictionary's version."""
        return re.sub(r"[\d.]+|─+", "", text).split()

    shutil.copytree(examples, tmp_path / "examples")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
    }
    python = ""
    for language, code, shown in BLOCK.findall(page.read_text("utf-8")):
        python += code if language == "python" else ""
        program = [sys.executable, "-c", python] if language == "python" else ["bash", "-ec", code]
        done = subprocess.run(program, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        if shown:
            assert without_figures(done.stdout)[-len(without_figures(shown)) :] == without_figures(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

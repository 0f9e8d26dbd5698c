"""Fixtures for all tests. Every note and thesaurus here is made up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that would skip for want of Java or a browser fails instead."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def example_texts(examples):
    return [json.loads(line)["text"] for line in (examples / "notes.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def starter_annotator():
    from spacy_thesaurus import Annotator

    return Annotator(outside=True)


@pytest.fixture(scope="session")
def _small_model(tmp_path_factory, examples):
    from spacy_thesaurus import Model
    from spacy_thesaurus.thesaurus.readers import read_thesaurus

    folder = tmp_path_factory.mktemp("small") / "model"
    return Model.create(folder, thesaurus=read_thesaurus(examples / "thesaurus"), empty=True)


@pytest.fixture
def small_model(_small_model, tmp_path_factory):
    """Return a function that makes a new model with the example thesaurus and no counts."""
    from spacy_thesaurus import Model

    def make():
        folder = tmp_path_factory.mktemp("model")
        _small_model.copy_to(folder)
        return Model(folder)

    return make


@pytest.fixture(scope="session")
def command():
    """Return a function that runs the command line in a process of its own."""

    def run(*arguments, input=None, check=True, **options):
        done = subprocess.run(
            [sys.executable, "-m", "spacy_thesaurus.cli", *map(str, arguments)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            **options,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    return run

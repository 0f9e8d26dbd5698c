import re
import subprocess
import sys

import pytest


@pytest.mark.kafka
def test_a_terms_placement_changes_as_notes_about_it_arrive_and_are_deleted(broker, examples):
    command = [sys.executable, examples / "kafka_ingestion.py", broker.address]
    printed = subprocess.run(
        command, stdout=subprocess.PIPE, encoding="utf-8", check=True, timeout=600
    ).stdout
    first, taught, forgotten = re.findall(r": (\w+) (\S+) \(", printed)
    assert first[0] != "placed"
    assert taught[0] == "placed"
    assert taught[1].startswith("drug")
    assert forgotten[0] != "placed"

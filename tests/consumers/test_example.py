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
    first, taught, forgotten = re.findall(r": (\w+) (\S+) \(best: \S+ ([\d.]+)\)", printed)
    assert [first[0], taught[0], forgotten[0]] == ["unsure", "placed", "unsure"], printed
    assert taught[1].startswith("drug")
    assert float(first[2]) < float(taught[2]) > float(forgotten[2])

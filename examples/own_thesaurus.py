"""Make a model from a thesaurus of one's own, learn notes, and place terms that the thesaurus lacks."""

import tempfile
from pathlib import Path

from spacy_thesaurus import Annotator, Model
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.thesaurus.readers import read_thesaurus

HERE = Path(__file__).parent

with (
    tempfile.TemporaryDirectory() as folder,
    Model.create(Path(folder, "ward"), thesaurus=read_thesaurus(HERE / "thesaurus")) as model,
):
    model.learn(read_notes([HERE / "notes.jsonl"]))
    for term in Annotator(model).place(["心窩部痛", "クラリスロマイシン", "膨疹"]):
        best = term["candidates"][0]
        print(term["text"], term["status"], best["label"], f"{best['probability']:.0%}")

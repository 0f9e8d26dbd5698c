"""How well held-out terms are placed, beside two peers and the paper's rule.

    python benchmarks/placement.py --data DIR --model MODEL [--split dev] [PART ...]

MODEL is made, if it is missing, by `init --empty` and `learn` of all corpora. Designs were chosen on
`dev`, which shares no term with `test`.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score
from sklearn.neighbors import NearestNeighbors

from spacy_thesaurus import Model
from spacy_thesaurus.analysis import spell
from spacy_thesaurus.evaluation.drawing import draw_by_node, draw_by_term
from spacy_thesaurus.evaluation.experiment import Experiment
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.parallel import batches
from spacy_thesaurus.placement.hierarchy import Hierarchy
from spacy_thesaurus.placement.members import Members
from spacy_thesaurus.placement.paper import PaperCounts
from spacy_thesaurus.thesaurus.readers import read_thesaurus
from spacy_thesaurus.vectors import load_vectors

EVERYDAY = ("1.42", "1.43", "1.44", "1.45")
#: The starter's branches that belong in a thesaurus of each kind, and those that may or may not.
BRANCHES = {
    "diseases": (("disease", "finding"), ("pathogen", "finding.imaging", "finding.lesion")),
    "drugs": (
        "drug",
        ("drug.pharmacology", "drug.form", "drug.category", "body.substance", "treatment.medication"),
    ),
}


def by_neighbours(experiment, features, neighbours, *, vote):
    """Return placements by the nearest terms and labels: in order of nearness, or by their votes."""
    tree = Hierarchy(experiment.thesaurus)
    members = Members.of(experiment.thesaurus, tree)
    rows = features([*members.texts, *experiment.held_out])
    search = NearestNeighbors(n_neighbors=neighbours, metric="cosine").fit(rows[: len(members.texts)])
    placements = []
    for distances, nearest in zip(*search.kneighbors(rows[len(members.texts) :]), strict=True):
        scores = Counter()
        for distance, at in zip(distances, nearest, strict=True):
            node = tree.ids[members.nodes[at]]
            scores[node] = scores[node] + 1 - distance if vote else max(scores[node], 1 - distance)
        ranked = [{"node": node, "probability": None} for node, _ in scores.most_common(10)]
        placements.append({"candidates": ranked})
    return placements


def mean_vectors(texts):
    vectors = load_vectors()
    rows = np.zeros((len(texts), vectors.table.shape[1]), np.float32)
    for row, text, own in zip(rows, texts, vectors.rows(texts), strict=True):
        parts = [own] if own >= 0 else [part for part in vectors.rows(spell(text).words) if part >= 0]
        row += vectors.table[parts].sum(axis=0)
    return rows


def peers(experiment):
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform
    yield "3-gram neighbour", by_neighbours(experiment, trigrams, 50, vote=False)
    yield "vector neighbours", by_neighbours(experiment, mean_vectors, 20, vote=True)


def show(name, experiment, method, placements, more=""):
    measures = experiment.measured(placements)
    first, tenth = (100 * measures["ranks"][rank]["accuracy"] for rank in (0, -1))
    error = f"  ECE {measures['calibration']['error']:.3f}" if "calibration" in measures else ""
    size = len(placements)
    print(f"{name:28}{method:19}n {size}  top-1 {first:.1f}  top-10 {tenth:.1f}{error}{more}", flush=True)


def drawn(draw, thesaurus, size, split, eligible=bool):
    test = draw(thesaurus, size, 0, eligible)
    keys = {spell(text).key for text in test}
    return (
        test if split == "test" else draw(thesaurus, size, 1, lambda key: key not in keys and eligible(key))
    )


def papers_protocol(name, thesaurus, counts, split, methods):
    held_out = drawn(draw_by_node, thesaurus, 1000, split, PaperCounts(thesaurus, counts).has_verbs)
    experiment = Experiment(thesaurus, counts, held_out, keep_variants=True)
    for method in methods:
        show(name, experiment, method, experiment.placements(method))
    for peer, placements in peers(experiment):
        show(name, experiment, peer, placements)
    strict = Experiment(thesaurus, counts, held_out)
    show(f"{name}, no variants", strict, "posterior", strict.placements("posterior"))


def a_tenth(thesaurus, counts, split):
    held_out = drawn(draw_by_term, thesaurus, len({term.text for term in thesaurus.terms}) // 10, split)
    return Experiment(thesaurus, counts, held_out, keep_variants=True)


def icd10(thesaurus, wlsp, counts, split):
    experiment, tree = a_tenth(thesaurus, counts, split), Hierarchy(thesaurus)
    everyday = sorted({term.text for term in wlsp.terms if term.node.startswith(EVERYDAY)})
    everyday = [text for text in everyday if not thesaurus.lookup(text)]
    placer = experiment.placer(unseen=everyday)
    placements = placer.place(experiment.held_out, top=10)
    for method, answers in [("posterior", placements), *peers(experiment)]:
        pairs = zip(answers, experiment.truths, strict=True)
        hits = [each["candidates"][0]["node"][:3] in {node[:3] for node in truth} for each, truth in pairs]
        show("icd10", experiment, method, answers, f"  category {100 * np.mean(hits):.1f}")
    # Blocks and chapters are ranges of categories, such as I10-I15.
    right = [
        any(tree.ancestors[tree.numbers[node], tree.numbers[each["node"]]] for node in truth)
        for each, truth in zip(placements, experiment.truths, strict=True)
        if each["node"] and "-" not in each["node"]
    ]
    print(f"icd10: {len(right) / len(placements):.1%} at a category or deeper, {np.mean(right):.1%} right")
    for name, answers in (("names", placements), ("everyday nouns", placer.place(everyday))):
        statuses = Counter(each["status"] for each in answers).most_common()
        print(f"icd10, {len(answers)} {name}:", *(f"{each} {n / len(answers):.1%}" for each, n in statuses))
    note_nouns("icd10", placer, experiment.thesaurus, "diseases", split)


def note_nouns(name, placer, thesaurus, branch, split):
    """Show how well `belongs` sorts the nouns of notes. The starter's model-written tree labels them."""
    starter, (wanted, doubtful) = Model(), BRANCHES[branch]
    nodes = defaultdict(list)
    for term in starter.curation.source_thesaurus().terms:
        if crc32(term.text.encode()) % 2 == (split == "test") and not thesaurus.lookup(term.text):
            nodes[term.text].append(term.node)
    texts = [text for text, own in nodes.items() if not any(node.startswith(doubtful) for node in own)]
    truth = np.array([any(node.startswith(wanted) for node in nodes[text]) for text in texts])
    weights = np.sqrt(1 + np.array(starter.counts.lookup("t", [spell(text).key for text in texts])))
    placements = placer.place(texts)
    belongs, placed = (np.array([each[field] for each in placements]) for field in ("belongs", "status"))
    shares = {
        "average precision": average_precision_score(truth, belongs, sample_weight=weights),
        "placed that belong": np.average(truth, weights=weights * (placed == "placed")),
        "members outside": np.average(placed == "outside", weights=weights * truth),
        "others outside": np.average(placed == "outside", weights=weights * ~truth),
    }
    print(
        f"{name}, {len(texts)} nouns of notes:", *(f"{what} {share:.1%};" for what, share in shares.items())
    )


def kinds_of_pairs(thesaurus, data, split):
    """Compare the parser's pairs with the default's, on the same million characters."""
    notes = next(batches(read_notes(data / "corpora/general/jaquad.jsonl.gz"), 10**6))
    with tempfile.TemporaryDirectory() as folder:
        models = {
            pairs: Model.create(Path(folder, pairs), empty=True, pairs=pairs)
            for pairs in ("particles", "dependency")
        }
        for model in models.values():
            model.learn(notes)
        verbs = [PaperCounts(thesaurus, model.counts) for model in models.values()]
        held_out = drawn(
            draw_by_node, thesaurus, 1000, split, lambda key: any(each.has_verbs(key) for each in verbs)
        )
        for pairs, model in models.items():
            experiment = Experiment(thesaurus, model.counts, held_out, keep_variants=True)
            for method in ("maeda", "contexts", "posterior"):
                show(f"wlsp, {pairs}", experiment, method, experiment.placements(method))


def main():
    parts = ["wlsp", "wordnet-744", "icd10", "drug-classes", "wordnet-full", "starter", "pairs"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("parts", nargs="*", default=parts, metavar="PART", help=", ".join(parts))
    options = parser.parse_args()
    if not options.model.exists():
        Model.create(options.model, empty=True).learn(read_notes([str(options.data / "corpora")]))
    counts, split = Model(options.model).counts, options.split

    def read(name):
        return read_thesaurus(options.data / "thesauri" / name)

    for part in options.parts:
        started = time.process_time()
        if part in ("wlsp", "wordnet-744"):
            methods = ["posterior", "spelling", "vectors", "contexts", "maeda", "cosine", "tfidf"]
            papers_protocol(part, read(part), counts, split, methods)
        elif part == "wordnet-full":
            thesaurus = read(part)
            papers_protocol(part, thesaurus, counts, split, ["posterior"])
            evenly = Experiment(
                thesaurus, counts, drawn(draw_by_term, thesaurus, 2000, split), keep_variants=True
            )
            show(f"{part}, by term", evenly, "posterior", evenly.placements("posterior"))
        elif part == "icd10":
            icd10(read(part), read("wlsp"), counts, split)
        elif part == "pairs":
            kinds_of_pairs(read("wlsp"), options.data, split)
        else:
            thesaurus = Model().curation.source_thesaurus() if part == "starter" else read(part)
            experiment = a_tenth(thesaurus, counts, split)
            placer = experiment.placer()
            placements = placer.place(experiment.held_out, top=10)
            for method, answers in [("posterior", placements), *peers(experiment)]:
                show(part, experiment, method, answers)
            if part == "drug-classes":
                note_nouns(part, placer, experiment.thesaurus, "drugs", split)
        print(f"({time.process_time() - started:.0f} s)")


if __name__ == "__main__":
    main()

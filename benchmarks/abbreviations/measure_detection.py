"""How well `annotate` finds abbreviations, with the starter model."""

from collections import Counter, defaultdict

from hiding import uncharted
from labelled import Pair, corpus, studied, table
from setting import Setting, calibration, halves, percent

from spacy_thesaurus.abbreviations.background import SHORT, load_background
from spacy_thesaurus.abbreviations.generation import Generator
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.spotting import Spotter
from spacy_thesaurus.abbreviations.weights import load_weights
from spacy_thesaurus.analysis import analyse, normalise


def first_occurrences(setting: Setting, text: str) -> dict[str, dict]:
    return {normalise(a["text"]): a for a in reversed(setting.annotator.annotate(text)["abbreviations"])}


def sentences(setting: Setting) -> None:
    for kind in "clipped", "latin", "other":
        cases = setting.pairs("clinical-pairs.tsv", kind)
        entries = [first_occurrences(setting, pair.sentence).get(pair.short) for pair in cases]
        right = [pair.accepts(e["expansion"]) for pair, e in zip(cases, entries, strict=True) if e]
        print(f"Found in their sentences, {kind}: {halves(cases, [*map(bool, entries)])}")
        print(f"  expansion right in {percent(right)}")
        if setting.errors:
            print(
                "   ", *[p.short for p, e in zip(cases, entries, strict=True) if studied(p.short) and not e]
            )
    bare = uncharted(lambda text: load_background().about(text).flags & SHORT)
    spotter = Spotter(Generator(Lattice(setting.starter_arrays, bare), load_weights()), load_weights())
    spotted = spotter.spans([analyse(pair.sentence) for pair in setting.clinical])
    hits = [
        pair.short in [pair.sentence[start:end] for start, end in spans]
        for pair, spans in zip(setting.clinical, spotted, strict=True)
    ]
    print(f"Clipped, by the networks alone: {halves(setting.clinical, hits)}")


def notes(setting: Setting) -> None:
    """Score one decision for each form and document. The expansion is that of its first occurrence."""
    gold, neutral = defaultdict(dict), defaultdict(set)
    for row in table(setting.data / "abbreviations" / "note-labels.tsv"):
        form = normalise(row["short"])
        if row["kind"] in ("either", "none"):
            neutral[row["id"]].add(form)
        else:
            gold[row["id"]].setdefault(form, Pair(form, [])).longs.extend(row["long"].split("|"))
    labelled, tallies, outcomes = {*gold, *neutral}, defaultdict(Counter), []
    for document in (note for note in corpus(setting.data, "medical-measure") if note.id in labelled):
        forms, found = gold[document.id], first_occurrences(setting, document.text)
        hits = [(forms[form], entry) for form, entry in found.items() if form in forms]
        mistakes = {
            "false": sorted(found.keys() - forms.keys() - neutral[document.id]),
            "missed": sorted(forms.keys() - found.keys()),
            "wrong": [
                (p.short, e["expansion"], p.longs[0]) for p, e in hits if not p.accepts(e["expansion"])
            ],
        }
        outcomes += [(c["probability"], p.accepts(c["text"])) for p, e in hits for c in e["candidates"][:1]]
        for half in "all", "study half" if studied(document.id) else "report half":
            tallies[half].update({name: len(some) for name, some in mistakes.items()}, hits=len(hits))
        if setting.errors and studied(document.id) and any(mistakes.values()):
            print("   ", document.id, {name: some for name, some in mistakes.items() if some})
    for half, n in sorted(tallies.items()):
        print(
            f"Notes, {half} ({n['hits'] + n['missed']} forms): "
            f"precision {100 * n['hits'] / (n['hits'] + n['false']):.1f}, "
            f"recall {100 * n['hits'] / (n['hits'] + n['missed']):.1f}, "
            f"expansion right {100 - 100 * n['wrong'] / n['hits']:.1f}"
        )
    calibration(outcomes)

"""How often a given short form gets its long form: clipped forms without a list, and senses from one."""

from collections import defaultdict

from fit_weights import fit_context
from hiding import uncharted, without_compounds
from labelled import Pair, fold, held_out, studied
from setting import Setting, calibration, halves, percent

from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.clipping import covers
from spacy_thesaurus.abbreviations.expander import Expander
from spacy_thesaurus.abbreviations.fitting import fit_compounds, term_compounds
from spacy_thesaurus.abbreviations.generation import Generator
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.weights import load_weights
from spacy_thesaurus.analysis import spell

FOLDS = 4


def print_ranks(name: str, cases: list[Pair], answers: list[list[str]]) -> None:
    print(name)
    for top in 1, 5:
        hits = [any(map(pair.accepts, texts[:top])) for pair, texts in zip(cases, answers, strict=True)]
        print(f"  top {top}: {halves(cases, hits)}")


def texts(entries: list[dict]) -> list[list[str]]:
    return [[candidate["text"] for candidate in entry["candidates"]] for entry in entries]


def most_frequent(cases: list[Pair], counts) -> list[list[str]]:
    """Return the baseline's answers: the commonest counted compounds that cover each form."""
    by_character = defaultdict(list)
    for compound, _ in sorted(counts.scan("n"), key=lambda fact: -fact[1]):
        text = compound.replace(" ", "")
        for character in set(text):
            by_character[character].append(text)
    return [
        [text for text in by_character[short[0]] if text != short and covers(short, text)]
        for short, _, _ in cases
    ]


def clipped(setting: Setting) -> None:
    """Each pair is expanded in its sentence, under weights of context that were fitted without it."""
    cases, starter = setting.clinical, setting.starter
    generator = Generator(Lattice(setting.starter_arrays, load_background()), load_weights())
    weights = [
        load_weights()
        | {"context": fit_context(generator, starter.counts, [p for p in cases if fold(p.short, FOLDS) != i])}
        for i in range(FOLDS)
    ]
    for name, arrays, curated, counts in (
        ("All corpora, no list", setting.all_arrays, setting.without_list, setting.all_counts),
        ("Starter", setting.starter_arrays, setting.curated, starter.counts),
        ("Starter, no list", setting.starter_arrays, setting.without_list, starter.counts),
    ):
        expanders = [Expander(arrays, curated, counts, top=5, weights=own) for own in weights]
        entries = [expanders[fold(short, FOLDS)].expand(short, sentence) for short, _, sentence in cases]
        print_ranks(name, cases, texts(entries))
        given = [p.accepts(e["expansion"]) for p, e in zip(cases, entries, strict=True) if e["expansion"]]
        print(f"  an expansion is given for {len(given)}, and is right in {percent(given)}")
        best = [
            (pair, c) for pair, entry in zip(cases, entries, strict=True) for c in entry["candidates"][:1]
        ]
        calibration([(candidate["probability"], pair.accepts(candidate["text"])) for pair, candidate in best])
        for pair, entry in zip(cases, entries, strict=True):
            if setting.errors and studied(pair.short) and not pair.accepts(entry["expansion"]):
                print(
                    "   ", pair.short, *[[*candidate.values()][:3] for candidate in entry["candidates"][:2]]
                )
        if not curated.lists:
            print_ranks(
                "... without the sentence", cases, texts([expanders[0].expand(p.short) for p in cases])
            )
            print_ranks("... the commonest compound that covers it", cases, most_frequent(cases, counts))


def harder(setting: Setting) -> None:
    """All corpora are learned, and there is no list and no sentence."""

    def report(name: str, lattice: Lattice, cases: list[Pair], *, synonyms: bool) -> None:
        generator = Generator(lattice, load_weights(), synonyms=synonyms)
        print_ranks(name, cases, [[c.text for c in generator.ranked(p.short).candidates] for p in cases])

    bare, counted = uncharted(bool), dict(setting.all_counts.scan("n"))
    arrays = fit_compounds(counted, term_compounds(setting.curated.thesaurus), bare)
    report("Clinical pairs, no chart vocabulary", Lattice(arrays, bare), setting.clinical, synonyms=True)
    cases = [pair for pair in setting.clinical if all(len(spell(long).words) > 1 for long in pair.longs)]
    lattice = without_compounds(arrays, bare, [long for pair in cases for long in pair.longs])
    report("Those that are compounds, with their long forms hidden too", lattice, cases, synonyms=False)
    general = defaultdict(list)
    for pair in filter(held_out, setting.pairs("sudachi-pairs.tsv", "clipped")):
        general[pair.short] += pair.longs
    lattice, cases = Lattice(setting.all_arrays, load_background()), [Pair(*item) for item in general.items()]
    report("Held-out general pairs, synonym groups off", lattice, cases, synonyms=False)


def senses(setting: Setting) -> None:
    cases, expand = setting.pairs("senses.tsv"), setting.annotator.expand
    entries = [expand(pair.short, pair.sentence) for pair in cases]
    right = [pair.accepts(entry["expansion"]) for pair, entry in zip(cases, entries, strict=True)]
    usual = [pair.accepts(expand(pair.short)["candidates"][0]["text"]) for pair in cases]
    print(f"Right sense: {halves(cases, right)}\n  the usual sense: {halves(cases, usual)}")
    for pair, entry, hit in zip(cases, entries, right, strict=True):
        if setting.errors and studied(pair.short) and not hit:
            print("   ", pair.sentence, entry["expansion"])

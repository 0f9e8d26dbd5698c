"""CPU time, on one core. Run it first or alone, so that the caches are cold."""

import gc
import statistics
import time

from labelled import corpus
from setting import Setting

from spacy_thesaurus.abbreviations.definitions import find_definitions
from spacy_thesaurus.abbreviations.expander import Expander
from spacy_thesaurus.abbreviations.fitting import fit_expansion
from spacy_thesaurus.analysis import analyse
from spacy_thesaurus.annotator import BATCH_CHARACTERS
from spacy_thesaurus.parallel import batches


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return result, time.process_time() - start


def speed(setting: Setting) -> None:
    starter, arrays = setting.starter, setting.starter_arrays
    expander, loading = timed(Expander, arrays, setting.curated, starter.counts, top=5)
    print(f"Loading: {loading:.2f} s, and the first clipped form {timed(expander.expand, '胸写')[1]:.2f} s")
    characters = finding = again = defining = 0
    for batch in batches(corpus(setting.data, "medical-measure"), BATCH_CHARACTERS):
        analyses = [analyse(document.text) for document in batch]
        characters += sum(len(analysis.text) for analysis in analyses)
        finding += timed(expander.find, analyses)[1]
        again += timed(expander.find, analyses)[1]
        defining += timed(list, map(find_definitions, analyses))[1]
    print(f"Finding and expanding in {characters:,} characters: {finding:.1f} s; again, {again:.1f} s")
    print(f"Definitions: {defining / characters * 1e6:.3f} µs a character")
    fit_expansion(setting.curated.thesaurus, starter.counts, None)  # imports scikit-learn
    for name, counts in ("starter", starter.counts), ("all corpora", setting.all_counts):
        arrays, fitting = timed(fit_expansion, setting.curated.thesaurus, counts, None)
        expander = Expander(arrays, setting.without_list, counts, top=5)
        expander.expand("胸写")
        gc.collect()
        times = [1e3 * timed(expander.expand, pair.short, pair.sentence)[1] for pair in setting.clinical]
        print(f"A new form, {name}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")
        print(f"A fit, {name}: {fitting:.1f} s for {counts.size('n'):,} compounds")

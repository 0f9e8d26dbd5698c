"""Builds the bundled word set and topic vectors, `spacy_thesaurus/abbreviations/background.npz`.

    python benchmarks/abbreviations/build_background.py --data DATA

Words come from Sudachi's dictionary, GiNZA's vector keys, the starter thesaurus, `corpora/medical-open` and
the model-written chart vocabulary. The file marks short forms, and pairs none with a long form.
"""

import argparse
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
import sudachidict_core
from labelled import WRITTEN, corpus, pairs, written_words
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from spacy_thesaurus.abbreviations import background
from spacy_thesaurus.abbreviations.clipping import covers
from spacy_thesaurus.abbreviations.lexicon import ENTRY, pack_entries
from spacy_thesaurus.abbreviations.ranking import synonym_groups
from spacy_thesaurus.analysis import Analysis, analyse, spell
from spacy_thesaurus.files.abbreviation_lists import read_senses
from spacy_thesaurus.fit import Arrays, pack_strings
from spacy_thesaurus.model import STARTER
from spacy_thesaurus.thesaurus.readers import read_thesaurus
from spacy_thesaurus.vectors import load_vectors

ENTRIES = 270_000
DIMENSIONS = 96
_NO_HIRAGANA_EDGE = re.compile("(?=[ァ-鿿]).*[ァ-鿿]").fullmatch


def sudachi_nouns() -> Iterator[tuple[str, bool]]:
    """Yield each noun of Sudachi's dictionary, which has no call to list them, and whether it is common."""
    data = (Path(sudachidict_core.__file__).parent / "resources" / "system.dic").read_bytes()

    def length(at: int) -> tuple[int, int]:
        return ((data[at] & 127) << 8 | data[at + 1], at + 2) if data[at] > 127 else (data[at], at + 1)

    def string(at: int) -> tuple[str, int]:
        size, at = length(at)
        return data[at : at + 2 * size].decode("utf-16-le"), at + 2 * size

    def number(layout: str, at: int) -> int:
        return struct.unpack_from(f"<{layout}", data, at)[0]

    tags, at = [], 274
    for _ in range(6 * number("H", 272)):
        tag, at = string(at)
        tags.append(tag)
    at += 4 + 2 * number("H", at) * number("H", at + 2)  # connection costs
    at += 4 + 4 * number("I", at)  # the trie
    at += 4 + number("I", at)  # its word ids
    words = number("I", at)
    for offset in np.frombuffer(data, "<u4", words, at + 4 + 6 * words).tolist():
        surface, offset = string(offset)
        tag = 6 * number("H", length(offset)[1])
        if tags[tag] in ("名詞", "形状詞", "接頭辞", "接尾辞") and tags[tag + 2] not in ("人名", "地名"):
            yield surface, tags[tag + 1] != "固有名詞"


def with_long_synonyms(nouns: set[str]) -> set[str]:
    groups = defaultdict(list)
    for noun in filter(ENTRY, nouns):
        for group in synonym_groups(noun):
            groups[group].append(noun)
    return {
        short
        for group in groups.values()
        for short, long in permutations(group, 2)
        if covers(short, long)
        and spell(short).key != spell(long).key
        and not set(long) - set(short) <= set("ーッ")
    }


def attested(analyses: list[Analysis]) -> Counter[str]:
    """Return the number of documents that hold each term, or each stretch of up to three of its words."""
    documents: Counter[str] = Counter()
    for analysis in analyses:
        compounds = {cut.spelling.words for mention in analysis.mentions for cut in mention.counted}
        parts = {
            "".join(words[i : i + n]) for words in compounds for i in range(len(words)) for n in (1, 2, 3)
        }
        documents.update(parts | set(map("".join, compounds)))
    return documents


def standing_alone(analyses: list[Analysis]) -> Counter[str]:
    """Return the number of documents in which each text is a whole term."""
    return Counter(
        text
        for analysis in analyses
        for text in {mention.core.spelling.text for mention in analysis.mentions}
    )


def chart_vocabulary() -> set[str]:
    """Return the written words, and the long forms of the written pairs and of the starter's list."""
    clipped = pairs(WRITTEN / "clipped.tsv")
    longs = {long for pair in clipped for long in pair.longs}
    longs |= {sense.long for sense in read_senses(STARTER / "abbreviations.tsv")}
    return set(filter(ENTRY, longs | set(written_words()))) - {pair.short for pair in clipped}


def clinical_odds(texts: list[str], ranks: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log odds that medical text holds each word: at an average rank, and at its own.

    They are predicted from a word's vector and characters by a model that did not see that word.
    """
    vectors = load_vectors()
    rows = PCA(48, random_state=0).fit_transform(normalize(vectors.table)) * 4
    keyed = ranks >= 0
    rarity = np.where(keyed, np.log((ranks + 1000) / 100_000), 0)
    dense = np.column_stack([rarity, ~keyed, rows[vectors.row_of_rank[ranks]] * keyed[:, None]])
    grams = HashingVectorizer(analyzer="char_wb", ngram_range=(1, 3), n_features=1 << 18, dtype=np.float32)
    features = sparse.hstack([dense.astype(np.float32), grams.transform(texts) * 2], format="csr")
    model = LogisticRegression(C=0.5, max_iter=300, tol=1e-3)
    odds = cross_val_predict(
        model, features, seen, cv=KFold(3, shuffle=True, random_state=0), method="decision_function"
    )
    slopes = model.fit(features[::3], seen[::3]).coef_[0, :2]
    return odds - dense[:, :2] @ slopes, odds


def word_set(analyses: list[Analysis]) -> Arrays:
    nouns = list(sudachi_nouns())
    common = {text for text, is_common in nouns if is_common}
    named = {text for text, _ in nouns} - common
    terms = {term.text for term in read_thesaurus(STARTER / "thesaurus.tsv").terms}
    documents, alone, chart = attested(analyses), standing_alone(analyses), chart_vocabulary()
    keys = set(filter(_NO_HIRAGANA_EDGE, load_vectors().keys()))
    pool = sorted(filter(ENTRY, common | named | keys))
    ranks = load_vectors().ranks(pool)
    topical, likely = clinical_odds(pool, ranks, np.array([t in documents or t in terms for t in pool]))
    clinical = dict(zip(pool, topical.tolist(), strict=True))
    kept = {pool[i] for i in np.argsort(-likely, kind="stable")[:ENTRIES]} | terms | chart
    short = {pair.short for pair in pairs(WRITTEN / "clipped.tsv", "clipped")}
    kept |= short | {word for text in chart for word in spell(text).words}
    kept |= {text for text, n in documents.items() if n >= 2 and (len(text) <= 5 or text in clinical)}
    texts = sorted(filter(ENTRY, kept))
    words = [spell(text).words for text in texts]
    texts, words = zip(*[(t, w) for t, w in zip(texts, words, strict=True) if "".join(w) == t], strict=True)
    odds = [
        clinical.get(text, np.mean([clinical.get(word, background.UNKNOWN_ODDS) for word in parts]))
        for text, parts in zip(texts, words, strict=True)
    ]
    ranks = load_vectors().ranks(texts)
    flags = {
        background.COMMON: common,
        background.NAMED: named,
        background.TERM: terms,
        background.CHART: chart,
        background.SHORT: short,
        background.CLIPPED: with_long_synonyms(common | named),
    }
    return pack_entries(list(map(" ".join, words))) | {
        "clinical": np.round(np.array(odds) * 2).astype(np.int8),
        "fame": np.where(ranks < 0, 0, np.round(2 * np.log(800_000 / (ranks + 100.0)))).astype(np.uint8),
        "documents": np.round(2 * np.log([max(documents[text], 1) for text in texts])).astype(np.uint8),
        "alone": np.round(2 * np.log([max(alone[text], 1) for text in texts])).astype(np.uint8),
        "flags": sum(
            flag * np.array([text in some for text in texts]) for flag, some in flags.items()
        ).astype(np.uint8),
    }


def topics(analyses: list[Analysis]) -> Arrays:
    """Return word vectors from the positive mutual information of words that share a document."""
    counter = CountVectorizer(analyzer=background.topic_words, binary=True, min_df=3, dtype=np.float32)
    documents = counter.fit_transform(analyses)
    frequency = np.asarray(documents.sum(0))[0]
    shares = sparse.diags(1 / np.sqrt(np.asarray(documents.sum(1))[:, 0] + 1)) @ documents
    together = (shares.T @ shares).tocoo()
    totals = np.asarray(together.sum(0))[0]
    expected = totals[together.row] * totals[together.col] ** 0.75 / (totals**0.75).sum()
    together.data = np.log(together.data / expected).clip(min=0)
    left, singular, _ = randomized_svd(together.tocsr(), DIMENSIONS + 1, n_iter=4, random_state=0)
    # The first component only measures frequency, and frequent words say little of a topic.
    vectors = normalize(left[:, 1:] * np.sqrt(singular[1:])) / (1 + frequency[:, None] / 300)
    return {
        "topic_words": pack_strings(counter.get_feature_names_out()),
        "topics": np.round(vectors * 24).astype(np.int8),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    analyses = [analyse(document.text) for document in corpus(parser.parse_args().data, "medical-open")]
    arrays = word_set(analyses) | topics(analyses)
    np.savez_compressed(background.PATH, format=background.FORMAT, **arrays)
    print(f"{len(arrays['flags'])} entries and {len(arrays['topics'])} topic vectors")

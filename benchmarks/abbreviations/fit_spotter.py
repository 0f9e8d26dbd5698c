"""Fits the three networks that spot clipped forms. `fit_weights.py` calls it."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from spacy_thesaurus.abbreviations.background import CLIPPED
from spacy_thesaurus.abbreviations.lexicon import is_katakana
from spacy_thesaurus.abbreviations.spotting import Evidence, Network
from spacy_thesaurus.abbreviations.stretches import RUN, Stretch, Stretches

BEFORE = ("本日", "明日", "緊急", "右", "左", "術後", "夜間", "再", "前回", "朝", "毎日", "要")
AFTER = (
    *("予定", "施行", "実施", "後", "中", "時", "開始", "投与", "目的", "終了", "依頼", "結果", "陽性"),
    *("使用", "挿入", "歴", "持続", "内服", "疑", "導入", "抜去", "利用", "高値", "検査", "下", "済"),
)
#: The shares of the written forms that the gate and the screen let through.
GATE_RECALL, SCREEN_RECALL = 0.975, 0.965
#: The judge's log odds from which a form is reported. Chosen on the studied halves of the test files.
JUDGE_THRESHOLD = 0.0
#: The gate is fitted on one in so many of the stretches of prose.
PROSE_STEP = 3


class Example(NamedTuple):
    run: str
    stretch: Stretch
    clipped: bool
    weight: float
    prose: bool = False


def examples(stretches, clipped, words, texts, is_unknown):
    """Return the stretches of the written forms and words among neighbours, and those of prose.

    Prose is taken to hold no other clipped forms, which is nearly true of exams and case reports.
    """
    chance, found = random.Random(0), []
    for form in [*sorted(clipped), *words]:
        before, after = chance.choice(BEFORE), chance.sample(AFTER, 2)
        for left, right, weight in ("", "", 2), ("", after[0], 0.5), ("", after[1], 0.5), (before, "", 0.5):
            run = left + form + right
            for stretch in stretches.of(run) if RUN.fullmatch(run) else ():
                whole = stretch[:2] == (len(left), len(left + form))
                if whole or not (stretch.form in clipped or is_unknown(stretch.form)):
                    found.append(Example(run, stretch, whole and form in clipped, weight if whole else 0.2))
    for run, n in sorted(Counter(run for text in texts for run in RUN.findall(text)).items()):
        for stretch in stretches.of(run):
            # Inside a longer run, a written form may be the start of its own long form.
            goes_on = stretch.after and stretch.form + stretch.after[0] in clipped.get(stretch.form, "")
            if goes_on or not (stretch.form in clipped or is_unknown(stretch.form)):
                found.append(Example(run, stretch, False, 0.1 * min(n, 9) ** 0.5, prose=True))
    return found


def fit_network(features, labels, shares, *, members, penalty):
    """Return the mean of a few small perceptrons, as one, that reads unscaled features."""
    mean, scale = features.mean(0), np.maximum(features.std(0), 0.4)
    scaled = ((features - mean) / scale).astype(np.float32)
    fitted = [
        MLPClassifier((12,), alpha=penalty, solver="lbfgs", max_iter=120, random_state=seed).fit(
            scaled, labels, sample_weight=shares
        )
        for seed in range(members)
    ]
    hidden = np.hstack([member.coefs_[0] for member in fitted]) / scale[:, None]
    output = np.vstack([member.coefs_[1] for member in fitted])[:, 0].astype(float)
    return {
        "hidden": hidden.round(4).tolist(),
        "bias": (np.hstack([member.intercepts_[0] for member in fitted]) - mean @ hidden).round(4).tolist(),
        "output": (output / members).round(4).tolist(),
        "offset": round(float(np.mean([member.intercepts_[1] for member in fitted])), 4),
        "threshold": JUDGE_THRESHOLD,
    }


def fit_filter(found, rows, recall, *, step=1):
    """Return a network that passes this share of the clipped examples, and the examples that come near."""
    rows, labels = np.array(rows, float), np.array([example.clipped for example in found])
    shares = np.array([example.weight * (step if example.prose else 1) for example in found])
    used = [index for index, example in enumerate(found) if not example.prose or index % step == 0]
    network = fit_network(rows[used], labels[used], shares[used], members=2, penalty=30)
    odds = Network(network).odds(rows)
    network["threshold"] = round(float(np.quantile(odds[labels], 1 - recall)), 2)
    return network, np.flatnonzero(odds > network["threshold"] - 0.7).tolist()


def fit_spotter(written, words, texts, unseen, generators):
    """Return the networks. The forms in `unseen` are neither positive nor negative examples."""
    background = generators[0].lattice.background
    stretches, evidence = Stretches(background), [Evidence(generator) for generator in generators]
    clipped = {pair.short: "|".join(pair.longs) for pair in written}
    # A word that only lacks its head, like `廃用` for `廃用症候群`, looks like any other word.
    headless = {form for form, longs in clipped.items() if form in longs and not is_katakana(form[-1])}
    unknown = unseen | headless
    found = examples(
        stretches,
        {form: longs for form, longs in clipped.items() if form not in unknown},
        [word for word in words if word not in unknown],
        texts,
        lambda form: form in unknown or background.about(form).flags & CLIPPED,
    )
    rows = [stretches.form_features(example.stretch.units) for example in found]
    gate, kept = fit_filter(found, rows, GATE_RECALL, step=PROSE_STEP)
    found = [found[index] for index in kept]
    covers = evidence[0].of_covers(e.stretch.form for e in found)
    rows = [stretches.features(e.run, e.stretch) + covers[e.stretch.form] for e in found]
    screen, kept = fit_filter(found, rows, SCREEN_RECALL)
    judge = fit_network(
        np.array([rows[i] + source.of_long_form(found[i].stretch.form) for source in evidence for i in kept]),
        np.array([found[i].clipped for i in kept] * len(evidence)),
        np.array([found[i].weight / len(evidence) for i in kept] * len(evidence)),
        members=4,
        penalty=15,
    )
    return {"gate": gate, "screen": screen, "judge": judge}

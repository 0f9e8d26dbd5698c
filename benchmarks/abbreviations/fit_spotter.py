"""Fits the two networks that spot clipped forms. `abbreviations_weights.py` calls it."""

import random
from collections import Counter

import numpy as np
from sklearn.neural_network import MLPClassifier

from spacy_thesaurus.abbreviations.spotting import RUN, Network, long_form_features, stretches

BEFORE = ("本日", "明日", "緊急", "右", "左", "術後", "夜間", "再", "前回", "朝")
AFTER = (
    "予定",
    "施行",
    "実施",
    "後",
    "中",
    "時",
    "開始",
    "投与",
    "目的",
    "終了",
    "依頼",
    "結果",
    "陽性",
    "使用",
    "挿入",
    "歴",
)
#: The share of the written forms that the gate lets through.
GATE_RECALL = 0.97
#: The judge's log odds from which a form is reported. Chosen on the studied halves of the test files.
JUDGE_THRESHOLD = 0.0
MEMBERS = 3


def examples(written, texts):
    """Return stretches with their labels and weights: of the written forms among neighbours, and of prose.

    Prose is taken to hold no other clipped forms, which is nearly true of exams and case reports.
    """
    chance, clipped = random.Random(0), {pair.short for pair in written if pair.longs}
    found = []
    for pair in written:
        before, after = chance.choice(BEFORE), chance.sample(AFTER, 2)
        for left, right, weight in ("", "", 2), ("", after[0], 0.5), ("", after[1], 0.5), (before, "", 0.5):
            run = left + pair.short + right
            for stretch in stretches(run):
                whole = stretch[:2] == (len(left), len(left + pair.short))
                form = run[stretch.start : stretch.end]
                if whole or form not in clipped:
                    found.append((form, stretch, whole and form in clipped, weight if whole else 0.3))
    for run, n in sorted(Counter(run for text in texts for run in RUN.findall(text)).items()):
        for stretch in stretches(run):
            if (form := run[stretch.start : stretch.end]) not in clipped:
                found.append((form, stretch, False, 0.1 * min(n, 9) ** 0.5))
    return found


def fit_network(features, labels, shares, *, penalty):
    """Return the mean of a few small perceptrons, as one, that reads unscaled features."""
    mean, scale = features.mean(0), np.maximum(features.std(0), 0.4)
    members = [
        MLPClassifier((12,), alpha=penalty, solver="lbfgs", max_iter=150, random_state=seed).fit(
            (features - mean) / scale, labels, sample_weight=shares
        )
        for seed in range(MEMBERS)
    ]
    hidden = np.hstack([member.coefs_[0] for member in members]) / scale[:, None]
    return {
        "hidden": hidden.round(4).tolist(),
        "bias": (np.hstack([member.intercepts_[0] for member in members]) - mean @ hidden).round(4).tolist(),
        "output": (np.vstack([member.coefs_[1] for member in members])[:, 0] / MEMBERS).round(4).tolist(),
        "offset": round(float(np.mean([member.intercepts_[1] for member in members])), 4),
        "threshold": 0.0,
    }


def fit_spotter(written, texts, generators):
    forms, found, labels, shares = zip(*examples(written, texts), strict=True)
    features, labels, shares = (
        np.array([s.features for s in found], float),
        np.array(labels),
        np.array(shares),
    )
    gate = fit_network(features, labels, shares, penalty=10)
    odds = Network(gate).odds(features)
    gate["threshold"] = round(float(np.quantile(odds[labels], 1 - GATE_RECALL)), 2)
    rows, kept = [], []
    for index in np.flatnonzero(odds > gate["threshold"] - 1.5):
        for generator in generators:
            if (ranked := generator.ranked(forms[index])).scores:
                rows.append(found[index].features + long_form_features(ranked))
                kept.append(index)
    judge = fit_network(np.array(rows, float), labels[kept], shares[kept] / len(generators), penalty=8)
    return {"gate": gate, "judge": judge | {"threshold": JUDGE_THRESHOLD}}

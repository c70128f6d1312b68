"""A reference that shares no code with met: rewrite every document, count, and score in plain Python."""

import math
import re
import unicodedata
from collections import Counter
from itertools import groupby

import pytrec_eval


def words(text):
    for letter, whole in [("ত", "ৎ"), ("र", "\u0931\u094d"), *zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)]:
        virama = chr(ord(letter) & ~0x7F | 0x4D)
        text = text.replace(f"{letter}{virama}\u200d", whole)
    text = re.sub("\u200c+", "\u200c", "".join(c for c in text if c not in "\u200d\u00ad\ufeff"))
    arabic = [False, *(unicodedata.name(c, "").startswith("ARABIC LETTER") for c in text), False]
    text = "".join(c for at, c in enumerate(text) if c != "\u200c" or (arabic[at] and arabic[at + 2]))
    text = unicodedata.normalize("NFC", text).lower()
    is_part = lambda c: unicodedata.category(c)[0] in "LM" or unicodedata.category(c) == "Nd" or c == "\u200c"  # noqa: E731
    return ["".join(run) for inside, run in groupby(text, is_part) if inside]


def rewritten(text, analyses, stop):
    """`analyses` maps a word to its alternatives, each a list of morphemes."""
    bag = Counter()
    for word in words(text):
        if word not in stop:
            terms = Counter()
            for alternative in analyses.get(word, []):
                terms |= Counter(m for m in alternative if not m.startswith("+"))
            bag += terms or Counter([word])
    return bag


def term_score(model, tf, length, n, big_f, big_n, tokens, count, most):
    lg, average, w = math.log2, tokens / big_n, count / most
    x = tf * lg(1 + average / length)
    k = 1.2 * (0.25 + 0.75 * length / average)
    f = tf / length if tf < length else 0.99999
    if model == "InL2":
        return w * x / (x + 1) * lg((big_n + 1) / (n + 0.5))
    if model.startswith("IFB2"):
        return w * x * (big_f + 1) / (n * (x + 1)) * lg((big_n + 1) / (big_f + 0.5))
    if model.startswith("BM25"):
        return lg((big_n - n + 0.5) / (n + 0.5)) * 2.2 * tf / (k + tf) * 9 * w / (8 + w)
    if model == "DirichletLM":
        return lg(1 + tf * tokens / (2500 * big_f)) + lg(2500 / (length + 2500))
    assert model == "DPH"
    h = tf * lg(tf * (average / length) * (big_n / big_f)) + 0.5 * lg(2 * math.pi * tf * (1 - f))
    return w * (1 - f) ** 2 / (tf + 1) * h


def retrieve(documents, topics, analyses, stop, model):
    bags = {docno: rewritten(text, analyses, stop) for docno, text in documents.items()}
    df, cf = Counter(term for bag in bags.values() for term in bag), sum(bags.values(), Counter())
    run = {}
    for topic, text in topics.items():
        query = rewritten(text, analyses, stop)
        if model in ("BM25", "IFB2"):
            negative = {t for t in query if df[t] and term_score(model, 1, 1, df[t], cf[t], len(bags), 1, 1, 1) < 0}
            if any(df[t] for t in query.keys() - negative):
                query = {t: count for t, count in query.items() if t not in negative}
        most = max(query.values(), default=1)
        run[topic] = {
            docno: sum(
                term_score(model, bag[t], bag.total(), df[t], cf[t], len(bags), cf.total(), query[t], most)
                for t in sorted(query.keys() & bag.keys())
            )
            for docno, bag in bags.items()
            if query.keys() & bag.keys()
        }
    return run


def trec_eval(qrels, run, measure="map"):
    """Per judged topic, 0 for one without a ranking."""
    found = pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate({t: r for t, r in run.items() if r})
    return {topic: found.get(topic, {}).get(measure, 0.0) for topic in qrels}

"""The cascade of Trushkina and Hinrichs for German, cross-validated on a treebank: lexicon, rules, statistics.

    python examples/german_cascade.py de_gsd-ud-test.conllu.gz OUT

Writes each stage's output for the whole treebank into OUT, and prints whether the cascade beats each part alone.
It needs python-crfsuite.
"""

import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl
from german_rules import SLOTS, Tag, apply_rules
from pycrfsuite import ItemSequence, Tagger, Trainer  # type: ignore[import-untyped]

from met._util.output import OutputFolder
from met.io.morphology.conllu import read_tokens
from met.io.source import Source
from met.metrics.metric import f_of_sums
from met.statistics.holm import holm
from met.statistics.resampling import Floats, randomisation

FOLDS = 4
RARE = 3  # words up to this frequency show what an unknown word can be
SUFFIX_SUPPORT = 15  # a suffix is trusted if this many rare words have it
OPEN_CLASSES = {"NOUN", "PROPN", "ADJ"}


class Sentence(NamedTuple):
    words: list[str]
    tags: list[Tag]


def read_sentences(path: str) -> list[Sentence]:
    words = read_tokens(Source(Path(path))).filter(pl.col("kind") != "range")
    values = [pl.col("feats").str.extract(rf"(?:^|\|){name}=([^|]+)").fill_null("").alias(name) for name in SLOTS[1:]]
    parts = words.select("sentence", "form", "upos", *values).partition_by("sentence")
    return [Sentence(part["form"].to_list(), [Tag(*row[2:]) for row in part.rows()]) for part in parts]


def suffixes(word: str) -> list[str]:
    """Longest first, each with the kind of the word's first character."""
    shape = "A" if word[0].isupper() else "a" if word[0].isalpha() else "0" if word[0].isdigit() else "."
    return [shape + word[len(word) - length :] for length in range(min(4, len(word) - 1), -1, -1)]


@cache
def other_cases(tag: Tag) -> list[Tag]:
    """Few words of an open class were seen in all their cases."""
    return [tag._replace(Case=case) for case in ("Nom", "Acc", "Dat", "Gen") if tag.pos in OPEN_CLASSES and tag.Case]


class Lexicon:
    """A word's tags in the training text; for an unknown word, those of rare words with its suffix."""

    def __init__(self, training: list[Sentence]) -> None:
        self.seen: dict[str, Counter[Tag]] = defaultdict(Counter)
        self.by_suffix: dict[str, Counter[Tag]] = defaultdict(Counter)
        for sentence in training:
            for word, tag in zip(*sentence, strict=True):
                self.seen[word][tag] += 1
        for word, tags in self.seen.items():
            for suffix in suffixes(word) if tags.total() <= RARE else ():
                self.by_suffix[suffix].update(tags.keys())

    def candidates(self, word: str, *, first: bool) -> set[Tag]:
        tags = {*self.seen.get(word, ()), *self.seen.get(word.lower() if first else word, ())}
        if not tags:
            guesses = (self.by_suffix[suffix] for suffix in suffixes(word))
            tags = set(next((found for found in guesses if found.total() >= SUFFIX_SUPPORT), ()))
        return tags.union(*map(other_cases, tags))


class Statistics:
    """A conditional random field for each slot of the tag. A candidate scores the product of its slots' marginals."""

    def __init__(self, training: list[Sentence], folder: str) -> None:
        self.models = [Tagger() for _ in SLOTS]
        clues = [self.clues(sentence.words) for sentence in training]
        for slot, model in enumerate(self.models):
            trainer = Trainer(params={"c2": 0.1, "max_iterations": 25}, verbose=False)
            for items, sentence in zip(clues, training, strict=True):
                trainer.append(items, [tag[slot] or "_" for tag in sentence.tags])
            trainer.train(f"{folder}/{slot}")
            model.open(f"{folder}/{slot}")
        self.values = [{label.strip("_"): at for at, label in enumerate(model.labels())} for model in self.models]
        self.tagset = sorted({tag for sentence in training for tag in sentence.tags})
        self.columns = cache(lambda tag: [values.get(part, -1) for values, part in zip(self.values, tag, strict=True)])

    @staticmethod
    def clues(words: list[str]) -> ItemSequence:
        padded = ["<", "<", *(word.lower() for word in words), ">", ">"]
        return ItemSequence(
            [*suffixes(word), *(f"{k}={padded[at + k]}" for k in range(5))]
            + [f"{k}-{padded[at + k][-2:]}" for k in (1, 3)]
            for at, word in enumerate(words)
        )

    def scores(self, words: list[str]) -> list[Floats]:
        """For each slot, the log-probability of each value (and last, of any unseen one) at each word."""
        clues, by_slot = self.clues(words), []
        for model, values in zip(self.models, self.values, strict=True):
            model.set(clues)
            marginals = [[*(model.marginal(value or "_", at) for value in values), 0] for at in range(len(words))]
            by_slot.append(np.log(np.array(marginals) + 1e-12))
        return by_slot

    def choose(self, scores: list[Floats], candidates: list[set[Tag]] | None = None) -> list[set[Tag]]:
        """Each word's likeliest candidate, or with none given, its likeliest tag of the training text."""
        tags = self.tagset if candidates is None else sorted(set[Tag]().union(*candidates))
        columns = np.array([self.columns(tag) for tag in tags], dtype=int).reshape(-1, len(SLOTS))
        totals = np.sum([by_value[:, own] for by_value, own in zip(scores, columns.T, strict=True)], axis=0)
        if candidates is None:
            return [{tags[best]} for best in totals.argmax(axis=1)]
        place = {tag: at for at, tag in enumerate(tags)}
        return [
            {tags[max(sorted(map(place.__getitem__, own)), key=row.__getitem__)]} if own else set()
            for own, row in zip(candidates, totals.tolist(), strict=True)
        ]


def stages(sentence: Sentence, lexicon: Lexicon, statistics: Statistics) -> dict[str, list[set[Tag]]]:
    scores = statistics.scores(sentence.words)
    looked_up = [lexicon.candidates(word, first=at == 0) for at, word in enumerate(sentence.words)]
    perfect = [tags | {right} for tags, right in zip(looked_up, sentence.tags, strict=True)]
    outputs = {"statistics-alone": statistics.choose(scores), "without-rules": statistics.choose(scores, looked_up)}
    for prefix, candidates in (("", looked_up), ("perfect-", perfect)):
        left = apply_rules(sentence.words, candidates)
        outputs |= {f"{prefix}lexicon": candidates, f"{prefix}rules": left}
        outputs[f"{prefix}cascade"] = statistics.choose(scores, left)
    return outputs


def cohorts(words: list[str], candidates: list[set[Tag]]) -> str:
    """A sentence in the stream format of Constraint Grammar."""
    lines = []
    for word, tags in zip(words, candidates, strict=True):
        lines += [f'"<{word}>"\n', *(f'\t"{word}" {tag}\n' for tag in sorted(tags))]
    return "".join(lines) + "\n"


def compare(sentences: list[Sentence], outputs: list[dict[str, list[set[Tag]]]]) -> None:
    """Test the cascade's F against each part's, with the sentence as the unit."""

    def counts(name: str) -> list[list[int]]:
        right = [
            sum(map(set.__contains__, out[name], s.tags, strict=True))
            for s, out in zip(sentences, outputs, strict=True)
        ]
        return [[n, sum(map(len, out[name])), n, len(out[name])] for n, out in zip(right, outputs, strict=True)]

    cascade, parts = counts("cascade"), {name: counts(name) for name in ("rules", "statistics-alone", "without-rules")}
    tests = [randomisation(cascade, part, f_of_sums, 0, [len(s.tags) for s in sentences]) for part in parts.values()]
    for (name, part), test, p in zip(parts.items(), tests, holm([test.p_raw for test in tests]), strict=True):
        gain = np.subtract(*(f_of_sums(np.array(each, float).sum(axis=0)) for each in (cascade, part)))
        low, high = (np.nan if end is None else end for end in (test.ci_low, test.ci_high))
        shown = "< 0.001" if p is not None and p < 0.001 else f"{p:.3f}"
        print(f"cascade against {name:16}  F {gain:+.4f} ({low:+.4f} to {high:+.4f})  p {shown}")


def main(treebank: str, out: str) -> None:
    sentences = read_sentences(treebank)
    by_number: dict[int, dict[str, list[set[Tag]]]] = {}
    for fold in range(FOLDS):
        training = [sentence for at, sentence in enumerate(sentences) if at % FOLDS != fold]
        with TemporaryDirectory() as folder:
            parts = Lexicon(training), Statistics(training, folder)
        by_number |= {at: stages(sentences[at], *parts) for at in range(fold, len(sentences), FOLDS)}
    outputs = [by_number[at] for at in range(len(sentences))]
    for name in outputs[0]:
        text = "".join(
            cohorts(sentence.words, output[name]) for sentence, output in zip(sentences, outputs, strict=True)
        )
        OutputFolder(out).write(f"{name}.cg", text)
    compare(sentences, outputs)


if __name__ == "__main__":
    main(*sys.argv[1:])

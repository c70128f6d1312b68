"""Entity recognisers that look names up by exact form, by stem or by substring, cross-validated on a GermEval file.

    python examples/gazetteers.py NER-de-dev.tsv OUT [ANALYSER...]

Writes a prediction for each into OUT, with targets.tsv and morphs.tsv, from which `met entities` derives its codes.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import polars as pl
from german_names import segment, target

from met._util.output import OutputFolder, file_name
from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.io.morphology.bio import read_bio
from met.io.source import Source
from met.studies.entities.annotations import gold_entities

FOLDS = 10
LONGEST_NAME = 6  # in tokens
SHORTEST_SUBSTRING = 3  # in letters
ANALYSERS = ("snowball=snowball:german", "trunc5=trunc:5", "trunc7=trunc:7")

Name = tuple[str, ...]
Span = tuple[int, int, str]  # first token, last token, type


def gazetteer(keys: list[str], spans: list[Span], training: list[int]) -> dict[Name, str]:
    """Each name of the training text with its commonest type, if it is an entity in half of its occurrences."""
    types: dict[Name, Counter[str]] = {}
    for start, end, kind in spans:
        types.setdefault(tuple(keys[start : end + 1]), Counter())[kind] += 1
    firsts = {name[0] for name in types}
    seen = Counter(tuple(keys[at : at + n + 1]) for at in training if keys[at] in firsts for n in range(LONGEST_NAME))
    return {name: kinds.most_common(1)[0][0] for name, kinds in types.items() if 2 * kinds.total() >= seen[name]}


def inside(word: str, names: Mapping[Name, str]) -> str | None:
    """The type of the longest plain name that begins or ends a longer word."""
    for length in range(len(word) - 1, SHORTEST_SUBSTRING - 1, -1):
        for piece in (word[:length], word[-length:]):
            if len(kind := names.get((piece,), "")) == 3:
                rest = word.removeprefix(piece)
                return kind if rest == "s" else kind + ("deriv" if rest.startswith(("er", "isch")) else "part")
    return None


def recognise(keys: list[str], folds: list[int], spans: list[Span], *, substrings: bool = False) -> list[str]:
    """Tag each fold by the longest match in the other folds' gazetteer."""
    tags = ["O"] * len(keys)
    for fold in range(FOLDS):
        training = [at for at, own in enumerate(folds) if own != fold]
        names = gazetteer(keys, [span for span in spans if folds[span[0]] != fold], training)
        for at in (at for at, own in enumerate(folds) if own == fold and tags[at] == "O"):
            lengths = (n for n in range(LONGEST_NAME, 0, -1) if folds[at : at + n] == [fold] * n)
            if length := next((n for n in lengths if tuple(keys[at : at + n]) in names), 0):
                kind = names[tuple(keys[at : at + length])]
                tags[at : at + length] = [f"B-{kind}"] + [f"I-{kind}"] * (length - 1)
            elif substrings and (found := inside(keys[at], names)):
                tags[at] = f"B-{found}"
    return tags


def stems(forms: list[str], spec: str) -> tuple[str, list[str]]:
    """The analyser's name, and its stem for each token. A stem keeps the token's initial capital."""
    system = Loader().system(spec)
    lexicon = Lexicon.of(pl.Series(sorted({form.lower() for form in forms})), "de")
    analyses = system.analyser(lexicon).frame.unique("word", keep="first", maintain_order=True)
    stem = dict(zip(analyses["word"], analyses["morphemes"].list.first(), strict=True))
    return system.name, ["^" * form[:1].isupper() + stem.get(form.lower(), form) for form in forms]


def main(gold_file: str, out: str, *analysers: str) -> None:
    gold, folder = gold_entities(read_bio(Source(Path(gold_file))), "outer", None), OutputFolder(out)
    tokens, spans = gold.file.tokens, gold.entities.select("start", "end", "type").rows()
    forms, folds = tokens["form"].to_list(), (tokens["sentence"] % FOLDS).to_list()
    predictions = {
        "exact": recognise(forms, folds, spans),
        "substring": recognise(forms, folds, spans, substrings=True),
    }
    for name, keys in (stems(forms, spec) for spec in analysers or ANALYSERS):
        predictions[name] = recognise(keys, folds, spans)
    breaks = ["\n" * last for last in tokens["sentence"].is_last_distinct()]
    for name, tags in predictions.items():
        lines = (f"{form}\t{tag}\n{gap}" for form, tag, gap in zip(forms, tags, breaks, strict=True))
        folder.write(f"{file_name(name)}.tsv", "".join(lines))

    entities = gold_entities(gold.file, "both", None).entities.select("entity", "type").unique(maintain_order=True)
    names = {entity for entity, kind in entities.rows() if len(kind) == 3}
    derived = {entity for entity, kind in entities.rows() if kind.endswith("deriv")}
    targets = entities.with_columns(target=pl.Series(target(entity, kind, names) for entity, kind in entities.rows()))
    folder.write("targets.tsv", targets.write_csv(separator="\t"))
    known = {word for name in targets["target"].drop_nulls() for word in name.split()}
    words = sorted({word for text in entities["entity"] for word in text.split() if "," not in word} | known - {","})
    folder.write("morphs.tsv", "".join(f"{word}\t{segment(word, known, derived=word in derived)}\n" for word in words))


if __name__ == "__main__":
    main(*sys.argv[1:])

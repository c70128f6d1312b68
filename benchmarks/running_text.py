"""Time `met tagging` and `met entities` on a million tokens, and seqeval on the same entity tags.

python benchmarks/running_text.py TREEBANK.conllu NER-de-dev.tsv [TOKENS]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from timing import MET, print_header, print_row, time_process

from met.io.morphology.bio import read_bio
from met.io.morphology.conllu import read_tokens
from met.io.source import Source

SEQEVAL = """
import sys
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2
def tags(path):
    sentences = open(path, encoding="utf-8").read().strip().split("\\n\\n")
    return [[line.split("\\t")[2] for line in s.split("\\n") if line[0] != "#"] for s in sentences]
print(classification_report(tags(sys.argv[1]), tags(sys.argv[2]), mode="strict", scheme=IOB2))
"""


def repeated(folder: Path, name: str, text: str, times: int) -> Path:
    (folder / name).write_text((text.strip("\n") + "\n\n") * times, encoding="utf-8")
    return folder / name


def tagging(treebank: Source, folder: Path, tokens: int) -> None:
    """The streams give each word its own tag and those of the two words before it."""
    words = read_tokens(treebank).filter(pl.col("kind") != "range")
    times, text = -(-tokens // words.height), treebank.text()
    tag = pl.concat_str(
        "upos", pl.col("feats").str.replace_all("|", " ", literal=True), separator=" ", ignore_nulls=True
    )
    three = [tag.shift(back, fill_value="X") for back in range(3)]
    escaped = pl.col("form").str.replace_all(r"[\^$/<>\[\]{}@*\\]", r"\$0")
    cohort = pl.concat_str(pl.format('"<{}>"', "form"), *(pl.format('\n\t"{}" {}', "form", one) for one in three))
    readings = (
        pl.format("/{}<{}>", escaped, one.str.replace_many([" ", "[", "]"], ["><", "\\[", "\\]"])) for one in three
    )
    unit = pl.concat_str(pl.lit("^"), escaped, *readings, pl.lit("$"))
    stages = {
        "CoNLL-U": text.replace("Case=Acc", "Case=Nom"),
        "Constraint Grammar, 3 readings a token": "\n".join(words.select(cohort).to_series()),
        "Apertium, 3 readings a token": "\n".join(words.select(unit).to_series()),
    }
    gold = repeated(folder, "gold.conllu", text, times)
    for name, stage in stages.items():
        timed = time_process([*MET, "tagging", gold, repeated(folder, "stage.txt", stage, times)])
        print_row(f"tagging: {name}", f"{words.height * times:,}", timed.seconds, timed.peak_gb, "", "")


def entities(annotated: Source, folder: Path, tokens: int) -> None:
    size, text = read_bio(annotated).tokens.height, annotated.text()
    times = -(-tokens // size)
    gold = repeated(folder, "gold.tsv", text, times)
    prediction = repeated(folder, "prediction.tsv", text.replace("I-ORG\t", "O\t").replace("B-OTH\t", "B-PER\t"), times)
    ours = time_process([*MET, "entities", gold, prediction, "--level", "outer"])
    peer = time_process([sys.executable, "-c", SEQEVAL, gold, prediction])
    print_row("entities", f"{size * times:,}", ours.seconds, ours.peak_gb, peer.seconds, peer.seconds / ours.seconds)


def main(treebank: str, annotated: str, tokens: str = "1000000") -> None:
    print_header("Job", "Tokens", "met (s)", "Peak (GB)", "seqeval (s)", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        tagging(Source(Path(treebank)), Path(folder), int(tokens))
        entities(Source(Path(annotated)), Path(folder), int(tokens))


if __name__ == "__main__":
    main(*sys.argv[1:])

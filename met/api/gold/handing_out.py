"""`met gold split` and `hide`: what participants get."""

from pathlib import Path

import polars as pl

from met._util.output import OutputFolder
from met.api.command import Command
from met.api.gold.common import at_least, files_table, language_of, lines_text
from met.errors import MetError, examples
from met.io.morphology.analysis_files import detect_format, loaded, read_analyses
from met.io.morphology.gold_list import gold_list_text
from met.io.morphology.submission import submission_text
from met.io.morphology.word_lists import read_sentences
from met.io.source import Encodings, PathName, Source
from met.metrics.full_form import read_gold
from met.report.tables import Result
from met.studies.gold import handing_out as hiding


@Command
def split(
    gold: PathName,
    *,
    out: PathName,
    test_share: float = 0.5,
    seed: int = 0,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """Write `train.tsv` and `test.tsv`, with no lemma in both, to the folder `out`."""
    from met.studies.gold.handing_out import words_to_test

    at_least(seed=(seed, 0))
    if not 0 < test_share < 1:
        raise MetError(f"the test share lies between 0 and 1, such as 0.5, not {test_share}")
    folder = OutputFolder(out)
    folder.claim("train.tsv", "test.tsv")
    source = loaded(Source.of(gold, "gold", encoding))
    analyses = read_gold(source)
    tested = pl.col("word").is_in(words_to_test(analyses, test_share, seed, language_of(lang)).implode())
    as_submission = detect_format(source) == "submission" and not analyses["structure"].has_nulls()
    rows = []
    for name, side in (("train.tsv", ~tested), ("test.tsv", tested)):
        part = analyses.filter(side)
        text = (
            submission_text(read_analyses(source).filter(side)) if as_submission else gold_list_text(part, Path(name))
        )
        counts = {"words": part["word"].n_unique(), "lemmas": part["lemma"].drop_nulls().n_unique()}
        rows.append({"file": str(folder.write(name, text))} | counts)
    return Result([files_table("Training and test words", rows)])


@Command
def hide(
    gold: PathName,
    *texts: PathName,
    out: PathName,
    tokens: int | None = None,
    seed: int = 0,
    encoding: Encodings = None,
) -> Result:
    """Write running text that holds the gold words to the folder `out`, as `ts.txt`, `uul.txt` and `uts.txt`."""
    at_least(tokens=(1 if tokens is None else tokens, 1), seed=(seed, 0))
    if not texts:
        raise MetError("give at least one text to hide the words in")
    folder = OutputFolder(out)
    folder.claim("ts.txt", "uul.txt", "uts.txt")
    words = read_gold(Source.of(gold, "gold", encoding))["word"].unique()
    running = [read_sentences(Source.of(path, "words", encoding)) for path in texts]
    hidden = hiding.can_be_hidden(words, running)
    words, left_out = words.filter(hidden), words.filter(~hidden).sort()
    if words.is_empty():
        raise MetError(f"no word of {gold} can be hidden, since none is a single token: {examples(left_out)}")
    text, planted = hiding.hide(words, running, tokens, seed)
    rows = [
        {"file": str(folder.write(f"{name}.txt", lines_text(lines))), "lines": len(lines)}
        | {"gold_words": len(words), "planted": planted, "left_out": len(left_out)}
        for name, lines in hiding.input_formats(text).items()
    ]
    notes = []
    if planted:
        notes.append("Planted words were not in the text. They stand at random places, where a reader may notice them.")
    if len(left_out):
        notes.append(
            f"Left out: {len(left_out):,} gold words are no single tokens, and would stand out: {examples(left_out)}. "
            "Remove them from the gold before scoring, since no participant sees them."
        )
    return Result([files_table("Text to hand out", rows, notes)])

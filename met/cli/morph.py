"""`met morph`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options

_GOLD = "Gold analyses: Morpho Challenge labels or segmentations, SIGMORPHON, UniMorph, CoNLL-U or analyser output."
_METRIC = (
    "pairs (default), emma, emma-2, comma-b0, comma-b1, comma-s0, comma-s1, bpr, bpr-s, sigmorphon, paice, lemma, "
    "or all of those; or analyses, for the sets of analyses that a full analyser gives. Repeatable."
)
_LEVEL = (
    "What counts: morphemes, lemma or features. Default: lemma if the gold names lemmas, else morphemes. "
    "For analyses, repeatable: full, morphemes, compounds, lemma (with its tags), lemma-pos, lemma-only, tags or pos."
)
_MAPPING = "analyses: a tag mapping: minif, maxif, apertium-ud, smor-ud, unimorph-ud, a file, or 'A >> B'. Repeatable."
_CELL = "analyses: list the words behind a column, perhaps of one part of speech: fp, fn:NOUN, more."


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help=_GOLD)],
    systems: options.Systems,
    metric: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METRIC)] = None,
    level: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_LEVEL)] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="pairs: the words sampled in each run.")] = 1000,
    repeats: Annotated[int, typer.Option(metavar="N", help="pairs: the runs to average.")] = 100,
    seed: options.Seed = 0,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="The system to test the others against. Default: the first.")
    ] = None,
    words: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A corpus's words, perhaps with counts. Analysers that learn need them."),
    ] = None,
    train: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The training gold, to report test words that it also holds.")
    ] = None,
    mapping: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_MAPPING)] = None,
    cell: Annotated[str | None, typer.Option(metavar="COLUMN[:POS]", help=_CELL)] = None,
    lang: options.Lang = None,
    gold_format: Annotated[
        str | None, typer.Option(metavar="NAME", help="The gold's format, such as unimorph. Default: detected.")
    ] = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Score systems against gold analyses.

    \b
    Examples:
      met morph data/ta/gold-test.txt my-submission.tsv snowball:tamil
      met morph data/ta/gold-test.txt baselines --metric all --report report.html
      met morph ta_mwtt-ud-test.conllu snowball:tamil --metric paice --metric lemma
      met morph eng.gold.tsv eng.predictions.tsv --metric sigmorphon
      met morph hi.conllu hi.apertium.txt --metric analyses --mapping "apertium-ud >> minif"
    """
    from met.api.morph import morph

    result = morph.result(
        gold, *systems, metric=metric, level=level, samples=samples, repeats=repeats, seed=seed, against=against,
        words=words, train=train, mapping=mapping, cell=cell, lang=lang, gold_format=gold_format,
        column=column, encoding=encoding, report=report, table=table,
    )  # fmt: skip
    options.show(result, format)

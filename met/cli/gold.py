"""`met gold`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options

_ABOUT = """Draw, review, merge and hand out gold analyses.

\b
Examples:
  met gold sample treebank.conllu --size 100 --out words.txt
  met gold review words.txt smor.txt --out sheet.tsv
  met gold import sheet.tsv --out gold.tsv
"""
command = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help=_ABOUT)

_TABLE = options.OutputFormat.TABLE
_LEVELS = "The detail to compare: full, morphemes, compounds, lemma, lemma-pos, lemma-only, tags or pos."
Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="Gold analyses, in any format that met reads.")]
Mapping = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A tag mapping, such as maxif.")]
GoldOut = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the gold list here.")]
Folder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]


@command.command()
def sample(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="CoNLL-U, plain text or a frequency list.")],
    system: Annotated[str | None, typer.Option(help="An analyser that tells the words' parts of speech.")] = None,
    size: Annotated[int, typer.Option(help="Words to draw for each part of speech.")] = 1000,
    band: Annotated[str, typer.Option(help="upper (from the median up), lower, all, or such as 10-99.")] = "upper",
    min_frequency: Annotated[int, typer.Option(help="Drop rarer words first.")] = 3,
    pos: Annotated[list[str] | None, typer.Option(help="Only this part of speech. Repeatable.")] = None,
    mapping: Mapping = None,
    seed: options.Seed = 0,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the words here, one a line.")] = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
    table: options.TableName = None,
) -> None:
    """Draw words by frequency band and part of speech.

    \b
    Examples:
      met gold sample treebank.conllu --pos NOUN --pos VERB --size 100 --out words.txt
      met gold sample counts.tsv --system smor.txt --band 10-99 --out words.txt
    """
    from met.api import gold

    result = gold.sample.result(
        corpus, system=system, size=size, band=band, min_frequency=min_frequency, pos=pos, mapping=mapping, seed=seed,
        out=out, lang=lang, encoding=encoding, table=table,
    )  # fmt: skip
    options.show(result, format)


@command.command()
def review(
    words: Annotated[Path, typer.Argument(metavar="WORDS", help="The words, one a line.")],
    systems: options.Systems,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The sheet, .tsv or .csv. An existing one only grows.")],
    stage: Annotated[int, typer.Option(help="1: unrecognised words and the simplest analyses. 2: all.")] = 1,
    carry: Annotated[Path | None, typer.Option(metavar="SHEET", help="Take verdicts from this earlier sheet.")] = None,
    mapping: Mapping = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
) -> None:
    """Write analysers' proposals as a sheet to judge in a spreadsheet.

    \b
    Mark each analysis possible, false or undecided, and each unrecognised word non-word or miss.
    Add a row for an analysis that is missing. `met gold import` reads the sheet back.

    \b
    Examples:
      met gold review words.txt smor.txt --out first.tsv
      met gold review words.txt smor.txt --stage 2 --carry first.tsv --out second.tsv
    """
    from met.api import gold

    result = gold.review.result(
        words, *systems, out=out, stage=stage, carry=carry, mapping=mapping, lang=lang, encoding=encoding
    )
    options.show(result, format)


@command.command("import")
def import_review(
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="A sheet of `met gold review`, with verdicts.")],
    out: GoldOut = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
) -> None:
    """Tally a reviewed sheet, and turn it into a gold list.

    \b
    Example:
      met gold import second.tsv --out gold.tsv
    """
    from met.api import gold

    options.show(gold.import_review.result(sheet, out=out, encoding=encoding), format)


@command.command()
def merge(
    lists: Annotated[list[Path], typer.Argument(metavar="GOLD", help="Gold in any formats that met reads.")],
    out: GoldOut = None,
    words: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep only these words.")] = None,
    conflicts: Annotated[str, typer.Option(help="How to settle them: undecided, majority or union.")] = "undecided",
    mapping: Mapping = None,
    level: Annotated[str, typer.Option(metavar="NAME", help=_LEVELS)] = "full",
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
    table: options.TableName = None,
) -> None:
    """Merge several lists into one, and show where they conflict.

    \b
    Examples:
      met gold merge first.tsv second.tsv third.tsv --conflicts majority --out gold.tsv
      met gold merge treebank.conllu --words words.txt --out gold.tsv
    """
    from met.api import gold

    result = gold.merge.result(
        *lists, out=out, words=words, conflicts=conflicts, mapping=mapping, level=level, lang=lang, encoding=encoding,
        table=table,
    )  # fmt: skip
    options.show(result, format)


@command.command()
def silver(
    systems: options.Systems,
    k: Annotated[int | None, typer.Option("--k", "-k", help="How many systems must agree. Default: all.")] = None,
    out: GoldOut = None,
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words to analyse. Default: those of the systems' files.")
    ] = None,
    mapping: Mapping = None,
    level: Annotated[str | None, typer.Option(metavar="NAME", help=_LEVELS)] = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
) -> None:
    """List the analyses that several systems agree on.

    \b
    Example:
      met gold silver a.txt b.txt c.txt -k 2 --mapping maxif --out silver.tsv
    """
    from met.api import gold

    result = gold.silver.result(
        *systems, k=k, out=out, text=text, mapping=mapping, level=level, lang=lang, encoding=encoding
    )
    options.show(result, format)


@command.command()
def stats(
    path: Gold,
    mapping: Mapping = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
    table: options.TableName = None,
) -> None:
    """Count a list's forms and analyses, and weigh its parts of speech.

    \b
    Example:
      met gold stats data/ta/gold-test.txt
    """
    from met.api import gold

    options.show(gold.stats.result(path, mapping=mapping, lang=lang, encoding=encoding, table=table), format)


@command.command()
def split(
    path: Gold,
    out: Folder,
    test_share: Annotated[float, typer.Option(help="The share of the words to test on.")] = 0.5,
    seed: options.Seed = 0,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
) -> None:
    """Part gold into training and test words, with no lemma in both.

    \b
    Example:
      met gold split gold.tsv --test-share 0.65 --out parts
    """
    from met.api import gold

    result = gold.split.result(path, out=out, test_share=test_share, seed=seed, lang=lang, encoding=encoding)
    options.show(result, format)


@command.command()
def hide(
    path: Gold,
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT", help="Plain text, a sentence a line, or CoNLL-U.")],
    out: Folder,
    tokens: Annotated[int | None, typer.Option(help="Cut the text down to about so many tokens.")] = None,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    format: options.Format = _TABLE,
) -> None:
    """Hide gold words in running text: as plain text, tokens and sorted types.

    \b
    Example:
      met gold hide gold.tsv news.txt fiction.txt --tokens 50000 --out handout
    """
    from met.api import gold

    options.show(gold.hide.result(path, *texts, out=out, tokens=tokens, seed=seed, encoding=encoding), format)

"""Draw, review, merge and hand out gold analyses."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from met.commands.command import Only, Systems, command
from met.errors import MetError, examples, one_of
from met.options import Argument, Dataset, Encoding, Lang, Level, Many, Option, PathName, Seed, several

if TYPE_CHECKING:
    import polars as pl

    from met.metrics.gold import GoldFile
    from met.metrics.tag_mapping import TagMapping
    from met.report.tables import Output

__all__ = ["hide", "import_review", "merge", "review", "sample", "silver", "split", "stats"]

GoldPaths = PathName | list[PathName]
Gold = Annotated[
    GoldPaths,
    Argument(
        "Gold analyses, in any format that met reads: a file, a folder, an archive or a quoted pattern.",
        "GOLD",
        accepts="PathName | Sequence[PathName]",
    ),
]
Reading = Annotated[Dataset, Only("gold_format column encoding")]
OneMapping = Annotated[PathName | None, Option("A tag mapping, such as maxif.", "NAME|FILE")]
GoldOut = Annotated[PathName | None, Option("Write the gold list here.", "FILE")]
Folder = Annotated[PathName, Option("The folder to write to.", "DIR")]
_SUMMARY = "forms analyses analyses_per_form lemmas non_words undecided"


@command(
    tables="bands words",
    columns="pos types frequent median in_band drawn warnings",
    examples=[
        "met gold sample treebank.conllu --pos NOUN --pos VERB --size 100 --out words.txt",
        "met gold sample counts.tsv --system smor.txt --band 10-99 --out words.txt",
    ],
)
def sample(
    corpus: Annotated[PathName, Argument("CoNLL-U, plain text or a frequency list.", "CORPUS")],
    *,
    system: Annotated[
        Any, Option("An analyser that tells the words' parts of speech.", "SYSTEM", accepts="SystemLike")
    ] = None,
    size: Annotated[int, Option("Words to draw for each part of speech.", "N"), Field(ge=1)] = 1000,
    band: Annotated[str, Option("upper (from the median up), lower, all, or such as 10-99.")] = "upper",
    min_frequency: Annotated[int, Option("Drop rarer words first.", "N"), Field(ge=0)] = 3,
    pos: Annotated[Many[str], Option("Only this part of speech.")] = (),
    mapping: OneMapping = None,
    seed: Seed = 0,
    out: Annotated[PathName | None, Option("Write the words here, one a line.", "FILE")] = None,
    lang: Lang = None,
    encoding: Encoding = None,
) -> Output:
    """Draw words by frequency band and part of speech."""
    from met._util.output import claim_file, write_file
    from met.analysers.systems import Loader
    from met.io.source import Source
    from met.report.studies.gold import sample_tables
    from met.report.tables import Output
    from met.studies.gold.sampling import candidates, draw

    claim_file(out)
    named = None if system is None else Loader(encoding).system(system)
    words = candidates(Source.of(corpus, "words", encoding), named, _mapping(mapping), lang)
    drawn, bands = draw(words, size=size, band=band, min_frequency=min_frequency, pos=pos, seed=seed)
    if out is not None:
        write_file(out, _lines(drawn["word"].unique(maintain_order=True)))
    return Output(sample_tables(bands, drawn.to_dicts(), seed, is_written=out is not None))


@command(
    tables="files",
    columns="file stage words unrecognised rows new_rows warnings",
    examples=[
        "met gold review words.txt smor.txt --out first.tsv",
        "met gold review words.txt smor.txt --stage 2 --carry first.tsv --out second.tsv",
    ],
)
def review(
    words: Annotated[PathName, Argument("The words, one a line.", "WORDS")],
    *systems: Systems,
    out: Annotated[PathName, Option("The sheet, .tsv or .csv. An existing one only grows.", "FILE")],
    stage: Annotated[
        int, Option("1: unrecognised words and the simplest analyses. 2: all.", "1|2"), Field(ge=1, le=2)
    ] = 1,
    carry: Annotated[PathName | None, Option("Take verdicts from this earlier sheet.", "SHEET")] = None,
    mapping: OneMapping = None,
    lang: Lang = None,
    encoding: Encoding = None,
) -> Output:
    """Write analysers' proposals as a sheet to judge in a spreadsheet.

    Mark each analysis possible, false or undecided, and each unrecognised word non-word or miss. Add a row for an
    analysis that is missing. `met gold import` reads the sheet back.
    """
    from met.analysers.systems import Loader
    from met.io.morphology.word_lists import read_word_list
    from met.io.sheets import claim_sheet, write_sheet
    from met.io.source import Source
    from met.report.studies.gold import files_table
    from met.report.tables import Output
    from met.studies.gold.review import REVIEW, proposals, with_verdicts
    from met.studies.outputs import run_systems

    if not systems:
        raise MetError("give at least one system whose analyses are to be reviewed")
    claim_sheet(sheet := Source.of(out, "gold", encoding), REVIEW)
    listed = read_word_list(Source.of(words, "words", encoding))
    outputs, lexicon = run_systems(Loader(encoding, lang).systems(systems), listed, lang)
    rows = proposals(lexicon.words, outputs, _mapping(mapping), stage)
    if carry is not None:
        rows = with_verdicts(rows, Source.of(carry, "gold", encoding))
    new = write_sheet(sheet, REVIEW, rows)
    unrecognised = int((rows["lemma"].is_null() & rows["morphemes"].is_null()).sum())
    counts = {"stage": stage, "words": len(lexicon), "unrecognised": unrecognised, "rows": rows.height, "new_rows": new}
    return Output([files_table("Sheet", [{"file": out} | counts])])


@command(
    tables="tallies",
    columns="pos possible false undecided unjudged added miss non_word precision recall warnings",
    examples=["met gold import second.tsv --out gold.tsv"],
)
def import_review(
    sheet: Annotated[PathName, Argument("A sheet of `met gold review`, with verdicts.", "SHEET")],
    *,
    out: GoldOut = None,
    encoding: Encoding = None,
) -> Output:
    """Tally a reviewed sheet, and turn its fully judged words into a gold list."""
    from met.diagnostics import diagnose
    from met.io.source import Source
    from met.report.studies.gold import tally_table
    from met.report.tables import Output
    from met.studies.gold.review import read_review, reviewed_gold, tally

    _claim_gold(out)
    rows = read_review(Source.of(sheet, "gold", encoding))
    gold, waiting = reviewed_gold(rows)
    if out is not None and gold.is_empty():
        raise MetError(f"{sheet} has no word whose analyses all have a verdict, so there is no gold to write")
    if waiting:
        diagnose("words-await-verdicts", count=waiting)
    _write_gold(gold, out)
    return Output([tally_table(tally(rows))])


@command(
    tables="summary conflicts",
    columns=f"{_SUMMARY} conflicts warnings",
    examples=[
        "met gold merge first.tsv second.tsv third.tsv --conflicts majority --out gold.tsv",
        "met gold merge treebank.conllu --words words.txt --out gold.tsv",
    ],
)
def merge(
    *lists: Gold,
    out: GoldOut = None,
    words: Annotated[PathName | None, Option("Keep only these words.", "FILE")] = None,
    conflicts: Annotated[str, Option("How to settle them.", "undecided|majority|union")] = "undecided",
    mapping: OneMapping = None,
    level: Level = "full",
    lang: Lang = None,
    reading: Reading,
) -> Output:
    """Merge several lists into one, and show where they conflict."""
    from met.diagnostics import diagnose
    from met.io.morphology.word_lists import read_word_list
    from met.io.source import Source
    from met.report.studies.gold import merge_tables
    from met.report.tables import Output
    from met.studies.gold import merging

    if not lists:
        raise MetError("give at least one list to merge")
    policy, level = one_of("way to settle conflicts", conflicts, merging.POLICIES), level or "full"
    _claim_gold(out)
    read = {" + ".join(several(each)): _full_gold(each, reading) for each in lists}
    if words is not None:
        wanted = read_word_list(Source.of(words, "words", reading.encoding))["word"]
        read = {name: each.filter(each["word"].is_in(wanted.implode())) for name, each in read.items()}
        if not (found := len({word for each in read.values() for word in each["word"]})):
            raise MetError(f"none of the words of {words} is in the lists")
        if found < len(wanted):
            diagnose("words-in-no-list", file=words, count=len(wanted) - found, total=len(wanted))
    merged, disputes = merging.merge(read, _mapping(mapping), level, policy, lang)
    _write_gold(merged := merging.cut_to(merged, level), out)
    return Output(merge_tables(merging.describe(merged, lang)["summary"][0], disputes))


@command(
    tables="votes",
    columns="systems analyses forms kept warnings",
    examples=["met gold silver a.txt b.txt c.txt -k 2 --mapping maxif --out silver.tsv"],
)
def silver(
    *systems: Systems,
    k: Annotated[int | None, Option("How many systems must agree. Default: all.", "N", short="-k")] = None,
    out: GoldOut = None,
    text: Annotated[PathName | None, Option("Words to analyse. Default: those of the systems' files.", "FILE")] = None,
    mapping: OneMapping = None,
    level: Level = None,
    lang: Lang = None,
    encoding: Encoding = None,
) -> Output:
    """List the analyses that several systems agree on."""
    from met.analysers.systems import Loader
    from met.io.morphology.word_lists import read_word_counts
    from met.io.source import Source
    from met.report.studies.gold import votes_table
    from met.report.tables import Output
    from met.studies.gold import merging
    from met.studies.outputs import run_systems, shared_level

    _claim_gold(out)
    named = Loader(encoding, lang).systems(systems)
    least = len(named) if k is None else k
    if len(named) < 2 or not 1 <= least <= len(named):
        raise MetError(f"give two systems or more, and a k from 1 to their number, not {len(named)} and {least}")
    outputs, _ = run_systems(
        named, None if text is None else read_word_counts(Source.of(text, "words", encoding)), lang
    )
    agreed, votes = merging.silver(outputs, _mapping(mapping), level or shared_level(outputs), least, lang)
    _write_gold(agreed, out)
    return Output([votes_table(votes, agreed.height, agreed["word"].n_unique())])


@command(
    tables="summary ambiguity pos", columns=f"{_SUMMARY} warnings", examples=["met gold stats data/ta/gold-test.txt"]
)
def stats(gold: Gold, *, mapping: OneMapping = None, lang: Lang = None, reading: Reading) -> Output:
    """Count a list's forms and analyses, and weigh its parts of speech."""
    from met.metrics.full_form import mapped
    from met.report.studies.gold import description_tables
    from met.report.tables import Output
    from met.studies.gold.merging import describe

    return Output(description_tables(describe(mapped(_full_gold(gold, reading), _mapping(mapping)), lang)))


@command(
    tables="files",
    columns="file words lemmas warnings",
    examples=["met gold split gold.tsv --test-share 0.65 --out parts"],
)
def split(
    gold: Gold,
    *,
    out: Folder,
    test_share: Annotated[float, Option("The share of the words to test on.", "SHARE"), Field(gt=0, lt=1)] = 0.5,
    seed: Seed = 0,
    lang: Lang = None,
    reading: Reading,
) -> Output:
    """Split gold into train.tsv and test.tsv, with no lemma in both."""
    from met._util.output import OutputFolder
    from met.report.studies.gold import files_table
    from met.report.tables import Output
    from met.studies.gold.splitting import split_gold

    folder = OutputFolder(out)
    folder.claim("train.tsv", "test.tsv")
    parts = split_gold(gold_file(gold, reading), test_share, seed, lang)
    rows = [{"file": str(folder.write(f"{name}.tsv", text))} | counts for name, (text, counts) in parts.items()]
    return Output([files_table("Training and test words", rows)])


@command(
    tables="files",
    columns="file lines gold_words planted left_out warnings",
    examples=["met gold hide gold.tsv news.txt fiction.txt --tokens 50000 --out handout"],
)
def hide(
    gold: Gold,
    *texts: Annotated[PathName, Argument("Plain text, a sentence a line, or CoNLL-U.", "TEXT")],
    out: Folder,
    tokens: Annotated[int | None, Option("Cut the text down to about so many tokens.", "N"), Field(ge=1)] = None,
    seed: Seed = 0,
    reading: Reading,
) -> Output:
    """Hide gold words in running text: as plain text (ts.txt), tokens (uul.txt) and sorted types (uts.txt)."""
    from met._util.output import OutputFolder
    from met.diagnostics import diagnose
    from met.io.morphology.word_lists import read_sentences
    from met.io.source import Source
    from met.report.studies.gold import files_table
    from met.report.tables import Output
    from met.studies.gold import hiding

    if not texts:
        raise MetError("give at least one text to hide the words in")
    folder = OutputFolder(out)
    folder.claim("ts.txt", "uul.txt", "uts.txt")
    words = _full_gold(gold, reading)["word"].unique()
    running = [read_sentences(Source.of(path, "words", reading.encoding)) for path in texts]
    hidden = hiding.can_be_hidden(words, running)
    words, left_out = words.filter(hidden), words.filter(~hidden).sort()
    if words.is_empty():
        raise MetError(f"no word of {gold} can be hidden, since none is a single token: {examples(left_out)}")
    text, planted = hiding.hide(words, running, tokens, seed)
    if planted:
        diagnose("words-planted")
    if len(left_out):
        diagnose("words-not-hidden", count=len(left_out), examples=left_out)
    rows = [
        {"file": str(folder.write(f"{name}.txt", _lines(lines))), "lines": len(lines)}
        | {"gold_words": len(words), "planted": planted, "left_out": len(left_out)}
        for name, lines in hiding.input_formats(text).items()
    ]
    return Output([files_table("Text to hand out", rows)])


def _mapping(given: str | None) -> TagMapping | None:
    from met.metrics.tag_mapping import load_mapping

    return None if given is None else load_mapping(given)


def _lines(lines: pl.Series) -> str:
    return str(lines.str.join("\n").item()) + "\n"


def gold_file(given: GoldPaths, reading: Dataset) -> GoldFile:
    from met.io.morphology.gold_files import GoldFiles
    from met.metrics.gold import GoldFile

    return GoldFile.read(GoldFiles.of(given, reading.encoding, reading.column), reading.gold_format)


def _full_gold(given: GoldPaths, reading: Dataset) -> pl.DataFrame:
    from met.metrics.full_form import full_gold

    file = gold_file(given, reading)
    return full_gold(file.entries if file.lines is None else file.entries.drop_nulls("morphemes"))


def _claim_gold(out: str | None) -> None:
    from met._util.output import claim_file
    from met.io.sheets import separator_for

    if out is not None:
        separator_for(Path(out))
        claim_file(out)


def _write_gold(analyses: pl.DataFrame, out: str | None) -> None:
    from met._util.output import write_file
    from met.io.morphology.gold_list import gold_list_text

    if out is not None:
        write_file(out, gold_list_text(analyses, Path(out)))

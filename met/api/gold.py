"""`met.gold`: making gold for full analysers. Each function is the twin of a `met gold` command."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from met.analysers.systems import SystemLike, load_system, load_systems
from met.api.command import Command, several
from met.errors import MetError, one_of
from met.formats.analysis_files import detect_format, loaded, read_analyses
from met.formats.corpus import read_sentences, read_word_counts
from met.formats.gold_list import gold_list_text
from met.formats.review_sheet import write_sheet
from met.formats.source import Encodings, PathName, Source
from met.formats.submission import submission_text
from met.formats.word_list import read_word_list
from met.languages import language_code
from met.linguistic.full_analyses import level_names, mapped, read_gold
from met.linguistic.gold_building import hiding, merging, sampling
from met.linguistic.gold_building import review as reviewing
from met.linguistic.gold_building.description import describe
from met.linguistic.outputs import run_systems, shared_level
from met.linguistic.set_tables import count_columns
from met.linguistic.tag_mapping import TagMapping, load_mapping
from met.notes import note
from met.output import OutputFolder, write_file
from met.tables import Column, Result, Row, Table


@Command
def sample(
    corpus: PathName,
    *,
    system: "SystemLike | None" = None,
    size: int = 1000,
    band: str = "upper",
    min_frequency: int = 3,
    pos: str | Sequence[str] | None = None,
    mapping: PathName | None = None,
    seed: int = 0,
    out: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Draw up to `size` words for each part of speech. The tables are `bands` and `words`."""
    _at_least(size=(size, 1), min_frequency=(min_frequency, 0), seed=(seed, 0))
    analyser = None if system is None else load_system(system, encoding)
    words = sampling.candidates(Source.of(corpus, "words", encoding), analyser, _mapping(mapping), _language(lang))
    drawn, bands = sampling.draw(words, size=size, band=band, min_frequency=min_frequency, pos=several(pos), seed=seed)
    columns = [Column("word", "word"), Column("pos", "part of speech"), *count_columns("count")]
    result = Result([bands, Table("words", "Words", columns, drawn.to_dicts(), on_request=out is not None)], table)
    if out is not None:
        write_file(out, _lines(drawn["word"].unique(maintain_order=True)))
    return result


@Command
def review(
    words: PathName,
    *systems: SystemLike,
    out: PathName,
    stage: int = 1,
    carry: PathName | None = None,
    mapping: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """Write the systems' analyses of the words as a sheet to judge. `carry` is a sheet to take verdicts from."""
    if stage not in (1, 2):
        raise MetError(f"the stage is 1 or 2, not {stage}")
    if not systems:
        raise MetError("give at least one system whose analyses are to be reviewed")
    language, listed = _language(lang), read_word_list(Source.of(words, "words", encoding))
    outputs, lexicon = run_systems(load_systems(systems, encoding, language), listed, language)
    rows = reviewing.proposals(lexicon.words, outputs, _mapping(mapping), stage)
    if carry is not None:
        rows = reviewing.with_verdicts(rows, Source.of(carry, "gold", encoding))
    new = write_sheet(Source.of(out, "gold", encoding), reviewing.REVIEW, rows)
    unrecognised = rows.filter(pl.col("lemma").is_null() & pl.col("morphemes").is_null()).height
    counts = {"stage": stage, "words": len(lexicon), "unrecognised": unrecognised, "rows": rows.height, "new_rows": new}
    return Result([_files_table("Sheet", [{"file": str(out)} | counts])])


@Command
def import_review(sheet: PathName, *, out: PathName | None = None, encoding: Encodings = None) -> Result:
    """Tally a sheet's verdicts, and write the fully judged words as a gold list."""
    rows = reviewing.read_review(Source.of(sheet, "gold", encoding))
    gold, waiting = reviewing.reviewed_gold(rows)
    notes = [f"{waiting:,} words await a verdict or the second stage, and are not gold yet."] * bool(waiting)
    if out is not None:
        if gold.is_empty():
            raise MetError(f"{sheet} has no word whose analyses all have a verdict, so there is no gold to write")
        _write_gold(gold, out)
    return Result([reviewing.tally_table(rows, notes)])


@Command
def merge(
    *lists: PathName,
    out: PathName | None = None,
    words: PathName | None = None,
    conflicts: str = "undecided",
    mapping: PathName | None = None,
    level: str = "full",
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Merge gold of any format into one list. The tables are `summary` and `conflicts`."""
    if not lists:
        raise MetError("give at least one list to merge")
    policy, (level,) = one_of("way to settle conflicts", conflicts, merging.POLICIES), level_names([level])
    tags, language = _mapping(mapping), _language(lang)
    read = {str(path): read_gold(Source.of(path, "gold", encoding)) for path in lists}
    if words is not None:
        wanted = read_word_list(Source.of(words, "words", encoding))["word"]
        read = {name: each.filter(pl.col("word").is_in(wanted.implode())) for name, each in read.items()}
        found = pl.concat(each["word"] for each in read.values()).n_unique()
        if not found:
            raise MetError(f"none of the words of {words} is in the lists")
        if found < len(wanted):
            note(f"{len(wanted) - found:,} of the {len(wanted):,} words of {words} are in none of the lists")
    merged, disputes = merging.merge({name: mapped(each, tags) for name, each in read.items()}, level, policy, language)
    merged = merging.cut_to(merged, level)
    summary = describe(merged, language)[0]
    counted = [summary.rows[0] | {"conflicts": len(disputes.rows)}]
    notes = ["--table conflicts lists them."] * bool(disputes.rows and disputes.on_request)
    summary = Table("summary", "Merged list", [*summary.columns, *count_columns("conflicts")], counted, notes)
    result = Result([summary, disputes], table)
    if out is not None:
        _write_gold(merged, out)
    return result


@Command
def silver(
    *systems: SystemLike,
    k: int | None = None,
    out: PathName | None = None,
    text: PathName | None = None,
    mapping: PathName | None = None,
    level: str | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """The analyses that at least `k` of the systems give; by default, all of them."""
    language = _language(lang)
    named = load_systems(systems, encoding, language)
    least = len(named) if k is None else k
    if len(named) < 2 or not 1 <= least <= len(named):
        raise MetError(f"give two systems or more, and a k from 1 to their number, not {len(named)} and {least}")
    words = None if text is None else read_word_counts(Source.of(text, "words", encoding))
    outputs, _ = run_systems(named, words, language)
    (level,) = level_names([level or shared_level(outputs)])
    agreed, votes = merging.silver(outputs, _mapping(mapping), level, least, language)
    if out is not None:
        _write_gold(agreed, out)
    return Result([votes])


@Command
def stats(
    gold: PathName,
    *,
    mapping: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Describe gold of any format. The tables are `summary`, `ambiguity` and `pos`."""
    analyses = mapped(read_gold(Source.of(gold, "gold", encoding)), _mapping(mapping))
    return Result(describe(analyses, _language(lang)), table)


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
    from met.linguistic.gold_building.splitting import words_to_test

    _at_least(seed=(seed, 0))
    if not 0 < test_share < 1:
        raise MetError(f"the test share lies between 0 and 1, such as 0.5, not {test_share}")
    source = loaded(Source.of(gold, "gold", encoding))
    analyses = read_gold(source)
    tested = pl.col("word").is_in(words_to_test(analyses, test_share, seed, _language(lang)).implode())
    as_submission = detect_format(source) == "submission" and not analyses["structure"].has_nulls()
    rows = []
    for name, side in (("train.tsv", ~tested), ("test.tsv", tested)):
        part = analyses.filter(side)
        text = (
            submission_text(read_analyses(source).filter(side)) if as_submission else gold_list_text(part, Path(name))
        )
        counts = {"words": part["word"].n_unique(), "lemmas": part["lemma"].drop_nulls().n_unique()}
        rows.append({"file": str(OutputFolder(out).write(name, text))} | counts)
    return Result([_files_table("Training and test words", rows)])


@Command
def hide(
    gold: PathName,
    *texts: PathName,
    out: PathName,
    tokens: int | None = None,
    seed: int = 0,
    encoding: Encodings = None,
) -> Result:
    """Write running text that holds every gold word to the folder `out`, as `ts.txt`, `uul.txt` and `uts.txt`."""
    _at_least(tokens=(1 if tokens is None else tokens, 1), seed=(seed, 0))
    if not texts:
        raise MetError("give at least one text to hide the words in")
    words = read_gold(Source.of(gold, "gold", encoding))["word"].unique()
    running = [read_sentences(Source.of(path, "words", encoding)) for path in texts]
    text, planted = hiding.hide(words, running, tokens, seed)
    rows = [
        {"file": str(OutputFolder(out).write(f"{name}.txt", _lines(lines))), "lines": len(lines)}
        | {"gold_words": len(words), "planted": planted}
        for name, lines in hiding.input_formats(text).items()
    ]
    notes = ["Planted words were not in the text. They stand at random places, where a reader may notice them."]
    return Result([_files_table("Text to hand out", rows, notes if planted else [])])


def _mapping(given: PathName | None) -> TagMapping | None:
    return None if given is None else load_mapping(given)


def _language(lang: str | None) -> str | None:
    return language_code(lang) if lang else None


def _at_least(**bounds: tuple[int, int]) -> None:
    for name, (value, least) in bounds.items():
        if not isinstance(value, int) or value < least:
            raise MetError(f"{name.replace('_', '-')} needs a whole number of at least {least}, not {value!r}")


def _lines(lines: pl.Series) -> str:
    return str(lines.str.join("\n").item()) + "\n"


def _write_gold(analyses: pl.DataFrame, out: PathName) -> None:
    write_file(out, gold_list_text(analyses, Path(out)))


def _files_table(title: str, rows: list[Row], notes: Sequence[str] = ()) -> Table:
    return Table("files", title, [Column("file", "file"), *count_columns(*list(rows[0])[1:])], rows, notes)

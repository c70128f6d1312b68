"""Every problem of a submission at once. Lines are read and matched by the code that scoring uses."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met import limits
from met.analysers.external.files import FileAnalyser, SwappedColumns, match_submission, match_words
from met.analysers.spec import parse_parameters
from met.analyses import Lexicon, is_tag
from met.errors import MetError
from met.io.morphology.analysis_files import detect_format, loaded
from met.io.morphology.submission import HEADINGS, Submission, analysis_sheet, parse_analyses, submission_of
from met.io.source import Source
from met.io.table import SEPARATOR_NAMES
from met.results import Row
from met.text import clean, fold, strings

# Scoring refuses a file that has one of these.
ERRORS = ("unusable file", "malformed line", "conflict")
WARNINGS = ("collision", "duplicate", "empty analysis", "only tags", "other spelling", "unknown word", "missing word")

_WORD, _ANALYSIS, _LINE = pl.col("word"), pl.col("analysis"), pl.col("line")
_SHOWN_CHARACTERS = 80
_NO_ROWS = pl.DataFrame(schema={"line": pl.UInt32, "word": pl.String})


def check_submission(
    source: Source, lexicon: Lexicon, in_topics: NDArray[np.bool_] | None, parameters: str = ""
) -> tuple[pl.DataFrame, Row]:
    """The problems (`line`, `severity`, `problem`, `word`, `detail`), and a summary. `in_topics` is by word.

    The file is also read just as scoring reads it, so that any reason to refuse it is among the errors.
    `parameters` are those of its spec, such as `format=literal`.
    """
    file = FileAnalyser.of(loaded(source), **parse_parameters(parameters))
    source = file.source
    refusal, analysed = _refusal(lambda: file(lexicon)["id"])
    refusals, found = [refusal], [_unusable([])]
    format, submission = None, None
    with suppress(MetError):  # the refusal above
        format = file.format or detect_format(source)
        if format in ("submission", "literal"):
            submission = submission_of(analysis_sheet(source, HEADINGS), literal=format == "literal")
    if submission:
        found, entries, analysed = _line_problems(submission, source, lexicon)
        if any((part["problem"] == "malformed line").any() for part in found):  # scoring got no further than that
            refusals.append(_refusal(partial(_read_past_malformed_lines, submission, entries, lexicon, source))[0])
    elif refusal is None:
        found.append(_missing(analysed, lexicon))
    problems = pl.concat(found)
    news = {str(each): None for each in refusals if each and not _is_listed(each, problems, source)}
    problems = pl.concat([_unusable(list(news)), problems])
    is_analysed = np.bincount(analysed.to_numpy(), minlength=len(lexicon)) > 0
    reading = f"a submission: {submission.reading()}" if submission else format and f"the format {format}"
    order = pl.col("problem").cast(pl.Enum(ERRORS + WARNINGS))
    counts = dict(problems["problem"].value_counts().iter_rows())
    errors = sum(counts.get(kind, 0) for kind in ERRORS)
    summary: Row = {
        "submission": str(source),
        "reading": reading,
        "accepted": not errors,
        "words": len(lexicon),
        "analysed": int(is_analysed.sum()),
        "coverage": _share(is_analysed),
        "topic_coverage": None if in_topics is None else _share(is_analysed[in_topics]),
        "errors": errors,
        "warnings": problems.height - errors,
    } | {kind.replace(" ", "_"): counts.get(kind, 0) for kind in ERRORS + WARNINGS}
    return problems.sort(order, "line", maintain_order=True), summary


def _share(flags: NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None


def _refusal(read: Callable[[], pl.Series]) -> tuple[MetError | None, pl.Series]:
    """The error that reading gives, or else the ids that it gives."""
    try:
        return None, read()
    except MetError as error:
        return error, pl.Series(dtype=pl.UInt32)


def _read_past_malformed_lines(
    submission: Submission, entries: pl.DataFrame, lexicon: Lexicon, source: Source
) -> pl.Series:
    submission.refuse_doubtful(source)
    if entries.is_empty():
        return pl.Series(dtype=pl.UInt32)
    return match_submission(submission.marked(entries), lexicon, source)["id"]


def _is_listed(refusal: MetError, problems: pl.DataFrame, source: Source) -> bool:
    """Whether the refusal is of a line that has its error already. Swapped columns are news even then."""
    if refusal.file != str(source) or isinstance(refusal, SwappedColumns):
        return False
    return not problems.filter(line=refusal.line, severity="error").is_empty()


def _unusable(reasons: list[str]) -> pl.DataFrame:
    return _as("unusable file", _NO_ROWS.clear(len(reasons)).with_columns(reason=strings(reasons)), pl.col("reason"))


def _line_problems(
    submission: Submission, source: Source, lexicon: Lexicon
) -> tuple[list[pl.DataFrame], pl.DataFrame, pl.Series]:
    """The problems, the well-formed lines, and the ids of the words that those analyse."""
    lines = submission.lines.with_columns(detail=_malformation(submission.layout.separator))
    entries = lines.filter(pl.col("detail").is_null()).select("line", "word", "analysis")
    matched = match_words(entries.with_columns(written=_WORD), lexicon)
    unused = entries.join(matched, on="line", how="anti", maintain_order="left")
    too_many = _ANALYSIS.str.count_matches(",", literal=True) >= limits.ALTERNATIVES_PER_WORD
    analyses = parse_analyses(matched.filter(~too_many), source)
    over = pl.lit(f"over the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives")
    found = [
        _as("malformed line", lines.filter(pl.col("detail").is_not_null()), pl.col("detail")),
        _as("malformed line", matched.filter(too_many), over),
        *([] if submission.lists_lemmas else _repeats(matched)),
        *_without_terms(matched.filter(~too_many), analyses),
        *_unused(unused, matched, lexicon),
        _as("other spelling", matched.filter(pl.col("written") != _WORD), pl.format("taken for {}", _WORD)),
        _missing(matched["id"], lexicon),
    ]
    return found, entries, analyses["id"]


def _missing(present: pl.Series, lexicon: Lexicon) -> pl.DataFrame:
    absent = lexicon.numbered().filter(np.bincount(present.to_numpy(), minlength=len(lexicon)) == 0)
    return _as("missing word", absent.with_columns(line=None), pl.lit("not analysed, so it stays as it is"))


def _malformation(separator: str) -> pl.Expr:
    name = SEPARATOR_NAMES.get(separator, "separator")
    return (
        pl.when(_ANALYSIS.is_null())
        .then(pl.lit(f"no {name} follows the word"))
        .when(pl.col("rest").is_not_null())
        .then(pl.format(f"a second {name} is followed by {{}}", _shortened(pl.col("rest"))))
        .when(_WORD.fill_null("") == "")
        .then(pl.lit("the word is missing"))
        .when(_WORD.str.len_chars() > limits.WORD_CHARACTERS)
        .then(pl.lit(f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters"))
    )


def _repeats(matched: pl.DataFrame) -> list[pl.DataFrame]:
    """Later lines for a word that already has one."""
    repeated = matched.filter(pl.col("id").is_duplicated())
    repeated = repeated.with_columns(analysis=clean(repeated["analysis"]).str.replace_all(r"\s+", " "))
    first = pl.col("line", "analysis", "written").first().over("id").name.prefix("first_")
    later = repeated.with_columns(first).filter(pl.col("first_line") != _LINE)
    agrees = pl.col("first_analysis") == _ANALYSIS
    spelling = pl.when(pl.col("written") != pl.col("first_written")).then(pl.lit(" for another spelling of the word"))
    conflict = pl.format(
        "{} here, but line {} has {}{}",
        _shortened(_ANALYSIS),
        "first_line",
        _shortened(pl.col("first_analysis")),
        spelling.fill_null(""),
    )
    return [
        _as("conflict", later.filter(~agrees), conflict),
        _as("duplicate", later.filter(agrees), pl.format("repeats line {}", "first_line")),
    ]


def _without_terms(matched: pl.DataFrame, analyses: pl.DataFrame) -> list[pl.DataFrame]:
    tagged = analyses.filter(is_tag(pl.col("morphemes").list.first()))
    suspects = analyses.join(tagged, on="line", how="semi").explode("morphemes")
    with_terms = suspects.filter(~is_tag(pl.col("morphemes")))
    only_tags = tagged.join(with_terms, on="line", how="anti").unique("line")
    return [
        _as("empty analysis", matched.join(analyses, on="line", how="anti"), pl.lit("the word stays as it is")),
        _as("only tags", only_tags, pl.lit("retrieval drops tags, so the word stays as it is")),
    ]


def _unused(unused: pl.DataFrame, matched: pl.DataFrame, lexicon: Lexicon) -> list[pl.DataFrame]:
    """Lines that scoring skips: for a word that another line spells more exactly, or for none of the lexicon."""
    used = matched if unused.height else matched.clear()
    used = used.select(key=fold(used["word"], lexicon.language), used_line=_LINE).unique("key", keep="first")
    unused = unused.with_columns(key=fold(unused["word"], lexicon.language)).join(used, on="key", how="left")
    collides = pl.col("used_line").is_not_null()
    skipped = pl.format("skipped: the same word as line {}, but for Unicode spelling or case", "used_line")
    return [
        _as("collision", unused.filter(collides), skipped),
        _as("unknown word", unused.filter(~collides), pl.lit("skipped: not in the term list")),
    ]


def _as(problem: str, rows: pl.DataFrame, detail: pl.Expr) -> pl.DataFrame:
    return rows.select(
        _LINE.cast(pl.UInt32),
        severity=pl.lit("error" if problem in ERRORS else "warning"),
        problem=pl.lit(problem),
        word=_shortened(pl.col("written" if "written" in rows.columns else "word")),
        detail=detail,
    )


def _shortened(text: pl.Expr) -> pl.Expr:
    return (
        pl.when(text.str.len_chars() > _SHOWN_CHARACTERS).then(text.str.head(_SHOWN_CHARACTERS) + "…").otherwise(text)
    )

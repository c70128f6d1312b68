"""Relevance judgments as they are written: TREC's columns, BEIR's and SMART's, tables with a header, JSON, and clicks.

Each reader gives rows of `line`, `docno`, `grade` or `clicks`, and what names the topic: `topic` for ids, `query` for
text, both, or `key` where the file does not show which it is. A row that rates nothing has a null.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from met.errors import MetError, quote
from met.io.columns import Columns, Named, are_numbers, heading_key, how_to_name, named_columns
from met.io.ir.grades import CLICKS_ADVICE, LARGEST_GRADE
from met.io.ir.judgment_lists import nested_judgments
from met.io.ir.query_tables import (
    BY_ROWS,
    CLICK,
    DOCUMENT_HEADINGS,
    ID_HEADINGS,
    QUERY_HEADINGS,
    counted_by_rows,
    counts_in,
    has_header,
    is_json,
    json_rows,
    lone_heading,
    settle_log,
)
from met.io.source import Source, refuse
from met.io.table import parse_table

# The columns of a file without a header.
HEADINGS = {
    "topic": ("qid", "query", "query id", "topic id", "num"),
    "iteration": ("iter", "q0"),
    "docno": DOCUMENT_HEADINGS,
    "grade": ("relevance", "rel", "relevant", "label", "score", "judgment", "judgement", "rating"),
}
ROLES = {
    "topic": ID_HEADINGS,
    "docno": (*DOCUMENT_HEADINGS, "product id", "item id", "url"),
    "query": QUERY_HEADINGS,
    "grade": ("grade", *HEADINGS["grade"]),
    "clicks": ("clicks", "click count", "num clicks", "total clicks", "clicked"),
    "iteration": HEADINGS["iteration"],
}
_LIKE_A_GRADE = r"(?:grade|releva(?:nt|nce|ncy)|label|judge?ment|rating|verdict|assessment)\d*$"
_LARGEST_ON_A_SCALE = 10
_TWO_WORDS = r"\p{L}\p{M}*\s+\p{L}"
_QUEPIDS_HEADER = rb"(?i)(?:query|Team Name[,;].*[,;]Query Text)[,;](doc ?id)[,;]"


def read_qrels(source: Source, *, are_clicks: bool = False) -> pl.DataFrame:
    data = source.data()
    named, is_log = counted_by_rows(named_columns(source, ROLES), "clicks")
    if is_json(data):
        if (nested := nested_judgments(data, source)) is not None:
            if not are_clicks and "grade" not in named:
                _refuse_counts(nested["grade"], 3, source, "qrels", "rating")
            nested = nested.rename({"key": "query"}, strict=False) if "query" in named else nested
            return _unheaded(nested, source, are_clicks)
        rows, samples = json_rows(data, source, ROLES, named)
    elif (is_headed := has_header(data, source, ROLES)) or (given := _completed(named, data, source)):
        sheet = parse_table(data, source, ROLES, named if is_headed else given)
        refuse(sheet.rows.drop_nulls("rest"), source, "the line has more cells than there are columns")
        rows, samples = sheet.rows, [replace(sheet.columns(source, "qrels"), named=named)]
    else:
        return _without_a_header(data, source, are_clicks)
    if rows.is_empty():
        raise MetError(f"{source} holds no judgments")
    return by_roles(rows, samples, are_clicks=are_clicks, is_log=is_log)


def joined_shards(shards: Sequence[pl.DataFrame], folder: object) -> pl.DataFrame:
    """What one shard proves to be queries is so in all."""
    if any("query" in shard.columns for shard in shards):
        shards = [shard.rename({"key": "query"}, strict=False) for shard in shards]
    if len({frozenset(shard.columns) for shard in shards}) > 1:
        raise MetError(f"the shards in {folder} have different columns")
    return pl.concat(shards, how="diagonal_relaxed")


def _completed(named: Named, data: bytes, source: Source) -> Named:
    """Where columns are numbered and have no header, the others have their usual places, if those are free."""
    if quepids := re.match(_QUEPIDS_HEADER, data):  # its columns for judges or fields may be any number
        return {"docno": [quepids[1].decode()], **named}
    if not named:
        return lone_heading(data)
    taken = {name for names in named.values() for name in names}
    if not all(map(str.isdecimal, taken)):
        return named
    has_four = parse_table(data, source, HEADINGS).rows["grade"].is_not_null().any()
    is_trec = has_four and ("3",) not in (named.get("grade"), named.get("clicks"))
    usual = dict(zip(("topic", "docno", "grade"), "134" if is_trec else "123", strict=True))
    return {role: [place] for role, place in usual.items() if place not in taken} | dict(named)


def by_roles(rows: pl.DataFrame, samples: Sequence[Columns], *, are_clicks: bool, is_log: bool = False) -> pl.DataFrame:
    """From rows with a string column for each role, and a sample of each shape of row."""
    first, rows = samples[0], rows.with_columns(pl.col(pl.String).replace("", None))
    headings = {role: heading for sample in samples for role, (heading, _) in sample.read.items()}
    if "docno" not in headings or not headings.keys() & {"topic", "query"}:
        raise _no_column(first, "topic" if "docno" in headings else "document")
    if are_clicks or is_log or "clicks" in first.named or ("clicks" in headings and "grade" not in headings):
        values = _clicks(rows, samples, headings, is_log).alias("clicks")
    elif "grade" in headings:
        for sample in samples:
            _settle_grade(sample)
        # Each judge may have a column.
        values = rows["grade"].str.extract_all(r"[^\s|]+") if "grade" in first.named else rows["grade"]
    elif any(sample.unread for sample in samples) or "iteration" in headings or first.part is None:
        raise _no_column(first, "grade")
    else:
        values = pl.repeat("1", rows.height, eager=True).alias("grade")
    rows = rows.select("line", "docno", values, *_keys(headings, first))
    if values.dtype == pl.List:
        rows = rows.explode("grade", empty_as_null=True)
    is_vague = heading_key(headings.get("query", "")) == "query" and "key" in rows.columns
    return _complete(_with_proven_queries(rows, is_vague), first.file)


def _keys(headings: dict[str, str], sample: Columns) -> list[pl.Expr]:
    """The headings `topic` and `query` are used for ids and for text alike."""
    topic, query = headings.get("topic"), headings.get("query")
    if "query" in sample.named and (query == topic or "topic" not in sample.named):
        return [pl.col("query")]
    if topic and query and topic != query:
        return [pl.col("topic", "query")]
    role = "query" if query and "topic" not in sample.named else "topic"
    is_vague = re.fullmatch(r"topic|query|\d+", heading_key(headings[role])) and role not in sample.named
    return [pl.col(role).alias("key" if is_vague else role)]


def _with_proven_queries(rows: pl.DataFrame, is_headed_query: bool) -> pl.DataFrame:
    """Ids are no phrases. Under the heading `query` they would have digits, and no spaces."""
    if "key" not in rows.columns:
        return rows
    keys = rows["key"].unique()
    are_unlike_ids = keys.str.contains(r"\s").any() or not keys.str.contains(r"\d").any()
    is_text = are_unlike_ids if is_headed_query else keys.str.contains(_TWO_WORDS).any()
    return rows.rename({"key": "query"}) if is_text else rows


def _complete(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    """Logs, and tools that go by text, also list what was not clicked or rated. Among ids a gap is a fault."""
    if "clicks" in rows.columns:
        return rows
    key = next(name for name in ("topic", "query", "key") if name in rows.columns)
    refuse(rows.filter(pl.col(key).is_null()), file, "the topic is missing")
    has_document, has_grade = pl.col("docno").is_not_null(), pl.col("grade").is_not_null()
    refuse(rows.filter(has_grade, ~has_document), file, "the document is missing")
    if key == "topic" and "query" not in rows.columns:
        refuse(rows.filter(has_document, ~has_grade), file, "the grade is missing")
    return rows


def _no_column(sample: Columns, role: str) -> MetError:
    problem = f"there is no {role} column. Call one so, or {how_to_name(sample.part, role, ['NAME'])}"
    if role == "grade":
        ratings = {name: [cell.replace("|", "") for cell in cells] for name, cells in sample.unread.items()}
        judges = [name for name, cells in ratings.items() if any(cells) and are_numbers(cells)]
        if sample.part and len(judges) > 1:
            problem += f". If each judge has a column, {how_to_name(sample.part, role, judges)}"
        problem += f". For a log of clicks, {CLICKS_ADVICE}"
    return MetError.at(sample.file, sample.line, problem)


def _clicks(rows: pl.DataFrame, samples: Sequence[Columns], headings: dict[str, str], is_log: bool) -> pl.Series:
    column = next((role for role in ("clicks", "grade") if role in headings), None)
    if not is_log:
        for sample in samples:
            if column:
                sample.settle("clicks", ROLES["clicks"])
            else:
                settle_log(sample, "clicks")
    if is_log or column is None:
        return pl.repeat(1.0, rows.height, eager=True)
    if (are_events := rows[column].str.contains(CLICK)).any():
        return are_events.cast(pl.Float64)
    first = samples[0]
    counts = counts_in(rows, column, first.file, are_whole=True, is_written=first.part is not None)
    if column == "grade" and (fractions := rows.filter(counts % 1 > 0)).height:
        remedy = f"If each row is one click, {how_to_name(first.part, 'clicks', [BY_ROWS])}"
        refuse(fractions, first.file, f"{quote(fractions['grade'][0])} is no count of clicks. {remedy}")
    return counts


def _settle_grade(columns: Columns) -> None:
    """`score` may head any number, so it proves less than `relevance` does. In a frame, `label` is PyTerrier's."""
    if "grade" not in columns.read or "grade" in columns.named:
        return
    heading, cells = columns.read["grade"]
    if heading == "label" and columns.part is None:
        return
    is_vague = heading_key(heading) == "score"
    if "clicks" in columns.read:
        columns = replace(columns, unread=dict([*columns.unread.items(), columns.read["clicks"]]))
    alike = [other for other in columns.unread if re.search(_LIKE_A_GRADE, heading_key(other))]
    columns.settle(
        "grade", [*HEADINGS["grade"], *alike], lambda other: is_vague and are_numbers(other) and len(set(other)) > 1
    )
    if is_vague or columns.part:
        _refuse_counts(pl.Series(cells, dtype=pl.String), 1 if is_vague else 3, columns.file, columns.part, heading)


def _refuse_counts(grades: pl.Series, fewest: int, file: object, part: str | None, column: object) -> None:
    """Grades come from a short scale. `fewest` different values beyond it suggest clicks or ranks."""
    numbers = grades.cast(pl.Float64, strict=False)
    large = numbers.filter(numbers.is_between(_LARGEST_ON_A_SCALE, LARGEST_GRADE, closed="right"))
    if large.n_unique() >= fewest:
        raise MetError(
            f"{file} has grades up to {max(large):,.0f}, which look like counts of clicks or ranks. If they are "
            f"clicks, {CLICKS_ADVICE}; if they are grades, {how_to_name(part, 'grade', [column])}"
        )


def _without_a_header(data: bytes, source: Source, are_clicks: bool) -> pl.DataFrame:
    sheet = parse_table(data, source, HEADINGS)
    rows = sheet.rows.with_columns(pl.col(pl.String).replace("", None))
    if rows.is_empty():
        raise MetError(f"{source} holds no judgments")
    rows, place = _by_shape(_respaced(rows) if sheet.layout.separator == "\t" else rows)
    malformed = pl.any_horizontal(pl.col("topic", "docno", "grade").is_null(), pl.col("rest").is_not_null())
    problem = "expected the columns topic, 0, document and grade, as many on every line"
    refuse(rows.filter(malformed), source, problem)
    if place and not are_clicks:  # TREC's columns prove more, and gains such as 100 occur there
        _refuse_counts(rows["grade"], 1 if place == 3 else 3, source, "qrels", place)
    return _unheaded(rows.select("line", "docno", "grade", key="topic"), source, are_clicks)


def _unheaded(rows: pl.DataFrame, source: Source, are_clicks: bool) -> pl.DataFrame:
    """Counts stand where a grade would."""
    if are_clicks:
        rows = rows.with_columns(clicks=counts_in(rows, "grade", source, are_whole=True)).drop("grade")
    return _complete(_with_proven_queries(rows, is_headed_query=False), source)


def _respaced(rows: pl.DataFrame) -> pl.DataFrame:
    """A tab-separated file's rows, split at spaces too, as by trec_eval, if tabs alone do not give its columns."""
    last_filled = "grade" if rows["grade"].null_count() < rows.height else "docno"
    if not rows[last_filled].has_nulls() and not rows["topic"].str.contains(r"\s").any():
        return rows
    if rows["topic"].str.contains(_TWO_WORDS).any() and not rows["topic"].str.contains(r"\sQ?0\b").all():
        return rows  # queries
    line = pl.concat_str(*HEADINGS, "rest", separator=" ", ignore_nulls=True).str.replace_all(r"\s+", " ")
    return rows.select("line", line.str.splitn(" ", 5).struct.rename_fields([*HEADINGS, "rest"]).struct.unnest())


def _by_shape(rows: pl.DataFrame) -> tuple[pl.DataFrame, int | None]:
    """The rows with their columns named, and the number of the column of grades, if there is one."""
    second = pl.col("iteration")
    if rows["grade"].null_count() > rows.height / 2:
        if rows["docno"].null_count() == rows.height:  # topic, document
            return rows.with_columns(docno=second, grade=pl.lit("1")), None
        if rows["iteration"].str.to_uppercase().is_in(["0", "Q0"]).all() and rows["docno"].n_unique() > 1:
            return rows, None  # TREC's columns without the grade, which is an error
        return rows.with_columns(docno=second, grade="docno", rest="grade"), 3
    zero = r"^0(\.0*)?$"
    if rows["docno"].str.contains(zero).all() and rows["grade"].str.contains(zero).all():  # SMART: all are relevant
        return rows.with_columns(docno=second, grade=pl.when(pl.col("grade").is_not_null()).then(pl.lit("1"))), None
    return rows, 4

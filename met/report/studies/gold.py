"""The tables of `met gold`."""

from collections.abc import Mapping, Sequence

from met.report.phrases import counted, worded
from met.report.tables import Column, Table, count_columns, text_columns
from met.results import Row
from met.studies.gold.review import TALLIES

_POS = Column("pos", "part of speech")
_SUMMARY = [
    *count_columns("forms", "analyses"),
    Column("analyses_per_form", "analyses per form", "number"),
    *count_columns("lemmas", "non_words", "undecided"),
]
_MOST_CONFLICTS_SHOWN = 50


def sample_tables(bands: Sequence[Row], words: Sequence[Row], seed: int, is_written: bool) -> list[Table]:
    columns = [
        _POS,
        *count_columns("types", "frequent"),
        Column("median", "median", "number"),
        *count_columns("in_band", "drawn"),
    ]
    note = f"{counted(len({row['word'] for row in words}), 'distinct word')}, with the seed {seed}."
    return [
        Table("bands", "Sample", columns, bands, [note], scope={}),
        Table("words", "Words", [Column("word", "word"), _POS, *count_columns("count")], words, on_request=is_written),
    ]


def files_table(title: str, rows: Sequence[Row]) -> Table:
    return Table("files", title, [Column("file", "file"), *count_columns(*list(rows[0])[1:])], rows, scope={})


def tally_table(rows: Sequence[Row]) -> Table:
    columns = [_POS, *count_columns(*TALLIES), Column("precision", "P", "score"), Column("recall", "R", "score")]
    return Table("tallies", "Verdicts", columns, rows, scope={})


def merge_tables(summary: Row, conflicts: Sequence[Row]) -> list[Table]:
    is_long = len(conflicts) > _MOST_CONFLICTS_SHOWN
    rows, advice = [summary | {"conflicts": len(conflicts)}], ["--table conflicts lists them."] if is_long else []
    columns = text_columns(conflicts, "word", "analysis", "accepted_by", "rejected_by", "verdict")
    return [
        Table("summary", "Merged list", [*_SUMMARY, *count_columns("conflicts")], rows, scope={}, advice=advice),
        Table("conflicts", "Conflicts", columns, conflicts, on_request=is_long or not conflicts),
    ]


def votes_table(rows: Sequence[Row], analyses: int, forms: int) -> Table:
    columns = [*count_columns("systems", "analyses", "forms"), Column("kept", "kept")]
    size = worded(
        "The silver list has {analyses:# analysis/# analyses} of {forms:# form}.", analyses=analyses, forms=forms
    )
    return Table("votes", "Analyses by how many systems give them", columns, rows, [size], scope={})


def description_tables(rows: Mapping[str, Sequence[Row]]) -> list[Table]:
    by_pos = [_POS, *count_columns("forms", "analyses"), Column("weight", "weight", "score")]
    weight = "The weight is a part of speech's analyses over all analyses of the forms that have it."
    return [
        Table("summary", "Gold", _SUMMARY, rows["summary"], scope={}),
        Table("ambiguity", "Ambiguity", count_columns("analyses", "forms"), rows["ambiguity"]),
        Table("pos", "By part of speech", by_pos, rows["pos"], [weight]),
    ]

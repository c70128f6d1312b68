"""CoNLL-U, the format of the Universal Dependencies treebanks."""

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.morphology.tagged import lemma_analyses
from met.io.source import Source, read_lines, refuse

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_USED = _COLUMNS[:6]
_DECLARATION = "# global.columns ="
# How fit each part of speech is to be the host in a multiword token. Those not listed are content words, and rank 2.
_HOST_RANKS = {"PRON": 1, "AUX": 1} | dict.fromkeys(("ADP", "PART", "DET", "CCONJ", "SCONJ", "PUNCT"), 0)


def read_tokens(source: Source) -> pl.DataFrame:
    """One row per word line and per range line, in file order. Empty nodes (`5.1`) are skipped.

    line, sentence   both from 1
    id, last         the word's number in its sentence, twice; of a range line `3-4`, 3 and 4
    kind             `word`; `range`, a multiword token; or `part`, a word within the range above it
    token            from 0, the token of the running text: a range and its parts share one
    form             as written, without the Unicode clean-up
    lemma, upos, xpos, feats   as written, and null for `_`
    """
    rows = _cells(source)
    numbers = pl.col("id").str.split_exact("-", 1)
    first, last = (numbers.struct[at].cast(pl.UInt32, strict=False) for at in (0, 1))
    rows = rows.with_columns(id=first, last=last, written=pl.col("id"))
    is_range = pl.col("last").is_not_null()
    bad = rows.filter(pl.col("id").is_null() | (pl.col("last") < pl.col("id")))
    refuse(bad, source, "the first column is no word number, such as 3, and no range, such as 3-4")

    previous = pl.col("id").shift()
    after_gap = (pl.col("line") > pl.col("line").shift() + 1) & ~is_range.shift()
    begins = ((pl.col("id") < previous) | ((pl.col("id") == previous) & after_gap)).fill_null(True)
    rows = rows.with_columns(sentence=begins.cum_sum())
    in_range = (pl.col("id") <= pl.col("last").forward_fill()) & (
        pl.when(is_range).then("sentence").forward_fill() == pl.col("sentence")
    )
    kind = pl.when(is_range).then(pl.lit("range")).when(in_range).then(pl.lit("part")).otherwise(pl.lit("word"))
    return rows.with_columns(kind=kind).select(
        "line", "sentence", "id", pl.coalesce("last", "id"), "kind",
        ((pl.col("kind") != "part").cum_sum() - 1).alias("token"), "form",
        *(pl.when(~pl.col(name).is_in(["_", ""])).then(name).alias(name) for name in _USED[2:]),
    )  # fmt: skip


def read_surface_tokens(source: Source) -> pl.DataFrame:
    """The tokens of the running text: `line`, `form`, `lemma`, `upos`, `feats`, and whether each `lacks_host`.

    A multiword token has the lemma and tags of its host: its one content word, or else its one pronoun or auxiliary.
    """
    rows, described = read_tokens(source), ("lemma", "upos", "feats")
    rank = pl.col("upos").replace_strict(_HOST_RANKS, default=2)
    candidates = rows.filter(kind="part").filter(rank > 0, rank == rank.max().over("token"))
    hosts = candidates.filter(pl.col("token").is_unique()).select("token", *described)
    tokens = rows.filter(pl.col("kind") != "part").update(hosts, on="token")
    lacks_host = (pl.col("kind") == "range") & ~pl.col("token").is_in(hosts["token"].implode())
    return tokens.select("line", "form", *described, lacks_host=lacks_host)


def read_conllu(source: Source) -> pl.DataFrame:
    """The distinct analyses of the tokens, with `line` and `count`."""
    tokens = read_surface_tokens(source)
    if len(unclear := tokens.filter("lacks_host")["form"]):
        diagnose(
            "hostless-tokens",
            file=source,
            count=len(unclear),
            total=tokens.height,
            examples=unclear.unique(maintain_order=True),
        )
    words = tokens.filter(~pl.col("lacks_host"))
    return lemma_analyses(words.select("line", "lemma", word="form", pos="upos", features="feats"), source)


def _cells(source: Source) -> pl.DataFrame:
    text = pl.col("text")
    lines = read_lines(source)
    declared = lines.head(1).filter(text.str.starts_with(_DECLARATION))["text"]  # CoNLL-U Plus
    columns = declared[0].removeprefix(_DECLARATION).lower().split() if len(declared) else list(_COLUMNS)
    if not {"id", "form"} <= set(columns):
        raise MetError.at(source, 1, "global.columns must name ID and FORM")
    lines = lines.filter(~text.str.contains(r'^\s*(?:"?#|$|\d+\.\d+\s)'))
    if lines.is_empty():
        raise MetError(f"{source} holds no tokens")
    tabs = text.str.count_matches("\t", literal=True)
    if lines.select((tabs != len(columns) - 1).any()).item():
        trimmed = text.str.strip_chars()
        spaced = trimmed.str.replace_all(r"\s+", "\t")
        lines = lines.with_columns(text=pl.when(trimmed.str.contains("\t")).then(trimmed).otherwise(spaced))
        if (ragged := lines.filter(tabs != len(columns) - 1)).height:
            found = ragged["text"][0]
            count = len(found.split("\t"))
            refuse(ragged, source, f"CoNLL-U has {len(columns)} tab-separated columns, but {quote(found)} has {count}")
    present = {name: columns.index(name) for name in _USED if name in columns}
    fields = lines.select("line", text.str.split_exact("\t", max(present.values())))
    rows = fields.select(
        "line",
        *(text.struct[at].str.strip_chars().alias(name) for name, at in present.items()),
        *(pl.lit("_").alias(name) for name in _USED if name not in present),
    )
    return rows.with_columns(pl.col("form", "lemma").replace('""""', '"'))  # as a spreadsheet saves a quotation mark

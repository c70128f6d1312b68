"""What can be said of each analyser by itself: its tokenisation, its coverage, and a card of its attributes."""

from collections.abc import Mapping, Sequence

import polars as pl

from met.analyses import Lexicon
from met.formats.tagged import morphs_of
from met.linguistic.counts import count_columns, share, text_columns
from met.linguistic.full_analysers.full_form import keyed
from met.linguistic.full_analysers.outputs import Output
from met.tables import Chart, Column, Row, Table

ALL = "all"


def analyses_per_word(output: Output, language: str | None) -> pl.DataFrame:
    """`word` and its number of `analyses`, superfluous ones apart."""
    return keyed(output.analyses, "full", language).group_by("word").agg(analyses=pl.col("key").n_unique())


def tokenisation_table(outputs: Sequence[Output], ambiguity: Mapping[str, pl.DataFrame]) -> Table:
    """A token is common as often as the system that found it least often found it."""
    found = {output.name: output.tokens for output in outputs if output.tokens is not None}
    rows = []
    if found:
        common = pl.concat(found.values()).group_by("word").agg(pl.col("count").min(), systems=pl.len())
        common = common.filter(systems=len(found))
        for name, tokens in found.items():
            counts = _coverage(tokens, ambiguity[name])
            shares = {
                "common_tokens": share(int(common["count"].sum()), counts["tokens"]),
                "common_types": share(common.height, counts["types"]),
            }
            rows.append({"system": name} | {key: counts[key] for key in ("tokens", "types", "analyses")} | shares)
    columns = [Column("system", "system"), *count_columns("tokens", "types", "analyses")]
    columns += [
        Column("common_tokens", "tokens all found", "share"),
        Column("common_types", "types all found", "share"),
    ]
    return Table("tokenisation", "Tokenisation", columns, rows, on_request=len(rows) < 2)


def coverage_table(
    outputs: Sequence[Output],
    ambiguity: Mapping[str, pl.DataFrame],
    texts: Mapping[str, pl.DataFrame],
    lexicon: Lexicon,
) -> Table:
    """Over each labelled text; without any, over the tokens that each system found itself."""
    everything = pl.DataFrame({"word": lexicon.words, "count": lexicon.counts})
    rows = [
        {"system": output.name, "text": label} | _coverage(words, ambiguity[output.name])
        for output in outputs
        for label, words in (texts or {ALL: everything if output.tokens is None else _read(output.tokens)}).items()
    ]
    columns = [*text_columns(rows, "system", "text"), *count_columns("tokens", "types")]
    columns += [
        Column("coverage", "coverage", "share", "highest"),
        Column("type_coverage", "of types", "share", "highest"),
        Column("analyses_per_form", "analyses per form", "number"),
    ]
    chart = Chart("bars", "Coverage", "system", "coverage", "text")
    return Table("coverage", "Coverage", columns, rows, groups=["text"], charts=[chart])


def _read(tokens: pl.DataFrame) -> pl.DataFrame:
    return tokens.select("word", count="read").filter(pl.col("count") > 0)


def _coverage(words: pl.DataFrame, ambiguity: pl.DataFrame) -> Row:
    analysed = words.join(ambiguity, on="word")
    tokens, covered = int(words["count"].sum()), int(analysed["count"].sum())
    return {
        "tokens": tokens,
        "types": words.height,
        "analyses": int((analysed["count"].cast(pl.Int64) * analysed["analyses"]).sum()),
        "coverage": share(covered, tokens),
        "type_coverage": share(analysed.height, words.height),
        "analyses_per_form": share(int(analysed["analyses"].sum()), analysed.height),
    }


def card_table(outputs: Sequence[Output], coverage: Sequence[Row], scores: Mapping[str, Sequence[Row]]) -> Table:
    """A row per attribute and a column per system. `scores` has the rows of `--metric analyses` for each gold."""
    cards = {output.name: _attributes(output) for output in outputs}
    for row in coverage:
        if row["text"] == ALL:
            cards[row["system"]] |= {
                "coverage of tokens": _shown(row["coverage"], ".2%"),
                "coverage of types": _shown(row["type_coverage"], ".2%"),
                "analyses per form": _shown(row["analyses_per_form"], ".2f"),
            }
    for gold, rows in scores.items():
        for row in rows:
            setting = ", ".join(filter(None, (gold, row["mapping"], row["level"])))
            cards[row["system"]] |= {f"{key} ({setting})": _shown(row[key], ".4f") for key in ("precision", "recall")}
    attributes = dict.fromkeys(attribute for card in cards.values() for attribute in card)
    rows = [{"attribute": key} | {name: card.get(key, "n/a") for name, card in cards.items()} for key in attributes]
    note = "Tags, lemmas and morphs are those seen on these words: lower bounds of the tagset and the lexicon."
    return Table("card", "Cards", [Column(key, key) for key in ("attribute", *cards)], rows, [note])


def _attributes(output: Output) -> dict[str, str]:
    analyses = output.analyses
    stems = analyses.select("lemma", "structure").unique()
    cut = stems.filter(pl.col("structure") != pl.col("lemma"))
    features = analyses["features"].list.join("\t")
    details = {
        "morphemes": cut.height,
        "lemma" if analyses["pos"].count() else "stem": analyses.height,
        "part of speech": analyses["pos"].count(),
        "features": (features != "").any(),
    }
    counts = {
        "parts of speech": analyses["pos"].drop_nulls().n_unique(),
        "feature tags": features.unique().str.extract_all("[^\t]+").explode().drop_nulls().n_unique(),
        "tag combinations": analyses.select("pos", features)
        .filter(pl.col("pos").is_not_null() | (features != ""))
        .n_unique(),
        "lemmas or stems": stems["lemma"].n_unique(),
        "morphs": stems.select(morphs_of(pl.col("structure"))).to_series().explode().drop_nulls().n_unique(),
    }
    granularity = ", ".join(name for name, present in details.items() if present)
    return {"format": output.format or "live", "granularity": granularity} | {k: f"{n:,}" for k, n in counts.items()}


def _shown(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)

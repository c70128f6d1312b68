"""How analysers differ, with no gold: cross-agreement (Santos, Costa and Rocha 2003), tokenisation and coverage.

Cross-agreement is the share of one system's analyses that another also gives.
It is taken over the forms that both analyse, and is not symmetric. A plain stemmer has no analyses to speak of, so it
is compared by classes: the share of the word pairs that one system gives the same stem, that the other does too.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import polars as pl

from met._util.progress import note
from met.analyses import NO_ONE_STEM, Lexicon
from met.errors import examples
from met.io.morphology.tagged import morphs_of
from met.metrics.counts import count_columns, share, text_columns
from met.metrics.full_form import has_tags, keyed, mapped
from met.metrics.tag_mapping import TagMapping
from met.metrics.tagsets import TagUse, are_foreign, tag_rows, uncovered_table
from met.report.tables import Chart, Column, Row, Table
from met.studies.outputs import Output
from met.text import fold

_NOTE = "Each cell is the share of the row's analyses that the column also gives, on the forms that both analyse."
_CLASSES_NOTE = (
    "With a plain stemmer, it is the share of the word pairs that the row conflates and the column does too."
)

ALL = "all"


class Compared:
    """A system's output under one mapping and at one level."""

    def __init__(self, output: Output, mapping: TagMapping | None, level: str, language: str | None) -> None:
        self.name, self._level, self._language = output.name, level, language
        self.analyses, self._unmapped = mapped(output.analyses, mapping), output.analyses
        self.has_stems = output.has_stems
        segments = (self.analyses["structure"] != self.analyses["lemma"]).any()
        self.kind = "tagged" if has_tags(output.analyses) else "segments" if segments else "stems"

    @cached_property
    def keyed(self) -> pl.DataFrame:
        analyses = keyed(self.analyses, self._level, self._language)
        return analyses.unique(["word", "key"], keep="first", maintain_order=True)

    @cached_property
    def tags(self) -> TagUse:
        return TagUse.of(self.analyses, self._level)

    @cached_property
    def classes(self) -> pl.DataFrame:
        """Each word with one stem. A mapping may blank lemmas, so it is not applied."""
        stems = self._unmapped.select("word", stem=fold(self._unmapped["lemma"], self._language))
        if self._unmapped["pos"].count():  # a transducer gives its analyses in no meaningful order
            stems = stems.sort(pl.col("stem").str.len_chars(), "stem", nulls_last=True)
        return stems.filter(pl.col("word").is_first_distinct())


def agreement_tables(
    outputs: Sequence[Output], mappings: Mapping[str | None, TagMapping | None], level: str, language: str | None
) -> list[Table]:
    """The tables `agreement` (a row per cell), `matrix` and `uncovered`."""
    rows: list[Row] = []
    strange: list[Row] = []
    for name, mapping in mappings.items():
        sides = [Compared(output, mapping, level, language) for output in outputs]
        cells: dict[tuple[str, str], Row] = {}
        for one, other in combinations_with_replacement(sides, 2):
            by_analyses = one.kind == other.kind != "stems"
            counts = _by_analyses(one, other, mapping, strange) if by_analyses else _by_classes(one, other)
            basis = {"basis": "analyses" if by_analyses else "classes", "level": level if by_analyses else None}
            forms, shared, *totals = counts
            for (row, column), total in zip(((one, other), (other, one)), totals, strict=True):
                agreement = None if shared is None else share(shared, total or 0)
                found = {"agreement": agreement, "shared": shared, "total": total, "forms": forms}
                cells[row.name, column.name] = (
                    {"system": row.name, "other": column.name, "mapping": name} | found | basis
                )
        rows += [cells[row.name, column.name] for row in sides for column in sides]
    return [_cells_table(rows), _matrix(rows, level), uncovered_table(strange)]


def _by_analyses(one: Compared, other: Compared, mapping: TagMapping | None, strange: list[Row]) -> list[int | None]:
    """The common forms, the shared analyses, and the analyses of each."""
    common = one.analyses.select("word").unique().join(other.analyses.select("word"), on="word", how="semi")
    if are_foreign(one.tags, other.tags):
        note(
            f"{one.name} ({examples(one.tags.counts['tag'])}) and {other.name} ({examples(other.tags.counts['tag'])}) "
            "have different tagsets, and are not compared. Give a --mapping, such as minif"
        )
        return [common.height, None, None, None]
    for side, opposite in ((one, other), (other, one)) if mapping else ():
        uncovered = side.tags.strange_to(opposite.tags, mapping)
        strange += tag_rows(uncovered, mapping=mapping and mapping.name, source=side.name)
        common = common.filter(~pl.col("word").is_in(side.tags.words_with(uncovered).implode()))
    first, second = (side.keyed.select("word", "key").join(common, on="word", how="semi") for side in (one, other))
    return [common.height, first.join(second, on=["word", "key"], how="semi").height, first.height, second.height]


def _by_classes(one: Compared, other: Compared) -> list[int | None]:
    """The common forms, the pairs of them that both conflate, and the pairs that each does."""
    common = one.classes.join(other.classes, on="word")
    if not (one.has_stems and other.has_stems):
        note(f"{one.name} and {other.name} are not compared: {NO_ONE_STEM}")
        return [common.height, None, None, None]

    def pairs(*stems: str) -> int:
        sizes = common.group_by(stems).len()["len"].cast(pl.Int64)
        return int((sizes * (sizes - 1) // 2).sum())

    return [common.height, pairs("stem", "stem_right"), pairs("stem"), pairs("stem_right")]


def _cells_table(rows: list[Row]) -> Table:
    several = len({row["mapping"] for row in rows}) > 1
    rows = [row | {"label": f"{row['system']}, {row['mapping']}" if several else row["system"]} for row in rows]
    columns = [*text_columns(rows, "system", "other", "mapping", "basis"), Column("agreement", "agreement", "share")]
    chart = Chart("heatmap", "Share of the row's analyses that the column also gives", "other", "label", "agreement")
    columns += count_columns("shared", "total", "forms")
    return Table("agreement", "Cross-agreement, cell by cell", columns, rows, charts=[chart], on_request=True)


def _matrix(cells: list[Row], level: str) -> Table:
    rows: dict[tuple[str | None, str], Row] = {}
    for cell in cells:
        row = rows.setdefault((cell["mapping"], cell["system"]), {key: cell[key] for key in ("mapping", "system")})
        row[f"with {cell['other']}"] = cell["agreement"]
    others = [Column(f"with {name}", name, "share") for name in dict.fromkeys(cell["other"] for cell in cells)]
    bases = {cell["basis"] for cell in cells}
    title = "Cross-agreement" + (f" at the level {level}" if "analyses" in bases else " of classes")
    notes = [_NOTE, _CLASSES_NOTE] if "classes" in bases else [_NOTE]
    return Table("matrix", title, [*text_columns(cells, "mapping", "system"), *others], list(rows.values()), notes)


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

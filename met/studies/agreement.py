"""How analysers differ, with no gold: cross-agreement (Santos, Costa and Rocha 2003), tokenisation and coverage.

Cross-agreement is the share of one system's analyses that another also gives.
It is taken over the forms that both analyse, and is not symmetric. A plain stemmer has no analyses to speak of, so it
is compared by classes: the share of the word pairs that one system gives the same stem, that the other does too.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import polars as pl

from met.analyses import Lexicon
from met.diagnostics import diagnose
from met.io.morphology.tagged import morphs_of
from met.metrics.full_form import has_tags, keyed, mapped
from met.metrics.metric import ratio
from met.metrics.tag_mapping import TagMapping
from met.metrics.tagsets import TagUse, are_foreign, tag_rows
from met.results import Row
from met.studies.outputs import SystemOutput
from met.text import fold

ALL = "all"


class Compared:
    """A system's output under one mapping and at one level."""

    def __init__(self, output: SystemOutput, mapping: TagMapping | None, level: str, language: str | None) -> None:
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


def agreement(
    outputs: Sequence[SystemOutput], mappings: Mapping[str | None, TagMapping | None], level: str, language: str | None
) -> dict[str, list[Row]]:
    """`agreement` has a row for each cell of the matrix, and `uncovered` one for each tag that a mapping lacks."""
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
                agreement = None if shared is None else ratio(shared, total or 0)
                found = {"agreement": agreement, "shared": shared, "total": total, "forms": forms}
                cells[row.name, column.name] = (
                    {"system": row.name, "other": column.name, "mapping": name} | found | basis
                )
        rows += [cells[row.name, column.name] for row in sides for column in sides]
    return {"agreement": rows, "uncovered": strange}


def _by_analyses(one: Compared, other: Compared, mapping: TagMapping | None, strange: list[Row]) -> list[int | None]:
    """The common forms, the shared analyses, and the analyses of each."""
    common = one.analyses.select("word").unique().join(other.analyses.select("word"), on="word", how="semi")
    if are_foreign(one.tags, other.tags):
        diagnose(
            "different-tagsets",
            one=one.name,
            other=other.name,
            tags=one.tags.commonest,
            other_tags=other.tags.commonest,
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
        diagnose("not-compared", one=one.name, other=other.name)
        return [common.height, None, None, None]

    def pairs(*stems: str) -> int:
        sizes = common.group_by(stems).len()["len"].cast(pl.Int64)
        return int((sizes * (sizes - 1) // 2).sum())

    return [common.height, pairs("stem", "stem_right"), pairs("stem"), pairs("stem_right")]


def profiles(
    outputs: Sequence[SystemOutput], texts: Mapping[str, pl.DataFrame], lexicon: Lexicon
) -> dict[str, list[Row]]:
    """What can be said of each analyser by itself: `tokenisation`, `coverage` and its `card`."""
    ambiguity = {output.name: _analyses_per_word(output, lexicon.language) for output in outputs}
    return {
        "tokenisation": _tokenisation(outputs, ambiguity),
        "coverage": _coverages(outputs, ambiguity, texts, lexicon),
        "card": list(map(_card, outputs)),
    }


def _analyses_per_word(output: SystemOutput, language: str | None) -> pl.DataFrame:
    """`word` and its number of `analyses`, superfluous ones apart."""
    return keyed(output.analyses, "full", language).group_by("word").agg(analyses=pl.col("key").n_unique())


def _tokenisation(outputs: Sequence[SystemOutput], ambiguity: Mapping[str, pl.DataFrame]) -> list[Row]:
    """A token is common as often as the system that found it least often found it."""
    found = {output.name: output.tokens for output in outputs if output.tokens is not None}
    rows = []
    if found:
        common = pl.concat(found.values()).group_by("word").agg(pl.col("count").min(), systems=pl.len())
        common = common.filter(systems=len(found))
        for name, tokens in found.items():
            counts = _coverage(tokens, ambiguity[name])
            shares = {
                "common_tokens": ratio(int(common["count"].sum()), counts["tokens"]),
                "common_types": ratio(common.height, counts["types"]),
            }
            rows.append({"system": name} | {key: counts[key] for key in ("tokens", "types", "analyses")} | shares)
    return rows


def _coverages(
    outputs: Sequence[SystemOutput],
    ambiguity: Mapping[str, pl.DataFrame],
    texts: Mapping[str, pl.DataFrame],
    lexicon: Lexicon,
) -> list[Row]:
    """Over each labelled text; without any, over the tokens that each system found itself."""
    everything = pl.DataFrame({"word": lexicon.words, "count": lexicon.counts})
    return [
        {"system": output.name, "text": label} | _coverage(words, ambiguity[output.name])
        for output in outputs
        for label, words in (texts or {ALL: everything if output.tokens is None else _read(output.tokens)}).items()
    ]


def _read(tokens: pl.DataFrame) -> pl.DataFrame:
    return tokens.select("word", count="read").filter(pl.col("count") > 0)


def _coverage(words: pl.DataFrame, ambiguity: pl.DataFrame) -> Row:
    analysed = words.join(ambiguity, on="word")
    tokens, covered = int(words["count"].sum()), int(analysed["count"].sum())
    return {
        "tokens": tokens,
        "types": words.height,
        "analyses": int((analysed["count"].cast(pl.Int64) * analysed["analyses"]).sum()),
        "coverage": ratio(covered, tokens),
        "type_coverage": ratio(analysed.height, words.height),
        "analyses_per_form": ratio(int(analysed["analyses"].sum()), analysed.height),
    }


def _card(output: SystemOutput) -> Row:
    analyses = output.analyses
    stems = analyses.select("lemma", "structure").unique()
    cut = stems.filter(pl.col("structure") != pl.col("lemma"))
    features = analyses["features"].list.join("\t")
    combinations = analyses.select("pos", features).filter(pl.col("pos").is_not_null() | (features != ""))
    return {
        "system": output.name,
        "format": output.format,
        "analyses": analyses.height,
        "cuts_words": cut.height > 0,
        "parts_of_speech": analyses["pos"].drop_nulls().n_unique(),
        "feature_tags": features.unique().str.extract_all("[^\t]+").explode().drop_nulls().n_unique(),
        "tag_combinations": combinations.n_unique(),
        "lemmas_or_stems": stems["lemma"].n_unique(),
        "morphs": stems.select(morphs_of(pl.col("structure"))).to_series().explode().drop_nulls().n_unique(),
    }

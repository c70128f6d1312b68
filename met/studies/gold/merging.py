"""One gold list from several: people's lists merged (the golden list), or what systems agree on (the silver list)."""

from collections.abc import Mapping, Sequence

import polars as pl

from met._util.progress import note
from met.errors import MetError, examples
from met.io.morphology.gold_list import FALSE, MISS, NON_WORD, POSSIBLE, UNDECIDED
from met.metrics.counts import count_columns, share, text_columns
from met.metrics.full_form import COLUMNS, LEVELS, NO_POS, keyed, mapped, spelt_out
from met.metrics.tag_mapping import TagMapping
from met.metrics.tagsets import TagUse, are_foreign
from met.report.tables import Column, Table
from met.studies.outputs import Output

POLICIES = ("undecided", "majority", "union")
_MOST_ROWS_SHOWN = 50


def merge(
    lists: Mapping[str, pl.DataFrame], mapping: TagMapping | None, level: str, policy: str, language: str | None
) -> tuple[pl.DataFrame, Table]:
    """The merged list, and the table of conflicts.

    Each list that settles a word votes on all that any list says of it: for what it holds possible, against what it
    marks false or leaves out, and not at all on what it leaves undecided. A list that leaves a word open votes only
    with its verdicts, and its `miss` is a vote against `non-word`.
    """
    verdict, bare = pl.col("verdict"), pl.col("structure").is_null()
    rows = _together(lists, mapping, level, language).with_columns(pl.col("key").fill_null(""))
    is_open = (bare & verdict.is_in([MISS, UNDECIDED])).any().over("word", "source")
    rows = rows.with_columns(voter=~is_open)
    is_rejected = (verdict == NON_WORD).any().over("word")
    claims = rows.filter(~bare | (verdict == NON_WORD) | ((verdict == MISS) & is_rejected))
    voters = (
        rows.filter("voter")
        .group_by("word", maintain_order=True)
        .agg(voters=pl.col("source").unique(maintain_order=True))
    )
    source = pl.col("source")
    votes = claims.group_by("word", "key", maintain_order=True).agg(
        pl.col("lemma", "pos", "features", "structure").first(),
        ayes=source.filter(verdict.is_in([POSSIBLE, NON_WORD])).unique(maintain_order=True),
        abstain=source.filter(verdict == UNDECIDED),
        denials=source.filter(verdict.is_in([FALSE, MISS])),
    )
    noes = pl.concat_list(pl.col("voters").fill_null([]), "denials").list.set_difference(
        pl.concat_list("ayes", "abstain")
    )
    votes = votes.join(voters, on="word", how="left", maintain_order="left").with_columns(noes=noes.list.sort())
    ayes, against = pl.col("ayes").list.len().cast(pl.Int64), pl.col("noes").list.len().cast(pl.Int64)
    conflict = (ayes > 0) & (against > 0)
    margin = {"undecided": pl.lit(0), "majority": ayes - against, "union": pl.when(bare).then(-1).otherwise(1)}[policy]
    margin = pl.when(conflict).then(margin).otherwise(ayes - against)
    decided = (
        pl.when(margin > 0).then(pl.lit(POSSIBLE)).when(margin < 0).then(pl.lit(FALSE)).otherwise(pl.lit(UNDECIDED))
    )
    votes = votes.with_columns(verdict=decided).with_columns(
        verdict=pl.when(bare & (verdict == POSSIBLE)).then(pl.lit(NON_WORD)).otherwise(verdict)
    )
    settled = votes.filter(verdict.is_in([POSSIBLE, NON_WORD]) | (bare & (verdict == UNDECIDED)))
    still_open = rows.filter(bare, verdict.is_in([MISS, UNDECIDED])).join(
        settled, on="word", how="anti", maintain_order="left"
    )
    still_open = still_open.sort(verdict != MISS, maintain_order=True).unique("word", keep="first", maintain_order=True)
    merged = pl.concat([votes.filter(~(bare & (verdict == FALSE))).select(COLUMNS), still_open.select(COLUMNS)])
    conflicts = votes.filter(conflict).select(
        "word",
        analysis=pl.when(bare).then(pl.lit(NON_WORD)).otherwise(spelt_out(level)),
        accepted_by=pl.col("ayes").list.join(", "),
        rejected_by=pl.col("noes").list.join(", "),
        verdict=verdict,
    )
    return merged.sort("word", maintain_order=True), _conflicts_table(conflicts.sort("word", maintain_order=True))


def silver(
    outputs: Sequence[Output], mapping: TagMapping | None, level: str, least: int, language: str | None
) -> tuple[pl.DataFrame, Table]:
    """The analyses that at least so many systems give, and a table of how many each number of systems gives."""
    rows = _together({output.name: output.analyses for output in outputs}, mapping, level, language)
    votes = rows.group_by("word", "key", maintain_order=True).agg(
        pl.col(COLUMNS[1:]).first(), systems=pl.col("source").n_unique()
    )
    counts = votes.group_by("systems").agg(analyses=pl.len(), forms=pl.col("word").n_unique())
    counts = counts.sort("systems", descending=True).with_columns(kept=pl.col("systems") >= least)
    agreed = votes.filter(pl.col("systems") >= least)
    if agreed.is_empty():
        raise MetError(f"no analysis is given by {least} of the systems at the level {level}")
    size = f"The silver list has {agreed.height:,} analyses of {agreed['word'].n_unique():,} forms."
    columns = [*count_columns("systems", "analyses", "forms"), Column("kept", "kept")]
    return cut_to(agreed, level), Table(
        "votes", "Analyses by how many systems give them", columns, counts.to_dicts(), [size]
    )


def cut_to(analyses: pl.DataFrame, level: str) -> pl.DataFrame:
    """The analyses without the detail that the level does not compare, and that nobody has therefore agreed on."""
    stem, with_pos, with_features = LEVELS[level]
    unknown = pl.lit("_")
    forms = {
        "full": [],
        "morphemes": [stem().alias("structure")],
        "compounds": [stem().str.replace_all("#", "<#>").alias("structure")],
        "tags": [unknown.alias("lemma"), unknown.alias("structure")],
        "pos": [unknown.alias("lemma"), unknown.alias("structure")],
    }
    cuts = forms.get(level, [stem().alias("structure")])
    return analyses.with_columns(
        *(pl.when(pl.col("structure").is_not_null()).then(cut) for cut in cuts),
        pos=pl.when(with_pos).then("pos"),
        features=pl.when(with_features).then("features"),
    )


def _together(
    lists: Mapping[str, pl.DataFrame], mapping: TagMapping | None, level: str, language: str | None
) -> pl.DataFrame:
    lists = {name: mapped(each, mapping) for name, each in lists.items()}
    uses = {name: TagUse.of(each.drop_nulls("structure"), level) for name, each in lists.items()}
    (first, tags), *others = uses.items()
    for name, other in others:
        if are_foreign(tags, other):
            raise MetError(
                f"{first} ({examples(tags.counts['tag']) or 'no tags'}) and {name} "
                f"({examples(other.counts['tag']) or 'no tags'}) have different tagsets. "
                "Give a --mapping, such as maxif, or --level lemma-only"
            )
    for name, use in uses.items():
        if mapping and (uncovered := [tag for tag in use.counts["tag"] if not mapping.covers(tag)]):
            note(f"{name}: {mapping.name} does not cover {examples(uncovered, 8)}, which are compared as written")
    rows = pl.concat(each.select(*COLUMNS, source=pl.lit(name)) for name, each in lists.items())
    return keyed(rows, level, language)


def _conflicts_table(conflicts: pl.DataFrame) -> Table:
    rows = conflicts.to_dicts()
    columns = text_columns(rows, *conflicts.columns)
    return Table("conflicts", "Conflicts", columns, rows, on_request=not 0 < len(rows) <= _MOST_ROWS_SHOWN)


def describe(gold: pl.DataFrame, language: str | None = None) -> list[Table]:
    """The tables `summary`, `ambiguity` and `pos`. Only possible analyses count, and each once."""
    analyses = keyed(gold.filter(verdict=POSSIBLE), "full", language).unique(["word", "key"], keep="first")
    analyses = analyses.select("word", "lemma", pl.col("pos").fill_null(NO_POS), of_form=pl.len().over("word"))
    forms = analyses["word"].n_unique()
    summary = {
        "forms": forms,
        "analyses": analyses.height,
        "analyses_per_form": share(analyses.height, forms),
        "lemmas": analyses["lemma"].n_unique(),
        "non_words": gold.filter(verdict=NON_WORD)["word"].n_unique(),
        "undecided": gold.filter(verdict=UNDECIDED).height,
    }
    columns = [*count_columns("forms", "analyses"), Column("analyses_per_form", "analyses per form", "number")]
    columns += count_columns("lemmas", "non_words", "undecided")

    ambiguity = analyses.group_by(analyses="of_form").agg(forms=pl.col("word").n_unique()).sort("analyses")

    in_form = analyses.group_by("pos", "word").agg(pl.col("of_form").first(), analyses=pl.len())
    by_pos = in_form.group_by("pos").agg(
        pl.len().alias("forms"), pl.col("analyses").sum(), weight=pl.col("analyses").sum() / pl.col("of_form").sum()
    )
    pos_columns = [
        Column("pos", "part of speech"),
        *count_columns("forms", "analyses"),
        Column("weight", "weight", "score"),
    ]
    weight = "The weight is a part of speech's analyses over all analyses of the forms that have it."
    return [
        Table("summary", "Gold", columns, [summary]),
        Table("ambiguity", "Ambiguity", count_columns("analyses", "forms"), ambiguity.to_dicts()),
        Table("pos", "By part of speech", pos_columns, by_pos.sort("pos").to_dicts(), [weight]),
    ]

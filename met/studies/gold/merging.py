"""One gold list from several: people's lists merged (the golden list), or what systems agree on (the silver list)."""

from collections.abc import Mapping, Sequence

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, examples
from met.io.morphology.gold_list import FALSE, MISS, NON_WORD, POSSIBLE, UNDECIDED
from met.metrics.full_form import COLUMNS, NO_POS, keyed, mapped, spelt_out, stem_at
from met.metrics.levels import LEVELS
from met.metrics.metric import ratio
from met.metrics.tag_mapping import TagMapping
from met.metrics.tagsets import TagUse, are_foreign
from met.results import Row
from met.studies.outputs import SystemOutput

POLICIES = ("undecided", "majority", "union")


def merge(
    lists: Mapping[str, pl.DataFrame], mapping: TagMapping | None, level: str, policy: str, language: str | None
) -> tuple[pl.DataFrame, list[Row]]:
    """The merged list, and its conflicts.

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
    return merged.sort("word", maintain_order=True), conflicts.sort("word", maintain_order=True).to_dicts()


def silver(
    outputs: Sequence[SystemOutput], mapping: TagMapping | None, level: str, least: int, language: str | None
) -> tuple[pl.DataFrame, list[Row]]:
    """The analyses that at least so many systems give, and how many each number of systems gives."""
    rows = _together({output.name: output.analyses for output in outputs}, mapping, level, language)
    votes = rows.group_by("word", "key", maintain_order=True).agg(
        pl.col(COLUMNS[1:]).first(), systems=pl.col("source").n_unique()
    )
    counts = votes.group_by("systems").agg(analyses=pl.len(), forms=pl.col("word").n_unique())
    counts = counts.sort("systems", descending=True).with_columns(kept=pl.col("systems") >= least)
    agreed = votes.filter(pl.col("systems") >= least)
    if agreed.is_empty():
        raise MetError(f"no analysis is given by {least} of the systems at the level {level}")
    return cut_to(agreed, level), counts.to_dicts()


def cut_to(analyses: pl.DataFrame, level: str) -> pl.DataFrame:
    """The analyses without the detail that the level does not compare, and that nobody has therefore agreed on."""
    stem = stem_at(level).str.replace_all("#", "<#>") if LEVELS[level].stem == "compounds" else stem_at(level)
    cuts = (
        [stem.alias("structure")]
        if LEVELS[level].stem
        else [pl.lit("_").alias(name) for name in ("lemma", "structure")]
    )
    return analyses.with_columns(
        *(pl.when(pl.col("structure").is_not_null()).then(cut) for cut in cuts),
        pos=pl.when(LEVELS[level].pos).then("pos"),
        features=pl.when(LEVELS[level].features).then("features"),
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
            diagnose("uncovered-as-written", file=name, mapping=mapping.name, examples=uncovered)
    rows = pl.concat(each.select(*COLUMNS, source=pl.lit(name)) for name, each in lists.items())
    return keyed(rows, level, language)


def describe(gold: pl.DataFrame, language: str | None = None) -> dict[str, list[Row]]:
    """The statistics of Santos, Costa and Rocha (2003). Only possible analyses count, and each once."""
    analyses = keyed(gold.filter(verdict=POSSIBLE), "full", language).unique(["word", "key"], keep="first")
    analyses = analyses.select("word", "lemma", pl.col("pos").fill_null(NO_POS), of_form=pl.len().over("word"))
    forms = analyses["word"].n_unique()
    summary = {
        "forms": forms,
        "analyses": analyses.height,
        "analyses_per_form": ratio(analyses.height, forms),
        "lemmas": analyses["lemma"].n_unique(),
        "non_words": gold.filter(verdict=NON_WORD)["word"].n_unique(),
        "undecided": gold.filter(verdict=UNDECIDED).height,
    }
    ambiguity = analyses.group_by(analyses="of_form").agg(forms=pl.col("word").n_unique()).sort("analyses")

    in_form = analyses.group_by("pos", "word").agg(pl.col("of_form").first(), analyses=pl.len())
    by_pos = in_form.group_by("pos").agg(
        pl.len().alias("forms"), pl.col("analyses").sum(), weight=pl.col("analyses").sum() / pl.col("of_form").sum()
    )
    return {"summary": [summary], "ambiguity": ambiguity.to_dicts(), "pos": by_pos.sort("pos").to_dicts()}

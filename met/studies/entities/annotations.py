"""The gold entities, and a prediction's entities on the same tokens.

Tags become entities by the rules of seqeval's strict mode.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError
from met.io.morphology.bio import BioFile
from met.studies.running_text import first_difference, misaligned

LEVELS = ("outer", "inner")
SPAN = ("level", "start", "end", "type")  # what a prediction must get right

SCHEMES = ("iob2", "iob1", "iobes")
_ENOUGH_TO_JUDGE = 20


@dataclass(frozen=True)
class GoldEntities:
    file: BioFile
    levels: tuple[str, ...]  # those that are scored
    scheme: str
    entities: pl.DataFrame  # SPAN, `sentence`, `line` and `entity` (the text), in the order of the file


def gold_entities(file: BioFile, level: str, scheme: str | None) -> GoldEntities:
    if file.tokens["form"].has_nulls():
        raise MetError(f"{file.source} has tags alone; the gold needs a token before each tag")
    if len(file.tags) > len(LEVELS) or _repeats(file.tags):
        raise MetError(
            f"{file.source} seems to hold predictions beside the gold: its last {len(file.tags)} columns are entity "
            "tags, and no outer and nested level. Give the gold in a file of its own"
        )
    if level == "inner" and len(file.tags) == 1:
        raise MetError(f"{file.source} has one level of tags, so there is no inner level to score")
    levels = LEVELS[: len(file.tags)] if level == "both" else (level,)
    scheme = scheme or scheme_of(file.tags[0], file.tokens["sentence"])
    entities = _entities(file, file.tags, file.tokens["sentence"], levels, scheme)
    if entities.is_empty():
        raise MetError(f"{file.source} holds no entities" + ("" if level == "both" else f" on the {level} level"))
    places = file.tokens[entities["start"]].select("sentence", "line")
    entities = entities.hstack(places).with_columns(entity=_texts(entities, file.tokens["form"]))
    return GoldEntities(file, levels, scheme, entities)


def predicted_entities(file: BioFile, gold: GoldEntities, scheme: str | None) -> pl.DataFrame:
    """The columns of SPAN. Types are spelt as the gold spells them, if only letter case differs."""
    _check_tokens(file, gold.file)
    tags = _predicted_columns(file, gold.file)
    if "inner" in gold.levels and len(tags) == 1:
        diagnose("one-level", file=file.source)
    sentence = gold.file.tokens["sentence"] + file.tokens["sentence"]  # a break in either file ends an entity
    entities = _entities(file, tags, sentence, gold.levels, scheme or scheme_of(tags[0], sentence, gold.scheme))
    known = {tag[2:] for column in gold.file.tags for tag in column.unique()}
    spelling = {name.lower(): name for name in sorted(known)}
    types = {name: name if name in known else spelling.get(name.lower(), name) for name in entities["type"].unique()}
    if strange := sorted(set(types.values()) - known):
        diagnose("strange-types", file=file.source, examples=strange)
    return entities.with_columns(pl.col("type").replace(types)) if types else entities


def _entities(
    file: BioFile, tags: list[pl.Series], sentence: pl.Series, levels: tuple[str, ...], scheme: str
) -> pl.DataFrame:
    parts = []
    for level, column in zip(LEVELS, tags, strict=False):
        entities, ill_formed = decode(column, sentence, scheme)
        parts.append(entities.with_columns(level=pl.lit(level)).select(SPAN))
        if ill_formed and level in levels:
            diagnose("ill-formed-tags", file=file.source, count=ill_formed, level=level, scheme=scheme.upper())
    return pl.concat(parts).filter(pl.col("level").is_in(levels)).sort("start", maintain_order=True)


def _texts(entities: pl.DataFrame, forms: pl.Series) -> pl.Series:
    positions = entities.select(at=pl.int_ranges("start", pl.col("end") + 1)).with_row_index().explode("at")
    words = positions.with_columns(form=forms.gather(positions["at"]))
    return words.group_by("index", maintain_order=True).agg("form")["form"].list.join(" ")


def _check_tokens(file: BioFile, gold: BioFile) -> None:
    if not file.tokens["form"].has_nulls():
        if (at := first_difference(gold.tokens["form"], file.tokens["form"])) is not None:
            raise misaligned(gold.tokens, at, gold.source, file.tokens, at, file.source)
    elif (at := first_difference(gold.tokens["sentence"], file.tokens["sentence"])) is not None:
        line = file.tokens["line"][min(at, file.tokens.height - 1)]
        raise MetError.at(file.source, line, "in a file of tags alone, sentences must be as long as the gold's")


def _predicted_columns(file: BioFile, gold: BioFile) -> list[pl.Series]:
    """The prediction's own levels. The inputs of conlleval and of GermEval's scorer repeat the gold before them."""
    tags, copied = file.tags, file.tags[0].equals(gold.tags[0])
    if copied and len(tags) == 2 * len(LEVELS):
        return tags[len(LEVELS) :]
    if copied and len(tags) == 2 and (_repeats(tags) or (len(gold.tags) == 1 and not file.numbered)):
        return tags[1:]
    if len(tags) > len(LEVELS) or _repeats(tags):
        raise MetError(
            f"{file.source} ends in {len(tags)} columns of entity tags, which are neither two levels nor this gold "
            "followed by a prediction. Keep the token and the predicted tags alone"
        )
    return tags


def _repeats(tags: list[pl.Series]) -> bool:
    """Whether most entities of the second of two columns are also in the first, as those of no nested level are."""
    if len(tags) != 2:
        return False
    one_sentence = pl.zeros(len(tags[0]), eager=True)
    first, second = (decode(column, one_sentence, "iob1")[0] for column in tags)
    return second.join(first, on=first.columns, how="semi").height > second.height / 2


def decode(tags: pl.Series, sentence: pl.Series, scheme: str) -> tuple[pl.DataFrame, int]:
    """The entities (`start`, `end` and `type`; `end` is the last token), and the number of ill-formed runs of tags.

    An ill-formed run is no entity: in IOB2 one that does not open with B, in IOBES also one that is not closed.
    """
    runs = _runs(tags, sentence)
    first, last = pl.col("first"), pl.col("last")
    well_formed = {
        "iob1": first.is_in(["B", "I"]),
        "iob2": first == "B",
        "iobes": (first == "S") | ((first == "B") & (last == "E")),
    }[scheme]
    entities = runs.filter(well_formed).select("start", "end", "type")
    return entities, runs.height - entities.height


def scheme_of(tags: pl.Series, sentence: pl.Series, gold_scheme: str | None = None) -> str:
    """The scheme that the tags follow. A few stray I tags in a prediction are its mistakes, not another scheme."""
    runs = _runs(tags, sentence)
    closed = runs["last"].is_in(["E", "S"]).sum()
    if closed > runs.height / 2 or (gold_scheme == "iobes" and closed):
        return "iobes"
    follows_own_type = (pl.col("start") == pl.col("end").shift() + 1) & (pl.col("type") == pl.col("type").shift())
    openers = runs.filter(~follows_own_type.fill_null(False))["first"]  # where IOB1 has I, and IOB2 has B
    with_i, with_b = (openers == "I").sum(), (openers == "B").sum()
    if gold_scheme in (None, "iob1"):
        return "iob1" if with_i > with_b else "iob2"
    return "iob1" if with_i >= _ENOUGH_TO_JUDGE and not with_b else "iob2"


def _runs(tags: pl.Series, sentence: pl.Series) -> pl.DataFrame:
    """Maximal runs of tags that continue one another, with the `first` and `last` prefix. BILOU becomes IOBES."""
    tag, prefix = pl.col("tag"), pl.col("prefix")
    tagged = pl.DataFrame({"tag": tags, "sentence": sentence}).with_row_index("at").filter(tag != "O")
    tagged = tagged.with_columns(prefix=tag.str.head(1).replace({"U": "S", "L": "E"}), type=tag.str.slice(2))
    continues = (
        prefix.is_in(["I", "E"])
        & prefix.shift().is_in(["B", "I"])
        & (pl.col("at") == pl.col("at").shift() + 1)
        & (pl.col("type") == pl.col("type").shift())
        & (pl.col("sentence") == pl.col("sentence").shift())
    )
    opens = ~tagged.select(continues.fill_null(False)).to_series().to_numpy()
    firsts, lasts = tagged.filter(opens), tagged.filter(np.roll(opens, -1))
    return firsts.select("type", start="at", first="prefix", end=lasts["at"], last=lasts["prefix"])

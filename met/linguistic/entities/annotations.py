"""The gold entities, and a prediction's entities on the same tokens."""

from dataclasses import dataclass

import polars as pl

from met.errors import MetError, examples
from met.formats.bio import BioFile
from met.linguistic.entities.spans import decode, scheme_of
from met.linguistic.running_text import first_difference, misaligned
from met.notes import note

LEVELS = ("outer", "inner")
SPAN = ("level", "start", "end", "type")  # what a prediction must get right


@dataclass(frozen=True)
class Gold:
    file: BioFile
    levels: tuple[str, ...]  # those that are scored
    scheme: str
    entities: pl.DataFrame  # SPAN, `sentence`, `line` and `entity` (the text), in the order of the file


def gold_entities(file: BioFile, level: str, scheme: str | None) -> Gold:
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
    return Gold(file, levels, scheme, entities)


def predicted_entities(file: BioFile, gold: Gold, scheme: str | None) -> pl.DataFrame:
    """The columns of SPAN. Types are spelt as the gold spells them, if only letter case differs."""
    _check_tokens(file, gold.file)
    tags = _predicted_columns(file, gold.file)
    if "inner" in gold.levels and len(tags) == 1:
        note(f"{file.source} has one level, so it misses every nested entity. --level outer leaves those out")
    sentence = gold.file.tokens["sentence"] + file.tokens["sentence"]  # a break in either file ends an entity
    entities = _entities(file, tags, sentence, gold.levels, scheme or scheme_of(tags[0], sentence, gold.scheme))
    known = {tag[2:] for column in gold.file.tags for tag in column.unique()}
    spelling = {name.lower(): name for name in sorted(known)}
    types = {name: name if name in known else spelling.get(name.lower(), name) for name in entities["type"].unique()}
    if strange := sorted(set(types.values()) - known):
        note(f"{file.source} has types that the gold lacks, which count as wrong: {examples(strange, 5)}")
    return entities.with_columns(pl.col("type").replace(types)) if types else entities


def _entities(
    file: BioFile, tags: list[pl.Series], sentence: pl.Series, levels: tuple[str, ...], scheme: str
) -> pl.DataFrame:
    parts = []
    for level, column in zip(LEVELS, tags, strict=False):
        entities, ill_formed = decode(column, sentence, scheme)
        parts.append(entities.with_columns(level=pl.lit(level)).select(SPAN))
        if ill_formed and level in levels:
            note(f"{file.source}: {ill_formed:,} runs of {level} tags are not {scheme.upper()}, and so no entities")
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

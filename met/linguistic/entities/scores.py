"""Entity precision, recall and F: an entity is right if its level, first and last token and type all are."""

from collections.abc import Mapping

import polars as pl

from met.digest import digest, short, signature
from met.linguistic.counts import SCORE_COLUMNS, scores
from met.linguistic.entities.annotations import SPAN, Gold
from met.tables import Chart, Column, Row, Table

_COUNTS = (
    Column("gold", "gold", "count"),
    Column("predicted", "predicted", "count"),
    Column("right", "right", "count"),
)


def found_by(gold: Gold, predicted: pl.DataFrame) -> pl.Series:
    """Whether the prediction has each gold entity."""
    marked = predicted.with_columns(found=True)
    return gold.entities.join(marked, on=SPAN, how="left", maintain_order="left")["found"].fill_null(False)


def overall_table(gold: Gold, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame) -> Table:
    settings = {"gold": short(digest(gold.entities.select(*SPAN, "entity"))), "levels": "+".join(gold.levels)}
    rows = [
        _row({"system": name}, gold.entities.height, predicted.height, int(found[name].sum()))
        | {"signature": signature(settings | {"system": short(digest(predicted))})}
        for name, predicted in predictions.items()
    ]
    title = f"Entities, {' and '.join(gold.levels)} level"
    return Table("scores", title, [Column("system", "system"), *SCORE_COLUMNS, *_COUNTS], rows)


def breakdown_table(key: str, gold: Gold, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame) -> Table:
    """The scores for each `type`, or each `level`."""
    wanted = _counts(gold.entities[key])
    given = {name: _counts(predicted[key]) for name, predicted in predictions.items()}
    right = {name: _counts(gold.entities[key].filter(found[name])) for name in predictions}
    rows = [
        _row({"system": name, key: value}, wanted.get(value, 0), given[name].get(value, 0), right[name].get(value, 0))
        for value in (gold.levels if key == "level" else sorted(set(wanted).union(*given.values())))
        for name in predictions
        if value in wanted or value in given[name]
    ]
    columns = [Column(key, key), Column("system", "system"), *SCORE_COLUMNS, *_COUNTS]
    chart = Chart("bars", f"F by {key}", x=key, y="f", colour="system")
    return Table(f"{key}s", f"By {key}", columns, rows, groups=[key], charts=[chart])


def _row(keys: Row, gold: int, predicted: int, right: int) -> Row:
    return keys | scores(right, predicted, gold) | {"gold": gold, "predicted": predicted, "right": right}


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(values.value_counts().iter_rows())

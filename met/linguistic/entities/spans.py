"""From a column of tags to entities, by the rules of seqeval's strict mode."""

import numpy as np
import polars as pl

SCHEMES = ("iob2", "iob1", "iobes")
_ENOUGH_TO_JUDGE = 20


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

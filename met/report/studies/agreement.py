"""The tables of `met agree`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from met.report.tables import Chart, Column, Table, count_columns, text_columns
from met.report.wording import uncovered_table
from met.results import Row
from met.studies.agreement import ALL

_NOTE = "Each cell is the share of the row's analyses that the column also gives, on the forms that both analyse."
_CLASSES_NOTE = (
    "With a plain stemmer, it is the share of the word pairs that the row conflates and the column does too."
)

_SIZES = ("parts_of_speech", "feature_tags", "tag_combinations", "lemmas_or_stems", "morphs")


def agreement_tables(rows: Mapping[str, list[Row]], level: str, scores: Mapping[str, Sequence[Row]]) -> list[Table]:
    """`scores` has the rows of `--metric analyses` for each gold."""
    return [
        _cells_table(rows["agreement"]),
        _matrix(rows["agreement"], level),
        uncovered_table(rows["uncovered"]),
        _tokenisation(rows["tokenisation"]),
        _coverage(rows["coverage"]),
        _cards(rows["card"], rows["coverage"], scores),
    ]


def _cells_table(rows: list[Row]) -> Table:
    several = len({row["mapping"] for row in rows}) > 1
    rows = [row | {"label": f"{row['system']}, {row['mapping']}" if several else row["system"]} for row in rows]
    columns = [*text_columns(rows, "system", "other", "mapping", "basis"), Column("agreement", "agreement", "share")]
    chart = Chart("heatmap", "Share of the row's analyses that the column also gives", "other", "label", "agreement")
    columns += [replace(each, detail=1) for each in count_columns("shared", "total", "forms")]
    return Table("agreement", "Cross-agreement, cell by cell", columns, rows, charts=[chart], on_request=True, scope={})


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


def _tokenisation(rows: Sequence[Row]) -> Table:
    columns = [Column("system", "system"), *count_columns("tokens", "types", "analyses")]
    columns += [
        Column("common_tokens", "tokens all found", "share"),
        Column("common_types", "types all found", "share"),
    ]
    return Table("tokenisation", "Tokenisation", columns, rows, on_request=len(rows) < 2)


def _coverage(rows: Sequence[Row]) -> Table:
    columns = [*text_columns(rows, "system", "text"), *count_columns("tokens", "types")]
    columns += [
        Column("coverage", "coverage", "share", "highest"),
        Column("type_coverage", "of types", "share", "highest"),
        Column("analyses_per_form", "analyses per form", "number"),
    ]
    chart = Chart("bars", "Coverage", "system", "coverage", "text")
    return Table("coverage", "Coverage", columns, rows, groups=["text"], charts=[chart])


def _cards(found: Sequence[Row], coverage: Sequence[Row], scores: Mapping[str, Sequence[Row]]) -> Table:
    """A row per attribute and a column per system."""
    cards = {row["system"]: _attributes(row) for row in found}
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


def _attributes(card: Row) -> dict[str, str]:
    details = {
        "morphemes": card["cuts_words"],
        "lemma" if card["parts_of_speech"] else "stem": card["analyses"],
        "part of speech": card["parts_of_speech"],
        "features": card["feature_tags"],
    }
    granularity = ", ".join(name for name, present in details.items() if present)
    sizes = {key.replace("_", " "): f"{card[key]:,}" for key in _SIZES}
    return {"format": card["format"] or "live", "granularity": granularity} | sizes


def _shown(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)

"""The tables of systems by collections: the leaderboard, and the table of a paper."""

from collections.abc import Sequence
from dataclasses import replace

from met._util.digest import signature
from met.languages import language_name
from met.report.findings import overall_findings
from met.report.phrases import listed
from met.report.questions import tuning_notes
from met.report.tables import Chart, Column, Table, varying_columns
from met.report.wording import (
    LETTERS_NOTE,
    P_COLUMNS,
    TEST_NAMES,
    cost_columns,
    cost_notes,
    gain_columns,
    interval_chart,
    interval_column,
    interval_note,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    system_name,
)
from met.results import Row
from met.statistics.all_pairs import AllPairs
from met.statistics.comparisons import FAMILY, SETTING, Comparisons, rows_by, with_scores
from met.statistics.leaderboard import Leaderboard
from met.statistics.paired import DEFAULT_TEST, RANK_TEST

_MEAN_GAIN = Column("mean_change", "Mean gain", "change", best="highest", marked_by="p", letters_by="groups")
_OF_THE_MEAN = ("mean_change", "mean_postings_ratio", "p", "p_is_bound", "signature")
_OF_A_CELL = ("score", "change", "shift", "p", "signature")


def leaderboard_table(compared: Comparisons, board: Leaderboard, across: AllPairs) -> Table:
    scores, collections, test = compared.scores, compared.collections, compared.results.test
    rows: list[Row] = [
        row
        | {"scope": "on all collections" if row["collections"] == len(collections) else "on some collections"}
        | _letters(across, row)
        for row in board.rows
    ]
    is_ragged = any(row["collections"] < len(collections) for row in rows)
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*SETTING, "against")),
        *([Column("collections", "Collections", "count", detail=5)] if is_ragged else []),
        _MEAN_GAIN,
        interval_column("change", detail=1),
        *P_COLUMNS,
        *cost_columns(rows, "mean_postings_ratio"),
        Column("mean_rank", "Mean rank", "ratio", best="lowest", detail=3),
        *(replace(each, status_by=f"status:{name}") for name in collections for each in gain_columns(test, name)),
    ]
    chart = interval_chart(_MEAN_GAIN, (*SETTING, "scope", "against"))
    by_rank = Chart("bars", "Mean rank (1 is best)", "system", "mean_rank", panels=(*SETTING, "scope"))
    notes = [significance_note(test), interval_note("the mean gain"), *_notes(compared, rows, bool(across.rows))]
    return Table(
        "leaderboard",
        f"Leaderboard against {reference_name(scores)}{shared_setting(rows)}",
        columns,
        rows,
        notes,
        (*SETTING, "covers"),
        [chart, by_rank],
        findings=overall_findings(compared, board, across),
        opens_report=True,
    )


def paper_table(compared: Comparisons, board: Leaderboard, within: AllPairs, across: AllPairs) -> Table:
    scores, collections, test = compared.scores, compared.collections, compared.results.test
    rows = _paper_rows(compared, board, within, across)
    columns = [
        Column("system", "System"),
        *varying_columns(rows, SETTING),
        *(
            Column(
                f"score:{name}",
                _heading(compared, name),
                "score",
                "highest",
                aside=gain_columns(test, name)[-1],
                letters_by=f"groups:{name}",
                status_by=f"status:{name}",
            )
            for name in collections
        ),
        *([replace(_MEAN_GAIN, best=None, undefined="")] if collections[1:] else []),
        *(replace(each, undefined="") for each in cost_columns(rows, "mean_postings_ratio")),
    ]
    gain = "shift" if test == RANK_TEST else "gain"
    title = f"{score_name(scores)} and its {gain} over {reference_name(scores)}{shared_setting(scores, ['model'])}"
    notes = [significance_note(test), *_notes(compared, board.rows, bool(within.rows))]
    return Table("paper", title, columns, rows, notes, SETTING, on_request=True, opens_report=len(collections) > 1)


def _paper_rows(compared: Comparisons, board: Leaderboard, within: AllPairs, across: AllPairs) -> list[Row]:
    """The references come first, and last the systems that failed everywhere."""
    scores, collections, test = compared.scores, compared.collections, compared.results.test
    cells = {key: row for key, (row,) in rows_by(scores, *FAMILY, "system").items()}
    references = dict.fromkeys(row["against"] for row in scores)
    for each in compared.results.evaluations:
        key = each.collection, each.model, each.measure, each.system
        if each.system in references and (key not in cells or cells[key]["against"] == each.system):
            cells[key] = {"score": each.score, "signature": signature(each.settings, compared.results.met)}
    rows: list[Row] = []
    for setting, standings in rows_by(board.rows, *SETTING).items():
        means = {row["system"]: row for row in standings if row["system"] != row["against"]}
        for system in dict.fromkeys(
            [*references, *means, *(each.system for each in compared.results.systems if each.is_listed)]
        ):
            row = {"system": system, **dict(zip(SETTING, setting, strict=True))}
            for name in collections:
                cell = cells.get((name, *setting, system), {})
                row |= {f"{key}:{name}": cell.get(key) for key in _OF_A_CELL if key != "shift" or test == RANK_TEST}
                row[f"status:{name}"] = None if cell else compared.status(name, system) or "missing"
                row |= {f"groups:{name}": within.letters.get((name, *setting, system))} if within.rows else {}
            mean = means.get(system, {})
            row["against"] = mean.get("against")
            if mean.get("collections") == len(collections):  # a mean over fewer would not compare with the others
                row |= {key: mean[key] for key in _OF_THE_MEAN} | _letters(across, row)
            rows.append(row | {key: row.get(key) for key in _OF_THE_MEAN})
    return [row | {"system": system_name(row["system"])} for row in rows]


def _heading(compared: Comparisons, collection: str) -> str:
    """A collection that is named by its language's code is headed by the language."""
    return language_name(collection) if compared.datasets[collection].language == collection else collection


def _letters(across: AllPairs, row: Row) -> Row:
    return {"groups": across.letters.get((row["model"], row["measure"], row["system"]))} if across.rows else {}


def _notes(compared: Comparisons, rows: Sequence[Row], has_letters: bool) -> list[str]:
    scores, notes = compared.scores, [LETTERS_NOTE] if has_letters else []
    if len(compared.collections) > 1:
        notes.append("Mean gain: the mean of the collections' % improvements.")
        if compared.results.test == RANK_TEST:
            notes[-1] += f" It is tested by the {TEST_NAMES[DEFAULT_TEST]}, as ranks cannot test a mean."
    notes += [*cost_notes(rows, "mean_postings_ratio"), *tuning_notes(compared)]
    if len(with_scores(scores)) < len(scores):
        notes.append("A collection on which the measure has no score counts as missed, by every system.")
    if any(row["collections"] < len(compared.collections) for row in rows):
        notes.append("Systems that miss a collection come last. Means compare only over the same collections.")
    if len(by_reference := rows_by(scores, "against")) > 1:
        uses = (
            f"{reference_name(own)} on {listed([name for (name,) in rows_by(own, 'collection')])}"
            for own in by_reference.values()
        )
        notes.append(f"The reference is {'; '.join(uses)}. Gains over different references have no mean.")
    return notes

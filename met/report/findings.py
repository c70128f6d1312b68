"""The sentences that open a report: who wins, by how much, whether that is more than chance, and whether it holds."""

from collections.abc import Mapping, Sequence

from met.report.phrases import listed
from met.report.tables import Column, cell_text
from met.report.wording import TEST_NAMES, collection_name, cost_phrase, reference_name, score_name, system_name
from met.results import NO_MODEL, Row
from met.statistics.all_pairs import AllPairs
from met.statistics.comparisons import FAMILY, SETTING, Comparisons, Pair, rows_by, with_scores
from met.statistics.leaderboard import Leaderboard
from met.statistics.paired import RANK_TEST
from met.statistics.resampling import is_floor
from met.statistics.significance import DECIMALS, is_significant, leaders

type _BySetting = Mapping[tuple[str, ...], Sequence[Row]]


def collection_findings(compared: Comparisons, pairs: AllPairs) -> list[str]:
    """One for each collection, under its first model and measure."""
    findings = []
    for own in rows_by(with_scores(compared.scores), "collection").values():
        by_setting = {key: _rivals(rows) or rows for key, rows in rows_by(own, *SETTING).items()}
        fields = {key: _with_reference(rows, "score", rows[0]["baseline"]) for key, rows in by_setting.items()}
        rivals, field = next(iter(by_setting.values())), next(iter(fields.values()))
        top, (first, second) = podium(rivals, "score")[0], podium(field, "score")
        said = [_best_on_collection(top, rivals, _under(top, compared))]
        if len(rivals) > 1:
            if second and first == top:
                test = _test_on_collection(compared, top[0], second)
                said.append(lead_sentence(f"{test['difference']:.4f}", _corrected(test, pairs)))
            said.append(_tally(rivals))
        findings.append(" ".join([f"{collection_name(top[0])}:", *said, *_other_winners(fields, "score")]))
    return findings


def overall_findings(compared: Comparisons, board: Leaderboard, pairs: AllPairs) -> list[str]:
    """Under the first model and measure that give a mean gain."""
    by_setting, collections = board.complete(), len(compared.collections)
    if not by_setting or len(rows_by(_rivals(compared.scores), "system")) < 2:
        return []
    fields = {key: _with_reference(rows, "mean_change", 0) for key, rows in by_setting.items()}
    top = podium(next(iter(by_setting.values())), "mean_change")[0]
    first, second = podium(next(iter(fields.values())), "mean_change")
    subject = f"Of the systems scored on {'both' if collections == 2 else f'all {collections}'} collections"
    said = [f"{subject}, {_best_overall(top, _under(top, compared))}"]
    if second and first == top:
        test = top[0] if second["system"] == top[0]["against"] else board.between(top[0], second)[0]
        margin = f"{top[0]['mean_change'] - second['mean_change']:.1f} points"
        said.append(lead_sentence(margin, _corrected(test, pairs)))
    return [" ".join([*said, *_other_winners(fields, "mean_change")])]


def _with_reference(rivals: Sequence[Row], key: str, figure: float) -> list[Row]:
    """The reference may well be first or second."""
    reference = {each: rivals[0][each] for each in SETTING} | {"system": rivals[0]["against"], key: figure}
    return [*_rivals(rivals), reference]


def _test_on_collection(compared: Comparisons, best: Row, second: Row) -> Row:
    """Against the reference it is the row's own, so that it agrees with the star."""
    if second["system"] == best["against"]:
        return best
    evaluations = {each.system: each for each in compared.families()[*(best[key] for key in FAMILY)]}
    return compared.compared(Pair(evaluations[best["system"]], evaluations[second["system"]]))


def _best_on_collection(top: Sequence[Row], rivals: Sequence[Row], under: str) -> str:
    best, names, reference = top[0], listed([row["system"] for row in top]), reference_name(top)
    figures = f"{score_name(top)} {best['score']:.4f}{under}, against {best['baseline']:.4f} for {reference}"
    figures += "" if best["change"] is None else f" ({best['change']:+z.1f}%)"
    figures += cost_phrase([row["postings_ratio"] for row in top])
    if len(rivals) == 1:
        if not best["wins"] and not best["losses"]:
            return f"{names} has {figures}, and ties on every topic."
        side = "better" if best["direction"] > 0 else "worse"
        verdict = f"is significantly {side}" if is_significant(best["p"]) else "may differ by chance"
        return f"{names} has {figures}, and {verdict}{_how(best)} ({_p(best)})."
    if best["difference"] > 0:
        place = f"{names} tie for first place" if len(top) > 1 else f"the best is {names}"
    elif best["difference"] == 0:
        place = f"{names} {'tie' if len(top) > 1 else 'ties'} with {reference}"
    else:
        place = f"the nearest to {reference} {'are' if len(top) > 1 else 'is'} {names}"
    return f"{place}, with {figures}."


def _tally(rivals: Sequence[Row]) -> str:
    directions = [row["direction"] for row in rivals if is_significant(row["p"])]
    better, worse = directions.count(1), directions.count(-1)
    said = f"{better or 'None'} of {len(rivals)} systems {'gain' if better > 1 else 'gains'} significantly"
    return said + _how(rivals[0]) + (f"; {worse} {'lose' if worse > 1 else 'loses'}." if worse else ".")


def _best_overall(top: Sequence[Row], under: str) -> str:
    leader, names = top[0], listed([row["system"] for row in top])
    figures = f"{leader['mean_change']:+z.1f}%"
    if len(top) == 1 and None not in (leader["ci_low"], leader["ci_high"]):
        figures += f" (95% interval {leader['ci_low']:+z.1f}% to {leader['ci_high']:+z.1f}%)"
    figures += f" in {score_name(top)}{under}" + cost_phrase([row["mean_postings_ratio"] for row in top])
    if round(leader["mean_change"], DECIMALS) <= 0:
        nearest = f"The nearest {'are' if len(top) > 1 else 'is'} {names}"
        return f"none gains over {reference_name(top)}. {nearest}, with {figures}."
    if all(is_significant(row["p"]) for row in top):
        doubt = ""
    elif all(is_significant(row["p_raw"]) for row in top):
        doubt = ", which could be chance among so many systems"
    else:
        doubt = ", which could be chance"
    return f"{names} {'tie for the lead' if len(top) > 1 else 'leads'} with a mean gain of {figures}{doubt}."


def lead_sentence(margin: str, test: Row) -> str:
    """`test` is of the winner against the runner-up."""
    lead = f"Its lead over the runner-up, {system_name(test['against'])}, is {margin}"
    if test["p"] is None:
        return f"{lead}."
    verdict = "is significant" if is_significant(test["p"]) else "could be chance"
    if is_significant(test["p"]) and test.get("direction", 1) < 0:
        verdict = "the ranks of the topics contradict"
    how = TEST_NAMES[test["test"]] + (f", corrected across {test['family']}" if "family" in test else "")
    return f"{lead}, which {verdict} ({_p(test)}, {how})."


def _corrected(test: Row, pairs: AllPairs) -> Row:
    """As the table of all pairs has it, if there is one, so that the findings agree with the letters."""
    for row in pairs.rows:
        is_of_family = all(row.get(key) == test.get(key) for key in ("collection", *SETTING))
        if is_of_family and {row["system"], row["against"]} == {test["system"], test["against"]}:
            return test | {key: row[key] for key in ("p", "p_is_bound")} | {"family": "all pairs"}
    if test["p"] != test["p_raw"]:
        return test | {"family": "systems"}
    return test | {"p_is_bound": is_floor(test["p"])}


def _other_winners(by_setting: _BySetting, key: str) -> list[str]:
    """Whether the first setting's winner holds under the others."""
    (first, rivals), *others = by_setting.items()
    if len(rivals) < 2:
        return []
    changes = {}
    for (model, measure), rows in others:
        how = [f"under {model}"] if model != first[0] else []
        how += [f"by {score_name(rows)}"] if measure != first[1] else []
        changes[" ".join(how)] = podium(rows, key)[0]
    return winner_changes(podium(rivals, key)[0], changes)


def winner_changes(top: Sequence[Row], tops: Mapping[str, Sequence[Row]]) -> list[str]:
    """`tops` has the winners under other conditions, by a phrase such as `under BM25`."""
    by_winners: dict[tuple[str, ...], list[str]] = {}
    for how, rows in tops.items():
        by_winners.setdefault(tuple(row["system"] for row in rows), []).append(how)
    same = by_winners.pop(tuple(row["system"] for row in top), [])
    if not by_winners:
        return [f"First place is the same {listed(same)}."] if same else []
    changed = (
        f"{listed(hows)}, it goes to {listed(list(map(system_name, names)))}" for names, hows in by_winners.items()
    )
    return [f"First place changes: {'; '.join(changed)}."]


def stop_list_findings(rows: Sequence[Row]) -> list[str]:
    """One for each collection, on the system that is best under its own list and its first model and measure."""
    findings = []
    for own in rows_by(_rivals(with_scores(row for row in rows if row["applies_to"] == "both")), "collection").values():
        first = next(iter(rows_by(own, *SETTING).values()))
        best = podium(rows_by(first, "given")[first[0]["given"],], "score")[0][0]
        gains = [
            f"{row['change']:+z.1f}% with {'no stop list' if row['stop_list'] == 'none' else row['stop_list']}"
            + ("" if is_significant(row["p"]) else " (not significant)")
            for row in first
            if row["system"] == best["system"] and row["change"] is not None
        ]
        if len(gains) > 1:
            findings.append(f"{collection_name(best)}: the gain of {best['system']} is {listed(gains)}.")
    return findings


def podium(rows: Sequence[Row], key: str) -> tuple[list[Row], Row | None]:
    """Those in first place, and the runner-up unless that is shared."""
    top = [rows[place] for place in leaders([row[key] for row in rows])]
    others = [row for row in rows if row is not top[0]]
    return top, max(others, key=lambda row: row[key]) if others and len(top) == 1 else None


def _rivals(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["system"] != row["against"]]


def _under(rows: Sequence[Row], compared: Comparisons) -> str:
    """A run was ranked elsewhere."""
    is_run = rows[0]["model"] == NO_MODEL or any(row["system"] in compared.runs for row in rows)
    return "" if is_run else f" under {rows[0]['model']}"


def _how(row: Row) -> str:
    return " by the ranks of the topics" if row["test"] == RANK_TEST else ""


def _p(row: Row) -> str:
    text = cell_text(row, Column("p", "p", "p"))
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"

"""The tables of `met score` and of a campaign's retrieval, drawn from evaluations alone."""

from collections.abc import Mapping, Sequence

from met.report.tables import Row, Table
from met.retrieval.comparison.details import strength_tables, topics_table
from met.retrieval.comparison.leaderboard import leaderboard_table
from met.retrieval.comparison.orders import correlation_tables, model_tables
from met.retrieval.comparison.pairs import pair_up, score_rows, with_scores
from met.retrieval.comparison.scores import scores_table, sensitivity_table
from met.retrieval.evaluation import Evaluation
from met.statistics.paired import DEFAULT_TEST, known_test


def score_tables(
    baselines: Sequence[Evaluation],
    evaluations: Sequence[Evaluation],
    *,
    test: str = DEFAULT_TEST,
    seed: int = 0,
    against: str | None = None,
    morph_rows: Sequence[Row] = (),
    strength_rows: Sequence[Row] = (),
    topic_titles: Mapping[str, Mapping[str, str]] | None = None,
) -> list[Table]:
    """Every table that these results allow, `scores` first; none if there are no evaluations.

    `baselines` has one evaluation for each collection, model and measure. A system need not cover every collection.
    `against` names one of the systems, which replaces the baseline wherever it was evaluated.
    `morph_rows` have collection, system, metric and its figures. `strength_rows` have collection, system and
    the keys of `met.linguistic.strength.strength`. `topic_titles` maps collections to topic ids to titles.
    """
    if not evaluations:
        return []
    test, pairs = known_test(test), pair_up(baselines, evaluations, against)
    scores = score_rows(pairs, test, seed)
    several_collections = len({each.collection for each in evaluations}) > 1
    return [
        scores_table(pairs, scores, test),
        *([leaderboard_table(pairs, scores, test, seed)] if several_collections else []),
        topics_table(pairs, scores, topic_titles or {}),
        *strength_tables(scores, strength_rows),
        *model_tables(with_scores(scores)),
        *correlation_tables(with_scores(scores), morph_rows),
        sensitivity_table(scores),
    ]

"""What an experiment found, as data. It is what is stored, and every table and chart is a view of it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from met.diagnostics import Diagnostic
from met.version import __version__

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

    from met.report.tables import Output

type Row = dict[str, Any]  # flat: str, int, float, bool, or None for what is undefined

BASELINE = "none"
NO_MODEL = "run"  # in place of a model, where there are only runs from other engines


@dataclass(frozen=True)
class DatasetFacts:
    collection: str  # the dataset's name
    language: str | None = None
    failure: str | None = None
    terms: int | None = None
    bytes: int | None = None
    documents: int | None = None
    stop_list: str = "none"
    topics: Mapping[str, str | None] = field(default_factory=dict)  # the topic set in its order, with the titles
    test_words: int | None = None
    training_words: int | None = None
    words_in_both: Sequence[str] = ()


@dataclass(frozen=True)
class SystemFacts:
    """One system on one dataset, whatever the model, measure or metric."""

    collection: str
    system: str
    is_listed: bool = True  # else it is only a reference, and has no rows of its own
    failure: str | None = None
    coverage: float | None = None
    topic_coverage: float | None = None
    query_coverage: float | None = None
    changed: float | None = None
    changes_queries: bool | None = None  # whether any query word finds other postings than without stemming
    postings: int | None = None
    vocabulary: int | None = None
    index_bytes: int | None = None  # of a real Lucene index
    strength: Mapping[str, float | None] | None = None

    def idleness(self) -> list[Diagnostic]:
        """Whether its scores are those of no stemming, though it is another system."""
        if self.system == BASELINE or (self.changed != 0 and self.changes_queries is not False):
            return []
        code = "changes-nothing" if self.changed == 0 else "changes-no-query"
        return [Diagnostic(code, {}, self.collection, self.system, "retrieval")]


@dataclass(frozen=True)
class Evaluation:
    """One system's scores under one model and measure."""

    collection: str
    system: str
    model: str
    measure: str
    values: list[float]  # for the dataset's topics, in their order; none if the measure is undefined there
    settings: Mapping[str, str]  # all that fixes the values
    unjudged: float | None = None  # the share of the top ten, where the judgments are pooled
    choices: Sequence[str] = ()  # of a tuned model: the setting that scored each fold
    weights: Sequence[float] = ()  # how often each topic is asked, if the user says

    @property
    def is_total(self) -> bool:
        """Counts such as NumRet are summed over topics, and all else is averaged."""
        return self.measure.startswith("Num")

    @property
    def is_weighted(self) -> bool:
        return bool(self.weights and self.values) and not self.is_total

    @property
    def sizes(self) -> NDArray[np.float64]:
        """What each of the values counts for. The mean is 1."""
        return np.divide(self.weights, np.mean(self.weights)) if self.is_weighted else np.ones(len(self.values))

    @property
    def score(self) -> float | None:
        terms = self.sizes * self.values
        return float(terms.sum() if self.is_total else terms.mean()) if self.values else None


@dataclass(frozen=True)
class Explained:
    """Why a system's score differs from a reference's."""

    own: Evaluation
    reference: Evaluation
    coverage: float | None
    stop_list: str
    depth: int
    focus: list[str]  # the topics that are explained in detail
    reference_merges: bool  # whether the reference changes any word
    has_several_terms: bool  # whether the system gives a query word several, of which none is its stem
    is_a_sum: bool  # whether a document's score is the sum of its query terms', so that these have shares of the gain
    parts: dict[str, list[Row]]  # by the name of their table


@dataclass(frozen=True)
class Submission:
    """One version of a team's file for one run and language."""

    team: str
    run: str | None
    collection: str
    file: str  # from where its pattern starts, such as `team.zip/hi.tsv`
    sha256: str | None  # None if it could not be read
    # standing: a late file took its place, so its stored scores are still the official ones.
    state: Literal["present", "standing", "replaced", "withdrawn"] = "present"
    system: str | None = None  # its name in the results, if it is present or standing
    is_late: bool = False
    # These two are kept only under a deadline.
    seen: datetime | None = None  # by when it is known to have been on the organiser's machine
    stated: datetime | None = None  # when the organiser says that it came
    problems: Sequence[str] = ()  # why it failed, in words that its team may read
    scores: Sequence[Row] = ()  # the last that it got, each with its signature

    @property
    def received(self) -> datetime | None:
        return min(filter(None, (self.seen, self.stated)), default=None)


@dataclass(frozen=True)
class Unmatched:
    """A file among the submissions that is not scored."""

    file: str
    team: str | None  # if its folder tells
    pattern: str | None = None  # the nearest
    fitting: str | None = None  # the name that would fit, if it looks like a submission
    reason: str | None = None  # if there is more to it than its name


@dataclass(frozen=True)
class InboxFacts:
    """What a campaign's teams sent, in this run and in all before it."""

    submissions: Sequence[Submission] = ()  # the versions of one run and language are in the order they were met
    unmatched: Sequence[Unmatched] = ()
    deadline: datetime | None = None
    received: Mapping[str, datetime] = field(default_factory=dict)  # the config's statements, which have been applied


@dataclass(frozen=True)
class Results:
    """The scores of an experiment. `results["leaderboard"]` is one of its tables, as a pandas frame."""

    datasets: Sequence[DatasetFacts] = ()
    systems: Sequence[SystemFacts] = ()
    evaluations: Sequence[Evaluation] = ()
    # `scores` has a row for each system, metric and level. Some metrics add rows under other names.
    gold_rows: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    # Stored explanations hold only what their tables show, and come back as those tables.
    explanations: Sequence[Explained | Row] = ()
    diagnostics: Sequence[Diagnostic] = ()
    against: str | None = None
    test: str = "randomisation"
    seed: int = 0
    title: str | None = None
    note: str | None = None
    met: str = __version__  # the version that scored the systems
    all_pairs: bool = False
    # Each of these two is a difference in the measure, or a percentage of the reference's score.
    equivalence: str | None = None
    detect: str | None = None
    stop_lists: Mapping[str, Results] = field(default_factory=dict)  # the same experiment under each of these
    inbox: InboxFacts | None = None  # of a campaign that takes submissions

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Results:
        """From a results.json, or the folder that holds it."""
        from met.report.stored import read_results

        return read_results(Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As results.json, from which `met report` draws every table."""
        from met.report.stored import save_results

        save_results(self, path)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each collection, system, model and measure, with its test against the reference."""
        return self["scores"]

    @property
    def topics(self) -> pd.DataFrame:
        """A row for each of those and each topic."""
        return self["topics"]

    @property
    def gold(self) -> pd.DataFrame:
        """A row for each gold, system, metric and level."""
        return self["gold"]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name."""
        return {table.name: table.frame() for table in self._output.tables}

    def __getitem__(self, table: str) -> pd.DataFrame:
        return self._showing(table).main.frame()

    def __iter__(self) -> Iterator[str]:
        return (table.name for table in self._output.tables)

    def plot(self, table: str | None = None) -> alt.TopLevelMixin:
        """The charts of a table, by default the leading one. A notebook shows them, and `.save(path)` writes them."""
        from met.report.charts import chart_of

        output = self._showing(table)
        return chart_of(output.drawn(table), output.tables)

    def to_latex(self, table: str | None = None, **layout: Any) -> str:
        """A table for the booktabs package, by default the main one.

        It takes the keywords `columns`, `digits`, `sort`, `reverse`, `caption` and `label`, as the commands do.
        """
        from met.report.latex import latex
        from met.report.layout import laid_out

        return latex(laid_out(self._showing(table).main, **layout))

    def to_html(self) -> str:
        """The whole report, as one page."""
        from met.report.html import report_html

        return report_html(self._output)

    def __repr__(self) -> str:
        from met.report.render import render

        return render(self._output, "table")

    def _repr_html_(self) -> str:
        from met.report.html import notebook_html

        return notebook_html(self._output)

    def _showing(self, table: str | None) -> Output:
        """Some tables are made only when they are asked for."""
        from met.report.campaign import results_output
        from met.report.retrieval import MADE_IF_WANTED

        output = results_output(self, table) if table in MADE_IF_WANTED and table not in self else self._output
        return output.picking(table)

    @cached_property
    def _output(self) -> Output:
        from met.report.campaign import results_output

        return results_output(self)

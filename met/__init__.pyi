# Written by `make stub` from the commands and their options. Change those, and not this file.

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from met.analysers.external.text_functions import on_texts as on_texts
from met.analysers.systems import SystemLike, TableLike
from met.collection.load import CollectionLike, PartLike, StopWordsLike
from met.diagnostics import Diagnostic as Diagnostic
from met.diagnostics import MetWarning as MetWarning
from met.errors import MetError as MetError
from met.experiment import model as _model
from met.io.source import ColumnChoices, Encodings, PathName
from met.pipelines.transformers import Retriever, Rewriter
from met.results import Results as Results

__version__: str

type GoldLike = PathName | Sequence[PathName] | TableLike
type WordsLike = PathName | TableLike | Iterable[str]
type DatasetLike = CollectionLike | Mapping[str, Any]

class _Command[**P]:
    def __init__(self, function: Callable[P, pd.DataFrame]) -> None: ...
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame: ...
    def tables(self, *args: P.args, **kwargs: P.kwargs) -> dict[str, pd.DataFrame]:
        """Every table of one run, by name."""

@_Command
def agree(
    *systems: SystemLike | Sequence[SystemLike],
    text: PathName | Sequence[PathName] | Mapping[str, PathName] | None = None,
    mapping: PathName | Sequence[PathName] | None = None,
    level: str | None = None,
    gold: PathName | Sequence[PathName] | None = None,
    lang: str | None = None,
    gold_format: str | None = None,
    column: ColumnChoices | None = None,
    encoding: Encodings | None = None,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Compare analysers with each other, with no gold.

    systems: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    text: Words to analyse: text, CoNLL-U or a word list, labelled by genre or variant. Commas give several labels.
        Default: the words of the systems that are files.
    mapping: A tag mapping: minif, maxif, apertium-ud, a TOML file, or 'A >> B'.
    level: What is compared: morphemes, lemma-only, lemma-pos, features (the lemma and all its tags), tags, pos,
        compounds or full.
    gold: Put precision and recall on the cards. Each gold may be a folder or a pattern.
    lang: The language, such as ta or Tamil.
    gold_format: The gold's format, such as unimorph. Default: detected.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: agreement, matrix, uncovered, tokenisation, coverage, card. The first is returned as a pandas frame, with
    the columns system, other, mapping, agreement, shared, total, forms, basis, level, label, warnings.
    `agree.tables(...)` returns them all, by name.
    """

@_Command
def analyse(
    collection: CollectionLike | None,
    system: SystemLike,
    *,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Give a system's analyses of the term list as a submission, and its strength.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: analyses, strength. The first is returned as a pandas frame, with the columns word, analysis.
    `analyse.tables(...)` returns them all, by name.
    """

@_Command
def cache_entries(
    *,
    clear: bool = False,
    kind: str | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """List or clear the cache. MET_CACHE moves it.

    clear: Remove it, and list what was removed. Files that met did not make stay.
    kind: Only entries of this kind, such as counts.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: entries. The first is returned as a pandas frame, with the columns kind, label, entries, bytes, size.
    `cache_entries.tables(...)` returns them all, by name.
    """

@_Command
def check(
    collection: CollectionLike | None,
    submission: PathName,
    *,
    top: int | None = None,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """List every problem of a submission, before it is sent.

    If scoring would refuse the file, the exit status is 2, and Python gets a RuntimeWarning.

    collection: A collection, or the file of its term list.
    submission: The file to check.
    top: Warnings to list of each kind. Default: 10 in print, else all.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: problems, summary. The first is returned as a pandas frame, with the columns line, severity, problem, word,
    detail. `check.tables(...)` returns them all, by name.
    """

@_Command
def collect(
    source: PathName,
    out: PathName,
    *,
    topics_from: str | None = None,
    max_topics: int = 10000,
    max_documents: int | None = None,
    seed: int = 0,
    lang: str | None = None,
    stopwords: StopWordsLike | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    mirror: str | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Make a known-item collection: titles, keywords or first words are the topics.

    source: Texts: JSON Lines, a table, web pages, Markdown or text files, a Wikipedia dump, a USFM Bible or a
        collection. Or bible:LANG for bn, gu, hi, mr, or and ta.
    out: The collection's folder.
    topics_from: What the topics are. Default: titles, or first words if there are none.
    max_topics: Keep a random sample of at most so many topics. Default: 10000.
    max_documents: Keep a random sample of at most so many documents. Default: all.
    seed: The seed of everything random. Default: 0.
    lang: The language, such as ta or Tamil.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    mirror: Download from here, not https://github.com.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: collection. The first is returned as a pandas frame, with the columns out, language, documents, topics,
    judgments, topics_from, stop_words. `collect.tables(...)` returns them all, by name.
    """

@_Command
def entities(
    gold: PathName,
    *predictions: PathName | tuple[str, PathName] | list[PathName],
    level: str = "both",
    scheme: str | None = None,
    codes: PathName | None = None,
    analyser: SystemLike | None = None,
    review: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    report: PathName | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Score entity recognisers, and tell whether they fail where morphology is hard.

    gold: Entity tags in GermEval's or CoNLL's columns.
    predictions: Each recogniser's tags for the gold's tokens, perhaps as NAME=FILE.
    level: The levels of nested tags to score. Default: both.
    scheme: The tag scheme of all files. Default: detected.
    codes: A table of entity, target, code and fault, or a sheet from --review.
    analyser: Labelled morphs or an analyser's output, from which to derive the codes that --codes lacks.
    review: Write a sheet on which to give targets and correct codes. An existing one only grows.
    lang: The language, such as ta or Tamil.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    report: Also write a self-contained HTML report.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, types, levels, subsets, entities, codes, codes-by-type, complexity, gap, gap-examples, faults. The
    first is returned as a pandas frame, with the columns system, precision, recall, f, gold, predicted, right,
    signature, warnings. `entities.tables(...)` returns them all, by name.
    """

@_Command
def explain(
    collection: CollectionLike | None,
    system: SystemLike,
    *,
    topic: str | int | Sequence[str | int] | None = None,
    top: int | None = None,
    model: str | Sequence[str] = "InL2",
    measure: str | Sequence[str] = "AP",
    fields: str | Sequence[str] = "title",
    search: str | Sequence[str] | None = None,
    tie_breaker: float = 0.0,
    operator: str = "or",
    depth: int | None = None,
    against: SystemLike | None = None,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Show why topics lost, and which suffixes to merge or part. Naming a table computes only that one.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    topic: Explain this topic, also by its words and documents.
    top: Rows at each end of a table. Default: 5 in print, else all.
    model: A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system. Default: InL2.
    measure: An ir_measures name, such as nDCG@10. Default: AP.
    fields: The topic fields to search with: title,desc,narr. Default: title.
    search: The document fields to search, with boosts: title^2,text. Default: all the text as one.
    tie_breaker: The share that fields other than the best add; 1 sums them all. Default: 0.0.
    operator: and retrieves only documents that match every query word, within one field. Default: or.
    depth: The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: topics, merges, merge-suffixes, missed, missed-suffixes, terms, words, documents. The first is returned as a
    pandas frame, with the columns topic, query, baseline, score, gain, cause, cause_word, cause_partner, cause_term,
    cause_share, undo_change, why, signature, warnings. `explain.tables(...)` returns them all, by name.
    """

@_Command
def export(
    collection: CollectionLike | None,
    system: SystemLike,
    *,
    to: str,
    out: PathName,
    name: str = "stemmer",
    engine: str = "native",
    model: str | Sequence[str] = "InL2",
    measure: str | Sequence[str] = "AP",
    fields: str | Sequence[str] = "title",
    search: str | Sequence[str] | None = None,
    tie_breaker: float = 0.0,
    operator: str = "or",
    depth: int | None = None,
    against: SystemLike | None = None,
    test: str = "randomisation",
    seed: int = 0,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Write a system for OpenSearch, Solr or Python, and score what was written.

    Rules go out as rules. Anything else goes out as a dictionary of the documents' words.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    to: What to write. elasticsearch is the same as opensearch.
    out: The folder for the files.
    name: The name of the analyser, the field type or the module. Default: stemmer.
    engine: terrier and lucene build a real index, and need Java. Default: native.
    model: A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system. Default: InL2.
    measure: An ir_measures name, such as nDCG@10. Default: AP.
    fields: The topic fields to search with: title,desc,narr. Default: title.
    search: The document fields to search, with boosts: title^2,text. Default: all the text as one.
    tie_breaker: The share that fields other than the best add; 1 sums them all. Default: 0.0.
    operator: and retrieves only documents that match every query word, within one field. Default: or.
    depth: The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    test: The paired test over topics. Default: randomisation.
    seed: The seed of everything random. Default: 0.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, files. The first is returned as a pandas frame, with the columns collection, language, system,
    model, measure, against, baseline, score, difference, change, postings, vocabulary, postings_ratio, topics, test,
    p_raw, p, p_is_bound, ci_low, ci_high, wins, ties, losses, detectable, direction, shift, signature, is_exported,
    split, unseen, warnings. `export.tables(...)` returns them all, by name.
    """

@_Command
def init(
    folder: PathName,
    *,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Start a campaign with a commented config.

    folder: The campaign's folder. It need not exist.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: files. The first is returned as a pandas frame, with the columns path, purpose. `init.tables(...)` returns
    them all, by name.
    """

@_Command
def learn(
    collection: CollectionLike | None,
    *,
    out: PathName,
    from_: SystemLike | None = None,
    folds: int | None = None,
    top: int | None = None,
    model: str | Sequence[str] = "InL2",
    measure: str | Sequence[str] = "AP",
    fields: str | Sequence[str] = "title",
    search: str | Sequence[str] | None = None,
    tie_breaker: float = 0.0,
    operator: str = "or",
    depth: int | None = None,
    against: SystemLike | None = None,
    test: str = "randomisation",
    seed: int = 0,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Learn a stemmer as a short file of rules, and give its cross-validated score.

    Without judgments it learns from the documents alone, and has no score.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    out: The file of rules to write. It is itself a system.
    from_: Learn only corrections to this stemmer, which is then the reference.
    folds: How many parts to split the topics into. Default: 5.
    top: The rules to list. Default: 15 in print, else all.
    model: A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system. Default: InL2.
    measure: An ir_measures name, such as nDCG@10. Default: AP.
    fields: The topic fields to search with: title,desc,narr. Default: title.
    search: The document fields to search, with boosts: title^2,text. Default: all the text as one.
    tie_breaker: The share that fields other than the best add; 1 sums them all. Default: 0.0.
    operator: and retrieves only documents that match every query word, within one field. Default: or.
    depth: The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    test: The paired test over topics. Default: randomisation.
    seed: The seed of everything random. Default: 0.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, rules, folds. The first is returned as a pandas frame, with the columns collection, language,
    system, model, measure, against, baseline, score, difference, change, topics, test, p_raw, p, p_is_bound, ci_low,
    ci_high, wins, ties, losses, detectable, direction, shift, signature, folds, rules, out, warnings.
    `learn.tables(...)` returns them all, by name.
    """

@_Command
def list_analysers(
    *,
    lang: str | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """List the analysers that a spec can name, with their languages and parameters.

    lang: The language, such as ta or Tamil.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: analysers, suffix-lists. The first is returned as a pandas frame, with the columns name, spec, summary,
    languages, languages_in_brief, parameters, needs. `list_analysers.tables(...)` returns them all, by name.
    """

@_Command
def morph(
    gold: GoldLike,
    *systems: SystemLike | Sequence[SystemLike],
    metric: str | Sequence[str] = "pairs",
    samples: int = 1000,
    repeats: int = 100,
    cell: str | None = None,
    gold_format: str | None = None,
    level: str | Sequence[str] | None = None,
    mapping: PathName | Sequence[PathName] | None = None,
    train: GoldLike | None = None,
    words: WordsLike | None = None,
    handout: WordsLike | None = None,
    against: SystemLike | None = None,
    seed: int = 0,
    lang: str | None = None,
    column: ColumnChoices | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    report: PathName | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Score systems against gold analyses. Each metric adds its own figures to the columns.

    gold: Morpho Challenge labels or segmentations, SIGMORPHON, UniMorph, CoNLL-U or analyser output: a file, a folder,
        an archive or a quoted pattern.
    systems: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    metric: pairs, emma, emma-2, comma-b0, comma-b1, comma-s0, comma-s1, bpr, bpr-s, sigmorphon, paice, lemma, or all of
        those; or analyses, for the sets of analyses that a full analyser gives. Default: pairs.
    samples: pairs: the words sampled in each run. Default: 1000.
    repeats: pairs: the runs to average. Default: 100.
    cell: analyses: list the words behind a column, perhaps of one part of speech: fp, fn:NOUN.
    gold_format: The gold's format, such as unimorph. Default: detected.
    level: What is compared: morphemes, lemma-only, lemma-pos, features (the lemma and all its tags), tags, pos,
        compounds or full. Default: by what the gold holds.
    mapping: A tag mapping: minif, maxif, apertium-ud, a TOML file, or 'A >> B'.
    train: The training gold, to report test words that it also holds.
    words: A corpus's words, perhaps with counts. Analysers that learn need them.
    handout: The list that participants got. Only test words that are on it are scored.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    seed: The seed of everything random. Default: 0.
    lang: The language, such as ta or Tamil.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    report: Also write a self-contained HTML report.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, METRIC, affixes, categories, differences, pos, golden, superfluous, uncovered, words. The first is
    returned as a pandas frame, with the columns system, metric, precision, recall, f, language, gold, level, words,
    coverage, floor, against, difference, ci_low, ci_high, p_raw, p, p_is_bound, signature, collection, warnings.
    `morph.tables(...)` returns them all, by name.
    """

@_Command
def redraw(
    results: PathName,
    *,
    out: PathName | None = None,
    against: str | None = None,
    test: str | None = None,
    all_pairs: bool = False,
    equivalence: float | str | None = None,
    detect: float | str | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Draw a campaign's tables and report again, without the corpora.

    results: The folder that `met run` wrote, its results.json or its config.
    out: Write here, not beside the results.
    against: Compare retrieval with this system.
    test: The paired test over topics. Default: the stored one.
    all_pairs: Test every system against every other, and give letters to those that are alike.
    equivalence: Test whether systems differ by less than this, such as 0.01 or 5%.
    detect: Say how many topics it takes to see this difference, such as 0.02 or 5%.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, leaderboard, paper, all-pairs, leaderboard-pairs, stop-lists, model-choices, unjudged, cost, topics,
    strength-and-gain, models, sensitivity, statistics, system-NAME, gold, METRIC, affixes, categories, differences,
    pos, golden, superfluous, uncovered, words, correlation, f-and-score, strength, explain-NAME, participants, best-
    runs, submissions, unmatched, failures, notes. The first is returned as a pandas frame, with the columns collection,
    language, system, model, measure, against, baseline, score, difference, change, coverage, topic_coverage,
    query_coverage, changed, postings, vocabulary, index_bytes, baseline_index_bytes, postings_ratio, topics, test,
    p_raw, p, p_is_bound, ci_low, ci_high, wins, ties, losses, detectable, direction, shift, signature, warnings,
    failure, status. `redraw.tables(...)` returns them all, by name.
    """

def retriever(
    collection: CollectionLike | None,
    system: SystemLike = "none",
    model: str = "InL2",
    *,
    num_results: int = 1000,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
) -> Retriever:
    """A `pt.Transformer` that ranks as `met.score` does, for any query text. It needs no Java.

    Its `get_topics()`, `get_qrels()` and `get_corpus_iter()` give the collection in PyTerrier's form.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
        Default: none.
    model: A weighting model of the native engine. Default: InL2.
    num_results: The documents kept for each query. Default: 1000.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    """

@_Command
def rewrite(
    collection: CollectionLike | None,
    system: SystemLike,
    out: PathName,
    *,
    to: str = "jsonl",
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Write the corpus and topics as a system rewrites them, for any other engine.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    out: The folder for the documents, topics and qrels.
    to: The format of the documents. Default: jsonl.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: files. The first is returned as a pandas frame, with the columns file, records. `rewrite.tables(...)`
    returns them all, by name.
    """

def rewriter(
    system: SystemLike,
    collection: CollectionLike | None = None,
    *,
    columns: str | None = None,
    coded: bool = True,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    encoding: Encodings | None = None,
) -> Rewriter:
    """A `pt.Transformer` that replaces the words of documents and queries by the system's terms.

    The collection gives the stop list and the term list, which yass, gras, auto and morfessor learn from.

    system: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    columns: What to rewrite. Default: text and query.
    coded: Write each term as a short ASCII word that an indexer's own tokeniser and stemmer leave alone.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    """

@_Command
def run(
    config: PathName | Mapping[str, Any],
    *,
    dry_run: bool = False,
    split: str | None = None,
    explain: bool = False,
    trec_runs: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Run a campaign: all systems in all languages, with tables and a report.

    A rerun does only what changed. A system that fails is reported, and the others go on. The exit status is then 2,
    and Python gets a RuntimeWarning.

    config: A campaign's TOML file. `met init` writes one.
    dry_run: List the work, and do none.
    split: Use one fixed half of the judged topics. The term list stays whole.
    explain: Explain the topics that each system moved most.
    trec_runs: Also write TREC runs and judgments, for trec_eval.
    jobs: The most tasks at once. Default: one a core, as memory allows.
    scheduler: Run the tasks on this Dask cluster, which shares your files.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, leaderboard, paper, all-pairs, leaderboard-pairs, stop-lists, model-choices, unjudged, cost, topics,
    strength-and-gain, models, sensitivity, statistics, system-NAME, gold, METRIC, affixes, categories, differences,
    pos, golden, superfluous, uncovered, words, correlation, f-and-score, strength, explain-NAME, participants, best-
    runs, submissions, unmatched, failures, notes. The first is returned as a pandas frame, with the columns collection,
    language, system, model, measure, against, baseline, score, difference, change, coverage, topic_coverage,
    query_coverage, changed, postings, vocabulary, index_bytes, baseline_index_bytes, postings_ratio, topics, test,
    p_raw, p, p_is_bound, ci_low, ci_high, wins, ties, losses, detectable, direction, shift, signature, warnings,
    failure, status. `run.tables(...)` returns them all, by name.
    """

@_Command
def score(
    collection: CollectionLike | None,
    *systems: SystemLike | Sequence[SystemLike],
    also: CollectionLike | list[CollectionLike] | None = None,
    engine: str = "native",
    model: str | Sequence[str] = "InL2",
    measure: str | Sequence[str] = "AP",
    fields: str | Sequence[str] = "title",
    search: str | Sequence[str] | None = None,
    tie_breaker: float = 0.0,
    operator: str = "or",
    depth: int | None = None,
    against: SystemLike | None = None,
    test: str = "randomisation",
    seed: int = 0,
    max_loss: str | None = None,
    all_pairs: bool = False,
    equivalence: float | str | None = None,
    detect: float | str | None = None,
    stop_list: PathName | Sequence[PathName] | None = None,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    out: PathName | None = None,
    explain: bool = False,
    postings: bool | Literal["enlarged"] = True,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Score systems by retrieval, against no stemming, and say whether each gain is more than chance.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    systems: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
    also: A further collection, which brings a leaderboard.
    engine: terrier and lucene build a real index, and need Java. Default: native.
    model: A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system. Default: InL2.
    measure: An ir_measures name, such as nDCG@10. Default: AP.
    fields: The topic fields to search with: title,desc,narr. Default: title.
    search: The document fields to search, with boosts: title^2,text. Default: all the text as one.
    tie_breaker: The share that fields other than the best add; 1 sums them all. Default: 0.0.
    operator: and retrieves only documents that match every query word, within one field. Default: or.
    depth: The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    test: The paired test over topics. Default: randomisation.
    seed: The seed of everything random. Default: 0.
    max_loss: Exit with 1 if a system loses more than this of the reference's score, such as 1%.
    all_pairs: Test every system against every other, and give letters to those that are alike.
    equivalence: Test whether systems differ by less than this, such as 0.01 or 5%.
    detect: Say how many topics it takes to see this difference, such as 0.02 or 5%.
    stop_list: Score again under this stop list, and show the gain under each.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    out: Write TREC runs and per-topic scores here.
    explain: Explain the topics that each system moved most.
    postings: False saves a pass over the collection for each system, and leaves its index unsized. 'enlarged' sizes
        only the reference and the systems that give words several terms.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, leaderboard, paper, all-pairs, leaderboard-pairs, stop-lists, model-choices, unjudged, cost, topics,
    strength-and-gain, models, sensitivity, explain-NAME. The first is returned as a pandas frame, with the columns
    collection, language, system, model, measure, against, baseline, score, difference, change, coverage,
    topic_coverage, query_coverage, changed, postings, vocabulary, index_bytes, baseline_index_bytes, postings_ratio,
    topics, test, p_raw, p, p_is_bound, ci_low, ci_high, wins, ties, losses, detectable, direction, shift, signature,
    warnings. `score.tables(...)` returns them all, by name.
    """

@_Command
def tagging(
    gold: PathName | Sequence[PathName],
    *stages: PathName | tuple[str, PathName] | list[PathName],
    mapping: PathName | Sequence[PathName] | None = None,
    features: str | Sequence[str] = "all",
    pos: str = "upos",
    allow_splits: bool = False,
    encoding: Encodings | None = None,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Score the stages of a tagger, and find the one that lost each right tag.

    gold: The treebank, in CoNLL-U: a file, a folder, an archive or a quoted pattern.
    stages: Each stage's output, in order and perhaps as NAME=FILE: CoNLL-U, or a Constraint Grammar or Apertium stream.
    mapping: A tag mapping: minif, maxif, apertium-ud, a TOML file, or 'A >> B'.
    features: The features that are part of a tag: all, none, or a list such as Case,Number. Default: all.
    pos: CoNLL-U's column for the part of speech. Default: upos.
    allow_splits: Accept a stage that cuts the same text into other tokens, and count those tokens as errors.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: scores, errors, features, confusions, uncovered. The first is returned as a pandas frame, with the columns
    system, precision, recall, f, no_tag, ambiguous, tags_per_ambiguous, tags_per_token, tagset, tokens, tags, right,
    set_aside, signature, gold_tagset, warnings. `tagging.tables(...)` returns them all, by name.
    """

@_Command
def terms(
    collection: CollectionLike | None,
    *,
    counts: bool = False,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Give the term list to hand to participants, in code point order.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    counts: Add each word's count in the documents. One that only topics hold counts 1.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: terms. The first is returned as a pandas frame, with the columns word, count. `terms.tables(...)` returns
    them all, by name.
    """

@_Command
def tune(
    collection: CollectionLike | None,
    spec: str,
    *,
    folds: int | None = None,
    engine: str = "native",
    model: str | Sequence[str] = "InL2",
    measure: str | Sequence[str] = "AP",
    fields: str | Sequence[str] = "title",
    search: str | Sequence[str] | None = None,
    tie_breaker: float = 0.0,
    operator: str = "or",
    depth: int | None = None,
    against: SystemLike | None = None,
    seed: int = 0,
    docs: PartLike | None = None,
    topics: PartLike | None = None,
    qrels: PartLike | None = None,
    clicks: str | float | Sequence[float] | None = None,
    ratings: str | float | Sequence[float] | None = None,
    weights: PartLike | None = None,
    split: str | None = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices | None = None,
    selector: str | None = None,
    exclude: str | Sequence[str] | None = None,
    encoding: Encodings | None = None,
    report: PathName | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    digits: int | None = None,
    sort: str | None = None,
    reverse: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """Search a system's parameters, with the choice cross-validated over topics.

    collection: A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.
    spec: A spec in which [a, b, c] stands for each value.
    folds: How many parts to split the topics into. Default: 5.
    engine: terrier and lucene build a real index, and need Java. Default: native.
    model: A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system. Default: InL2.
    measure: An ir_measures name, such as nDCG@10. Default: AP.
    fields: The topic fields to search with: title,desc,narr. Default: title.
    search: The document fields to search, with boosts: title^2,text. Default: all the text as one.
    tie_breaker: The share that fields other than the best add; 1 sums them all. Default: 0.0.
    operator: and retrieves only documents that match every query word, within one field. Default: or.
    depth: The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.
    against: The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, and the
        first system against gold.
    seed: The seed of everything random. Default: 0.
    docs: The documents: a file, an archive or a folder.
    topics: The topics.
    qrels: The relevance judgments.
    clicks: Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.
    ratings: Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.
    weights: Weight topics by how often they are asked: counts, or a query log.
    split: Use one fixed half of the judged topics. The term list stays whole.
    stopwords: A stop list; iso takes the language's from Stopwords ISO.
    lang: The language, such as ta or Tamil.
    scripts: Analyse only words in these scripts, such as Devanagari. Default: all.
    column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
    selector: The CSS selector for the content of HTML pages, such as 'main article'.
    exclude: Leave out the documents' files or folders that fit, such as '*.css'.
    encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
    report: Also write a self-contained HTML report.
    table: Give only this table.
    columns: The columns to give, in order, by their keys or headings; or all.
    digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
    sort: Order the rows by this column, best first.
    reverse: Turn the order of the rows round.
    caption: The table's title, as plain text.
    label: The table's label in LaTeX, such as tab:scores.

    Tables: tuned, curve, folds. The first is returned as a pandas frame, with the columns collection, language, system,
    model, measure, against, baseline, score, difference, change, topics, test, p_raw, p, p_is_bound, ci_low, ci_high,
    wins, ties, losses, detectable, direction, shift, signature, folds, best, best_score, tied, warnings.
    `tune.tables(...)` returns them all, by name.
    """

class Experiment(_model.Experiment):
    def __init__(
        self,
        datasets: DatasetLike | Sequence[DatasetLike] | None = None,
        systems: SystemLike | Sequence[SystemLike] | None = None,
        *,
        against: SystemLike | None = None,
        test: str = "randomisation",
        seed: int = 0,
        max_loss: str | None = None,
        all_pairs: bool = False,
        equivalence: float | str | None = None,
        detect: float | str | None = None,
        stop_list: PathName | Sequence[PathName] | None = None,
        metric: str | Sequence[str] = "pairs",
        samples: int = 1000,
        repeats: int = 100,
        cell: str | None = None,
        engine: str = "native",
        model: str | Sequence[str] = "InL2",
        measure: str | Sequence[str] = "AP",
        fields: str | Sequence[str] = "title",
        search: str | Sequence[str] | None = None,
        tie_breaker: float = 0.0,
        operator: str = "or",
        depth: int | None = None,
        gold_format: str | None = None,
        level: str | Sequence[str] | None = None,
        mapping: PathName | Sequence[PathName] | None = None,
        train: GoldLike | None = None,
        words: WordsLike | None = None,
        handout: WordsLike | None = None,
        docs: PartLike | None = None,
        topics: PartLike | None = None,
        qrels: PartLike | None = None,
        clicks: str | float | Sequence[float] | None = None,
        ratings: str | float | Sequence[float] | None = None,
        weights: PartLike | None = None,
        split: str | None = None,
        stopwords: StopWordsLike | None = None,
        lang: str | None = None,
        scripts: str | Sequence[str] | None = None,
        column: ColumnChoices | None = None,
        selector: str | None = None,
        exclude: str | Sequence[str] | None = None,
        encoding: Encodings | None = None,
        gold: GoldLike | None = None,
        **config_keys: Any,
    ) -> None:
        """Systems on datasets, each of which is a collection, gold, or both.

        `datasets` is a collection, a list of them, or a dict by name. One may be a dict with the keys of a config's
        language, such as {"collection": "data/ta", "gold_test": "data/ta/gold-test.txt"}. The keywords are those of
        `met.score` and `met.morph`, or a config's keys. Those that describe a dataset hold for each.
        """

class gold:
    @_Command
    def hide(
        gold: PathName | Sequence[PathName],
        *texts: PathName,
        out: PathName,
        tokens: int | None = None,
        seed: int = 0,
        gold_format: str | None = None,
        column: ColumnChoices | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Hide gold words in running text: as plain text (ts.txt), tokens (uul.txt) and sorted types (uts.txt).

        gold: Gold analyses, in any format that met reads: a file, a folder, an archive or a quoted pattern.
        texts: Plain text, a sentence a line, or CoNLL-U.
        out: The folder to write to.
        tokens: Cut the text down to about so many tokens.
        seed: The seed of everything random. Default: 0.
        gold_format: The gold's format, such as unimorph. Default: detected.
        column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: files. The first is returned as a pandas frame, with the columns file, lines, gold_words, planted, left_out,
        warnings. `hide.tables(...)` returns them all, by name.
        """

    @_Command
    def import_review(
        sheet: PathName,
        *,
        out: PathName | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Tally a reviewed sheet, and turn its fully judged words into a gold list.

        sheet: A sheet of `met gold review`, with verdicts.
        out: Write the gold list here.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: tallies. The first is returned as a pandas frame, with the columns pos, possible, false, undecided,
        unjudged, added, miss, non_word, precision, recall, warnings. `import_review.tables(...)` returns them all, by name.
        """

    @_Command
    def merge(
        *lists: PathName | Sequence[PathName],
        out: PathName | None = None,
        words: PathName | None = None,
        conflicts: str = "undecided",
        mapping: PathName | None = None,
        level: str = "full",
        lang: str | None = None,
        gold_format: str | None = None,
        column: ColumnChoices | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Merge several lists into one, and show where they conflict.

        lists: Gold analyses, in any format that met reads: a file, a folder, an archive or a quoted pattern.
        out: Write the gold list here.
        words: Keep only these words.
        conflicts: How to settle them. Default: undecided.
        mapping: A tag mapping, such as maxif.
        level: What is compared: morphemes, lemma-only, lemma-pos, features (the lemma and all its tags), tags, pos,
            compounds or full. Default: full.
        lang: The language, such as ta or Tamil.
        gold_format: The gold's format, such as unimorph. Default: detected.
        column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: summary, conflicts. The first is returned as a pandas frame, with the columns forms, analyses,
        analyses_per_form, lemmas, non_words, undecided, conflicts, warnings. `merge.tables(...)` returns them all, by name.
        """

    @_Command
    def review(
        words: PathName,
        *systems: SystemLike | Sequence[SystemLike],
        out: PathName,
        stage: int = 1,
        carry: PathName | None = None,
        mapping: PathName | None = None,
        lang: str | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Write analysers' proposals as a sheet to judge in a spreadsheet.

        Mark each analysis possible, false or undecided, and each unrecognised word non-word or miss. Add a row for an
        analysis that is missing. `met gold import` reads the sheet back.

        words: The words, one a line.
        systems: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
        out: The sheet, .tsv or .csv. An existing one only grows.
        stage: 1: unrecognised words and the simplest analyses. 2: all. Default: 1.
        carry: Take verdicts from this earlier sheet.
        mapping: A tag mapping, such as maxif.
        lang: The language, such as ta or Tamil.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: files. The first is returned as a pandas frame, with the columns file, stage, words, unrecognised, rows,
        new_rows, warnings. `review.tables(...)` returns them all, by name.
        """

    @_Command
    def sample(
        corpus: PathName,
        *,
        system: SystemLike | None = None,
        size: int = 1000,
        band: str = "upper",
        min_frequency: int = 3,
        pos: str | Sequence[str] | None = None,
        mapping: PathName | None = None,
        seed: int = 0,
        out: PathName | None = None,
        lang: str | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Draw words by frequency band and part of speech.

        corpus: CoNLL-U, plain text or a frequency list.
        system: An analyser that tells the words' parts of speech.
        size: Words to draw for each part of speech. Default: 1000.
        band: upper (from the median up), lower, all, or such as 10-99. Default: upper.
        min_frequency: Drop rarer words first. Default: 3.
        pos: Only this part of speech.
        mapping: A tag mapping, such as maxif.
        seed: The seed of everything random. Default: 0.
        out: Write the words here, one a line.
        lang: The language, such as ta or Tamil.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: bands, words. The first is returned as a pandas frame, with the columns pos, types, frequent, median,
        in_band, drawn, warnings. `sample.tables(...)` returns them all, by name.
        """

    @_Command
    def silver(
        *systems: SystemLike | Sequence[SystemLike],
        k: int | None = None,
        out: PathName | None = None,
        text: PathName | None = None,
        mapping: PathName | None = None,
        level: str | None = None,
        lang: str | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """List the analyses that several systems agree on.

        systems: A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs.
        k: How many systems must agree. Default: all.
        out: Write the gold list here.
        text: Words to analyse. Default: those of the systems' files.
        mapping: A tag mapping, such as maxif.
        level: What is compared: morphemes, lemma-only, lemma-pos, features (the lemma and all its tags), tags, pos,
            compounds or full.
        lang: The language, such as ta or Tamil.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: votes. The first is returned as a pandas frame, with the columns systems, analyses, forms, kept, warnings.
        `silver.tables(...)` returns them all, by name.
        """

    @_Command
    def split(
        gold: PathName | Sequence[PathName],
        *,
        out: PathName,
        test_share: float = 0.5,
        seed: int = 0,
        lang: str | None = None,
        gold_format: str | None = None,
        column: ColumnChoices | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Split gold into train.tsv and test.tsv, with no lemma in both.

        gold: Gold analyses, in any format that met reads: a file, a folder, an archive or a quoted pattern.
        out: The folder to write to.
        test_share: The share of the words to test on. Default: 0.5.
        seed: The seed of everything random. Default: 0.
        lang: The language, such as ta or Tamil.
        gold_format: The gold's format, such as unimorph. Default: detected.
        column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: files. The first is returned as a pandas frame, with the columns file, words, lemmas, warnings.
        `split.tables(...)` returns them all, by name.
        """

    @_Command
    def stats(
        gold: PathName | Sequence[PathName],
        *,
        mapping: PathName | None = None,
        lang: str | None = None,
        gold_format: str | None = None,
        column: ColumnChoices | None = None,
        encoding: Encodings | None = None,
        table: str | None = None,
        columns: str | Sequence[str] | None = None,
        digits: int | None = None,
        sort: str | None = None,
        reverse: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> pd.DataFrame:
        """Count a list's forms and analyses, and weigh its parts of speech.

        gold: Gold analyses, in any format that met reads: a file, a folder, an archive or a quoted pattern.
        mapping: A tag mapping, such as maxif.
        lang: The language, such as ta or Tamil.
        gold_format: The gold's format, such as unimorph. Default: detected.
        column: Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.
        encoding: The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.
        table: Give only this table.
        columns: The columns to give, in order, by their keys or headings; or all.
        digits: The decimals of a score in print; a percentage has two fewer. Default: 4.
        sort: Order the rows by this column, best first.
        reverse: Turn the order of the rows round.
        caption: The table's title, as plain text.
        label: The table's label in LaTeX, such as tab:scores.

        Tables: summary, ambiguity, pos. The first is returned as a pandas frame, with the columns forms, analyses,
        analyses_per_form, lemmas, non_words, undecided, warnings. `stats.tables(...)` returns them all, by name.
        """

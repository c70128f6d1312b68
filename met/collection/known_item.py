"""A known-item collection from a stream of texts. A topic is a title or a text's first words, and seeks that text."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO
from urllib.parse import quote as percent_encoded

import polars as pl
from xxhash import xxh3_64_intdigest

from met._util.output import OutputFolder
from met.diagnostics import collecting, diagnose, pass_on
from met.errors import MetError, examples, quote
from met.io.texts.text import Text, Wanted
from met.text import WORD, clean, tokenise

FILE_NAMES = {"docs": "corpus.jsonl", "topics": "topics.tsv", "qrels": "qrels.txt", "stopwords": "stopwords.txt"}
FIRST_WORDS = 5
_FEWEST_WORDS = 20  # a shorter text gives no first words, since too little would be left to find
_FEW_TEXTS = 10
_BATCH_CHARACTERS = 1 << 22
_SCHEMA = pl.Schema({"docno": pl.String(), "titles": pl.List(pl.String), "text": pl.String()})
_TITLE, _TEXT = pl.col("title"), pl.col("text")
_GAP = rf"(?:[^{WORD.removesuffix('+')}]*)"  # what stands between words

type Reader = Callable[[Wanted], Iterable[Text]]


@dataclass(frozen=True)
class Recipe:
    topics_from: str | None  # None takes titles, or first words if there are none
    most_topics: int
    most_documents: int | None
    seed: int
    language: str | None
    is_verbatim: bool = False  # no word of the texts is changed, and only equal titles are one topic

    def lot(self, name: str) -> int:
        """A sample holds the lowest lots, so it does not depend on the order of the source."""
        return xxh3_64_intdigest(name.encode(errors="replace"), self.seed)


def write_known_items(read: Reader, recipe: Recipe, source: object, folder: OutputFolder) -> dict[str, Any]:
    """Write the documents, topics and judgments, and return their sizes. Only ids and topics stay in memory."""
    wanted = _sample(read, recipe)
    for topics_from in [recipe.topics_from] if recipe.topics_from else ["titles", "first-words"]:
        with folder.open(FILE_NAMES["docs"]) as corpus, collecting() as notes:
            made = _Made(recipe, topics_from, corpus)
            for texts in _batches(read(wanted)):
                made.add(texts)
        if made.has_titles:
            break
    pass_on(notes)
    titles = made.finish(source)
    topics = titles.unique("key", keep="first", maintain_order=True).with_row_index("qid", offset=1)
    judged = titles.join(topics, on="key", maintain_order="left").sort("qid", maintain_order=True)
    judgments = judged.select("qid", iteration=0, docno="docno", grade=1)
    # The judgments come last, so a killed run cannot be scored.
    for part, rows, separator in (("topics", topics["qid", "title"], "\t"), ("qrels", judgments, " ")):
        folder.write(FILE_NAMES[part], rows.write_csv(separator=separator, include_header=False, quote_style="never"))
    sizes = {"documents": made.counts["documents"], "topics": topics.height, "judgments": judgments.height}
    return {**sizes, "topics_from": topics_from}


def _sample(read: Reader, recipe: Recipe) -> Wanted:
    """The texts are read once for their ids, which spares the parsing of those that are not drawn."""
    if not (size := recipe.most_documents):
        return lambda _docno: True
    negated: list[int] = []  # a heap of the lowest lots

    def draw(docno: str) -> bool:
        (heapq.heappush if len(negated) < size else heapq.heappushpop)(negated, -recipe.lot(docno))
        return False

    list(read(draw))
    return lambda docno: recipe.lot(docno) <= -negated[0]


def _batches(texts: Iterable[Text]) -> Iterator[pl.DataFrame]:
    def frame() -> pl.DataFrame:
        return pl.DataFrame(dict(zip(_SCHEMA, zip(*batch, strict=True), strict=True)), _SCHEMA)

    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text.text) + 100
        if size > _BATCH_CHARACTERS:
            yield frame()
            batch, size = [], 0
    if batch:
        yield frame()


class _Made:
    """The collection so far. Its documents go straight to the file."""

    def __init__(self, recipe: Recipe, topics_from: str, corpus: BinaryIO) -> None:
        self._recipe, self._topics_from, self._corpus = recipe, topics_from, corpus
        self._seen = pl.DataFrame(schema={"docno": pl.String, "hash": pl.UInt64})
        self._bodiless = pl.Series(dtype=pl.String)
        self._titles = pl.DataFrame(schema={"docno": pl.String, "title": pl.String, "key": pl.String, "lot": pl.UInt64})
        self._drawn = 0  # the rows that the last draw left
        self._is_sample = self.has_titles = False
        self.counts = Counter[str]()

    def add(self, texts: pl.DataFrame) -> None:
        texts = texts.with_columns(docno=_without_spaces(texts["docno"]))
        self._seen.vstack(texts.select("docno", hash=_TEXT.hash()), in_place=True)
        self.has_titles |= texts["titles"].list.join("").str.contains(WORD).any()
        if not self._recipe.is_verbatim:
            texts = self._prepared(texts)
        if self._topics_from == "first-words":
            texts = _with_first_words(texts)
        titles = texts.select("docno", title="titles").explode("title", empty_as_null=False)
        titles = titles.filter(_TITLE.str.contains(WORD))
        self.counts.update(documents=texts.height, sought=int(texts["docno"].is_in(titles["docno"].implode()).sum()))
        self._corpus.write(texts["docno", "text"].write_ndjson().encode())
        self._hold(titles)

    def _prepared(self, texts: pl.DataFrame) -> pl.DataFrame:
        texts = texts.with_columns(text=clean(texts["text"]).str.strip_chars())
        if self._topics_from != "keywords":
            titles = texts["titles"].list.first().fill_null("")
            repeated = _opening_titles(texts["text"], titles, self._recipe.language)
            self.counts["repeated"] += int((repeated != "").sum())
            texts = texts.with_columns(_TEXT.str.strip_prefix(repeated))
        self._bodiless.append(texts.filter(~_TEXT.str.contains(WORD))["docno"])
        return texts.filter(_TEXT.str.contains(WORD))

    def _hold(self, titles: pl.DataFrame) -> None:
        """Titles with the same words have one key and one lot, so a topic keeps all its relevant documents."""
        shown = keys = titles["title"]
        if not self._recipe.is_verbatim:
            shown = clean(shown).str.replace_all(r"[\s\x00-\x1f]+", " ").str.strip_chars()
            keys = tokenise(shown, self._recipe.language).list.join(" ")
        titles = titles.with_columns(title=shown, key=keys, lot=pl.Series(map(self._recipe.lot, keys), dtype=pl.UInt64))
        self._titles.vstack(titles.unique(["docno", "key"], keep="first", maintain_order=True), in_place=True)
        if self._titles.height > 2 * self._drawn:
            self._draw()

    def _draw(self) -> None:
        drawn = self._titles.filter(pl.col("lot").rank("dense") <= self._recipe.most_topics)
        self._is_sample |= drawn.height < self._titles.height
        self._titles, self._drawn = drawn, drawn.height

    def finish(self, source: object) -> pl.DataFrame:
        """The `docno`, `title` and `key` of each judgment, unless the collection is of no use."""
        self._draw()
        docnos = self._seen.unique()["docno"]  # an identical repeat counts once, as it does in scoring
        if len(repeated := docnos.filter(docnos.is_duplicated())):
            raise MetError(f"{source} uses an id for more than one text: {examples(repeated.unique().sort())}")
        if self._titles.is_empty():
            raise MetError(f"{source} holds no {self._lacking}")
        if self._topics_from == "first-words":
            count, opening = self._titles.group_by("key").agg(pl.len(), _TITLE.first()).sort("len").row(-1)[1:]
            if count > max(_FEW_TEXTS, self.counts["sought"] / 2):
                raise MetError(
                    f"{count:,} texts of {source} begin with {quote(opening)}, so first words cannot tell them apart. "
                    "If they are web pages, name their content with --selector"
                )
        if self.counts["repeated"]:
            diagnose("repeated-titles", count=self.counts["repeated"])
        if len(self._bodiless):
            diagnose("texts-without-body", count=len(self._bodiless), examples=self._bodiless)
        if (unsought := self.counts["documents"] - self.counts["sought"]) and not self._recipe.is_verbatim:
            diagnose(_UNSOUGHT[self._topics_from], count=unsought)
        if self._is_sample:
            diagnose("sampled-topics", count=self._recipe.most_topics)
        self.counts["documents"] = len(docnos) - self._bodiless.n_unique()
        return self._titles.unique(["docno", "key"], keep="first", maintain_order=True)

    @property
    def _lacking(self) -> str:
        if self._topics_from == "keywords":
            return "web page with keywords of its own"
        if self._topics_from == "titles":
            return "text with both a title and a body. Without titles, use --topics-from first-words"
        long_enough = f"{_FEWEST_WORDS} words or more, whose first words could be a topic"
        return f"text {'of' if self._recipe.topics_from else 'with both a title and a body, nor one of'} {long_enough}"


_UNSOUGHT = {"titles": "untitled-texts", "keywords": "pages-without-keywords", "first-words": "short-texts"}


def _without_spaces(docnos: pl.Series) -> pl.Series:
    """Qrels and runs part their fields with white space, so ids cannot hold any."""
    spaces = docnos.str.extract_all(r"\s").explode().drop_nulls().unique().to_list()
    return docnos.str.replace_many({space: percent_encoded(space) for space in spaces}) if spaces else docnos


def _opening_titles(texts: pl.Series, titles: pl.Series, language: str | None) -> pl.Series:
    """Each text's beginning if it repeats the title, as exports often do. There it would give the answer away."""
    title_words = tokenise(titles, language)
    opening = texts.str.head(pl.lit(2 * titles.str.len_chars() + 20))
    repeats = tokenise(opening, language).list.head(pl.lit(title_words.list.len())) == title_words
    return opening.str.extract_all(_GAP + WORD + _GAP).list.head(pl.lit(title_words.list.len() * repeats)).list.join("")


def _with_first_words(texts: pl.DataFrame) -> pl.DataFrame:
    """They take the place of any titles, and leave the text."""
    gap = _GAP.replace("]*", "]+")
    is_long = _TEXT.str.count_matches(WORD) >= _FEWEST_WORDS
    opening = _TEXT.str.extract(f"^{_GAP}(?:{WORD}{gap}){{{FIRST_WORDS}}}", 0)
    texts = texts.with_columns(opening=pl.when(is_long).then(opening).otherwise(pl.lit("")))
    words = pl.col("opening").str.replace_all(f"^{_GAP}|{_GAP}$", "").str.replace_all(r"\s+", " ")
    return texts.select("docno", _TEXT.str.strip_prefix(pl.col("opening")), titles=pl.concat_list(words))

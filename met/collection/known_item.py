"""A known-item collection from titled texts: each title is a topic, and the texts that bear it are relevant."""

from dataclasses import dataclass
from urllib.parse import quote as percent_encoded

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, examples
from met.text import WORD, clean, tokenise

FILE_NAMES = {"docs": "corpus.jsonl", "topics": "topics.tsv", "qrels": "qrels.txt", "stopwords": "stopwords.txt"}
_TITLE, _TEXT = pl.col("title"), pl.col("text")
_GAP = rf"(?:[^{WORD.removesuffix('+')}]*)"  # what stands between words


@dataclass(frozen=True)
class KnownItems:
    documents: pl.DataFrame  # docno, text
    titles: pl.DataFrame  # docno, title; a document has none, one or several

    @property
    def topics(self) -> pl.DataFrame:
        return self.titles.select(_TITLE.unique(maintain_order=True)).with_row_index("qid", offset=1)

    @property
    def judgments(self) -> pl.DataFrame:
        judged = self.titles.unique(maintain_order=True).join(self.topics, on="title", maintain_order="left")
        return judged.sort("qid", maintain_order=True).select("qid", iteration=0, docno="docno", grade=1)

    def files(self) -> dict[str, str]:
        """The content of each file of the collection's folder."""
        return {
            FILE_NAMES["topics"]: self.topics.write_csv(separator="\t", include_header=False, quote_style="never"),
            FILE_NAMES["qrels"]: self.judgments.write_csv(separator=" ", include_header=False, quote_style="never"),
            FILE_NAMES["docs"]: self.documents.write_ndjson(),
        }


def known_items(texts: pl.DataFrame, source: object, language: str | None = None) -> KnownItems:
    """`texts` has `docno`, `title` and `text`. A text without a title is a document that no topic seeks."""
    texts = texts.with_columns(
        docno=_without_spaces(texts["docno"]),
        title=clean(texts["title"]).str.replace_all(r"[\s\x00-\x1f]+", " ").str.strip_chars(),
        text=clean(texts["text"]).str.strip_chars(),
    )
    if (repeated := texts.filter(pl.col("docno").is_duplicated())).height:
        raise MetError(f"{source} uses an id for more than one text: {examples(repeated['docno'].unique().sort())}")
    texts = _without_opening_title(texts, language)
    if (empty := texts.filter(~_TEXT.str.contains(WORD))).height:
        diagnose("texts-without-body", count=empty.height, examples=empty["docno"])
    texts = texts.filter(_TEXT.str.contains(WORD))
    titled = texts.filter(_TITLE.str.contains(WORD))
    if titled.is_empty():
        raise MetError(f"{source} holds no text with both a title and a body")
    if untitled := texts.height - titled.height:
        diagnose("untitled-texts", count=untitled)
    same_title = tokenise(titled["title"], language).list.join(" ")
    return KnownItems(
        texts.select("docno", "text"), titled.with_columns(key=same_title).select("docno", _TITLE.first().over("key"))
    )


def _without_spaces(docnos: pl.Series) -> pl.Series:
    """Qrels and runs part their fields with white space, so ids cannot hold any."""
    spaces = docnos.str.extract_all(r"\s").explode().drop_nulls().unique().to_list()
    return docnos.str.replace_many({space: percent_encoded(space) for space in spaces}) if spaces else docnos


def _without_opening_title(texts: pl.DataFrame, language: str | None) -> pl.DataFrame:
    """Exports often repeat the title at the head of the body, where it would give the answer away."""
    title_words = tokenise(texts["title"], language)
    opening = texts.select(_TEXT.str.head(2 * _TITLE.str.len_chars() + 20)).to_series()
    opening_words = tokenise(opening, language).list.head(pl.lit(title_words.list.len()))
    repeats = (opening_words == title_words) & (title_words.list.len() > 0)
    if not repeats.any():
        return texts
    diagnose("repeated-titles", count=repeats.sum())
    copy = opening.str.extract_all(_GAP + WORD + _GAP).list.head(pl.lit(title_words.list.len() * repeats)).list.join("")
    return texts.with_columns(_TEXT.str.strip_prefix(copy))

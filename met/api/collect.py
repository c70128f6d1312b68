"""`met collect`: a known-item collection from titled texts, or a ready one."""

import json
import shlex

from met._util.output import OutputFolder
from met._util.progress import note
from met.api.command import Command
from met.collection.bible import bible_items, find_bible
from met.collection.known_item import FILE_NAMES, known_items
from met.collection.load import load_stop_words
from met.collection.parts import DESCRIPTION
from met.errors import MetError
from met.io.ir.titled_texts import read_titled_texts
from met.io.source import ColumnChoices, Encodings, PathName, Source
from met.languages import language_code
from met.report.tables import Column, Result, Table

_BIBLE = "bible:"
_ATTRIBUTION = "ATTRIBUTION.md"
_STOP_WORDS, _JUDGMENTS = FILE_NAMES["stopwords"], FILE_NAMES["qrels"]
_COLUMNS = [Column("out", "Folder")] + [
    Column(key, key.replace("_", " ").capitalize(), "count")
    for key in ("documents", "topics", "judgments", "stop_words")
]


@Command
def collect(
    source: PathName,
    out: PathName,
    *,
    lang: str | None = None,
    stopwords: PathName | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    mirror: str | None = None,
    table: str | None = None,
) -> Result:
    """Write a collection to the folder `out`, and return its sizes.

    `source` is JSON Lines, TSV, CSV or a folder of Markdown; or "bible:" and one of bn, gu, hi, mr, or and ta, which is
    downloaded from GitHub or from `mirror`.
    """
    language, bible = lang and language_code(lang), None
    if isinstance(source, str) and source.lower().startswith(_BIBLE):
        language, bible = find_bible(source[len(_BIBLE) :])
        if lang and language_code(lang) != language:
            raise MetError(f"{source} is not in the language that --lang gives, {lang}")
    stop_words = load_stop_words(stopwords, language, encoding)
    folder = OutputFolder(out)
    folder.claim(FILE_NAMES["docs"], FILE_NAMES["topics"], _JUDGMENTS, DESCRIPTION)
    for name, is_written in {_STOP_WORDS: len(stop_words), _ATTRIBUTION: bible}.items():
        if is_written:
            folder.claim(name)
        else:  # the parts of two collections must never mix, since they would still give a score
            folder.discard(name)

    if bible:
        items = bible_items(bible, mirror)
    else:
        items = known_items(read_titled_texts(Source.of(source, "docs", encoding, column)), source, language)
    files = items.files()
    if len(stop_words):
        files[_STOP_WORDS] = "".join(f"{word}\n" for word in stop_words)
    if bible:
        files[_ATTRIBUTION] = bible.attribution
    files[DESCRIPTION] = f"lang = {json.dumps(language, ensure_ascii=False)}\n" if language else ""
    for name in sorted(files, key=_JUDGMENTS.__eq__):  # the judgments come last, so a killed run cannot be scored
        folder.write(name, files[name])
    if _STOP_WORDS not in files and (folder.path / _STOP_WORDS).exists() and not folder.own([_STOP_WORDS]):
        note(f"{folder.path / _STOP_WORDS} is kept, and will be this collection's stop list")

    row = {
        "out": str(out),
        "language": language,
        "documents": items.documents.height,
        "topics": items.topics.height,
        "judgments": items.judgments.height,
        "stop_words": len(stop_words),
    }
    next_step = shlex.join(["met", "score", str(out), "baselines"])
    notes = ["Nobody judged relevance: a text counts as relevant to its own title only.", f"Next: {next_step}"]
    return Result([Table("collection", f"A known-item collection from {source}", _COLUMNS, [row], notes)], table)

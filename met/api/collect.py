"""`met collect`: a known-item collection from titled texts, or a ready one."""

import shlex
from pathlib import Path

from met.api.command import Command
from met.collection.bible import bible_items, find_bible
from met.collection.known_item import known_items
from met.collection.parts import is_named_stop_list
from met.collection.stop_list import load_stop_list
from met.errors import MetError
from met.formats.source import Encodings, PathName, Source
from met.formats.titled_texts import read_titled_texts
from met.languages import language_code
from met.notes import note
from met.output import ForeignFile, OutputFolder
from met.tables import Column, Result, Table

_BIBLE = "bible:"
_STOP_WORDS, _ATTRIBUTION = "stopwords.txt", "ATTRIBUTION.md"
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
    named = stopwords is None or is_named_stop_list(stopwords)
    given = str(stopwords).lower() if named else Source.of(str(stopwords), "stopwords", encoding)
    stop_words = load_stop_list(given, language, language).words

    if bible:
        items = bible_items(bible, mirror)
    else:
        if Path(out).resolve().is_relative_to(Path(source).resolve()):
            raise MetError(f"--out must lie outside {source}, or the collection would be taken for more texts")
        items = known_items(read_titled_texts(Source.of(source, "docs", encoding)), source, language)
    files = items.files()
    if len(stop_words):
        files[_STOP_WORDS] = "".join(f"{word}\n" for word in stop_words)
    if bible:
        files[_ATTRIBUTION] = bible.attribution
    _write(OutputFolder(out), files)

    row = {
        "out": str(out),
        "language": language,
        "documents": items.documents.height,
        "topics": items.topics.height,
        "judgments": items.judgments.height,
        "stop_words": len(stop_words),
    }
    next_step = shlex.join(["met", "score", str(out), "trunc:4", *(["--lang", language] if language else [])])
    notes = ["Nobody judged relevance: a text counts as relevant to its own title only.", f"Next: {next_step}"]
    return Result([Table("collection", f"A known-item collection from {source}", _COLUMNS, [row], notes)], table)


def _write(folder: OutputFolder, files: dict[str, str]) -> None:
    """The parts of two collections must never mix, since they would still give a score."""
    with folder.reserved():
        ledger = folder._ledger()
        for name, found in folder.digests(files).items():
            if found and found not in ledger.get(name, []):
                path = folder.path / name
                raise ForeignFile(f"{path} exists and is not as met wrote it, so nothing is written. Move it first")
        for name, found in folder.digests({_ATTRIBUTION, _STOP_WORDS} - set(files)).items():
            if found in ledger.get(name, []):
                (folder.path / name).unlink()
            elif found and name == _STOP_WORDS:
                note(f"{folder.path / name} is kept, and will be this collection's stop list")
        judgments = files.pop("qrels.txt")
        (folder.path / "qrels.txt").unlink(missing_ok=True)  # last to return, so a broken run cannot be scored
        for name, content in (*files.items(), ("qrels.txt", judgments)):
            folder.write(name, content)

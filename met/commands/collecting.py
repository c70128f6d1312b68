"""The command that makes a known-item collection."""

import json
import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from met.commands.command import command
from met.errors import MetError, one_of
from met.options import Argument, Columns, Encoding, Exclude, Lang, Option, PathName, Seed, Selector, StopWords

if TYPE_CHECKING:
    from met.report.tables import Output

_BIBLE, _ATTRIBUTION = "bible:", "ATTRIBUTION.md"
_SOUGHT_BY = {"titles": "title", "keywords": "keywords", "first-words": "first words"}


@command(
    tables="collection",
    columns="out language documents topics judgments topics_from stop_words",
    examples=[
        "met collect bible:mr --out collections/mr --stopwords iso",
        "met collect articles.jsonl --out collections/news --lang gu",
        "met collect swwiki-latest-pages-articles.xml.bz2 --out collections/sw --lang sw",
        "met collect site --selector main --topics-from keywords --out collections/site",
    ],
)
def collect(
    source: Annotated[
        PathName,
        Argument(
            "Texts: JSON Lines, a table, web pages, Markdown or text files, a Wikipedia dump, a USFM Bible or a "
            "collection. Or bible:LANG for bn, gu, hi, mr, or and ta.",
            "SOURCE",
        ),
    ],
    out: Annotated[PathName, Option("The collection's folder.", "DIR")],
    *,
    topics_from: Annotated[
        str | None,
        Option("What the topics are. Default: titles, or first words if there are none.", "|".join(_SOUGHT_BY)),
        AfterValidator(lambda given: given and one_of("source of topics", given, _SOUGHT_BY)),
    ] = None,
    max_topics: Annotated[int, Option("Keep a random sample of at most so many topics.", "N"), Field(ge=1)] = 10_000,
    max_documents: Annotated[
        int | None, Option("Keep a random sample of at most so many documents. Default: all.", "N"), Field(ge=1)
    ] = None,
    seed: Seed = 0,
    lang: Lang = None,
    stopwords: StopWords = None,
    column: Columns = None,
    selector: Selector = None,
    exclude: Exclude = (),
    encoding: Encoding = None,
    mirror: Annotated[
        str | None, Option("Download from here, not https://github.com.", "URL", envvar="MET_MIRROR")
    ] = None,
) -> Output:
    """Make a known-item collection: titles, keywords or first words are the topics."""
    from met._util.output import OutputFolder
    from met.collection.bible import find_bible, ready_sections
    from met.collection.folders import documents_in
    from met.collection.known_item import FILE_NAMES, Reader, Recipe, write_known_items
    from met.collection.load import load_stop_words
    from met.collection.parts import DESCRIPTION
    from met.diagnostics import diagnose
    from met.io.source import Source
    from met.io.texts.sources import Texts
    from met.report.tables import Output, plain_table

    language, bible = find_bible(source[len(_BIBLE) :]) if source.lower().startswith(_BIBLE) else (lang, None)
    if lang and lang != language:
        raise MetError(f"{source} is not in the language that --lang gives, {lang}")
    if bible and (selector or topics_from == "keywords"):
        raise MetError(f"{source} holds no web page, so --selector and --topics-from keywords do not apply")
    stop_words, stop_list = load_stop_words(stopwords, language, encoding), FILE_NAMES["stopwords"]
    optional = {
        stop_list: "".join(f"{word}\n" for word in stop_words),
        _ATTRIBUTION: bible.attribution if bible else "",
    }
    files = {name: text for name, text in optional.items() if text}
    files[DESCRIPTION] = f"lang = {json.dumps(language, ensure_ascii=False)}\n" if language else ""
    folder = OutputFolder(out)
    folder.claim(FILE_NAMES["docs"], FILE_NAMES["topics"], FILE_NAMES["qrels"], *files)
    # The parts of two collections must never mix, since they would still give a score.
    folder.discard(*(name for name in optional if name not in files))
    if bible:
        read: Reader = ready_sections(bible, mirror)
    else:
        texts = Source.of(source, "docs", encoding, column)
        read = Texts(
            replace(texts, path=documents_in(texts.path, language), selector=selector, exclude=exclude), topics_from
        )
    for name, text in files.items():
        folder.write(name, text)
    recipe = Recipe(topics_from, max_topics, max_documents, seed, language, is_verbatim=bool(bible))
    made = write_known_items(read, recipe, source, folder)
    if stop_list not in files and (folder.path / stop_list).exists() and not folder.own([stop_list]):
        diagnose("stop-list-kept", file=folder.path / stop_list)
    row = {"out": out, "language": language, **made, "stop_words": len(stop_words)}
    notes = [
        f"Nobody judged relevance: a text counts as relevant to its own {_SOUGHT_BY[made['topics_from']]} only.",
        f"Next: {shlex.join(['met', 'score', out, 'baselines'])}",
    ]
    return Output([plain_table("collection", f"A known-item collection from {source}", [row], notes)])

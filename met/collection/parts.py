"""Finding a collection's parts: in a folder, in a TOML file, or where the options say."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from met._util.output import reads
from met.collection.folders import (
    NAMES,
    could_be_a_part,
    could_be_judgments,
    files_of,
    other_splits,
    parts_in,
    split_of,
)
from met.errors import MetError, printable
from met.io.ir.grades import Grading
from met.io.source import PathName, Source, user_path
from met.io.toml_file import read_toml
from met.options import Options, Parts

DESCRIPTION = "collection.toml"  # in a folder, it adds to what the file names say
IRDS = "irds:"
_PARTS = (*NAMES, "weights")
_PATH_KEYS = ("collection", *_PARTS, "gold_test", "gold_train", "words", "handout")
_NAMED_STOP_LISTS = ("iso", "none")
UNREAD = Path(os.devnull)  # in place of qrels: they are not wanted, except for any topics that only they give


class Description(Parts):
    """The TOML file that names a collection's parts."""

    name: str | None = None


@dataclass(frozen=True)
class Sources:
    name: str
    docs: Source | None  # runs can be scored without
    topics: tuple[Source, ...]  # a file, or its shards
    qrels: tuple[Source, ...]
    weights: Source | None
    grading: Grading
    is_judged: bool  # if not, the qrels serve only to give the topics
    stopwords: Source | str | None  # a string is iso or none
    language: str | None
    scripts: tuple[str, ...]
    split: str | None


def named_paths(options: Options) -> dict[str, Path]:
    """By key, the options that name a file or a folder."""
    given = {key: getattr(options, key, None) for key in _PATH_KEYS}
    is_no_path = {
        "stopwords": is_named_stop_list(given["stopwords"]),
        "collection": names_a_provider(given["collection"]),
    }
    return {
        key: user_path(each)
        for key, each in given.items()
        if isinstance(each, str | os.PathLike) and not is_no_path.get(key)
    }


def under[Model: Options](base: Path, options: Model) -> Model:
    """With relative paths starting from `base`."""
    return (
        options
        if base == Path()
        else options.model_copy(update={key: base / each for key, each in named_paths(options).items()})
    )


def find_sources(collection: PathName | None, parts: Parts) -> Sources:
    """The parts are paths here."""
    paths = {part: path for part in _PARTS if (path := getattr(parts, part)) is not None and path is not UNREAD}
    is_judged, grading = parts.qrels is not UNREAD, Grading(parts.clicks, parts.ratings)
    language, scripts, column, encoding = parts.lang, parts.scripts, parts.column or {}, parts.encoding or {}
    selector, exclude = parts.selector, parts.exclude
    split, place = parts.split, None if collection is None else user_path(collection)
    if place is None:
        name = Path(parts.docs or ".").resolve().parent.name
    elif not place.exists():
        raise MetError(f"{place}: no such collection. Give a folder, a TOML file or irds:NAME")
    elif place.is_file() and parts.qrels is None and could_be_judgments(place.name):
        name, paths["qrels"] = place.resolve().parent.name, place
    elif not place.is_dir() and place.suffix.lower() != ".toml":
        raise MetError(f"{place} is a file, but a collection is a folder, a TOML file or irds:NAME. It comes first")
    else:
        description = place / DESCRIPTION if place.is_dir() else place
        folder = description.parent
        name = folder.absolute().name if folder.name not in ("", "..") else folder.resolve().name
        if description.name == DESCRIPTION:  # no output may become a part
            reads(folder, lambda name: name.lower() == DESCRIPTION or could_be_a_part(name))
        if description.exists():
            described = under(folder, read_toml(Source(description), Description))
            name = described.name or (name if description.name == DESCRIPTION else description.stem)
            language, scripts, split = (
                language or described.lang,
                scripts or described.scripts,
                split or described.split,
            )
            encoding = encoding if "" in encoding else (described.encoding or {}) | encoding
            selector, exclude = selector or described.selector, exclude or described.exclude
            column = (described.column or {}) | column
            grading = grading if grading != Grading() else Grading(described.clicks, described.ratings)
            paths = {part: path for part in _PARTS if (path := getattr(described, part)) is not None} | paths
        if description.name == DESCRIPTION:
            paths = _with_found(folder, paths, language, is_judged)
    if not is_judged and "topics" in paths:
        paths.pop("qrels", None)
    if "docs" not in paths and not (is_judged and "qrels" in paths):
        raise no_documents(place)
    sources = {part: Source.of(path, part, encoding, column) for part, path in paths.items()}
    qrels = _shards(sources.get("qrels"), "test")
    hub_split = split_of(qrels[0].path) if qrels else "test"
    if docs := sources.get("docs"):
        docs = replace(docs, selector=selector, exclude=(*exclude, *other_splits(docs.path, hub_split)))
    stop_list: Source | str | None = sources.get("stopwords")
    if is_named_stop_list(paths.get("stopwords")):
        stop_list = str(paths["stopwords"]).lower()
    return Sources(
        printable(name),
        docs,
        _shards(sources.get("topics"), hub_split),
        qrels,
        sources.get("weights") if is_judged else None,
        grading,
        is_judged,
        stop_list,
        language or None,
        scripts,
        (is_judged and split) or None,
    )


def _with_found(folder: Path, paths: dict[str, Any], language: str | None, is_judged: bool) -> dict[str, Any]:
    given = [user_path(path) for path in paths.values()]
    paths = paths | parts_in(folder, [part for part in NAMES if part not in (*paths, "qrels")], given, language)
    if "qrels" not in paths and (is_judged or "topics" not in paths):
        paths |= parts_in(folder, ["qrels"], given, language)
    return paths


def _shards(source: Source | None, split: str) -> tuple[Source, ...]:
    return tuple(replace(source, path=file) for file in files_of(source.path, source.part, split)) if source else ()


def no_documents(collection: object) -> MetError:
    return MetError(f"{collection or 'the collection'} has no documents: name them docs* or corpus*, or give --docs")


def names_a_provider(given: object) -> bool:
    return isinstance(given, str) and given.lower().startswith(IRDS)


def is_named_stop_list(given: object) -> bool:
    return isinstance(given, str) and given.lower() in _NAMED_STOP_LISTS

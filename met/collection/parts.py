"""Finding a collection's parts: in a folder, in a TOML file, or where the options say."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from met._util.output import reads
from met.diagnostics import diagnose
from met.errors import MetError, printable
from met.io.source import PathName, Source, user_path
from met.io.toml_file import read_toml
from met.options import Options, Parts

_NAMES = {
    "docs": r"docs.*|corpus.*|documents.*|doc-text.*|collection\.(tsv|jsonl).*|.*\.all(\..*)?",
    "topics": r"topics.*|queries.*|query[.-].*|.*\.qry(\.gz)?",
    "qrels": r"qrels.*|.*qrel(\.gz)?|.*\.rel(\.gz)?",
    "stopwords": r"stop[-_]?(words|list).*",
}
_NEVER_A_PART = r"\..*|.*\.(readme|bak|orig)|.*~"
DESCRIPTION = "collection.toml"  # in a folder, it adds to what the file names say
IRDS = "irds:"
_PATH_KEYS = ("collection", *_NAMES, "gold_test", "gold_train", "words", "handout")
_NAMED_STOP_LISTS = ("iso", "none")
UNREAD = Path(os.devnull)  # in place of topics or qrels: neither look for them nor read them


class Description(Parts):
    """The TOML file that names a collection's parts."""

    name: str | None = None


@dataclass(frozen=True)
class Sources:
    name: str
    docs: Source | None  # runs can be scored without
    topics: Source | None
    qrels: Source | None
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
    paths = {part: path for part in _NAMES if (path := getattr(parts, part)) is not None}
    language, scripts, column, encoding = parts.lang, parts.scripts, parts.column or {}, parts.encoding or {}
    selector, exclude = parts.selector, parts.exclude
    split, place = parts.split, None if collection is None else user_path(collection)
    if place is None:
        name = Path(parts.docs or ".").resolve().parent.name
    elif not place.exists():
        raise MetError(f"{place}: no such collection. Give a folder, a TOML file or irds:NAME")
    elif place.is_file() and "qrels" not in paths and re.fullmatch(f"{_NAMES['qrels']}|.*qrels.*", place.name.lower()):
        name, paths["qrels"] = place.resolve().parent.name, place
    elif not place.is_dir() and place.suffix.lower() != ".toml":
        raise MetError(f"{place} is a file, but a collection is a folder, a TOML file or irds:NAME. It comes first")
    else:
        description = place / DESCRIPTION if place.is_dir() else place
        folder = description.parent
        name = folder.absolute().name if folder.name not in ("", "..") else folder.resolve().name
        if description.name == DESCRIPTION:  # no output may become a part
            reads(folder, _could_be_a_part)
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
            paths = {part: path for part in _NAMES if (path := getattr(described, part)) is not None} | paths
        if description.name == DESCRIPTION:
            paths |= {part: found for part in _NAMES if part not in paths and (found := _in_folder(folder, part))}
    if "docs" not in paths and paths.get("qrels", UNREAD) is UNREAD:
        raise no_documents(place)
    sources = {part: Source.of(path, part, encoding, column) for part, path in paths.items() if path is not UNREAD}
    if "docs" in sources:
        sources["docs"] = replace(sources["docs"], selector=selector, exclude=exclude)
    if "qrels" in sources and sources["qrels"].path.is_dir():
        sources["qrels"] = Source.of(_judgments_in(sources["qrels"].path), "qrels", encoding, column)
    stop_list: Source | str | None = sources.get("stopwords")
    if is_named_stop_list(paths.get("stopwords")):
        stop_list = str(paths["stopwords"]).lower()
    files = sources.get("docs"), sources.get("topics"), sources.get("qrels")
    split = None if paths.get("qrels") is UNREAD else split
    return Sources(printable(name), *files, stop_list, language or None, scripts, split or None)


def no_documents(collection: object) -> MetError:
    return MetError(f"{collection or 'the collection'} has no documents: name them docs* or corpus*, or give --docs")


def names_a_provider(given: object) -> bool:
    return isinstance(given, str) and given.lower().startswith(IRDS)


def is_named_stop_list(given: object) -> bool:
    return isinstance(given, str) and given.lower() in _NAMED_STOP_LISTS


def _could_be_a_part(name: str) -> bool:
    name = name.lower()
    is_candidate = any(re.fullmatch(pattern, name) for pattern in _NAMES.values())
    return name == DESCRIPTION or (is_candidate and not re.fullmatch(_NEVER_A_PART, name))


def _in_folder(folder: Path, part: str) -> Path | None:
    found = [path for path in _entries(folder) if re.fullmatch(_NAMES[part], path.name.lower())]
    return _only(found, folder, part) if found else None


def _judgments_in(folder: Path) -> Path:
    """BEIR keeps a file per split, and its published figures are those of the test split."""
    found = _entries(folder)
    if len(found) > 1 and (folder / "test.tsv") in found:
        diagnose("test-split", file=folder / "test.tsv")
        return folder / "test.tsv"
    return _only(found, folder, "qrels") if found else folder


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not re.fullmatch(_NEVER_A_PART, path.name.lower())]


def _only(found: list[Path], folder: Path, part: str) -> Path:
    if len(found) > 1:
        names = ", ".join(path.name for path in found[:8]) + (", …" if len(found) > 8 else "")
        raise MetError(f"{folder} has several candidates for the {part}: {names}. Say which with --{part}")
    return found[0]

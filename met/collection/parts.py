"""Finding a collection's parts: in a folder, in a TOML file, or where the options say."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from met._util.output import reads
from met._util.progress import note
from met.errors import MetError, printable
from met.io.source import ColumnChoices, Encodings, PathName, Source, columns_by_role, encodings_by_part, user_path
from met.languages import language_code, script_names

_NAMES = {
    "docs": r"docs.*|corpus.*|documents.*|doc-text.*|collection\.(tsv|jsonl).*|.*\.all(\..*)?",
    "topics": r"topics.*|queries.*|query[.-].*|.*\.qry(\.gz)?",
    "qrels": r"qrels.*|.*qrel(\.gz)?|.*\.rel(\.gz)?",
    "stopwords": r"stop[-_]?(words|list).*",
}
_NEVER_A_PART = r"\..*|.*\.(readme|bak|orig)|.*~"
DESCRIPTION = "collection.toml"  # in a folder, it adds to what the file names say
_NAMED_STOP_LISTS = ("iso", "none")
UNREAD = Path(os.devnull)  # in place of topics or qrels: neither look for them nor read them


@dataclass(frozen=True)
class Parts:
    name: str
    docs: Source
    topics: Source | None
    qrels: Source | None
    stopwords: Source | str | None  # a string is iso or none
    language: str | None
    scripts: tuple[str, ...]


def find_parts(
    collection: PathName | None,
    *,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
) -> Parts:
    options = {"docs": docs, "topics": topics, "qrels": qrels, "stopwords": stopwords}
    paths = {part: path for part, path in options.items() if path is not None}
    place = None if collection is None else user_path(collection)
    if place is None:
        name = Path(docs or ".").resolve().parent.name
    elif not place.exists():
        raise MetError(f"{place}: no such collection. Give a folder, a TOML file or irds:NAME")
    elif not place.is_dir() and place.suffix.lower() != ".toml":
        raise MetError(f"{place} is a file, but a collection is a folder, a TOML file or irds:NAME. It comes first")
    else:
        description = place / DESCRIPTION if place.is_dir() else place
        folder = description.parent
        name = folder.absolute().name if folder.name not in ("", "..") else folder.resolve().name
        if description.name == DESCRIPTION:  # no output may become a part
            reads(folder, _could_be_a_part)
        if description.exists():
            from met.collection.description import read_description

            described = read_description(description)
            name = described.name or (name if description.name == DESCRIPTION else description.stem)
            lang, asked = lang or described.lang, encodings_by_part(encoding)
            encoding = asked if "" in asked else encodings_by_part(described.encoding) | asked
            scripts, column = scripts or described.scripts, columns_by_role(described.column) | columns_by_role(column)
            paths = described.paths(folder) | paths
        if description.name == DESCRIPTION:
            paths |= {part: found for part in _NAMES if part not in paths and (found := _in_folder(folder, part))}
    if "docs" not in paths:
        raise MetError(f"{place or 'the collection'} has no documents: name them docs* or corpus*, or give --docs")

    sources = {part: Source.of(path, part, encoding, column) for part, path in paths.items() if path is not UNREAD}
    if "qrels" in sources and sources["qrels"].path.is_dir():
        sources["qrels"] = Source.of(_judgments_in(sources["qrels"].path), "qrels", encoding, column)
    stop_list: Source | str | None = sources.get("stopwords")
    if is_named_stop_list(paths.get("stopwords")):
        stop_list = str(paths["stopwords"]).lower()
    language = language_code(lang) if lang else None
    name = printable(name)
    files = sources["docs"], sources.get("topics"), sources.get("qrels")
    return Parts(name, *files, stop_list, language, script_names(scripts))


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
        note(f"using the test split, {folder / 'test.tsv'}; --qrels chooses another")
        return folder / "test.tsv"
    return _only(found, folder, "qrels") if found else folder


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not re.fullmatch(_NEVER_A_PART, path.name.lower())]


def _only(found: list[Path], folder: Path, part: str) -> Path:
    if len(found) > 1:
        names = ", ".join(path.name for path in found[:8]) + (", …" if len(found) > 8 else "")
        raise MetError(f"{folder} has several candidates for the {part}: {names}. Say which with --{part}")
    return found[0]

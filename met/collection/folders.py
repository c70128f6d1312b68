"""Which files of a folder are a collection's parts: by their names, or as MTEB and BEIR lie on Hugging Face.

There a part may be a folder of splits, each in numbered shards, and a prefix names a subset:
`hi-qrels/test-00000-of-00002.parquet`.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from met.diagnostics import diagnose
from met.errors import MetError
from met.languages import language_code

NAMES = {
    "docs": r"docs.*|corpus.*|documents.*|doc-text.*|collection\.(tsv|jsonl).*|.*\.all(\..*)?",
    "topics": r"topics.*|queries.*|query[.-](?!log).*|.*\.qry(\.gz)?",
    "qrels": r"qrels.*|.*qrel(\.gz)?|.*\.rel(\.gz)?",
    "stopwords": r"stop[-_]?(words|list).*",
}
_OTHER_JUDGMENTS = r"(.*[-_])?(judge?ments|ratings|clicks).*\.(csv|tsv|txt|jsonl?|xlsx|parquet)(\.\w+)?"
_ON_THE_HUB = {"docs": "corpus", "topics": "queries", "qrels": "qrels"}
_DEFAULT_FOLDERS = ("data", "default")  # MTEB's judgments are a dataset's default part
_NEVER_A_PART = r"\..*|.*\.(readme|bak|orig)|.*~|readme\.md"
_SHARD = re.compile(r"(?P<split>.+)-(?P<number>\d{5})-of-(?P<total>\d{5})(?:-\w+)?(?P<suffix>\..+)")
_POINTER, _POINTER_BYTES = b"version https://git-lfs", 1024


def could_be_a_part(name: str) -> bool:
    is_candidate = any(re.fullmatch(pattern, name.lower()) for pattern in (*NAMES.values(), _OTHER_JUDGMENTS))
    return is_candidate and not re.fullmatch(_NEVER_A_PART, name.lower())


def could_be_judgments(name: str) -> bool:
    return bool(re.fullmatch(f"{NAMES['qrels']}|.*qrels.*|{_OTHER_JUDGMENTS}", name.lower()))


def parts_in(folder: Path, parts: Sequence[str], given: Iterable[Path], language: str | None) -> dict[str, Path]:
    """Those of these parts that the folder has. `given` are the paths that the user named for other purposes."""
    entries, given = _entries(folder), [path.absolute() for path in given]
    subset = _subset(folder, entries, given, language) if _ON_THE_HUB.keys() & parts else None
    found = {}
    for part in parts:
        own = [path for path in entries if subset and path.name == f"{subset}-{_ON_THE_HUB.get(part)}"]
        own = own or _named(entries, NAMES[part])
        if part == "qrels" and not own:
            own = _named(entries, _OTHER_JUDGMENTS) or _default_folders(entries)
        if own := [path for path in own if path.absolute() not in given] or own:
            found[part] = _only(_declared(folder, own) if len(own) > 1 else own, folder, part)
    return found


def documents_in(place: Path, language: str | None) -> Path:
    """The documents, if the place is a collection's folder, or else the place itself."""
    entries = _entries(place) if place.is_dir() else []
    is_collection = any(could_be_judgments(path.name) for path in entries) or _default_folders(entries)
    return parts_in(place, ["docs"], (), language).get("docs", place) if is_collection else place


def _named(entries: list[Path], pattern: str) -> list[Path]:
    return [path for path in entries if re.fullmatch(pattern, path.name.lower())]


def _default_folders(entries: list[Path]) -> list[Path]:
    if not _named(entries, r"corpus(\..*)?") or not _named(entries, r"queries(\..*)?"):
        return []
    return [path for path in entries if path.name in _DEFAULT_FOLDERS and path.is_dir()]


def _subset(folder: Path, entries: list[Path], given: list[Path], language: str | None) -> str | None:
    """The prefix of `hi-corpus` and its fellows: that of a part that the user named, or of the declared language."""
    subsets = [path.name.removesuffix("-corpus") for path in _named(entries, ".+-corpus") if path.is_dir()]
    if not subsets or _named(entries, NAMES["docs"]):
        return None
    named = {name.rpartition("-")[0] for path in given for name in path.parts[-2:]}
    in_language = [each for each in subsets if set(map(language_code, each.split("-"))) == {language}]  # also hin-hin
    chosen = [each for each in subsets if each in named] or in_language or subsets
    if len(chosen) > 1:
        remedy = f"--qrels {folder / chosen[0]}-qrels" + ("" if language else ", or with --lang")
        raise MetError(f"{folder} has several subsets: {_listed(chosen)}. Say which, as with {remedy}")
    if len(subsets) > 1:
        diagnose("subset", name=chosen[0])
    return chosen[0]


def _declared(folder: Path, candidates: list[Path]) -> list[Path]:
    """A dataset may keep copies in an earlier format. Its card says which files count."""
    card = folder / "README.md"
    text = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else ""
    front = text.partition("\n---")[0] if text.startswith("---") else ""
    names = set(re.findall(r"""(?m)^\s*(?:- )?(?:path|data_files):\s*(?:- )?["']?([^\s"'/]+)""", front))
    return [path for path in candidates if path.name in names] or candidates


def files_of(path: Path, part: str, split: str = "test") -> list[Path]:
    """A file of topics or judgments, or the shards of one split in a folder.

    Published figures are those of the test split. BEIR's own file of it is `test.tsv`.
    """
    if not path.is_dir() or not (entries := _entries(path)):
        return _downloaded([path])
    copies: dict[tuple[str, str], list[Path]] = {}
    for entry in entries:
        shard = _SHARD.fullmatch(entry.name)
        copies.setdefault((split_of(entry), f"shards{shard['suffix']}" if shard else entry.name), []).append(entry)
    own = [files for (name, _), files in copies.items() if name == split] or list(copies.values())
    own = [files for files in own if files[0].name == f"{split}.tsv"] or own
    _only([files[0] for files in own], path, part)
    if len(copies) > 1 and part == "qrels":
        diagnose("test-split", file=own[0][0])
    elif len(copies) > 1:
        diagnose("same-split", part=part, split=split)
    return _downloaded(_whole(own[0]))


def other_splits(path: Path, split: str) -> tuple[str, ...]:
    """Patterns for the shards in a folder of documents that belong to other splits than the judgments do."""
    is_sharded = path.name.endswith("corpus") and any(path.glob("*-?????-of-?????*"))
    if not is_sharded or not all(_SHARD.fullmatch(entry.name) for entry in _entries(path)):
        _downloaded([path])
        return ()
    entries = _entries(path)
    own = [entry for entry in entries if split_of(entry) == split] or entries
    _downloaded(_whole(own))
    if others := sorted(set(map(split_of, entries)) - set(map(split_of, own))):
        diagnose("same-split", part="documents", split=split)
    return tuple(f"{name}-?????-of-*" for name in others)


def split_of(file: Path) -> str:
    shard = _SHARD.fullmatch(file.name)
    return shard["split"] if shard else file.name.partition(".")[0]


def _whole(files: list[Path]) -> list[Path]:
    """A download that broke off would give a score for a part of the data."""
    shards = [shard for file in files if (shard := _SHARD.fullmatch(file.name))]
    for split, total in sorted({(shard["split"], int(shard["total"])) for shard in shards}):
        if (count := len({shard["number"] for shard in shards if shard["split"] == split})) < total:
            raise MetError(
                f"{files[0].parent} has only {count:,} of the {total:,} shards of {split}. Download the rest"
            )
    return files


def _downloaded(files: list[Path]) -> list[Path]:
    for file in files:
        if file.is_file() and file.stat().st_size < _POINTER_BYTES and file.read_bytes().startswith(_POINTER):
            raise MetError(f"{file} only points to the data, which Git LFS has not downloaded. Run: git lfs pull")
    return files


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not re.fullmatch(_NEVER_A_PART, path.name.lower())]


def _only(found: list[Path], folder: Path, part: str) -> Path:
    if len(found) > 1:
        names = _listed([path.name for path in found])
        raise MetError(f"{folder} has several candidates for the {part}: {names}. Say which with --{part}")
    return found[0]


def _listed(names: list[str]) -> str:
    return ", ".join(names[:8]) + (", …" if len(names) > 8 else "")

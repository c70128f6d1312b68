"""Finding submissions by a pattern such as `submissions/{system}/{lang}.tsv`."""

import glob
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from met.errors import MetError, quote
from met.io.archives import DECOMPRESSORS
from met.io.source import user_path
from met.languages import language_name

SYSTEM, LANG = "{system}", "{lang}"
_WILDCARDS = re.compile(r"(\{system\}|\{lang\}|\*)")
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|~\$|(readme[^/]*|thumbs\.db|desktop\.ini)$)", re.IGNORECASE)


@dataclass(frozen=True)
class SubmittedFile:
    system: str
    language: str  # its name in the config
    path: Path


def checked_patterns(patterns: Sequence[str]) -> Sequence[str]:
    for pattern in patterns:
        if SYSTEM not in pattern or re.search("[{}]", _WILDCARDS.sub("", pattern)):
            raise MetError(f"{quote(pattern)} needs {SYSTEM}, and no braces but those and {LANG}")
    return patterns


def find_submissions(
    patterns: Sequence[str], base: Path, languages: Mapping[str, str | None]
) -> tuple[list[SubmittedFile], list[Path]]:
    """The submissions, and the files beside them that fit no pattern. `languages` maps names to codes.

    Letter case does not matter, a language may be spelt out (`Hindi.tsv`), and a file may be compressed.
    """
    if len(languages) > 1 and (without := [pattern for pattern in patterns if LANG not in pattern]):
        raise MetError(f"with several languages, the pattern {quote(without[0])} of submissions needs {LANG}")
    codes = list(languages.values())
    spellings = {
        language_name(code).lower(): name for name, code in languages.items() if code and codes.count(code) < 2
    }
    spellings |= {name.lower(): name for name in languages}
    found: dict[Path, SubmittedFile] = {}
    near: set[Path] = set()
    for pattern in patterns:
        parts = user_path(pattern).parts
        fixed = next(at for at, part in enumerate(parts) if _WILDCARDS.search(part))
        root, expression = base.joinpath(*parts[:fixed]), _expression("/".join(parts[fixed:]), list(spellings))
        folders = ["*" if _WILDCARDS.search(part) else glob.escape(part) for part in parts[fixed:-1]]
        for name in glob.glob("/".join([*folders, "*"]), root_dir=root):  # noqa: PTH207 (Path.glob lists hidden files)
            if match := expression.fullmatch(name):
                language = spellings[match["lang"].lower()] if LANG in pattern else next(iter(languages))
                found.setdefault(
                    root / name,
                    SubmittedFile(match["system"].encode(errors="backslashreplace").decode(), language, root / name),
                )
            elif not _CLUTTER.search(name):
                near.add(root / name)
    return sorted(found.values(), key=lambda each: (each.system, each.path)), sorted(near - set(found))


def _expression(pattern: str, spellings: Sequence[str]) -> re.Pattern[str]:
    first = {SYSTEM: "(?P<system>[^/]+?)", LANG: f"(?P<lang>{'|'.join(map(re.escape, spellings))})"}
    again = {SYSTEM: "(?P=system)", LANG: "(?P=lang)", "*": "[^/]*"}
    pieces = [first.pop(piece, "") or again.get(piece) or re.escape(piece) for piece in _WILDCARDS.split(pattern)]
    return re.compile(f"{''.join(pieces)}(?:{'|'.join(map(re.escape, DECOMPRESSORS))})?", re.IGNORECASE)

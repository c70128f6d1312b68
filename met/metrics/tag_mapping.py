"""Tag mappings: small TOML files that rename, merge and drop tags, so that different tagsets can be compared.

A mapping is applied to gold and systems alike. docs/full-analysers.md describes the file.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ConfigDict, field_validator

from met._util.buffers import distinct_rows
from met._util.digest import digest
from met.errors import MetError, quote, unknown
from met.io.source import Source
from met.io.toml_file import read_toml
from met.text import clean, strings

SHIPPED = Path(__file__).parent / "mappings"
_MOST_FILES = 50


class LemmaRule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pos: list[str] | None = None
    pattern: str
    replace: str

    @field_validator("pattern", "replace")
    @classmethod
    def _as_words_are(cls, text: str) -> str:
        return str(clean(strings([text])).item())

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            strings([""]).str.contains(pattern)
        except pl.exceptions.PolarsError as error:
            raise ValueError(f"{quote(pattern)} is no regular expression (look-around is not supported)") from error
        return pattern


class MappingFile(BaseModel):
    """One step of a mapping. In `pos` and `features`, keys and values are tags parted by spaces."""

    model_config = ConfigDict(extra="forbid")

    extends: list[str] | str = []
    keep: list[str] = []
    drop: list[str] = []
    pos: dict[str, str] = {}
    features: dict[str, str] = {}
    lemmas: list[LemmaRule] = []

    @field_validator("pos", "features")
    @classmethod
    def _names_tags(cls, rules: dict[str, str]) -> dict[str, str]:
        if not all(map(str.strip, rules)):
            raise ValueError("a key must name at least one tag")
        return rules


class _Step:
    def __init__(self, file: MappingFile) -> None:
        self.file = file
        self._pos, self._features = _longest_first(file.pos), _longest_first(file.features)
        self._targets = {tag for _, targets in self._pos + self._features for tag in targets}
        self._keep, self._drop = _wildcards(file.keep), _wildcards(file.drop)

    def covers(self, tag: str) -> bool:
        return tag in self._targets or bool(self._keep.fullmatch(tag))

    def map_tags(self, pos: str | None, features: set[str]) -> tuple[str | None, set[str]]:
        made: set[str] = set()
        for (old, *needed), new in self._pos:
            if old == pos and features.issuperset(needed):
                pos, made, features = next(iter(new), None), set(new[1:]), features.difference(needed)
                break
        for needed, new in self._features:
            if needed[0] in features and features.issuperset(needed):
                made, features = made.union(new), features.difference(needed)
        return pos, made | {tag for tag in features if self.covers(tag) or not self._drop.fullmatch(tag)}


@dataclass(frozen=True)
class TagMapping:
    name: str
    steps: Sequence[_Step]

    @cached_property
    def digest(self) -> str:
        return digest([step.file.model_dump(exclude={"extends"}) for step in self.steps])

    def covers(self, tag: str) -> bool:
        """Whether a tag of the result is one that the mapping makes or keeps on purpose."""
        return any(step.covers(tag) for step in self.steps)

    def apply(self, analyses: pl.DataFrame) -> pl.DataFrame:
        """The same rows with `pos`, `features` (now sorted) and any `lemma` mapped.

        Tags that the mapping says nothing of stay as they were, and so does a row with neither `pos` nor `features`.
        Mapping can make two rows equal.
        """
        key = pl.concat_str(pl.col("pos").fill_null(""), pl.col("features").list.join("\t"), separator="\n")
        distinct, places = distinct_rows(analyses.select("pos", "features", key=key.fill_null(pl.col("pos"))), "key")
        stages = [f"pos before step {at}" for at, step in enumerate(self.steps) if step.file.lemmas]
        schema: dict[str, Any] = {"pos": pl.String, "features": pl.List(pl.String)}
        schema |= dict.fromkeys(stages, pl.String)
        rows = [
            (None,) * len(schema) if key is None else self._mapped(pos, features or ())
            for pos, features, key in distinct.iter_rows()
        ]
        mapped = analyses.with_columns(pl.DataFrame(rows, schema, orient="row")[places])
        if "lemma" in analyses.columns:
            lemma = pl.col("lemma")
            for stage, rules in zip(stages, filter(None, (step.file.lemmas for step in self.steps)), strict=True):
                for rule in rules:
                    applies = pl.lit(True) if rule.pos is None else pl.col(stage).is_in(rule.pos)
                    rewritten = pl.when(applies).then(lemma.str.replace(rule.pattern, rule.replace)).otherwise(lemma)
                    mapped = mapped.with_columns(lemma=rewritten)
        return mapped.select(analyses.columns)

    def _mapped(self, pos: str | None, given: Iterable[str]) -> tuple[object, ...]:
        features, before = set(given), []
        for step in self.steps:
            if step.file.lemmas:
                before.append(pos)
            pos, features = step.map_tags(pos, features)
        return pos, sorted(features), *before


def shipped_mappings() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_mapping(given: str | PathLike[str], base: Path = Path()) -> TagMapping:
    """A shipped mapping by name, or a file by path. `A >> B` applies A and then B."""
    parts = [part.strip() for part in given.split(">>")] if isinstance(given, str) else [str(given)]
    files: dict[Path, MappingFile] = {}
    for part in parts:
        _collect(part, base, files, ())
    return TagMapping(" >> ".join(Path(part).stem for part in parts), [_Step(file) for file in files.values()])


def load_mappings(given: Iterable[str | PathLike[str]], base: Path = Path()) -> dict[str | None, TagMapping | None]:
    """Mappings by distinct names. With none given, tags are compared as they are."""
    named: dict[str | None, TagMapping | None] = {}
    for each in given:
        mapping = load_mapping(each, base)
        namesake = named.get(mapping.name)
        named[str(each) if namesake and namesake.digest != mapping.digest else mapping.name] = mapping
    return named or {None: None}


def _collect(name: str, folder: Path, files: dict[Path, MappingFile], within: tuple[Path, ...]) -> None:
    """Add the named file after those that it extends. A file is applied once, where it is first needed."""
    shipped = shipped_mappings()
    path = SHIPPED / f"{name.lower()}.toml" if name.lower() in shipped else folder / Path(name).expanduser()
    if re.fullmatch(r"[\w-]*", name) and not path.is_file():
        raise MetError(f"{unknown('mapping', name, shipped)}; or give the path of a TOML file")
    if path.resolve() in within or len(files) + len(within) > _MOST_FILES:
        raise MetError(f"{path} extends itself, or is one of over {_MOST_FILES} files that make one mapping")
    if path.resolve() not in files:
        file = read_toml(Source(path), MappingFile)
        for base in [file.extends] if isinstance(file.extends, str) else file.extends:
            _collect(base, path.parent, files, (*within, path.resolve()))
        files[path.resolve()] = file


def _longest_first(rules: dict[str, str]) -> list[tuple[list[str], list[str]]]:
    return sorted(((old.split(), new.split()) for old, new in rules.items()), key=lambda rule: -len(rule[0]))


def _wildcards(patterns: list[str]) -> re.Pattern[str]:
    """`*` stands for any text. No other character is special, since tags such as `Gender[psor]` hold brackets."""
    return re.compile("|".join(translate(pattern.replace("[", "[[]").replace("?", "[?]")) for pattern in patterns))

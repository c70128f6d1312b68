"""Telling when a system's output could have changed, and reusing slow analyses when it cannot have."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from met._util.cache import cached
from met._util.digest import digest, file_digest
from met.analyses import Analyser, Analyses, Lexicon, one_each

_FILE = "analyses.arrow"


def fingerprint(settings: object, library: str | None = None, files: Sequence[Path] = ()) -> str | None:
    """A digest of the settings, the library's version and the files' content. None if a file is a pipe, or missing.

    met's own code is no part of it: the cache sees to that.
    """
    if not all(file.is_file() for file in files):
        return None
    return digest(settings, library and _version(library), [file_digest(file) for file in files])


def _version(library: str) -> str:
    from importlib.metadata import version

    return version(library)


def remembered(analyser: Analyser, label: str, library: str | None = None, files: Sequence[Path] = ()) -> Analyser:
    """The analyser, run once for each term list. `label` must hold all its settings, and it must not use postings."""

    def analyse(lexicon: Lexicon) -> Analyses:
        if not len(lexicon):
            return one_each(lexicon, lexicon.words)

        def build(folder: Path) -> None:
            analyser(lexicon).select("id", "morphemes").write_ipc(folder / _FILE, compression="lz4")

        key = fingerprint(label, library, files), digest(lexicon.words, lexicon.counts, lexicon.language)
        folder = cached("analyses", key, build, label=f"{label} on {len(lexicon):,} words")
        stored = pl.read_ipc((folder / _FILE).read_bytes())
        return stored.select("id", lexicon.words.gather(stored["id"]).alias("word"), "morphemes")

    return analyse

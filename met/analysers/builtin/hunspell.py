"""`hunspell:DICT`: the dictionary entries that a word is a form of, through spylls. A compound gives one per part."""

import os
import re
from pathlib import Path
from typing import Any

from met._util.progress import progress
from met.analysers.analyser import Analyse, cached_analyses
from met.analysers.builtin.sorted_words import LONGEST_WORD
from met.analysers.external.python_objects import describe, in_order
from met.analyses import Analyses, Lexicon
from met.diagnostics import diagnose
from met.errors import MetError, quote, require


def locate(name: str, base: Path) -> list[Path]:
    """The .aff and .dic files, given either, their path without the suffix, or the name of an installed dictionary."""
    stem = os.path.expanduser(name).removesuffix(".dic").removesuffix(".aff")  # noqa: PTH111
    installed = [Path(folder) for folder in require("spylls.hunspell", "hunspell").Dictionary.PATHES]
    for folder in (base, *installed):
        files = [folder / f"{stem}{suffix}" for suffix in (".aff", ".dic")]
        if all(map(os.path.isfile, files)):
            return files
    names = sorted({file.stem for folder in installed for file in folder.glob("*.aff")})
    raise MetError(
        f"found no .aff and .dic files for {quote(name)}. Installed dictionaries: {', '.join(names) or 'none'}"
    )


def hunspell(files: list[Path]) -> Analyse:
    def look_up(lexicon: Lexicon) -> Analyses:
        try:
            with progress("hunspell"):
                reader = require("spylls.hunspell", "hunspell").Dictionary
                lookup = reader.from_files(str(files[0]).removesuffix(".aff")).lookuper
                stems = [_stems(lookup, word) for word in lexicon.words.to_list()]
        except Exception as error:  # spylls reports a malformed file by whatever it trips over
            raise MetError(f"cannot use the dictionary {files[1]}: {describe(error)}") from error
        return in_order(lexicon, stems, "hunspell")

    look_up_once = cached_analyses(look_up, "hunspell", "spylls", files)

    def analyse(lexicon: Lexicon) -> Analyses:
        if not any(re.search(rb"SFX|PFX|COMPOUND|\sst:", file.read_bytes()) for file in files):
            diagnose("no-affix-rules", file=files[0])
        return look_up_once(lexicon)

    return analyse


def _stems(lookup: Any, word: str) -> list[tuple[str, ...]]:
    """Term lists are in lower case, so a word that is unknown is tried with a capital, as names and German nouns."""
    if len(word) > LONGEST_WORD:
        return []
    spelt = lookup.aff.ICONV(word) if lookup.aff.ICONV else word
    spelt = spelt.translate(lookup.aff.IGNORE.tr) if lookup.aff.IGNORE else spelt
    entries = _entries(lookup, spelt) or (_entries(lookup, spelt.capitalize()) if word.islower() else [])
    stems = (tuple(_stem(lookup, entry) for entry in parts) for parts in entries)
    return sorted({tuple(map(str.lower, parts)) if word.islower() else parts for parts in stems})


def _entries(lookup: Any, word: str) -> list[list[Any]]:
    """For each reading of the word, the dictionary's entry of each part. A forbidden entry is no stem."""
    readings = ([part.in_dictionary for part in getattr(form, "parts", [form])] for form in lookup.good_forms(word))
    return [parts for parts in readings if all(lookup.aff.FORBIDDENWORD not in entry.flags for entry in parts)]


def _stem(lookup: Any, entry: Any) -> str:
    """An irregular form names its stem in the field `st:`."""
    stem: str = entry.data.get("st", [entry.stem])[0]
    return lookup.aff.OCONV(stem) if lookup.aff.OCONV else stem

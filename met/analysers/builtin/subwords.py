"""`hf:MODEL`: a subword tokeniser's pieces, without its marks for word boundaries.

A word that needs the unknown token stays unanalysed: otherwise all such words would become one term.
"""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from met.analysers.analyser import Analyse, cached_analyses
from met.analyses import Analyses, Lexicon
from met.errors import MetError, quote, require
from met.text import clean, strings

_FILE = "tokenizer.json"
_WORDS_AT_ONCE = 50_000


def locate(model: str, base: Path) -> list[Path]:
    """A tokenizer.json, a folder that holds one, or the name of a model on the Hugging Face hub."""
    local = base / os.path.expanduser(model)  # noqa: PTH111 (Path raises on long names and unknown users)
    for file in (local, local / _FILE):
        if os.path.isfile(file):  # noqa: PTH113
            return [file]
    if model.endswith(".json") or model.startswith((".", "/", "~")):
        raise MetError(f"hf:{model}: no such file, nor a folder with a {_FILE}")
    hub = require("huggingface_hub", "hf")
    try:
        return [Path(hub.hf_hub_download(model, _FILE))]
    except Exception as error:  # the hub's and its HTTP client's errors share no base
        raise MetError(f"cannot fetch {_FILE} of the model {quote(model)}: {' '.join(str(error).split())}") from error


def subwords(files: list[Path]) -> Analyse:
    require("tokenizers", "hf")

    def analyse(lexicon: Lexicon) -> Analyses:
        tokeniser, model = _load(files[0])
        pieces = pl.concat(
            _token_ids(tokeniser, lexicon.words.slice(start, _WORDS_AT_ONCE))
            for start in range(0, len(lexicon), _WORDS_AT_ONCE)
        )
        unknown = model.get("unk_id", tokeniser.token_to_id(model.get("unk_token") or ""))
        used = pieces.explode().drop_nulls().unique()
        texts = clean(strings(_text(tokeniser, model, token) for token in used))
        morphemes = pieces.list.eval(pl.element().replace_strict(used, texts, return_dtype=pl.String))
        if unknown is not None:
            morphemes = morphemes.zip_with(~pieces.list.contains(unknown), morphemes.clear(len(morphemes)))
        return Analyses.one_each(lexicon, morphemes.list.filter(pl.element() != ""))

    return cached_analyses(analyse, "hf", "tokenizers", files)


def _load(file: Path) -> tuple[Any, dict[str, Any]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        return require("tokenizers", "hf").Tokenizer.from_str(text).compile(), json.loads(text)["model"]
    except ValueError as error:
        raise MetError(f"{file} is not a {_FILE}: {error}") from error


def _token_ids(tokeniser: Any, words: pl.Series) -> pl.Series:
    """Each word follows a space, as in running text."""
    encodings = tokeniser.encode_batch((" " + words).to_list(), add_special_tokens=False, padding=None, truncation=None)
    return pl.Series([encoding.ids for encoding in encodings], dtype=pl.List(pl.UInt32))


def _text(tokeniser: Any, model: dict[str, Any], token: int) -> str:
    """A piece that is part of a letter, as byte-level models have, keeps its name in the vocabulary."""
    text: str = tokeniser.decode([token], skip_special_tokens=False)
    if "\ufffd" in text:
        text = tokeniser.id_to_token(token).lstrip("Ġ")
    text = text.removeprefix(model.get("continuing_subword_prefix") or "")
    return text.removesuffix(model.get("end_of_word_suffix") or "").strip(" ▁")

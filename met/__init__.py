"""met tells whether a stemmer or morpheme segmenter is any good.

Each command has a twin here that returns a pandas frame, such as `met.score` and `met.morph`.
"""

from importlib import import_module
from typing import Any

from met.errors import MetError
from met.version import __version__

# Each is the like-named object of met.api.<name>, imported on first use so that the command line starts fast.
_API = (
    "agree", "analyse", "cache_entries", "check", "collect", "entities", "explain", "init", "list_analysers", "morph",
    "redraw", "retriever", "rewrite", "rewriter", "run", "score", "tagging", "terms", "tune",
)  # fmt: skip
__all__ = ["MetError", "__version__"]


def __getattr__(name: str) -> Any:
    if name == "gold":
        return import_module("met.api.gold")
    if name not in _API:
        raise AttributeError(f"module 'met' has no attribute {name!r}")
    return getattr(import_module(f"met.api.{name}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, *_API, "gold"])

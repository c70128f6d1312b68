"""met tells whether a stemmer or morpheme segmenter is any good.

Each command is a function here that returns a pandas frame, such as `met.score` and `met.morph`. `met.Experiment` does
both at once, on several datasets, and gives `Results` that can be plotted and stored.
"""

from importlib import import_module

# The public names by module. Each is imported on first use, so that the command line starts fast.
_PUBLIC = {
    "commands.scoring": ("score", "explain", "tune", "morph"),
    "commands.collections": ("list_analysers", "terms", "analyse", "check", "rewrite"),
    "commands.collecting": ("collect",),
    "commands.learning": ("learn",),
    "commands.exporting": ("export",),
    "commands.campaigns": ("init", "run", "redraw", "cache_entries"),
    "commands.studies": ("agree", "tagging", "entities"),
    "commands.pipelines": ("retriever", "rewriter"),
    "analysers.external.text_functions": ("on_texts",),
    "experiment.model": ("Experiment",),
    "results": ("Results",),
    "diagnostics": ("Diagnostic", "MetWarning"),
    "errors": ("MetError",),
    "version": ("__version__",),
}
__all__ = ["gold", *(name for names in _PUBLIC.values() for name in names)]


def __getattr__(name: str) -> object:
    if name == "gold":
        return import_module("met.commands.gold")
    for module, names in _PUBLIC.items():
        if name in names:
            return getattr(import_module(f"met.{module}"), name)
    raise AttributeError(f"module 'met' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)

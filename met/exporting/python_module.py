"""An export as a Python module: standalone.py, with the export's data in place of its own."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from textwrap import indent

from met.exporting import characters
from met.exporting.export import Export
from met.rules import Affixes, Letters, Rules, Stems, Step
from met.text import DOTLESS_I
from met.version import __version__

_DATA_HEADING = "# What was exported.\n"


def python_files(export: Export) -> dict[str, str]:
    """The user's text appears only as literals."""
    code = (files("met.exporting") / "standalone.py").read_text(encoding="utf-8").partition(_DATA_HEADING)[0]
    spellings = (f"{spelling!a}: {letter!a}" for spelling, letter in characters.WITHOUT_INVISIBLE.items())
    data = {
        "SOURCE": repr({"system": export.system, "collection": export.collection, "met": __version__}),
        "SPELLINGS": _listed("{", spellings, "}"),
        "NON_JOINERS": f'r"{characters.non_joiners()}"',
        "CAPITALS": f"str.maketrans({DOTLESS_I if export.has_dotless_i else {}!r})",
        "OWN_LETTERS": f'r"[{characters.letters_of(export.scripts)}]"' if export.scripts else '""',
        "STOP_WORDS": _listed("frozenset([", map(repr, export.stop_words), "])"),
        "RULES": _rules(export.layers),
    }
    assignments = "".join(f"{name} = {value}\n" for name, value in data.items())
    return {f"{export.name}.py": f"{code}{_DATA_HEADING}\n{assignments}"}


def _rules(layers: Sequence[Rules]) -> str:
    rules, *bases = layers

    def arguments() -> Iterator[str]:
        if rules.steps:
            yield _listed("steps=[", map(_step, rules.steps), "]")
        if rules.exceptions:
            yield _listed("exceptions={", (f"{word!r}: {term!r}" for word, term in rules.exceptions.items()), "}")
        if rules.overrides.rules:
            yield f"overrides={_step(rules.overrides)}"
        if bases:
            yield f"base={_rules(bases)}"

    return _listed("Rules(", arguments(), ")")


def _step(step: Step) -> str:
    if isinstance(step, Letters):
        return _listed("Letters([", (repr((rule.text, rule.replacement)) for rule in step.rules), "])")
    if isinstance(step, Affixes):
        entries = (f"{rule.text!r}: {(rule.shortest, rule.replacement)!r}" for rule in step.rules)
        return _listed(f"Affixes({step.side!r}, {{", entries, "})")
    if isinstance(step, Stems):
        return _listed("Stems({", map(repr, step.rules), "})")
    return f"Truncation({step.length})"


def _listed(opening: str, items: Iterable[str], closing: str) -> str:
    """One item on a line."""
    lines = indent("".join(f"{item},\n" for item in items), "    ")
    return f"{opening}\n{lines}{closing}" if lines else opening + closing
